//! A loopback server that plays one script, and records what it is sent.
//!
//! The script is three user turns. The first is on Saturday and the second on Sunday. The second
//! makes two parallel calls, during which Monday begins, and then one more.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dateline::check::assert_extends;
use dateline::wire::Api;
use dateline::{FixedClock, Prompt, PromptBuilder};
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

pub const TURNS: [&str; 3] = ["Hi", "Read both files.", "Thanks."];
/// For each request: the day that it must tell, and the calls that answer it.
const SCRIPT: [(u8, &[&str]); 5] =
    [(17, &[]), (18, &["a", "b"]), (19, &["c"]), (19, &[]), (19, &[])];

pub struct Provider {
    api: Api,
    server: MockServer,
    clock: FixedClock,
    pub prompt: Prompt,
}

impl Provider {
    pub async fn start(api: Api) -> Self {
        let clock = FixedClock::at("2026-10-17T23:59:00+02:00[Europe/Berlin]").unwrap();
        let prompt = PromptBuilder::new(clock.clone()).instructions("identity", "You are North.");
        let (server, steps) = (MockServer::start().await, AtomicUsize::new(0));
        let shared_clock = clock.clone();
        let respond = move |_: &Request| {
            let step = steps.fetch_add(1, Ordering::Relaxed);
            shared_clock.advance(Duration::from_hours(if step < 2 { 24 } else { 0 }));
            ResponseTemplate::new(200)
                .set_body_json(response(api, SCRIPT.get(step).map_or(&[], |step| step.1)))
        };
        Mock::given(matchers::method("POST")).respond_with(respond).mount(&server).await;
        Self { api, server, clock, prompt: prompt.build().unwrap() }
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.uri())
    }

    /// A release with other instructions.
    pub fn deploy(&self) -> Prompt {
        PromptBuilder::new(self.clock.clone())
            .instructions("identity", "You are South.")
            .build()
            .unwrap()
    }

    /// The script's last request holds signed thinking, and the one after a deploy holds none.
    pub async fn assert_thinking_was_dropped(&self) {
        let requests = self.server.received_requests().await.unwrap();
        let thinks = |step: usize| str::from_utf8(&requests[step].body).unwrap().contains("c2ln");
        assert_eq!(
            [thinks(SCRIPT.len() - 1), thinks(SCRIPT.len())],
            [self.api == Api::Anthropic, false]
        );
    }

    /// Each request extends the last, and tells each day so far exactly once, today's last.
    pub async fn assert_fresh_and_cached(&self) {
        let requests = self.server.received_requests().await.unwrap();
        let bodies: Vec<_> = requests.iter().map(|r| str::from_utf8(&r.body).unwrap()).collect();
        assert_eq!(bodies.len(), SCRIPT.len());
        for (body, (today, _)) in bodies.iter().zip(SCRIPT) {
            let told = body
                .split("Current date: 2026-10-")
                .skip(1)
                .map(|rest| rest[..2].parse::<u8>().unwrap());
            assert!(told.eq(17..=today) && body.contains("You are North."), "{body}");
        }
        for pair in bodies.windows(2) {
            assert_extends(self.api, pair[0], pair[1]);
        }
        let last: Value = serde_json::from_str(bodies[2]).unwrap();
        let after_tools = last["messages"].as_array().unwrap().last().unwrap();
        assert!(
            after_tools["role"] == "tool" || after_tools["content"][0]["type"] == "tool_result"
        );
    }
}

fn response(api: Api, calls: &[&str]) -> Value {
    if api == Api::Anthropic {
        let call = |id| json!({"type": "tool_use", "id": id, "name": "read", "input": {}});
        let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
        let mut content = vec![thinking, json!({"type": "text", "text": "Right."})];
        content.extend(calls.iter().map(call));
        let stop = if calls.is_empty() { "end_turn" } else { "tool_use" };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        return json!({"id": "m", "type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": stop, "usage": usage});
    }
    let call =
        |id| json!({"id": id, "type": "function", "function": {"name": "read", "arguments": "{}"}});
    let tool_calls = (!calls.is_empty()).then(|| calls.iter().map(call).collect::<Value>());
    let message = json!({"role": "assistant", "content": "Right.", "tool_calls": tool_calls});
    let choice = json!({"index": 0, "message": message, "finish_reason": if calls.is_empty() { "stop" } else { "tool_calls" }});
    json!({"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]})
}
