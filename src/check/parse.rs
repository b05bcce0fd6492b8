//! Building the tree from `serde_json`'s parser, exactly as it is written.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::check::tree::{Item, Node, Object};

/// The most values in one body. A value takes far more memory than the two bytes that can spell it.
const MOST_VALUES: usize = 2_000_000;

/// A tree, and the number of its values.
pub(super) struct Parsed {
    pub(super) root: Node,
    pub(super) values: usize,
}

pub(super) fn parse(text: &str) -> serde_json::Result<Parsed> {
    let (mut parser, values) = (serde_json::Deserializer::from_str(text), Cell::new(0));
    let root = NodeSeed { values: &values }.deserialize(&mut parser)?;
    parser.end().map(|()| Parsed { root, values: values.get() })
}

#[derive(Clone, Copy)]
pub(super) struct NodeSeed<'a> {
    /// How many have been read.
    pub(super) values: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        if self.values.replace(self.values.get() + 1) >= MOST_VALUES {
            return Err(de::Error::custom("it is over the limit of 2,000,000 values"));
        }
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeSeed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        for index in 0.. {
            let Some(node) = seq.next_element_seed(self)? else { break };
            items.push(Item { index: Some(index), marker: None, node });
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut fields = Vec::new();
        while let Some(key) = map.next_key()? {
            fields.push((key, map.next_value_seed(self)?));
        }
        Ok(Node::Object(Object { fields, verbatim: true }))
    }
}
