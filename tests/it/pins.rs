//! Pins belong to one conversation.

use dateline::{FromSession, Session};

use crate::support::{Chat, clock, context, north, zone};

/// A running conversation with Ann's account in its prefix, and Bob's in its session.
fn anns() -> Chat {
    let mut chat = Chat::new(north(&clock()).instructions("account", FromSession));
    chat.session.set("account", "Ann");
    assert!(!chat.say("Hi,\nI am back.").rewrote());
    assert!(!chat.say("More").rewrote());
    chat.session.set("account", "Bob");
    chat
}

#[test]
fn a_cloned_session_carries_no_pin_into_another_conversation() {
    let Chat { prompt, session, texts } = anns();
    for (mut session, texts, rewrote) in [
        (session.clone(), vec![], false),
        (session.clone(), vec!["Hi,\nI am back."], false),
        (session.clone(), vec!["Hello", "More"], true),
        (session.child("helper"), vec![&texts[0], "More"], false),
    ] {
        let rendered = prompt.render(&mut session, &texts).unwrap();
        assert!(rendered.system().contains("Bob"));
        assert_eq!(rendered.rewrote(), rewrote);
        assert!(!prompt.render(&mut session, &texts).unwrap().rewrote());
        assert!(!serde_json::to_string(&session).unwrap().contains("Ann"));
    }
    assert!(!prompt.one_shot(&session).unwrap().contains("Ann"));
}

#[test]
fn the_start_is_compared_without_blocks_line_ends_or_outer_space() {
    let Chat { prompt, mut session, texts } = anns();
    let blocks_alone = context("today", "1999");
    for first in [
        "Hi,\nI am back.",
        &texts[0].replace('\n', "\r\n"),
        " Hi,\nI am back.\n",
        "",
        &blocks_alone,
    ] {
        let rendered = prompt.render(&mut session, [first, "More"]).unwrap();
        assert!(rendered.system().contains("Ann") && !rendered.rewrote(), "{first:?}");
    }
    assert!(prompt.render(&mut session, ["Hello", "More"]).unwrap().rewrote());
}

#[test]
fn a_child_has_the_zone_the_budget_and_the_values_and_nothing_else() {
    let configure = |session: &mut Session| {
        *session = session.clone().with_zone(zone("Asia/Tokyo")).with_budget(900);
        session.set("account", "Bob");
        session.set_item("rules", "a", "b");
    };
    let (mut parent, mut expected) = (anns().session, Session::new().with_agent("helper"));
    parent.notify("For the parent.");
    configure(&mut parent);
    configure(&mut expected);
    assert_eq!(parent.child("helper"), expected);
}
