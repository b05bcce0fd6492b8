//! The one pass over a whole history: check it, and note what a request needs of it.

use serde_json::Value;

use crate::error::Error;
use crate::wire::json::{Json, gather};
use crate::wire::markers::Taken;
use crate::wire::shape::{Part, Role, Shape};

pub(super) struct Survey<'a> {
    /// The strings of the user and tool messages that the model will see.
    pub(super) texts: Vec<&'a str>,
    /// The caller's own cache markers.
    pub(super) taken: Taken,
}

pub(super) fn survey<'a>(shape: &Shape, history: &'a [Value]) -> Result<Survey<'a>, Error> {
    if history.is_empty() {
        return Err(Error::EmptyHistory);
    }
    let mut texts = Vec::with_capacity(history.len() * 2);
    let mut taken = Taken::default();
    let is_compaction =
        |item: &Value| shape.text_type.is_some() && item.text_at("type") == Some("compaction");
    for (index, message) in history.iter().enumerate() {
        let invalid = |problem| Error::InvalidMessage { index, api: shape.name, problem };
        // `additional_tools` has a developer's role, but no content and so no prompt.
        if index == 0 && shape.role(message) == Some(Role::System) && message.has(shape.content) {
            let remedy = "it is a system prompt; declare its text with PromptBuilder::instructions";
            return Err(invalid(remedy.into()));
        }
        let (role, content) = shape.read(index, message).map_err(invalid)?;
        let is_input = matches!(role, Role::User | Role::Tool);
        match content {
            Some(Value::Array(parts)) => {
                for (at, part) in parts.iter().enumerate() {
                    taken.note(shape, part, (index, at));
                    if is_compaction(part) && (shape.part)(part) == Part::Compaction {
                        texts.clear();
                    } else if is_input {
                        gather(part, &mut texts);
                    }
                }
            }
            Some(text) if is_input => gather(text, &mut texts),
            None if is_input => gather(&message["output"], &mut texts),
            None if is_compaction(message) => texts.clear(),
            _ => {}
        }
    }
    Ok(Survey { texts, taken })
}

/// The key under which a user or tool message holds what the model reads.
pub(super) fn input_key(shape: &Shape, message: &Value) -> Option<&'static str> {
    matches!(shape.role(message)?, Role::User | Role::Tool)
        .then(|| if message.has(shape.content) { shape.content } else { "output" })
}
