//! For any two bodies, the check's verdict agrees with the audit and survives a change of spacing.
#![no_main]

use dateline::check::{Audit, Cause, Exchange, find_break};

#[path = "../../tests/it/wire/dialect.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod dialect;

libfuzzer_sys::fuzz_target!(|input: &str| {
    // `head|old|new|tail` makes bodies that have much in common.
    let [head, old, new, tail] = input.splitn(4, '|').collect::<Vec<_>>()[..] else { return };
    let (before, after) = ([head, old, tail].concat(), [head, new, tail].concat());
    for api in dialect::APIS {
        let Ok(found) = find_break(api, &before, &after) else { continue };

        // A place in a text is a place at which the two bodies do differ.
        if let Some(found) = &found {
            let report = found.to_string();
            let shown = |side| report.lines().find_map(|line| line.strip_prefix(side)).unwrap();
            let is_hidden = shown("  before: ").contains("(not shown)");
            assert!(
                found.offset().is_none() || is_hidden || shown("  before: ") != shown("  after:  "),
                "{report}"
            );
        }
        let spaced = after.replace("{\"", "{ \"").replace("\":", "\" :");
        let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        if value(&spaced) == value(&after) && !after.contains('\\') {
            assert_eq!(find_break(api, &after, &spaced), Ok(None));
        }

        // An unknown model's cache keeps whole prompts, so the audit has no change that the check lacks.
        let mut audit = Audit::new(api);
        let outcomes = [&before, &after].map(|body| audit.add(Exchange::new(body)).unwrap());
        let changes = outcomes[1]
            .findings
            .iter()
            .filter(|finding| (Cause::Settings..=Cause::Text).contains(&finding.cause));
        for change in changes.filter(|_| !input.contains("model")) {
            assert_eq!(
                found.as_ref().map(|found| (found.cause(), found.path())),
                Some((change.cause, &*change.path))
            );
        }
    }
});
