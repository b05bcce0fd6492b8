//! Token counts, as each server reports them.

use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use dateline::wire::{Usage, Wire};
use serde_json::json;

#[test]
fn usage_is_counted_alike_everywhere() {
    let details = json!({"cached_tokens": 70, "cache_write_tokens": 20});
    let anthropic = json!({"usage": {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}});
    for (api, response, written) in [
        (Anthropic, anthropic.clone(), 20),
        (Anthropic, json!({"type": "message_start", "message": anthropic}), 20),
        (
            Anthropic,
            json!({"usage": {"input_tokens": 30, "cache_read_input_tokens": 70, "cache_creation_input_tokens": null}}),
            0,
        ),
        (
            Bedrock,
            json!({"usage": {"inputTokens": 10, "cacheReadInputTokens": 70, "cacheWriteInputTokens": 20}}),
            20,
        ),
        (
            OpenAiChat,
            json!({"usage": {"prompt_tokens": "100", "prompt_cache_hit_tokens": 70.0}}),
            0,
        ),
        (
            Gemini,
            json!({"usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 70}}),
            0,
        ),
        (
            OpenAiChat,
            json!({"usage": {"prompt_tokens": 100, "prompt_tokens_details": details}}),
            20,
        ),
        (OpenAiChat, json!({"usage": {"prompt_tokens": 100, "prompt_cache_hit_tokens": 70}}), 0),
        (
            OpenAiResponses,
            json!({"usage": {"input_tokens": 100, "input_tokens_details": details}}),
            20,
        ),
    ] {
        assert_eq!(
            Wire::new(api).usage(&response),
            Some(Usage { prompt: 100, cached: 70, written })
        );
        for none in [json!({"usage": null}), json!({"error": "overloaded"}), json!([1])] {
            assert_eq!(Wire::new(api).usage(&none), None);
        }
    }
}

#[test]
fn compatible_servers_have_places_of_their_own() {
    let standard = json!({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 70}});
    for response in [
        json!({"usage": {"prompt_tokens": 100, "cached_tokens": 70}}),
        json!({"usage": {"prompt_tokens": 100, "num_cached_tokens": 70, "prompt_tokens_details": {"cached_tokens": 0}}}),
        json!({"x_groq": {"usage": standard}}),
        json!({"choices": [{"usage": standard}], "usage": null}),
        json!({"usage": {"prompt_tokens": 30, "prompt_tokens_details": {"cached_tokens": 70}}}),
    ] {
        let usage = Wire::new(OpenAiChat).usage(&response);
        assert_eq!(usage, Some(Usage { prompt: 100, cached: 70, written: 0 }), "{response}");
    }
}

#[test]
fn a_streams_events_are_merged_and_iterations_are_summed() {
    let counts = |input, read| json!({"input_tokens": input, "cache_read_input_tokens": read, "cache_creation_input_tokens": 10});
    let start = json!({"type": "message_start", "message": {"usage": counts(10, 80)}});
    for (last, prompt, cached, written) in [
        (
            json!({"input_tokens": null, "cache_read_input_tokens": null, "output_tokens": 5}),
            100,
            80,
            10,
        ),
        (json!({"input_tokens": 0, "output_tokens": 5}), 100, 80, 10),
        (json!({"input_tokens": 25}), 115, 80, 10),
        (json!({"input_tokens": 0, "iterations": [counts(10, 80), counts(5, 0)]}), 115, 80, 20),
    ] {
        let events = [
            start.clone(),
            json!({"type": "ping"}),
            json!({"type": "message_delta", "usage": last}),
        ];
        assert_eq!(
            Wire::new(Anthropic).stream_usage(&events),
            Some(Usage { prompt, cached, written })
        );
    }
}
