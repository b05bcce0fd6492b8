//! Outside judges. They need more than Rust, so they are opt-in; `.ci/run` runs them.

use std::process::Command;
use std::{env, fs};

use dateline::check::assert_extends;
use dateline::wire::Api::{Anthropic, OpenAiChat, OpenAiResponses};
use dateline::wire::Markers;
use serde_json::{Value, json};

use crate::support::{DAY, SUNDAY};
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::placing::continuations;
use crate::wire::talk::Talk;

#[test]
#[ignore = "needs DATELINE_PYTHON, a Python with scripts/requirements.txt"]
fn the_providers_own_types_accept_every_body() {
    let python = env::var("DATELINE_PYTHON").expect("DATELINE_PYTHON is set");
    let names = ["anthropic", "bedrock", "gemini", "openai-chat", "openai-responses"];
    for (api, name) in APIS.into_iter().zip(names) {
        let mut bodies = Vec::new();
        for markers in [Markers::Off, Markers::Short, Markers::Long] {
            for more in continuations(Dialect(api)) {
                let mut talk = Talk::marked(api, markers);
                bodies.push(talk.send([talk.dialect.user("Hi")]));
                talk.clock.advance(DAY);
                bodies.push(talk.send(more));
                talk.session.set("mode", "Build.");
                bodies.push(talk.send([]));
                if api == Anthropic {
                    talk.params["tools"][0]["cache_control"] = json!({"type": "ephemeral"});
                    talk.params["cache_control"] = json!({"type": "ephemeral"});
                    bodies.push(talk.send([]));
                }
            }
        }
        let dir = tempfile::tempdir().unwrap();
        let mut judge = Command::new(&python);
        judge.args([concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/check_wire.py"), name]);
        for (i, body) in bodies.iter().enumerate() {
            let file = dir.path().join(format!("{i}.json"));
            fs::write(&file, body).unwrap();
            judge.arg(file);
        }
        let verdict = judge.output().unwrap();
        let remarks = String::from_utf8_lossy(&verdict.stderr);
        // Gemini warns of the prefill that the script asks for.
        let expected = |line: &str| line.ends_with("may not end with a model turn");
        assert!(verdict.status.success() && remarks.lines().all(expected), "{name}: {remarks}");
        println!("{name}: {} bodies accepted", bodies.len());
    }
}

#[test]
#[ignore = "needs DATELINE_LLAMA_URL; run it through scripts/with_llama.sh"]
fn a_real_cache_holds_across_midnight() {
    let base = env::var("DATELINE_LLAMA_URL").expect("DATELINE_LLAMA_URL is set");
    for (api, path, limit) in [
        (OpenAiChat, "chat/completions", "max_tokens"),
        (Anthropic, "messages", "max_tokens"),
        (OpenAiResponses, "responses", "max_output_tokens"),
    ] {
        let (mut talk, d) = (Talk::new(api), Dialect(api));
        talk.params = json!({"model": "local", limit: 1});
        let wire = talk.wire;
        let post = |body: &str| {
            let response =
                ureq::post(format!("{base}/v1/{path}")).content_type("application/json").send(body);
            wire.usage(&response.unwrap().body_mut().read_json::<Value>().unwrap()).unwrap()
        };
        let mut before = talk.send([d.user("Hi")]);
        let mut earlier = post(&before);
        for turn in 1..=4 {
            talk.clock.advance(std::time::Duration::from_secs(20));
            let after = talk.send([d.reply("Hello."), d.user("Tell me more.")]);
            let usage = post(&after);
            println!("{api:?}, turn {turn}: {usage:?}");
            assert_eq!(after.contains(SUNDAY), turn >= 3);
            assert!(
                usage.cached >= earlier.prompt && usage.cached < usage.prompt,
                "{earlier:?}, then {usage:?}"
            );
            assert_extends(api, &before, &after);
            (before, earlier) = (after, usage);
        }
        // The counts can tell a miss.
        assert!(post(&before.replace("You are North", "You are South")).cached < 16);
    }
}
