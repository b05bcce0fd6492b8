//! Deciding whether one request missed the cache, and why.

use crate::check::audit::cache::{Cache, Entry};
use crate::check::audit::finding::Finding;
use crate::check::audit::request::{LARGEST_MINIMUM, Request};
use crate::check::cause::Cause;
use crate::check::find::compare;
use crate::check::markers::{MarkerFault, marker_fault};
use crate::check::report::PrefixBreak;

/// An automatic cache that read this share of an entry, in percent, has read it. Recorded hits go
/// as low as 79.
const FULL_READ: u64 = 75;
/// One that read less than this share has clearly missed.
const CLEAR_SHORTFALL: u64 = 50;
/// Automatic caches round what they read, but by less than this many tokens.
const ROUNDING: u64 = 256;
/// An unmarked history is worth a finding from this many tokens on.
const SMALLEST_HISTORY: u64 = 128;

pub(super) struct Judge<'a> {
    pub(super) request: &'a Request,
    pub(super) conversation: u64,
    pub(super) cache: &'a Cache,
}

impl Judge<'_> {
    pub(super) fn bad_markers(&self) -> Option<Finding> {
        let request = self.request;
        let fault = marker_fault(&request.body).filter(|&fault| fault != MarkerFault::Missing)?;
        // A gateway may have mended them, or the server may not be the provider's.
        let was_accepted = request.response.usage.is_some() && !request.response.failed;
        (!was_accepted).then(|| {
            self.finding(Cause::BadMarkers, request.segments.marked_len(), &fault.to_string(), 0)
        })
    }

    /// For the first request of a conversation. `others` are the last requests of other ones.
    pub(super) fn first_request<'o>(
        &self,
        mut others: impl Iterator<Item = &'o Request>,
    ) -> Option<Finding> {
        self.concurrent().or_else(|| others.find_map(|other| self.unshared_header(other)))
    }

    /// For a request that goes on from `earlier`. A fork or a rewind owes nothing to that.
    pub(super) fn later_request(&self, earlier: &Request, is_fork: bool) -> Option<Finding> {
        let shared = self.request.segments.shared_with(&earlier.segments);
        let (left, left_tokens) = earlier.left();
        let miss = || {
            if self.continues_on_server() {
                self.continuation(earlier, shared, left_tokens)
            } else if shared >= left {
                self.intact_but_missed(earlier, left, left_tokens)
            } else if left > 0 && !is_fork {
                self.broken(earlier, shared, left_tokens)
            } else {
                None
            }
        };
        (self.too_little_marked(earlier, shared))
            .or_else(|| self.concurrent())
            .or_else(miss)
            .or_else(|| self.history_unmarked(earlier, shared))
    }

    fn continues_on_server(&self) -> bool {
        self.request.body.rules.server_history.is_some()
    }

    /// `NoMarker` and `UnderMinimum`, now that a prompt is sent again.
    fn too_little_marked(&self, earlier: &Request, shared: usize) -> Option<Finding> {
        let (request, rules) = (self.request, &self.request.body.cache);
        let has_cached =
            request.cache_usage().is_some_and(|usage| usage.cached > 0 || usage.written > 0);
        if rules.at_markers.is_none() || has_cached || self.continues_on_server() {
            return None;
        }
        let (marked, resent) = (request.segments.marked_len(), earlier.tokens(shared));
        if marked == 0 {
            // Without a marker nothing is cached, whatever else has changed.
            let size = earlier.tokens(earlier.segments.all.len());
            let detail = "nothing is cached without one";
            let is_worth_it = size >= rules.minimum.unwrap_or(LARGEST_MINIMUM);
            return is_worth_it.then(|| {
                self.finding(Cause::NoMarker, request.segments.all.len(), detail, resent)
            });
        }
        let minimum = rules.minimum.filter(|_| request.left().0 == 0 && shared > 0)?;
        let detail = format!(
            "an estimated {} tokens are marked, and {} needs {minimum}",
            request.tokens(marked),
            request.body.model.escape_debug()
        );
        Some(self.finding(Cause::UnderMinimum, marked, &detail, resent))
    }

    fn concurrent(&self) -> Option<Finding> {
        let request = self.request;
        // Only a cache with known rules is known to write late.
        let entry = self
            .cache
            .entries(request)
            .next()
            .filter(|entry| entry.life.is_some() && entry.is_in_reach(request))?;
        let (tokens, has_missed) = (
            request.tokens(entry.len),
            self.has_missed(request.tokens(entry.len), CLEAR_SHORTFALL),
        );
        (has_missed != Some(false)
            && entry.is_being_written(request, self.conversation, has_missed.is_some()))
        .then(|| {
            self.finding(
                Cause::Concurrent,
                entry.len,
                "it was sent within seconds of the request that writes it",
                self.lost(tokens, Some(entry)),
            )
        })
    }

    /// A change in what the earlier request left in the cache.
    fn broken(&self, earlier: &Request, shared: usize, left_tokens: u64) -> Option<Finding> {
        let request = self.request;
        let is_exact = request.body.cache.at_markers.is_some();
        let unchanged = if is_exact { 0 } else { earlier.tokens(shared) };
        // A read that stops where the text changes is a miss, however large it is.
        let stops_there = left_tokens.saturating_sub(unchanged) > ROUNDING
            && self.has_missed(unchanged.midpoint(left_tokens), 100) == Some(true);
        if !stops_there
            && self.has_missed(left_tokens, if is_exact { 100 } else { FULL_READ }) == Some(false)
        {
            return None;
        }
        // A cache that works at markers loses an entry whose last part has grown.
        let Some(change) = compare(&earlier.body, &request.body, !is_exact) else {
            let detail = "the first image came, or the last one went";
            let is_image = earlier.segments.has_images != request.segments.has_images;
            return is_image.then(|| {
                self.finding(Cause::Settings, shared + 1, detail, self.lost(left_tokens, None))
            });
        };
        let lost = self.lost(left_tokens, None).min(left_tokens.saturating_sub(unchanged));
        Some(self.changed(&change, lost))
    }

    /// The request adds to a history that the server holds, so only its header can be compared.
    fn continuation(&self, earlier: &Request, shared: usize, left_tokens: u64) -> Option<Finding> {
        let request = self.request;
        let changed =
            (left_tokens > 0).then(|| self.broken(earlier, shared, left_tokens)).flatten();
        changed.or_else(|| {
            let (read, lost) = (request.cache_usage()?.cached, self.lost(left_tokens, None));
            let idle = request.time.zip(earlier.time).map(|(now, then)| (now - then) / 1000);
            let has_expired = idle
                .zip(request.body.cache.short_life)
                .is_some_and(|(idle, life)| idle > life.at_least.into());
            let cause = if has_expired { Cause::Expired } else { Cause::Unexplained };
            self.has_lost_ground(earlier).then(|| {
                self.finding(cause, 0, &format!("{read} of {left_tokens} tokens were read"), lost)
            })
        })
    }

    /// Whether it clearly read less than the earlier request did.
    fn has_lost_ground(&self, earlier: &Request) -> bool {
        earlier
            .cache_usage()
            .is_some_and(|usage| self.has_missed(usage.cached, CLEAR_SHORTFALL) == Some(true))
    }

    /// The same tools and system prompt as another conversation's, but for a date or their order.
    fn unshared_header(&self, other: &Request) -> Option<Finding> {
        let (request, header) = (self.request, other.segments.header_len());
        let shared = request.segments.shared_with(&other.segments);
        let entry = self
            .cache
            .entries(other)
            .find(|entry| entry.len <= header)
            .filter(|entry| entry.len > shared)?;
        let tokens = other.tokens(entry.len);
        let has_own_entry = self.cache.entries(request).any(|own| own.len >= entry.len);
        if request.body.shape.id != other.body.shape.id
            || has_own_entry
            || entry.expired_after(request, false).is_some()
            || self.has_missed(tokens, FULL_READ) == Some(false)
        {
            return None;
        }
        let change = compare(&other.body, &request.body, true)?;
        matches!(change.cause(), Cause::Timestamp | Cause::Order)
            .then(|| self.changed(&change, self.lost(tokens, None)))
    }

    /// The request starts with all that the earlier one left in the cache.
    fn intact_but_missed(
        &self,
        earlier: &Request,
        left: usize,
        left_tokens: u64,
    ) -> Option<Finding> {
        let request = self.request;
        let entry = self.cache.entries(request).next().filter(|_| left > 0)?;
        let is_exact = request.body.cache.at_markers.is_some()
            && earlier.cache_usage().is_some_and(|usage| usage.cached > 0 || usage.written > 0);
        let has_missed = self.has_missed(left_tokens, if is_exact { 100 } else { CLEAR_SHORTFALL });
        let found = |cause, detail: &str| {
            Some(self.finding(cause, entry.len, detail, self.lost(left_tokens, Some(entry))))
        };
        if has_missed == Some(false) {
            return None;
        }
        if let Some((idle, life)) =
            entry.expired_after(request, has_missed.is_some()).zip(entry.life)
        {
            return found(
                Cause::Expired,
                &format!("it was idle for {idle} s, and lives {} s", life.at_least),
            );
        }
        if !entry.is_in_reach(request) {
            let is_marked_later = request.segments.marked_len() > entry.len;
            return found(Cause::LookBack, "too many parts were added at once")
                .filter(|_| is_marked_later);
        }
        // The server's own tools and compactions add to the counts.
        let is_servers_work =
            request.segments.all[left..].iter().any(|segment| segment.is_servers_work);
        // Of an unknown cache we know only that it held what the earlier request read.
        let is_known =
            request.body.cache.at_markers.is_some() || request.body.cache.minimum.is_some();
        let read = request
            .cache_usage()
            .filter(|_| (is_known || self.has_lost_ground(earlier)) && !is_servers_work)?
            .cached;
        found(Cause::Unexplained, &format!("{read} of {left_tokens} tokens were read"))
    }

    fn history_unmarked(&self, earlier: &Request, shared: usize) -> Option<Finding> {
        let (request, marked) = (self.request, self.request.segments.marked_len());
        let unmarked = earlier.tokens(shared).saturating_sub(earlier.tokens(marked));
        let read_it =
            request.cache_usage().is_some_and(|usage| usage.cached >= earlier.tokens(shared));
        let is_fault = request.body.cache.at_markers.is_some()
            && marked > 0
            && (marked <= request.segments.header_len() || marked == earlier.segments.marked_len())
            && request.segments.messages.len() > earlier.segments.messages.len()
            && unmarked >= SMALLEST_HISTORY
            && !read_it;
        is_fault.then(|| {
            self.finding(Cause::HistoryUnmarked, marked, "this is the last marker", unmarked)
        })
    }

    /// Whether the usage shows that less than `percent` of an entry's `tokens` were read.
    fn has_missed(&self, tokens: u64, percent: u64) -> Option<bool> {
        let usage = self.request.cache_usage()?;
        Some(u128::from(usage.cached) * 100 < u128::from(tokens) * u128::from(percent))
    }

    /// How much of an entry's `tokens` the request did not read. Without usage, it is taken to
    /// have read its longest live entry other than the one that it `missed`.
    fn lost(&self, tokens: u64, missed: Option<Entry>) -> u64 {
        let request = self.request;
        let read = request.cache_usage().map_or_else(
            || {
                let is_other = |entry: &Entry| missed.is_none_or(|missed| entry.len < missed.len);
                let mut entries = self.cache.entries(request).filter(is_other);
                entries
                    .find(|entry| entry.is_readable(request, self.conversation))
                    .map_or(0, |entry| request.tokens(entry.len))
            },
            |usage| usage.cached,
        );
        // What is no longer sent is not paid for.
        tokens.min(request.tokens(request.segments.all.len())).saturating_sub(read)
    }

    fn changed(&self, change: &PrefixBreak, lost_tokens: u64) -> Finding {
        let mut detail = String::new();
        let _ = change.write_change(&mut detail);
        Finding {
            path: change.path().into(),
            detail,
            ..self.finding(change.cause(), 0, "", lost_tokens)
        }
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
