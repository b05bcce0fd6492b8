//! Rendering a prompt for a history, and adding the new blocks to that.

use std::borrow::Cow;

use serde_json::Value;

use crate::block::Tag;
use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::rendered::Rendered;
use crate::prompt::sent::{Addition, Kept};
use crate::prompt::session::Session;
use crate::prompt::turn::TurnBlock;
use crate::wire::history::{self, Messages};
use crate::wire::options::{Authority, Store};
use crate::wire::shape::Role;
use crate::wire::steps::Builder;
use crate::wire::strip::Ours;
use crate::wire::{kept, pending, place};

/// Where the server drops old messages, every block is told again after this much text.
const REPEAT_BYTES: usize = 256 << 10;

/// What became of a render's blocks.
pub(super) struct Told {
    pub(super) rendered: Rendered,
    /// The index of the first message that differs from the caller's.
    pub(super) changed: Option<usize>,
    pub(super) waiting: bool,
}

impl Builder<'_> {
    /// Returns the history with all its blocks. Only the render can fail, and nothing is changed
    /// before it.
    pub(super) fn tell<'h>(
        &self,
        prompt: &Prompt,
        session: &mut Session,
        history: &'h [Value],
    ) -> Result<(Messages<'h>, Told), Error> {
        let (shape, rules) = (self.shape, &self.rules);
        let ours = Ours { shape, prompt, session };
        let end = pending::input_end(ours, history).filter(|_| !rules.must_repeat);
        let (input, trailing) = history.split_at(end.unwrap_or(history.len()));

        let is_running = pending::has_reply(shape, input);
        let reply_follows = trailing.iter().any(|message| shape.is_reply(message));
        let has_reply =
            is_running || rules.must_repeat || (reply_follows && session.sent.awaits_first_reply);
        let restored = kept::restore(ours, input, if has_reply { &session.sent.kept } else { &[] });
        let mut messages = restored.messages;

        let at_user_message = end.is_some() && pending::is_users_message(ours, &messages);
        let mut transcript = history::transcript(ours, &messages);
        transcript.has_reply = has_reply;
        transcript.at_user_message = at_user_message;
        transcript.instructions_need_system = self.has_system_authority();
        transcript.repeat_all = rules.drops_history.then_some(REPEAT_BYTES);
        transcript.keeps_prefix = rules.must_repeat;
        let rendered = prompt.render_transcript(session, &transcript)?;

        let session_keeps_blocks = self.wire.store == Store::Session;
        session.sent.kept.truncate(if session_keeps_blocks { restored.count } else { 0 });
        let (mut added, mut waiting) = (None, rendered.turn().is_some());
        if end.is_some() {
            let ours = Ours { shape, prompt, session };
            let addition =
                self.addition(ours, &rendered, &messages, at_user_message, reply_follows);
            // A system message may only follow input.
            waiting &=
                addition.user.is_empty() && input.last().is_none_or(|last| shape.is_reply(last));
            if !waiting {
                added = place::add(ours, &mut messages, &addition);
            }
            if added.is_some() && session_keeps_blocks {
                session.sent.kept.push(Kept {
                    end: input.len(),
                    digest: kept::end_digest(shape, input),
                    addition,
                });
            }
        }
        session.sent.awaits_first_reply = !is_running && (has_reply || !reply_follows);

        messages.extend(trailing.iter().map(Cow::Borrowed));
        let changed = restored.changed.into_iter().chain(added).min();
        Ok((messages, Told { rendered, changed, waiting }))
    }

    fn has_system_authority(&self) -> bool {
        self.wire.authority == Authority::System && self.shape.late_system.is_some()
    }

    /// Decides where in `input` each of the new blocks goes.
    fn addition(
        &self,
        ours: Ours<'_>,
        rendered: &Rendered,
        input: &Messages<'_>,
        at_user_message: bool,
        reply_follows: bool,
    ) -> Addition {
        let shape = self.shape;
        // A system message of ours that is still pending would overrule instructions before it.
        let writes_system =
            self.has_system_authority() || !ours.unanswered_system(input).is_empty();
        let is_for_system =
            |block: &TurnBlock| writes_system && block.tag == Tag::Instructions && !block.is_forged;
        let is_system = |message: &&Value| shape.role(*message) == Some(Role::System);
        let newest_first = || input.iter().rev().map(|message| &**message).skip_while(is_system);
        Addition {
            user: rendered.join(|block| !is_for_system(block)),
            system: rendered.join(is_for_system),
            into_result: !at_user_message
                && (shape.result_is_text)(self.params, &mut newest_first()),
            after_words: reply_follows,
            as_part: newest_first().next().is_some_and(|last| last[shape.content].is_array()),
        }
    }
}
