//! One request and what is known about it, from a caller or from a log's entry.

use jiff::ZonedDateTime;
use serde_json::Value;

use crate::check::audit::log::Entry;
use crate::check::audit::request::Request;
use crate::check::audit::response::Response;
use crate::check::audit::segments::Segments;
use crate::check::body::Body;
use crate::check::parse::Parsed;
use crate::check::tree::Node;
use crate::error::Error;
use crate::time::moment::Moment;
use crate::time::zone::Zone;
use crate::wire::api::Api;
use crate::wire::json::Json;

const REQUEST: &str = "the request";

/// A request body for an [`Audit`](super::Audit), with whatever else is known about it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Exchange<'a> {
    request: &'a str,
    response: Option<&'a str>,
    unix_milliseconds: Option<i64>,
    api: Option<Api>,
    model: Option<&'a str>,
    pub(super) conversation: Option<&'a str>,
}

impl<'a> Exchange<'a> {
    /// The body as it was sent.
    pub fn new(request: &'a str) -> Self {
        Self {
            request,
            response: None,
            unix_milliseconds: None,
            api: None,
            model: None,
            conversation: None,
        }
    }

    /// Adds the response: a JSON object, a JSON list of events, or a stream's text. Without it,
    /// findings are predicted from the provider's rules.
    pub fn response(self, text: &'a str) -> Self {
        Self { response: Some(text), ..self }
    }

    /// Adds when it was sent. Without that, no expiry, race or stale date can be found.
    pub fn sent_at(self, time: impl Into<Moment>) -> Self {
        Self { unix_milliseconds: Some(milliseconds(time.into())), ..self }
    }

    /// Names its API, if that is not the audit's own.
    pub fn api(self, api: Api) -> Self {
        Self { api: Some(api), ..self }
    }

    /// Names the model, where the URL holds it and the body does not.
    pub fn model(self, model: &'a str) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Names its conversation. Without that, conversations are told apart by their messages.
    pub fn conversation(self, name: &'a str) -> Self {
        Self { conversation: Some(name), ..self }
    }

    pub(super) fn read(&self, default_api: Api) -> Result<Request, Error> {
        let shape = self.api.unwrap_or(default_api).shape();
        self.with_body(Body::read(shape, REQUEST, self.request, self.model)?)
    }

    fn with_body(&self, body: Body) -> Result<Request, Error> {
        let response = self.response.map(|text| Response::read(body.shape, text)).transpose()?;
        Ok(Request {
            segments: Segments::of(&body),
            body,
            time: self.unix_milliseconds,
            response: response.unwrap_or_default(),
        })
    }
}

/// A log's entry as a request, with its conversation's name.
pub(super) fn read_entry(
    entry: Entry,
    default_api: Api,
) -> Result<(Request, Option<String>), Error> {
    let Entry { fields: Parsed { mut root, values }, response } = entry;
    let mut exchange = Exchange { response: response.as_deref(), ..Exchange::new("") };
    let Some(request) = take(&mut root, "request") else {
        let body = Body::new(default_api.shape(), REQUEST, Parsed { root, values }, None)?;
        return Ok((exchange.with_body(body)?, None));
    };
    let [timestamp, api, model, conversation] =
        ["timestamp", "api", "model", "conversation"].map(|key| take_text(&mut root, key));
    let (model, api) = (model?, api?.map(|api| api.parse()).transpose()?.unwrap_or(default_api));
    exchange.unix_milliseconds = timestamp?.as_deref().map(read_timestamp).transpose()?;
    let body = match request {
        Node::Text(text) => Body::read(api.shape(), REQUEST, &text, model.as_deref())?,
        root => Body::new(api.shape(), REQUEST, Parsed { root, values }, model.as_deref())?,
    };
    Ok((exchange.with_body(body)?, conversation?))
}

/// Takes an entry's field, whose key may have any letter case.
fn take(entry: &mut Node, key: &str) -> Option<Node> {
    let written = entry.fields().iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.0.clone();
    entry.take(&written)
}

fn take_text(entry: &mut Node, key: &'static str) -> Result<Option<String>, Error> {
    match take(entry, key) {
        None => Ok(None),
        Some(Node::Scalar(Value::Number(number))) => Ok(Some(number.to_string())),
        Some(node) => match node.text().map(str::trim) {
            Some(text) => Ok(Some(text.to_owned()).filter(|text| !text.is_empty())),
            None => Err(Error::InvalidExchange {
                what: key,
                problem: "it must be text or a number".into(),
            }),
        },
    }
}

/// RFC 3339, or Unix seconds with any fraction.
fn read_timestamp(text: &str) -> Result<i64, Error> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let thousandths = format!("{fraction:0<3.3}").parse::<u16>();
    match (whole.parse(), thousandths) {
        (Ok(seconds), Ok(thousandths)) => {
            Ok(milliseconds(Moment::from_unix(seconds, Zone::utc())?) + i64::from(thousandths))
        }
        _ => text.parse().map(milliseconds),
    }
}

fn milliseconds(moment: Moment) -> i64 {
    ZonedDateTime::from(moment).timestamp().as_millisecond()
}
