//! A JSON tree that keeps key order and borrows its text.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value;

use crate::block::splice::is_only_blocks;
use crate::wire::json::Json;

pub(super) enum Node<'a> {
    /// Null, a boolean or a number.
    Scalar(Value),
    Text(Cow<'a, str>),
    List(Vec<Item<'a>>),
    Object(Object<'a>),
}

pub(super) struct Item<'a> {
    /// Its index as written, or `None` for the item that a bare string stands for.
    pub(super) index: Option<u32>,
    pub(super) node: Node<'a>,
}

pub(super) struct Object<'a> {
    /// As written if `verbatim`, else in [`envelope_order`].
    pub(super) fields: Vec<(Cow<'a, str>, Node<'a>)>,
    /// Whether the model sees it as JSON, so that key order counts.
    pub(super) verbatim: bool,
    /// Where the text of its first key starts in the body, or 0 if that is not known.
    pub(super) start: u32,
}

/// Whether a key says what its object is, rather than what it holds.
pub(super) fn is_label(key: &str) -> bool {
    matches!(key, "role" | "type")
}

pub(super) fn envelope_order(a: &str, b: &str) -> Ordering {
    (!is_label(a), a).cmp(&(!is_label(b), b))
}

impl<'a> Node<'a> {
    /// An envelope's object with one label and one other field.
    pub(super) fn labelled(label: [&'static str; 2], key: &'static str, value: Self) -> Self {
        let fields = vec![(label[0].into(), Self::Text(label[1].into())), (key.into(), value)];
        Self::Object(Object { fields, verbatim: false, start: 0 })
    }

    pub(super) fn list(&self) -> &[Item<'a>] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// Calls `visit` with each text within, labels aside.
    pub(super) fn each_text<'n>(&'n self, visit: &mut impl FnMut(&'n str)) {
        match self {
            Self::Scalar(_) => {}
            Self::Text(text) => visit(text),
            Self::List(items) => items.iter().for_each(|item| item.node.each_text(visit)),
            Self::Object(object) => (object.fields.iter())
                .filter(|(key, _)| !is_label(key))
                .for_each(|(_, node)| node.each_text(visit)),
        }
    }

    /// Whether it holds blocks and no other text.
    pub(super) fn is_only_blocks(&self) -> bool {
        let mut verdict = None;
        self.each_text(&mut |text| verdict = Some(verdict != Some(false) && is_only_blocks(text)));
        verdict == Some(true)
    }

    /// The bytes of its texts, which stand in for tokens.
    pub(super) fn weight(&self) -> usize {
        let mut bytes = 0;
        self.each_text(&mut |text| bytes += text.len());
        bytes
    }

    /// Compact JSON. With `sorted` keys, two nodes that differ only in key order give the same.
    pub(super) fn json(&self, sorted: bool) -> String {
        let quote = |text: &str| Value::from(text).to_string();
        match self {
            Self::Scalar(value) => value.to_string(),
            Self::Text(text) => quote(text),
            Self::List(items) => match &items[..] {
                [Item { index: None, node }] if !sorted => {
                    node.field("text").unwrap_or(node).json(false)
                }
                _ => {
                    let items: Vec<_> = items.iter().map(|item| item.node.json(sorted)).collect();
                    format!("[{}]", items.join(","))
                }
            },
            Self::Object(object) => {
                let field =
                    |(key, node): &(Cow<'_, str>, Self)| quote(key) + ":" + &node.json(sorted);
                let mut fields: Vec<_> = object.fields.iter().map(field).collect();
                if sorted {
                    fields.sort_unstable();
                }
                format!("{{{}}}", fields.join(","))
            }
        }
    }
}

impl Json for Node<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    fn items(&self) -> Option<impl Iterator<Item = &Self>> {
        matches!(self, Self::List(_)).then(|| self.list().iter().map(|item| &item.node))
    }

    fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = if let Self::Object(object) = self { &object.fields[..] } else { &[] };
        fields
            .iter()
            .map(|(key, node)| (&**key, node))
            .filter(|(_, node)| !matches!(node, Self::Scalar(Value::Null)))
    }

    fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }
}
