//! A JSON tree that keeps key order, which `serde_json::Value` may not.

use std::cmp::Ordering;

use serde_json::Value;

use crate::block::splice::is_only_blocks;
use crate::digest::Digest;
use crate::wire::digest::scalar;
use crate::wire::json::Json;
use crate::wire::markers::Lifetime;

pub(super) enum Node {
    /// Null, a boolean or a number.
    Scalar(Value),
    Text(String),
    List(Vec<Item>),
    Object(Object),
}

pub(super) struct Item {
    /// Its index as written, or `None` for the item that a bare string stands for.
    pub(super) index: Option<u32>,
    /// The last cache marker within it, or straight after it.
    pub(super) marker: Option<Lifetime>,
    pub(super) node: Node,
}

pub(super) struct Object {
    /// As written if `verbatim`, else in [`envelope_order`].
    pub(super) fields: Vec<(String, Node)>,
    /// Whether the model sees it as JSON, so that key order counts. The other objects are
    /// envelopes, which the server unpacks.
    pub(super) verbatim: bool,
}

/// Whether a key says what its object is, rather than what it holds.
pub(super) fn is_label(key: &str) -> bool {
    matches!(key, "role" | "type")
}

pub(super) fn envelope_order(a: &str, b: &str) -> Ordering {
    (!is_label(a), a).cmp(&(!is_label(b), b))
}

impl Node {
    /// A list of one envelope, with one label and one other field, that a bare string stands for.
    pub(super) fn spelled_out(label: (&str, &str), key: &str, value: Self) -> Self {
        let fields = vec![(label.0.into(), Self::Text(label.1.into())), (key.into(), value)];
        let node = Self::Object(Object { fields, verbatim: false });
        Self::List(vec![Item { index: None, marker: None, node }])
    }

    pub(super) fn list(&self) -> &[Item] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(super) fn fields(&self) -> &[(String, Self)] {
        if let Self::Object(object) = self { &object.fields } else { &[] }
    }

    pub(super) fn is_verbatim(&self) -> bool {
        matches!(self, Self::Object(Object { verbatim: true, .. }))
    }

    /// An object's value under `key`, unless it is null.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let (_, node) = self.fields().iter().find(|(name, _)| name == key)?;
        Some(node).filter(|node| !matches!(node, Self::Scalar(Value::Null)))
    }

    /// Moves out the value at a path such as `toolConfig.tools`.
    pub(super) fn take(&mut self, path: &str) -> Option<Self> {
        let Self::Object(Object { fields, .. }) = self else { return None };
        let (key, rest) =
            path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let at = fields.iter().position(|(name, _)| name == key)?;
        match rest {
            Some(rest) => fields[at].1.take(rest),
            None => {
                Some(fields.remove(at).1).filter(|node| !matches!(node, Self::Scalar(Value::Null)))
            }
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

    /// The bytes of its texts.
    pub(super) fn weight(&self) -> usize {
        let mut bytes = 0;
        self.each_text(&mut |text| bytes += text.len());
        bytes
    }

    /// The bytes of all its strings, keys and labels included.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Scalar(_) => 0,
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| item.node.bytes()).sum(),
            Self::Object(object) => {
                object.fields.iter().map(|(key, node)| key.len() + node.bytes()).sum()
            }
        }
    }

    /// The digest of `before`, followed by this.
    pub(super) fn digest(&self, before: Digest) -> Digest {
        match self {
            Self::Scalar(value) => before.chain(scalar(value)),
            Self::Text(text) => before.then(text),
            Self::List(items) => {
                items.iter().fold(before, |digest, item| item.node.digest(digest)).then("]")
            }
            Self::Object(object) => object
                .fields
                .iter()
                .fold(before, |digest, (key, node)| node.digest(digest.then(key)))
                .then("}"),
        }
    }

    /// A digest that is the same for any order of keys.
    pub(super) fn unordered_digest(&self) -> Digest {
        match self {
            Self::List(items) => items
                .iter()
                .map(|item| item.node.unordered_digest())
                .fold(Digest::of("["), Digest::chain),
            Self::Object(object) => {
                let fields =
                    object.fields.iter().map(|(key, node)| node.unordered_digest().then(key).0);
                Digest(fields.fold(0, u64::wrapping_add)).then("}")
            }
            Self::Scalar(_) | Self::Text(_) => self.digest(Digest::default()),
        }
    }
}

impl Json for Node {
    fn field(&self, key: &str) -> Option<&dyn Json> {
        self.get(key).map(|node| node as &dyn Json)
    }

    fn item(&self, index: usize) -> Option<&dyn Json> {
        self.list().get(index).map(|item| &item.node as &dyn Json)
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn number(&self) -> Option<f64> {
        if let Self::Scalar(value) = self { value.as_f64() } else { None }
    }

    fn is_true(&self) -> bool {
        matches!(self, Self::Scalar(Value::Bool(true)))
    }

    fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }
}
