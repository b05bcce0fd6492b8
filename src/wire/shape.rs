//! The terms in which a provider's file says how that provider differs.

use serde_json::{Value, json};

use crate::wire::json::Json;
use crate::wire::usage::Counts;

/// One API's request format, for both `wire` and `check`.
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// The body's fields that the cache depends on, in the order in which it reads them.
    /// A dot leads into an object.
    pub(crate) fields: &'static [(&'static str, Field)],
    /// The body's key for the history.
    pub(crate) messages: &'static str,
    /// A message's key for its parts.
    pub(crate) content: &'static str,
    /// The `type` of a text part. Where parts have types, a string can stand for one text part.
    pub(crate) text_type: Option<&'static str>,
    pub(crate) roles: &'static [(&'static str, Role)],
    /// The role of a message that is known by its `type`, or has none, instead.
    pub(crate) implied_role: fn(Option<&str>) -> Option<Role>,
    /// The keys of free-form JSON, in which order counts and nothing is a marker.
    pub(crate) verbatim: &'static [&'static str],
    /// Body keys and types of part that give away a similar API.
    pub(crate) foreign: &'static [&'static str],
    pub(crate) system: System,
    pub(crate) marking: Marking,
    /// What one of a message's parts is.
    pub(super) part: fn(&Value) -> Part<'_>,
    /// What a message holds outside its parts.
    pub(super) own_parts: fn(&Value) -> Vec<Part<'_>>,
    /// The text in a message's last result that can take context, made if need be.
    pub(super) result_text: fn(&mut Value) -> Option<&mut String>,
    /// Whether user text may follow results in their message.
    pub(super) text_beside_results: bool,
    pub(super) usage: Counts,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Field {
    Setting,
    Tools,
    System,
    Messages,
    /// Names a history that the server holds, so the messages are only what is new.
    Continuation,
    /// Names a prefix that the server holds, ahead of the messages.
    StoredPrefix,
}

impl Field {
    /// Whether the model reads it.
    pub(crate) fn is_prompt(self) -> bool {
        matches!(self, Self::Tools | Self::System | Self::Messages)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    System,
    /// Neither input nor reply, such as a change of settings.
    Aside,
    User,
    /// A message that is a tool's result.
    Tool,
    Assistant,
}

/// Where the prefix goes.
pub(crate) enum System {
    /// Text parts under this key of the body.
    Parts(&'static str),
    /// A message without a role under this key of the body.
    Content(&'static str),
    /// A leading message with this role.
    Message(&'static str),
}

/// How a request says what to cache.
#[derive(Clone, Copy)]
pub(crate) enum Marking {
    None,
    /// `cache_control` on a part; at most four.
    OnPart,
    /// A `cachePoint` after a part; at most four.
    AfterPart,
    /// `prompt_cache_breakpoint` on a part, with this `ttl` for a long life.
    Breakpoint(Option<&'static str>),
}

/// The keys of the markers of [`Marking`], in its order.
pub(crate) const MARKER_KEYS: [&str; 3] =
    ["cache_control", "cachePoint", "prompt_cache_breakpoint"];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Part<'a> {
    Text,
    Thinking,
    /// A tool call, with the id that its result will have if one is due.
    Call(Option<&'a str>),
    Result(&'a str),
    /// Stands for everything before it.
    Compaction,
    /// A part that can neither hold a marker nor have one after it.
    Unmarkable,
    Marker,
    Other,
}

impl Shape {
    /// A message's role and content, or why the API would not take it.
    #[inline]
    pub(crate) fn read<'a, J: Json>(
        &self,
        message: &'a J,
    ) -> Result<(Role, Option<&'a J>), String> {
        let Some(role) = self.role(message) else {
            let roles: Vec<_> = self.roles.iter().map(|&(name, _)| name).collect();
            return Err(format!("it must be an object whose role is one of {}", roles.join(", ")));
        };
        if role != Role::User && !message.has("role") {
            // An item that is not a message has a shape of its own.
            return Ok((role, None));
        }
        let Some(content) = message.field(self.content) else {
            return match role {
                Role::User => Err(format!("it has no {:?}", self.content)),
                _ => Ok((role, None)),
            };
        };
        let typed = self.text_type.is_some();
        let fits = |part: &J| match part.text_at("type") {
            Some(kind) => typed && !self.foreign.contains(&kind),
            None => !typed && part.is_object(),
        };
        if content.items().map_or(typed && content.text().is_some(), |mut parts| parts.all(fits)) {
            return Ok((role, Some(content)));
        }
        let form = if typed { "a string, or a list" } else { "a list" };
        Err(format!("its {:?} must be {form} of this API's parts", self.content))
    }

    #[inline]
    pub(crate) fn role(&self, message: &impl Json) -> Option<Role> {
        let Some(role) = message.field("role") else {
            return (self.implied_role)(message.text_at("type")).filter(|_| message.is_object());
        };
        let role = role.text()?;
        self.roles.iter().find(|&&(name, _)| name == role).map(|&(_, role)| role)
    }

    /// The keys of the body that hold one kind of field.
    pub(crate) fn keys(&self, kind: Field) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(move |field| field.1 == kind).map(|field| field.0)
    }

    pub(super) fn text_part(&self, text: &str) -> Value {
        match self.text_type {
            Some(kind) => json!({"type": kind, "text": text}),
            None => json!({"text": text}),
        }
    }

    pub(super) fn user_message(&self, text: &str) -> Value {
        let content =
            if self.text_type.is_some() { json!(text) } else { json!([self.text_part(text)]) };
        json!({"role": "user", self.content: content})
    }

    /// Whether a message holds a server-side compaction.
    pub(super) fn compacts(&self, message: &Value) -> bool {
        self.parts(message).contains(&Part::Compaction)
    }

    /// Everything in a message, its content first. A string is one text.
    pub(super) fn parts<'a>(&self, message: &'a Value) -> Vec<Part<'a>> {
        let mut parts = match message.field(self.content) {
            Some(Value::Array(parts)) => parts.iter().map(self.part).collect(),
            Some(_) => vec![Part::Text],
            None => Vec::new(),
        };
        parts.extend((self.own_parts)(message));
        parts
    }
}

/// The `part` of an API whose calls, results and thinking are not in a message's content.
pub(super) fn text_or_other(part: &Value) -> Part<'_> {
    if part.has("text") { Part::Text } else { Part::Other }
}
