//! Telling a log's conversations apart, and holding the last request of each.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::audit::recent::Recent;
use crate::check::audit::request::Request;
use crate::check::audit::stated_date::Statement;
use crate::check::cause::Cause;
use crate::check::diagnose::words;
use crate::check::tree::Item;
use crate::digest::Digest;

/// The most conversations that are held, and the most bytes of them. The idlest go first.
const MOST_LIVE: usize = 4_096;
const MOST_BYTES: usize = 256 << 20;

/// One line of requests. A fork of a conversation is a branch of its own.
pub(super) struct Branch {
    /// The conversation's number, which its forks share.
    pub(super) conversation: u64,
    pub(super) last: Request,
    /// The last statement of today's date in that request.
    pub(super) statement: Option<Statement>,
    /// The standing faults that have been reported.
    pub(super) reported: BTreeSet<Cause>,
}

struct Live {
    branch: Branch,
    /// The count of requests when it was last used.
    used: u64,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Conversations {
    /// By the count of requests at which each began.
    live: BTreeMap<u64, Live>,
    /// The keys of `live`, by when each was last used.
    by_use: BTreeMap<u64, u64>,
    bytes: usize,
    requests: u64,
    /// The branch that last sent a row of messages, a message's words, or a response's id.
    index: Recent<u64>,
    /// Whole requests that were sent.
    sent: Recent<()>,
}

/// What a request is looked up by. A conversation's name in the log is part of every key.
pub(super) struct Keys {
    name: Digest,
    is_named: bool,
    /// For each message, a digest of the messages up to its end.
    rows: Vec<Digest>,
}

impl Keys {
    pub(super) fn of(request: &Request, name: Option<&str>) -> Self {
        let seed = Digest::of(request.body.shape.id).then(name.unwrap_or_default());
        let rows = request.segments.messages.iter().scan(seed, |row, message| {
            *row = row.chain(message.digest);
            Some(*row)
        });
        Self { name: seed, is_named: name.is_some(), rows: rows.collect() }
    }

    /// For each message from the index `from` on, its words' key and their length. Blocks come and
    /// go, so they are left out.
    fn words<'a>(
        &'a self,
        request: &'a Request,
        from: usize,
    ) -> impl Iterator<Item = (Digest, usize)> + 'a {
        let messages = request.body.messages();
        let messages = &messages[messages.len() - self.rows.len()..];
        let words = messages[from..].iter().map(|message: &Item| words(Some(&message.node)));
        words.map(|words| (self.name.then("words").then(&words), words.len()))
    }

    fn response(&self, id: &str) -> Digest {
        self.name.then("response").then(id)
    }
}

impl Conversations {
    pub(super) fn get(&self, key: u64) -> Option<&Branch> {
        self.live.get(&key).map(|live| &live.branch)
    }

    /// The branches, starting with the one that was used last.
    pub(super) fn newest(&self) -> impl Iterator<Item = &Branch> {
        self.by_use.values().rev().filter_map(|&key| self.get(key))
    }

    pub(super) fn was_sent(&self, digest: Digest) -> bool {
        self.sent.get(digest).is_some()
    }

    /// The key of the branch that a request goes on from.
    pub(super) fn find(&self, request: &Request, keys: &Keys) -> Option<u64> {
        let look_up =
            |key: Digest| self.index.get(key).filter(|branch| self.live.contains_key(branch));
        if request.body.rules.server_history.is_some() {
            let by_response =
                request.body.previous_response.as_ref().and_then(|id| look_up(keys.response(id)));
            return by_response.or_else(|| look_up(keys.name).filter(|_| keys.is_named));
        }
        let mut rows = keys.rows.iter().enumerate().rev();
        let longest = rows.find_map(|(last, &row)| Some((last + 1, look_up(row)?)));
        // Most requests repeat all that stands before their last reply.
        if let Some((_, branch)) =
            longest.filter(|&(len, _)| Some(len) >= request.segments.last_reply())
        {
            return Some(branch);
        }
        // Any other belongs to the branch with which it shares the most text.
        let mut shared = BTreeMap::<u64, usize>::new();
        for (index, (key, bytes)) in keys.words(request, 0).enumerate() {
            let in_row = longest.filter(|&(len, _)| index < len).map(|(_, branch)| branch);
            if let Some(branch) = in_row.or_else(|| look_up(key).filter(|_| bytes > 0)) {
                *shared.entry(branch).or_default() += bytes;
            }
        }
        // One that shares nothing is new, unless it has the name and the form of the next turn.
        let is_next_turn = |key: &u64| {
            let earlier = self.get(*key).map(|branch| branch.last.segments.messages.len());
            keys.is_named && earlier == request.segments.last_reply()
        };
        let closest = shared.into_iter().max_by_key(|&(_, bytes)| bytes).map(|(branch, _)| branch);
        closest.or_else(|| look_up(keys.name).filter(is_next_turn))
    }

    /// Makes `branch` the successor of the one under `replaces`, or a new one.
    pub(super) fn keep(&mut self, replaces: Option<u64>, branch: Branch, keys: &Keys) {
        self.requests += 1;
        let key = replaces.unwrap_or(self.requests);
        let request = &branch.last;
        let known = self.remove(key).map_or(0, |old| {
            let pairs = old.last.segments.messages.iter().zip(&request.segments.messages);
            pairs.take_while(|(old, new)| old.digest == new.digest).count()
        });
        // The last message is indexed again, since another branch may have taken its row.
        let from = known.saturating_sub(1);
        let words = keys.words(request, from).map(|(key, _)| key);
        let others = request.response.id.iter().map(|id| keys.response(id)).chain([keys.name]);
        for digest in keys.rows[from..].iter().copied().chain(words).chain(others) {
            self.index.insert(digest, key);
        }
        if let Some(last) = request.segments.all.last() {
            self.sent.insert(last.digest, ());
        }

        let bytes = request.footprint();
        while self.live.len() >= MOST_LIVE || self.bytes + bytes > MOST_BYTES {
            let Some((_, &idlest)) = self.by_use.first_key_value() else { break };
            self.remove(idlest);
        }
        self.bytes += bytes;
        self.by_use.insert(self.requests, key);
        self.live.insert(key, Live { branch, used: self.requests, bytes });
    }

    /// Sets the standing faults that have been reported for a branch.
    pub(super) fn note_reported(&mut self, key: u64, reported: BTreeSet<Cause>) {
        if let Some(live) = self.live.get_mut(&key) {
            live.branch.reported = reported;
        }
    }

    fn remove(&mut self, key: u64) -> Option<Branch> {
        let Live { branch, used, bytes } = self.live.remove(&key)?;
        self.by_use.remove(&used);
        self.bytes -= bytes;
        Some(branch)
    }
}
