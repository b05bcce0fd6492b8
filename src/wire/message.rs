//! Reading and writing messages, by what a provider's file says of them.

use serde_json::{Value, json};

use crate::wire::json::{Json, items, string_mut};
use crate::wire::shape::{Part, Role, Shape};

impl Shape {
    /// A message's role, or why the API would not take the message.
    pub(crate) fn validate(&self, message: &dyn Json) -> Result<Role, String> {
        let Some(role) = self.role(message) else {
            let (key, roles) = self.roles;
            let roles: Vec<_> = roles.iter().map(|&(name, _)| name).collect();
            return Err(format!("it must be an object whose {key} is one of {}", roles.join(", ")));
        };
        let fits = |part: &dyn Json| match part.field("type").and_then(Json::text) {
            Some(kind) => self.text_type.is_some() && !self.foreign.contains(&kind),
            None => self.text_type.is_none() && part.is_object(),
        };
        match message.field(self.content) {
            None if role == Role::User => Err(format!("it has no {:?}", self.content)),
            None => Ok(role),
            Some(content) if self.takes_strings && content.text().is_some() => Ok(role),
            Some(content) if content.is_list() && items(Some(content)).all(fits) => Ok(role),
            Some(_) if (self.item)(message).is_some() => Ok(role),
            Some(_) => {
                let form = if self.takes_strings { "a string, or a list" } else { "a list" };
                Err(format!("its {:?} must be {form} of this API's parts", self.content))
            }
        }
    }

    pub(crate) fn role(&self, message: &dyn Json) -> Option<Role> {
        let (key, roles) = self.roles;
        let name = message.field(key).and_then(Json::text);
        match roles.iter().find(|&&(own, _)| Some(own) == name) {
            Some(&(_, role)) => Some(role),
            None => (self.implied_role)(message).filter(|_| message.is_object()),
        }
    }

    /// Everything in a message, its content first.
    pub(crate) fn parts<'a>(
        &self,
        message: &'a dyn Json,
    ) -> impl Iterator<Item = Part<'a>> + use<'a> {
        self.content_parts(message).chain((self.extra_parts)(message))
    }

    /// A message's content, or the one thing that an item is. A string is one text.
    pub(super) fn content_parts<'a>(
        &self,
        message: &'a dyn Json,
    ) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let item = (self.item)(message);
        let content = message.field(self.content).filter(|_| item.is_none());
        let whole = item.or(content.and_then(Json::text).map(|_| Part::Text));
        whole.into_iter().chain(items(content).map(self.part))
    }

    /// The key of a message's parts, or of an item's output.
    pub(super) fn parts_key(&self, message: &Value) -> &'static str {
        if (self.item)(message).is_some() { self.output } else { self.content }
    }

    /// Whether a message holds a server-side compaction.
    pub(super) fn compacts(&self, message: &Value) -> bool {
        self.content_parts(message).any(|part| part == Part::Compaction)
    }

    /// Whether a message is the model's, or stands for what the model has said.
    pub(super) fn is_reply(&self, message: &Value) -> bool {
        self.role(message) == Some(Role::Assistant) || self.compacts(message)
    }

    pub(super) fn holds_results(&self, message: &Value) -> bool {
        self.role(message) == Some(Role::Tool) || self.content_parts(message).any(Part::is_result)
    }

    pub(super) fn text_part(&self, text: &str) -> Value {
        match self.text_type {
            Some(kind) => json!({"type": kind, "text": text}),
            None => json!({"text": text}),
        }
    }

    /// A message of one text. It is a string where it can be, since many chat templates fail on a
    /// list of parts.
    pub(super) fn message(&self, role: &str, text: &str) -> Value {
        let content = if self.takes_strings { json!(text) } else { json!([self.text_part(text)]) };
        json!({self.roles.0: role, self.content: content})
    }

    pub(crate) fn user_role(&self) -> &'static str {
        let user = self.roles.1.iter().find(|&&(_, role)| role == Role::User);
        user.map_or("", |&(name, _)| name)
    }

    /// Whether a message that ends a history is a reply of text alone, for the model to continue.
    pub(crate) fn is_prefill(&self, message: &dyn Json) -> bool {
        let is_text = |part| matches!(part, Part::Text | Part::Marker);
        self.role(message) == Some(Role::Assistant) && self.parts(message).all(is_text)
    }

    /// The end of an output's text: the string that it is, or its last text part, which is added
    /// if it has none.
    pub(super) fn last_text<'a>(&self, output: &'a mut Value) -> Option<&'a mut String> {
        let Value::Array(parts) = output else { return string_mut(output) };
        let at = parts.iter().rposition(|part| part.has("text")).unwrap_or_else(|| {
            parts.push(self.text_part(""));
            parts.len() - 1
        });
        string_mut(parts[at].get_mut("text")?)
    }
}
