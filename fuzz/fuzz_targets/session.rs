//! Any stored session that loads is stored again whole, and gives a request that a retry repeats.
#![no_main]

use dateline::wire::{Api, Store, Wire};
use dateline::{Content, FixedClock, FromSession, PromptBuilder, Scope, Section, Session};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|stored: &[u8]| {
    let Ok(mut session) = serde_json::from_slice::<Session>(stored) else { return };
    let reload = |session: &Session| serde_json::from_value::<Session>(json!(session)).unwrap();
    assert_eq!(reload(&session), session);

    let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z").unwrap())
        .section(Section::instructions("mode", FromSession).optional(1))
        .context("rules", FromSession)
        .context("role", |_: &Scope| Content::Unavailable)
        .section(Section::time())
        .build()
        .unwrap();
    let thinking = json!([{"type": "thinking", "thinking": "", "signature": "s"}]);
    let mut history = vec![
        json!({"role": "user", "content": "Hi"}),
        json!({"role": "assistant", "content": thinking}),
        json!({"role": "user", "content": "More"}),
    ];
    let (wire, params) =
        (Wire::new(Api::Anthropic).store(Store::Session), json!({"model": "claude-opus-5-5"}));
    let mut send = |session: &mut Session| {
        wire.request(&prompt, session, &mut history, &params).map(|request| json!(request))
    };
    let before = session.clone();
    match send(&mut session) {
        Ok(body) => assert_eq!(send(&mut reload(&session)), Ok(body)),
        Err(_) => assert_eq!(session, before),
    }
});
