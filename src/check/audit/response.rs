//! What the audit needs from a response, in whichever form it was logged.

use serde_json::value::RawValue;

use crate::check::parse::parse;
use crate::check::tree::Node;
use crate::error::{Error, shorten};
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::shape::Shape;
use crate::wire::usage::{Counts, Usage};

const FORMS: &str = "it is not an object, a list of events or a stream's text";
/// A provider's response, or some event of its stream, has one of these keys.
const KNOWN_KEYS: [&str; 10] = [
    "id",
    "type",
    "event_type",
    "role",
    "content",
    "choices",
    "candidates",
    "output",
    "messageStart",
    "usage",
];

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
        let (mut response, mut counts) = (Self::default(), Counts::default());
        let (mut other_api, mut has_message, mut is_known, mut is_empty) =
            (None, false, false, true);
        let mut read_event = |event: &Node| {
            counts = shape.usage.update(counts, event);
            let has_usage = |api: &&Api| {
                api.shape()
                    .usage
                    .total(api.shape().usage.update(Counts::default(), event))
                    .is_some()
            };
            other_api = other_api.or_else(|| Api::ALL.iter().find(has_usage));
            let first_text =
                |paths: &[&str]| paths.iter().find_map(|path| event.text_at(path)).map(shorten);
            response.failed |= event.has("error") || event.has("response.error");
            response.miss_reason =
                response.miss_reason.take().or_else(|| first_text(shape.usage.miss_reason));
            response.id = response.id.take().or_else(|| {
                ["id", "response.id", "interaction.id"]
                    .iter()
                    .find_map(|path| event.text_at(path))
                    .map(str::to_owned)
            });
            has_message |= first_text(&["message", "Message"]).is_some() || event.has("detail");
            is_known |= KNOWN_KEYS.iter().any(|key| event.has(key));
            is_empty &= event.fields().is_empty();
        };
        each_event(&text, &mut read_event).map_err(invalid)?;

        (response.usage, response.reports_cache) =
            (shape.usage.total(counts), counts.cached.is_some());
        if response.usage.is_none() {
            // Some servers' errors have only a message.
            response.failed |= has_message;
            if let Some(other) = other_api {
                return Err(invalid(format!(
                    "its usage is that of {other}, and not of {}",
                    shape.id
                )));
            }
            if !(response.failed || is_known || is_empty) {
                return Err(invalid(
                    "it has no usage, no error and no reply; log the response's body itself".into(),
                ));
            }
        }
        Ok(response)
    }
}

/// Parses one event at a time, so that a long stream takes little memory.
fn each_event(text: &str, visit: &mut dyn FnMut(&Node)) -> Result<(), String> {
    let text = text.trim();
    if text.lines().any(|line| line.starts_with("data:") || line.starts_with("event:")) {
        // Data that is not JSON is the stream's end mark, or was cut off.
        for data in text.lines().filter_map(|line| line.strip_prefix("data:")) {
            match parse(data) {
                Ok(event) => visit(&event.root),
                Err(error) if error.is_data() => return Err(error.to_string()),
                Err(_) => {}
            }
        }
        return Ok(());
    }
    // One JSON value, or one to a line.
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|_| FORMS)?.get();
        match serde_json::from_str::<Vec<&RawValue>>(value) {
            Ok(events) => events.iter().try_for_each(|event| one_event(event.get(), visit))?,
            Err(_) => one_event(value, visit)?,
        }
    }
    Ok(())
}

fn one_event(json: &str, visit: &mut dyn FnMut(&Node)) -> Result<(), String> {
    let event = parse(json).map_err(|error| error.to_string())?.root;
    // An event may be logged with its name beside its data.
    match event.get("data").filter(|_| event.has("event")).unwrap_or(&event) {
        event @ Node::Object(_) => visit(event),
        Node::Text(text) if text.trim() == "[DONE]" => {}
        Node::Text(text) => each_event(text, visit)?,
        _ if json == "null" => {}
        _ => return Err(FORMS.into()),
    }
    Ok(())
}
