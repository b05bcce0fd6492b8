//! The stored form of a session.

use dateline::{Content, FromSession, Scope, Section, Session};

use crate::support::{Chat, clock, context, instructions, north, zone};

const VERSION_1: &str = include_str!("../data/session-v1.json");
const VERSION_2: &str = include_str!("../data/session-v2.json");

fn chat() -> Chat {
    Chat::new(north(&clock()).instructions("mode", FromSession).context("git", FromSession))
}

#[test]
fn a_session_is_stored_as_version_2() {
    let role = |scope: &Scope| scope.get("mode").map(|mode| format!("Mode: {mode}"));
    let builder = north(&clock()).instructions("mode", FromSession).context("role", role);
    let mut chat = Chat::new(builder.section(Section::time()));
    chat.session =
        Session::new().with_agent("north").with_zone(zone("Asia/Tokyo")).with_budget(4000);
    chat.session.set("mode", "Plan.");
    let _ = chat.say("Hi");
    chat.session.set("mode", "Build.");
    chat.session.remove("git");
    chat.session.set("crm", Content::Unavailable);
    chat.session.set_item("rules", "AGENTS.md", "Run the tests.");
    chat.session.notify("a.rs changed.");
    assert_eq!(serde_json::to_string_pretty(&chat.session).unwrap() + "\n", VERSION_2);
    assert_eq!(serde_json::from_str::<Session>(VERSION_2).unwrap(), chat.session);
}

#[test]
fn a_stored_version_1_session_carries_on() {
    let mut chat = chat();
    chat.session = serde_json::from_str(VERSION_1).unwrap();
    chat.texts.push("Hi".into());
    let rendered = chat.say(&context("git", "clean"));
    assert!(!rendered.rewrote());
    assert!(rendered.system().ends_with(&instructions("mode", "Plan.")));
    let news = [
        context("today", "Current date: 2026-10-18 (Sunday), local time zone JST (UTC+09:00)."),
        instructions("mode", "Build."),
        context("git", "(no longer applies)"),
    ];
    assert_eq!(rendered.turn().unwrap(), news.join("\n"));
}

#[test]
fn a_version_1_pin_is_no_last_value() {
    let mut session: Session =
        serde_json::from_str(&VERSION_1.replace(r#""mode": "Build.""#, r#""other": "x""#)).unwrap();
    let message = chat().prompt.render(&mut session, ["Hi", "More"]).unwrap_err().to_string();
    assert!(message.contains("\"mode\" are unavailable"), "{message}");
}

#[test]
fn a_session_that_cannot_be_read_whole_is_refused() {
    for (stored, expected) in [
        (r#"{"version": 3}"#.into(), "has version 3"),
        ("{}".into(), "`version`"),
        (VERSION_1.replace("zone", "zome"), "unknown field `zome`"),
        (VERSION_2.replace("\"shared\"", "\"Shared\""), "unknown field `Shared`"),
        (VERSION_2.replace("\"start\": \"", "\"start\": \"x"), "not hexadecimal"),
    ] {
        let message = serde_json::from_str::<Session>(&stored).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
#[cfg(feature = "wire")]
fn a_conversation_stored_by_release_0_1_goes_on_unchanged() {
    use dateline::wire::{Api, Wire};
    use dateline::{FixedClock, Placement};
    use serde_json::{Value, json};

    let stored: Value = serde_json::from_str(include_str!("../data/conversation-v1.json")).unwrap();
    let prompt = north(&FixedClock::at("2026-10-18T09:00Z").unwrap())
        .section(Section::instructions("style", "Be brief.").placement(Placement::Pinned))
        .instructions("mode", FromSession)
        .instructions("role", |scope: &Scope| {
            scope.agent().map(|agent| format!("Act as the {agent}."))
        })
        .section(Section::instructions("tips", FromSession).optional(1))
        .context("crm", FromSession)
        .section(Section::context("git", FromSession).max_bytes(24))
        .build()
        .unwrap();
    let mut session: Session = serde_json::from_value(stored["session"].clone()).unwrap();
    let mut history = stored["history"].as_array().unwrap().clone();
    let params = json!({"model": "claude-opus-5-5", "max_tokens": 64});
    for _ in 0..2 {
        session = serde_json::from_value(json!(session)).unwrap();
        history.extend([
            json!({"role": "assistant", "content": "Yes?"}),
            json!({"role": "user", "content": "More"}),
        ]);
        let request = Wire::new(Api::Anthropic)
            .request(&prompt, &mut session, &mut history, &params)
            .unwrap();
        assert_eq!(request.rendered().system(), stored["system"]);
        assert_eq!((request.rendered().turn(), request.rendered().rewrote()), (None, false));
        assert!(json!(request).to_string().contains("c2ln"), "its thinking is still sent");
    }
}

#[test]
fn saving_and_loading_changes_no_request() {
    let [kept, reloaded] = [false, true].map(|reload| {
        let mut chat = chat();
        chat.session.set("mode", "Plan.");
        let _ = chat.say("One");
        chat.session.set("mode", "Build.");
        if reload {
            chat.reload();
        }
        (chat.say("Two").to_string(), chat.texts)
    });
    assert_eq!(kept, reloaded);
}
