//! A new release of a prompt meets a running conversation.

use dateline::{
    Content, FromSession, Placement, PromptBuilder, Scope, Section, Session, SharedSession,
};

use crate::support::{Chat, RETRACTED, clock, context, instructions, north};

fn pinned(name: &str, source: impl Into<Content>) -> Section {
    Section::instructions(name, source.into()).placement(Placement::Pinned)
}

fn release(sections: impl IntoIterator<Item = Section>) -> PromptBuilder {
    sections.into_iter().fold(north(&clock()), PromptBuilder::section)
}

#[test]
fn changes_to_pinned_and_turn_sections_are_told_in_blocks() {
    let (style, tone) = (|| pinned("style", "Be brief."), || pinned("tone", "Be kind."));
    let computed = Section::instructions("mode", |_: &Scope| "Plan.");
    let no_tone = instructions("tone", RETRACTED);
    for (sections, expected) in [
        (vec![tone(), style()], vec![]),
        (vec![style(), tone().placement(Placement::Turn)], vec![]),
        (vec![style()], vec![no_tone.clone()]),
        (vec![style(), pinned("tone", Content::Absent)], vec![no_tone.clone()]),
        (
            vec![style(), pinned("manner", "Be kind.")],
            vec![instructions("manner", "Be kind."), no_tone],
        ),
        (vec![style(), pinned("tone", "Be firm.")], vec![instructions("tone", "Be firm.")]),
        (vec![style(), Section::context("tone", "Be kind.")], vec![context("tone", "Be kind.")]),
        (vec![computed, style(), tone()], vec![instructions("mode", "Plan.")]),
    ] {
        let mut chat = Chat::new(release([style(), tone()]));
        let before = chat.say("Hi");
        chat.reload();
        chat.prompt = release(sections).build().unwrap();
        let after = chat.say("More");
        assert_eq!((after.system_parts(), after.rewrote()), (before.system_parts(), false));
        assert_eq!(after.turn().unwrap_or_default(), expected.join("\n"));
        assert_eq!(chat.news(), None);
    }
}

#[test]
fn a_removed_section_is_retracted_once_and_still_stripped() {
    let mut chat =
        Chat::new(north(&clock()).context("crm", FromSession).context("files", FromSession));
    chat.session.set("crm", "Internal: slow payer");
    chat.session.set_item("files", "a.rs", "fn main");
    let _ = chat.say("Hi");
    chat.prompt = north(&clock()).build().unwrap();
    assert_eq!(
        chat.news(),
        Some([context("crm", RETRACTED), context("files/a.rs", RETRACTED)].join("\n"))
    );
    assert_eq!(chat.news(), None);
    chat.reload();
    let shown: Vec<_> =
        chat.texts.iter().map(|text| chat.prompt.strip(&chat.session, text)).collect();
    assert_eq!(shown, ["Hi", "Go on.", "Go on."]);
}

#[test]
fn a_change_to_the_prefix_itself_takes_effect_at_once() {
    for next in [
        north(&clock()).instructions("more", "Cite."),
        north(&clock()).note("Trust the last."),
        north(&clock()).separator("\n"),
        PromptBuilder::new(clock()).instructions("identity", "You are South."),
    ] {
        let mut chat = Chat::new(north(&clock()));
        let _ = chat.say("Hi");
        let fresh = Chat::new(next.clone()).say("Hi");
        chat.prompt = next.build().unwrap();
        let after = chat.say("More");
        assert_eq!((after.system(), after.rewrote()), (fresh.system(), true));
        assert!(!chat.retry().rewrote());
    }
}

#[test]
fn tags_in_bare_instructions_are_not_taken_for_pins() {
    let example = format!("Blocks look like this:\n{}", context("git", "clean"));
    let mut chat =
        Chat::new(north(&clock()).instructions("guide", example).context("git", FromSession));
    let _ = chat.say("Hi");
    assert_eq!(chat.news(), None);
    chat.session.set("git", "clean");
    assert_eq!(chat.news(), Some(context("git", "clean")));
}

#[test]
fn a_shared_session_keeps_its_prefix_until_the_next_turn() {
    let mode = Section::instructions("mode", FromSession).placement(Placement::Prefix);
    let shared = SharedSession::new(release([mode]).build().unwrap(), Session::new());
    shared.update(|session| session.set("mode", "Plan."));
    let mut first = String::from("Hi");
    assert!(!shared.start_turn([""; 0], &mut first).unwrap().rewrote());
    shared.clone().update(|session| session.set("mode", "Build."));
    assert_eq!(shared.after_result(["ok"]), Ok(None));
    let next = shared.start_turn([&first, "ok"], &mut String::from("More")).unwrap();
    assert!(next.rewrote() && next.system().ends_with("Build."));
}
