//! A refused request names its culprit and changes nothing.

use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

#[track_caller]
fn assert_refused(mut talk: Talk, history: &[Value], expected: &str) {
    let (session, mut copy) = (talk.session.clone(), history.to_vec());
    let error =
        talk.wire.request(&talk.prompt, &mut talk.session, &mut copy, &talk.params).unwrap_err();
    assert!(error.to_string().contains(expected), "{:?}: {error}", talk.dialect);
    assert_eq!((talk.session, &copy[..]), (session, history));
}

#[test]
fn a_bad_history_is_refused() {
    for api in APIS {
        let d = Dialect(api);
        assert_refused(Talk::new(api), &[], "history is empty");
        assert_refused(
            Talk::new(api),
            &[d.message("system", "Be brief."), d.user("Hi")],
            "history[0]",
        );
        let foreign =
            Dialect(if matches!(api, Bedrock | Gemini) { Anthropic } else { Bedrock }).user("Hi");
        let shapeless =
            [json!("Hi"), json!({"role": "user"}), json!({"role": "user", d.content(): [7]})];
        for message in shapeless.into_iter().chain([d.message("robot", "Hi"), foreign]) {
            assert_refused(Talk::new(api), &[d.user("Hi"), message], "history[1] does not fit");
        }
        let mut talk = Talk::new(api);
        talk.session = talk.session.with_budget(1);
        assert_refused(talk, &[d.user("Hi")], "the budget is 1");
    }
}

#[test]
fn params_that_clash_are_refused() {
    for (api, key, remedy) in [
        (Anthropic, "system", "PromptBuilder::instructions"),
        (Bedrock, "system", "PromptBuilder::instructions"),
        (OpenAiChat, "system", "PromptBuilder::instructions"),
        (OpenAiResponses, "instructions", "PromptBuilder::instructions"),
        (Gemini, "systemInstruction", "PromptBuilder::instructions"),
        (Gemini, "system_instruction", "PromptBuilder::instructions"),
        (OpenAiChat, "messages", "as the history"),
        (OpenAiResponses, "input", "as the history"),
        (Gemini, "contents", "as the history"),
        (OpenAiResponses, "previous_response_id", "Prompt::render"),
        (OpenAiResponses, "conversation", "Prompt::render"),
        (Gemini, "cachedContent", "Prompt::render"),
    ] {
        for expected in [&format!("params.{key} "), remedy] {
            let talk = Talk { params: json!({key: ["x"]}), ..Talk::new(api) };
            assert_refused(talk, &[Dialect(api).user("Hi")], expected);
        }
    }
    let talk = Talk { params: json!([]), ..Talk::new(Gemini) };
    assert_refused(talk, &[Dialect(Gemini).user("Hi")], "not a JSON object");
}

#[test]
fn a_continued_thread_is_server_held_history() {
    let talk = Talk { params: json!({"thread": {"type": "continue"}}), ..Talk::new(Anthropic) };
    assert_refused(talk, &[Dialect(Anthropic).user("Hi")], "params.thread refers to history");
}
