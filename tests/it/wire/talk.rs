//! A harness that keeps its history as JSON.

use dateline::wire::{Api, Markers, Wire};
use dateline::{FixedClock, FromSession, Prompt, Session};
use serde_json::Value;

use crate::support::{BARRIER, DAY, clock, north};
use crate::wire::dialect::Dialect;

pub struct Talk {
    pub dialect: Dialect,
    pub wire: Wire,
    pub clock: FixedClock,
    pub prompt: Prompt,
    pub session: Session,
    pub params: Value,
    pub history: Vec<Value>,
    /// What the last request said had changed.
    pub changed: Option<usize>,
    pub waiting: bool,
    pub dropped_thinking: usize,
    pub turn: Option<String>,
}

impl Talk {
    /// Its prefix has a shared part and, for `mode`, a rest.
    pub fn new(api: Api) -> Self {
        let (dialect, clock, mut session) = (Dialect(api), clock(), Session::new());
        let prompt = north(&clock).instructions("mode", FromSession).build().unwrap();
        session.set("mode", "Plan.");
        let (wire, params) = (Wire::new(api), dialect.params(&["read"]));
        Self {
            dialect,
            wire,
            clock,
            prompt,
            session,
            params,
            history: Vec::new(),
            changed: None,
            waiting: false,
            dropped_thinking: 0,
            turn: None,
        }
    }

    pub fn marked(api: Api, markers: Markers) -> Self {
        Self { wire: Wire::new(api).markers(markers), ..Self::new(api) }
    }

    /// Sends a first message on Saturday, and lets midnight pass.
    pub fn overnight(mut self) -> Self {
        self.send([self.dialect.user("Hi")]);
        self.clock.advance(DAY / 2);
        self
    }

    /// Adds messages and returns the request's bytes.
    pub fn send(&mut self, messages: impl IntoIterator<Item = Value>) -> String {
        self.history.extend(messages);
        let request =
            self.wire.request(&self.prompt, &mut self.session, &mut self.history, &self.params);
        let request = request.unwrap();
        (self.changed, self.waiting) = (request.changed(), request.waiting());
        self.dropped_thinking = request.dropped_thinking();
        self.turn = request.rendered().turn().map(str::to_owned);
        serde_json::to_string(&request).unwrap()
    }

    pub fn body(&mut self, messages: impl IntoIterator<Item = Value>) -> Value {
        serde_json::from_str(&self.send(messages)).unwrap()
    }

    pub fn reload(&mut self) {
        self.session = serde_json::from_value(serde_json::json!(self.session)).unwrap();
    }

    pub fn stripped(&self, history: &[Value]) -> Vec<Value> {
        let mut history = history.to_vec();
        self.wire.strip(&self.prompt, &self.session, &mut history);
        history
    }

    /// Every string of a body's prefix and messages, in the order in which the model reads them.
    pub fn seen(&self, body: &str) -> String {
        let body: Value = serde_json::from_str(body).unwrap();
        let fields = ["system", "systemInstruction", "system_instruction", self.dialect.messages()];
        let all = fields.into_iter().flat_map(|key| leaves(&body[key], ""));
        all.filter_map(|(_, leaf)| leaf.as_str()).collect::<Vec<_>>().join(BARRIER)
    }
}

/// Each scalar within a value, with its JSON pointer.
pub fn leaves<'a>(value: &'a Value, pointer: &str) -> Vec<(String, &'a Value)> {
    let child = |step: String, child| leaves(child, &format!("{pointer}/{step}"));
    match value {
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(i, v)| child(i.to_string(), v)).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(k, v)| child(k.clone(), v)).collect(),
        _ => vec![(pointer.to_owned(), value)],
    }
}
