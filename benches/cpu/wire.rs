//! A request and its serialization, beside serialization alone.

use dateline::wire::{Api, Store, Wire};
use dateline::{Section, Session};
use serde_json::{Value, json};

use crate::corpus::{CODE, PROSE, texts};
use crate::dialect::{APIS, Dialect};
use crate::prompt::builder;
use crate::race::Race;

/// A chat of `count` messages of 1 KB.
pub fn chat(d: Dialect, count: usize) -> Vec<Value> {
    let message = |(i, text): (usize, &String)| {
        if i % 2 == 0 || i + 1 == count { d.user(text) } else { d.reply(text) }
    };
    texts(PROSE, count, 1_000).iter().enumerate().map(message).collect()
}

/// A tool loop of about `count` messages, in which only the results have 1 KB.
pub fn tool_loop(d: Dialect, count: usize) -> Vec<Value> {
    let results = texts(CODE, count / 2, 1_000);
    let rounds = results.iter().flat_map(|text| [d.calls(&["a"]), d.results(&["a"], Some(text))]);
    [d.user("Fix the build.")].into_iter().chain(rounds.flatten()).collect()
}

pub fn run(race: &Race) {
    let identity = builder().instructions("identity", texts(PROSE, 1, 1_000).remove(0));
    let (plain, stamped) =
        (identity.clone().build().unwrap(), identity.section(Section::time()).build().unwrap());
    let by_api = APIS.map(|api| (format!("{api}"), api, "a-model", Store::History, &plain));
    let special = [
        ("anthropic, thinking bound", "claude-opus-5-5", Store::History, &plain),
        ("anthropic, thinking bound, `Store::Session`", "claude-opus-5-5", Store::Session, &plain),
        ("anthropic, thinking bound, stamps", "claude-opus-5-5", Store::History, &stamped),
        (
            "anthropic, thinking bound, stamps, `Store::Session`",
            "claude-opus-5-5",
            Store::Session,
            &stamped,
        ),
    ];
    let special = special.map(|(what, model, store, prompt)| {
        (what.to_owned(), Api::Anthropic, model, store, prompt)
    });
    for (what, api, model, store, prompt) in by_api.into_iter().chain(special) {
        let (d, wire, params) = (
            Dialect(api),
            Wire::new(api).store(store),
            json!({"model": model, "max_tokens": 1024}),
        );
        for (size, messages) in [
            ("10 messages", chat(d, 10)),
            ("1,000 messages", chat(d, 1_000)),
            ("tool loop of 1,000", tool_loop(d, 1_000)),
        ] {
            let path = format!("request, {what}, {size}");
            if !race.wants(&path) {
                continue;
            }
            // The conversation is held turn by turn, so that it has all the blocks that it would have.
            let (mut session, mut history, mut sent) = (Session::new(), Vec::new(), Value::Null);
            for (index, message) in messages.iter().enumerate() {
                history.push(message.clone());
                if index % 2 == 0 || index + 1 == messages.len() {
                    let request =
                        wire.request(prompt, &mut session, &mut history, &params).unwrap();
                    sent = if index + 1 == messages.len() { json!(request) } else { sent };
                }
            }
            let ours = || {
                serde_json::to_vec(
                    &wire.request(prompt, &mut session, &mut history, &params).unwrap(),
                )
            };
            race.versus(&path, ours, "serializing the same body", || serde_json::to_vec(&sent));
        }
    }
}
