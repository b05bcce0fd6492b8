//! OpenAI Chat Completions, and the servers that copy it.
//! <https://developers.openai.com/api/docs/guides/prompt-caching>

use serde_json::Value;

use crate::wire::json::{Json, is_vacant, last_text, list};
use crate::wire::shape::{Field, Marking, Part, Role, Shape, System, text_or_other};
use crate::wire::usage::Counts;

pub(super) static SHAPE: Shape = Shape {
    name: "OpenAI Chat Completions",
    fields: &[
        ("model", Field::Setting),
        ("prompt_cache_key", Field::Setting),
        ("tools", Field::Tools),
        ("functions", Field::Tools),
        ("parallel_tool_calls", Field::Setting),
        ("response_format", Field::Setting),
        ("reasoning_effort", Field::Setting),
        ("verbosity", Field::Setting),
        // Compatible servers' own.
        ("reasoning", Field::Setting),
        ("thinking", Field::Setting),
        ("chat_template_kwargs", Field::Setting),
        ("messages", Field::Messages),
    ],
    messages: "messages",
    content: "content",
    text_type: Some("text"),
    roles: &[
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("tool", Role::Tool),
        ("function", Role::Tool),
        ("system", Role::System),
        ("developer", Role::System),
    ],
    implied_role: |_| None,
    verbatim: &["parameters", "schema", "input_schema"],
    foreign: &["tool_use", "tool_result", "stop_sequences"],
    // Many chat templates drop `developer`; none drops a leading `system`.
    system: System::Message("system"),
    marking: Marking::Breakpoint(None),
    part: text_or_other,
    own_parts,
    // Inside the result: a user message here makes Qwen and DeepSeek drop the loop's reasoning.
    result_text: |message| last_text(message.get_mut("content")?),
    text_beside_results: false,
    usage: Counts {
        key: "usage",
        input: "/prompt_tokens",
        cached: &["/prompt_tokens_details/cached_tokens", "/prompt_cache_hit_tokens"],
        written: &["/prompt_tokens_details/cache_write_tokens"],
        inclusive: true,
    },
};

fn own_parts(message: &Value) -> Vec<Part<'_>> {
    let result = match message.text_at("role") {
        Some("tool") => message.text_at("tool_call_id"),
        Some("function") => message.text_at("name"),
        _ => None,
    };
    let thinks = ["reasoning_content", "reasoning", "reasoning_details"]
        .into_iter()
        .any(|key| !is_vacant(&message[key]));
    (list(message, "tool_calls").iter().map(|call| Part::Call(call.text_at("id"))))
        .chain(message.field("function_call").map(|call| Part::Call(call.text_at("name"))))
        .chain(result.map(Part::Result))
        .chain(thinks.then_some(Part::Thinking))
        .collect()
}
