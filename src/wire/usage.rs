//! What a response says of the cache.

use crate::wire::json::{Json, items};

/// A response's prompt tokens, counted alike for every API.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Usage {
    /// All of them, cached and written ones included.
    pub prompt: u64,
    /// Those read from the cache.
    pub cached: u64,
    /// Those written to it, where the provider says.
    pub written: u64,
}

/// Where an API reports its counts. In a path, a dot leads into an object or a list.
pub(crate) struct UsageFields {
    /// Where a response, or an event of a stream, may have its usage.
    pub(super) objects: &'static [&'static str],
    /// A list in the usage whose entries add up to the whole, where there is one.
    pub(super) steps: Option<&'static str>,
    pub(super) input: &'static str,
    pub(super) cached: &'static [&'static str],
    pub(super) written: &'static [&'static str],
    /// Whether `input` includes the other two.
    pub(super) inclusive: bool,
    /// Where a response may give the server's own reason for a miss.
    pub(crate) miss_reason: &'static [&'static str],
}

/// The counts as they were reported. A missing one is not a zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    input: Option<u64>,
    pub(crate) cached: Option<u64>,
    written: Option<u64>,
}

impl Counts {
    /// Combines each count that both have by `both`, and otherwise takes the one that is there.
    fn merge(self, other: Self, both: fn(u64, u64) -> u64) -> Self {
        let merge = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(both);
        Self {
            input: merge(self.input, other.input),
            cached: merge(self.cached, other.cached),
            written: merge(self.written, other.written),
        }
    }

    fn is_all_zero(self) -> bool {
        [self.input, self.cached, self.written].iter().all(|count| count.unwrap_or(0) == 0)
    }
}

impl UsageFields {
    pub(super) const NONE: Self = Self {
        objects: &[],
        steps: None,
        input: "",
        cached: &[],
        written: &[],
        inclusive: true,
        miss_reason: &[],
    };

    /// The counts after one more event of a stream: for each, the last that was given.
    pub(crate) fn update(&self, counts: Counts, event: &dyn Json) -> Counts {
        let usages = self.objects.iter().filter_map(|path| event.at(path));
        usages.map(|usage| self.read(usage)).fold(counts, |earlier, later| {
            // Some gateways pad a stream's other events with zeros.
            if later.is_all_zero() {
                later.merge(earlier, |_, b| b)
            } else {
                earlier.merge(later, |_, b| b)
            }
        })
    }

    pub(crate) fn total(&self, counts: Counts) -> Option<Usage> {
        let (input, cached, written) =
            (counts.input?, counts.cached.unwrap_or(0), counts.written.unwrap_or(0));
        // Some servers leave cached tokens out of a total that should include them.
        let is_inclusive = self.inclusive && cached <= input;
        let besides = if is_inclusive { 0 } else { cached.saturating_add(written) };
        Some(Usage { prompt: input.saturating_add(besides), cached, written })
    }

    fn read(&self, usage: &dyn Json) -> Counts {
        let steps = items(self.steps.and_then(|key| usage.field(key)));
        let sum =
            steps.map(|step| self.read_one(step)).reduce(|a, b| a.merge(b, u64::saturating_add));
        sum.unwrap_or_else(|| self.read_one(usage))
    }

    fn read_one(&self, usage: &dyn Json) -> Counts {
        let count = |path: &str| count(usage.at(path)?);
        // A server that has a field of its own may still send the standard one, as zero.
        let largest = |paths: &[&str]| paths.iter().filter_map(|path| count(path)).max();
        Counts {
            input: count(self.input),
            cached: largest(self.cached),
            written: largest(self.written),
        }
    }
}

/// A logger or a gateway may have turned `70` into `70.0` or `"70"`.
fn count(value: &dyn Json) -> Option<u64> {
    let number = value.number().or_else(|| value.text()?.trim().parse().ok())?;
    number.to_string().parse().ok()
}
