//! `Store::Session`. That its requests are those of a kept history is one of the properties.

use dateline::check::assert_extends;
use dateline::wire::{Api, Store};
use serde_json::json;

use crate::support::{DAY, SATURDAY, SUNDAY};
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::talk::Talk;

/// Three turns, of which the second was told "Private." and the third the next day.
fn clean(api: Api) -> (Talk, String) {
    let (mut talk, d) = (Talk::new(api), Dialect(api));
    talk.wire = talk.wire.store(Store::Session);
    talk.send([d.user("Hi")]);
    talk.session.set("mode", "Private.");
    talk.send([d.reply("Hello"), d.user("More")]);
    talk.clock.advance(DAY / 2);
    let sent = talk.send([d.reply("Fine"), d.user("Last")]);
    talk.reload();
    (talk, sent)
}

#[test]
fn the_history_is_never_changed_and_each_request_extends_the_last() {
    for api in APIS {
        let (mut talk, before) = clean(api);
        let after = talk.send([talk.dialect.reply("Done"), talk.dialect.user("Thanks")]);
        assert_extends(api, &before, &after);
        assert!(after.contains(SATURDAY) && !json!(talk.history).to_string().contains("<context"));
        assert_eq!((talk.changed, talk.turn), (None, None));
    }
}

#[test]
fn blocks_go_back_only_into_the_same_message_of_the_same_conversation() {
    for api in APIS {
        for (edited, keeps_first) in [(0, false), (2, true)] {
            let (mut talk, _) = clean(api);
            talk.session.set("mode", "Plan.");
            talk.history[edited] = talk.dialect.user("Other words");
            let sent = talk.send([]);
            assert_eq!((sent.contains(SATURDAY), sent.contains(SUNDAY)), (keeps_first, true));
            assert!(
                !sent.contains("Private.") && !json!(talk.session).to_string().contains("Private.")
            );
        }
        let (mut talk, _) = clean(api);
        talk.history.truncate(1);
        assert!(!talk.send([]).contains(SATURDAY), "with no reply it may be another conversation");
    }
}

#[test]
fn another_spelling_is_the_same_message() {
    let d = Dialect(Api::Anthropic);
    let marked = d.user_parts(&[
        json!({"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}),
    ]);
    for [first, later] in [[marked.clone(), d.user("Hi")], [d.user("Hi"), marked]] {
        let mut talk = Talk::new(d.0);
        talk.wire = talk.wire.store(Store::Session);
        let before = talk.send([first]);
        talk.history[0] = later;
        assert_extends(d.0, &before, &talk.send([d.reply("Hello"), d.user("More")]));
    }
}

#[test]
fn going_back_to_a_kept_history_writes_the_blocks_into_it() {
    for api in APIS {
        let (mut talk, before) = clean(api);
        talk.wire = talk.wire.store(Store::History);
        assert_eq!((talk.send([]), talk.changed), (before.clone(), Some(0)));
        assert_eq!((talk.send([]), talk.changed), (before, None));
    }
}
