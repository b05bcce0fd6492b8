//! The providers' own types as a judge. They need Python, so this is opt-in; `.ci/run` runs it.

use std::process::Command;
use std::{env, fs};

use dateline::wire::Api::{self, Anthropic, Bedrock, OpenAiChat, OpenAiResponses};
use dateline::wire::{Authority, Markers, Store};
use serde_json::json;

use crate::support::DAY;
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::placing::continuations;
use crate::wire::talk::Talk;

/// Bodies for every way in which a conversation goes on, with every marker setting.
fn bodies(api: Api, set_up: impl Fn(&mut Talk)) -> Vec<String> {
    let mut bodies = Vec::new();
    for markers in [Markers::Off, Markers::Short, Markers::Long] {
        for more in continuations(Dialect(api)) {
            let mut talk = Talk::marked(api, markers);
            set_up(&mut talk);
            let has_prefill = more.last() == Some(&talk.dialect.reply("The answer is"));
            if has_prefill && talk.params["model"] == "claude-opus-5-5" {
                continue;
            }
            bodies.push(talk.send([talk.dialect.user("Hi")]));
            talk.clock.advance(DAY);
            bodies.push(talk.send(more));
            talk.session.set("mode", "Build.");
            talk.session.notify("a.rs changed.");
            bodies.push(talk.send([]));
            if !has_prefill {
                // The user speaks again after a failure, and a new tool voids any thinking.
                talk.params["tools"] = talk.dialect.params(&["read", "write"])["tools"].take();
                talk.params.as_object_mut().unwrap().retain(|_, value| !value.is_null());
                bodies.push(talk.send([talk.dialect.reply("Yes."), talk.dialect.user("One")]));
                talk.session.set("mode", "Ship.");
                talk.send([]);
                bodies.push(talk.send((api != Bedrock).then(|| talk.dialect.user("Two"))));
            }
            if api == Anthropic {
                talk.params["tools"][0]["cache_control"] = json!({"type": "ephemeral"});
                talk.params["cache_control"] = json!({"type": "ephemeral"});
                bodies.push(talk.send([]));
            }
        }
    }
    bodies
}

#[track_caller]
fn assert_accepted(api: Api, flags: &[&str], set_up: impl Fn(&mut Talk)) {
    let (dir, bodies) = (tempfile::tempdir().unwrap(), bodies(api, set_up));
    let mut judge = Command::new(env::var("DATELINE_PYTHON").expect("DATELINE_PYTHON is set"));
    judge
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/check_wire.py"), &api.to_string()])
        .args(flags);
    for (i, body) in bodies.iter().enumerate() {
        let file = dir.path().join(format!("{i}.json"));
        fs::write(&file, body).unwrap();
        judge.arg(file);
    }
    let verdict = judge.output().unwrap();
    let remarks = String::from_utf8_lossy(&verdict.stderr);
    // Gemini warns of the prefill that the script asks for.
    let expected = |line: &str| line.ends_with("may not end with a model turn");
    assert!(verdict.status.success() && remarks.lines().all(expected), "{api}: {remarks}");
    println!("{api}: {} bodies accepted", bodies.len());
}

#[test]
#[ignore = "needs DATELINE_PYTHON, a Python with scripts/requirements.txt"]
fn the_providers_own_types_accept_every_body() {
    for api in APIS {
        assert_accepted(api, &[], |_| {});
        assert_accepted(api, &[], |talk| {
            talk.wire = talk.wire.authority(Authority::System).store(Store::Session);
            match api {
                Anthropic => talk.params["model"] = "claude-opus-5-5".into(),
                OpenAiChat | OpenAiResponses if talk.wire != talk.wire.markers(Markers::Off) => {
                    talk.params["prompt_cache_options"] = json!({"mode": "explicit"});
                }
                _ => {}
            }
        });
    }
    assert_accepted(OpenAiChat, &["--compat"], |talk| {
        talk.params["model"] = "anthropic/claude-opus-5.5".into();
    });
}
