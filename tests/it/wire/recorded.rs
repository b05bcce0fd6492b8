//! `wire` and the audit on real traffic. These are opt-in, so that you can run them on a log of yours:
//!
//! `DATELINE_LOG=log.jsonl cargo test --test it -- --ignored --nocapture recorded::`
//!
//! Each line has `api`, and `request` and `response` as text. It may have `model`, `conversation`,
//! `timestamp` and the HTTP `status`.

use std::collections::BTreeMap;
use std::{env, fs};

use dateline::check::{Audit, Cause, Exchange, Outcome};
use dateline::wire::{Api, Store, Usage, Wire};
use dateline::{Moment, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{SATURDAY, clock, north};
use crate::wire::dialect::Dialect;
use crate::wire::talk::leaves;

#[derive(Deserialize)]
struct Line {
    api: Api,
    request: String,
    response: String,
    model: Option<String>,
    conversation: Option<String>,
    timestamp: Option<Moment>,
    status: Option<u16>,
}

fn log() -> Vec<Line> {
    let text = fs::read_to_string(env::var("DATELINE_LOG").expect("DATELINE_LOG is set")).unwrap();
    let lines: Vec<_> =
        serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
    assert!(!lines.is_empty());
    lines
}

impl Line {
    fn was_accepted(&self) -> bool {
        self.status.is_none_or(|status| status == 200)
    }

    fn events(&self) -> Vec<Value> {
        match self.response.parse() {
            Ok(Value::Array(events)) => events,
            Ok(response) => vec![response],
            Err(_) => self
                .response
                .lines()
                .filter_map(|line| line.strip_prefix("data:")?.parse().ok())
                .collect(),
        }
    }

    /// The history and the params that a harness would pass, having declared its system prompt.
    fn history_and_params(&self) -> (Vec<Value>, Value) {
        let (d, mut params) = (Dialect(self.api), self.request.parse::<Value>().unwrap());
        let fields = params.as_object_mut().unwrap();
        fields.retain(|key, _| {
            !["system", "systemInstruction", "system_instruction", "instructions"].contains(&&**key)
        });
        let history = match fields.remove(d.messages()).unwrap() {
            Value::String(text) => vec![d.user(&text)],
            messages => messages.as_array().unwrap().clone(),
        };
        let is_system =
            |message: &Value| message["role"] == "system" || message["role"] == "developer";
        (history.into_iter().skip_while(is_system).collect(), params)
    }

    /// The usage, found by the names of its counts wherever they are, without the crate's help.
    fn counted_by_name(&self) -> Usage {
        let events = json!(self.events());
        let counts = leaves(&events, "");
        let last = |names: &[&str]| {
            let is_named = |path: &str| names.iter().any(|name| path.ends_with(name));
            counts
                .iter()
                .rev()
                .filter(|(path, _)| is_named(path))
                .find_map(|(_, leaf)| leaf.as_u64().filter(|&count| count > 0))
        };
        let input = last(&[
            "usage/input_tokens",
            "/prompt_tokens",
            "usage/inputTokens",
            "/promptTokenCount",
            "/total_input_tokens",
        ])
        .unwrap_or(0);
        let cached = last(&[
            "cached_tokens",
            "cache_hit_tokens",
            "usage/cache_read_input_tokens",
            "/cacheReadInputTokens",
            "/cachedContentTokenCount",
        ])
        .unwrap_or(0);
        let written = last(&[
            "/cache_write_tokens",
            "usage/cache_creation_input_tokens",
            "/cacheWriteInputTokens",
        ])
        .unwrap_or(0);
        // A compaction's tokens are among the iterations, and not in the total.
        let in_steps = counts
            .iter()
            .filter(|(path, _)| path.contains("/iterations/") && path.ends_with("/input_tokens"));
        let input = input.max(in_steps.filter_map(|(_, leaf)| leaf.as_u64()).sum());
        let is_apart = matches!(self.api, Api::Anthropic | Api::Bedrock) || cached > input;
        let prompt = if is_apart { input + cached + written } else { input };
        Usage { prompt, cached, written }
    }

    fn audit(&self, audit: &mut Audit, with_response: bool) -> Outcome {
        let mut exchange = Exchange::new(&self.request).api(self.api);
        exchange = if with_response { exchange.response(&self.response) } else { exchange };
        exchange = self.model.as_deref().map_or(exchange, |model| exchange.model(model));
        exchange =
            self.conversation.as_deref().map_or(exchange, |name| exchange.conversation(name));
        exchange = self.timestamp.as_ref().map_or(exchange, |time| exchange.sent_at(time));
        audit.add(exchange).unwrap_or_else(|error| panic!("{:?}: {error}", self.conversation))
    }
}

#[test]
#[ignore = "needs DATELINE_LOG"]
fn every_accepted_request_is_built_and_every_count_is_right() {
    let (prompt, mut tally) = (north(&clock()).build().unwrap(), BTreeMap::<_, u32>::new());
    for line in log().iter().filter(|line| line.was_accepted()) {
        let (name, wire) = (&line.conversation, Wire::new(line.api));
        assert_eq!(
            wire.stream_usage(&line.events()).unwrap_or_default(),
            line.counted_by_name(),
            "{name:?}"
        );

        let (typed, params) = line.history_and_params();
        let (mut history, mut session) = (typed.clone(), Session::new());
        let outcome = match wire.request(&prompt, &mut session, &mut history, &params) {
            Err(error) if error.to_string().contains("history that the server holds") => {
                "server-held history"
            }
            Err(error) => panic!("{name:?}: {error}"),
            Ok(request) => {
                let (body, is_waiting) = (json!(request), request.waiting());
                assert_eq!(body.to_string().contains(SATURDAY), !is_waiting, "{name:?}");
                let mut clean = typed.clone();
                assert_eq!(
                    json!(
                        wire.store(Store::Session)
                            .request(&prompt, &mut Session::new(), &mut clean, &params)
                            .unwrap()
                    ),
                    body
                );
                let last = typed.last().unwrap();
                assert!(
                    !is_waiting || last["role"] == "assistant" || last["role"] == "model",
                    "{name:?}"
                );
                if is_waiting {
                    "waiting: the last reply is being continued"
                } else {
                    "carries the date"
                }
            }
        };
        wire.strip(&prompt, &session, &mut history);
        assert_eq!(history, typed, "{name:?}");
        *tally.entry(outcome).or_default() += 1;
    }
    println!("{tally:#?}");
}

#[test]
#[ignore = "needs DATELINE_LOG"]
fn the_audit_finds_nothing_where_the_provider_read_the_earlier_prompt() {
    let (log, mut tally, mut full_reads) = (log(), BTreeMap::<_, u32>::new(), 0);
    for conversation in log.chunk_by(|a, b| a.conversation == b.conversation) {
        let (mut audit, mut earlier) = (Audit::new(Api::Anthropic), None::<Usage>);
        for line in conversation.iter().filter(|line| line.was_accepted()) {
            let outcome = line.audit(&mut audit, true);
            let read_it = earlier.zip(outcome.reported).is_some_and(|(earlier, now)| {
                let left = if earlier.written > 0 {
                    earlier.cached + earlier.written
                } else {
                    earlier.prompt
                };
                now.cached * 100 >= left * 79
            });
            full_reads += u32::from(read_it);
            for finding in
                outcome.findings.iter().filter(|finding| finding.cause != Cause::StaleDate)
            {
                assert!(
                    !read_it && finding.cause != Cause::BadMarkers,
                    "{:?}: {finding}",
                    line.conversation
                );
                *tally.entry(finding.cause).or_default() += 1;
            }
            earlier = outcome.reported;
        }
    }
    println!(
        "No finding on {full_reads} requests that read the earlier prompt. On the others: {tally:#?}"
    );
}

#[test]
#[ignore = "needs DATELINE_LOG"]
fn without_responses_the_audit_predicts_what_claude_read_and_wrote() {
    let (log, mut right, mut all) = (log(), 0, 0);
    let is_marked_claude = |line: &&Line| {
        let is_claude = line.model.as_ref().unwrap_or(&line.request).contains("claude");
        line.was_accepted()
            && is_claude
            && ["cache_control", "cachePoint"].iter().any(|key| line.request.contains(key))
    };
    let reported =
        |line: &Line| Wire::new(line.api).stream_usage(&line.events()).unwrap_or_default();
    let kind = |usage: Usage| (usage.cached > 0, usage.written > 0);
    for conversation in log.chunk_by(|a, b| a.conversation == b.conversation) {
        let lines: Vec<_> = conversation.iter().filter(is_marked_claude).collect();
        let starts_cold = lines.first().is_some_and(|first| reported(first).cached == 0);
        let mut audit = Audit::new(Api::Anthropic);
        for line in lines.into_iter().filter(|_| starts_cold) {
            let predicted = line.audit(&mut audit, false).predicted;
            all += 1;
            if kind(predicted) == kind(reported(line)) {
                right += 1;
            } else {
                println!(
                    "{:?}: predicted {predicted:?}, reported {:?}",
                    line.conversation,
                    reported(line)
                );
            }
        }
    }
    println!("Right for {right} of {all} marked Claude requests that start cold.");
    assert!(right * 100 >= all * 95);
}
