//! A model of the provider's cache: which entries there are, and what a request would read.

use crate::check::audit::recent::Recent;
use crate::check::audit::request::Request;
use crate::wire::cache::Life;
use crate::wire::markers::Lifetime;
use crate::wire::usage::Usage;

/// How long an entry is taken to be unreadable after the request that writes it, in milliseconds.
/// It becomes readable when that request's response begins.
const WRITE_TIME: i64 = 2_000;
/// The longest that this may have taken, where the usage shows a miss.
const SLOWEST_WRITE: i64 = 10_000;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The number of segments that it covers.
    pub(super) len: usize,
    written_at: Option<i64>,
    used_at: Option<i64>,
    pub(super) life: Option<Life>,
    /// The conversation of the request that wrote it, and the number of messages that it covers.
    writer: (u64, usize),
}

impl Entry {
    /// Whether the provider's rules let a request read it.
    pub(super) fn is_readable(&self, request: &Request, conversation: u64) -> bool {
        self.expired_after(request, false).is_none()
            && !self.is_being_written(request, conversation, false)
            && self.is_in_reach(request)
    }

    /// The whole seconds since its last use, if that is longer than it lives. With `has_missed`,
    /// it is enough that it may have expired.
    pub(super) fn expired_after(&self, request: &Request, has_missed: bool) -> Option<i64> {
        let (idle, life) = (request.time? - self.used_at?, self.life?);
        let limit = if has_missed { life.at_least } else { life.at_most };
        (idle > i64::from(limit) * 1000).then_some(idle / 1000)
    }

    /// Whether the request that wrote it may not have been answered when this one was sent.
    pub(super) fn is_being_written(
        &self,
        request: &Request,
        conversation: u64,
        has_missed: bool,
    ) -> bool {
        let holds_its_reply = conversation == self.writer.0
            && (request.body.rules.server_history.is_some()
                || request.segments.last_reply() >= Some(self.writer.1));
        let window = if has_missed { SLOWEST_WRITE } else { WRITE_TIME };
        !holds_its_reply
            && request
                .time
                .zip(self.written_at)
                .is_some_and(|(now, then)| (now - then).abs() < window)
    }

    /// Whether one of the request's markers would find it.
    pub(super) fn is_in_reach(&self, request: &Request) -> bool {
        let Some(look_back) = request.body.cache.at_markers else { return true };
        let from_entry = &request.segments.all[self.len - 1..];
        let mut near = from_entry
            .iter()
            .take_while(|segment| segment.position - from_entry[0].position < look_back.positions);
        near.any(|segment| segment.marker.is_some())
    }
}

#[derive(Default)]
pub(super) struct Cache(Recent<Entry>);

impl Cache {
    /// The entries with which a request starts, longest first, whether or not it can read them.
    pub(super) fn entries<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = Entry> + 'a {
        request.segments.all.iter().rev().filter_map(|segment| self.0.get(segment.digest))
    }

    /// Reads and writes as the provider would, and returns the usage that the rules predict.
    pub(super) fn serve(&mut self, request: &Request, conversation: u64) -> Usage {
        let (segments, rules) = (&request.segments, &request.body.cache);
        let hit = self.entries(request).find(|entry| entry.is_readable(request, conversation));
        let (read, left) = (hit.map_or(0, |entry| entry.len), request.left().0);
        if let Some(entry) = hit {
            self.0.insert(segments.all[read - 1].digest, Entry { used_at: request.time, ..entry });
        }

        // An automatic cache keeps the whole prompt, and so also what conversations share.
        let is_written = |len: usize| {
            segments.all[len - 1].marker.is_some()
                || (rules.at_markers.is_none() && len == segments.header_len())
        };
        for len in (1..=left)
            .filter(|&len| len == left || (is_written(len) && request.is_large_enough(len)))
        {
            let segment = &segments.all[len - 1];
            let life = if segment.marker == Some(Lifetime::Long) {
                rules.long_life
            } else {
                rules.short_life
            };
            let new = Entry {
                len,
                written_at: request.time,
                used_at: request.time,
                life,
                writer: (
                    conversation,
                    segments.messages.partition_point(|message| message.start < len),
                ),
            };
            // What lay under the hit was there already, and is only renewed.
            let old = self
                .0
                .get(segment.digest)
                .filter(|old| len <= read || old.is_being_written(request, conversation, false));
            self.0.insert(
                segment.digest,
                old.map_or(new, |old| Entry { used_at: request.time, ..old }),
            );
        }
        let cached = request.tokens(read);
        let written = if rules.at_markers.is_some() {
            request.tokens(left).saturating_sub(cached)
        } else {
            0
        };
        Usage { prompt: request.all_tokens(), cached, written }
    }
}
