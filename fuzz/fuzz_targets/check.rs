//! Any two bodies give a verdict or an error, and skipping their shared bytes changes neither.
#![no_main]

use dateline::check::{find_break, find_marker_fault};
use dateline::wire::Api::{Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};

libfuzzer_sys::fuzz_target!(|input: &str| {
    // `head|old|new|tail` makes bodies that have much in common.
    let [head, old, new, tail] = input.splitn(4, '|').collect::<Vec<_>>()[..] else { return };
    let (before, after) = ([head, old, tail].concat(), [head, new, tail].concat());
    for api in [Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses] {
        let found = find_break(api, &before, &after);
        let readable = [&before, &after].map(|body| find_marker_fault(api, body).is_ok());
        assert_eq!(found.is_ok(), readable == [true, true]);
        let Ok(found) = found else { continue };
        assert_eq!(find_break(api, &before, &before), Ok(None));
        assert!(
            found
                .iter()
                .all(|found| (0.0..=1.0).contains(&found.lost()) && found.to_string().len() > 1)
        );
        // Written again with other spacing, it has no bytes left to skip.
        let spaced = after.replace("{\"", "{ \"").replace("\":", "\" :");
        let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        if value(&spaced) == value(&after) {
            assert_eq!(find_break(api, &before, &spaced), Ok(found));
        }
    }
});
