//! Misses for a change in the prompt.

use crate::check::audit::finding::Finding;
use crate::check::audit::judge::{ALL, Earlier, FULL_READ, Judge};
use crate::check::audit::request::Request;
use crate::check::cause::Cause;
use crate::check::find::compare;
use crate::check::report::PrefixBreak;

/// Automatic caches round what they read, but by less than this many tokens.
const ROUNDING: u64 = 256;

impl Judge<'_> {
    /// A change in what the earlier request left in the cache.
    pub(super) fn broken(&self, earlier: &Earlier<'_>) -> Option<Finding> {
        let (request, left_tokens) = (self.request, earlier.left_tokens);
        let is_automatic = request.body.cache.at_markers.is_none();
        // An automatic cache still serves what stands before the change.
        let unchanged = if is_automatic { earlier.request.tokens(earlier.shared) } else { 0 };
        let changed = left_tokens.saturating_sub(unchanged);
        let has_missed = match (is_automatic, changed > ROUNDING) {
            (false, _) => self.has_missed(left_tokens, ALL),
            (true, true) => self.has_missed(unchanged + changed / 2, ALL),
            (true, false) => self.has_missed(left_tokens, FULL_READ),
        };
        if earlier.left == 0 || has_missed == Some(false) {
            return None;
        }
        let lost = self.lost(left_tokens, None).min(changed);
        // A cache that works at markers loses an entry whose last part has grown.
        if let Some(change) = compare(&earlier.request.body, &request.body, is_automatic) {
            return Some(self.changed(&change, lost));
        }
        let is_image = earlier.request.segments.has_images != request.segments.has_images;
        let detail = "the first image came, or the last one went";
        is_image.then(|| self.finding(Cause::Settings, earlier.shared + 1, detail, lost))
    }

    /// The same tools and system prompt as another conversation's, but for a date or their order.
    pub(super) fn unshared_header(&self, other: &Request) -> Option<Finding> {
        let request = self.request;
        let entry =
            self.cache.entries(other).find(|entry| entry.len <= other.segments.header_len())?;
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
        let is_needless = matches!(change.cause(), Cause::Timestamp | Cause::Order);
        is_needless.then(|| self.changed(&change, self.lost(tokens, None)))
    }

    fn changed(&self, change: &PrefixBreak, lost_tokens: u64) -> Finding {
        let mut finding = self.finding(change.cause(), 0, "", lost_tokens);
        (finding.path, finding.detail) = (change.path().into(), change.describe());
        finding
    }
}
