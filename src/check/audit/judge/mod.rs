//! Deciding whether one request missed the cache, and why.

mod changes;
mod intact;
mod marking;

use crate::check::audit::cache::{Cache, Entry};
use crate::check::audit::finding::Finding;
use crate::check::audit::request::Request;
use crate::check::cause::Cause;

// Shares of an entry that a request has read, in percent.
const ALL: u64 = 100;
/// An automatic cache that read this much has read the entry. Recorded hits go as low as 79.
const FULL_READ: u64 = 75;
/// One that read less than this has clearly missed it.
const CLEAR_SHORTFALL: u64 = 50;

pub(super) struct Judge<'a> {
    pub(super) request: &'a Request,
    pub(super) conversation: u64,
    pub(super) cache: &'a Cache,
}

/// The request before, and how this one stands to it.
struct Earlier<'a> {
    request: &'a Request,
    /// The number of segments with which both start.
    shared: usize,
    /// The number of segments that it left in the cache, and their tokens.
    left: usize,
    left_tokens: u64,
}

impl Judge<'_> {
    /// For the first request of a conversation. `others` are the last requests of other ones.
    pub(super) fn first_request<'o>(
        &self,
        mut others: impl Iterator<Item = &'o Request>,
    ) -> Option<Finding> {
        self.concurrent().or_else(|| others.find_map(|other| self.unshared_header(other)))
    }

    /// For a request that goes on from another. A fork or a rewind owes nothing to that one.
    pub(super) fn later_request(&self, request: &Request, is_fork: bool) -> Option<Finding> {
        let shared = self.request.segments.shared_with(&request.segments);
        let (left, left_tokens) = request.left();
        let earlier = &Earlier { request, shared, left, left_tokens };
        if self.request.body.rules.server_history.is_some() {
            // Only its header can be compared.
            return self.broken(earlier).or_else(|| self.server_stopped_reading(earlier));
        }
        let miss = || match (shared >= left, is_fork) {
            (true, _) => self.intact_but_missed(earlier),
            (false, true) => None,
            (false, false) => self.broken(earlier),
        };
        (self.too_little_marked(earlier))
            .or_else(|| self.concurrent())
            .or_else(miss)
            .or_else(|| self.history_unmarked(earlier))
    }

    /// Whether the usage shows that less than `percent` of an entry's `tokens` were read. `None`
    /// if there is no usage.
    fn has_missed(&self, tokens: u64, percent: u64) -> Option<bool> {
        let usage = self.request.cache_usage()?;
        Some(u128::from(usage.cached) * 100 < u128::from(tokens) * u128::from(percent))
    }

    /// How much of an entry's `tokens` the request did not read. Without usage, it is taken to
    /// have read its longest live entry that is shorter than the one that it `missed`.
    fn lost(&self, tokens: u64, missed: Option<Entry>) -> u64 {
        let request = self.request;
        let predicted = || {
            let is_shorter = |entry: &Entry| missed.is_none_or(|missed| entry.len < missed.len);
            let mut entries = self.cache.entries(request).filter(is_shorter);
            let hit = entries.find(|entry| entry.is_readable(request, self.conversation));
            hit.map_or(0, |entry| request.tokens(entry.len))
        };
        let read = request.cache_usage().map_or_else(predicted, |usage| usage.cached);
        // What is no longer sent is not paid for.
        tokens.min(request.all_tokens()).saturating_sub(read)
    }

    /// A finding at the end of the first `len` segments.
    fn finding(&self, cause: Cause, len: usize, detail: &str, lost_tokens: u64) -> Finding {
        let request = self.request;
        let path = request.segments.path(request.body.shape, len);
        Finding {
            cause,
            detail: format!("{cause} at {path}: {detail}"),
            path,
            lost_tokens,
            predicted: request.cache_usage().is_none(),
            server_reason: request.response.miss_reason.clone(),
        }
    }
}
