//! The same conversation in each API's own words.

use dateline::wire::Api::{
    self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses,
};
use serde_json::{Value, json};

pub const APIS: [Api; 6] =
    [Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses, GeminiInteractions];
const PNG: &str = "data:image/png;base64,aW1n";

#[derive(Clone, Copy, Debug)]
pub struct Dialect(pub Api);

impl Dialect {
    pub fn messages(self) -> &'static str {
        match self.0 {
            Gemini => "contents",
            OpenAiResponses | GeminiInteractions => "input",
            _ => "messages",
        }
    }

    pub fn content(self) -> &'static str {
        if self.0 == Gemini { "parts" } else { "content" }
    }

    pub fn text(self, text: &str) -> Value {
        match self.0 {
            Bedrock | Gemini => json!({"text": text}),
            OpenAiResponses => json!({"type": "input_text", "text": text}),
            _ => json!({"type": "text", "text": text}),
        }
    }

    pub fn image(self) -> Value {
        match self.0 {
            Anthropic => {
                json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aW1n"}})
            }
            Bedrock => json!({"image": {"format": "png", "source": {"bytes": "aW1n"}}}),
            Gemini => json!({"inlineData": {"mimeType": "image/png", "data": "aW1n"}}),
            GeminiInteractions => {
                json!({"type": "image", "mime_type": "image/png", "data": "aW1n"})
            }
            OpenAiChat => json!({"type": "image_url", "image_url": {"url": PNG}}),
            _ => json!({"type": "input_image", "image_url": PNG, "detail": "auto"}),
        }
    }

    /// `role` is in Anthropic's words, or in this API's own.
    pub fn message(self, role: &str, text: &str) -> Value {
        let takes_strings = matches!(self.0, Anthropic | OpenAiChat | OpenAiResponses);
        self.with_content(role, &if takes_strings { json!(text) } else { json!([self.text(text)]) })
    }

    fn with_content(self, role: &str, content: &Value) -> Value {
        match (self.0, role) {
            (GeminiInteractions, "assistant") => {
                json!({"type": "model_output", "content": content})
            }
            (GeminiInteractions, _) => json!({"type": format!("{role}_input"), "content": content}),
            _ => json!({"role": role, self.content(): content}),
        }
    }

    pub fn user(self, text: &str) -> Value {
        self.message("user", text)
    }

    pub fn user_parts(self, parts: &[Value]) -> Value {
        self.with_content("user", &json!(parts))
    }

    pub fn reply(self, text: &str) -> Value {
        match self.0 {
            Gemini => self.message("model", text),
            // llama.cpp needs the type, which OpenAI infers.
            OpenAiResponses => json!({"type": "message", "role": "assistant", "content": text}),
            _ => self.message("assistant", text),
        }
    }

    /// A reply that thinks, with a signature, and then calls `read` once for each id.
    pub fn calls(self, ids: &[&str]) -> Vec<Value> {
        let input = json!({"file": "a.rs", "line": 1});
        let arguments = input.to_string();
        let calls = ids.iter().map(|id| match self.0 {
            Anthropic => json!({"type": "tool_use", "id": id, "name": "read", "input": input}),
            Bedrock => json!({"toolUse": {"toolUseId": id, "name": "read", "input": input}}),
            Gemini => json!({"functionCall": {"id": id, "name": "read", "args": input}, "thoughtSignature": "c2ln"}),
            GeminiInteractions => json!({"type": "function_call", "id": id, "name": "read", "arguments": input}),
            OpenAiChat => json!({"id": id, "type": "function", "function": {"name": "read", "arguments": arguments}}),
            _ => json!({"type": "function_call", "call_id": id, "name": "read", "arguments": arguments}),
        });
        let thinking = match self.0 {
            Anthropic => json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}),
            Bedrock => {
                json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}})
            }
            Gemini => json!({"text": "Hm.", "thought": true}),
            GeminiInteractions => json!({"type": "thought", "signature": "c2ln"}),
            OpenAiChat if ids.is_empty() => {
                return vec![
                    json!({"role": "assistant", "content": "So", "reasoning_content": "Hm."}),
                ];
            }
            OpenAiChat => {
                return vec![
                    json!({"role": "assistant", "content": null, "tool_calls": calls.collect::<Vec<_>>()}),
                ];
            }
            _ => {
                json!({"type": "reasoning", "id": format!("rs_{}", ids.concat()), "summary": [], "encrypted_content": "c2ln"})
            }
        };
        let items: Vec<_> = [thinking].into_iter().chain(calls).collect();
        if matches!(self.0, OpenAiResponses | GeminiInteractions) {
            return items;
        }
        vec![json!({"role": self.reply("")["role"], self.content(): items})]
    }

    /// One result for each id, with this text or with none.
    pub fn results(self, ids: &[&str], text: Option<&str>) -> Vec<Value> {
        let content = text.map_or_else(|| json!([self.image()]), |text| json!(text));
        let results = ids.iter().map(|id| match self.0 {
            Anthropic => json!({"type": "tool_result", "tool_use_id": id, "content": content}),
            Bedrock => {
                let block = text.map_or_else(|| self.image(), |text| self.text(text));
                json!({"toolResult": {"toolUseId": id, "content": [block]}})
            }
            Gemini => {
                let response =
                    text.map_or_else(|| json!({"lines": 3}), |text| json!({"output": text}));
                json!({"functionResponse": {"id": id, "name": "read", "response": response}})
            }
            OpenAiChat => {
                json!({"role": "tool", "tool_call_id": id, "content": text.unwrap_or("")})
            }
            GeminiInteractions => {
                json!({"type": "function_result", "call_id": id, "name": "read", "result": content})
            }
            _ => json!({"type": "function_call_output", "call_id": id, "output": content}),
        });
        let results: Vec<_> = results.collect();
        if matches!(self.0, OpenAiChat | OpenAiResponses | GeminiInteractions) {
            results
        } else {
            vec![self.user_parts(&results)]
        }
    }

    /// A body's other fields, with a tool for each name.
    pub fn params(self, names: &[&str]) -> Value {
        let schema = json!({"properties": {"cache_control": {"type": "string"}, "file": {"type": "string"}}, "type": "object"});
        let tools = names.iter().map(|name| match self.0 {
            Anthropic => json!({"name": name, "input_schema": schema}),
            Bedrock => json!({"toolSpec": {"name": name, "inputSchema": {"json": schema}}}),
            Gemini => json!({"name": name, "parametersJsonSchema": schema}),
            OpenAiChat => {
                json!({"type": "function", "function": {"name": name, "parameters": schema}})
            }
            GeminiInteractions => json!({"type": "function", "name": name, "parameters": schema}),
            _ => json!({"type": "function", "name": name, "parameters": schema, "strict": false}),
        });
        let tools: Vec<_> = tools.collect();
        match self.0 {
            // Models that still take a prefill.
            Anthropic => json!({"model": "claude-haiku-4-5", "max_tokens": 64, "tools": tools}),
            Gemini => {
                json!({"model": "gemini-2.5-pro", "tools": [{"functionDeclarations": tools}]})
            }
            Bedrock => {
                json!({"modelId": "us.anthropic.claude-haiku-4-5", "toolConfig": {"tools": tools}})
            }
            GeminiInteractions => json!({"model": "gemini-3.5-flash", "tools": tools}),
            _ => json!({"model": "gpt-6.1-sol", "tools": tools}),
        }
    }
}
