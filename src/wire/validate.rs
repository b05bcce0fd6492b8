//! Refusing a history or params that would give a wrong request.

use serde_json::{Map, Value};

use crate::error::Error;
use crate::wire::json::Json;
use crate::wire::shape::{Field, Role, Rules, Shape};

const SYSTEM_PROMPT: &str = "is a system prompt; declare it with PromptBuilder::instructions";
const SERVER_HELD: &str =
    "refers to history that the server holds; use Prompt::render with the earlier turns";

pub(super) fn history(shape: &Shape, history: &[Value]) -> Result<(), Error> {
    if history.is_empty() {
        return Err(Error::EmptyHistory);
    }
    for (index, message) in history.iter().enumerate() {
        let invalid = |problem| Error::InvalidMessage { index, api: shape.name, problem };
        let role = shape.validate(message).map_err(invalid)?;
        // One with no content only changes a setting or adds tools.
        if index == 0 && role == Role::System && message.has(shape.content) {
            let remedy = "it is a system prompt; declare its text with PromptBuilder::instructions";
            return Err(invalid(remedy.into()));
        }
    }
    Ok(())
}

/// The fields of `params`, if none clashes with what the request adds.
pub(super) fn params<'a>(
    shape: &Shape,
    rules: &Rules,
    params: &'a Value,
) -> Result<&'a Map<String, Value>, Error> {
    let Value::Object(fields) = params else {
        let problem = "is not a JSON object; pass json!({}) if there are none";
        return Err(Error::InvalidParams { culprit: "params".into(), problem });
    };
    // `system` is refused everywhere: where the API has no such field, it would be lost.
    let system = shape.keys(Field::System).chain(["system"]).map(|key| (key, SYSTEM_PROMPT));
    let held =
        shape.keys(Field::StoredPrefix).chain(rules.server_history).map(|key| (key, SERVER_HELD));
    let mut clashes =
        system.chain(held).chain([(shape.messages, "holds messages; pass them as the history")]);
    match clashes.find(|(key, _)| params.has(key)) {
        Some((key, problem)) => {
            Err(Error::InvalidParams { culprit: format!("params.{key}"), problem })
        }
        None => Ok(fields),
    }
}
