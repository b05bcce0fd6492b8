//! What the audit needs from a response, in whichever form it was logged.

use serde_json::Value;

use crate::error::{Error, shorten};
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::shape::Shape;
use crate::wire::usage::Usage;

#[derive(Default)]
pub(super) struct Response {
    pub(super) usage: Option<Usage>,
    /// Whether the usage has a count of cached tokens. A missing one is not a zero.
    pub(super) reports_cache: bool,
    /// Whether it is an error, so that nothing was cached.
    pub(super) failed: bool,
    /// The server's own reason for a miss.
    pub(super) miss_reason: Option<String>,
    pub(super) id: Option<String>,
}

impl Response {
    /// Reads a JSON object, a JSON list of events, a stream's text, or a JSON string of one of those.
    pub(super) fn read(shape: &Shape, text: &str) -> Result<Self, Error> {
        let invalid = |problem: String| Error::InvalidExchange { what: "the response", problem };
        // A stream may cut a character between two events, and leave half a surrogate pair in each.
        // None of the model's text is needed here, so those are moved out of the parser's way.
        let text = text.replace("\\ud", "\\ue").replace("\\uD", "\\uE");
        let events = events(&text).map_err(|problem| invalid(problem.into()))?;

        let counts = shape.usage.counts(&events);
        let usage = shape.usage.total(counts);
        let fits =
            |api: &&Api| api.shape().usage.total(api.shape().usage.counts(&events)).is_some();
        if let Some(other) = usage.is_none().then(|| Api::ALL.iter().find(fits)).flatten() {
            return Err(invalid(format!("its usage is that of {other}, and not of {}", shape.id)));
        }
        let first_text = |paths: &[&str]| {
            let mut texts =
                events.iter().flat_map(|event| paths.iter().filter_map(|path| event.text_at(path)));
            texts.next().map(str::to_owned)
        };
        // Some servers' errors have only a `message` or a `detail`.
        let is_bare_error = usage.is_none()
            && (first_text(&["message", "Message"]).is_some()
                || events.iter().any(|e| e.has("detail")));
        Ok(Self {
            usage,
            reports_cache: counts.cached.is_some(),
            failed: is_bare_error
                || events.iter().any(|event| event.has("error") || event.has("response.error")),
            miss_reason: first_text(shape.usage.miss_reason).map(|reason| shorten(&reason)),
            id: first_text(&["id", "response.id", "interaction.id"]),
        })
    }
}

fn events(text: &str) -> Result<Vec<Value>, &'static str> {
    const FORMS: &str = "it is not an object, a list of events or a stream's text";
    let text = text.trim();
    // One JSON value, or one to a line.
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(text).into_iter().collect();
    let Ok(values) = values else { return server_sent_events(text).ok_or(FORMS) };
    let mut events = Vec::new();
    for value in values
        .into_iter()
        .flat_map(|value| if let Value::Array(items) = value { items } else { vec![value] })
    {
        match value {
            Value::Null => {}
            Value::String(text) if text.trim() == "[DONE]" => {}
            Value::String(text) => events.extend(self::events(&text)?),
            // An event that was logged with its name beside its data.
            Value::Object(mut fields)
                if fields.contains_key("event") && fields.contains_key("data") =>
            {
                let data = fields.remove("data").unwrap_or_default();
                events.extend(self::events(&data.to_string())?);
            }
            Value::Object(_) => events.push(value),
            _ => return Err(FORMS),
        }
    }
    Ok(events)
}

/// The data of a stream's events. One that is not JSON is its end mark, or was cut off.
fn server_sent_events(text: &str) -> Option<Vec<Value>> {
    let is_stream =
        text.lines().any(|line| line.starts_with("data:") || line.starts_with("event:"));
    let data = text.lines().filter_map(|line| line.strip_prefix("data:"));
    is_stream.then(|| data.filter_map(|data| serde_json::from_str(data).ok()).collect())
}
