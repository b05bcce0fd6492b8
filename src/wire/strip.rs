//! Taking a prompt's blocks out of a history again.

use serde_json::Value;

use crate::prompt::Prompt;
use crate::wire::gemini::CONTEXT_KEY;
use crate::wire::openai_responses::OUTPUT;
use crate::wire::shape::{MARKER_KEYS, Role, Shape};

pub(super) fn strip(shape: &Shape, prompt: &Prompt, history: &mut Vec<Value>) {
    history.retain_mut(|message| {
        let Ok((role @ (Role::User | Role::Tool), content)) = shape.read(&*message) else {
            return true;
        };
        let key = if content.is_some() { shape.content } else { OUTPUT };
        let emptied = message.get_mut(key).is_some_and(|content| clean(prompt, content));
        !emptied || role == Role::Tool
    });
}

/// Strips every string within `value`, and says whether that left it empty.
fn clean(prompt: &Prompt, value: &mut Value) -> bool {
    match value {
        Value::String(text) => {
            let stripped = prompt.strip(text);
            stripped.len() < text.len() && {
                *text = stripped.into_owned();
                text.is_empty()
            }
        }
        Value::Array(items) if !items.is_empty() => {
            items.retain_mut(|item| !(clean(prompt, item) && item.is_object()));
            items.is_empty()
        }
        // Only a text part is as empty as its text. A result or a tool's record stays.
        Value::Object(fields) => {
            let mut emptied = false;
            fields.retain(|key, field| {
                let gone = clean(prompt, field) && field.is_string();
                emptied |= gone && key == "text";
                !(gone && key == CONTEXT_KEY)
            });
            let is_ours =
                |key: &String| matches!(&**key, "text" | "type") || MARKER_KEYS.contains(&&**key);
            emptied && fields.keys().all(is_ours)
        }
        _ => false,
    }
}
