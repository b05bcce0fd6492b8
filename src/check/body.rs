//! One request body, read and checked against its API's shape.

use crate::check::parse::parse;
use crate::check::tree::{Item, Node};
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::shape::{Field, Shape};

const LARGEST: usize = 128 << 20;

pub(super) struct Body<'a> {
    shape: &'static Shape,
    root: Node<'a>,
}

/// Refuses an oversized body before any work is spent on it.
pub(super) fn check_size(shape: &Shape, which: &'static str, text: &str) -> Result<(), Error> {
    if text.len() <= LARGEST {
        return Ok(());
    }
    let problem = format!("it has {} bytes, over the limit of 128 MiB", text.len());
    Err(Error::InvalidBody { which, api: shape.name, problem })
}

impl<'a> Body<'a> {
    /// Reads a body whose first `skipped` messages have been cut out of `text`.
    pub(super) fn read(
        shape: &'static Shape,
        which: &'static str,
        text: &'a str,
        skipped: usize,
    ) -> Result<Self, Error> {
        let invalid = |problem| Error::InvalidBody { which, api: shape.name, problem };
        let root = parse(text, Some(shape)).map_err(|error| invalid(error.to_string()))?;
        let body = Self { shape, root };
        body.validate(skipped).map_err(invalid)?;
        Ok(body)
    }

    fn validate(&self, skipped: usize) -> Result<(), String> {
        let shape = self.shape;
        if self.messages().is_empty() && !self.continues() {
            return Err(format!("it has no list of {:?}", shape.messages));
        }
        // Were this let through, a change in it would be passed over.
        let mut system_keys = Api::ALL.iter().flat_map(|api| api.shape().keys(Field::System));
        let foreign =
            |key: &&str| self.root.has(key) && !shape.keys(Field::System).any(|k| k == *key);
        if let Some(key) = system_keys.find(foreign) {
            return Err(format!("it has {key:?}, which belongs to another API"));
        }
        for (index, message) in (skipped..).zip(self.messages()) {
            let read = shape.read(index, &message.node);
            read.map_err(|problem| format!("at {}[{index}], {problem}", shape.messages))?;
        }
        Ok(())
    }

    /// The field at a dotted path.
    pub(super) fn get(&self, path: &str) -> Option<&Node<'a>> {
        self.root.at_path(path)
    }

    pub(super) fn messages(&self) -> &[Item<'a>] {
        self.root.field(self.shape.messages).map_or(&[], Node::list)
    }

    /// Whether it adds to a history that the server holds.
    pub(super) fn continues(&self) -> bool {
        self.shape.keys(Field::Continuation).any(|key| self.root.has(key))
    }

    /// Cuts out of `later` the leading messages that it shares byte for byte with this body, whose
    /// text is `earlier`. Returns how many, and what is left.
    ///
    /// Both cuts fall at the start of a message's first key, within the bytes that the texts have
    /// in common. What is left is therefore JSON exactly if `later` is.
    pub(super) fn cut_shared(&self, earlier: &str, later: &str) -> Option<(usize, String)> {
        let start = |message: &Item<'_>| match &message.node {
            Node::Object(object) if object.start > 0 => usize::try_from(object.start).ok(),
            _ => None,
        };
        let common = common_prefix(earlier, later);
        let is_shared = |message| start(message).is_some_and(|start| start <= common);
        let count = self.messages().iter().rposition(is_shared).filter(|&count| count > 0)?;
        let (from, to) = (start(&self.messages()[0])?, start(&self.messages()[count])?);
        Some((count, [&later[..from], &later[to..]].concat()))
    }
}

/// The length of the longest run of whole characters with which both texts start.
pub(super) fn common_prefix(a: &str, b: &str) -> usize {
    const STRIDE: usize = 256;
    let (x, y) = (a.as_bytes(), b.as_bytes());
    let strides = x.chunks_exact(STRIDE).zip(y.chunks_exact(STRIDE));
    let at = strides.take_while(|(x, y)| x == y).count() * STRIDE;
    let at = at + x[at..].iter().zip(&y[at..]).take_while(|(x, y)| x == y).count();
    (0..=at).rfind(|&at| a.is_char_boundary(at)).unwrap_or(0)
}
