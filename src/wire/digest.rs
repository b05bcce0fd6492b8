//! Digests of JSON that are the same for all the spellings that a provider reads alike.

use serde_json::{Map, Value};

use crate::digest::Digest;
use crate::wire::api::is_marker_key;
use crate::wire::shape::{Part, Shape};

// Seeds that keep the kinds of value apart.
const SCALAR: Digest = Digest(1);
const LIST: Digest = Digest(2);
const OBJECT: Digest = Digest(3);
const INTEGER: Digest = Digest(4);

/// The digest of a message, a part or a tool.
///
/// It does not depend on key order, on cache markers, on null in place of nothing, or on a string
/// in place of one text part. Signed thinking within the value is left out too.
pub(super) fn digest(shape: &Shape, value: &Value) -> Digest {
    match value {
        Value::Array(items) => {
            let counts = |item: &&Value| {
                !matches!((shape.part)(*item), Part::Marker | Part::Thinking { signed: true })
            };
            let digests = items.iter().filter(counts).map(|item| digest(shape, item));
            digests.reduce(Digest::chain).unwrap_or(LIST)
        }
        Value::Object(fields) => {
            let counts = |(key, value): &(&String, &Value)| !value.is_null() && !is_marker_key(key);
            let is_text_part =
                fields.iter().filter(counts).all(|(key, _)| key == "text" || key == "type");
            if let Some(Value::String(text)) = fields.get("text").filter(|_| is_text_part) {
                return Digest::of(text);
            }
            in_any_order(fields, |key, value| match value {
                _ if !counts(&(key, value)) => None,
                Value::Array(_) | Value::Object(_) if shape.verbatim.contains(&key.as_str()) => {
                    Some(free_form(value))
                }
                _ => Some(digest(shape, value)),
            })
        }
        _ => free_form(value),
    }
}

/// In a schema or a tool's data, only the order of keys means nothing.
fn free_form(value: &Value) -> Digest {
    match value {
        Value::String(text) => Digest::of(text),
        Value::Array(items) => items.iter().map(free_form).fold(LIST, Digest::chain),
        Value::Object(fields) => in_any_order(fields, |_, value| Some(free_form(value))),
        _ => scalar(value),
    }
}

/// The digest of null, a boolean or a number.
pub(crate) fn scalar(value: &Value) -> Digest {
    match (value.as_i64(), value.as_f64(), value.as_bool()) {
        (Some(integer), ..) => INTEGER.then(integer.to_le_bytes()),
        (_, Some(number), _) => SCALAR.then(number.to_le_bytes()),
        (.., Some(flag)) => SCALAR.then([u8::from(flag)]),
        _ => SCALAR,
    }
}

fn in_any_order(
    fields: &Map<String, Value>,
    digest: impl Fn(&String, &Value) -> Option<Digest>,
) -> Digest {
    let entries = fields.iter().filter_map(|(key, value)| Some(digest(key, value)?.then(key).0));
    OBJECT.chain(Digest(entries.fold(0, u64::wrapping_add)))
}
