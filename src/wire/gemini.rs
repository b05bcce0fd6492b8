//! Gemini generateContent, which takes its keys in camel or snake case.
//! <https://ai.google.dev/gemini-api/docs/caching>

use serde_json::Value;

use crate::wire::json::{Json, string_mut};
use crate::wire::shape::{Field, Marking, Part, Role, Shape, System, text_or_other};
use crate::wire::usage::Counts;

/// The key that we add to a function's response when it has no text to extend.
pub(super) const CONTEXT_KEY: &str = "context";
const CALL: [&str; 2] = ["functionCall", "function_call"];
const RESPONSE: [&str; 2] = ["functionResponse", "function_response"];

pub(super) static SHAPE: Shape = Shape {
    name: "Gemini generateContent",
    fields: &[
        ("model", Field::Setting),
        ("cachedContent", Field::StoredPrefix),
        ("cached_content", Field::StoredPrefix),
        ("tools", Field::Tools),
        ("toolConfig", Field::Setting),
        ("tool_config", Field::Setting),
        ("systemInstruction", Field::System),
        ("system_instruction", Field::System),
        ("contents", Field::Messages),
    ],
    messages: "contents",
    content: "parts",
    text_type: None,
    roles: &[("user", Role::User), ("model", Role::Assistant)],
    implied_role: |_| Some(Role::User),
    verbatim: &["parameters", "parametersJsonSchema", "parameters_json_schema", "args", "response"],
    foreign: &[],
    system: System::Content("systemInstruction"),
    marking: Marking::None,
    part,
    own_parts: |_| Vec::new(),
    result_text,
    // Vertex answers the mixed form with a 400.
    text_beside_results: false,
    usage: Counts {
        key: "usageMetadata",
        input: "/promptTokenCount",
        cached: &["/cachedContentTokenCount"],
        written: &[],
        inclusive: true,
    },
};

fn part(part: &Value) -> Part<'_> {
    let either = |keys: [&str; 2]| keys.into_iter().find_map(|key| part.field(key));
    // By name, because ids are optional.
    if let Some(call) = either(CALL) {
        Part::Call(call.text_at("name"))
    } else if let Some(response) = either(RESPONSE) {
        Part::Result(response.text_at("name").unwrap_or_default())
    } else if part["thought"] == true || either(["thoughtSignature", "thought_signature"]).is_some()
    {
        Part::Thinking
    } else {
        text_or_other(part)
    }
}

fn result_text(message: &mut Value) -> Option<&mut String> {
    let mut parts = message.get_mut("parts")?.as_array_mut()?.iter_mut().rev();
    let result =
        parts.find_map(|part| part.get_mut(RESPONSE.into_iter().find(|k| part.has(k))?))?;
    let response = result.get_mut("response")?.as_object_mut()?;
    let is_text = |key: &&str| response.get(*key).is_some_and(Value::is_string);
    let key = ["output", "error"].into_iter().find(is_text).unwrap_or(CONTEXT_KEY);
    // Stripping removes an emptied `context`, so a tool's own empty one is not ours to fill.
    if key == CONTEXT_KEY && response.get(key).is_some_and(|own| own == "") {
        return None;
    }
    string_mut(response.entry(key).or_insert("".into()))
}
