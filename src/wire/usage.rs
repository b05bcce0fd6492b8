//! What a response says of the cache.

use serde_json::Value;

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

/// Where an API reports its counts, as JSON pointers into its usage object.
pub(super) struct Counts {
    pub(super) key: &'static str,
    pub(super) input: &'static str,
    pub(super) cached: &'static [&'static str],
    pub(super) written: &'static [&'static str],
    /// Whether `input` includes the other two.
    pub(super) inclusive: bool,
}

impl Counts {
    pub(super) fn read(&self, response: &Value) -> Option<Usage> {
        // A stream's events wrap the response.
        let holders =
            [response, &response["message"], &response["response"], &response["metadata"]];
        let usage = holders.into_iter().find_map(|holder| holder.get(self.key))?;
        // A logger or a gateway may have turned `70` into `70.0` or `"70"`.
        let count = |pointer: &str| {
            let written = usage.pointer(pointer)?.to_string();
            written.trim_matches('"').trim_end_matches(".0").parse::<u64>().ok()
        };
        let first = |pointers: &[&str]| pointers.iter().find_map(|p| count(p)).unwrap_or(0);
        let (input, cached, written) =
            (count(self.input)?, first(self.cached), first(self.written));
        let besides = if self.inclusive { 0 } else { cached.saturating_add(written) };
        Some(Usage { prompt: input.saturating_add(besides), cached, written })
    }
}
