//! The one rule for when a block is told.

use crate::block::syntax::{Tag, unix_lines};
use crate::error::Error;
use crate::prompt::section::{Kind, Section};
use crate::prompt::value::Value;

const RETRACTED: &str = "(no longer applies)";
const RESTORED: &str = "(as in the system prompt)";

/// The body of the block to add, if `value` differs from what the model was told: the `latest`
/// block of the section's name, else its text in the prefix.
pub(super) fn body_to_tell<'a>(
    section: &Section,
    value: &'a Value<'_>,
    latest: Option<&(Tag, String)>,
    in_prefix: Option<&str>,
) -> Result<Option<&'a str>, Error> {
    let told = match latest {
        Some((tag, _)) if *tag != section.tag() => Some(""),
        Some((_, body)) if body == RESTORED && section.is_bare_instructions() => in_prefix,
        Some((_, body)) if body == RETRACTED && value.text() != Some(RETRACTED) => None,
        Some((_, body)) => Some(body.as_str()),
        None => in_prefix,
    };
    let required = section.kind == Kind::Instructions && section.priority.is_none();
    Ok(match (value, told) {
        (Value::Unavailable, None) if required => {
            return Err(Error::Unavailable { name: section.name.clone() });
        }
        (Value::Unavailable, _) | (Value::Absent, None) => None,
        (Value::Absent, Some(_)) => Some(RETRACTED),
        (Value::Text(text), Some(told)) if unix_lines(text.trim()) == unix_lines(told.trim()) => {
            None
        }
        (Value::Text(_), _) if section.is_bare_instructions() => Some(RESTORED),
        (Value::Text(text), _) => Some(text),
    })
}
