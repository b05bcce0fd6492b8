//! Any JSON is refused with nothing changed, or gives a request that a second call repeats.
#![no_main]

use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use dateline::wire::{Markers, Wire};
use dateline::{FixedClock, Placement, PromptBuilder, Section, Session};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok((typed, params)) = serde_json::from_slice::<(Vec<Value>, Value)>(input) else { return };
    let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z").unwrap())
        .section(Section::instructions("a", "Plan.").placement(Placement::Turn))
        .build()
        .unwrap();
    for api in [Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses] {
        let wire = Wire::new(api).markers(Markers::Long);
        let (mut history, mut session) = (typed.clone(), Session::new());
        let mut send = |history: &mut Vec<Value>| {
            let request = wire.request(&prompt, &mut session, history, &params).ok()?;
            Some((request.changed(), serde_json::to_string(&request).unwrap()))
        };
        let _ = wire.usage(&params);
        let sent = send(&mut history);
        let kept = sent.as_ref().and_then(|sent| sent.0);
        assert_eq!(kept.is_none(), history == typed);
        assert_eq!(history[..kept.unwrap_or(0)], typed[..kept.unwrap_or(0)]);
        assert_eq!(send(&mut history), sent.map(|(_, body)| (None, body)));

        let mut stripped = typed.clone();
        wire.strip(&prompt, &mut stripped);
        // A message that was empty before it got blocks goes with them.
        let is_empty =
            |content: &Value| content == "" || content.as_array().is_some_and(Vec::is_empty);
        if stripped == typed
            && !typed.iter().any(|m| is_empty(&m["content"]) || is_empty(&m["parts"]))
        {
            wire.strip(&prompt, &mut history);
            assert_eq!(history, typed);
        }
    }
});
