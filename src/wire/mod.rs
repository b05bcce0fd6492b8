//! Request bodies for five providers' APIs, from a history held as JSON.
//!
//! [`Wire::request`] renders the prompt, puts the new blocks where the API wants them, and lends
//! out a body to serialize. The blocks are the only change to the history. The prefix and the
//! cache markers exist only in the body, and all else passes through.
//!
//! ```
//! use dateline::wire::{Api, Wire};
//! use dateline::{FixedClock, PromptBuilder, Session};
//! use serde_json::json;
//!
//! let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00:00Z")?)
//!     .instructions("identity", "You are North.")
//!     .build()?;
//! let (wire, mut session) = (Wire::new(Api::Anthropic), Session::new());
//! let params = json!({"model": "claude-opus-5-5", "max_tokens": 1024});
//! let mut history = vec![json!({"role": "user", "content": "What day is it?"})];
//!
//! let request = wire.request(&prompt, &mut session, &mut history, &params)?;
//! let body = serde_json::to_string(&request)?;
//! assert!(body.contains("2026-10-17 (Saturday)") && body.contains("cache_control"));
//! assert_eq!(request.changed(), Some(0)); // store the history from this index on
//!
//! wire.strip(&prompt, &mut history);
//! assert_eq!(history[0]["content"], "What day is it?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anthropic;
pub(crate) mod api;
mod bedrock;
mod gemini;
mod history;
pub(crate) mod json;
pub(crate) mod markers;
mod openai_chat;
mod openai_responses;
mod overlay;
mod place;
mod request;
pub(crate) mod shape;
mod strip;

mod usage;
mod writer;

pub use self::api::Api;
pub use self::markers::Markers;
pub use self::request::Request;
pub use self::usage::Usage;
pub use self::writer::Wire;
