//! Building the tree from `serde_json`'s parser, and leaving out what no model sees.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::check::tree::{Item, Node, Object, envelope_order};
use crate::error::shorten;
use crate::wire::json::Json;
use crate::wire::shape::{MARKER_KEYS, Marking, Shape};

/// A server uses these to reach a tool. No model sees them, and no report may.
const CREDENTIALS: [&str; 3] = ["authorization", "authorization_token", "headers"];

/// Parses JSON. Given a `shape`, it gives all spellings of an envelope the same tree; without
/// one, it keeps everything as written.
pub(super) fn parse<'a>(text: &'a str, shape: Option<&Shape>) -> serde_json::Result<Node<'a>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let node = Builder { text, shape }.deserialize(&mut parser)?;
    parser.end().map(|()| node)
}

/// The list of one text part that a string is short for.
fn spelled_out(text: Node<'_>) -> Node<'_> {
    if text.text() == Some("") {
        return Node::List(Vec::new());
    }
    Node::List(vec![Item { index: None, node: Node::labelled(["type", "text"], "text", text) }])
}

/// What is left of an envelope's field once all its spellings are one.
fn normal<'a>(shape: &Shape, key: &str, node: Node<'a>) -> Option<Node<'a>> {
    let node = match node {
        // Any API's markers, since gateways take one provider's in another's format.
        _ if MARKER_KEYS.contains(&key) || CREDENTIALS.contains(&key) => return None,
        Node::Scalar(Value::Null) => return None,
        Node::Text(kind) if key == "type" => match &*kind {
            "message" => return None,
            "input_text" | "output_text" => Node::Text("text".into()),
            _ => Node::Text(kind),
        },
        // Responses takes a string in place of one user message.
        Node::Text(_) if key == "input" && key == shape.messages => {
            let node = Node::labelled(["role", "user"], shape.content, spelled_out(node));
            Node::List(vec![Item { index: None, node }])
        }
        Node::Text(_)
            if shape.text_type.is_some()
                && (key == shape.content || matches!(key, "system" | "output")) =>
        {
            spelled_out(node)
        }
        Node::List(mut items) if key != shape.messages => {
            items.retain(|item| !says_nothing(shape, &item.node));
            Node::List(items)
        }
        _ => node,
    };
    // An empty content stays, since a message without one has the wrong shape.
    let is_empty = matches!(&node, Node::List(items) if items.is_empty());
    (!is_empty || key == shape.content).then_some(node)
}

/// An empty text part, or what is left of a marker that is a part of its own.
fn says_nothing(shape: &Shape, part: &Node<'_>) -> bool {
    let Node::Object(Object { fields, verbatim: false, .. }) = part else { return false };
    match &fields[..] {
        [] => matches!(shape.marking, Marking::AfterPart),
        [rest @ .., (key, text)] => {
            key == "text" && text.text() == Some("") && rest.iter().all(|field| field.0 == "type")
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a, 's> {
    text: &'a str,
    /// `None` within free-form JSON.
    shape: Option<&'s Shape>,
}

impl<'a> DeserializeSeed<'a> for Builder<'a, '_> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Node<'a>, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Builder<'a, '_> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node<'a>, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node<'a>, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node<'a>, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node<'a>, E> {
        Ok(Node::Scalar(value.into()))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node<'a>, E> {
        Ok(Node::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut seq: A) -> Result<Node<'a>, A::Error> {
        let mut items = Vec::new();
        for index in 0.. {
            let Some(node) = seq.next_element_seed(self)? else { break };
            items.push(Item { index: Some(index), node });
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Node<'a>, A::Error> {
        let (mut fields, mut start) = (Vec::new(), None);
        while let Some(Node::Text(key)) = map.next_key_seed(self)? {
            start.get_or_insert_with(|| match key {
                Cow::Borrowed(key) => key.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()),
                Cow::Owned(_) => 0,
            });
            let within = self.shape.filter(|shape| !shape.verbatim.contains(&&*key));
            let node = map.next_value_seed(Self { shape: within, ..self })?;
            let kept = match self.shape {
                Some(shape) => normal(shape, &key, node),
                None => Some(node),
            };
            fields.extend(kept.map(|node| (key, node)));
        }
        if self.shape.is_some() {
            fields.sort_unstable_by(|a, b| envelope_order(&a.0, &b.0));
            if let Some(twins) = fields.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let key = shorten(&twins[0].0);
                return Err(de::Error::custom(format_args!("the key {key:?} is there twice")));
            }
        }
        let start = start.and_then(|start| u32::try_from(start).ok()).unwrap_or(0);
        Ok(Node::Object(Object { fields, verbatim: self.shape.is_none(), start }))
    }
}
