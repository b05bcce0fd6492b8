//! Any JSON is refused with nothing changed, or gives a request that a second call repeats.
#![no_main]

use dateline::wire::{Authority, Markers, Store, Wire};
use dateline::{FixedClock, Placement, PromptBuilder, Section, Session};
use serde_json::Value;

#[path = "../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod dialect;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok((typed, params)) = serde_json::from_slice::<(Vec<Value>, Value)>(input) else { return };
    let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z").unwrap())
        .section(Section::instructions("a", "Plan.").placement(Placement::Turn))
        .build()
        .unwrap();
    let authority = if input.len().is_multiple_of(2) { Authority::User } else { Authority::System };
    for api in dialect::APIS {
        let wire = Wire::new(api).markers(Markers::Long).authority(authority);
        let send = |wire: Wire, session: &mut Session, history: &mut Vec<Value>| {
            let request = wire.request(&prompt, session, history, &params).ok()?;
            Some((request.changed(), serde_json::to_string(&request).unwrap()))
        };
        let (mut history, mut session) = (typed.clone(), Session::new());
        let sent = send(wire, &mut session, &mut history);
        let kept = sent.as_ref().and_then(|sent| sent.0);
        assert_eq!(kept.is_none(), history == typed);
        assert_eq!(history[..kept.unwrap_or(0)], typed[..kept.unwrap_or(0)]);

        let again = sent.map(|(_, body)| (None, body));
        assert_eq!(send(wire, &mut session, &mut history), again);
        let mut clean = Session::new();
        for _ in 0..2 {
            assert_eq!(send(wire.store(Store::Session), &mut clean, &mut typed.clone()), again);
        }

        let mut stripped = typed.clone();
        wire.strip(&prompt, &session, &mut stripped);
        if stripped == typed {
            wire.strip(&prompt, &session, &mut history);
            assert_eq!(history, typed);
        }
    }
});
