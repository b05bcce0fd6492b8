//! The entry point: one API, and the steps of a request.

use serde_json::{Map, Value};

use crate::error::Error;
use crate::prompt::Prompt;
use crate::prompt::session::Session;
use crate::wire::api::Api;
use crate::wire::history::texts;
use crate::wire::json::is_vacant;
use crate::wire::markers::{Markers, Plan};
use crate::wire::place::place;
use crate::wire::request::Request;
use crate::wire::shape::{Field, Shape};
use crate::wire::strip::strip;
use crate::wire::usage::Usage;

/// Builds requests for one API. The [module's page](crate::wire) has an example.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[must_use]
pub struct Wire {
    api: Api,
    markers: Markers,
}

impl Wire {
    /// Requests for `api`, with [`Markers::Short`] on Anthropic and none elsewhere.
    pub fn new(api: Api) -> Self {
        Self { api, markers: if api == Api::Anthropic { Markers::Short } else { Markers::Off } }
    }

    /// Chooses the cache markers. Gemini has none.
    ///
    /// On Anthropic and Bedrock your own markers count toward the limit of four. Ours give way
    /// to them, and change their lifetime where the provider's order demands it.
    pub fn markers(self, markers: Markers) -> Self {
        Self { markers, ..self }
    }

    /// Renders `prompt`, adds the new blocks to `history`, and returns the body to send.
    ///
    /// `history` is the provider's own message list, without a system prompt and with the pending
    /// input. `params` holds the body's other fields. Call it for every attempt: a second call
    /// with nothing new gives the same bytes.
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
        let shape = self.api.shape();
        let fields = check_params(shape, params)?;
        let rendered = prompt.render(session, texts(shape, history)?)?;
        let changed = place(shape, history, &rendered);
        let markers = Plan::new(shape, self.markers, params, rendered.system_parts(), history);
        Ok(Request { shape, params: fields, history, rendered, changed, markers })
    }

    /// Removes `prompt`'s blocks from the user and tool messages, for a UI or a summary. It drops
    /// the parts and messages that it empties, but never a tool result.
    ///
    /// # Cache effect
    /// Sending the stripped history rewrites the conversation, so strip a copy.
    pub fn strip(&self, prompt: &Prompt, history: &mut Vec<Value>) {
        strip(self.api.shape(), prompt, history);
    }

    /// The prompt tokens that a response reports, or a stream's event that carries them.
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
        self.api.shape().usage.read(response)
    }
}

fn check_params<'a>(shape: &Shape, params: &'a Value) -> Result<&'a Map<String, Value>, Error> {
    let Value::Object(fields) = params else {
        let problem = "is not a JSON object; pass json!({}) if there are none";
        return Err(Error::InvalidParams { culprit: "params".into(), problem });
    };
    for (key, _) in fields.iter().filter(|(_, value)| !is_vacant(value)) {
        let field = shape.fields.iter().find(|field| field.0 == key).map(|field| field.1);
        // `system` is refused everywhere: where the API has no such field, it would be lost.
        let problem = match field.or((key == "system").then_some(Field::System)) {
            Some(Field::System) => {
                "is a system prompt; declare it with PromptBuilder::instructions"
            }
            Some(Field::Messages) => "holds messages; pass them as the history",
            Some(Field::Continuation | Field::StoredPrefix) => {
                "refers to history that the server holds; use Prompt::render with the earlier turns"
            }
            Some(Field::Setting | Field::Tools) | None => continue,
        };
        return Err(Error::InvalidParams { culprit: format!("params.{key}"), problem });
    }
    Ok(fields)
}
