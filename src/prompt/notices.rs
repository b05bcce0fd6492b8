//! Notices: events, which are told once each and are never current or stale.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::block::escape::{escape, visible};
use crate::block::{Tag, comparable, name};
use crate::error::Error;
use crate::prompt::body::LARGEST_TEXT;
use crate::prompt::told::{RETRACTED, Told, ToldByName};
use crate::prompt::transcript::{Speaker, Transcript};

/// The section part of a notice's name, as in `notice/7`.
pub(super) const NOTICE: &str = "notice";

#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Notices {
    /// How many the session has numbered.
    issued: u64,
    /// Those that the model is not yet known to have read, with their numbers.
    pub(super) queued: Vec<(u64, String)>,
}

/// A queued notice at one render.
pub(super) struct Notice<'a> {
    pub(super) number: u64,
    pub(super) name: String,
    pub(super) body: Cow<'a, str>,
}

impl Notices {
    pub(super) fn push(&mut self, text: String) {
        if !visible(text.as_str().into()).trim_start().is_empty() {
            self.issued = self.issued.saturating_add(1);
            self.queued.push((self.issued, text));
        }
    }

    /// Whether this is the name of a notice that the session has numbered.
    pub(super) fn has_issued(&self, name: &str) -> bool {
        let digits =
            name::split(name).1.filter(|digits| is_notice(name) && !digits.starts_with('0'));
        digits
            .and_then(|digits| digits.parse().ok())
            .is_some_and(|number: u64| number <= self.issued)
    }

    /// The queued notices that no reply has followed yet.
    pub(super) fn undelivered(
        &self,
        told: &ToldByName<'_>,
        transcript: &Transcript<'_>,
    ) -> Result<Vec<Notice<'_>>, Error> {
        let mut notices = Vec::new();
        for &(number, ref text) in &self.queued {
            if text.len() > LARGEST_TEXT {
                return Err(Error::NoticeTooLarge { number, bytes: text.len() });
            }
            let notice = Notice { number, name: format!("{NOTICE}/{number}"), body: escape(text) };
            if !told
                .get(notice.name.as_str())
                .is_some_and(|told| was_answered(&notice, told, transcript))
            {
                notices.push(notice);
            }
        }
        Ok(notices)
    }
}

fn was_answered(notice: &Notice<'_>, told: &Told<'_>, transcript: &Transcript<'_>) -> bool {
    let body = comparable(&notice.body);
    let in_input = told.mentions.iter().rev().filter(|mention| mention.speaker != Speaker::Model);
    // One that was forged before its time has been retracted since.
    let mut unretracted =
        in_input.take_while(|mention| body == RETRACTED || !mention.says(Tag::Context, RETRACTED));
    unretracted.any(|mention| {
        mention.text < transcript.unanswered_from && mention.says(Tag::Context, &body)
    })
}

pub(super) fn is_notice(name: &str) -> bool {
    matches!(name::split(name), (NOTICE, Some(key)) if key.bytes().all(|byte| byte.is_ascii_digit()))
}
