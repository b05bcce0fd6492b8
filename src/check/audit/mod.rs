//! Accounting for every miss in a log of exchanges.

mod cache;
mod conversations;
mod exchange;
mod finding;
mod judge;
mod log;
mod recent;
mod request;
mod response;
mod segments;
mod stated_date;

use std::fmt;
use std::io::Read;

pub use self::exchange::Exchange;
pub use self::finding::{Finding, Outcome, Summary};
use crate::check::audit::cache::Cache;
use crate::check::audit::conversations::{Branch, Conversations, Keys};
use crate::check::audit::judge::Judge;
use crate::check::audit::log::Log;
use crate::check::audit::request::Request;
use crate::check::cause::Cause;
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::shape::Role;
use crate::wire::usage::Usage;

/// Faults that every request of a conversation has, and that are reported for the first alone.
const STANDING: [Cause; 5] = [
    Cause::BadMarkers,
    Cause::NoMarker,
    Cause::UnderMinimum,
    Cause::HistoryUnmarked,
    Cause::StaleDate,
];

/// How many other conversations a new one is compared with.
const NEIGHBOURS: usize = 8;

/// Reads exchanges in the order in which they were sent, and says why each miss happened.
///
/// Conversations may be interleaved, forked and rewound. It holds the last request of at most
/// 4,096 conversations, and about 256 MiB of those. One that it has let go starts afresh.
///
/// ```
/// use dateline::Moment;
/// use dateline::check::{Audit, Cause, Exchange};
/// use dateline::wire::Api;
///
/// let body = r#"{"system": "Today is 22 October 2026.", "messages": [{"role": "user", "content": "Hi"}]}"#;
/// let mut audit = Audit::new(Api::Anthropic);
/// let outcome = audit.add(Exchange::new(body).sent_at("2026-10-25T09:00Z".parse::<Moment>()?))?;
/// assert_eq!(outcome.findings[0].cause, Cause::StaleDate);
/// # Ok::<(), dateline::Error>(())
/// ```
pub struct Audit {
    api: Api,
    conversations: Conversations,
    cache: Cache,
    summary: Summary,
}

impl Audit {
    /// An audit of requests to `api`. An exchange may name another.
    #[must_use]
    pub fn new(api: Api) -> Self {
        Self {
            api,
            conversations: Conversations::default(),
            cache: Cache::default(),
            summary: Summary::default(),
        }
    }

    /// Reads the next exchange.
    ///
    /// # Errors
    /// [`Error::InvalidBody`] as for [`find_break`](super::find_break), and
    /// [`Error::InvalidExchange`] for a response that cannot be read. The audit is then unchanged.
    pub fn add(&mut self, exchange: Exchange<'_>) -> Result<Outcome, Error> {
        Ok(self.account_for(exchange.read(self.api)?, exchange.conversation))
    }

    /// Reads a whole log, and yields the outcome of each entry with the line on which it starts.
    ///
    /// A log holds JSON objects: one to a line, pretty-printed, or in an array. Each is a request
    /// body, or has one under `request`. It may then also have a `response`, a `timestamp` (RFC 3339
    /// or Unix seconds), an `api`, a `model` and a `conversation`; see [`Exchange`].
    ///
    /// The first entry that cannot be read gives [`Error::InvalidLog`], and ends the iterator.
    pub fn read_log<R: Read>(
        &mut self,
        log: R,
    ) -> impl Iterator<Item = Result<(u64, Outcome), Error>> + use<'_, R> {
        let mut log = Some(Log::new(log));
        std::iter::from_fn(move || {
            let next = log.as_mut()?.next_entry().transpose()?.and_then(|(line, entry)| {
                let read = exchange::read_entry(entry, self.api);
                let (request, name) =
                    read.map_err(|error| Error::InvalidLog { line, problem: error.to_string() })?;
                Ok((line, self.account_for(request, name.as_deref())))
            });
            log.take_if(|_| next.is_err());
            Some(next)
        })
    }

    /// The totals so far.
    #[must_use]
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn account_for(&mut self, mut request: Request, name: Option<&str>) -> Outcome {
        let keys = Keys::of(&request, name);
        let key = self.conversations.find(&request, &keys);
        let branch = key.and_then(|key| self.conversations.get(key));
        self.summary.conversations += u64::from(branch.is_none());
        let conversation = branch.map_or(self.summary.conversations, |branch| branch.conversation);
        let mut reported = branch.map(|branch| branch.reported.clone()).unwrap_or_default();

        let judge = Judge { request: &request, conversation, cache: &self.cache };
        let bad_markers = judge.bad_markers();
        let failed = request.response.failed || bad_markers.is_some();
        let is_fork = branch.is_some_and(|branch| self.is_fork(&request, &branch.last));
        let miss = match branch.filter(|branch| !branch.last.response.failed) {
            _ if failed => bad_markers,
            Some(branch) => judge.later_request(&branch.last, is_fork),
            None => judge.first_request(
                self.conversations.newest().map(|other| &other.last).take(NEIGHBOURS),
            ),
        };
        let statement = stated_date::update(&request, branch);
        let stale = statement.as_ref().and_then(|statement| statement.finding(&request));

        let mut findings: Vec<_> = miss.into_iter().chain(stale).collect();
        self.summary.count_lost(&findings);
        findings
            .retain(|finding| !STANDING.contains(&finding.cause) || reported.insert(finding.cause));
        let predicted =
            if failed { Usage::default() } else { self.cache.serve(&request, conversation) };
        let outcome = Outcome { findings, predicted, reported: request.response.usage };
        self.summary.count(&outcome, failed);

        // A fork leaves the branch that it came from alive, unless only pending input differs.
        let leaves_a_branch =
            is_fork && branch.is_some_and(|branch| has_reply_beyond(&branch.last, &request));
        request.response.failed = failed;
        match key {
            // The request before a failed one is still what the next should find in the cache.
            Some(key) if failed => self.conversations.note_reported(key, reported),
            _ => {
                let branch = Branch { conversation, last: request, statement, reported };
                self.conversations.keep(key.filter(|_| !leaves_a_branch), branch, &keys);
            }
        }
        outcome
    }

    /// Whether everything before a request's last reply has been sent before.
    fn is_fork(&self, request: &Request, earlier: &Request) -> bool {
        let segments = &request.segments;
        let shared = segments.shared_with(&earlier.segments);
        let Some(reply) = segments.last_reply() else {
            // With no header, the settings are first seen in the first message.
            return request.body.rules.server_history.is_none()
                && shared >= segments.header_len().max(1);
        };
        let before_reply = segments.messages[reply].start;
        let was_sent = segments
            .ending(before_reply)
            .is_some_and(|last| self.conversations.was_sent(last.digest));
        // Where more input stood before the reply, under a marker, dropping it lost the whole entry.
        let is_reply_there = earlier.segments.messages.get(reply).is_some_and(|message| {
            message.start == before_reply && message.role == Some(Role::Assistant)
        });
        was_sent
            || (shared >= before_reply
                && (is_reply_there || request.body.cache.at_markers.is_none()))
    }
}

/// Whether `earlier` has a reply that `request` does not share.
fn has_reply_beyond(earlier: &Request, request: &Request) -> bool {
    let shared = earlier.segments.shared_with(&request.segments);
    earlier
        .segments
        .last_reply()
        .is_some_and(|reply| earlier.segments.messages[reply].start >= shared)
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit")
            .field("api", &self.api)
            .field("summary", &self.summary)
            .finish_non_exhaustive()
    }
}
