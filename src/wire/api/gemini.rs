//! Gemini generateContent, which takes its keys in camel or snake case.
//! <https://ai.google.dev/gemini-api/docs/caching>

use serde_json::Value;

use crate::wire::cache::CacheRules;
use crate::wire::json::{Json, items, string_mut};
use crate::wire::shape::{COMMON, CallKind, Field, Part, Role, Rules, Shape, System};
use crate::wire::usage::UsageFields;

/// The key that we add to a function's response when it has no text to extend.
const CONTEXT_KEY: &str = "context";
const CALL: [&str; 2] = ["functionCall", "function_call"];
const RESPONSE: [&str; 2] = ["functionResponse", "function_response"];

pub(super) static SHAPE: Shape = Shape {
    id: "gemini",
    name: "Gemini generateContent",
    fields: &[
        ("model", Field::Setting),
        ("cachedContent", Field::StoredPrefix),
        ("cached_content", Field::StoredPrefix),
        ("tools", Field::Tools),
        ("toolConfig", Field::Setting),
        ("tool_config", Field::Setting),
        ("generationConfig.responseSchema", Field::Setting),
        ("generationConfig.responseJsonSchema", Field::Setting),
        ("generation_config.response_schema", Field::Setting),
        ("generation_config.response_json_schema", Field::Setting),
        ("systemInstruction", Field::System),
        ("system_instruction", Field::System),
        ("contents", Field::Messages),
    ],
    messages: "contents",
    content: "parts",
    roles: ("role", &[("user", Role::User), ("model", Role::Assistant)]),
    implied_role: |content| content.field("role").is_none().then_some(Role::User),
    text_type: None,
    takes_strings: false,
    prose: &["text", "output", "error", CONTEXT_KEY],
    credentials: &["apiKey", "api_key", "apiKeyString", "api_key_string", "headers"],
    verbatim: &[
        "parameters",
        "parametersJsonSchema",
        "parameters_json_schema",
        "responseSchema",
        "response_schema",
        "responseJsonSchema",
        "response_json_schema",
        "args",
        "response",
    ],
    system: System::Content("systemInstruction"),
    part,
    extra_parts,
    // Inside the response: Vertex answers text beside one with a 400.
    result_text,
    added_key: Some(CONTEXT_KEY),
    rules: |params| Rules {
        must_repeat: params.has("continuationToken") || params.has("continuation_token"),
        ..Rules::default()
    },
    cache,
    usage: UsageFields {
        objects: &["usageMetadata"],
        input: "promptTokenCount",
        cached: &["cachedContentTokenCount"],
        ..UsageFields::NONE
    },
    ..COMMON
};

/// From the caching guide linked above, which gives no lifetime. Gemini 4's minimum is second-hand.
pub(super) fn cache(_: &dyn Json, model: &str) -> CacheRules {
    let minimums = [
        ("2.5", 2048),
        ("3.1-pro", 4096),
        ("3.5-flash", 4096),
        ("3.6-flash", 4096),
        ("3.7-flash", 4096),
        ("3.8-flash", 4096),
        ("4", 4096),
    ];
    let version = model.split_once("gemini-").map_or("", |(_, version)| version);
    let minimum = minimums
        .into_iter()
        .find(|(known, _)| version.starts_with(known))
        .map(|(_, minimum)| minimum);
    CacheRules { minimum, ..CacheRules::default() }
}

fn part(part: &dyn Json) -> Part<'_> {
    let either = |keys: [&str; 2]| keys.into_iter().find_map(|key| part.field(key));
    // By name, because ids are optional.
    if let Some(call) = either(CALL) {
        Part::Call { id: call.text_at("name"), kind: CallKind::Plain }
    } else if let Some(response) = either(RESPONSE) {
        Part::Result { id: response.text_at("name"), for_program: false }
    } else if part.is_set("thought") {
        Part::Thinking { signed: false }
    } else {
        (COMMON.part)(part)
    }
}

/// A signature can stand on any part, and shows that the reply is no prefill.
fn extra_parts(content: &dyn Json) -> Vec<Part<'_>> {
    let mut parts = items(content.field("parts"));
    let is_signed = parts.any(|part| part.has("thoughtSignature") || part.has("thought_signature"));
    is_signed.then_some(Part::Thinking { signed: false }).into_iter().collect()
}

fn result_text(message: &mut Value) -> Option<&mut String> {
    let mut parts = message.get_mut("parts")?.as_array_mut()?.iter_mut().rev();
    let result =
        parts.find_map(|part| part.get_mut(RESPONSE.into_iter().find(|key| part.has(key))?))?;
    let response = result.get_mut("response")?;
    let key = match response.field("output") {
        Some(output) if output.text().is_some() => "output",
        // Text in the `error` of a call that worked would make it look failed.
        None if response.text_at("error").is_some_and(|error| !error.is_empty()) => "error",
        // Stripping removes an emptied `context`, so a tool's own empty one is not ours to fill.
        _ if response.text_at(CONTEXT_KEY) == Some("") => return None,
        _ => CONTEXT_KEY,
    };
    string_mut(response.as_object_mut()?.entry(key).or_insert("".into()))
}
