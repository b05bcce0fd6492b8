//! The layout of the prefix, and what each kind of value does.

use dateline::{Content, FromSession, Moment, Placement, PromptBuilder, Scope, Section, Session};

use crate::support::{Chat, NOTE, SATURDAY, clock, context, instructions, north};

#[test]
fn the_shared_part_is_the_leading_fixed_text_and_the_note() {
    let mut chat = Chat::new(
        north(&clock())
            .context("git", "clean")
            .instructions("blank", " \n")
            .section(Section::context("guide", "Read me.").placement(Placement::Prefix))
            .section(Section::instructions("style", "Be brief.").placement(Placement::Pinned))
            .instructions("tone", String::from("Be kind."))
            .instructions("user", |_: &Scope| "Speak Dutch.")
            .instructions("last", Content::from("Sign off.")),
    );
    let (guide, style) = (context("guide", "Read me."), instructions("style", "Be brief."));
    let shared = format!("You are North.\n\n{guide}\n\n{style}\n\nBe kind.\n\n{NOTE}");
    let rest = format!("\n\n{}\n\nSign off.", instructions("user", "Speak Dutch."));
    assert_eq!(chat.say("Hi").system_parts(), (&*shared, &*rest));
}

#[test]
fn the_note_can_be_replaced_or_dropped() {
    let system = |builder| Chat::new(builder).say("Hi").system().to_owned();
    assert_eq!(
        system(north(&clock()).note("Trust the last.")),
        "You are North.\n\nTrust the last."
    );
    assert_eq!(system(north(&clock()).note("")), "You are North.");
    assert_eq!(system(PromptBuilder::new(clock()).note("")), "");
}

#[test]
fn one_shot_joins_the_prefix_and_the_blocks() {
    let shot = |builder: PromptBuilder| builder.build().unwrap().one_shot(&Session::new()).unwrap();
    let today = context("today", SATURDAY);
    assert_eq!(shot(north(&clock())), format!("You are North.\n\n{NOTE}\n\n{today}"));
    let own_words = Section::date_with(|now: &Moment| format!("Zone: {}", now.zone()));
    assert_eq!(
        shot(PromptBuilder::new(clock()).note("").section(own_words)),
        context("today", "Zone: Europe/Berlin")
    );
}

#[test]
fn what_is_absent_is_retracted_once_if_it_was_told() {
    for absent in [Content::Absent, " \n".into(), "\u{E0041}".into(), None::<&str>.into()] {
        let mut chat = Chat::new(north(&clock()).context("git", FromSession));
        chat.session.set("git", absent.clone());
        assert_eq!(chat.news(), Some(context("today", SATURDAY)));
        chat.session.set("git", "clean");
        assert_eq!(chat.news(), Some(context("git", "clean")));
        chat.session.set("git", absent);
        assert_eq!(chat.news(), Some(context("git", "(no longer applies)")));
        assert_eq!(chat.news(), None);
    }
}

#[test]
fn pinned_instructions_change_by_a_block_until_they_are_unpinned() {
    let mut chat = Chat::new(north(&clock()).instructions("mode", FromSession));
    let pinned = |body| format!("\n\n{}", instructions("mode", body));
    chat.session.set("mode", "Plan.");
    assert_eq!(chat.say("Hi").system_parts().1, pinned("Plan."));
    for mode in ["Build.", "Plan.", "Ship."] {
        chat.session.set("mode", mode);
        let rendered = chat.say("Hi");
        assert_eq!(rendered.system_parts().1, pinned("Plan."));
        assert_eq!(rendered.turn(), Some(&*instructions("mode", mode)));
    }
    chat.session.unpin();
    chat.reload();
    let rendered = chat.say("Hi");
    assert_eq!((rendered.system_parts().1, rendered.turn()), (&*pinned("Ship."), None));
    assert!(rendered.rewrote() && !chat.say("Hi").rewrote());
}

#[test]
fn a_section_absent_at_the_first_render_stays_out_of_the_prefix() {
    let mut chat = Chat::new(
        north(&clock()).instructions("mode", |scope: &Scope| scope.get("m").map(str::to_owned)),
    );
    let first = chat.say("Hi");
    chat.session.set("m", "Plan.");
    let second = chat.say("Hi");
    assert_eq!(
        (second.system(), second.turn()),
        (first.system(), Some(&*instructions("mode", "Plan.")))
    );
}

#[test]
fn another_agent_renews_the_pins() {
    let role = |scope: &Scope| scope.agent().map(|agent| format!("You are the {agent}."));
    let mut chat = Chat::new(north(&clock()).instructions("role", role));
    for agent in ["coder", "critic"] {
        chat.session.set_agent(agent);
        assert!(
            chat.say("Hi")
                .system()
                .ends_with(&instructions("role", &format!("You are the {agent}.")))
        );
    }
    assert!(chat.texts.iter().all(|text| !text.contains("role")));
}

#[test]
fn blocks_with_other_names_are_left_alone() {
    let mut chat = Chat::new(north(&clock()));
    assert_eq!(chat.say(&context("own", "x")).turn(), Some(&*context("today", SATURDAY)));
}
