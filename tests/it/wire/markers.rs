//! Where Anthropic's and Bedrock's markers go.

use dateline::wire::Api::{Anthropic, Bedrock, OpenAiChat, OpenAiResponses};
use dateline::wire::Markers;
use serde_json::{Value, json};

use crate::wire::dialect::Dialect;
use crate::wire::talk::{Talk, leaves};

/// Each marker's place, with `+` if it is long-lived, in the provider's order. The body's own is `""`.
fn markers(body: &Value) -> Vec<String> {
    let all = ["tools", "toolConfig", "system", "messages", "cache_control"].into_iter();
    let all = all.flat_map(|key| leaves(&body[key], &format!("/{key}")));
    let kinds = all.filter(|(_, leaf)| *leaf == "ephemeral" || *leaf == "default");
    let places = kinds.map(|(pointer, _)| {
        let long = body.pointer(&pointer.replace("/type", "/ttl")).is_some_and(|ttl| ttl == "1h");
        let place = pointer.rsplitn(3, '/').last().unwrap().replace("/content", "");
        format!("{place}{}", if long { "+" } else { "" })
    });
    places.collect()
}

fn marker(ttl: &str) -> Value {
    json!({"type": "ephemeral", "ttl": ttl})
}

#[test]
fn markers_keep_advancing_and_stay_out_of_the_history() {
    for (api, system, after) in [(Anthropic, [0, 1], 0), (Bedrock, [1, 3], 1)] {
        let (mut talk, d) = (Talk::marked(api, Markers::Short), Dialect(api));
        let mut previous = markers(&talk.body([d.user("Hi")])).pop().unwrap();
        for round in 1..=50 {
            let body =
                talk.body([d.calls(&["a", "b"]), d.results(&["a", "b"], Some("ok"))].concat());
            let end = format!("/messages/{}/{}", 2 * round, 1 + after);
            let [shared, rest] = system.map(|at| format!("/system/{at}"));
            assert_eq!(markers(&body), [shared, rest, previous, end.clone()]);
            previous = end;
        }
        assert_eq!(markers(&json!({"messages": talk.history})), [""; 0]);
    }
}

#[test]
fn ours_give_way_to_the_callers_by_worth() {
    let d = Dialect(Anthropic);
    let ids = ["a", "b", "c"];
    let ours = ["/messages/2/2", "/system/0", "/messages/0/0", "/system/1"];
    for own in 0..=5_usize {
        let mut talk = Talk::new(Anthropic);
        talk.params = d.params(&["t0", "t1", "t2", "t3", "t4"]);
        for tool in 0..own {
            talk.params["tools"][tool]["cache_control"] = marker("5m");
        }
        let found = markers(&talk.body([d.user("Hi")]));
        assert_eq!(found.len(), (own + 3).min(4).max(own));
        let found = markers(&talk.body([d.calls(&ids), d.results(&ids, Some("ok"))].concat()));
        assert_eq!(found.len(), own.max(4));
        assert!(
            ours[..4_usize.saturating_sub(own)]
                .iter()
                .all(|place| found.iter().any(|f| f == place))
        );
    }
}

#[test]
fn lifetimes_bend_to_the_callers_order() {
    let d = Dialect(Anthropic);
    for (ours, theirs, expected) in [
        (Markers::Short, "1h", ["/system/0+", "/messages/0/1+", "/messages/1/0+", "/messages/2/0"]),
        (Markers::Long, "5m", ["/system/0+", "/messages/0/1+", "/messages/1/0", "/messages/2/0"]),
    ] {
        let reply = json!({"role": "assistant", "content": [{"type": "text", "text": "Hello", "cache_control": marker(theirs)}]});
        let mut talk = Talk::marked(Anthropic, ours);
        talk.send([d.user_parts(&[d.text("Hi")])]);
        assert_eq!(markers(&talk.body([reply, d.user("More")])), expected);
    }
}

#[test]
fn a_place_that_the_caller_marked_is_left_alone() {
    let mut talk = Talk::marked(Anthropic, Markers::Long);
    let own = json!({"type": "text", "text": "Hi", "cache_control": marker("5m")});
    assert_eq!(
        markers(&talk.body([talk.dialect.user_parts(&[own])])),
        ["/system/0+", "/system/1+", "/messages/0/1"]
    );

    let mut talk = Talk::marked(Anthropic, Markers::Long);
    talk.params["cache_control"] = marker("5m");
    assert_eq!(markers(&talk.body([talk.dialect.user("Hi")])), ["/system/0+", "/system/1+", ""]);

    let (mut talk, d) = (Talk::marked(Bedrock, Markers::Short), Dialect(Bedrock));
    let own =
        d.user_parts(&[d.text("Hi"), json!({"cachePoint": {"type": "default", "ttl": "1h"}})]);
    assert_eq!(markers(&talk.body([own])), ["/system/1+", "/system/3+", "/messages/0/2+"]);
}

#[test]
fn a_marker_steps_back_from_what_cannot_hold_one() {
    let scoped = json!({"role": "system", "content": "Be brief.", "clear_at": "next_user_message"});
    let document = Dialect(Bedrock).user_parts(&[json!({"document": {}})]);
    for (api, last, expected) in [
        (Anthropic, Dialect(Anthropic).calls(&[]), "/messages/0/0"),
        (Anthropic, vec![Dialect(Anthropic).reply(" ")], "/messages/0/0"),
        (Anthropic, vec![scoped], "/messages/0/0"),
        (Bedrock, Dialect(Bedrock).calls(&[]), "/messages/0/2"),
        (Bedrock, vec![document], "/messages/0/2"),
    ] {
        let mut talk = Talk::marked(api, Markers::Short);
        talk.send([talk.dialect.user("Hi")]);
        assert_eq!(markers(&talk.body(last))[2..], [expected]);
    }
}

#[test]
fn a_null_marker_is_replaced_and_not_repeated() {
    let mut talk = Talk::new(Anthropic);
    talk.params = json!({});
    let sent = talk.send([talk
        .dialect
        .user_parts(&[json!({"type": "text", "text": "Hi", "cache_control": null})])]);
    assert_eq!(sent.matches("cache_control").count(), 3);
    assert!(!sent.contains("null"));
}

#[test]
fn the_callers_nested_markers_count() {
    let own = json!({"type": "text", "text": "x", "cache_control": marker("5m")});
    let document =
        json!({"type": "document", "source": {"type": "content", "content": [own, own, own]}});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": [document]});
    for part in [document, result] {
        let mut talk = Talk::new(Anthropic);
        assert_eq!(markers(&talk.body([talk.dialect.user_parts(&[part])])).len(), 4);
    }
}

#[test]
fn a_marker_in_an_added_tools_definition_counts() {
    let definition = json!({"name": "late", "input_schema": {}, "cache_control": marker("5m")});
    let addition = json!({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": definition}});
    let (mut talk, d) = (Talk::new(Anthropic), Dialect(Anthropic));
    let history = [
        d.user("Hi"),
        json!({"role": "system", "content": [addition]}),
        d.reply("Hello"),
        d.user("More"),
    ];
    let body = talk.body(history[..2].to_vec());
    assert!(body["messages"][1]["content"][0]["cache_control"].is_null(), "never on both");
    assert_eq!(markers(&talk.body(history[2..].to_vec())).len(), 4);
}

#[test]
fn claude_behind_a_chat_gateway_is_marked_by_default() {
    for (model, expected) in [
        (
            "anthropic/Claude-Opus-5.5",
            &["/messages/0/0", "/messages/0/1", "/messages/1/0", "/messages/3/0"][..],
        ),
        ("openai/gpt-6.1-sol", &[]),
    ] {
        let (mut talk, d) = (Talk::new(OpenAiChat), Dialect(OpenAiChat));
        talk.params["model"] = model.into();
        let history = [vec![d.user("Hi")], d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat();
        assert_eq!(markers(&talk.body(history)), expected);
    }
}

#[test]
fn explicit_mode_gets_the_ends_of_its_requests_marked() {
    for (api, last) in
        [(OpenAiChat, "/messages/3/content/0"), (OpenAiResponses, "/input/4/output/0")]
    {
        let (mut talk, d) = (Talk::marked(api, Markers::Short), Dialect(api));
        talk.params["prompt_cache_options"] = json!({"mode": "explicit"});
        let body = talk
            .body([vec![d.user("Hi")], d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat());
        let first = format!("/{}/1/content/0", d.messages());
        for end in [&first, last] {
            assert!(body.pointer(&format!("{end}/prompt_cache_breakpoint")).is_some(), "{body}");
        }
    }
}

#[test]
fn the_callers_markers_count_in_the_places_that_gateways_take_them() {
    let (mut talk, d) = (Talk::new(OpenAiChat), Dialect(OpenAiChat));
    talk.params["model"] = "claude-opus-5-5".into();
    talk.params["tools"][0]["function"]["cache_control"] = marker("5m");
    let reply = json!({"role": "assistant", "content": "Hello", "cache_control": marker("5m")});
    assert_eq!(markers(&talk.body([d.user("Hi"), reply, d.user("More")])).len(), 4);
}

#[test]
fn an_output_that_is_no_list_of_parts_takes_no_marker() {
    let (mut talk, d) = (Talk::marked(OpenAiResponses, Markers::Short), Dialect(OpenAiResponses));
    talk.params["prompt_cache_options"] = json!({"mode": "explicit"});
    talk.send([d.user("Hi")]);
    let output =
        json!({"type": "function_call_output", "call_id": "a", "output": ["a.rs", "b.rs"]});
    assert_eq!(talk.body([d.calls(&["a"]), vec![output.clone()]].concat())["input"][4], output);
}
