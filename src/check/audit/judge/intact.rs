//! Misses of an entry with which the request does start.

use crate::check::audit::finding::Finding;
use crate::check::audit::judge::{ALL, CLEAR_SHORTFALL, Earlier, Judge};
use crate::check::cause::Cause;

impl Judge<'_> {
    pub(super) fn concurrent(&self) -> Option<Finding> {
        let request = self.request;
        let entry = self.cache.entries(request).next()?;
        let tokens = request.tokens(entry.len);
        let has_missed = self.has_missed(tokens, CLEAR_SHORTFALL);
        // Only a cache with known rules is known to write late.
        let is_race = entry.life.is_some()
            && entry.is_in_reach(request)
            && has_missed != Some(false)
            && entry.is_being_written(request, self.conversation, has_missed.is_some());
        let detail = "it was sent within seconds of the request that writes it";
        is_race.then(|| {
            self.finding(Cause::Concurrent, entry.len, detail, self.lost(tokens, Some(entry)))
        })
    }

    /// The request starts with all that the earlier one left in the cache.
    pub(super) fn intact_but_missed(&self, earlier: &Earlier<'_>) -> Option<Finding> {
        let (request, rules) = (self.request, &self.request.body.cache);
        let is_exact = rules.at_markers.is_some() && earlier.request.has_used_cache();
        let has_missed =
            self.has_missed(earlier.left_tokens, if is_exact { ALL } else { CLEAR_SHORTFALL });
        if earlier.left == 0 || has_missed == Some(false) {
            return None;
        }
        let entry = self.cache.entries(request).next()?;
        let expiry = entry.expired_after(request, has_missed.is_some()).zip(entry.life);
        // The server's own tools and compactions add to the counts.
        let is_servers_work =
            request.segments.all[earlier.left..].iter().any(|new| new.is_servers_work);
        // Of an unknown cache we know only that it held what the earlier request read.
        let is_known = rules.at_markers.is_some() || rules.minimum.is_some();

        let (cause, detail) = if let Some((idle, life)) = expiry {
            (Cause::Expired, format!("it was idle for {idle} s, and lives {} s", life.at_least))
        } else if request.segments.marked_len() > entry.len && !entry.is_in_reach(request) {
            (Cause::LookBack, "too many parts were added at once".into())
        } else if entry.is_in_reach(request)
            && !is_servers_work
            && (is_known || self.has_lost_ground(earlier))
        {
            (Cause::Unexplained, self.shortfall(earlier)?)
        } else {
            return None;
        };
        Some(self.finding(cause, entry.len, &detail, self.lost(earlier.left_tokens, Some(entry))))
    }

    /// The request adds to a history that the server holds, and the usage shows a miss.
    pub(super) fn server_stopped_reading(&self, earlier: &Earlier<'_>) -> Option<Finding> {
        let detail = self.shortfall(earlier).filter(|_| self.has_lost_ground(earlier))?;
        let idle =
            self.request.time.zip(earlier.request.time).map(|(now, then)| (now - then) / 1000);
        let life = self.request.body.cache.short_life.map(|life| i64::from(life.at_least));
        let has_expired = idle.zip(life).is_some_and(|(idle, life)| idle > life);
        let cause = if has_expired { Cause::Expired } else { Cause::Unexplained };
        Some(self.finding(cause, 0, &detail, self.lost(earlier.left_tokens, None)))
    }

    /// Whether it clearly read less than the earlier request did.
    fn has_lost_ground(&self, earlier: &Earlier<'_>) -> bool {
        let read_before = earlier.request.cache_usage().map_or(0, |usage| usage.cached);
        self.has_missed(read_before, CLEAR_SHORTFALL) == Some(true)
    }

    fn shortfall(&self, earlier: &Earlier<'_>) -> Option<String> {
        let read = self.request.cache_usage()?.cached;
        Some(format!("{read} of {} tokens were read", earlier.left_tokens))
    }
}
