//! Gemini Interactions, whose history is a list of steps that are known by their `type`.
//! <https://ai.google.dev/gemini-api/docs/migrate-to-interactions>

use crate::wire::api::gemini;
use crate::wire::json::Json;
use crate::wire::shape::{COMMON, CallKind, Field, Part, Role, Rules, Shape, System};
use crate::wire::usage::UsageFields;

pub(super) static SHAPE: Shape = Shape {
    id: "gemini-interactions",
    name: "Gemini Interactions",
    fields: &[
        ("model", Field::Setting),
        ("agent", Field::Setting),
        ("cached_content", Field::StoredPrefix),
        ("tools", Field::Tools),
        ("generation_config.tool_choice", Field::Setting),
        ("response_format", Field::Setting),
        ("system_instruction", Field::System),
        ("input", Field::Messages),
    ],
    messages: "input",
    output: "result",
    roles: (
        "type",
        &[
            ("user_input", Role::User),
            ("model_output", Role::Assistant),
            ("function_result", Role::Tool),
            ("system_input", Role::System),
        ],
    ),
    implied_role: |step| item(step).map(|_| Role::Assistant),
    takes_strings: false,
    takes_one_string: true,
    prose: &["text", "result", "system_instruction"],
    credentials: &["api_key", "headers"],
    verbatim: &["parameters", "schema", "arguments", "result"],
    system: System::Text("system_instruction"),
    late_system: Some("system_input"),
    // A result may also be a part of the user's input.
    part: |part| item(part).unwrap_or_else(|| (COMMON.part)(part)),
    item,
    // A result that is an object has no text to extend, and is followed by user text.
    result_text: |step| SHAPE.last_text(step.get_mut(SHAPE.output)?),
    rules: |params| Rules {
        must_repeat: params.has("continuation_token"),
        server_history: Some("previous_interaction_id").filter(|key| params.has(key)),
        ..Rules::default()
    },
    cache: gemini::cache,
    usage: UsageFields {
        objects: &["usage", "interaction.usage"],
        input: "total_input_tokens",
        cached: &["total_cached_tokens"],
        ..UsageFields::NONE
    },
    ..COMMON
};

fn item(step: &dyn Json) -> Option<Part<'_>> {
    let call = |kind| Some(Part::Call { id: step.text_at("id"), kind });
    match step.text_at("type")? {
        "thought" => Some(Part::Thinking { signed: false }),
        "function_call" => call(CallKind::Plain),
        kind if kind.ends_with("_call") => call(CallKind::Server),
        kind if kind.ends_with("_result") => {
            Some(Part::Result { id: step.text_at("call_id"), for_program: false })
        }
        _ => None,
    }
}
