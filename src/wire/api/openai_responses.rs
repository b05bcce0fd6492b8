//! OpenAI Responses, whose history is a list of items of which only some are messages.
//! <https://developers.openai.com/api/docs/guides/prompt-caching>

use serde_json::Value;

use crate::wire::cache::{CacheRules, Life, LookBack};
use crate::wire::json::{Json, items};
use crate::wire::markers::MarkerRules;
use crate::wire::shape::{COMMON, CallKind, Field, Part, Role, Rules, Shape, System};
use crate::wire::usage::UsageFields;

pub(super) static SHAPE: Shape = Shape {
    id: "openai-responses",
    name: "OpenAI Responses",
    fields: &[
        ("model", Field::Setting),
        ("prompt_cache_key", Field::Setting),
        ("prompt_cache_options.mode", Field::Setting),
        ("service_tier", Field::Setting),
        ("tools", Field::Tools),
        ("parallel_tool_calls", Field::Setting),
        ("text", Field::Setting),
        ("reasoning.effort", Field::Setting),
        ("reasoning.context", Field::Setting),
        ("prompt", Field::Setting),
        ("instructions", Field::System),
        ("input", Field::Messages),
    ],
    messages: "input",
    roles: (
        "role",
        &[
            ("user", Role::User),
            ("assistant", Role::Assistant),
            ("system", Role::System),
            ("developer", Role::System),
        ],
    ),
    implied_role,
    text_type: Some("input_text"),
    takes_one_string: true,
    synonyms: &[("message", ""), ("input_text", "text"), ("output_text", "text")],
    defaults: DEFAULTS,
    credentials: CREDENTIALS,
    verbatim: &["parameters", "schema", "input_schema", "output_schema", "arguments"],
    foreign: &["tool_use", "tool_result", "image_url"],
    // `instructions` cannot hold a breakpoint.
    system: System::Message("developer"),
    late_system: Some("developer"),
    item,
    is_deferred: |tool| tool.is_set("defer_loading"),
    result_is_text,
    // Inside the output: a user message here costs the loop its reasoning.
    result_text: |item| SHAPE.last_text(item.get_mut(SHAPE.output)?),
    rules,
    cache,
    usage: UsageFields {
        objects: &["usage", "response.usage"],
        input: "input_tokens",
        cached: &["input_tokens_details.cached_tokens"],
        written: &["input_tokens_details.cache_write_tokens"],
        miss_reason: &[
            "prompt_cache_diagnostics.reason",
            "response.prompt_cache_diagnostics.reason",
        ],
        ..UsageFields::NONE
    },
    ..COMMON
};

pub(super) const DEFAULTS: &[(&str, &str)] =
    &[("prompt_cache_options.mode", "implicit"), ("service_tier", "auto")];
pub(super) const CREDENTIALS: &[&str] = &["authorization", "headers", "domain_secrets"];

pub(super) static MARKERS: MarkerRules = MarkerRules {
    key: "prompt_cache_breakpoint",
    label: ("mode", "explicit"),
    long_ttl: Some("12h"),
    is_own_part: false,
    limit: None,
    nested_in: &["content", "output"],
    fits_message: |message| message.text_at("role") != Some("assistant"),
};

fn rules(params: &dyn Json) -> Rules {
    Rules {
        markers: Some(&MARKERS),
        server_marks_end: !is_explicit(params),
        drops_history: params.text_at("truncation") == Some("auto"),
        server_history: ["previous_response_id", "conversation"]
            .into_iter()
            .find(|key| params.has(key)),
        ..Rules::default()
    }
}

/// From the caching guide linked above. Other vendors' models behind these APIs have no known rules.
pub(super) fn cache(body: &dyn Json, model: &str) -> CacheRules {
    let name = model.strip_prefix("openai/").unwrap_or(model);
    let digits = name.strip_prefix("gpt-").and_then(|rest| rest.split(['-', 'o']).next());
    let (short, long) = (Life::minutes(30, 30), Life::minutes(12 * 60, 12 * 60));
    let (short_life, long_life) = match digits.and_then(|digits| digits.parse::<f32>().ok()) {
        Some(5.55..6.25) if body.text_at("prompt_cache_options.ttl") == MARKERS.long_ttl => {
            (long, Some(long))
        }
        Some(5.55..6.25) => (short, Some(long)),
        Some(4.0..5.55) if body.text_at("prompt_cache_retention") == Some("in_memory") => {
            (Life::minutes(5, 60), None)
        }
        Some(4.0..5.55) => (Life::minutes(30, 24 * 60), None),
        _ => return CacheRules::default(),
    };
    CacheRules {
        // In explicit mode an entry is found only where its marker still stands.
        at_markers: is_explicit(body).then_some(LookBack { positions: 1, merges_runs: false }),
        minimum: Some(1024),
        short_life: Some(short_life),
        long_life,
        ..CacheRules::default()
    }
}

/// Whether the server caches only at the request's own markers.
pub(super) fn is_explicit(params: &dyn Json) -> bool {
    params.text_at("prompt_cache_options.mode") == Some("explicit")
}

fn implied_role(item: &dyn Json) -> Option<Role> {
    if item.has("role") {
        return None;
    }
    match item.text_at("type") {
        // A reference to an earlier item may leave its type out.
        None => item.has("id").then_some(Role::Assistant),
        Some("message") => None,
        Some(
            "configuration_update"
            | "compaction_trigger"
            | "current_time_reminder"
            | "reasoning_deadline",
        ) => Some(Role::Aside),
        Some(kind) if is_result(kind) && kind != "program_output" && !is_run_by_server(item) => {
            Some(Role::Tool)
        }
        Some(_) => Some(Role::Assistant),
    }
}

fn is_result(kind: &str) -> bool {
    kind.ends_with("_output") || kind == "mcp_approval_response"
}

fn is_run_by_server(item: &dyn Json) -> bool {
    item.text_at("execution") == Some("server")
}

fn item(item: &dyn Json) -> Option<Part<'_>> {
    if item.field("role").is_some() {
        return None;
    }
    let id = |keys: &[&str]| keys.iter().find_map(|key| item.text_at(key));
    let is_from_program = item.text_at("caller.type") == Some("program");
    Some(match item.text_at("type").unwrap_or_default() {
        "reasoning" => Part::Thinking { signed: false },
        "compaction" => Part::Compaction,
        "program" => Part::Call { id: id(&["call_id"]), kind: CallKind::Server },
        "mcp_approval_request" => Part::Call { id: id(&["id"]), kind: CallKind::Plain },
        kind if is_result(kind) => Part::Result {
            id: id(&["call_id", "approval_request_id", "id"]),
            for_program: is_from_program,
        },
        kind if kind.ends_with("_call") => {
            // No result is due for a call that the server ran, or that runs in the background.
            let id = id(&["call_id"]).filter(|_| !item.is_set("async") && !is_run_by_server(item));
            Part::Call {
                id,
                kind: if is_from_program { CallKind::FromProgram } else { CallKind::Plain },
            }
        }
        _ => Part::Other,
    })
}

/// Other tools' outputs have a structure that the server reads, and so has that of a function
/// with an `output_schema`.
fn result_is_text(params: &Value, newest_first: &mut dyn Iterator<Item = &Value>) -> bool {
    let is_free = |item: &&Value| {
        matches!(item.text_at("type"), Some("function_call_output" | "custom_tool_call_output"))
    };
    let Some(output) = newest_first.next().filter(is_free) else { return false };
    let mut calls =
        newest_first.filter(|call| call.text_at("call_id") == output.text_at("call_id"));
    let name = calls.find_map(|call| call.text_at("name")).or(output.text_at("name"));
    !has_output_schema(params, name)
}

/// Looks through a list of `tools`, and the lists within namespaces.
fn has_output_schema(holder: &dyn Json, name: Option<&str>) -> bool {
    items(holder.field("tools")).any(|tool| {
        (tool.text_at("name") == name && tool.has("output_schema")) || has_output_schema(tool, name)
    })
}
