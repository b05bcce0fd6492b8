//! Misses for what a request marks.

use crate::check::audit::finding::Finding;
use crate::check::audit::judge::{ALL, Earlier, Judge};
use crate::check::audit::request::LARGEST_MINIMUM;
use crate::check::cause::Cause;
use crate::check::markers::{MarkerFault, marker_fault};

/// An unmarked history is worth a finding from this many tokens on.
const SMALLEST_HISTORY: u64 = 128;

impl Judge<'_> {
    pub(in crate::check::audit) fn bad_markers(&self) -> Option<Finding> {
        let request = self.request;
        let fault = marker_fault(&request.body).filter(|&fault| fault != MarkerFault::Missing)?;
        // A gateway may have mended them, or the server may not be the provider's.
        if request.response.usage.is_some() && !request.response.failed {
            return None;
        }
        Some(self.finding(Cause::BadMarkers, request.segments.marked_len(), &fault.to_string(), 0))
    }

    /// `NoMarker` and `UnderMinimum`, now that a prompt is sent again.
    pub(super) fn too_little_marked(&self, earlier: &Earlier<'_>) -> Option<Finding> {
        let (request, rules) = (self.request, &self.request.body.cache);
        if rules.at_markers.is_none() || request.has_used_cache() {
            return None;
        }
        let marked = request.segments.marked_len();
        let resent = earlier.request.tokens(earlier.shared);
        if marked == 0 {
            let is_worth_caching =
                earlier.request.all_tokens() >= rules.minimum.unwrap_or(LARGEST_MINIMUM);
            let (end, detail) = (request.segments.all.len(), "nothing is cached without one");
            return is_worth_caching.then(|| self.finding(Cause::NoMarker, end, detail, resent));
        }
        let minimum = rules.minimum.filter(|_| request.left().0 == 0 && earlier.shared > 0)?;
        let (tokens, model) = (request.tokens(marked), request.body.model.escape_debug());
        let detail =
            format!("an estimated {tokens} tokens are marked, and {model} needs {minimum}");
        Some(self.finding(Cause::UnderMinimum, marked, &detail, resent))
    }

    pub(super) fn history_unmarked(&self, earlier: &Earlier<'_>) -> Option<Finding> {
        let (now, before) = (&self.request.segments, &earlier.request.segments);
        let (marked, resent) = (now.marked_len(), earlier.request.tokens(earlier.shared));
        let unmarked = resent.saturating_sub(earlier.request.tokens(marked));
        let is_stuck = marked > 0 && (marked <= now.header_len() || marked == before.marked_len());
        let is_fault = self.request.body.cache.at_markers.is_some()
            && is_stuck
            && now.messages.len() > before.messages.len()
            && unmarked >= SMALLEST_HISTORY
            && self.has_missed(resent, ALL) != Some(false);
        is_fault.then(|| {
            self.finding(Cause::HistoryUnmarked, marked, "this is the last marker", unmarked)
        })
    }
}
