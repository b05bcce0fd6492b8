//! The check, beside merely parsing both bodies.

use dateline::Session;
use dateline::check::find_break;
use dateline::wire::{Api, Wire};
use serde_json::Value;

use crate::dialect::Dialect;
use crate::prompt::builder;
use crate::race::Race;
use crate::wire::{chat, tool_loop};

/// Two consecutive requests.
pub fn requests(api: Api, mut history: Vec<Value>) -> [String; 2] {
    let prompt = builder().instructions("identity", "Today is 22 October.").build().unwrap();
    let (d, mut session) = (Dialect(api), Session::new());
    let params = d.params(&["read", "write"]);
    [vec![], vec![d.reply("Done."), d.user("Next.")]].map(|more| {
        history.extend(more);
        let request = Wire::new(api).request(&prompt, &mut session, &mut history, &params);
        serde_json::to_string(&request.unwrap()).unwrap()
    })
}

pub fn run(race: &Race) {
    let versus = |what: &str, api, before: &str, after: &str, broken| {
        assert_eq!(find_break(api, before, after).unwrap().is_some(), broken);
        let parse = || [before, after].map(serde_json::from_str::<Value>);
        let path = format!("check, {api:?}, {what}");
        race.versus(&path, || find_break(api, before, after), "parsing both", parse);
    };
    for count in [10, 1_000] {
        let [before, after] = requests(Api::Anthropic, chat(Dialect(Api::Anthropic), count));
        versus(&format!("{count} messages"), Api::Anthropic, &before, &after, false);
        let after = after.replace("22 October", "23 October");
        versus(
            &format!("{count} messages, new system text"),
            Api::Anthropic,
            &before,
            &after,
            true,
        );
    }
    let [before, after] = requests(Api::Gemini, tool_loop(Dialect(Api::Gemini), 1_000));
    versus("tool loop of 1000", Api::Gemini, &before, &after, false);
}
