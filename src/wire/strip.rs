//! Telling our blocks from the rest of a history, and taking them out again.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::block::Tag;
use crate::block::find::blocks;
use crate::prompt::Prompt;
use crate::prompt::session::Session;
use crate::wire::api::is_marker_key;
use crate::wire::json::{Json, field};
use crate::wire::shape::{Part, Role, Shape};

/// What follows our blocks in a message that was empty, as it would if words came next. A message
/// of our own ends with its last block, so the two can be told apart.
pub(super) const EMPTY_WORDS: &str = "\n\n";

/// Knows which blocks are ours.
#[derive(Clone, Copy)]
pub(super) struct Ours<'a> {
    pub(super) shape: &'static Shape,
    pub(super) prompt: &'a Prompt,
    pub(super) session: &'a Session,
}

impl Ours<'_> {
    /// Whether we added this whole message: it holds our blocks and nothing else.
    pub(super) fn wrote(self, message: &Value) -> bool {
        let is_system = match self.shape.role(message) {
            Some(Role::User) => false,
            Some(Role::System) if self.shape.late_system.is_some() => true,
            _ => return false,
        };
        let is_ours = |text: &str| {
            text.ends_with('>')
                && self.prompt.strip(self.session, text).is_empty()
                && !(is_system && blocks(text).any(|block| block.tag == Tag::Context))
        };
        let is_our_part = |part: &Value| {
            (self.shape.part)(part) == Part::Text && part.text_at("text").is_some_and(is_ours)
        };
        match field(message, self.shape.content) {
            Some(Value::String(text)) => is_ours(text),
            Some(Value::Array(parts)) => !parts.is_empty() && parts.iter().all(is_our_part),
            _ => false,
        }
    }

    /// The indices of our system messages that no reply follows.
    pub(super) fn unanswered_system(self, messages: &[Cow<'_, Value>]) -> BTreeSet<usize> {
        let roles = messages.iter().map(|message| self.shape.role(&**message)).enumerate();
        let unanswered = roles.rev().take_while(|&(_, role)| role != Some(Role::Assistant));
        let system =
            unanswered.filter(|&(_, role)| role == Some(Role::System)).map(|(index, _)| index);
        system.filter(|&index| self.wrote(&messages[index])).collect()
    }

    pub(super) fn strip(self, history: &mut Vec<Value>) {
        let shape = self.shape;
        history.retain(|message| !self.wrote(message));
        for message in
            history.iter_mut().filter(|message| shape.role(&**message).is_some_and(Role::is_input))
        {
            let key = shape.parts_key(message);
            if let Some(content) = message.get_mut(key) {
                self.strip_within(content);
            }
        }
    }

    /// Strips every string within `value`, and says whether that left a string or a text part empty.
    fn strip_within(self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => {
                let stripped = self.prompt.strip(self.session, text);
                stripped.len() < text.len() && {
                    *text = stripped.into_owned();
                    text.is_empty()
                }
            }
            Value::Array(items) => {
                items.retain_mut(|item| !(self.strip_within(item) && item.is_object()));
                false
            }
            Value::Object(fields) => {
                let mut text_is_gone = false;
                fields.retain(|key, field| {
                    let is_emptied = self.strip_within(field) && field.is_string();
                    text_is_gone |= is_emptied && key == "text";
                    !(is_emptied && self.shape.added_key == Some(key))
                });
                // Only a text part is as empty as its text. A tool's record stays.
                text_is_gone
                    && fields.keys().all(|key| key == "text" || key == "type" || is_marker_key(key))
            }
            _ => false,
        }
    }
}
