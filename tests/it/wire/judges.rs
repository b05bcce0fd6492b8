//! The providers' own types as a judge. They need Python, so this is opt-in; `.ci/run` runs it.

use std::process::Command;
use std::{env, fs};

use dateline::wire::Api::Anthropic;
use dateline::wire::Markers;
use serde_json::json;

use crate::support::DAY;
use crate::wire::dialect::{APIS, Dialect};
use crate::wire::placing::continuations;
use crate::wire::talk::Talk;

#[test]
#[ignore = "needs DATELINE_PYTHON, a Python with scripts/requirements.txt"]
fn the_providers_own_types_accept_every_body() {
    let python = env::var("DATELINE_PYTHON").expect("DATELINE_PYTHON is set");
    for api in APIS {
        let name = &api.to_string();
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
