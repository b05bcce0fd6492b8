//! A request and its serialization, beside serialization alone.

use dateline::Session;
use dateline::wire::{Api, Wire};
use serde::Serialize;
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

/// The least that a harness can do: borrow everything, and add no date and no marker.
#[derive(Serialize)]
struct Bare<'a> {
    params: &'a Value,
    system: &'a str,
    messages: &'a [Value],
}

pub fn run(race: &Race) {
    let identity = texts(PROSE, 1, 1_000).remove(0);
    let prompt = builder().instructions("identity", identity).build().unwrap();
    let params = json!({"model": "a-model", "max_tokens": 1024});
    for (api, d) in APIS.map(|api| (api, Dialect(api))) {
        let chats = [10, 100, 1_000].map(|count| (format!("{count} messages"), chat(d, count)));
        for (what, mut history) in
            chats.into_iter().chain([("tool loop of 100".into(), tool_loop(d, 100))])
        {
            let (wire, mut session) = (Wire::new(api), Session::new());
            let first = wire.request(&prompt, &mut session, &mut history, &params).unwrap();
            let (system, messages) =
                (first.rendered().system().to_owned(), first.history().to_vec());
            let mut ours = || {
                serde_json::to_vec(
                    &wire.request(&prompt, &mut session, &mut history, &params).unwrap(),
                )
            };

            let path = format!("request, {api:?}, {what}");
            let bare = || {
                serde_json::to_vec(&Bare { params: &params, system: &system, messages: &messages })
            };
            race.versus(&path, &mut ours, "serialization alone", bare);
            if api == Api::Anthropic {
                let by_macro = || {
                    serde_json::to_vec(
                        &json!({"params": params, "system": system, "messages": messages}),
                    )
                };
                race.versus(&path, &mut ours, "`json!`", by_macro);
            }
        }
    }
}
