//! A real cache as a judge. It needs a server, so it is opt-in:
//!
//! `scripts/with_llama.sh one-layer cargo test -p dateline-live -- --ignored`

#[path = "../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the library's tests use the rest")]
mod dialect;

use std::time::Duration;

use dateline::wire::Api::{Anthropic, OpenAiChat, OpenAiResponses};
use dateline::wire::{Store, Wire};
use dateline::{FixedClock, PromptBuilder, Session};
use serde_json::{Value, json};

use crate::dialect::Dialect;

#[test]
#[ignore = "needs DATELINE_LLAMA_URL; run it through scripts/with_llama.sh"]
fn a_real_cache_holds_across_midnight() {
    let base = std::env::var("DATELINE_LLAMA_URL").expect("DATELINE_LLAMA_URL is set");
    let endpoints = [
        (OpenAiChat, "chat/completions", "max_tokens"),
        (Anthropic, "messages", "max_tokens"),
        (OpenAiResponses, "responses", "max_output_tokens"),
    ];
    for (api, path, limit) in endpoints {
        for store in [Store::History, Store::Session] {
            let clock = FixedClock::at("2026-10-17T23:59:00+02:00[Europe/Berlin]").unwrap();
            let prompt = PromptBuilder::new(clock.clone())
                .instructions("identity", "You are North.")
                .build()
                .unwrap();
            let (wire, d, params) =
                (Wire::new(api).store(store), Dialect(api), json!({"model": "local", limit: 1}));
            let post = |body: &str| {
                let response = ureq::post(format!("{base}/v1/{path}"))
                    .content_type("application/json")
                    .send(body);
                wire.usage(&response.unwrap().body_mut().read_json::<Value>().unwrap()).unwrap()
            };
            let (mut session, mut history, mut body, mut earlier) =
                (Session::new(), vec![d.user("Hi")], String::new(), 0);
            for turn in 0..5 {
                body = json!(wire.request(&prompt, &mut session, &mut history, &params).unwrap())
                    .to_string();
                let usage = post(&body);
                println!("{api}, {store:?}, turn {turn}: {usage:?}");
                assert_eq!(body.contains("2026-10-18"), turn >= 3);
                assert!(
                    usage.cached >= earlier && usage.cached < usage.prompt,
                    "{earlier}, then {usage:?}"
                );
                earlier = usage.prompt;
                history.extend([d.reply("Hello."), d.user("Tell me more.")]);
                clock.advance(Duration::from_secs(20));
            }
            assert_eq!(json!(history).to_string().contains("<context"), store == Store::History);
            // The counts can tell a miss.
            assert!(post(&body.replace("You are North", "You are South")).cached < 16);
        }
    }
}
