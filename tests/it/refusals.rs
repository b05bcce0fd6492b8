//! Bad input names its culprit and remedy, and changes nothing.

use dateline::{
    Content, DateStyle, FromSession, Moment, Placement, PromptBuilder, Section, Session,
};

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
    chat.say("Hi");
    assert_eq!(chat.news(), None);
}

#[test]
fn a_failed_render_leaves_the_session_as_it_was() {
    let base = || north(&clock()).instructions("pinned", |_: &dateline::Scope| "Plan.");
    let mut big = Session::new();
    big.set("big", oversized());
    let cases: [(PromptBuilder, Session, &str); 5] = [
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
fn unavailable_instructions_fail_only_when_the_model_has_none() {
    let optional = Section::instructions("tips", FromSession).optional(1);
    let mut chat = Chat::new(north(&clock()).instructions("mode", FromSession).section(optional));
    for (told, fails) in
        [(Content::from("Plan."), false), (Content::Absent, true), ("Build.".into(), false)]
    {
        chat.session.set("mode", told);
        chat.say("Hi");
        chat.session.set("mode", Content::Unavailable);
        assert_eq!(chat.prompt.render(&mut chat.session, &chat.texts).is_err(), fails);
    }
    chat.session.set_agent("other");
    assert!(chat.prompt.render(&mut chat.session, ["Hi"]).is_err(), "a pin is one agent's");
}
