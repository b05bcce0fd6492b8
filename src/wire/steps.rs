//! The steps of a request.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::rendered::Rendered;
use crate::prompt::session::Session;
use crate::wire::history::Messages;
use crate::wire::json::Json;
use crate::wire::markers::{Lifetime, Marking};
use crate::wire::options::{Markers, Store};
use crate::wire::request::Request;
use crate::wire::shape::{Role, Rules, Shape, System};
use crate::wire::tell::Told;
use crate::wire::{Wire, thinking, validate};

/// One request that is being built.
pub(super) struct Builder<'a> {
    pub(super) wire: Wire,
    pub(super) shape: &'static Shape,
    pub(super) rules: Rules,
    pub(super) params: &'a Value,
}

impl<'a> Builder<'a> {
    pub(super) fn new(wire: Wire, params: &'a Value) -> Self {
        let shape = wire.api.shape();
        Self { wire, shape, rules: (shape.rules)(params), params }
    }

    pub(super) fn build(
        &self,
        prompt: &Prompt,
        session: &mut Session,
        history: &'a mut Vec<Value>,
    ) -> Result<Request<'a>, Error> {
        let shape = self.shape;
        let params = validate::params(shape, &self.rules, self.params)?;
        validate::history(shape, history)?;

        let (mut messages, Told { rendered, changed, waiting }) = match self.wire.store {
            Store::Session => {
                let (messages, told) = self.tell(prompt, session, history)?;
                (messages, Told { changed: None, ..told })
            }
            Store::History => {
                let (mut messages, told) = self.tell(prompt, session, history)?;
                if let Some(from) = told.changed {
                    let tail: Vec<_> = messages.drain(from..).map(Cow::into_owned).collect();
                    history.splice(from.., tail);
                }
                (history.iter().map(Cow::Borrowed).collect(), told)
            }
        };

        // The rest exists only in the body.
        let dropped_thinking = self.drop_void_thinking(session, &rendered, &mut messages);
        let prefix = self.mark(&rendered, &mut messages);
        let system = self.place_prefix(&rendered, prefix, &mut messages);
        Ok(Request {
            shape,
            params,
            history,
            system,
            messages,
            rendered,
            changed,
            waiting,
            dropped_thinking,
        })
    }

    fn drop_void_thinking(
        &self,
        session: &mut Session,
        rendered: &Rendered,
        messages: &mut Messages<'_>,
    ) -> usize {
        let sent = &mut session.sent;
        // A request that is repeated on another model must leave out what it left out before.
        let is_bound =
            if self.rules.must_repeat { sent.was_bound } else { self.rules.binds_thinking };
        sent.was_bound = is_bound && self.wire.drops_void_thinking;
        if !sent.was_bound {
            return 0;
        }
        let (now, dropped) = thinking::drop_void(
            self.shape,
            self.params,
            rendered,
            messages,
            sent.thinking.as_ref(),
        );
        sent.thinking = Some(now);
        dropped
    }

    /// Adds the cache markers, and returns the prefix as the parts that hold its own.
    fn mark(&self, rendered: &Rendered, messages: &mut Messages<'_>) -> Vec<Value> {
        let Self { shape, ref rules, params, .. } = *self;
        let (shared, rest) = rendered.system_parts();
        let texts = [shared, rest].into_iter().filter(|text| !text.is_empty());
        let mut prefix = texts.map(|text| shape.text_part(text)).collect();

        let default = if rules.marks_by_default { Markers::Short } else { Markers::Off };
        let (markers, lifetime) = match (rules.markers, self.wire.markers.unwrap_or(default)) {
            (None, _) | (_, Markers::Off) => return prefix,
            (Some(markers), Markers::Short) => (markers, Lifetime::Short),
            (Some(markers), Markers::Long) => (markers, Lifetime::Long),
        };
        // A prefill will not be sent again as it is, and a repeated request keeps its markers.
        let is_left_out = |last: &Value| {
            shape.is_prefill(last)
                || (rules.must_repeat && shape.role(last) == Some(Role::Assistant))
        };
        let end =
            messages.len() - usize::from(messages.last().is_some_and(|last| is_left_out(last)));
        Marking { shape, rules, markers, params, lifetime }.mark(
            &mut prefix,
            !shared.is_empty(),
            messages,
            end,
        );
        prefix
    }

    /// Puts the prefix at the head of `messages`, or returns it as a field of the body.
    fn place_prefix(
        &self,
        rendered: &Rendered,
        parts: Vec<Value>,
        messages: &mut Messages<'_>,
    ) -> Option<(&'static str, Value)> {
        let (shape, text) = (self.shape, rendered.system());
        match shape.system {
            _ if text.is_empty() => None,
            System::Parts(key) => Some((key, parts.into())),
            System::Content(key) => Some((key, json!({shape.content: [shape.text_part(text)]}))),
            System::Text(key) => Some((key, text.into())),
            System::Message(role) => {
                let mut message = shape.message(role, text);
                if self
                    .rules
                    .markers
                    .is_some_and(|markers| parts.iter().any(|part| part.has(markers.key)))
                {
                    message[shape.content] = parts.into();
                }
                messages.insert(0, Cow::Owned(message));
                None
            }
        }
    }
}
