//! Anthropic Messages, and what holds for Claude behind any API.
//! <https://platform.claude.com/docs/en/build-with-claude/prompt-caching>

use crate::wire::cache::{CacheRules, Life, LookBack};
use crate::wire::json::Json;
use crate::wire::markers::MarkerRules;
use crate::wire::shape::{COMMON, CallKind, Field, Part, Rules, Shape};
use crate::wire::usage::UsageFields;

pub(super) static SHAPE: Shape = Shape {
    id: "anthropic",
    name: "Anthropic Messages",
    fields: &[
        ("model", Field::Setting),
        ("tools", Field::Tools),
        ("mcp_servers", Field::ToolServers),
        ("speed", Field::Setting),
        ("system", Field::System),
        ("tool_choice", Field::Setting),
        ("thinking", Field::Setting),
        ("output_config", Field::Setting),
        ("messages", Field::Messages),
    ],
    prose: &["text", "thinking", "title"],
    credentials: &["authorization_token"],
    verbatim: &["input_schema", "input_examples", "input", "schema"],
    foreign: &[
        "image_url",
        "max_completion_tokens",
        "prompt_cache_key",
        "reasoning_effort",
        "response_format",
    ],
    late_system: Some("system"),
    part,
    is_deferred: |tool| tool.is_set("defer_loading"),
    added_server: |part| part.text_at("tool.definition.mcp_server_name"),
    // Text after the results is the documented form, and keeps the model's thinking.
    text_beside_results: true,
    rules,
    cache: |_, model| {
        let is_image = |part: &dyn Json| part.text_at("type") == Some("image");
        Claude::named(model).map(|claude| claude.cache(is_image)).unwrap_or_default()
    },
    usage: UsageFields {
        objects: &["usage", "message.usage"],
        // The top-level counts leave out a compaction.
        steps: Some("iterations"),
        input: "input_tokens",
        cached: &["cache_read_input_tokens"],
        written: &["cache_creation_input_tokens"],
        inclusive: false,
        miss_reason: &[
            "diagnostics.cache_miss_reason.type",
            "message.diagnostics.cache_miss_reason.type",
        ],
    },
    ..COMMON
};

pub(super) static MARKERS: MarkerRules = MarkerRules {
    key: "cache_control",
    label: ("type", "ephemeral"),
    long_ttl: Some("1h"),
    is_own_part: false,
    limit: Some(4),
    nested_in: &["content", "source", "tool", "definition", "function"],
    // A system message that is cleared after its turn takes none.
    fits_message: |message| !message.has("clear_at"),
};

fn rules(params: &dyn Json) -> Rules {
    let continues_thread = params.text_at("thread.type") == Some("continue");
    Rules {
        // Vertex and Bedrock's InvokeModel name the model in the URL, and serve only Claude.
        binds_thinking: params
            .text_at("model")
            .map_or(params.has("anthropic_version"), binds_thinking),
        must_repeat: params.has("resumption.token") || params.has("fallback_credit_token"),
        server_history: continues_thread.then_some("thread"),
        inherits_prefix: continues_thread,
        ..marking(params)
    }
}

/// The rules for Claude's markers, without which it caches nothing.
pub(super) fn marking(params: &dyn Json) -> Rules {
    Rules {
        markers: Some(&MARKERS),
        marks_by_default: true,
        server_marks_end: params.has(MARKERS.key),
        ..Rules::default()
    }
}

fn part(part: &dyn Json) -> Part<'_> {
    let is_from_program =
        || part.text_at("caller.type").is_some_and(|caller| caller.starts_with("code_execution"));
    let call = |kind| Part::Call { id: part.text_at("id"), kind };
    match part.text_at("type").unwrap_or_default() {
        "text" => Part::Text,
        "thinking" | "redacted_thinking" => Part::Thinking { signed: true },
        // Without a summary it is a failed compaction, which the server ignores.
        "compaction" if part.has("content") || part.has("encrypted_content") => Part::Compaction,
        "fallback" | "mcp_tool_listing" => Part::Unmarkable,
        "tool_use" if is_from_program() => call(CallKind::FromProgram),
        "tool_use" => call(CallKind::Plain),
        kind if kind.ends_with("tool_use") => call(CallKind::Server),
        kind if kind.ends_with("tool_result") => {
            Part::Result { id: part.text_at("tool_use_id"), for_program: is_from_program() }
        }
        _ => Part::Other,
    }
}

/// A Claude model, as far as its name tells.
pub(super) struct Claude {
    /// Such as `opus`.
    family: Option<String>,
    version: Option<(u8, u8)>,
}

impl Claude {
    /// Reads names like `claude-opus-5-5`, `anthropic/claude-haiku-4.5` and
    /// `us.anthropic.claude-3-5-sonnet-20241022-v2:0`.
    pub(super) fn named(model: &str) -> Option<Self> {
        let model = model.to_ascii_lowercase();
        let words = model.split_once("claude")?.1.split(|c: char| !c.is_ascii_alphanumeric());
        let family = words.clone().find(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
        let mut numbers = words.map(|word| word.parse::<u8>().ok()).skip_while(Option::is_none);
        let major = numbers.next().flatten();
        let version = major.map(|major| (major, numbers.next().flatten().unwrap_or(0)));
        Some(Self { family: family.map(str::to_owned), version })
    }

    pub(super) fn is(&self, family: &str, version: (u8, u8)) -> bool {
        self.family.as_deref() == Some(family) && self.version == Some(version)
    }

    /// From the caching guide linked above. Models that it does not list have no known minimum.
    pub(super) fn cache(&self, is_image: fn(&dyn Json) -> bool) -> CacheRules {
        let minimum =
            match (self.family.as_deref().unwrap_or_default(), self.version.unwrap_or_default()) {
                // Those of 5.6 are second-hand, from LiteLLM's price table.
                ("fable" | "mythos", (5, 0..=2))
                | ("opus", (5, 0 | 5 | 6))
                | ("sonnet", (5, 5 | 6))
                | ("haiku", (5, 5)) => Some(512),
                ("opus", (4, 8)) | ("sonnet", (5, 0) | (4, 5 | 6)) => Some(1024),
                ("opus", (4, 7)) => Some(2048),
                ("opus", (4, 5 | 6)) | ("haiku", (4, 5)) => Some(4096),
                _ => None,
            };
        CacheRules {
            at_markers: Some(LookBack { positions: 20, merges_runs: true }),
            minimum,
            short_life: Some(Life::minutes(5, 5)),
            long_life: Some(Life::minutes(60, 60)),
            is_image: Some(is_image),
            // Measured on recorded requests.
            tool_overhead: 500,
        }
    }
}

/// Every Claude but the old ones binds its thinking, so a new name needs no new release. Other
/// models behind this API need their thinking back.
/// <https://platform.claude.com/docs/build-with-claude/preserved-thinking>
fn binds_thinking(model: &str) -> bool {
    Claude::named(model).is_some_and(|claude| {
        !matches!(
            (claude.family.as_deref(), claude.version),
            (_, Some((..=4, _))) | (Some("opus" | "sonnet"), Some((5, 0)))
        )
    })
}
