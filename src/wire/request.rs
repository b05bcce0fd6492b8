//! A request body that borrows its history.

use std::{fmt, iter};

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use serde_json::{Map, Value};

use crate::prompt::rendered::Rendered;
use crate::wire::json::{Json, list};
use crate::wire::markers::{Plan, Spot};
use crate::wire::overlay::{Parts, Piece, With};
use crate::wire::shape::{Field, Shape, System};

/// A request body. Serialize it, as with an HTTP client's `json` method.
///
/// It borrows the history and the params until its last use.
#[derive(Clone)]
pub struct Request<'a> {
    pub(super) shape: &'static Shape,
    pub(super) params: &'a Map<String, Value>,
    pub(super) history: &'a [Value],
    pub(super) rendered: Rendered,
    pub(super) changed: Option<usize>,
    pub(super) markers: Plan,
}

impl<'a> Request<'a> {
    /// The index of the first message that got blocks or moved. Store the history from there on.
    ///
    /// `None` if nothing is new, or if the blocks must wait: while a tool call is unanswered, or
    /// a reply with thinking or tool use is being continued.
    #[must_use]
    pub fn changed(&self) -> Option<usize> {
        self.changed
    }

    /// The history, with the new blocks and without the prefix or markers.
    #[must_use]
    pub fn history(&self) -> &'a [Value] {
        self.history
    }

    /// What was rendered.
    #[must_use]
    pub fn rendered(&self) -> &Rendered {
        &self.rendered
    }

    /// The prefix as parts, split where its markers go.
    fn system_parts(&self) -> impl Serialize {
        let (shared, rest) = self.rendered.system_parts();
        let pieces = [(shared, Spot::SharedEnd), (rest, Spot::PrefixEnd)].into_iter();
        let pieces = (pieces.filter(|(text, _)| !text.is_empty()))
            .map(|(text, spot)| (Piece::Text(text), self.markers.at(spot)));
        Parts { shape: self.shape, pieces }
    }
}

impl Serialize for Request<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (shape, system) = (self.shape, self.rendered.system());
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in self.params {
            // `params` may hold these keys, but only with nothing under them.
            if key != shape.messages && !shape.keys(Field::System).any(|ours| ours == key) {
                map.serialize_entry(key, value)?;
            }
        }
        match shape.system {
            System::Parts(key) if !system.is_empty() => {
                map.serialize_entry(key, &self.system_parts())?;
            }
            System::Content(key) if !system.is_empty() => {
                let parts = Parts { shape, pieces: iter::once((Piece::Text(system), None)) };
                let entry = Some((shape.content, parts));
                map.serialize_entry(key, &With { base: [("", ""); 0], entry })?;
            }
            _ => {}
        }
        map.serialize_entry(shape.messages, &Messages(self))?;
        map.end()
    }
}

struct Messages<'a>(&'a Request<'a>);

impl Serialize for Messages<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Request { shape, history, rendered, markers, .. } = self.0;
        let mut seq = serializer.serialize_seq(None)?;
        if let (System::Message(role), false) = (&shape.system, rendered.system().is_empty()) {
            let base = [("role", role)];
            // A string where it can be: many chat templates fail on a list of parts.
            if markers.at(Spot::SharedEnd).is_some() {
                let entry = Some((shape.content, self.0.system_parts()));
                seq.serialize_element(&With { base, entry })?;
            } else {
                let entry = Some((shape.content, rendered.system()));
                seq.serialize_element(&With { base, entry })?;
            }
        }
        for (index, message) in history.iter().enumerate() {
            let (Some((marked, long)), Some(base)) =
                (markers.in_message(index), message.as_object())
            else {
                seq.serialize_element(message)?;
                continue;
            };
            let string = message.text_at(shape.content).map(Piece::Text);
            let pieces =
                (string.into_iter().chain(list(message, shape.content).iter().map(Piece::Part)))
                    .enumerate()
                    .map(|(at, piece)| (piece, (at == marked).then_some(long)));
            let entry = Some((shape.content, Parts { shape, pieces }));
            seq.serialize_element(&With { base, entry })?;
        }
        seq.end()
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("api", &self.shape.name)
            .field("messages", &self.history.len())
            .field("changed", &self.changed)
            .finish_non_exhaustive()
    }
}
