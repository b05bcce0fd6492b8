//! OpenAI Responses, whose history is a list of items of which only some are messages.
//! <https://developers.openai.com/api/docs/guides/prompt-caching>

use serde_json::Value;

use crate::wire::json::{Json, last_text};
use crate::wire::shape::{Field, Marking, Part, Role, Shape, System, text_or_other};
use crate::wire::usage::Counts;

/// Where an item that is not a message holds a tool's result.
pub(super) const OUTPUT: &str = "output";
/// The type of the item that stands for everything before it.
pub(super) const COMPACTION: &str = "compaction";

pub(super) static SHAPE: Shape = Shape {
    name: "OpenAI Responses",
    fields: &[
        ("model", Field::Setting),
        ("prompt_cache_key", Field::Setting),
        ("tools", Field::Tools),
        ("parallel_tool_calls", Field::Setting),
        ("text", Field::Setting),
        ("reasoning.effort", Field::Setting),
        ("reasoning.context", Field::Setting),
        ("prompt", Field::Setting),
        ("instructions", Field::System),
        ("previous_response_id", Field::Continuation),
        ("conversation", Field::Continuation),
        ("input", Field::Messages),
    ],
    messages: "input",
    content: "content",
    text_type: Some("input_text"),
    roles: &[
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("system", Role::System),
        ("developer", Role::System),
    ],
    implied_role: |kind| match kind? {
        "message" => None,
        "configuration_update"
        | "compaction_trigger"
        | "current_time_reminder"
        | "reasoning_deadline" => Some(Role::Aside),
        kind if is_result(kind) => Some(Role::Tool),
        _ => Some(Role::Assistant),
    },
    verbatim: &["parameters", "schema", "output_schema"],
    foreign: &["tool_use", "tool_result", "image_url"],
    // `instructions` cannot hold a breakpoint.
    system: System::Message("developer"),
    marking: Marking::Breakpoint(Some("12h")),
    part: text_or_other,
    own_parts,
    result_text,
    text_beside_results: false,
    usage: Counts {
        key: "usage",
        input: "/input_tokens",
        cached: &["/input_tokens_details/cached_tokens"],
        written: &["/input_tokens_details/cache_write_tokens"],
        inclusive: true,
    },
};

fn is_result(kind: &str) -> bool {
    kind.ends_with("_output") || kind == "mcp_approval_response"
}

fn own_parts(item: &Value) -> Vec<Part<'_>> {
    let id = |keys: &[&str]| keys.iter().find_map(|key| item.text_at(key));
    vec![match item.text_at("type").unwrap_or("message") {
        "message" => return Vec::new(),
        "reasoning" => Part::Thinking,
        COMPACTION => Part::Compaction,
        "mcp_approval_request" => Part::Call(id(&["id"])),
        kind if is_result(kind) => {
            Part::Result(id(&["call_id", "approval_request_id", "id"]).unwrap_or_default())
        }
        // No result is due for a call that the server ran, or that runs in the background.
        kind if kind.ends_with("_call") => {
            Part::Call(id(&["call_id"]).filter(|_| item["async"] != true))
        }
        _ => Part::Other,
    }]
}

/// Other tools' outputs have a structure that the server reads.
fn result_text(item: &mut Value) -> Option<&mut String> {
    match item.text_at("type")? {
        "function_call_output" | "custom_tool_call_output" => last_text(item.get_mut(OUTPUT)?),
        _ => None,
    }
}
