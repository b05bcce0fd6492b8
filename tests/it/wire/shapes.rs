//! Each API's exact body, and its usage counts.

use dateline::PromptBuilder;
use dateline::wire::Api::{
    self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses,
};
use dateline::wire::Markers;
use serde_json::{Value, json};

use crate::support::{NOTE, SATURDAY, clock, context, instructions};
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

fn first_body(mut talk: Talk) -> Value {
    talk.params = json!({"unknown": {"kept": true}});
    let mut body = talk.body([talk.dialect.user("Hi")]);
    assert_eq!(body.as_object_mut().unwrap().remove("unknown"), Some(json!({"kept": true})));
    body
}

#[test]
fn each_api_has_its_exact_default_body() {
    let (shared, rest) =
        (format!("You are North.\n\n{NOTE}"), format!("\n\n{}", instructions("mode", "Plan.")));
    let (system, today) = (format!("{shared}{rest}"), context("today", SATURDAY));
    let hi = json!({"role": "user", "content": format!("{today}\n\nHi")});
    let marked =
        |text: &str| json!({"type": "text", "text": text, "cache_control": {"type": "ephemeral"}});
    let parts = json!([{"text": today}, {"text": "Hi"}]);
    for (api, expected) in [
        (
            Anthropic,
            json!({
                "system": [marked(&shared), marked(&rest)],
                "messages": [{"role": "user", "content": [marked(&format!("{today}\n\nHi"))]}],
            }),
        ),
        (
            Bedrock,
            json!({"system": [{"text": shared}, {"text": rest}], "messages": [{"role": "user", "content": parts}]}),
        ),
        (
            Gemini,
            json!({"systemInstruction": {"parts": [{"text": system}]}, "contents": [{"role": "user", "parts": parts}]}),
        ),
        (
            GeminiInteractions,
            json!({"system_instruction": system, "input": [
                {"type": "user_input", "content": [{"type": "text", "text": today}, {"type": "text", "text": "Hi"}]},
            ]}),
        ),
        (OpenAiChat, json!({"messages": [{"role": "system", "content": system}, hi]})),
        (OpenAiResponses, json!({"input": [{"role": "developer", "content": system}, hi]})),
    ] {
        assert_eq!(first_body(Talk::new(api)), expected);
    }
}

#[test]
fn each_api_has_its_own_marker() {
    let (chat, responses) = (
        "/messages/0/content/0/prompt_cache_breakpoint",
        "/input/0/content/0/prompt_cache_breakpoint",
    );
    for (api, pointer, short, ttl) in [
        (Anthropic, "/system/0/cache_control", json!({"type": "ephemeral"}), Some("1h")),
        (Bedrock, "/system/1/cachePoint", json!({"type": "default"}), Some("1h")),
        (OpenAiChat, chat, json!({"mode": "explicit"}), None),
        (OpenAiResponses, responses, json!({"mode": "explicit"}), Some("12h")),
    ] {
        let mut long = short.clone();
        long.as_object_mut().unwrap().extend(ttl.map(|ttl| ("ttl".into(), ttl.into())));
        assert_eq!(first_body(Talk::marked(api, Markers::Short)).pointer(pointer), Some(&short));
        let body = first_body(Talk::marked(api, Markers::Long));
        assert_eq!(body.pointer(pointer), Some(&long));
        assert!(body.to_string().matches("prompt_cache_breakpoint").count() <= 1);
    }
    assert_eq!(first_body(Talk::marked(Gemini, Markers::Long)), first_body(Talk::new(Gemini)));
}

#[test]
fn an_empty_prefix_is_left_out_and_unset_params_are_not_sent_twice() {
    for api in APIS {
        let mut talk = Talk::marked(api, Markers::Short);
        let key = talk.dialect.messages();
        let system = match api {
            Anthropic | Bedrock => "system",
            Gemini => "systemInstruction",
            OpenAiResponses => "instructions",
            GeminiInteractions => "system_instruction",
            _ => key,
        };
        talk.prompt = PromptBuilder::new(clock()).note("").build().unwrap();
        talk.params = json!({system: null, key: []});
        let sent = talk.send([talk.dialect.user("Hi")]);
        assert!(sent.starts_with(&format!("{{\"{key}\":[{{")), "{sent}");
        assert_eq!(sent.parse::<Value>().unwrap()[key].as_array().unwrap().len(), 1);
    }
}

#[test]
fn an_api_is_read_as_people_type_it() {
    let typed = [
        "Anthropic",
        " bedrock\n",
        "GEMINI",
        "openai-chat",
        "OpenAI_Responses",
        "Gemini Interactions",
    ];
    assert_eq!(typed.map(|text| text.parse::<Api>().unwrap()), APIS);
    for api in APIS {
        assert_eq!(json!(api), json!(api.to_string()));
        assert_eq!(serde_json::from_value::<Api>(json!(api)).unwrap(), api);
    }
    assert!(
        "openai"
            .parse::<Api>()
            .unwrap_err()
            .to_string()
            .contains("openai-chat or openai-responses")
    );
}

#[test]
fn a_request_allocates_nothing_per_message() {
    for api in APIS {
        let [few, many] = [2, 200].map(|rounds| {
            let (mut talk, dialect) = (Talk::marked(api, Markers::Short), Dialect(api));
            talk.send([dialect.user("Hi")]);
            for _ in 0..rounds {
                talk.send(
                    [dialect.calls(&["a", "b"]), dialect.results(&["a", "b"], Some("ok"))].concat(),
                );
            }
            let counted = allocation_counter::measure(|| {
                let request = talk.wire.request(
                    &talk.prompt,
                    &mut talk.session,
                    &mut talk.history,
                    &talk.params,
                );
                serde_json::to_writer(std::io::sink(), &request.unwrap()).unwrap();
            });
            counted.count_total
        });
        assert_eq!(few, many, "{api:?}");
    }
}
