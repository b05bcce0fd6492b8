//! Bedrock Converse.
//! <https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html>

use serde_json::{Value, json};

use crate::wire::json::{Json, string_mut};
use crate::wire::shape::{Field, Marking, Part, Role, Shape, System};
use crate::wire::usage::Counts;

pub(super) static SHAPE: Shape = Shape {
    name: "Bedrock Converse",
    fields: &[
        ("modelId", Field::Setting),
        ("toolConfig.tools", Field::Tools),
        ("system", Field::System),
        ("toolConfig.toolChoice", Field::Setting),
        ("additionalModelRequestFields.thinking", Field::Setting),
        ("additionalModelRequestFields.output_config", Field::Setting),
        ("additionalModelRequestFields.reasoning_config", Field::Setting),
        ("outputConfig", Field::Setting),
        ("messages", Field::Messages),
    ],
    messages: "messages",
    content: "content",
    text_type: None,
    roles: &[("user", Role::User), ("assistant", Role::Assistant), ("system", Role::System)],
    implied_role: |_| None,
    verbatim: &["json", "input"],
    foreign: &[],
    system: System::Parts("system"),
    marking: Marking::AfterPart,
    part,
    own_parts: |_| Vec::new(),
    result_text,
    text_beside_results: true,
    usage: Counts {
        key: "usage",
        input: "/inputTokens",
        cached: &["/cacheReadInputTokens"],
        written: &["/cacheWriteInputTokens"],
        inclusive: false,
    },
};

fn part(part: &Value) -> Part<'_> {
    // A part is an object with one key.
    let Some((kind, value)) = part.fields().next() else { return Part::Unmarkable };
    match kind {
        "text" => Part::Text,
        "reasoningContent" => Part::Thinking,
        "toolUse" => Part::Call(value.text_at("toolUseId")),
        "toolResult" => Part::Result(value.text_at("toolUseId").unwrap_or_default()),
        "cachePoint" => Part::Marker,
        // Some models refuse a cache point straight after these.
        "document" | "video" => Part::Unmarkable,
        _ => Part::Other,
    }
}

/// A new block inside the result, since Llama and Pixtral take nothing beside one.
fn result_text(message: &mut Value) -> Option<&mut String> {
    let parts = message.get_mut("content")?.as_array_mut()?;
    let last = parts.iter_mut().rfind(|part| part.has("toolResult"))?;
    let blocks = last.pointer_mut("/toolResult/content")?.as_array_mut()?;
    blocks.push(json!({"text": ""}));
    string_mut(blocks.last_mut()?.get_mut("text")?)
}
