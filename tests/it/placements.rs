//! The date in each placement, and the faults that harnesses report in the field.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dateline::{
    Clock, Content, ContextProvider, DateStyle, FixedClock, Moment, Placement, PromptBuilder,
    Scope, Section, Session,
};

use crate::support::{
    Chat, DAY, NOTE, SATURDAY, SUNDAY, at, clock, context, instructions, north, saturday_block,
    sunday_block, zone,
};

#[test]
fn midnight_only_appends() {
    let clock = clock();
    let mut chat = Chat::new(north(&clock));
    let before = chat.say("Hi");
    let sent = chat.texts[0].clone();
    clock.advance(Duration::from_secs(120));
    let after = chat.say("And now?");
    assert_eq!(after.system(), before.system());
    assert_eq!(chat.texts, [sent, format!("{}\n\nAnd now?", sunday_block())]);
}

#[test]
fn a_resumed_conversation_is_told_the_day_once() {
    for (begun, resumed, told) in [
        ("2026-08-29T10:00Z", "2026-08-31T10:00Z", "2026-08-31 (Monday)"),
        ("2026-05-20T10:00Z", "2026-05-30T10:00Z", "2026-05-30 (Saturday)"),
        (
            "2010-11-07T02:30:30Z[America/St_Johns]",
            "2010-11-07T02:31Z[America/St_Johns]",
            "2010-11-06",
        ),
    ] {
        let clock = FixedClock::new(at(begun));
        let mut chat = Chat::new(north(&clock));
        let _ = chat.say("Hi");
        chat.reload();
        clock.set(at(resumed));
        assert!(chat.news().unwrap().contains(told));
        assert_eq!(chat.news(), None);
    }
}

#[test]
fn the_date_is_told_again_when_the_history_loses_it() {
    let mut chat = Chat::new(north(&clock()));
    let _ = chat.say("Hi");
    let _ = chat.say("More");
    chat.texts.remove(0);
    assert_eq!(chat.news(), Some(context("today", SATURDAY)));
    chat.texts = vec!["A summary.".into()];
    assert_eq!(chat.news(), Some(context("today", SATURDAY)));
}

#[test]
fn the_day_is_the_users_in_sub_agents_too() {
    let prompt = north(&FixedClock::new(at("2026-06-05T04:20Z"))).build().unwrap();
    for (name, day) in
        [("America/Los_Angeles", "2026-06-04 (Thursday)"), ("Asia/Tokyo", "2026-06-05 (Friday)")]
    {
        let mut parent = Session::new().with_zone(zone(name));
        assert!(prompt.render(&mut parent, ["Hi"]).unwrap().turn().unwrap().contains(day));
        let child = prompt.render(&mut parent.child("researcher"), [""; 0]).unwrap();
        assert!(child.turn().unwrap().contains(day));
        assert_eq!(child.now().zone(), &zone(name));
    }
}

#[test]
fn a_static_prefix_holds_the_date_for_every_role_and_budget() {
    let clock = clock();
    let prompt = north(&clock)
        .section(Section::date(DateStyle::Iso).placement(Placement::Prefix))
        .instructions("project", "Run the tests.")
        .section(Section::instructions("tips", "Keep diffs small.").optional(1))
        .build()
        .unwrap();
    for (now, line) in [
        ("2026-10-16T22:00:00Z", SATURDAY),
        ("2026-10-17T21:59:59Z", SATURDAY),
        ("2026-10-17T22:00:00Z", SUNDAY),
    ] {
        clock.set(at(now).in_zone(zone("Europe/Berlin")));
        let required = format!("You are North.\n\n{line}\n\nRun the tests.");
        for role in ["coder", "reviewer"] {
            for (spare, tips) in [(0, ""), (18, ""), (19, "\n\nKeep diffs small.")] {
                let mut session =
                    Session::new().with_agent(role).with_budget(required.len() + spare);
                assert_eq!(prompt.one_shot(&session).unwrap(), format!("{required}{tips}"));
                let rendered = prompt.render(&mut session, ["Hi"]).unwrap();
                assert_eq!(
                    (rendered.system(), rendered.turn()),
                    (&*format!("{required}{tips}"), None)
                );
            }
        }
    }
}

#[test]
fn a_date_in_the_prefix_still_corrects_a_stale_block() {
    let date = Section::date(DateStyle::Iso).placement(Placement::Prefix);
    let mut chat = Chat::new(north(&clock()).section(date));
    assert_eq!(chat.say(&context("today", SUNDAY)).turn(), Some(&*saturday_block()));
    assert_eq!(chat.news(), None);
}

#[test]
fn a_pinned_date_stays_and_is_followed_by_blocks() {
    let clock = clock();
    let date = Section::date(DateStyle::Iso).placement(Placement::Pinned);
    let mut chat = Chat::new(north(&clock).section(date));
    let prefix = format!("You are North.\n\n{NOTE}\n\n{}", context("today", SATURDAY));
    assert_eq!(
        chat.say("Hi").to_string(),
        format!("--- system ---\n{prefix}\n--- turn ---\n(nothing new)")
    );
    clock.advance(DAY / 2);
    let next = chat.say("Hi");
    assert_eq!((next.system(), next.turn()), (&*prefix, Some(&*sunday_block())));
}

#[test]
fn turn_context_is_told_only_when_it_says_something_new() {
    let clock = clock();
    let team =
        Section::instructions("team", "Escalate.").agents(["a", "b"]).placement(Placement::Turn);
    let mut chat =
        Chat::new(north(&clock).section(Section::date(DateStyle::WithTime)).section(team));
    let time = context("today", "It's Saturday, 17 October 2026, 23:59 (Europe/Berlin).");
    assert_eq!(chat.news(), Some(time), "a session with no agent is in no team");
    chat.session.set_agent("a");
    assert_eq!(chat.news(), Some(instructions("team", "Escalate.")));
    chat.session.set_agent("b");
    clock.advance(Duration::from_secs(59));
    assert_eq!(chat.news(), None);
    chat.session.set_agent("c");
    clock.advance(Duration::from_secs(1));
    let time = context("today", "It's Sunday, 18 October 2026, 00:00 (Europe/Berlin).");
    let rendered = chat.say("Hi");
    assert_eq!(
        rendered.turn().unwrap(),
        format!("{time}\n{}", instructions("team", "(no longer applies)"))
    );
    assert_eq!(rendered.system(), format!("You are North.\n\n{NOTE}"));
}

#[test]
fn one_provider_serves_sessions_in_their_own_zones() {
    struct Place;
    impl ContextProvider for Place {
        fn provide(&self, scope: &Scope<'_>) -> Content {
            format!("Plan for {}.", scope.now().zone()).into()
        }
    }
    let prompt = PromptBuilder::new(FixedClock::new(at("2026-10-22T20:00Z")))
        .separator("\n")
        .section(Section::instructions("place", Arc::new(Place)).placement(Placement::Prefix))
        .section(Section::date(DateStyle::Long).placement(Placement::Prefix))
        .build()
        .unwrap();
    std::thread::scope(|threads| {
        for (name, day) in [("Europe/Amsterdam", "Thursday 22"), ("Asia/Tokyo", "Friday 23")] {
            let prompt = &prompt;
            threads.spawn(move || {
                let rendered =
                    prompt.render(&mut Session::new().with_zone(zone(name)), ["Hi"]).unwrap();
                assert_eq!(
                    rendered.system(),
                    format!("Plan for {name}.\nToday is {day} October 2026.")
                );
                assert_eq!(rendered.turn(), None);
            });
        }
    });
}

#[test]
fn a_render_reads_the_clock_once() {
    struct Counting(AtomicUsize);
    impl Clock for Counting {
        fn now(&self) -> Moment {
            self.0.fetch_add(1, Ordering::Relaxed);
            clock().now()
        }
    }
    let counting = Arc::new(Counting(AtomicUsize::new(0)));
    let boxed: Box<dyn Clock> = Box::new(counting.clone());
    let _ = Chat::new(PromptBuilder::new(boxed).section(Section::calendar())).say("Hi");
    assert_eq!(counting.0.load(Ordering::Relaxed), 1);
}

#[test]
fn only_another_date_is_said_in_words() {
    let clock = clock();
    let mut chat = Chat::new(north(&clock));
    let _ = chat.say("Hi");
    clock.advance(DAY / 2);
    assert_eq!(chat.news(), Some(sunday_block()));
    assert_eq!(chat.news(), None, "both forms are the same value");
    chat.session.set_zone(zone("UTC"));
    let in_utc = "Current date: 2026-10-18 (Sunday), local time zone UTC (UTC+00:00).";
    assert_eq!(chat.news(), Some(context("today", in_utc)));
}

#[test]
fn the_dates_wording_can_follow_the_session_and_has_no_last_value() {
    let clock = clock();
    let date = Section::date_from(|scope: &Scope| match (scope.get("language"), scope.now()) {
        (Some("de"), now) => {
            format!("Heute ist der {}.{}.{}.", now.day(), now.month(), now.year()).into()
        }
        _ => Content::Unavailable,
    });
    let mut chat = Chat::new(north(&clock).section(date));
    chat.session.set("language", "de");
    assert_eq!(chat.news(), Some(context("today", "Heute ist der 17.10.2026.")));
    chat.session.remove("language");
    clock.advance(DAY / 2);
    let rendered = chat.say("Hi");
    assert_eq!(
        (rendered.turn(), rendered.unavailable()),
        (Some(&*sunday_block()), &["today".to_owned()][..])
    );
}
