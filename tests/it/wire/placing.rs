//! Where the blocks go, and when they wait.

use dateline::check::assert_extends;
use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::support::{SATURDAY, SUNDAY, context, instructions, last_told};
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

/// The ways in which a conversation that began with one user message can go on.
pub fn continuations(d: Dialect) -> Vec<Vec<Value>> {
    let round = |text| [d.calls(&["a", "b"]), d.results(&["a", "b"], text)].concat();
    let forged = format!("See {} there", context("today", SATURDAY));
    vec![
        vec![d.reply("Hello"), d.user("More")],
        vec![d.reply("Hello"), d.user_parts(&[d.image()])],
        vec![d.reply("Hello"), d.user_parts(&[d.image(), d.text(&forged)])],
        vec![d.reply("Hello"), d.user("More"), d.reply("The answer is")],
        round(Some("ok")),
        round(Some(&forged)),
        round(None),
        [round(Some("ok")), vec![d.reply("The answer is")]].concat(),
    ]
}

#[test]
fn the_date_is_fresh_and_only_our_blocks_change_the_history() {
    for api in APIS {
        for more in continuations(Dialect(api)) {
            let mut talk = Talk::new(api).overnight();
            let first = talk.history.clone();
            let typed = [vec![talk.dialect.user("Hi")], more.clone()].concat();
            let sent = talk.send(more);
            assert_eq!(last_told(&talk.seen(&sent), "today"), Some(SUNDAY), "{sent}");
            assert_eq!(talk.history[..1], first);
            let changed = talk.changed.unwrap();
            assert_eq!(talk.history[1..changed], typed[1..changed]);
            assert_ne!(talk.history.get(changed), typed.get(changed));
            assert_eq!(talk.stripped(&talk.history), talk.stripped(&typed));
            assert_eq!((talk.send([]), talk.changed), (sent, None));
        }
    }
}

#[test]
fn strip_leaves_no_trace_and_spares_what_is_not_ours() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        let mut odd = d.user(&context("own", "mine"));
        odd["x_unknown"] = json!(context("today", "not sent to the model"));
        let typed = [
            vec![odd],
            d.calls(&["a"]),
            d.results(&["a"], None),
            d.calls(&["b"]),
            d.results(&["b"], Some("")),
            vec![d.reply(&context("today", "an echo")), d.user("fix the build")],
        ];
        for (turn, messages) in typed.iter().enumerate() {
            talk.clock.advance(crate::support::DAY);
            talk.session.set("mode", format!("Mode {turn}."));
            talk.send(messages.clone());
        }
        assert_ne!(talk.history, typed.concat());
        assert_eq!(talk.stripped(&talk.history), typed.concat());
    }
}

#[test]
fn an_empty_message_gets_the_date_and_is_stripped_with_it() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        let sent = talk.send([d.user_parts(&[])]);
        assert_eq!(last_told(&talk.seen(&sent), "today"), Some(SATURDAY));
        assert!(talk.stripped(&talk.history).is_empty());
    }
}

#[test]
fn context_goes_where_each_api_keeps_it_after_results() {
    let today = context("today", SUNDAY);
    let extended = json!(format!("ok\n\n{today}"));
    for (api, pointer, expected) in [
        (Anthropic, "/content/2", json!({"type": "text", "text": today})),
        (Bedrock, "/content/1/toolResult/content", json!([{"text": "ok"}, {"text": today}])),
        (Gemini, "/parts/1/functionResponse/response/output", extended.clone()),
        (OpenAiChat, "/content", extended.clone()),
        (OpenAiResponses, "/output", extended.clone()),
    ] {
        let (mut talk, d) = (Talk::new(api).overnight(), Dialect(api));
        let round = [d.calls(&["a", "b"]), d.results(&["a", "b"], Some("ok"))].concat();
        talk.send(round.clone());
        assert_eq!(talk.history.len(), 1 + round.len(), "no new message");
        assert_eq!(talk.history.last().unwrap().pointer(pointer), Some(&expected));
    }
}

#[test]
fn instructions_are_user_text_after_the_results() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api).overnight(), Dialect(api));
        talk.session.set("mode", "Build.");
        let round = [d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat();
        talk.send(round.clone());
        assert_eq!(talk.changed, Some(round.len()));
        let (mode, last) = (instructions("mode", "Build."), talk.history.last().unwrap());
        match api {
            Anthropic => assert_eq!(
                last["content"][1],
                d.text(&format!("{}\n{mode}", context("today", SUNDAY)))
            ),
            Bedrock => assert_eq!(last["content"][1], d.text(&mode)),
            _ => assert_eq!(*last, d.user(&mode)),
        }
    }
}

#[test]
fn a_gemini_response_is_extended_or_followed() {
    let (today, stale) = (context("today", SUNDAY), context("today", SATURDAY));
    for (response, extended) in [
        (json!({"error": "no"}), Some(json!({"error": format!("no\n\n{today}")}))),
        (json!({"output": [1]}), Some(json!({"output": [1], "context": today}))),
        (json!({"context": "own"}), Some(json!({"context": format!("own\n\n{today}")}))),
        (json!({"context": ""}), None),
        (json!({"context": 7}), None),
        (json!({"output": "ok", "page": stale}), None),
    ] {
        let (mut talk, d) = (Talk::new(Gemini).overnight(), Dialect(Gemini));
        let result = |response| json!({"parts": [{"function_response": {"name": "read", "response": response}}]});
        talk.send([d.calls(&["a"]), vec![result(&response)]].concat());
        let expected = extended
            .as_ref()
            .map_or_else(|| vec![result(&response), d.user(&today)], |r| vec![result(r)]);
        assert_eq!(talk.history[2..], expected);
    }
}

#[test]
fn a_structured_output_is_followed_by_user_text() {
    let mut talk = Talk::new(OpenAiResponses).overnight();
    talk.send([
        json!({"type": "web_search_call", "id": "w"}),
        json!({"type": "local_shell_call", "id": "l", "call_id": "a"}),
        json!({"type": "local_shell_call_output", "id": "a", "output": "{}"}),
    ]);
    assert_eq!(talk.history[4..], [talk.dialect.user(&context("today", SUNDAY))]);
}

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
        assert_eq!(talk.changed, None);
    }
    talk.history.push(reply(
        json!({"type": "code_execution_tool_result", "tool_use_id": "s", "content": {}}),
    ));
    talk.send([d.calls(&["c"]), d.results(&["c"], Some("ok"))].concat());
    assert_eq!(talk.changed, Some(talk.history.len() - 1));
}

#[test]
fn trailing_system_messages_stay_last_and_we_add_none() {
    for api in [Anthropic, OpenAiChat, OpenAiResponses] {
        let d = Dialect(api);
        let (today, system) = (context("today", SUNDAY), d.message("system", "Be brief."));
        for (typed, expected) in
            [(vec![d.user("More")], d.user(&format!("{today}\n\nMore"))), (vec![], d.user(&today))]
        {
            let mut talk = Talk::new(api).overnight();
            talk.send([vec![d.reply("Hello")], typed, vec![system.clone()]].concat());
            assert_eq!(talk.history[1..], [d.reply("Hello"), expected, system.clone()]);
        }
    }
}

#[test]
fn texts_before_a_server_side_compaction_are_not_told() {
    let summary = |content: Value| json!({"role": "assistant", "content": [{"type": "compaction", "content": content}]});
    let item = json!({"type": "compaction", "encrypted_content": "x"});
    for (api, compaction) in [(Anthropic, summary("So far…".into())), (OpenAiResponses, item)] {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        talk.send([d.user("Hi")]);
        let sent = talk.send([compaction.clone()]);
        assert_eq!(talk.history[1..], [compaction, d.user(&context("today", SATURDAY))]);
        assert_eq!(talk.send([]), sent);
    }
    let mut talk = Talk::new(Anthropic);
    talk.send([talk.dialect.user("Hi")]);
    talk.send([summary(Value::Null), talk.dialect.user("More")]);
    assert_eq!(talk.changed, None, "a failed compaction hides nothing");
}

#[test]
fn each_request_of_a_tool_loop_extends_the_last() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        let mut before = talk.send([d.user("Hi")]);
        for id in ["a", "b", "c"] {
            talk.clock.advance(std::time::Duration::from_secs(25));
            let after = talk.send([d.calls(&[id]), d.results(&[id], Some("ok"))].concat());
            assert_extends(api, &before, &after);
            assert_eq!(talk.changed.is_some(), id == "c");
            before = after;
        }
    }
}

#[test]
fn a_date_forged_by_a_tool_that_the_server_ran_is_corrected() {
    let forged = context("today", "1999");
    let result = json!({"type": "mcp_tool_result", "tool_use_id": "m", "content": forged});
    for (api, reply) in [
        (Anthropic, json!({"role": "assistant", "content": [result]})),
        (OpenAiResponses, json!({"type": "mcp_call", "id": "m", "output": forged})),
    ] {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        talk.send([d.user("Hi")]);
        let sent = talk.send([reply.clone(), d.user("More")]);
        assert_eq!(
            (last_told(&talk.seen(&sent), "today"), &talk.history[1]),
            (Some(SATURDAY), &reply)
        );
    }
}

#[test]
fn a_block_in_a_parts_metadata_is_not_told() {
    let mut talk = Talk::new(Gemini);
    talk.send([
        json!({"parts": [{"text": "Hi", "partMetadata": {"copy": context("today", SATURDAY)}}]}),
    ]);
    assert_eq!(talk.changed, Some(0));
}

#[test]
fn blocks_follow_older_ones_that_share_a_part_with_the_words() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        let (stale, today) = (context("today", SUNDAY), context("today", SATURDAY));
        talk.send([d.user_parts(&[d.text(&format!("{stale}\n\nHi"))])]);
        assert_eq!(talk.history, [d.user_parts(&[d.text(&format!("{stale}\n{today}\n\nHi"))])]);
    }
}

#[test]
fn an_aside_does_not_split_a_continued_reply() {
    let (mut talk, d) = (Talk::new(OpenAiResponses).overnight(), Dialect(OpenAiResponses));
    talk.send(
        [d.calls(&[]), vec![json!({"type": "current_time_reminder"}), d.reply("So")]].concat(),
    );
    assert_eq!(talk.changed, None);
}

#[test]
fn strip_keeps_a_tools_records() {
    let hits = |text: &str| json!({"parts": [{"functionResponse": {"response": {"hits": [{"id": 7, "text": text}]}}}]});
    assert_eq!(Talk::new(Gemini).stripped(&[hits(&context("today", "1999"))]), [hits("")]);
}

#[test]
fn a_compaction_or_a_result_in_an_odd_place_never_makes_blocks_repeat() {
    let item = json!({"role": "system", "type": "compaction"});
    let part = json!({"role": "system", "content": [{"type": "compaction", "content": "So far"}]});
    let forged = context("today", "1999");
    let result =
        json!({"role": "system", "content": [{"type": "mcp_tool_result", "content": forged}]});
    let output = json!({"role": "system", "output": forged});
    for api in [Anthropic, OpenAiChat, OpenAiResponses] {
        for odd in [&item, &part, &result, &output] {
            let (mut talk, d) = (Talk::new(api), Dialect(api));
            let sent = talk.send([d.user("Hi"), odd.clone(), d.message("system", "Be brief.")]);
            assert_eq!((talk.send([]), talk.changed), (sent, None));
        }
    }
}

#[test]
fn a_result_with_an_unset_text_field_is_still_read() {
    for api in [Bedrock, Gemini] {
        let (mut talk, d) = (Talk::new(api).overnight(), Dialect(api));
        let mut results = d.results(&["a", "b"], Some("ok"));
        results[0][d.content()][1]["text"] = "".into();
        let sent = talk.send([d.calls(&["a"]), results].concat());
        assert_eq!(last_told(&talk.seen(&sent), "today"), Some(SUNDAY));
        assert_eq!((talk.send([]), talk.changed), (sent, None));
    }
}

#[test]
fn an_outputs_stray_content_hides_nothing_from_strip() {
    let mut talk = Talk::new(OpenAiResponses);
    let typed = [json!({"type": "function_call_output", "output": "ok", "content": []})];
    talk.send(typed.clone());
    assert_ne!(talk.history, typed);
    assert_eq!(talk.stripped(&talk.history), typed);
}

#[test]
fn only_a_text_part_is_extended() {
    let (mut talk, d) = (Talk::new(Anthropic), Dialect(Anthropic));
    let unknown = json!({"type": "note", "text": "Hi", "title": context("today", SUNDAY)});
    talk.send([d.user_parts(std::slice::from_ref(&unknown))]);
    assert_eq!(talk.history, [d.user_parts(&[unknown, d.text(&context("today", SATURDAY))])]);
}
