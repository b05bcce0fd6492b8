//! A body as a cache reads it: a row of segments, of which an entry covers the first so many.

use crate::check::body::Body;
use crate::check::quote::is_read;
use crate::check::tree::{Item, Node};
use crate::digest::Digest;
use crate::wire::json::Json;
use crate::wire::markers::Lifetime;
use crate::wire::shape::{CallKind, Field, Part, Role, Shape};

/// English and code have about this many bytes to a token.
const BYTES_PER_TOKEN: u64 = 4;
/// What an image or a signature counts for at the most, however long its encoding is.
const LARGEST_BLOB: usize = 4_000;

/// A tool, a part of the system prompt, or a part of a message.
pub(super) struct Segment {
    /// Covers everything up to its end, the settings included.
    pub(super) digest: Digest,
    /// The estimated tokens up to its end.
    pub(super) tokens: u64,
    /// Its place as the look-back counts.
    pub(super) position: usize,
    pub(super) marker: Option<Lifetime>,
    /// Whether it shows that the server ran a tool or a compaction.
    pub(super) is_servers_work: bool,
    field: &'static str,
    /// Its index in the field, and its part's within that, as written.
    indices: [Option<u32>; 2],
}

pub(super) struct Message {
    /// The number of segments before it.
    pub(super) start: usize,
    pub(super) role: Option<Role>,
    /// Covers this message alone.
    pub(super) digest: Digest,
}

pub(super) struct Segments {
    pub(super) all: Vec<Segment>,
    /// The messages after any leading system prompt.
    pub(super) messages: Vec<Message>,
    pub(super) has_images: bool,
}

impl Segments {
    pub(super) fn of(body: &Body) -> Self {
        let all = Vec::with_capacity(body.messages().len() + 8);
        let has_images = body
            .cache
            .is_image
            .is_some_and(|is_image| body.messages().iter().any(|m| holds(&m.node, is_image)));
        let segments = Self { all, messages: Vec::new(), has_images };
        let mut reader =
            Reader { body, segments, digest: Digest::of(body.shape.id), bytes: 0, run: None };
        for (path, field, node) in body.fields() {
            match (field, node) {
                (_, None) => {}
                (Field::Setting | Field::StoredPrefix, Some(node)) => {
                    reader.digest = node.digest(reader.digest.then(path));
                }
                (Field::Messages, Some(node)) => {
                    node.list().iter().for_each(|message| reader.message(path, message));
                }
                (_, Some(node)) => reader.header(path, field, node),
            }
        }
        let mut segments = reader.segments;
        if let Some(last) = segments.all.last_mut() {
            last.marker = last.marker.or(body.end_marker);
        }
        segments
    }

    /// The number of segments with which both start.
    pub(super) fn shared_with(&self, other: &Self) -> usize {
        self.all.iter().zip(&other.all).take_while(|(a, b)| a.digest == b.digest).count()
    }

    /// The number of segments in the tools and the system prompt.
    pub(super) fn header_len(&self) -> usize {
        self.messages.first().map_or(self.all.len(), |first| first.start)
    }

    /// The index of the message that starts the last reply.
    pub(super) fn last_reply(&self) -> Option<usize> {
        let is_reply = |message: &Message| message.role == Some(Role::Assistant);
        let end = self.messages.iter().rposition(is_reply)?;
        Some(
            self.messages[..end]
                .iter()
                .rposition(|message| !is_reply(message))
                .map_or(0, |input| input + 1),
        )
    }

    /// The number of segments up to the last marker.
    pub(super) fn marked_len(&self) -> usize {
        self.all.iter().rposition(|segment| segment.marker.is_some()).map_or(0, |last| last + 1)
    }

    /// The last of the first `len` segments.
    pub(super) fn ending(&self, len: usize) -> Option<&Segment> {
        self.all.get(len.checked_sub(1)?)
    }

    /// The estimated tokens of the first `len` segments.
    pub(super) fn tokens(&self, len: usize) -> u64 {
        self.ending(len).map_or(0, |last| last.tokens)
    }

    /// Where the first `len` segments end, like `messages[3].content[0]`.
    pub(super) fn path(&self, shape: &Shape, len: usize) -> String {
        match self.ending(len).map(|last| (last.field, last.indices)) {
            Some((field, [Some(index), Some(part)])) => {
                format!("{field}[{index}].{}[{part}]", shape.content)
            }
            Some((field, [Some(index), None])) => format!("{field}[{index}]"),
            Some((field, _)) => field.into(),
            None => shape.messages.into(),
        }
    }
}

struct Reader<'a> {
    body: &'a Body,
    segments: Segments,
    digest: Digest,
    bytes: u64,
    /// Whether the last segment was a result or a call, if it was either.
    run: Option<bool>,
}

impl Reader<'_> {
    fn header(&mut self, path: &'static str, field: Field, node: &Node) {
        self.digest = self.digest.then(path);
        if field == Field::Tools {
            self.bytes += self.body.cache.tool_overhead * BYTES_PER_TOKEN;
        }
        let parts = node.get(self.body.shape.content).unwrap_or(node);
        if !parts.is_list() {
            self.push(path, [None; 2], parts, None, Part::Other);
        }
        for item in parts.list() {
            self.push(path, [item.index, None], &item.node, item.marker, Part::Other);
        }
    }

    fn message(&mut self, path: &'static str, message: &Item) {
        let (shape, node) = (self.body.shape, &message.node);
        let (role, start) = (self.body.role(message), self.segments.all.len());
        let is_header = role == Some(Role::System) && self.segments.messages.is_empty();
        if self.segments.has_images && !is_header && self.segments.messages.is_empty() {
            self.digest = self.digest.then("images");
        }
        let item = (shape.item)(node);
        let parts = node.get(shape.content).filter(|_| item.is_none()).map_or(&[][..], Node::list);
        let mut own = Digest::default();
        if parts.is_empty() {
            own = self.push(
                path,
                [message.index, None],
                node,
                message.marker,
                item.unwrap_or(Part::Other),
            );
        } else {
            for (key, value) in node.fields().iter().filter(|(key, _)| key != shape.content) {
                own = value.digest(own.then(key));
                self.bytes += size(shape, value, is_read(shape, key));
            }
            self.digest = self.digest.chain(own);
        }
        for part in parts {
            own = own.chain(self.push(
                path,
                [message.index, part.index],
                &part.node,
                part.marker,
                (shape.part)(&part.node),
            ));
        }
        if !is_header {
            self.segments.messages.push(Message { start, role, digest: own });
        }
    }

    /// Adds a segment, and returns the digest of that alone.
    fn push(
        &mut self,
        field: &'static str,
        indices: [Option<u32>; 2],
        node: &Node,
        marker: Option<Lifetime>,
        part: Part<'_>,
    ) -> Digest {
        let own = node.digest(Digest::default());
        self.digest = self.digest.chain(own);
        self.bytes += size(self.body.shape, node, true);

        let run =
            matches!(part, Part::Call { .. } | Part::Result { .. }).then_some(part.is_result());
        let merges = self.body.cache.at_markers.is_some_and(|look_back| look_back.merges_runs);
        let step = usize::from(!merges || run.is_none() || run != self.run);
        self.run = run;
        self.segments.all.push(Segment {
            digest: self.digest,
            tokens: self.bytes / BYTES_PER_TOKEN,
            position: self.segments.all.last().map_or(0, |last| last.position + step),
            marker,
            is_servers_work: matches!(
                part,
                Part::Compaction | Part::Call { kind: CallKind::Server, .. }
            ),
            field,
            indices,
        });
        own
    }
}

/// About how many bytes a node comes to in the prompt.
fn size(shape: &Shape, node: &Node, is_text: bool) -> u64 {
    match node {
        Node::Scalar(_) => BYTES_PER_TOKEN,
        Node::Text(text) if is_text => text.len() as u64,
        Node::Text(text) => text.len().min(LARGEST_BLOB) as u64,
        Node::List(items) => items.iter().map(|item| size(shape, &item.node, is_text)).sum(),
        Node::Object(object) if object.verbatim => {
            // Quotes, colons and commas are tokens of their own.
            object
                .fields
                .iter()
                .map(|(key, node)| key.len() as u64 + 2 * BYTES_PER_TOKEN + size(shape, node, true))
                .sum()
        }
        Node::Object(object) => {
            object.fields.iter().map(|(key, node)| size(shape, node, is_read(shape, key))).sum()
        }
    }
}

/// Whether an envelope within `node` is `wanted`.
fn holds(node: &Node, wanted: fn(&dyn Json) -> bool) -> bool {
    match node {
        Node::List(items) => items.iter().any(|item| holds(&item.node, wanted)),
        Node::Object(object) if !object.verbatim => {
            wanted(node) || object.fields.iter().any(|(_, node)| holds(node, wanted))
        }
        _ => false,
    }
}
