//! Checking a history, and reading its texts.

use serde_json::Value;

use crate::error::Error;
use crate::wire::json::{Json, gather};
use crate::wire::openai_responses::{COMPACTION, OUTPUT};
use crate::wire::shape::{Part, Role, Shape};

/// What users and tools have said, as far back as the model will see.
pub(super) fn texts<'a>(shape: &Shape, history: &'a [Value]) -> Result<Vec<&'a str>, Error> {
    if history.is_empty() {
        return Err(Error::EmptyHistory);
    }
    let mut texts = Vec::with_capacity(history.len() * 2);
    for (index, message) in history.iter().enumerate() {
        let invalid = |problem| Error::InvalidMessage { index, api: shape.name, problem };
        let (role, content) = shape.read(message).map_err(invalid)?;
        // `additional_tools` has a developer's role, but no content and so no prompt.
        if index == 0 && role == Role::System && content.is_some() {
            let remedy = "it is a system prompt; declare its text with PromptBuilder::instructions";
            return Err(invalid(remedy.into()));
        }
        let is_input = matches!(role, Role::User | Role::Tool);
        // A tool that the server runs gives its result within the reply.
        let is_reply = role == Role::Assistant;
        match content {
            Some(Value::Array(parts)) => {
                for part in parts {
                    match (shape.part)(part) {
                        Part::Compaction => texts.clear(),
                        Part::Text => texts.extend(part.text_at("text").filter(|_| is_input)),
                        Part::Result(_) if is_reply => gather(part, &mut texts),
                        _ if is_input => gather(part, &mut texts),
                        _ => {}
                    }
                }
            }
            Some(text) if is_input => gather(text, &mut texts),
            // The first test spares every other item an allocation.
            None if message.text_at("type") == Some(COMPACTION) && shape.compacts(message) => {
                texts.clear();
            }
            None if is_input || (is_reply && !message.has("role")) => {
                gather(&message[OUTPUT], &mut texts);
            }
            _ => {}
        }
    }
    Ok(texts)
}
