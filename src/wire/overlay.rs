//! Serializing borrowed JSON with something added, so that nothing is cloned.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::Value;

use crate::wire::shape::{Marking, Shape};

/// An object's fields, with one more or one replaced.
pub(super) struct With<'a, B, V> {
    pub(super) base: B,
    pub(super) entry: Option<(&'a str, V)>,
}

impl<B, K, F, V> Serialize for With<'_, B, V>
where
    B: IntoIterator<Item = (K, F)> + Clone,
    K: AsRef<str>,
    F: Serialize,
    V: Serialize,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in self.base.clone() {
            if self.entry.as_ref().is_none_or(|entry| entry.0 != key.as_ref()) {
                map.serialize_entry(key.as_ref(), &value)?;
            }
        }
        if let Some((key, value)) = &self.entry {
            map.serialize_entry(key, value)?;
        }
        map.end()
    }
}

/// One part of a content.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Part(&'a Value),
}

/// A list of parts. Each comes with whether its marker is long-lived, if it has one.
pub(super) struct Parts<'a, I> {
    pub(super) shape: &'a Shape,
    pub(super) pieces: I,
}

impl<'a, I> Serialize for Parts<'a, I>
where
    I: Iterator<Item = (Piece<'a>, Option<bool>)> + Clone,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut seq = serializer.serialize_seq(None)?;
        for (piece, long) in self.pieces.clone() {
            let marker = long.and_then(|long| self.shape.marking.entry(long));
            let (entry, after) = match self.shape.marking {
                Marking::AfterPart => (None, marker),
                _ => (marker, None),
            };
            match piece {
                Piece::Text(text) => {
                    let kind = self.shape.text_type.map(|kind| ("type", kind));
                    let base = kind.into_iter().chain([("text", text)]);
                    seq.serialize_element(&With { base, entry })?;
                }
                Piece::Part(Value::Object(base)) => seq.serialize_element(&With { base, entry })?,
                Piece::Part(other) => seq.serialize_element(other)?,
            }
            if after.is_some() {
                seq.serialize_element(&With { base: [("", ""); 0], entry: after })?;
            }
        }
        seq.end()
    }
}
