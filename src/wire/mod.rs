//! Request bodies for providers' APIs, from a history held as JSON. Needs the feature `wire`.
//!
//! [`Wire::request`] renders the prompt, puts the new blocks where the API wants them, and lends
//! out a body to serialize. Those blocks are the only change to the history. The prefix and the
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
//! wire.strip(&prompt, &session, &mut history);
//! assert_eq!(history[0]["content"], "What day is it?");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod api;
pub(crate) mod cache;
pub(crate) mod digest;
mod history;
pub(crate) mod json;
mod kept;
pub(crate) mod markers;
mod message;
mod options;
mod pending;
mod place;
mod request;
pub(crate) mod shape;
mod steps;
mod strip;
mod tell;
mod thinking;
pub(crate) mod usage;
mod validate;

use serde_json::Value;

pub use self::api::Api;
pub use self::options::{Authority, Markers, Store};
pub use self::request::Request;
pub use self::usage::Usage;
use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::session::Session;
use crate::wire::steps::Builder;
use crate::wire::strip::Ours;
use crate::wire::usage::Counts;

/// Builds requests for one API. The [module's page](crate::wire) has an example.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use]
pub struct Wire {
    api: Api,
    /// `None` leaves the choice to the API and the model.
    markers: Option<Markers>,
    store: Store,
    authority: Authority,
    drops_void_thinking: bool,
}

impl Wire {
    /// Requests for `api`, with each option at its default.
    pub fn new(api: Api) -> Self {
        Self {
            api,
            markers: None,
            store: Store::History,
            authority: Authority::User,
            drops_void_thinking: true,
        }
    }

    /// Chooses the cache markers. Gemini has none.
    ///
    /// For Claude and on Bedrock, your own markers count toward the limit of four. Ours give way
    /// to them, and change their lifetime where the provider's order demands it.
    pub fn markers(self, markers: Markers) -> Self {
        Self { markers: Some(markers), ..self }
    }

    /// Chooses where blocks are kept. Use [`Store::Session`] if you convert messages of your own
    /// type for each request. The requests are the same either way.
    pub fn store(self, store: Store) -> Self {
        Self { store, ..self }
    }

    /// Chooses in whose voice instruction blocks are sent.
    pub fn authority(self, authority: Authority) -> Self {
        Self { authority, ..self }
    }

    /// Sends all the history's signed thinking, even where the model will refuse it because the
    /// system prompt, the tools or an earlier message has changed. By default it is then left out;
    /// see [`Request::dropped_thinking`].
    pub fn keep_thinking(self) -> Self {
        Self { drops_void_thinking: false, ..self }
    }

    /// Renders `prompt`, adds the new blocks, and returns the body to send.
    ///
    /// `history` is the provider's own message list, without a system prompt and with the pending
    /// input. `params` holds the body's other fields. Call it for every attempt: a second call
    /// with nothing new gives the same bytes. Store the session afterwards, and the history if it
    /// has [changed](Request::changed).
    ///
    /// # Errors
    /// [`Error::EmptyHistory`]; [`Error::InvalidMessage`] for a message of the wrong shape or a
    /// leading system message; [`Error::InvalidParams`] for a system prompt, messages or
    /// server-held history in `params`; and those of [`Prompt::render`]. Nothing is then changed.
    pub fn request<'a>(
        &self,
        prompt: &Prompt,
        session: &mut Session,
        history: &'a mut Vec<Value>,
        params: &'a Value,
    ) -> Result<Request<'a>, Error> {
        Builder::new(*self, params).build(prompt, session, history)
    }

    /// Removes our blocks from a history, for a UI, with the parts and messages that we added to
    /// hold them. See [`Prompt::strip`] for which blocks are ours.
    ///
    /// # Cache effect
    /// Sending the stripped history rewrites the conversation, so strip a copy.
    pub fn strip(&self, prompt: &Prompt, session: &Session, history: &mut Vec<Value>) {
        Ours { shape: self.api.shape(), prompt, session }.strip(history);
    }

    /// The prompt tokens that a response reports.
    ///
    /// ```
    /// use dateline::wire::{Api, Usage, Wire};
    ///
    /// let response = serde_json::json!({"usage": {"input_tokens": 9, "cache_read_input_tokens": 90}});
    /// let usage = Wire::new(Api::Anthropic).usage(&response);
    /// assert_eq!(usage, Some(Usage { prompt: 99, cached: 90, written: 0 }));
    /// ```
    #[must_use]
    pub fn usage(&self, response: &Value) -> Option<Usage> {
        self.stream_usage([response])
    }

    /// The prompt tokens that a stream reports, from the data of all its events. Providers spread
    /// the counts over several, and a later one may leave some out.
    #[must_use]
    pub fn stream_usage<'a>(&self, events: impl IntoIterator<Item = &'a Value>) -> Option<Usage> {
        let fields = &self.api.shape().usage;
        fields.total(
            events
                .into_iter()
                .fold(Counts::default(), |counts, event| fields.update(counts, event)),
        )
    }
}
