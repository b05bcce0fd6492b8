//! OpenAI Chat Completions, and the servers that copy it.
//! <https://developers.openai.com/api/docs/guides/prompt-caching>

use serde_json::Value;

use crate::wire::api::anthropic::{self, Claude};
use crate::wire::api::openai_responses;
use crate::wire::json::{Json, items};
use crate::wire::markers::MarkerRules;
use crate::wire::shape::{COMMON, CallKind, Field, Part, Role, Rules, Shape, System};
use crate::wire::usage::UsageFields;

pub(super) static SHAPE: Shape = Shape {
    id: "openai-chat",
    name: "OpenAI Chat Completions",
    fields: &[
        ("model", Field::Setting),
        ("prompt_cache_key", Field::Setting),
        ("prompt_cache_options.mode", Field::Setting),
        ("service_tier", Field::Setting),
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
    roles: (
        "role",
        &[
            ("user", Role::User),
            ("assistant", Role::Assistant),
            ("tool", Role::Tool),
            ("function", Role::Tool),
            ("system", Role::System),
            ("developer", Role::System),
        ],
    ),
    defaults: openai_responses::DEFAULTS,
    prose: &["text", "reasoning_content", "reasoning"],
    credentials: openai_responses::CREDENTIALS,
    verbatim: &["parameters", "schema", "input_schema", "arguments"],
    foreign: &["tool_use", "tool_result", "stop_sequences"],
    // Many chat templates drop `developer`; none drops a leading `system`.
    system: System::Message("system"),
    late_system: Some("system"),
    part,
    extra_parts,
    // Inside the result: a user message here makes Qwen and DeepSeek drop the loop's reasoning.
    result_text,
    rules,
    cache: |body, model| match Claude::named(model) {
        Some(claude) => claude.cache(|part| part.has("image_url")),
        None => openai_responses::cache(body, model),
    },
    usage: UsageFields {
        // Groq and Kimi put a stream's usage in places of their own.
        objects: &["usage", "x_groq.usage", "choices.0.usage"],
        input: "prompt_tokens",
        cached: &[
            "prompt_tokens_details.cached_tokens",
            "prompt_cache_hit_tokens", // DeepSeek
            "cached_tokens",           // Kimi
            "num_cached_tokens",       // Mistral
            "cache_read_input_tokens", // gateways to Claude
        ],
        written: &["prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"],
        ..UsageFields::NONE
    },
    ..COMMON
};

/// Only Responses has a long lifetime.
static MARKERS: MarkerRules = MarkerRules { long_ttl: None, ..openai_responses::MARKERS };

fn rules(params: &dyn Json) -> Rules {
    if params.text_at("model").and_then(Claude::named).is_none() {
        let server_marks_end = !openai_responses::is_explicit(params);
        return Rules { markers: Some(&MARKERS), server_marks_end, ..Rules::default() };
    }
    // OpenRouter and LiteLLM pass Anthropic's markers on.
    anthropic::marking(params)
}

fn part(part: &dyn Json) -> Part<'_> {
    match part.text_at("type") {
        // Mistral's.
        Some("thinking") => Part::Thinking { signed: false },
        _ if part.field("text").is_some() => Part::Text,
        // Gateways take a marker on text alone.
        _ => Part::Unmarkable,
    }
}

fn extra_parts(message: &dyn Json) -> Vec<Part<'_>> {
    let call = |id| Part::Call { id, kind: CallKind::Plain };
    let result = |key| {
        vec![Part::Result {
            id: message.text_at(key).filter(|id| !id.is_empty()),
            for_program: false,
        }]
    };
    match message.text_at("role") {
        Some("tool") => result("tool_call_id"),
        Some("function") => result("name"),
        _ => {
            let thinks = ["reasoning_content", "reasoning", "reasoning_details"]
                .iter()
                .any(|key| message.has(key));
            items(message.field("tool_calls"))
                .map(|own| call(own.text_at("id")))
                .chain(message.field("function_call").map(|own| call(own.text_at("name"))))
                .chain(thinks.then_some(Part::Thinking { signed: false }))
                .collect()
        }
    }
}

fn result_text(message: &mut Value) -> Option<&mut String> {
    SHAPE.last_text(message.get_mut("content")?)
}
