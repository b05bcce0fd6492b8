//! Changes that no model sees.

use dateline::check::{assert_extends, find_break};
use dateline::wire::Api::{Anthropic, GeminiInteractions, OpenAiChat, OpenAiResponses};
use dateline::wire::{Markers, Wire};
use serde_json::json;

use crate::check::conversation;
use crate::wire::dialect::{APIS, Dialect};

#[test]
fn spelling_and_sampling_are_harmless() {
    for api in APIS {
        let (_, body) = conversation(api);
        let before = body.to_string();
        let mut sampled = body.clone();
        for key in ["temperature", "max_tokens", "stream", "inferenceConfig", "generationConfig"] {
            sampled[key] = json!(7);
        }
        for after in [
            before.clone(),
            serde_json::to_string_pretty(&body).unwrap().replace('\n', "\r\n"),
            before.replace("North", "N\\u006frth").replace("\"role\"", "\"r\\u006fle\""),
            before.replace(r#""role":"user""#, r#""name":null,"role":"user","annotations":[]"#),
            sampled.to_string(),
        ] {
            assert_extends(api, &before, &after);
            assert_extends(api, &after, &before);
        }
    }
}

#[test]
fn the_envelopes_key_order_is_harmless() {
    for api in APIS {
        let d = Dialect(api);
        let (key, content, parts) = (d.messages(), d.content(), json!([d.text("Hi")]));
        let role =
            if api == GeminiInteractions { r#""type":"user_input""# } else { r#""role":"user""# };
        let before = format!(
            r#"{{"model":"m","{key}":[{{{role},"{content}":{parts}}},{}]}}"#,
            d.reply("Hello")
        );
        let after = format!(
            r#"{{"{key}":[{{"{content}":{parts},{role}}},{}],"model":"m"}}"#,
            d.reply("Hello")
        );
        assert_extends(api, &before, &after);
    }
}

#[test]
fn moved_markers_are_harmless() {
    for api in APIS {
        let (mut talk, _) = conversation(api);
        talk.wire = Wire::new(api).markers(Markers::Short);
        let before = talk.send([]);
        talk.wire = Wire::new(api).markers(Markers::Long);
        assert_extends(
            api,
            &before,
            &talk.send([talk.dialect.reply("Hello"), talk.dialect.user("More")]),
        );
    }
}

#[test]
fn a_string_is_one_text_part() {
    for (api, key, input, output) in [
        (Anthropic, "messages", "text", "text"),
        (OpenAiChat, "messages", "text", "text"),
        (OpenAiResponses, "input", "input_text", "output_text"),
    ] {
        let short = json!({key: [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]});
        let long = json!({key: [
            {"type": "message", "role": "user", "content": [{"type": input, "text": "Hi"}]},
            {"role": "assistant", "content": [{"type": output, "text": "Hello"}]},
        ]});
        assert_extends(api, &short.to_string(), &long.to_string());
        assert_extends(api, &long.to_string(), &short.to_string());
    }
    assert_extends(
        OpenAiResponses,
        r#"{"input": "Hi"}"#,
        r#"{"input": [{"role": "user", "content": "Hi"}]}"#,
    );
}

#[test]
fn only_the_last_message_may_grow_and_only_at_its_end() {
    for api in APIS {
        let (talk, body) = conversation(api);
        let (d, before) = (talk.dialect, body.to_string());
        assert_extends(api, &before, &before.replace("Last", "Last words"));
        for (from, to) in [("Next", "Next words"), ("Last", "The Last"), ("Last", "Las")] {
            assert!(find_break(api, &before, &before.replace(from, to)).unwrap().is_some(), "{to}");
        }
        let parts = |parts: &[_]| json!({d.messages(): [d.user_parts(parts)]}).to_string();
        assert_extends(api, &parts(&[d.text("Hi")]), &parts(&[d.text("Hi"), d.image()]));
        assert!(
            find_break(api, &parts(&[d.text("Hi")]), &parts(&[d.image(), d.text("Hi")]))
                .unwrap()
                .is_some()
        );
    }
}

#[test]
fn server_held_history_is_checked_for_what_the_body_shows() {
    let first = r#"{"instructions": "Be brief.", "input": "Hi"}"#;
    let next = r#"{"instructions": "Be brief.", "input": "More", "previous_response_id": "r"}"#;
    assert_extends(OpenAiResponses, first, next);
    let found =
        find_break(OpenAiResponses, first, &next.replace("brief", "full")).unwrap().unwrap();
    assert_eq!(found.path(), "instructions");
}

#[test]
fn a_refreshed_credential_is_harmless_and_never_shown() {
    let server = json!([{"name": "m", "authorization_token": "secret"}]);
    let tool = json!([{"type": "mcp", "name": "m", "authorization": "secret", "headers": {"X-Key": "secret"}}]);
    for (api, key, tools) in [(Anthropic, "mcp_servers", server), (OpenAiResponses, "tools", tool)]
    {
        let mut body = conversation(api).1;
        body[key] = json!([]);
        let without = body.to_string();
        body[key] = tools;
        let before = body.to_string();
        assert_extends(api, &before, &before.replace("secret", "other"));
        assert!(
            !format!("{:?}", find_break(api, &before, &without).unwrap().unwrap())
                .contains("secret")
        );
    }
}

#[test]
fn a_retry_is_harmless_beside_an_empty_part() {
    for api in APIS {
        let (mut talk, d) = (conversation(api).0, Dialect(api));
        let before = talk.send([d.reply("Hello"), d.user_parts(&[d.text(""), d.text("More")])]);
        talk.clock.advance(crate::support::DAY);
        assert_extends(api, &before, &talk.send([]));
    }
}

#[test]
fn tools_that_arrive_by_the_append_only_means_are_harmless() {
    let before = conversation(Anthropic).1;
    let mut after = before.clone();
    after["tools"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"name": "late", "defer_loading": true}));
    after["mcp_servers"] = json!([{"type": "url", "name": "docs", "url": "https://tools.test"}]);
    let toolset = json!({"type": "tool_definition", "definition": {"type": "mcp_toolset", "mcp_server_name": "docs"}});
    let addition =
        json!({"role": "system", "content": [{"type": "tool_addition", "tool": toolset}]});
    after["messages"].as_array_mut().unwrap().push(addition);
    assert_extends(Anthropic, &before.to_string(), &after.to_string());
}

#[test]
fn a_continued_thread_and_a_spelled_out_default_are_harmless() {
    let before = conversation(Anthropic).1;
    let thread = json!({"type": "continue", "previous_message_id": "m"});
    let next = json!({"model": before["model"], "thread": thread, "messages": [Dialect(Anthropic).user("More")]});
    assert_extends(Anthropic, &before.to_string(), &next.to_string());
    assert_extends(
        OpenAiResponses,
        r#"{"input": "Hi"}"#,
        r#"{"input": "Hi", "service_tier": "auto"}"#,
    );
}
