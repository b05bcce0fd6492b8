//! Reading JSON, whichever tree holds it.

use serde_json::Value;

/// Enough of a JSON tree to tell a message's shape. `wire` reads a [`Value`], `check` its own.
pub(crate) trait Json: Sized {
    /// An object's fields that are not null.
    fn fields(&self) -> impl Iterator<Item = (&str, &Self)>;
    fn text(&self) -> Option<&str>;
    fn items(&self) -> Option<impl Iterator<Item = &Self>>;
    fn is_object(&self) -> bool;

    /// An object's value under `key`, unless it is null. For the few keys of a message, comparing
    /// lengths beats ordering or hashing them.
    #[inline]
    fn field(&self, key: &str) -> Option<&Self> {
        self.fields().find_map(|(name, value)| (name == key).then_some(value))
    }

    #[inline]
    fn text_at(&self, key: &str) -> Option<&str> {
        self.field(key)?.text()
    }

    /// The field at a path such as `toolConfig.tools`.
    fn at_path(&self, path: &str) -> Option<&Self> {
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.field(&path[..dot])?.at_path(&path[dot + 1..]),
            None => self.field(path),
        }
    }

    #[inline]
    fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }
}

impl Json for Value {
    #[inline]
    fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        let mut fields = self.as_object().map(|object| object.iter());
        let fields = std::iter::from_fn(move || fields.as_mut()?.next());
        fields.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.as_str(), value))
    }

    fn text(&self) -> Option<&str> {
        self.as_str()
    }

    fn items(&self) -> Option<impl Iterator<Item = &Self>> {
        self.as_array().map(|items| items.iter())
    }

    fn is_object(&self) -> bool {
        self.is_object()
    }
}

/// The items of the array under `key`; none if there is no such array.
pub(super) fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value.field(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Whether a value says nothing, as typed structs write their unset fields.
pub(super) fn is_vacant(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("") || value.as_array().is_some_and(Vec::is_empty)
}

/// Adds every string within `value` to `out`, in the order in which they are sent.
pub(super) fn gather<'a>(value: &'a Value, out: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => out.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather(item, out)),
        Value::Object(fields) => fields.values().for_each(|field| gather(field, out)),
        _ => {}
    }
}

pub(super) fn string_mut(value: &mut Value) -> Option<&mut String> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// A content's string, or the last text among its parts.
pub(super) fn last_text(content: &mut Value) -> Option<&mut String> {
    match content {
        Value::Array(parts) => (parts.iter_mut().rev())
            .find_map(|part| string_mut(part.get_mut("text")?).filter(|text| !text.is_empty())),
        content => string_mut(content),
    }
}
