//! Anthropic Messages.
//! <https://platform.claude.com/docs/en/build-with-claude/prompt-caching>

use serde_json::Value;

use crate::wire::json::Json;
use crate::wire::shape::{Field, Marking, Part, Role, Shape, System};
use crate::wire::usage::Counts;

pub(super) static SHAPE: Shape = Shape {
    name: "Anthropic Messages",
    fields: &[
        ("model", Field::Setting),
        ("tools", Field::Tools),
        ("mcp_servers", Field::Tools),
        ("speed", Field::Setting),
        ("system", Field::System),
        ("tool_choice", Field::Setting),
        ("thinking", Field::Setting),
        ("output_config", Field::Setting),
        ("messages", Field::Messages),
    ],
    messages: "messages",
    content: "content",
    text_type: Some("text"),
    roles: &[("user", Role::User), ("assistant", Role::Assistant), ("system", Role::System)],
    implied_role: |_| None,
    verbatim: &["input_schema", "input_examples", "input", "schema"],
    foreign: &[
        "image_url",
        "max_completion_tokens",
        "prompt_cache_key",
        "reasoning_effort",
        "response_format",
    ],
    system: System::Parts("system"),
    marking: Marking::OnPart,
    part,
    own_parts: |_| Vec::new(),
    // Text after the results is the documented form, and keeps the model's thinking.
    result_text: |_| None,
    text_beside_results: true,
    usage: Counts {
        key: "usage",
        input: "/input_tokens",
        cached: &["/cache_read_input_tokens"],
        written: &["/cache_creation_input_tokens"],
        inclusive: false,
    },
};

fn part(part: &Value) -> Part<'_> {
    match part.text_at("type").unwrap_or_default() {
        "text" => Part::Text,
        "thinking" | "redacted_thinking" => Part::Thinking,
        // Without a summary it is a failed compaction, which the server ignores.
        "compaction" if part.has("content") || part.has("encrypted_content") => Part::Compaction,
        "fallback" | "mcp_tool_listing" => Part::Unmarkable,
        // The server's own tools too: while one is unresolved, a turn may hold results only.
        kind if kind.ends_with("tool_use") => Part::Call(part.text_at("id")),
        kind if kind.ends_with("tool_result") => {
            Part::Result(part.text_at("tool_use_id").unwrap_or_default())
        }
        _ => Part::Other,
    }
}
