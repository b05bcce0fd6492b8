//! Shedding optional sections.

use dateline::{Error, FromSession, PromptBuilder, Section, Session};

use crate::support::{Chat, clock, instructions, north};

fn three_tips() -> PromptBuilder {
    let tip = |name: &str, priority| {
        Section::instructions(name, format!("Tip {name}.")).optional(priority)
    };
    north(&clock()).note("").section(tip("a", 1)).section(tip("b", 2)).section(tip("c", 1))
}

#[test]
fn the_lowest_priority_goes_first_then_the_last_declared() {
    let words = three_tips().measure(|text| text.split_whitespace().count());
    for (builder, budgets) in [(three_tips(), [38, 37, 29, 14]), (words, [9, 8, 6, 3])] {
        let prompt = builder.build().unwrap();
        let kept = ["\n\nTip a.\n\nTip b.\n\nTip c.", "\n\nTip a.\n\nTip b.", "\n\nTip b.", ""];
        for (count, (budget, kept)) in budgets.into_iter().zip(kept).enumerate() {
            let rendered = prompt.render(&mut Session::new().with_budget(budget), ["Hi"]).unwrap();
            assert_eq!(rendered.system_parts(), ("You are North.", kept));
            assert_eq!(rendered.shed(), &["c", "a", "b"][..count]);
        }
    }
}

#[test]
fn a_budget_too_small_gives_both_sizes() {
    let error =
        three_tips().build().unwrap().one_shot(&Session::new().with_budget(13)).unwrap_err();
    assert!(matches!(error, Error::OverBudget { needed: 14, budget: 13, .. }), "{error}");
}

#[test]
fn a_shed_section_is_absent_until_the_budget_has_room() {
    let mut chat = Chat::new(
        north(&clock()).note("").section(Section::instructions("tip", FromSession).optional(1)),
    );
    chat.session = Session::new().with_budget(14);
    chat.session.set("tip", "One.");
    assert_eq!(chat.say("Hi").shed(), ["tip"]);
    chat.session.set("tip", "Two.");
    assert_eq!(chat.news(), None);

    chat.session = chat.session.with_budget(100);
    let roomy = chat.say("Hi");
    assert!(roomy.system().ends_with(&instructions("tip", "Two.")) && roomy.rewrote());
    chat.session.set("tip", "Three.");
    assert_eq!(chat.news(), Some(instructions("tip", "Three.")));
    chat.session = chat.session.with_budget(14);
    assert_eq!(chat.news(), Some(instructions("tip", "(no longer applies)")));
}
