//! The stamps of `Section::time`: which one the pending message has, and what came before it.

use serde::{Deserialize, Serialize};

use crate::block::Tag;
use crate::prompt::told::Mention;
use crate::prompt::transcript::{Speaker, Transcript};
use crate::time::moment::Moment;
use crate::time::stamp::stamp_line;

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
struct Stamp {
    unix_seconds: i64,
    line: String,
    /// How many earlier messages had the same line, since they were sent in the same minute.
    twins: usize,
}

/// The last two stamps that the session made. Anyone can write a stamp into a history, so no
/// other is believed.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stamps {
    /// The newest, which its message may never have taken.
    latest: Option<Stamp>,
    /// That of the message before.
    previous: Option<Stamp>,
}

impl Stamps {
    /// The line for the newest message.
    pub(super) fn line(&self) -> Option<&str> {
        self.latest.as_ref().map(|stamp| stamp.line.as_str())
    }

    /// The stamps for a render at a user's message, given the history's mentions of their name.
    pub(super) fn advance(
        &self,
        mentions: &[Mention<'_>],
        transcript: &Transcript<'_>,
        now: &Moment,
    ) -> Self {
        let (earlier, newest) =
            mentions.split_at(mentions.partition_point(|m| m.text < transcript.newest_from));
        let count = |mentions: &[Mention<'_>], line: &str| {
            mentions
                .iter()
                .filter(|m| m.speaker == Speaker::User && m.says(Tag::Context, line))
                .count()
        };
        // A copy of an earlier message's stamp, pasted into this one, is no retry.
        let is_retry = |stamp: &Stamp| {
            count(newest, &stamp.line) > 0 && count(earlier, &stamp.line) <= stamp.twins
        };
        if self.latest.as_ref().is_some_and(is_retry) {
            return self.clone();
        }
        // The history was cut back to the message before, to have that answered again.
        if self.previous.as_ref().is_some_and(is_retry) {
            return Self { latest: self.previous.clone(), previous: None };
        }
        let was_sent = |stamp: &&Stamp| count(earlier, &stamp.line) > stamp.twins;
        let is_there = |stamp: &&Stamp| count(earlier, &stamp.line) > 0;
        let previous =
            self.latest.as_ref().filter(was_sent).or(self.previous.as_ref().filter(is_there));
        let line = stamp_line(now, previous.map(|stamp| stamp.unix_seconds));
        let latest = Stamp { unix_seconds: now.unix_seconds(), twins: count(earlier, &line), line };
        Self { latest: Some(latest), previous: previous.cloned() }
    }
}
