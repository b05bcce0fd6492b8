//! A whole agent loop, on a scripted model and a fixed clock. It needs no key and no network.
//!
//! It prints what each request adds, and asserts that only the compaction breaks the cache.

use std::error::Error;
use std::time::Duration;

use dateline::check::find_break;
use dateline::wire::{Api, Wire};
use dateline::{FixedClock, FromSession, Prompt, PromptBuilder, Section, Session};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HOUR: Duration = Duration::from_secs(3600);

/// All that there is to store of a conversation.
#[derive(Default, Deserialize, Serialize)]
struct Conversation {
    session: Session,
    history: Vec<Value>,
    /// Kept only so that this example can check each request against the one before.
    last_body: Option<String>,
}

struct Agent {
    prompt: Prompt,
    /// The first message of each request that broke the cache.
    breaks: Vec<Value>,
}

fn main() -> Result<()> {
    let clock = FixedClock::at("2026-10-16T22:40:00+02:00[Europe/Berlin]")?;
    let prompt = PromptBuilder::new(clock.clone())
        .instructions("identity", "You are North, a coding agent.")
        .instructions("mode", FromSession)
        .instructions("rules", FromSession)
        .section(Section::time())
        .build()?;
    let (mut agent, mut chat) = (Agent { prompt, breaks: Vec::new() }, Conversation::default());

    chat.session.set("mode", "Plan only.");
    chat.session.set_item("rules", "AGENTS.md", "Run the tests before you commit.");
    agent.turn(&mut chat, "Why is the API slow?")?;

    chat.session.set("mode", "You may edit files.");
    chat.session.notify("src/api/list.rs changed on disk.");
    clock.advance(HOUR);
    agent.turn(&mut chat, "Fix it.")?;

    clock.advance(HOUR); // past midnight
    agent.compact(&mut chat)?;
    agent.turn(&mut chat, "Thanks. That is all for today.")?;

    let stored = serde_json::to_string(&chat)?;
    clock.advance(3 * 24 * HOUR);
    agent.turn(&mut serde_json::from_str(&stored)?, "Where were we?")?;

    assert!(matches!(&agent.breaks[..], [first] if first.to_string().contains("Summary so far")));
    Ok(())
}

impl Agent {
    /// Sends the user's words, and runs tools until the model answers.
    fn turn(&mut self, chat: &mut Conversation, words: &str) -> Result<String> {
        chat.history.push(json!({"role": "user", "content": words}));
        loop {
            let content = self.send(chat)?;
            chat.history.push(json!({"role": "assistant", "content": content}));
            let mut results = Vec::new();
            for call in content.iter().filter(|part| part["type"] == "tool_use") {
                let output = self.run_tool(&mut chat.session, call)?;
                results.push(
                    json!({"type": "tool_result", "tool_use_id": call["id"], "content": output}),
                );
            }
            if results.is_empty() {
                return Ok(content.iter().filter_map(|part| part["text"].as_str()).collect());
            }
            chat.history.push(json!({"role": "user", "content": results}));
        }
    }

    fn run_tool(&mut self, session: &mut Session, call: &Value) -> Result<String> {
        let input = call["input"]["text"].as_str().unwrap_or_default();
        if call["name"] == "delegate" {
            let mut child =
                Conversation { session: session.child("tester"), ..Conversation::default() };
            return self.turn(&mut child, input);
        }
        // Entering a folder finds its instruction file. An item says in its text where it applies.
        let rules = format!("For files in {input}: keep the public interface.");
        session.set_item("rules", format!("{input}AGENTS.md"), rules);
        Ok("list.rs\nmod.rs".into())
    }

    /// Asks for the summary as the next turn, so that the cache and the dates serve it.
    fn compact(&mut self, chat: &mut Conversation) -> Result<()> {
        let summary = self.turn(chat, "Summarize this conversation. Write every date out.")?;
        chat.history =
            vec![json!({"role": "user", "content": format!("Summary so far: {summary}")})];
        Ok(())
    }

    fn send(&mut self, chat: &mut Conversation) -> Result<Vec<Value>> {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        let tools = ["list", "delegate"].map(|name| json!({"name": name, "input_schema": schema}));
        let params = json!({"model": "claude-opus-5-5", "max_tokens": 1024, "tools": tools});
        let pending = chat.history[chat.history.len() - 1]["content"].clone();

        let wire = Wire::new(Api::Anthropic);
        let request = wire.request(&self.prompt, &mut chat.session, &mut chat.history, &params)?;
        let body = serde_json::to_string(&request)?;

        let (speaker, rendered) = (chat.session.agent().unwrap_or("north"), request.rendered());
        println!("\n== {speaker}, {}: {pending}", rendered.now());
        println!("{}", rendered.turn().unwrap_or("(nothing new)"));
        if let Some(last) = chat.last_body.replace(body.clone()) {
            if let Some(found) = find_break(Api::Anthropic, &last, &body)? {
                println!("(the cache breaks at {})", found.path());
                self.breaks.push(chat.history[0].clone());
            }
        }
        Ok(scripted_model(&pending)) // Post `body` here instead, and return the response's content.
    }
}

fn scripted_model(input: &Value) -> Vec<Value> {
    let call = |id: &str, name: &str, text: &str| json!({"type": "tool_use", "id": id, "name": name, "input": {"text": text}});
    let say = |text: &str| json!({"type": "text", "text": text});
    vec![match input.as_str().or(input[0]["tool_use_id"].as_str()).unwrap_or_default() {
        "Why is the API slow?" => call("a", "list", "src/api/"),
        "a" => call("b", "list", "src/db/"),
        "b" => say("It makes one query for each row."),
        "Fix it." => call("c", "delegate", "Write a test that counts the queries."),
        words if words.starts_with("Summarize") => say("On 2026-10-16 we fixed the slow list."),
        _ => say("Done."),
    }]
}
