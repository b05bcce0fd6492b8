//! One request as the audit holds it.

use crate::check::audit::response::Response;
use crate::check::audit::segments::Segments;
use crate::check::body::Body;
use crate::check::tree::Node;
use crate::wire::usage::Usage;

/// An estimate is believed against the usage only when it is beyond this much of a limit, in percent.
const MARGIN: u64 = 125;
/// No published minimum is larger, so this many tokens are worth caching on any model.
pub(super) const LARGEST_MINIMUM: u64 = 4_096;

pub(super) struct Request {
    pub(super) body: Body,
    pub(super) segments: Segments,
    /// When it was sent, in Unix milliseconds.
    pub(super) time: Option<i64>,
    pub(super) response: Response,
}

impl Request {
    /// The usage, if it says how much was read from the cache.
    pub(super) fn cache_usage(&self) -> Option<Usage> {
        self.response.usage.filter(|_| self.response.reports_cache)
    }

    /// Whether the usage shows that it read or wrote anything.
    pub(super) fn has_used_cache(&self) -> bool {
        self.cache_usage().is_some_and(|usage| usage.cached > 0 || usage.written > 0)
    }

    pub(super) fn all_tokens(&self) -> u64 {
        self.tokens(self.segments.all.len())
    }

    /// The tokens of its first `len` segments: the estimate, scaled to the reported total.
    pub(super) fn tokens(&self, len: usize) -> u64 {
        let (part, whole) =
            (self.segments.tokens(len), self.segments.tokens(self.segments.all.len()));
        let Some(usage) = self.response.usage else { return part };
        let scaled = u128::from(part) * u128::from(usage.prompt) / u128::from(whole.max(1));
        u64::try_from(scaled).unwrap_or(u64::MAX)
    }

    /// Whether its first `len` segments are not known to be too few to cache.
    pub(super) fn is_large_enough(&self, len: usize) -> bool {
        len > 0 && self.tokens(len) >= self.body.cache.minimum.unwrap_or(0)
    }

    /// The segments and the tokens that it left in the cache for the next request.
    pub(super) fn left(&self) -> (usize, u64) {
        let cache = &self.body.cache;
        let len = if cache.at_markers.is_some() {
            self.segments.marked_len()
        } else {
            self.segments.all.len()
        };
        let is_cached = match self.cache_usage().filter(|_| cache.at_markers.is_some()) {
            Some(usage) if len > 0 && self.has_used_cache() => {
                return (len, usage.cached.saturating_add(usage.written));
            }
            // It should have been cached, so the next request has a miss to explain.
            Some(_) => {
                let margin = if len == self.segments.all.len() { 100 } else { MARGIN };
                self.tokens(len) >= cache.minimum.unwrap_or(LARGEST_MINIMUM) * margin / 100
            }
            None => self.is_large_enough(len),
        };
        if is_cached { (len, self.tokens(len)) } else { (0, 0) }
    }

    /// About the bytes that it takes in memory.
    pub(super) fn footprint(&self) -> usize {
        const PER_VALUE: usize = 160;
        let texts: usize = self.body.fields.iter().flatten().map(Node::bytes).sum();
        texts + PER_VALUE * self.body.values
    }
}
