//! The check, for every API.

mod audit;
mod causes;
mod edits;
mod harmless;
mod memory;
mod reports;

use dateline::wire::{Api, Markers};
use serde_json::Value;

use crate::wire::talk::Talk;

/// A request with two tools, a tool round, three user messages, and blocks in the first and last.
fn conversation(api: Api) -> (Talk, Value) {
    let mut talk = Talk::marked(api, Markers::Off);
    let d = talk.dialect;
    talk.params = d.params(&["read", "write"]);
    talk.session.set("mode", "Today is Thursday 22 October 2026.");
    let mut talk = talk.overnight();
    talk.history.extend([d.calls(&["a"]), d.results(&["a"], Some("fn main"))].concat());
    let body = talk.body([d.reply("Done"), d.user("Next"), d.reply("Fine"), d.user("Last")]);
    (talk, body)
}
