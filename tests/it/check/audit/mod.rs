//! The audit, on made-up logs.

mod conversations;
mod formats;
mod misses;
mod ourselves;
mod stale_dates;

use dateline::check::{Audit, Cause, Finding};
use dateline::wire::Api::{self, Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses};
use serde_json::{Value, json};

use crate::wire::dialect::Dialect;

/// 2026-10-22T10:00:00Z
const START: u64 = 1_792_663_200;
const HEADER_TOKENS: u64 = 6_000;
const MESSAGE_TOKENS: u64 = 200;

/// Text that comes to about `tokens`.
fn filler(topic: &str, tokens: u64) -> String {
    let words = format!("{topic} and so on. ").into_bytes().into_iter().cycle();
    words.take(usize::try_from(tokens * 4).unwrap()).map(char::from).collect()
}

/// One request of a made-up log, healthy until a test changes it.
#[derive(Clone)]
struct Call {
    d: Dialect,
    params: Value,
    system: String,
    messages: Vec<Value>,
    marks_system: bool,
    /// The index of the marked message.
    marks: Option<usize>,
    second: u64,
    /// The tokens that the response says were read, and those of the whole prompt.
    read: u64,
    prompt: u64,
}

impl Call {
    /// The request for a conversation's turn, counted from 0.
    fn turn(api: Api, topic: &str, turn: u64) -> Self {
        let d = Dialect(api);
        let message = |n: u64| {
            let text = filler(&format!("{topic} {n}"), MESSAGE_TOKENS);
            if n % 2 == 0 { d.user_parts(&[d.text(&text)]) } else { d.reply(&text) }
        };
        let messages: Vec<_> = (0..=2 * turn).map(message).collect();
        let prompt = HEADER_TOKENS + MESSAGE_TOKENS * (2 * turn + 1);
        Self {
            d,
            params: d.params(&["read", "write"]),
            system: format!("Today is 22 October 2026.\n{}", filler("Rules", HEADER_TOKENS - 600)),
            marks_system: true,
            marks: Some(messages.len() - 1),
            messages,
            second: START + 30 * turn,
            read: if turn == 0 { 0 } else { prompt - 2 * MESSAGE_TOKENS },
            prompt,
        }
    }

    fn body(&self) -> Value {
        let (d, mut body, mut messages) = (self.d, self.params.clone(), self.messages.clone());
        let mark = |parts: &mut Value| {
            let parts = parts.as_array_mut().unwrap();
            match d.0 {
                Anthropic => {
                    parts.last_mut().unwrap()["cache_control"] = json!({"type": "ephemeral"});
                }
                Bedrock => parts.push(json!({"cachePoint": {"type": "default"}})),
                _ => {}
            }
        };
        if let Some(index) = self.marks {
            mark(&mut messages[index][d.content()]);
        }
        let mut system = json!([d.text(&self.system)]);
        if self.marks_system {
            mark(&mut system);
        }
        match d.0 {
            Anthropic | Bedrock => body["system"] = system,
            Gemini => body["systemInstruction"] = json!({"parts": system}),
            OpenAiChat | OpenAiResponses => messages.insert(0, d.message("system", &self.system)),
            _ => body["system_instruction"] = json!(self.system),
        }
        body[d.messages()] = messages.into();
        body
    }

    fn response(&self) -> Value {
        let (read, prompt) = (self.read, self.prompt);
        let marked = match (self.marks, self.marks_system) {
            _ if prompt < 4_096 => 0,
            (Some(index), _) => prompt - MESSAGE_TOKENS * (self.messages.len() - 1 - index) as u64,
            (None, true) => HEADER_TOKENS,
            (None, false) => 0,
        };
        let (written, rest) = (marked.saturating_sub(read), prompt - marked.max(read));
        match self.d.0 {
            Anthropic => {
                json!({"usage": {"input_tokens": rest, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}})
            }
            Bedrock => {
                json!({"usage": {"inputTokens": rest, "cacheReadInputTokens": read, "cacheWriteInputTokens": written}})
            }
            Gemini => {
                json!({"usageMetadata": {"promptTokenCount": prompt, "cachedContentTokenCount": read}})
            }
            OpenAiChat => {
                json!({"usage": {"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": read}}})
            }
            OpenAiResponses => {
                json!({"usage": {"input_tokens": prompt, "input_tokens_details": {"cached_tokens": read}}})
            }
            _ => json!({"usage": {"total_input_tokens": prompt, "total_cached_tokens": read}}),
        }
    }

    fn entry(&self, with_response: bool) -> Value {
        let response = with_response.then(|| self.response());
        json!({"api": self.d.0, "timestamp": self.second, "request": self.body(), "response": response})
    }
}

/// Four turns, each changed by `change`.
fn turns(api: Api, change: impl Fn(u64, &mut Call)) -> Vec<Call> {
    let call = |turn| {
        let mut call = Call::turn(api, "Topic", turn);
        change(turn, &mut call);
        call
    };
    (0..4).map(call).collect()
}

fn log(calls: &[Call], with_responses: bool) -> String {
    calls.iter().map(|call| call.entry(with_responses).to_string() + "\n").collect()
}

/// Each finding with its line, and the audit.
fn audit(log: &str) -> (Vec<(u64, Finding)>, Audit) {
    let mut audit = Audit::new(Anthropic);
    let outcomes: Vec<_> = audit.read_log(log.as_bytes()).map(Result::unwrap).collect();
    let findings = outcomes
        .into_iter()
        .flat_map(|(line, outcome)| outcome.findings.into_iter().map(move |found| (line, found)));
    (findings.collect(), audit)
}

fn causes(log: &str) -> Vec<(u64, Cause)> {
    audit(log).0.into_iter().map(|(line, finding)| (line, finding.cause)).collect()
}
