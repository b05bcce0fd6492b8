//! Bad input names its culprit and remedy, and changes nothing.

use dateline::{DateStyle, FromSession, Moment, Placement, PromptBuilder, Section, Session};

use crate::support::{Chat, clock, north};

fn oversized() -> String {
    "x".repeat((16 << 20) + 1)
}

#[test]
fn build_refuses_by_name() {
    let date = || Section::date(DateStyle::Iso).placement(Placement::Prefix);
    let long = "n".repeat(65);
    for (section, name, remedy) in [
        (Section::context("identity", "x"), "identity", "rename one"),
        (Section::context("", "x"), "", "1 to 64"),
        (Section::context("two words", "x"), "two words", "1 to 64"),
        (Section::context(&long, "x"), &long, "1 to 64"),
        (Section::context("today", "x"), "today", "Section::date_with"),
        (
            Section::date(DateStyle::WithTime).placement(Placement::Pinned),
            "today",
            "Placement::Turn",
        ),
        (
            Section::date(DateStyle::WithTime).placement(Placement::Prefix),
            "today",
            "Placement::Turn",
        ),
        (Section::context("git", "x").optional(1), "git", "Placement::Pinned"),
        (Section::time().placement(Placement::Pinned), "time", "Placement::Turn"),
        (Section::instructions("rules", "x").repeat(9), "rules", "remove repeat"),
        (Section::date_from(" "), "today", "Section::date"),
        (date().optional(1), "today", "remove optional"),
        (date().max_bytes(9), "today", "remove max_bytes"),
        (date().agents(["a"]), "today", "remove agents"),
        (Section::context("big", oversized()), "big", "16 MiB"),
    ] {
        let message = north(&clock()).section(section).build().unwrap_err().to_string();
        assert!(message.starts_with(&format!("section {name:?} ")), "{message}");
        assert!(message.contains(remedy), "{message}");
    }
    assert!(north(&clock()).section(date()).section(date()).build().is_err());
}

#[test]
fn the_longest_name_is_found_again() {
    let mut chat = Chat::new(north(&clock()).context("aZ0_.:-x".repeat(8), "x"));
    let _ = chat.say("Hi");
    assert_eq!(chat.news(), None);
}

#[test]
fn a_failed_render_leaves_the_session_as_it_was() {
    let base = || north(&clock()).instructions("pinned", |_: &dateline::Scope| "Plan.");
    let mut big = Session::new();
    big.set("big", oversized());
    let item = |section: &str, key: &str, text: String| {
        let mut session = Session::new();
        session.set_item(section, key, text);
        session.notify("Still queued.");
        session
    };
    let cases: [(PromptBuilder, Session, &str); 9] = [
        (
            base().context("files", FromSession),
            item("files", "", "x".into()),
            "key \"\" has 0 bytes",
        ),
        (
            base().context("files", FromSession),
            item("files", &"k".repeat(1025), "x".into()),
            "1025 bytes",
        ),
        (base().context("files", FromSession), item("files", "a", oversized()), "\"files/a\" has"),
        (base().context("notice", FromSession), item("notice", "1", "x".into()), "rename it"),
        (base().require_zone(), Session::new(), "Session::with_zone"),
        (base(), Session::new().with_budget(9), "the budget is 9"),
        (base().instructions("mode", FromSession), Session::new(), "\"mode\" are unavailable"),
        (
            base().section(Section::date_with(|_: &Moment| " ")),
            Session::new(),
            "\"today\" is blank",
        ),
        (base().context("big", FromSession), big, "\"big\" has 16777217 bytes"),
    ];
    for (builder, before, expected) in cases {
        let mut session = before.clone();
        let message =
            builder.build().unwrap().render(&mut session, ["Hi"]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert!(session == before);
    }
}

#[test]
fn a_text_over_the_limit_may_be_cut_to_fit() {
    let mut chat =
        Chat::new(north(&clock()).section(Section::context("big", FromSession).max_bytes(3)));
    chat.session.set("big", oversized());
    assert!(chat.news().unwrap().ends_with("\nxxx\n[cut]\n</context>"));
}

#[test]
fn an_oversized_notice_can_be_taken_back() {
    let mut chat = Chat::new(north(&clock()));
    chat.session.notify("First.");
    chat.session.notify(oversized());
    let message = chat.prompt.render(&mut chat.session, ["Hi"]).unwrap_err().to_string();
    assert!(message.starts_with("notice 2 has 16777217 bytes") && message.contains("take_notices"));
    assert!(chat.session.take_notices() == ["First.".to_owned(), oversized()]);
    assert!(!chat.news().unwrap().contains("notice"));
}
