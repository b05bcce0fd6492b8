//! Renders, and the text operations around them.

use std::hint::black_box;
use std::thread;

use dateline::{
    DateStyle, FromSession, Placement, Prompt, PromptBuilder, Section, Session, SystemClock,
};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::corpus::{CODE, KINDS, PROSE, texts};
use crate::race::Race;
use crate::time::{ISO, formatted};

const ZONE: &str = "Europe/Berlin";
const BY_HAND: &str = "tuned `join`, jiff";

pub fn run(race: &Race) {
    renders(race);
    scans(race);
    edits(race);
}

pub fn builder() -> PromptBuilder {
    PromptBuilder::new(SystemClock::in_zone(ZONE.parse().unwrap()))
}

fn prompt(sections: &[String], date: Placement, declare: impl Fn(Section) -> Section) -> Prompt {
    let sections = sections.iter().enumerate();
    let sections = sections.map(|(i, text)| declare(Section::instructions(format!("s{i}"), text)));
    let builder = sections.fold(builder(), PromptBuilder::section);
    builder.section(Section::date(DateStyle::Iso).placement(date)).build().unwrap()
}

/// The usual way: join the sections, and format them with the date.
#[expect(clippy::disallowed_methods, reason = "the baseline reads the clock as users do")]
fn usual(sections: &[String]) -> String {
    let now = chrono::Utc::now().with_timezone(&chrono_tz::Europe::Berlin);
    format!("{}\n\n{}", sections.join("\n\n"), now.format(ISO))
}

/// The best way: one line into a buffer of the right size, and one copy of the sections.
#[expect(clippy::disallowed_methods, reason = "the baseline reads the clock as users do")]
fn by_hand(sections: &[String], zone: &TimeZone) -> String {
    let line = formatted(Timestamp::now().to_zoned_datetime(zone.clone()).strftime(ISO));
    let parts: Vec<&str> = sections.iter().chain([&line]).map(String::as_str).collect();
    parts.join("\n\n")
}

/// A later turn of a conversation: the session is pinned, and the history holds the blocks.
fn later_turns(prompt: &Prompt, mut session: Session) -> impl FnMut() -> dateline::Rendered {
    let mut first = String::from("Hello");
    prompt.render(&mut session, [&first]).unwrap().add_to(&mut first);
    move || prompt.render(&mut session, [&first, "And now?"]).unwrap()
}

fn renders(race: &Race) {
    let zone = TimeZone::get(ZONE).unwrap();
    for count in [1, 12, 200] {
        let sections = texts(PROSE, count, 500);
        let theirs = || by_hand(black_box(&sections), &zone);
        let path = |what: &str| format!("render {count} × 500 B, {what}");

        let default = prompt(&sections, Placement::Turn, |section| section);
        let mut session = Session::new();
        race.versus(
            &path("first turn"),
            || default.render(&mut session, ["Hello"]),
            BY_HAND,
            theirs,
        );
        let usually = || usual(black_box(&sections));
        race.versus(
            &path("date in `Turn`"),
            later_turns(&default, Session::new()),
            "`format!`, `join`, chrono-tz",
            usually,
        );
        for date in [Placement::Turn, Placement::Pinned, Placement::Prefix] {
            let prompt = prompt(&sections, date, |section| section);
            race.versus(
                &path(&format!("date in `{date:?}`")),
                later_turns(&prompt, Session::new()),
                BY_HAND,
                theirs,
            );
        }

        let optional = prompt(&sections, Placement::Turn, |section| section.optional(1));
        let budget = 200 + count * 250;
        let shed = || {
            let mut total = 0;
            let fit = sections.iter().take_while(|text| {
                total += text.len() + 2;
                total <= budget
            });
            by_hand(&sections[..fit.count()], &zone)
        };
        race.versus(
            &path("half shed"),
            later_turns(&optional, Session::new().with_budget(budget)),
            BY_HAND,
            shed,
        );
    }

    let sections = texts(PROSE, 12, 500);
    let (mut live, mut session) = (builder(), Session::new());
    for (i, text) in sections.iter().enumerate() {
        live = live.context(format!("s{i}"), FromSession);
        session.set(format!("s{i}"), text);
    }
    let live = live.build().unwrap();
    let wrapped = || {
        let wrap = |(i, text): (usize, &String)| {
            format!("<context name=\"s{i}\">\n{}\n</context>", text.replace("</", "&lt;/"))
        };
        by_hand(&sections.iter().enumerate().map(wrap).collect::<Vec<_>>(), &zone)
    };
    race.versus(
        "render 12 × 500 B from the session",
        later_turns(&live, session),
        BY_HAND,
        wrapped,
    );

    let shared = prompt(&sections, Placement::Turn, |section| section);
    let ours = || on_two_threads(|| later_turns(&shared, Session::new()));
    let theirs = || on_two_threads(|| || by_hand(&sections, &zone));
    race.versus("render 12 × 500 B, 2 threads × 20,000", ours, BY_HAND, theirs);
}

fn on_two_threads<T, F: FnMut() -> T>(start: impl Fn() -> F + Sync) {
    thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| crate::race::time(&mut start(), 20_000));
        }
    });
}

fn scans(race: &Race) {
    let prompt = builder().build().unwrap();
    for (name, kind) in KINDS {
        let (history, mut session) = (texts(kind, 1_000, 1_000), Session::new());
        let ours = || prompt.render(&mut session, &history);
        let path = format!("scan 1 MB of {name}");
        race.versus(&path, ours, "serde_json of it", || serde_json::to_vec(&history));
    }
}

fn edits(race: &Race) {
    let prompt = builder().build().unwrap();
    let rendered = prompt.render(&mut Session::new(), [""]).unwrap();
    let turn = rendered.turn().unwrap();
    for (size, bytes) in [("100 B", 100), ("1 MB", 1_000_000)] {
        let text = texts(CODE, 1, bytes).remove(0);
        let add = || {
            let mut text = text.clone();
            rendered.add_to(&mut text);
            text
        };
        let by_format = || format!("{turn}\n\n{}", black_box(text.clone()));
        race.versus(&format!("`add_to`, {size}"), add, "`format!`", by_format);
        let sent = add();
        race.versus(
            &format!("`strip`, {size}"),
            || prompt.strip(&sent),
            "`replace`",
            || sent.replace(turn, ""),
        );
        let by_replace = || text.replace('<', "&lt;");
        race.versus(
            &format!("`escape`, {size}"),
            || dateline::escape(&text),
            "`replace`",
            by_replace,
        );
    }
}
