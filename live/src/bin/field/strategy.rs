//! The ways to tell the date: ours, and what harnesses do by hand.

use dateline::wire::Wire;
use dateline::{DateStyle, FixedClock, Placement, PromptBuilder, Section, Session, date_line};
use serde_json::{Value, json};

use crate::workload::{CHAT, Conversation};

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    NoDate,
    /// This crate, with the date declared after the instructions.
    Ours(DateStyle, Placement),
    /// This crate, with the date first in the prefix.
    AtTheTop,
    Timestamp,
    Frozen,
    NotKept,
}

pub const DEFAULT: Strategy = Strategy::Ours(DateStyle::Iso, Placement::Turn);
pub const WITH_TIME: Strategy = Strategy::Ours(DateStyle::WithTime, Placement::Turn);
pub const ALL: [(&str, Strategy); 9] = [
    ("No date (the floor)", Strategy::NoDate),
    ("Turn (the default)", DEFAULT),
    ("Pinned", Strategy::Ours(DateStyle::Iso, Placement::Pinned)),
    ("Prefix, at its end", Strategy::Ours(DateStyle::Iso, Placement::Prefix)),
    ("Prefix, at its top", Strategy::AtTheTop),
    ("Turn, WithTime", WITH_TIME),
    ("By hand: timestamp at the top", Strategy::Timestamp),
    ("By hand: frozen at the start", Strategy::Frozen),
    ("By hand: block not kept", Strategy::NotKept),
];

impl Strategy {
    /// The messages of each request of a conversation.
    pub fn requests(self, instructions: &str, conversation: &Conversation) -> Vec<Vec<Value>> {
        let clock = FixedClock::new(&conversation[0].now);
        let identity = Section::instructions("identity", instructions);
        let sections = match self {
            Self::Ours(style, placement) => [identity, Section::date(style).placement(placement)],
            _ => [Section::date(DateStyle::Iso).placement(Placement::Prefix), identity],
        };
        let prompt =
            sections.into_iter().fold(PromptBuilder::new(clock.clone()), PromptBuilder::section);
        let (prompt, mut session, mut history) =
            (prompt.build().unwrap(), Session::new(), Vec::new());

        let requests = conversation.iter().map(|turn| {
            clock.set(&turn.now);
            history.extend(turn.messages.clone());
            let system = match self {
                Self::Ours(..) | Self::AtTheTop => {
                    let params = json!({});
                    let request =
                        Wire::new(CHAT.0).request(&prompt, &mut session, &mut history, &params);
                    return json!(request.unwrap())["messages"].as_array().unwrap().clone();
                }
                Self::Timestamp => {
                    format!("{}\n\n{instructions}", DateStyle::WithTime.line(&turn.now))
                }
                Self::Frozen => format!("{instructions}\n\n{}", date_line(&conversation[0].now)),
                Self::NoDate | Self::NotKept => instructions.to_owned(),
            };
            let mut messages = [&[CHAT.message("system", &system)], &history[..]].concat();
            if self == Self::NotKept {
                // Last, where losing it costs least.
                let text = &mut messages.last_mut().unwrap()["content"];
                let block =
                    format!("<context name=\"today\">\n{}\n</context>", date_line(&turn.now));
                *text = format!("{}\n\n{block}", text.as_str().unwrap()).into();
            }
            messages
        });
        requests.collect()
    }
}
