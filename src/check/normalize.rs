//! Giving all the spellings of a body one tree, and taking out what no model sees.

use std::mem;

use serde_json::Value;

use crate::check::tree::{Item, Node, envelope_order};
use crate::error::shorten;
use crate::wire::api::is_marker_key;
use crate::wire::json::Json;
use crate::wire::markers::{Lifetime, MarkerRules};
use crate::wire::shape::{Field, Shape};

pub(super) struct Normalizer<'a> {
    pub(super) shape: &'a Shape,
    pub(super) marker_rules: Option<&'a MarkerRules>,
    /// The markers that were taken out, in the provider's order.
    pub(super) markers: Vec<Lifetime>,
    /// A key that some envelope has twice.
    pub(super) duplicate_key: Option<String>,
}

impl Normalizer<'_> {
    /// One of the body's fields, or `None` if it says nothing.
    pub(super) fn field(&mut self, path: &str, field: Field, mut node: Node) -> Option<Node> {
        let shape = self.shape;
        match (field, &mut node) {
            (Field::Messages, Node::Text(_)) => {
                let mut content = node;
                spell_out(&mut content);
                return Some(Node::spelled_out(
                    (shape.roles.0, shape.user_role()),
                    shape.content,
                    content,
                ));
            }
            // Every message stays, so that its index is its position.
            (Field::Messages, Node::List(items)) => {
                self.items(field, items);
                return Some(node);
            }
            (Field::System, Node::Text(_)) if shape.takes_strings => spell_out(&mut node),
            (Field::Tools, Node::List(tools)) => {
                tools.retain(|tool| !(shape.is_deferred)(&tool.node));
            }
            (Field::Setting, Node::Text(text)) if shape.defaults.contains(&(path, text)) => {
                return None;
            }
            _ => {}
        }
        let key = path.rsplit('.').next().unwrap_or(path);
        self.keep(field, key, &mut node).then_some(node)
    }

    /// Normalizes an envelope's value under `key`, and says whether any of it is left.
    fn keep(&mut self, field: Field, key: &str, node: &mut Node) -> bool {
        let shape = self.shape;
        let is_tools = matches!(field, Field::Tools | Field::ToolServers);
        match node {
            Node::Scalar(Value::Null) => return false,
            _ if is_tools && shape.credentials.contains(&key) => return false,
            Node::Text(kind) if key == "type" => {
                match shape.synonyms.iter().find(|(name, _)| name == kind) {
                    Some((_, "")) => return false,
                    Some(&(_, same)) => same.clone_into(kind),
                    None => {}
                }
            }
            Node::Text(_)
                if shape.takes_strings && (key == shape.content || key == shape.output) =>
            {
                spell_out(node);
            }
            // An output that is a list is one of parts, whatever else it may be.
            Node::List(_) if key == shape.output => self.envelope(field, node),
            _ if shape.verbatim.contains(&key) => {}
            _ => self.envelope(field, node),
        }
        !matches!(node, Node::List(items) if items.is_empty())
    }

    fn envelope(&mut self, field: Field, node: &mut Node) {
        match node {
            Node::List(items) => {
                self.items(field, items);
                // A marker that stood alone, or on an empty text, covers the item before it.
                items.dedup_by(|item, before| {
                    let is_empty = says_nothing(item);
                    before.marker = item.marker.filter(|_| is_empty).or(before.marker);
                    is_empty
                });
                items.retain(|item| !says_nothing(item));
            }
            Node::Object(object) => {
                object.verbatim = false;
                object.fields.sort_unstable_by(|a, b| envelope_order(&a.0, &b.0));
                if let Some(twins) = object.fields.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    self.duplicate_key = Some(shorten(&twins[0].0));
                }
                let mut own_marker = None;
                object.fields.retain_mut(|(key, node)| {
                    if !is_marker_key(key) {
                        return self.keep(field, key, node);
                    }
                    own_marker = self
                        .marker_rules
                        .filter(|_| node.is_object())
                        .map(|rules| rules.lifetime(node))
                        .or(own_marker);
                    false
                });
                self.markers.extend(own_marker);
            }
            Node::Scalar(_) | Node::Text(_) => {}
        }
    }

    fn items(&mut self, field: Field, items: &mut [Item]) {
        for item in items {
            let before = self.markers.len();
            self.envelope(field, &mut item.node);
            item.marker = self.markers[before..].last().copied();
        }
    }
}

/// Replaces a string with the list of one text part that it is short for.
fn spell_out(node: &mut Node) {
    let text = mem::replace(node, Node::List(Vec::new()));
    if text.text() != Some("") {
        *node = Node::spelled_out(("type", "text"), "text", text);
    }
}

/// An empty text part, or what is left of a marker that is a part of its own.
fn says_nothing(part: &Item) -> bool {
    match part.node.fields() {
        [] => part.marker.is_some() && part.node.is_object(),
        [labels @ .., (key, text)] => {
            key == "text" && text.text() == Some("") && labels.iter().all(|label| label.0 == "type")
        }
    }
}
