//! Renders, and the text operations around them.

use std::hint::black_box;

use dateline::{
    Content, DateStyle, FromSession, Placement, Prompt, PromptBuilder, Rendered, Section, Session,
    SystemClock,
};

use crate::corpus::{CODE, KINDS, PROSE, texts};
use crate::race::Race;
use crate::time::ISO;

const ZONE: &str = "Europe/Berlin";
const USUAL: &str = "`format!`, `join`, chrono-tz";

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

/// A later turn of a conversation: the session is pinned, and the history holds the blocks.
fn later_turns(prompt: &Prompt, mut session: Session) -> impl FnMut() -> Rendered {
    let mut first = String::from("Hello");
    prompt.render(&mut session, [&first]).unwrap().add_to(&mut first);
    move || prompt.render(&mut session, [&first, "And now?"]).unwrap()
}

fn renders(race: &Race) {
    for count in [1, 12, 200] {
        let sections = texts(PROSE, count, 500);
        let versus = |what: &str, ours: &mut dyn FnMut() -> Rendered| {
            race.versus(&format!("render {count} × 500 B, {what}"), ours, USUAL, || {
                usual(black_box(&sections))
            });
        };
        let default = prompt(&sections, Placement::Turn, |section| section);
        versus("first turn", &mut || default.render(&mut Session::new(), ["Hello"]).unwrap());
        for date in [Placement::Turn, Placement::Pinned, Placement::Prefix] {
            let prompt = prompt(&sections, date, |section| section);
            versus(&format!("date in `{date:?}`"), &mut later_turns(&prompt, Session::new()));
        }
        let optional = prompt(&sections, Placement::Turn, |section| section.optional(1));
        versus(
            "half shed",
            &mut later_turns(&optional, Session::new().with_budget(200 + count * 250)),
        );

        let mut session = Session::new();
        session.set(
            "files",
            Content::items(sections.iter().enumerate().map(|(i, text)| (i.to_string(), text))),
        );
        let items = builder().instructions("files", FromSession).build().unwrap();
        versus("as items", &mut later_turns(&items, session));
    }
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
    let mut session = Session::new();
    let rendered = prompt.render(&mut session, [""]).unwrap();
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
            || prompt.strip(&session, &sent),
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
