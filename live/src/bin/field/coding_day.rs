//! A coding agent's day: instruction files, a mode, git status, notices and midnight.

use std::collections::BTreeMap;
use std::time::Duration;

use dateline::wire::Wire;
use dateline::{Clock, FixedClock, FromSession, PromptBuilder, Session, date_line};
use serde_json::{Value, json};

use crate::server::Server;
use crate::workload::{CHAT, PARTS, question};

const OURS: &str = "dateline";
const FLOOR: &str = "Each text once, with no tags (the floor)";
const REBUILT: &str = "The system prompt rebuilt on each change";
const REQUESTS: usize = 36;
/// Requests are three minutes apart, so midnight comes just before the 22nd.
const START: &str = "2026-10-17T22:58:00+02:00[Europe/Berlin]";

enum Event {
    File(&'static str),
    Mode(&'static str),
    Git(String),
    Notice(String),
}

/// What has happened since the request before this one.
fn events(request: usize) -> Vec<Event> {
    let part = PARTS[request % 7];
    let mut events = Vec::new();
    match request {
        0 => events
            .push(Event::Mode("Plan only. Do not edit files or run commands that change them.")),
        12 => events.push(Event::Mode("You may edit files and run the tests. Do not push.")),
        30 => events.push(Event::Mode("Review only. Report what you find, and change nothing.")),
        _ => {}
    }
    if [0, 3, 9, 16, 26].contains(&request) {
        events.push(Event::File(PARTS[request / 6 + usize::from(request > 0)]));
    }
    if [0, 14, 17, 20, 25, 29].contains(&request) {
        let changed = PARTS[..request / 5].iter().map(|part| format!(" M src/{part}.rs"));
        let lines: Vec<_> = ["On branch speed-up".to_owned()].into_iter().chain(changed).collect();
        events.push(Event::Git(lines.join("\n")));
    }
    if [8, 19, 23, 33].contains(&request) {
        events.push(Event::Notice(format!("src/{part}.rs changed on disk.")));
    }
    events
}

/// An instruction file of about 1 KB.
fn file(part: &str) -> String {
    let rule = |other: &&str| {
        format!(
            "Where the {part} calls the {other}, keep the call behind its trait, handle its errors at the boundary, and cover the change with a test in tests/{part}.rs."
        )
    };
    format!("For files in src/{part}/:\n{}", PARTS.iter().map(rule).collect::<Vec<_>>().join("\n"))
}

/// The messages added since the request before: six user turns, of five tool rounds each.
fn messages(request: usize) -> Vec<Value> {
    let part = PARTS[request % 7];
    let line = |n: usize| {
        format!(
            "src/{part}.rs:{}: let config = read_config(&path)?; // once for each item",
            17 * n + request
        )
    };
    let result = (1..=4).map(line).collect::<Vec<_>>().join("\n");
    match request {
        0 => vec![question(part)],
        _ if request.is_multiple_of(6) => vec![
            CHAT.reply("It read its configuration inside a loop. It now reads it once."),
            question(part),
        ],
        _ => [CHAT.calls(&["a"]), CHAT.results(&["a"], Some(&result))].concat(),
    }
}

fn with_dateline(instructions: &str) -> Vec<Vec<Value>> {
    let clock = FixedClock::at(START).unwrap();
    let prompt = PromptBuilder::new(clock.clone())
        .instructions("identity", instructions)
        .instructions("mode", FromSession)
        .instructions("rules", FromSession)
        .context("git", FromSession)
        .build()
        .unwrap();
    let (mut session, mut history, params) = (Session::new(), Vec::new(), json!({}));
    let request = |request| {
        for event in events(request) {
            match event {
                Event::File(part) => {
                    session.set_item("rules", format!("src/{part}/AGENTS.md"), file(part));
                }
                Event::Mode(mode) => session.set("mode", mode),
                Event::Git(status) => session.set("git", status),
                Event::Notice(text) => session.notify(text),
            }
        }
        history.extend(messages(request));
        let body =
            json!(Wire::new(CHAT.0).request(&prompt, &mut session, &mut history, &params).unwrap());
        clock.advance(Duration::from_mins(3));
        body["messages"].as_array().unwrap().clone()
    };
    (0..REQUESTS).map(request).collect()
}

/// Appends each new text to the pending message or, with `rebuild`, puts all but the notices into
/// the system prompt. There, what changes least comes first.
fn by_hand(instructions: &str, rebuild: bool) -> Vec<Vec<Value>> {
    let clock = FixedClock::at(START).unwrap();
    let (mut current, mut history) = (BTreeMap::new(), Vec::new());
    let request = |request| {
        let (mut values, mut to_append) = (vec![((0, ""), date_line(clock.now()))], Vec::new());
        for event in events(request) {
            match event {
                Event::Mode(mode) => values.push(((1, ""), mode.to_owned())),
                Event::File(part) => values.push(((2, part), file(part))),
                Event::Git(status) => values.push(((3, ""), status)),
                Event::Notice(text) => to_append.push(text),
            }
        }
        for (key, text) in values {
            if current.insert(key, text.clone()).as_ref() != Some(&text) && !rebuild {
                to_append.push(text);
            }
        }
        history.extend(messages(request));
        let pending = &mut history.last_mut().unwrap()["content"];
        to_append.insert(0, pending.as_str().unwrap().to_owned());
        *pending = to_append.join("\n").into();

        let values = current.values().filter(|_| rebuild).map(String::as_str);
        let system = [instructions].into_iter().chain(values).collect::<Vec<_>>().join("\n\n");
        clock.advance(Duration::from_mins(3));
        [&[CHAT.message("system", &system)], &history[..]].concat()
    };
    (0..REQUESTS).map(request).collect()
}

/// Prints a table, asserts the targets, and returns each strategy's tokens per request.
pub fn run(server: &Server, instructions: &str) -> Value {
    println!("\n### A coding day\n\n| Strategy | All requests |\n|---|--:|");
    let mut series = json!({});
    let strategies = [
        (FLOOR, by_hand(instructions, false)),
        (OURS, with_dateline(instructions)),
        (REBUILT, by_hand(instructions, true)),
    ];
    let [floor, ours, rebuilt] = strategies.map(|(name, requests)| {
        server.forget();
        let usages = requests.iter().map(|messages| server.usage(messages));
        let tokens: Vec<_> = usages.map(|usage| usage.prompt - usage.cached).collect();
        let total: u64 = tokens.iter().sum();
        println!("| {name} | {total} |");
        series[name] = json!(tokens);
        total
    });
    assert!(ours * 10 <= floor * 11, "over 1.1x the floor");
    assert!(ours * 3 <= rebuilt, "under 3x fewer than a rebuilt system prompt");
    series
}
