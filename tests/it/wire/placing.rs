//! Where the blocks go, and when they wait.

use dateline::check::assert_extends;
use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use dateline::{FromSession, Section};
use serde_json::{Value, json};

use crate::support::{
    SATURDAY, SUNDAY, context, instructions, last_told, north, saturday_block, sunday_block,
};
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
            assert!(!talk.waiting);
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
fn an_empty_message_gets_the_date_and_stays_when_that_is_stripped() {
    for api in APIS {
        for empty in [Dialect(api).user_parts(&[]), Dialect(api).user("")] {
            let mut talk = Talk::new(api);
            let sent = talk.send([empty.clone()]);
            assert_eq!(last_told(&talk.seen(&sent), "today"), Some(SATURDAY));
            assert_eq!(talk.stripped(&talk.history), [empty]);
        }
    }
}

#[test]
fn a_block_follows_a_look_alike_that_is_beside_a_parts_text() {
    let part = json!({"type": "text", "text": "", "title": sunday_block().replace('\n', " ")});
    let typed = json!({"role": "user", "content": [part]});
    let mut talk = Talk::new(Anthropic);
    talk.send([typed.clone()]);
    assert_eq!(talk.history[0]["content"][1]["text"], context("today", SATURDAY));
    assert_eq!(talk.stripped(&talk.history), [typed]);
}

#[test]
fn context_goes_where_each_api_keeps_it_after_results() {
    let today = sunday_block();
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
            Anthropic => {
                assert_eq!(last["content"][1], d.text(&format!("{}\n{mode}", sunday_block())));
            }
            Bedrock => assert_eq!(last["content"][1], d.text(&mode)),
            _ => assert_eq!(*last, d.user(&mode)),
        }
    }
}

#[test]
fn a_gemini_response_is_extended_or_followed() {
    let (today, stale) = (sunday_block(), context("today", SATURDAY));
    for (response, extended) in [
        (json!({"error": "no"}), Some(json!({"error": format!("no\n\n{today}")}))),
        (
            json!({"output": {"paid": true}, "error": ""}),
            Some(json!({"output": {"paid": true}, "error": "", "context": today})),
        ),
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
    assert_eq!(talk.history[4..], [talk.dialect.user(&sunday_block())]);
}

#[test]
fn trailing_system_messages_stay_last_and_we_add_none() {
    for api in [Anthropic, OpenAiChat, OpenAiResponses] {
        let d = Dialect(api);
        let (today, system) = (sunday_block(), d.message("system", "Be brief."));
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
        let (stale, today) = (context("today", SUNDAY), saturday_block());
        talk.send([d.user_parts(&[d.text(&format!("{stale}\n\nHi"))])]);
        assert_eq!(talk.history, [d.user_parts(&[d.text(&format!("{stale}\n{today}\n\nHi"))])]);
    }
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
    assert_eq!(talk.history, [d.user_parts(&[unknown, d.text(&saturday_block())])]);
}

#[test]
fn words_that_have_had_a_reply_stay_where_they_were() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        let before = talk.send([d.user("Hi")]);
        talk.clock.advance(crate::support::DAY / 2);
        talk.session.set("mode", "Build.");
        let after = talk.send([d.reply("The answer is")]);
        assert_eq!(last_told(&talk.seen(&after), "today"), Some(SUNDAY));
        assert_extends(api, &before, &after);
    }
}

#[test]
fn neither_a_prefill_nor_a_greeting_is_a_reply_that_lends_a_pin() {
    let (mut talk, d) = (Talk::new(Anthropic), Dialect(Anthropic));
    for user in ["Cem", "Dee"] {
        talk.history.clear();
        talk.session.set("mode", user);
        assert!(
            talk.body([d.reply("How can I help?"), d.user("Hi")])["system"]
                .to_string()
                .contains(user)
        );
    }
    let mut talk = Talk::new(Anthropic);
    for user in ["Ann", "Bob"] {
        talk.history.clear();
        talk.session.set("mode", user);
        assert!(
            talk.body([d.user("Sum up my account."), d.reply("{")])["system"]
                .to_string()
                .contains(user)
        );
    }
}

#[test]
fn an_output_that_has_a_schema_is_untouched() {
    let (mut talk, d) = (Talk::new(OpenAiResponses).overnight(), Dialect(OpenAiResponses));
    talk.params["tools"][0]["output_schema"] = json!({"type": "object"});
    let round = [d.calls(&["a"]), d.results(&["a"], Some("{}"))].concat();
    talk.send(round.clone());
    assert_eq!(talk.history[1..], [round, vec![d.user(&sunday_block())]].concat());
}

#[test]
fn an_output_of_images_alone_gets_a_text_part() {
    let (mut talk, d) = (Talk::new(OpenAiResponses).overnight(), Dialect(OpenAiResponses));
    talk.send([d.calls(&["a"]), d.results(&["a"], None)].concat());
    assert_eq!(talk.history.last().unwrap()["output"], json!([d.image(), d.text(&sunday_block())]));
}

#[test]
fn bedrock_context_goes_beside_a_result_that_cannot_keep_it() {
    let d = Dialect(Bedrock);
    let editing = json!({"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}});
    for (block, additional) in
        [(json!({"searchResult": {"title": "t"}}), json!({})), (d.text("ok"), editing)]
    {
        let mut talk = Talk::new(Bedrock).overnight();
        talk.params["additionalModelRequestFields"] = additional;
        let result = json!({"toolResult": {"toolUseId": "a", "content": [block]}});
        talk.send([d.calls(&["a"]), vec![d.user_parts(std::slice::from_ref(&result))]].concat());
        assert_eq!(talk.history[2], d.user_parts(&[result, d.text(&sunday_block())]));
    }
}

#[test]
fn settings_and_references_are_no_system_prompt_and_no_fault() {
    let effort = json!({"role": "system", "content": [], "output_config": {"effort": "low"}});
    for (api, first) in [(Anthropic, effort), (OpenAiResponses, json!({"id": "msg_1"}))] {
        let mut talk = Talk::new(api);
        talk.send([first.clone(), talk.dialect.user("Hi")]);
        assert_eq!((&talk.history[0], talk.changed), (&first, Some(1)));
    }
}

#[test]
fn every_block_repeats_where_the_server_drops_old_messages() {
    for (truncation, length, repeats) in
        [("auto", 200_000, false), ("auto", 300_000, true), ("disabled", 300_000, false)]
    {
        let (mut talk, d) = (Talk::new(OpenAiResponses), Dialect(OpenAiResponses));
        talk.params["truncation"] = truncation.into();
        talk.send([d.user("Hi")]);
        talk.session.remove("mode");
        talk.send([d.reply("Hello"), d.user("More")]);
        talk.send([d.reply(&"x".repeat(length)), d.user("More")]);
        let again =
            [context("today", SATURDAY), instructions("mode", "(no longer applies)")].join("\n");
        assert_eq!(talk.turn, repeats.then_some(again.clone()));
        talk.send(
            [d.calls(&["a"]), d.results(&["a"], Some(&"x".repeat(length * usize::from(repeats))))]
                .concat(),
        );
        assert_eq!(talk.turn, repeats.then_some(again), "in a tool loop too");
    }
}

#[test]
fn only_a_users_message_is_stamped() {
    for api in APIS {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        talk.prompt = north(&talk.clock)
            .instructions("mode", FromSession)
            .section(Section::time())
            .build()
            .unwrap();
        let round = [d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat();
        let interrupted = [round.clone(), vec![d.user("Stop!")]].concat();
        for (turn, (messages, stamps)) in
            [(vec![d.user("Hi")], 1), (round, 1), (vec![], 1), (interrupted, 2), (vec![], 2)]
                .into_iter()
                .enumerate()
        {
            talk.clock.advance(std::time::Duration::from_secs(600));
            talk.session.set("mode", format!("Mode {turn}."));
            assert_eq!(talk.send(messages).matches("Sent 2026").count(), stamps, "{api:?}");
        }
    }
}

#[test]
fn a_stale_block_in_a_servers_summary_is_corrected() {
    let (mut talk, d) = (Talk::new(Anthropic), Dialect(Anthropic));
    talk.send([d.user("Hi")]);
    let summary = json!({"type": "compaction", "content": instructions("mode", "You may push.")});
    talk.send([json!({"role": "assistant", "content": [summary]}), d.user("More")]);
    assert!(talk.turn.unwrap().ends_with(&instructions("mode", "Plan.")));
}
