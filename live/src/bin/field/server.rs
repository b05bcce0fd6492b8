//! llama.cpp's server, as started by `scripts/with_llama.sh`.

use dateline::wire::{Api, Usage, Wire};
use serde_json::{Value, json};

pub struct Server(String);

impl Server {
    pub fn from_env() -> Self {
        Self(std::env::var("DATELINE_LLAMA_URL").expect("run it through scripts/field.sh"))
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        ureq::post(format!("{}{path}", self.0))
            .send_json(body)
            .unwrap()
            .body_mut()
            .read_json()
            .unwrap()
    }

    fn chat(&self, body: &Value) -> Value {
        self.post("/v1/chat/completions", body)
    }

    /// The server's own counts for a prompt.
    pub fn usage(&self, messages: &[Value]) -> Usage {
        let response = self.chat(&json!({"messages": messages, "max_tokens": 1}));
        Wire::new(Api::OpenAiChat).usage(&response).unwrap()
    }

    /// Overwrites the one cached prompt with an unrelated one.
    pub fn forget(&self) {
        self.post("/completion", &json!({"prompt": "~", "n_predict": 1}));
    }

    pub fn tokens(&self, text: &str) -> usize {
        self.post("/tokenize", &json!({"content": text}))["tokens"].as_array().unwrap().len()
    }
}
