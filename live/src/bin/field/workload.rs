//! The scripted conversations.

use dateline::Moment;
use dateline::wire::Api;
use serde_json::Value;

use crate::dialect::Dialect;
use crate::server::Server;

pub const CHAT: Dialect = Dialect(Api::OpenAiChat);
pub const PARTS: [&str; 7] =
    ["parser", "scheduler", "cache", "importer", "dashboard", "mailer", "index"];

/// One request: when it is made, and the messages added since the one before.
pub struct Turn {
    pub now: Moment,
    pub messages: Vec<Value>,
}

pub type Conversation = Vec<Turn>;

/// Instructions of about 1,000 tokens.
pub fn instructions(server: &Server) -> String {
    let duties = [
        "read its tests",
        "keep its interface",
        "explain the risk",
        "check its logs",
        "ask its owner",
    ];
    let mut rules =
        (0..).map(|i| format!("\nBefore you change the {}, {}.", PARTS[i % 7], duties[i % 5]));
    let mut text = String::from("You are North, a coding agent.");
    while server.tokens(&text) < 995 {
        text.extend(rules.next());
    }
    text
}

/// `turns` requests `gap` seconds apart in Berlin, with midnight just before the middle one.
fn across_midnight(turns: i64, gap: i64, later: impl Fn(&str) -> Vec<Value>) -> Vec<Conversation> {
    let midnight: Moment = "2026-10-18T00:00:00+02:00[Europe/Berlin]".parse().unwrap();
    let turns = (0..turns).zip(PARTS.iter().cycle()).map(|(turn, part)| {
        let second = midnight.unix_seconds() + (turn - turns / 2) * gap + gap / 3;
        let messages = if turn == 0 { vec![question(part)] } else { later(part) };
        Turn { now: Moment::from_unix(second, midnight.zone().clone()).unwrap(), messages }
    });
    vec![turns.collect()]
}

pub fn question(part: &str) -> Value {
    CHAT.user(&format!("The {part} got slower after the last release. Can you find out why, and tell me what to change?"))
}

pub fn chat() -> Vec<Conversation> {
    let answer = "It reads the same file again for every item in the list. Read it once before the \
                  loop, and add a test that counts the reads.";
    across_midnight(20, 180, |part| vec![CHAT.reply(answer), question(part)])
}

pub fn tool_loop(rounds: i64) -> Vec<Conversation> {
    across_midnight(rounds, 20, |part| {
        let result = format!(
            "src/{part}.rs has three functions, and the longest one opens a file inside a loop."
        );
        [CHAT.calls(&["a"]), CHAT.results(&["a"], Some(&result))].concat()
    })
}

/// The first request of ten users, a minute apart.
pub fn new_conversations() -> Vec<Conversation> {
    #[rustfmt::skip]
    let zones = [
        "Europe/Berlin", "Asia/Tokyo", "America/Los_Angeles", "Australia/Sydney", "Asia/Kolkata",
        "America/Sao_Paulo", "Pacific/Auckland", "Africa/Lagos", "America/New_York", "Asia/Shanghai",
    ];
    let start: Moment = "2026-10-17T17:00:00Z".parse().unwrap();
    let users = (0..).zip(zones).zip(PARTS.iter().cycle());
    let first = |((minute, zone), part): ((i64, &str), &&str)| {
        let now = Moment::from_unix(start.unix_seconds() + minute * 60, zone.parse().unwrap());
        vec![Turn { now: now.unwrap(), messages: vec![question(part)] }]
    };
    users.map(first).collect()
}
