//! One request body, read and checked against its API's shape.

use std::fmt::Display;

use crate::check::parse::parse;
use crate::check::tree::{Item, Node};
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::shape::{Field, Role, Shape, System};

const LARGEST: usize = 128 << 20;

pub(super) struct Body<'a> {
    shape: &'static Shape,
    root: Node<'a>,
}

pub(super) fn invalid(shape: &Shape, which: &'static str, problem: &dyn Display) -> Error {
    Error::InvalidBody { which, api: shape.name, problem: problem.to_string() }
}

/// Refuses an oversized body before any work is spent on it.
pub(super) fn check_size(shape: &Shape, which: &'static str, text: &str) -> Result<(), Error> {
    if text.len() <= LARGEST {
        return Ok(());
    }
    let problem = format!("it has {} bytes, over the limit of 128 MiB", text.len());
    Err(invalid(shape, which, &problem))
}

impl<'a> Body<'a> {
    pub(super) fn read(
        shape: &'static Shape,
        which: &'static str,
        text: &'a str,
    ) -> Result<Self, Error> {
        let root = parse(text, Some(shape)).map_err(|error| invalid(shape, which, &error))?;
        let body = Self { shape, root };
        body.validate().map_err(|problem| invalid(shape, which, &problem))?;
        Ok(body)
    }

    fn validate(&self) -> Result<(), String> {
        let shape = self.shape;
        if self.messages().is_empty() && !self.continues() {
            return Err(format!("it has no list of {:?}", shape.messages));
        }
        // Were this let through, a change in it would be passed over.
        let system_keys = Api::ALL.iter().flat_map(|api| api.shape().keys(Field::System));
        let foreign = system_keys.filter(|&key| !shape.keys(Field::System).any(|own| own == key));
        if let Some(key) =
            foreign.chain(shape.foreign.iter().copied()).find(|key| self.root.has(key))
        {
            return Err(format!("it has {key:?}, which belongs to another API"));
        }
        for (index, message) in self.messages().iter().enumerate() {
            let at = |problem: &str| format!("at {}[{index}], {problem}", shape.messages);
            let (role, _) = shape.read(&message.node).map_err(|problem| at(&problem))?;
            if index == 0 && role == Role::System && !matches!(shape.system, System::Message(_)) {
                return Err(at("it is a system message, which cannot come first"));
            }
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
}
