//! One seeded random edit to a valid conversation is found where it was made.

use dateline::check::find_break;
use dateline::wire::{Markers, Wire};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::check::conversation;
use crate::wire::dialect::APIS;
use crate::wire::talk::leaves;

/// `/messages/1/content` as `messages[1].content`.
fn path(pointer: &str) -> String {
    let step = |step: &str| {
        if step.parse::<usize>().is_ok() { format!("[{step}]") } else { format!(".{step}") }
    };
    pointer.split('/').skip(1).map(step).collect::<String>()[1..].to_owned()
}

#[test]
fn a_random_edit_is_found_at_its_place() {
    let mut rng = Rng::with_seed(4);
    for api in APIS.into_iter().cycle().take(1_000) {
        let (mut talk, _) = conversation(api);
        talk.wire = Wire::new(api).markers([Markers::Off, Markers::Short][rng.usize(..2)]);
        let before = talk.body([]);
        let mut places = leaves(&before, "");
        // Markers and limits are harmless, and another role or type may not be valid.
        let spared = ["/role", "/type", "/mode", "/max_tokens"];
        places.retain(|(pointer, leaf)| {
            !leaf.is_null() && !spared.iter().any(|end| pointer.ends_with(end))
        });
        let (pointer, leaf) = rng.choice(&places).unwrap();

        let (mut after, mut offset) = (before.clone(), None);
        *after.pointer_mut(pointer).unwrap() = match leaf.as_str() {
            Some(text) => {
                let at = rng.usize(..text.len());
                offset = Some(at);
                json!(format!("{}§{}", &text[..at], &text[at + rng.usize(..2)..]))
            }
            None => json!(99),
        };
        if rng.bool() {
            let messages: &mut Vec<Value> = after[talk.dialect.messages()].as_array_mut().unwrap();
            messages.extend([talk.dialect.reply("Hello"), talk.dialect.user("More")]);
        }
        let after = if rng.bool() { after.to_string() } else { format!("{after:#}") };
        let found = find_break(api, &before.to_string(), &after).unwrap().expect(pointer);
        assert_eq!((found.path(), found.offset()), (&*path(pointer), offset), "{found}");
    }
}
