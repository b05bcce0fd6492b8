//! Every cause is found, at the right path.

use dateline::check::{Cause, find_break};
use dateline::wire::Api::{self, Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::check::conversation;
use crate::support::context;
use crate::wire::dialect::{APIS, Dialect};

#[track_caller]
fn assert_break(api: Api, before: &impl ToString, after: &impl ToString, cause: Cause, path: &str) {
    let found = find_break(api, &before.to_string(), &after.to_string()).unwrap().expect("a break");
    assert_eq!((found.cause(), found.path()), (cause, path), "{api:?}: {found}");
}

/// Asserts a break for a textual edit, at each API's path in the order of [`APIS`].
#[track_caller]
fn assert_edit(from: &str, to: &str, cause: Cause, paths: [&str; 6]) {
    for (api, path) in APIS.into_iter().zip(paths) {
        let before = conversation(api).1.to_string();
        assert_break(api, &before, &before.replacen(from, to, 1), cause, path);
    }
}

const SYSTEM: [&str; 6] = [
    "system[1].text",
    "system[1].text",
    "systemInstruction.parts[0].text",
    "messages[0].content",
    "input[0].content",
    "system_instruction",
];
const SCHEMAS: [&str; 6] = [
    "tools[0].input_schema",
    "toolConfig.tools[0].toolSpec.inputSchema.json",
    "tools[0].functionDeclarations[0].parametersJsonSchema",
    "tools[0].function.parameters",
    "tools[0].parameters",
    "tools[0].parameters",
];

#[test]
fn settings() {
    for (api, path, value) in [
        (Anthropic, "model", json!("other")),
        (Anthropic, "thinking", json!({"type": "adaptive"})),
        (Anthropic, "tool_choice", json!({"type": "none"})),
        (Bedrock, "modelId", json!("other")),
        (Bedrock, "toolConfig.toolChoice", json!({"any": {}})),
        (Bedrock, "additionalModelRequestFields.tool_choice", json!({"type": "none"})),
        (OpenAiChat, "service_tier", json!("flex")),
        (OpenAiResponses, "prompt_cache_options.mode", json!("explicit")),
        (Gemini, "generationConfig.responseSchema", json!({"type": "STRING"})),
        (Gemini, "model", json!("other")),
        (Gemini, "cachedContent", json!("cachedContents/x")),
        (OpenAiChat, "reasoning_effort", json!("low")),
        (OpenAiResponses, "reasoning.effort", json!("low")),
    ] {
        let before = conversation(api).1;
        let mut after = before.clone();
        *path.split('.').fold(&mut after, |value, key| &mut value[key]) = value;
        assert_break(api, &before, &after, Cause::Settings, path);
    }
}

#[test]
fn order_and_tools() {
    let lists =
        ["tools", "toolConfig.tools", "tools[0].functionDeclarations", "tools", "tools", "tools"];
    for (api, list) in APIS.into_iter().zip(lists) {
        let (mut talk, before) = conversation(api);
        for (names, cause, index) in [
            (&["write", "read"][..], Cause::Order, 0),
            (&["read"], Cause::Tools, 1),
            (&["read", "write", "run"], Cause::Tools, 2),
        ] {
            talk.params = talk.dialect.params(names);
            assert_break(api, &before, &talk.send([]), cause, &format!("{list}[{index}]"));
        }
    }
}

#[test]
fn key_order_counts_in_schemas_and_inputs() {
    let (a, b) = (r#""cache_control":{"type":"string"}"#, r#""file":{"type":"string"}"#);
    let paths = SCHEMAS.map(|schema| format!("{schema}.properties"));
    assert_edit(
        &format!("{a},{b}"),
        &format!("{b},{a}"),
        Cause::Order,
        paths.each_ref().map(String::as_str),
    );
    for (api, path) in [
        (Anthropic, "messages[1].content[1].input"),
        (Bedrock, "messages[1].content[1].toolUse.input"),
        (Gemini, "contents[1].parts[1].functionCall.args"),
        (OpenAiChat, "messages[2].tool_calls[0].function.arguments"),
        (OpenAiResponses, "input[3].arguments"),
    ] {
        let before = conversation(api).1.to_string();
        let quoted = |text: &str| {
            if path.ends_with("arguments") { text.replace('"', "\\\"") } else { text.into() }
        };
        let after = before
            .replace(&quoted(r#""file":"a.rs","line":1"#), &quoted(r#""line":1,"file":"a.rs""#));
        assert_break(api, &before, &after, Cause::Order, path);
    }
}

#[test]
fn a_property_named_cache_control_is_content() {
    let paths = SCHEMAS.map(|schema| format!("{schema}.properties.cache_control"));
    assert_edit(
        r#""cache_control":{"type":"string"},"#,
        "",
        Cause::Tools,
        paths.each_ref().map(String::as_str),
    );
}

#[test]
fn timestamp_and_text() {
    assert_edit("Thursday 22", "Friday 23", Cause::Timestamp, SYSTEM);
    assert_edit("Today is T", "Today was T", Cause::Text, SYSTEM);
}

#[test]
fn a_timestamp_is_known_in_its_common_forms_only() {
    let cause = |old: &str, new: &str| {
        let body = |text| json!({"system": format!("So: {text} it is."), "messages": [{"role": "user", "content": "Hi"}]});
        find_break(Anthropic, &body(old).to_string(), &body(new).to_string())
            .unwrap()
            .unwrap()
            .cause()
    };
    for (old, new) in [
        ("2026-10-17", "2026-10-18"),
        ("2026-10-17T09:59:01.5Z", "2026-10-17T09:59:01.7Z"),
        ("9 October", "10 October"),
        ("1 Oct", "10 Oct"),
        ("October 22nd, 2026", "October 23rd, 2026"),
        ("April 30", "May 1"),
        ("Tue", "Thu"),
        ("3 PM", "4 PM"),
        ("3pm", "4pm"),
        ("Time:09:41", "Time:09:42"),
        ("Sept 3, 2026", "Sept 4, 2026"),
        ("October 22, 2026", "October 22, 2027"),
        ("10/17/26", "10/18/26"),
        ("17.10.2026", "18.10.2026"),
        ("9:59", "10:00"),
        ("11:00 AM", "11:00 PM"),
        ("2026年10月17日", "2026年10月18日"),
    ] {
        assert_eq!(cause(old, new), Cause::Timestamp, "{old}");
    }
    for (old, new) in [
        ("v1.2.3", "v1.2.4"),
        ("main.rs:12:30", "main.rs:12:31"),
        ("up to 3 may run", "up to 4 may run"),
        ("Sales in March: 41", "Sales in March: 42"),
        ("22 files", "23 files"),
        ("we may", "we march"),
        ("Monday", "Money"),
        ("10.0.0.1:80", "10.0.0.1:81"),
        ("you may run 3", "you may run 4"),
    ] {
        assert_eq!(cause(old, new), Cause::Text, "{old}");
    }
}

#[test]
fn block_dropped() {
    let paths = [
        "messages[0].content",
        "messages[0].content[0].text",
        "contents[0].parts[0].text",
        "messages[1].content",
        "input[1].content",
        "input[0].content[0].text",
    ];
    for (api, path) in APIS.into_iter().zip(paths) {
        let (mut talk, before) = conversation(api);
        talk.history[0] = talk.dialect.user("Hi");
        let after = talk.send([]);
        assert_break(api, &before, &after, Cause::BlockDropped, path);
        assert_eq!(
            find_break(api, &before.to_string(), &after).unwrap().unwrap().block(),
            Some("today")
        );
    }
}

#[test]
fn a_reminder_that_is_not_kept_is_a_dropped_block() {
    for api in APIS {
        let d = Dialect(api);
        let (key, reminder) = (d.messages(), d.user(&context("now", "10:00")));
        let before = json!({key: [d.user("Hi"), reminder]});
        let after = json!({key: [d.user("Hi"), d.reply("Hello"), d.user("More"), reminder]});
        assert_break(api, &before, &after, Cause::BlockDropped, &format!("{key}[1]"));
    }
}

#[test]
fn a_block_reworded_in_place_is_named() {
    for api in APIS {
        let before = conversation(api).1.to_string();
        let found =
            find_break(api, &before, &before.replace("2026-10-17", "2026-10-18")).unwrap().unwrap();
        assert_eq!((found.cause(), found.block()), (Cause::Timestamp, Some("today")));
    }
}

#[test]
fn truncated() {
    for api in APIS {
        let (talk, before) = conversation(api);
        let (d, key) = (talk.dialect, talk.dialect.messages());
        let (count, first) = (
            before[key].as_array().unwrap().len(),
            usize::from(matches!(api, OpenAiChat | OpenAiResponses)),
        );
        let more = vec![d.reply("One"), d.user("Two"), d.reply("Three"), d.user("Four")];
        for (removed, added, appended) in [
            (count - 2..count, vec![], vec![]),
            (first..count - 3, vec![], more.clone()),
            (count - 4..count - 2, vec![], more),
            (first..count, vec![d.user("A summary.")], vec![]),
        ] {
            let (mut after, path): (Value, _) =
                (before.clone(), format!("{key}[{}]", removed.start));
            let messages = after[key].as_array_mut().unwrap();
            messages.splice(removed, added);
            messages.extend(appended);
            assert_break(api, &before, &after, Cause::Truncated, &path);
        }
    }
}

#[test]
fn an_empty_list_counts_in_free_form_json() {
    for (api, schema) in APIS.into_iter().zip(SCHEMAS) {
        let body = conversation(api).1.to_string();
        let with = |fields: &str| body.replace(r#""type":"object""#, fields);
        let before = with(r#""required":[],"type":"object""#);
        assert_break(api, &before, &with(r#""type":"object","required":[]"#), Cause::Order, schema);
        assert_break(api, &before, &body, Cause::Tools, &format!("{schema}.required"));
        assert_break(
            api,
            &with(r#""enum":[[1],[]]"#),
            &with(r#""enum":[[1]]"#),
            Cause::Tools,
            &format!("{schema}.enum[1]"),
        );
    }
}

#[test]
fn free_form_json_does_not_grow_in_the_last_message() {
    let body =
        |response| json!({"contents": [{"parts": [{"functionResponse": {"response": response}}]}]});
    let before = body(json!({"rows": [1]}));
    for (after, place) in
        [(json!({"rows": [1, 2]}), "rows[1]"), (json!({"errors": ["x"], "rows": [1]}), "errors")]
    {
        assert_break(
            Gemini,
            &before,
            &body(after),
            Cause::Text,
            &format!("contents[0].parts[0].functionResponse.response.{place}"),
        );
    }
}

#[test]
fn an_earlier_change_is_named_before_a_shorter_history() {
    let d = Dialect(OpenAiChat);
    let told = d.user(&format!("{}\n\nHi", context("git", "clean")));
    let before =
        json!({"messages": [d.message("system", "In /a"), told, d.reply("Hello"), d.user("More")]});
    let after = |system, user| json!({"messages": [d.message("system", system), user]});
    assert_break(OpenAiChat, &before, &after("In /b", told), Cause::Text, "messages[0].content");
    assert_break(
        OpenAiChat,
        &before,
        &after("In /a", d.user("Hi")),
        Cause::BlockDropped,
        "messages[1].content",
    );
    assert_break(
        OpenAiResponses,
        &json!({"input": "Hi"}),
        &json!({"input": "Ho"}),
        Cause::Text,
        "input",
    );
}

#[test]
fn blocks_ahead_of_words_that_have_had_an_answer_are_a_break() {
    for api in APIS {
        let (d, told) = (Dialect(api), format!("{}\n\nHi", context("today", "Sunday")));
        let body = |first: &str, rest: &[Value]| {
            json!({d.messages(): ([&[d.user(first)], rest].concat())}).to_string()
        };
        let (reply, thinking) = ([d.reply("Hello")], d.calls(&[]));
        assert_eq!(
            find_break(api, &body("Hi", &reply), &body(&told, &reply)),
            Ok(None),
            "a prefill is no answer"
        );
        for (before, after) in [(&[][..], &reply[..]), (&thinking, &thinking)] {
            assert!(
                find_break(api, &body("Hi", before), &body(&told, after)).unwrap().is_some(),
                "{api:?}"
            );
        }
    }
}

#[test]
fn an_empty_previous_response_id_continues_nothing() {
    let body = |words| json!({"previous_response_id": "", "input": words});
    assert_break(OpenAiResponses, &body("Hi"), &body("Ho"), Cause::Text, "input");
}

#[test]
fn a_property_named_headers_is_content() {
    for api in APIS {
        let before = conversation(api).1.to_string().replace("file", "headers");
        for (from, to) in
            [(r#""headers":{"type":"string"}"#, r#""headers":{"type":"object"}"#), ("a.rs", "b.rs")]
        {
            assert!(
                find_break(api, &before, &before.replace(from, to)).unwrap().is_some(),
                "{api:?}"
            );
        }
    }
    let mut after = conversation(Bedrock).1;
    after["additionalModelRequestFields"] = json!({"tools": [{"name": "bash"}]});
    assert_break(
        Bedrock,
        &conversation(Bedrock).1,
        &after,
        Cause::Tools,
        "additionalModelRequestFields.tools",
    );
}
