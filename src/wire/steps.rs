//! The steps of a request.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use crate::block::Tag;
use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::rendered::Rendered;
use crate::prompt::sent::{Addition, Kept};
use crate::prompt::session::Session;
use crate::prompt::turn::TurnBlock;
use crate::wire::history::{self, Messages};
use crate::wire::json::Json;
use crate::wire::markers::{Lifetime, Marking};
use crate::wire::options::{Authority, Markers, Store};
use crate::wire::request::Request;
use crate::wire::shape::{Field, Role, Rules, Shape, System};
use crate::wire::strip::Ours;
use crate::wire::{Wire, kept, pending, place, thinking};

/// Where the server drops old messages, every block is told again after this much text.
const REPEAT_BYTES: usize = 256 << 10;

/// One request that is being built.
pub(super) struct Builder<'a> {
    wire: Wire,
    shape: &'static Shape,
    rules: Rules,
    params: &'a Value,
    fields: &'a Map<String, Value>,
}

/// What became of a render's blocks.
struct Outcome {
    rendered: Rendered,
    changed: Option<usize>,
    waiting: bool,
}

impl<'a> Builder<'a> {
    pub(super) fn new(wire: Wire, params: &'a Value) -> Result<Self, Error> {
        let shape = wire.api.shape();
        let rules = (shape.rules)(params);
        let fields = validate_params(shape, &rules, params)?;
        Ok(Self { wire, shape, rules, params, fields })
    }

    pub(super) fn build(
        &self,
        prompt: &Prompt,
        session: &mut Session,
        history: &'a mut Vec<Value>,
    ) -> Result<Request<'a>, Error> {
        history::validate(self.shape, history)?;
        if self.wire.store == Store::Session {
            let (messages, outcome) = self.tell(prompt, session, history)?;
            return Ok(self.finish(
                session,
                history,
                messages,
                Outcome { changed: None, ..outcome },
            ));
        }
        let (mut messages, outcome) = self.tell(prompt, session, history)?;
        if let Some(from) = outcome.changed {
            let tail: Vec<_> = messages.drain(from..).map(Cow::into_owned).collect();
            history.splice(from.., tail);
        }
        Ok(self.finish(session, history, history.iter().map(Cow::Borrowed).collect(), outcome))
    }

    /// Renders the prompt, and returns the history with all its blocks. Only the render can fail,
    /// and nothing is changed before it.
    fn tell<'h>(
        &self,
        prompt: &Prompt,
        session: &mut Session,
        history: &'h [Value],
    ) -> Result<(Messages<'h>, Outcome), Error> {
        let (shape, ours) = (self.shape, Ours { shape: self.shape, prompt, session });
        let end = pending::input_end(ours, history).filter(|_| !self.rules.must_repeat);
        let (input, trailing) = history.split_at(end.unwrap_or(history.len()));
        let is_reply = |message: &Value| {
            shape.role(message) == Some(Role::Assistant) || shape.compacts(message)
        };
        // A greeting before the first input is no reply.
        let mut after_greeting = input.iter().skip_while(|message| {
            !shape.role(*message).is_some_and(Role::is_input) && !shape.compacts(message)
        });
        let (is_running, reply_follows) =
            (after_greeting.any(is_reply), trailing.iter().any(is_reply));
        let has_reply = is_running
            || self.rules.must_repeat
            || (reply_follows && session.sent.awaits_first_reply);

        let restored = kept::restore(ours, input, if has_reply { &session.sent.kept } else { &[] });
        let mut messages = restored.messages;
        let at_user_message = end.is_some() && pending::is_users_message(ours, &messages);
        let uses_system = self.wire.authority == Authority::System && shape.late_system.is_some();
        // One that is pending would have the last word on any instructions before it.
        let writes_system = uses_system || !ours.unanswered_system(&messages).is_empty();
        let mut transcript = history::transcript(ours, &messages);
        transcript.has_reply = has_reply;
        transcript.at_user_message = at_user_message;
        transcript.instructions_need_system = uses_system;
        transcript.repeat_all = self.rules.drops_history.then_some(REPEAT_BYTES);
        transcript.keeps_prefix = self.rules.must_repeat;
        let rendered = prompt.render_transcript(session, &transcript)?;

        let (mut added, mut waiting) = (None, rendered.turn().is_some());
        session.sent.kept.truncate(restored.count);
        if end.is_some() {
            let for_system = |block: &TurnBlock| {
                writes_system && block.tag == Tag::Instructions && !block.is_forged
            };
            let mut addition = Addition {
                user: rendered.join(|block| !for_system(block)),
                system: rendered.join(for_system),
                into_result: !at_user_message
                    && (shape.result_is_text)(self.params, &mut self.newest_input(&messages)),
                after_words: reply_follows,
                as_part: self
                    .newest_input(&messages)
                    .next()
                    .is_some_and(|last| last[shape.content].is_array()),
            };
            // A system message may only follow input.
            let has_input =
                input.last().is_some_and(|last| !is_reply(last)) || !addition.user.is_empty();
            waiting = !has_input && !std::mem::take(&mut addition.system).is_empty();
            added = place::add(Ours { shape, prompt, session }, &mut messages, &addition);
            if added.is_some() {
                session.sent.kept.push(Kept {
                    end: input.len(),
                    digest: kept::end_digest(shape, input),
                    addition,
                });
            }
        }
        if self.wire.store == Store::History {
            session.sent.kept.clear();
        }
        session.sent.awaits_first_reply = !is_running && (has_reply || !reply_follows);
        messages.extend(trailing.iter().map(Cow::Borrowed));
        let changed = restored.changed.into_iter().chain(added).min();
        Ok((messages, Outcome { rendered, changed, waiting }))
    }

    /// The input from its end back, without the system message that we may have put after it.
    fn newest_input<'m>(&self, input: &'m Messages<'_>) -> impl Iterator<Item = &'m Value> {
        let newest_first = input.iter().rev().map(|message| &**message);
        newest_first.skip_while(|message| self.shape.role(*message) == Some(Role::System))
    }

    /// Adds what exists only in the body: the prefix and the markers. Leaves out void thinking.
    fn finish(
        &self,
        session: &mut Session,
        history: &'a [Value],
        mut messages: Messages<'a>,
        outcome: Outcome,
    ) -> Request<'a> {
        let Outcome { rendered, changed, waiting } = outcome;
        let shape = self.shape;
        let mut dropped_thinking = 0;
        // A request that is repeated on another model must leave out what it left out before.
        let is_bound =
            if self.rules.must_repeat { session.sent.was_bound } else { self.rules.binds_thinking };
        session.sent.was_bound = is_bound && self.wire.drops_void_thinking;
        if session.sent.was_bound {
            let last = session.sent.thinking.as_ref();
            let (now, dropped) =
                thinking::drop_void(shape, self.params, &rendered, &mut messages, last);
            (session.sent.thinking, dropped_thinking) = (Some(now), dropped);
        }

        let (shared, rest) = rendered.system_parts();
        let mut prefix: Vec<_> = [shared, rest]
            .into_iter()
            .filter(|text| !text.is_empty())
            .map(|text| shape.text_part(text))
            .collect();
        let unmarked = prefix.clone();
        if let Some(marking) = self.marking() {
            // A prefill will not be sent again as it is, and a repeated request keeps its markers.
            let is_left_out = |last: &Cow<'_, Value>| {
                shape.is_prefill(&**last)
                    || (self.rules.must_repeat && shape.role(&**last) == Some(Role::Assistant))
            };
            let end = messages.len() - usize::from(messages.last().is_some_and(is_left_out));
            marking.mark(&mut prefix, !shared.is_empty(), &mut messages, end);
        }
        let system = match shape.system {
            _ if prefix.is_empty() => None,
            System::Parts(key) => Some((key, Value::Array(prefix))),
            System::Content(key) => {
                Some((key, json!({shape.content: [shape.text_part(rendered.system())]})))
            }
            System::Text(key) => Some((key, rendered.system().into())),
            System::Message(role) => {
                let mut message = shape.message(role, rendered.system());
                if prefix != unmarked {
                    message[shape.content] = Value::Array(prefix);
                }
                messages.insert(0, Cow::Owned(message));
                None
            }
        };
        Request {
            shape,
            params: self.fields,
            history,
            system,
            messages,
            rendered,
            changed,
            waiting,
            dropped_thinking,
        }
    }

    fn marking(&self) -> Option<Marking<'_>> {
        let default = if self.rules.marks_by_default { Markers::Short } else { Markers::Off };
        let lifetime = match self.wire.markers.unwrap_or(default) {
            Markers::Off => return None,
            Markers::Short => Lifetime::Short,
            Markers::Long => Lifetime::Long,
        };
        Some(Marking {
            shape: self.shape,
            rules: &self.rules,
            markers: self.rules.markers?,
            params: self.params,
            lifetime,
        })
    }
}

fn validate_params<'a>(
    shape: &Shape,
    rules: &Rules,
    params: &'a Value,
) -> Result<&'a Map<String, Value>, Error> {
    const SERVER_HELD: &str =
        "refers to history that the server holds; use Prompt::render with the earlier turns";
    let Value::Object(fields) = params else {
        let problem = "is not a JSON object; pass json!({}) if there are none";
        return Err(Error::InvalidParams { culprit: "params".into(), problem });
    };
    // `system` is refused everywhere: where the API has no such field, it would be lost.
    let ours =
        shape.fields.iter().chain(&[("system", Field::System)]).filter_map(|&(key, field)| {
            match field {
                Field::System => {
                    Some((key, "is a system prompt; declare it with PromptBuilder::instructions"))
                }
                Field::Messages => Some((key, "holds messages; pass them as the history")),
                Field::StoredPrefix => Some((key, SERVER_HELD)),
                Field::Setting | Field::Tools | Field::ToolServers => None,
            }
        });
    match ours
        .chain(rules.server_history.map(|key| (key, SERVER_HELD)))
        .find(|(key, _)| params.has(key))
    {
        Some((key, problem)) => {
            Err(Error::InvalidParams { culprit: format!("params.{key}"), problem })
        }
        None => Ok(fields),
    }
}
