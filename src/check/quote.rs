//! What a report may quote: only what a model reads. All else may be a credential.

use serde_json::Value;

use crate::check::tree::{Item, Node, is_label};
use crate::wire::shape::Shape;

pub(super) const HIDDEN: &str = "(not shown)";

/// Whether a model reads the text under this key of an envelope.
pub(super) fn is_read(shape: &Shape, key: &str) -> bool {
    is_label(key)
        || matches!(key, "name" | "description")
        || shape.prose.contains(&key)
        || shape.verbatim.contains(&key)
}

/// A node as text or as compact JSON. `is_read` says whether a model reads text in its place.
pub(super) fn quote(shape: &Shape, node: &Node, is_read: bool) -> String {
    match node {
        Node::Text(text) if is_read => text.clone(),
        Node::Text(_) | Node::Scalar(_) if !is_read => HIDDEN.into(),
        _ => json(shape, node, is_read),
    }
}

fn json(shape: &Shape, node: &Node, is_read: bool) -> String {
    let string = |text: &str| Value::from(text).to_string();
    match node {
        Node::Scalar(value) if is_read => value.to_string(),
        Node::Text(text) if is_read => string(text),
        Node::Scalar(_) | Node::Text(_) => "…".into(),
        Node::List(items) => {
            if let [Item { index: None, node, .. }] = &items[..] {
                return json(shape, node.get("text").unwrap_or(node), true);
            }
            let items: Vec<_> = items.iter().map(|item| json(shape, &item.node, is_read)).collect();
            format!("[{}]", items.join(","))
        }
        Node::Object(object) => {
            let field = |(key, node): &(String, Node)| {
                string(key) + ":" + &json(shape, node, object.verbatim || self::is_read(shape, key))
            };
            format!("{{{}}}", object.fields.iter().map(field).collect::<Vec<_>>().join(","))
        }
    }
}
