//! What an audit reports.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::check::cause::Cause;
use crate::wire::usage::Usage;

/// One miss, or one fault that stands. It prints like this:
///
/// ```text
/// the entry had expired at messages[2].content[0]: it was idle for 900 s, and lives 300 s
///   5120 tokens lost
///   help: ask for the longer lifetime (Markers::Long), if such pauses are common
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Why the cache missed. [`Cause::remedy`] says what to do.
    pub cause: Cause,
    /// Where in the request, like `messages[3].content[0]`.
    pub path: String,
    /// What happened, in one or more lines. It quotes only what a model reads.
    pub detail: String,
    /// The tokens that were processed again and need not have been.
    pub lost_tokens: u64,
    /// Whether it rests on the provider's rules alone, with tokens estimated from bytes, because
    /// no usage says what was read.
    pub predicted: bool,
    /// The server's own reason for the miss, where the response gives one.
    pub server_reason: Option<String>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.detail)?;
        match (self.lost_tokens, self.predicted) {
            (0, _) => {}
            (lost, true) => {
                writeln!(f, "  about {lost} tokens lost (predicted: no usage says what was read)")?;
            }
            (lost, false) => writeln!(f, "  {lost} tokens lost")?,
        }
        if let Some(reason) = &self.server_reason {
            writeln!(f, "  the server's reason: {}", reason.escape_debug())?;
        }
        write!(f, "  help: {}", self.cause.remedy())
    }
}

/// What an audit made of one exchange.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// At most one miss, and a stale date.
    pub findings: Vec<Finding>,
    /// What the provider's rules say that the request reads and writes.
    pub predicted: Usage,
    /// What the response says.
    pub reported: Option<Usage>,
}

/// The totals of an audit so far.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The exchanges that were read.
    pub requests: u64,
    /// Those whose response was an error, or whose markers would be refused.
    pub failed_requests: u64,
    /// Those of the rest that had no usage, so that their tokens are estimates.
    pub estimated_requests: u64,
    /// A fork or a rewind is not a further one.
    pub conversations: u64,
    /// The tokens of all the requests that did not fail.
    pub prompt_tokens: u64,
    /// Those of them that were read from the cache.
    pub cached_tokens: u64,
    lost: BTreeMap<Cause, u64>,
}

impl Summary {
    pub(super) fn count(&mut self, outcome: &Outcome, failed: bool) {
        self.requests += 1;
        if failed {
            self.failed_requests += 1;
            return;
        }
        let usage = outcome.reported.unwrap_or(outcome.predicted);
        self.estimated_requests += u64::from(outcome.reported.is_none());
        self.prompt_tokens = self.prompt_tokens.saturating_add(usage.prompt);
        self.cached_tokens = self.cached_tokens.saturating_add(usage.cached);
    }

    pub(super) fn count_lost(&mut self, findings: &[Finding]) {
        for finding in findings {
            let lost = self.lost.entry(finding.cause).or_default();
            *lost = lost.saturating_add(finding.lost_tokens);
        }
    }

    /// All the tokens lost. A standing fault is reported once, but counts here for every request.
    #[must_use]
    pub fn lost_tokens(&self) -> u64 {
        self.lost.values().copied().fold(0, u64::saturating_add)
    }

    /// Each cause that was found, with its tokens lost, the costliest first.
    #[must_use]
    pub fn causes(&self) -> Vec<(Cause, u64)> {
        let mut causes: Vec<_> = self.lost.iter().map(|(&cause, &lost)| (cause, lost)).collect();
        causes.sort_by_key(|&(_, lost)| Reverse(lost));
        causes
    }
}
