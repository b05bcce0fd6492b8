//! A request body that borrows its history.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

use crate::prompt::rendered::Rendered;
use crate::wire::history::Messages;
use crate::wire::shape::{Field, Shape};

/// A request body. Serialize it, as with an HTTP client's `json` method.
///
/// It borrows the history and the params until its last use.
#[derive(Clone)]
#[must_use = "the model learns nothing until the request is sent"]
pub struct Request<'a> {
    pub(super) shape: &'static Shape,
    pub(super) params: &'a Map<String, Value>,
    pub(super) history: &'a [Value],
    /// The prefix, where it is a field of the body.
    pub(super) system: Option<(&'static str, Value)>,
    pub(super) messages: Messages<'a>,
    pub(super) rendered: Rendered,
    pub(super) changed: Option<usize>,
    pub(super) waiting: bool,
    pub(super) dropped_thinking: usize,
}

impl<'a> Request<'a> {
    /// The index of the first message that got blocks or moved. Store the history from there on.
    ///
    /// `None` if the history is as you passed it, which under [`Store::Session`](super::Store)
    /// it always is.
    #[must_use]
    pub fn changed(&self) -> Option<usize> {
        self.changed
    }

    /// Whether there are new blocks that this request could not take. A later one will.
    ///
    /// Blocks wait while a call of the newest reply has no result, while a tool that the server
    /// runs is still at work, while a reply with thinking or tool use is being continued, and
    /// while the params require that the last request is repeated.
    #[must_use]
    pub fn waiting(&self) -> bool {
        self.waiting
    }

    /// The number of signed thinking blocks that are in the history but not in this request,
    /// because something before them has changed and the model would refuse them.
    #[must_use]
    pub fn dropped_thinking(&self) -> usize {
        self.dropped_thinking
    }

    /// Your history, as it is to be stored: without the prefix or markers.
    #[must_use]
    pub fn history(&self) -> &'a [Value] {
        self.history
    }

    /// What was rendered.
    pub fn rendered(&self) -> &Rendered {
        &self.rendered
    }
}

impl Serialize for Request<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shape = self.shape;
        let mut body = serializer.serialize_map(None)?;
        for (key, value) in self.params {
            // `params` may hold these keys, but only with nothing under them.
            if key != shape.messages && !shape.keys(Field::System).any(|ours| ours == key) {
                body.serialize_entry(key, value)?;
            }
        }
        if let Some((key, system)) = &self.system {
            body.serialize_entry(key, system)?;
        }
        body.serialize_entry(shape.messages, &self.messages)?;
        body.end()
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("api", &self.shape.name)
            .field("messages", &self.history.len())
            .field("changed", &self.changed)
            .field("waiting", &self.waiting)
            .field("dropped_thinking", &self.dropped_thinking)
            .finish_non_exhaustive()
    }
}
