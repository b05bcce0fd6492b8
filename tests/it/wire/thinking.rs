//! Signed thinking, against a mock that binds it as Claude's documentation describes.

use std::collections::BTreeMap;

use dateline::wire::Api::{Anthropic, Bedrock};
use dateline::wire::{Api, Authority, Store};
use dateline::{DateStyle, Placement, Section};
use serde_json::{Value, json};

use crate::support::{DAY, north};
use crate::wire::dialect::Dialect;
use crate::wire::talk::{Talk, leaves};
use crate::world::World;

/// Signs each reply's thinking, and remembers what that was bound to.
#[derive(Default)]
struct Claude {
    bound_to: BTreeMap<String, Vec<Value>>,
}

fn signature(part: &Value) -> Option<&str> {
    part["signature"].as_str().or(part["reasoningContent"]["reasoningText"]["signature"].as_str())
}

/// Parts or tools as the server reads them: no markers, no thinking, and no strings.
fn plain(parts: &Value) -> Value {
    let mut parts = match parts {
        Value::String(text) => vec![json!({"type": "text", "text": text})],
        _ => parts.as_array().cloned().unwrap_or_default(),
    };
    parts.retain(|part| {
        part["cachePoint"].is_null() && signature(part).is_none() && part["defer_loading"] != true
    });
    for part in &mut parts {
        part.as_object_mut().unwrap().remove("cache_control");
    }
    parts.into()
}

impl Claude {
    /// The header, and then each message.
    fn read(body: &Value) -> Vec<Value> {
        let header = json!([
            plain(&body["system"]),
            plain(&body["tools"]),
            plain(&body["toolConfig"]["tools"])
        ]);
        let messages = body["messages"].as_array().unwrap().iter();
        [header]
            .into_iter()
            .chain(messages.map(|message| json!([message["role"], plain(&message["content"])])))
            .collect()
    }

    /// The signatures in `messages`, each with whether it is valid at its place in `body`.
    fn verdicts(&self, body: &Value, messages: &[Value]) -> Vec<(String, bool)> {
        let read = Self::read(body);
        let signatures = messages
            .iter()
            .filter_map(|message| message["content"].as_array())
            .flatten()
            .filter_map(signature);
        let places = (1..read.len()).filter(|&at| read[at][0] == "assistant");
        let verdict = |(own, at): (&str, usize)| (own.to_owned(), self.bound_to[own] == read[..at]);
        signatures.zip(places).map(verdict).collect()
    }

    /// A reply that thinks, and calls a tool or not.
    fn reply(&mut self, d: Dialect, body: &Value, calls: bool) -> (Value, String) {
        let id = format!("id{}", self.bound_to.len());
        self.bound_to.insert(id.clone(), Self::read(body));
        let mut reply: Value =
            json!(d.calls(&[&id])[0]).to_string().replace("c2ln", &id).parse().unwrap();
        if !calls {
            reply["content"][1] = d.text("Done.");
        }
        (reply, id)
    }
}

fn binding(api: Api) -> Talk {
    let mut talk = Talk::new(api);
    talk.params["model"] = "claude-opus-5-5".into();
    talk
}

/// Does one thing that a harness may do between two requests.
fn meddle(world: &mut World, talk: &mut Talk) {
    let (d, history) = (talk.dialect, &mut talk.history);
    let is_turn =
        |message: &Value| message["role"] == "user" && !message.to_string().contains("\"id");
    let turns: Vec<_> = (1..history.len())
        .filter(|&at| is_turn(&history[at]) && history[at - 1]["role"] == "assistant")
        .collect();
    let turn = world.rng.choice(turns);
    match (world.rng.u8(..24), turn) {
        (0, _) => talk.prompt = world.deploy(),
        (1, _) => world.hand_off(&mut talk.session),
        (2, _) => {
            let tools = d.params(&["read", "write"][..world.rng.usize(1..=2)]);
            (talk.params["tools"], talk.params["toolConfig"]) =
                (tools["tools"].clone(), tools["toolConfig"].clone());
        }
        (3, Some(turn)) => drop(history.drain(..turn)),
        (4, Some(turn)) => drop(history.drain(1..(turn - 1).max(1))),
        (5, _) => {
            let at = world.rng.usize(..history.len());
            history[at] = history[at].to_string().replace("long result", "pruned").parse().unwrap();
        }
        (6 | 7, Some(turn)) => history.truncate(turn + 1),
        (8, Some(turn)) => {
            history.truncate(turn);
            history.push(d.user(&world.words()));
        }
        _ => world.stir(&mut talk.session),
    }
}

#[test]
fn no_request_is_refused_and_no_valid_thinking_is_left_out() {
    let (mut dropped, mut sent) = (0, 0);
    for (seed, api) in (0..120).zip([Anthropic, Bedrock].into_iter().cycle()) {
        let (mut world, mut claude, d) = (World::new(seed), Claude::default(), Dialect(api));
        let mut talk = Talk { prompt: world.deploy(), session: world.session(), ..binding(api) };
        talk.wire = talk.wire.store(if world.rng.bool() { Store::Session } else { Store::History });
        talk.wire =
            talk.wire.authority(if world.rng.bool() { Authority::System } else { Authority::User });
        talk.history.push(d.user("Hi"));
        // Thinking that was left out may never come back, and none may be left out of the middle.
        let mut gone = Vec::new();
        for _ in 0..25 {
            for _ in 0..world.rng.u8(..3) {
                meddle(&mut world, &mut talk);
            }
            let body = talk.body([]);
            let text = body.to_string();
            let held = claude.verdicts(&body, &talk.history);
            let is_sent = |own: &str| {
                leaves(&body, "")
                    .iter()
                    .any(|(path, leaf)| path.ends_with("signature") && *leaf == own)
            };
            let first_sent = held.iter().position(|(own, _)| is_sent(own)).unwrap_or(held.len());
            let (left_out, kept) = held.split_at(first_sent);
            assert!(
                kept.iter().all(|(own, is_valid)| *is_valid && is_sent(own) && !gone.contains(own)),
                "seed {seed}: {text}"
            );
            if let Some((newest, is_valid)) = left_out.last() {
                assert!(
                    !is_valid || gone.contains(newest),
                    "seed {seed}: {newest} is valid in {text}"
                );
            }
            assert_eq!(talk.dropped_thinking, left_out.len());
            gone.extend(left_out.iter().map(|(own, _)| own.clone()));
            (dropped, sent) = (dropped + left_out.len(), sent + kept.len());

            // One request in five fails, and is made again.
            if world.rng.u8(..5) > 0 {
                let calls = world.rng.bool();
                let (reply, id) = claude.reply(d, &body, calls);
                talk.history.push(reply);
                talk.history.extend(if calls {
                    d.results(&[&id], Some("long result"))
                } else {
                    vec![d.user(&world.words())]
                });
            }
        }
    }
    assert!(dropped > 1_000 && sent > 1_000, "{dropped} dropped, {sent} sent");
}

/// A conversation whose one reply has thought.
fn after_thinking(mut talk: Talk) -> Talk {
    let d = talk.dialect;
    talk.send([d.user("Hi")]);
    talk.send([d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat());
    assert_eq!(talk.dropped_thinking, 0);
    talk
}

#[test]
fn midnight_with_the_date_in_the_prefix_voids_earlier_thinking_for_good() {
    let (mut talk, d) = (binding(Anthropic), Dialect(Anthropic));
    talk.prompt = north(&talk.clock)
        .section(Section::date(DateStyle::Iso).placement(Placement::Prefix))
        .build()
        .unwrap();
    let mut talk = after_thinking(talk);
    talk.clock.advance(DAY);
    assert!(!talk.send([]).contains("c2ln"));
    talk.reload();
    let body = talk.body([d.calls(&["a"]), d.results(&["a"], Some("ok"))].concat());
    assert_eq!((talk.dropped_thinking, &body["messages"][3]), (1, &d.calls(&["a"])[0]));
    assert_eq!(talk.history[1], d.calls(&["a"])[0], "the history keeps it");
}

#[test]
fn these_are_no_change() {
    let compaction =
        json!({"role": "assistant", "content": [{"type": "compaction", "content": "So far"}]});
    let edits: [&dyn Fn(&mut Talk); 5] = [
        &|talk| {
            talk.params["tools"]
                .as_array_mut()
                .unwrap()
                .push(json!({"name": "late", "defer_loading": true}));
        },
        &|talk| talk.params["tools"][0]["cache_control"] = json!({"type": "ephemeral"}),
        &|talk| talk.params["max_tokens"] = 9.into(),
        &|talk| {
            talk.history[0]["content"] =
                json!([{"text": talk.history[0]["content"], "type": "text"}]);
        },
        &|talk| talk.history[0] = compaction.clone(),
    ];
    for edit in edits {
        let mut talk = after_thinking(binding(Anthropic));
        edit(&mut talk);
        assert!(talk.send([]).contains("c2ln") && talk.send([]).contains("c2ln"));
    }
}

#[test]
fn only_models_that_bind_lose_their_thinking() {
    let binds = [
        "claude-opus-5-5",
        "anthropic/Claude-Sonnet-5.5",
        "claude-fable-5",
        "claude-haiku-6-20270301",
        "claude-next",
    ];
    let old = [
        "claude-opus-5",
        "claude-sonnet-5-20260301",
        "claude-opus-4-8",
        "claude-3-7-sonnet-latest",
        "kimi-k3",
    ];
    for (model, keep) in
        binds.iter().chain(&old).map(|model| (model, false)).chain([(&binds[0], true)])
    {
        let mut talk = Talk::new(Anthropic);
        talk.params["model"] = (*model).into();
        talk.wire = if keep { talk.wire.keep_thinking() } else { talk.wire };
        let mut talk = after_thinking(talk);
        talk.params["tools"] = json!([]);
        assert_eq!(talk.send([]).contains("c2ln"), keep || old.contains(model), "{model}");
    }
}

#[test]
fn a_message_of_void_thinking_alone_is_left_out_and_unsigned_reasoning_stays() {
    let (mut talk, d) = (Talk::new(Bedrock), Dialect(Bedrock));
    let unsigned = json!({"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}]});
    talk.send(
        [vec![d.user("Hi")], d.calls(&[]), vec![d.user("More"), unsigned.clone(), d.user("Last")]]
            .concat(),
    );
    talk.params = json!({});
    let body = talk.body([]);
    assert_eq!((body["messages"].as_array().unwrap().len(), &body["messages"][2]), (4, &unsigned));
}

#[test]
fn a_session_that_keeps_its_blocks_in_the_history_does_not_grow() {
    let (mut talk, d) = (after_thinking(binding(Anthropic)), Dialect(Anthropic));
    let size = |talk: &Talk| json!(talk.session).to_string().len();
    let early = size(&talk);
    for batch in 0..10 {
        talk.clock.advance(DAY);
        let ids = (0..1_000).map(|round| format!("{batch}-{round}"));
        talk.send(ids.flat_map(|id| [d.calls(&[&id]), d.results(&[&id], Some("ok"))].concat()));
    }
    assert_eq!((talk.history.len(), talk.dropped_thinking, size(&talk)), (20_003, 0, early));
}

#[test]
fn a_return_to_a_branch_sends_its_thinking_only_if_that_is_still_valid() {
    for changes_tools in [false, true] {
        let (mut talk, d) = (after_thinking(binding(Anthropic)), Dialect(Anthropic));
        talk.send([d.calls(&["b"]), d.results(&["b"], Some("ok"))].concat());
        if changes_tools {
            talk.params["tools"] = json!([]);
            talk.send([]);
        }
        talk.send([d.calls(&["c"]), d.results(&["c"], Some("ok"))].concat());
        let branch = talk.history.split_off(3);
        talk.send([]);
        talk.send(branch);
        assert_eq!(talk.dropped_thinking, if changes_tools { 2 } else { 0 });
    }
}

#[test]
fn a_fallback_to_an_older_model_repeats_the_messages() {
    let mut talk = after_thinking(binding(Anthropic));
    talk.params["tools"] = json!([]);
    let before = talk.body([]);
    (talk.params["model"], talk.params["fallback_credit_token"]) =
        ("claude-opus-4-8".into(), "t".into());
    assert_eq!(talk.body([])["messages"], before["messages"]);
}

#[test]
fn a_system_message_keeps_the_reply_after_it() {
    let (mut talk, d) = (binding(Anthropic), Dialect(Anthropic));
    talk.send(
        [vec![d.user("Hi"), d.message("system", "Be brief.")], d.calls(&[]), vec![d.user("More")]]
            .concat(),
    );
    talk.params["tools"] = json!([]);
    assert_eq!(talk.body([])["messages"][2]["content"], json!([d.text("(no reply)")]));
}
