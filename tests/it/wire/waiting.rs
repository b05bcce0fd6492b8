//! When blocks wait for a later request, and when they must not.

use dateline::wire::Api::{Anthropic, Gemini, OpenAiChat, OpenAiResponses};
use dateline::wire::{Markers, Store};
use serde_json::{Value, json};

use crate::support::{SATURDAY, SUNDAY, context, last_told, north};
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

#[test]
fn blocks_wait_for_results_and_for_a_continued_reply() {
    for api in APIS {
        let d = Dialect(api);
        let half_answered = [d.calls(&["a", "b"]), d.results(&["a"], Some("ok"))].concat();
        let continued = [d.calls(&[]), vec![d.reply("So")]].concat();
        for unfinished in [d.calls(&["a"]), half_answered, d.calls(&[]), continued] {
            let mut talk = Talk::new(api).overnight();
            talk.send(unfinished.clone());
            assert_eq!((talk.changed, &talk.history[1..]), (None, &unfinished[..]), "{api:?}");
            assert!(talk.waiting);
        }
    }
}

#[test]
fn blocks_wait_for_a_server_tool_through_many_rounds() {
    let (mut talk, d) = (Talk::new(Anthropic).overnight(), Dialect(Anthropic));
    let reply = |part: Value| json!({"role": "assistant", "content": [part]});
    talk.history.push(reply(
        json!({"type": "server_tool_use", "id": "s", "name": "code_execution", "input": {}}),
    ));
    for id in ["a", "b"] {
        talk.send([d.calls(&[id]), d.results(&[id], Some("ok"))].concat());
        assert_eq!((talk.changed, talk.waiting), (None, true));
    }
    talk.history.push(reply(
        json!({"type": "code_execution_tool_result", "tool_use_id": "s", "content": {}}),
    ));
    talk.send([d.calls(&["c"]), d.results(&["c"], Some("ok"))].concat());
    assert_eq!(talk.changed, Some(talk.history.len() - 1));
}

#[test]
fn an_aside_does_not_split_a_continued_reply() {
    let (mut talk, d) = (Talk::new(OpenAiResponses).overnight(), Dialect(OpenAiResponses));
    talk.send(
        [d.calls(&[]), vec![json!({"type": "current_time_reminder"}), d.reply("So")]].concat(),
    );
    assert_eq!((talk.changed, talk.waiting), (None, true));
}

#[track_caller]
fn assert_fresh(mut talk: Talk, messages: Vec<Value>) {
    let sent = talk.send(messages);
    assert_eq!(
        (last_told(&talk.seen(&sent), "today"), talk.waiting),
        (Some(SUNDAY), false),
        "{sent}"
    );
}

#[test]
fn a_result_that_will_never_come_does_not_starve_the_loop() {
    for api in APIS {
        let d = Dialect(api);
        let lost = [
            d.calls(&["a", "lost"]),
            d.results(&["a"], Some("ok")),
            d.calls(&["b"]),
            d.results(&["b"], Some("ok")),
        ];
        assert_fresh(Talk::new(api).overnight(), lost.concat());
    }
    let no_id = vec![json!({"role": "tool", "content": "ok"})];
    assert_fresh(
        Talk::new(OpenAiChat).overnight(),
        [Dialect(OpenAiChat).calls(&["a"]), no_id].concat(),
    );
    let d = Dialect(OpenAiResponses);
    let search = vec![json!({"type": "tool_search_call", "call_id": "s", "execution": "server"})];
    assert_fresh(
        Talk::new(d.0).overnight(),
        [search, d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat(),
    );
}

#[test]
fn nothing_new_is_not_waiting() {
    let (mut talk, d) = (Talk::new(Anthropic), Dialect(Anthropic));
    talk.send([d.user("Hi")]);
    talk.send(d.calls(&["a"]));
    assert!(!talk.waiting);
}

#[test]
fn a_paused_reply_with_a_compaction_and_tool_use_waits() {
    let mut talk = Talk::new(Anthropic).overnight();
    talk.send([json!({"role": "assistant", "content": [
        {"type": "compaction", "content": "So far"},
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": []},
    ]})]);
    assert_eq!((talk.history.len(), talk.waiting), (2, true));
}

#[test]
fn what_only_a_program_reads_gets_no_block_and_no_marker_and_tells_nothing() {
    let (today, by_code) =
        (context("today", SUNDAY), json!({"type": "code_execution_20260120", "tool_id": "s"}));
    let anthropic = vec![
        json!({"role": "assistant", "content": [
            {"type": "server_tool_use", "id": "s", "name": "code_execution", "input": {}},
            {"type": "tool_use", "id": "a", "name": "read", "input": {}, "caller": by_code},
        ]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": today}]}),
        json!({"role": "assistant", "content": [{"type": "code_execution_tool_result", "tool_use_id": "s", "content": {}}]}),
    ];
    let responses = vec![
        json!({"type": "program", "call_id": "p"}),
        json!({"type": "function_call", "call_id": "a", "name": "read", "arguments": "{}", "caller": {"type": "program"}}),
        json!({"type": "function_call_output", "call_id": "a", "output": today, "caller": {"type": "program"}}),
        json!({"type": "program_output", "call_id": "p"}),
    ];
    for (api, mut running) in [(Anthropic, anthropic), (OpenAiResponses, responses)] {
        let (mut talk, end) =
            (Talk::marked(api, Markers::Short).overnight(), running.pop().unwrap());
        talk.params["prompt_cache_options"] = json!({"mode": "explicit"});
        let body = talk.body(running.clone());
        let sent = body[talk.dialect.messages()].as_array().unwrap();
        assert_eq!((sent.last(), talk.waiting), (running.last(), true));
        assert!(body["messages"][1]["content"][1]["cache_control"].is_null());
        talk.send([end, talk.dialect.user("More")]);
        assert!(talk.turn.unwrap().contains(SUNDAY));
    }
}

#[test]
fn a_request_that_must_repeat_the_last_keeps_its_prefix_and_its_markers() {
    for (api, key, token) in [
        (Anthropic, "resumption", json!({"type": "enabled", "token": "t"})),
        (Anthropic, "fallback_credit_token", json!("t")),
        (Gemini, "continuationToken", json!("t")),
    ] {
        for store in [Store::History, Store::Session] {
            let (mut talk, d) = (Talk::new(api), Dialect(api));
            talk.wire = talk.wire.store(store);
            let mut before = talk.body([d.user("Hi")]);
            talk.clock.advance(crate::support::DAY / 2);
            talk.prompt = north(&talk.clock).instructions("new", "Cite.").build().unwrap();
            (talk.params[key], before[key]) = (token.clone(), token.clone());
            before[d.messages()].as_array_mut().unwrap().extend(d.calls(&["a"]));
            assert_eq!((talk.body(d.calls(&["a"])), talk.waiting), (before.clone(), true));
            assert_eq!(last_told(&talk.seen(&before.to_string()), "today"), Some(SATURDAY));

            talk.params[key] = Value::Null;
            assert!(talk.send(d.results(&["a"], Some("ok"))).contains("Cite."));
        }
    }
}
