//! Reading JSON, whichever tree holds it.

use serde_json::Value;

/// Enough of a JSON tree for a provider's rules. `wire` reads a [`Value`], and `check` its own tree.
pub(crate) trait Json {
    /// An object's value under `key`, unless it is null.
    fn field(&self, key: &str) -> Option<&dyn Json>;
    /// A list's item.
    fn item(&self, index: usize) -> Option<&dyn Json>;
    fn text(&self) -> Option<&str>;
    fn number(&self) -> Option<f64>;
    fn is_true(&self) -> bool;
    fn is_list(&self) -> bool;
    fn is_object(&self) -> bool;

    /// The field at a path such as `toolConfig.tools`, or `choices.0.usage` through a list.
    fn at(&self, path: &str) -> Option<&dyn Json> {
        let Some(dot) = path.bytes().position(|byte| byte == b'.') else { return self.field(path) };
        let (step, rest) = (&path[..dot], &path[dot + 1..]);
        step.parse().map_or_else(|_| self.field(step), |index| self.item(index))?.at(rest)
    }

    fn text_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.text()
    }

    /// Whether the field at `path` says something. Typed structs write their unset fields as
    /// null, `""` or `[]`.
    fn has(&self, path: &str) -> bool {
        self.at(path).is_some_and(|value| {
            value.text() != Some("") && (!value.is_list() || value.item(0).is_some())
        })
    }

    fn is_set(&self, path: &str) -> bool {
        self.at(path).is_some_and(Json::is_true)
    }
}

impl Json for Value {
    fn field(&self, key: &str) -> Option<&dyn Json> {
        field(self, key).map(|value| value as &dyn Json)
    }

    fn item(&self, index: usize) -> Option<&dyn Json> {
        self.get(index).map(|value| value as &dyn Json)
    }

    fn text(&self) -> Option<&str> {
        self.as_str()
    }

    fn number(&self) -> Option<f64> {
        self.as_f64()
    }

    fn is_true(&self) -> bool {
        self == true
    }

    fn is_list(&self) -> bool {
        self.is_array()
    }

    fn is_object(&self) -> bool {
        self.is_object()
    }
}

/// The items of what may be a list.
pub(crate) fn items(list: Option<&dyn Json>) -> impl Iterator<Item = &dyn Json> {
    (0..).map_while(move |index| list?.item(index))
}

/// An object's value under `key`, unless it is null. For the few keys of a message, comparing
/// their lengths beats ordering or hashing them.
pub(super) fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    let (_, value) = object.as_object()?.iter().find(|(name, _)| *name == key)?;
    Some(value).filter(|value| !value.is_null())
}

/// The items of the array under `key`; none if there is no such array.
pub(super) fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    field(object, key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Calls `visit` with every string within `value`, in the order in which they are sent.
pub(super) fn each_string<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values().for_each(|field| each_string(field, visit)),
        _ => {}
    }
}

pub(super) fn string_mut(value: &mut Value) -> Option<&mut String> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}
