//! The stored form of a session.

use dateline::{FromSession, Session};

use crate::support::{Chat, clock, context, instructions, north, zone};

const VERSION_1: &str = include_str!("../data/session-v1.json");

fn chat() -> Chat {
    Chat::new(north(&clock()).instructions("mode", FromSession).context("git", FromSession))
}

#[test]
fn a_session_is_stored_as_version_1() {
    let mut chat = chat();
    chat.session =
        Session::new().with_agent("north").with_zone(zone("Asia/Tokyo")).with_budget(4000);
    chat.session.set("mode", "Plan.");
    chat.say("Hi");
    chat.session.set("mode", "Build.");
    chat.session.remove("git");
    assert_eq!(serde_json::to_string_pretty(&chat.session).unwrap() + "\n", VERSION_1);
}

#[test]
fn a_stored_version_1_session_carries_on() {
    let mut chat = chat();
    chat.session = serde_json::from_str(VERSION_1).unwrap();
    let rendered = chat.say(&context("git", "clean"));
    assert!(rendered.system().ends_with(&instructions("mode", "Plan.")));
    let news = [
        context("today", "Current date: 2026-10-18 (Sunday), local time zone JST (UTC+09:00)."),
        instructions("mode", "Build."),
        context("git", "(no longer applies)"),
    ];
    assert_eq!(rendered.turn().unwrap(), news.join("\n"));
}

#[test]
fn another_version_is_refused() {
    for (stored, expected) in [(r#"{"version": 2}"#, "has version 2"), ("{}", "`version`")] {
        let message = serde_json::from_str::<Session>(stored).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn saving_and_loading_changes_no_request() {
    let [kept, reloaded] = [false, true].map(|reload| {
        let mut chat = chat();
        chat.session.set("mode", "Plan.");
        chat.say("One");
        chat.session.set("mode", "Build.");
        if reload {
            chat.reload();
        }
        (chat.say("Two").to_string(), chat.texts)
    });
    assert_eq!(kept, reloaded);
}
