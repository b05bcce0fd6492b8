//! Bedrock Converse.
//! <https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html>

use serde_json::{Value, json};

use crate::wire::api::anthropic::Claude;
use crate::wire::cache::{CacheRules, Life, LookBack};
use crate::wire::json::{Json, items, string_mut};
use crate::wire::markers::MarkerRules;
use crate::wire::shape::{COMMON, CallKind, Field, Part, Rules, Shape};
use crate::wire::usage::UsageFields;

pub(super) static SHAPE: Shape = Shape {
    id: "bedrock",
    name: "Bedrock Converse",
    fields: &[
        ("modelId", Field::Setting),
        ("toolConfig.tools", Field::Tools),
        ("additionalModelRequestFields.tools", Field::Tools),
        ("system", Field::System),
        ("toolConfig.toolChoice", Field::Setting),
        ("additionalModelRequestFields.tool_choice", Field::Setting),
        ("additionalModelRequestFields.thinking", Field::Setting),
        ("additionalModelRequestFields.output_config", Field::Setting),
        ("additionalModelRequestFields.reasoning_config", Field::Setting),
        ("outputConfig", Field::Setting),
        ("messages", Field::Messages),
    ],
    text_type: None,
    takes_strings: false,
    verbatim: &["json", "input", "input_schema"],
    part,
    is_deferred: |tool| tool.is_set("defer_loading"),
    result_is_text: |params, _| !clears_results(params),
    result_text,
    text_beside_results: true,
    // The model is in the URL, so it may be a Claude that binds, or one that refuses markers.
    rules: |_| Rules { markers: Some(&MARKERS), binds_thinking: true, ..Rules::default() },
    cache,
    usage: UsageFields {
        objects: &["usage", "metadata.usage"],
        input: "inputTokens",
        cached: &["cacheReadInputTokens"],
        written: &["cacheWriteInputTokens"],
        inclusive: false,
        ..UsageFields::NONE
    },
    ..COMMON
};

pub(super) static MARKERS: MarkerRules = MarkerRules {
    key: "cachePoint",
    label: ("type", "default"),
    long_ttl: Some("1h"),
    is_own_part: true,
    limit: Some(4),
    nested_in: &["content"],
    fits_message: |_| true,
};

/// From the caching guide linked above. It does not say that a run of calls is one position.
fn cache(body: &dyn Json, model: &str) -> CacheRules {
    let at_markers = Some(LookBack { positions: 20, merges_runs: false });
    match Claude::named(model) {
        Some(claude) => {
            let rules = claude.cache(|part| part.has("image"));
            let minimum = if claude.is("opus", (4, 7)) { Some(4096) } else { rules.minimum };
            CacheRules { at_markers, minimum, ..rules }
        }
        None if model.contains("amazon.nova") => CacheRules {
            at_markers,
            minimum: Some(1000),
            short_life: Some(Life::minutes(5, 5)),
            ..CacheRules::default()
        },
        // Other models refuse cache points, so a request that has some is cached by their rules.
        None if has_markers(body) => {
            let (short_life, long_life) = (Some(Life::minutes(5, 5)), Some(Life::minutes(60, 60)));
            CacheRules { at_markers, short_life, long_life, ..CacheRules::default() }
        }
        None => CacheRules::default(),
    }
}

fn has_markers(body: &dyn Json) -> bool {
    let lists = items(body.field("messages")).map(|message| message.field("content"));
    lists
        .chain([body.field("system"), body.at("toolConfig.tools")])
        .flat_map(items)
        .any(|part| part.has(MARKERS.key))
}

fn part(part: &dyn Json) -> Part<'_> {
    let has = |key| part.field(key).is_some();
    if let Some(call) = part.field("toolUse") {
        let is_servers = call.text_at("type") == Some("server_tool_use");
        Part::Call {
            id: call.text_at("toolUseId"),
            kind: if is_servers { CallKind::Server } else { CallKind::Plain },
        }
    } else if let Some(result) = part.field("toolResult") {
        Part::Result { id: result.text_at("toolUseId"), for_program: false }
    } else if let Some(reasoning) = part.field("reasoningContent") {
        Part::Thinking {
            signed: reasoning.has("reasoningText.signature") || reasoning.has("redactedContent"),
        }
    } else if has(MARKERS.key) {
        Part::Marker
    } else if has("document") || has("video") {
        // Some models refuse a cache point straight after these.
        Part::Unmarkable
    } else if has("text") {
        Part::Text
    } else {
        Part::Other
    }
}

/// Whether Claude's context editing will empty old results, and any block inside them.
fn clears_results(params: &Value) -> bool {
    let mut edits = items(params.at("additionalModelRequestFields.context_management.edits"));
    edits.any(|edit| edit.text_at("type").is_some_and(|kind| kind.starts_with("clear_tool_uses")))
}

/// A new block inside the result, since Llama and Pixtral take nothing beside one.
fn result_text(message: &mut Value) -> Option<&mut String> {
    let parts = message.get_mut("content")?.as_array_mut()?;
    let last = parts.iter_mut().rfind(|part| part.has("toolResult"))?;
    let blocks = last.pointer_mut("/toolResult/content")?.as_array_mut()?;
    // Claude refuses a result that mixes search results with anything else.
    if blocks.iter().any(|block| block.has("searchResult")) {
        return None;
    }
    blocks.push(json!({"text": ""}));
    string_mut(blocks.last_mut()?.get_mut("text")?)
}
