//! Finding the bytes that two bodies share, so that they are parsed only once.

use memchr::memmem;

use crate::check::tree::{Item, Node};

/// A later body, without a run of messages that it repeats byte for byte.
///
/// The run starts at the second message, since the first may be a system prompt. Both cuts fall
/// at the start of a message's first key, so the rest is JSON exactly if the whole is.
pub(super) struct Cut {
    pub(super) rest: String,
    /// Where in the later body the second message seemed to start.
    at: usize,
    /// The index of the first message after the run.
    end: usize,
}

impl Cut {
    /// `messages` are those of the text `earlier`.
    pub(super) fn find(messages: &[Item<'_>], earlier: &str, later: &str) -> Option<Self> {
        let from = start(messages.get(1)?)?;
        let opening = earlier.as_bytes()[from..].chunks(32).next()?;
        let at = memmem::find(later.as_bytes(), opening)?;
        let common = from + common_prefix(&earlier[from..], &later[at..]);
        let is_shared = |message| start(message).is_some_and(|start| start <= common);
        let end = messages.iter().rposition(is_shared).filter(|&end| end > 1)?;
        let length = start(&messages[end])? - from;
        Some(Self { rest: [&later[..at], &later[at + length..]].concat(), at, end })
    }

    /// The later body's whole list of messages, given the earlier list and that of the rest.
    /// `None` if the bytes that were cut turn out to have stood somewhere else.
    pub(super) fn restore<'n>(
        &self,
        earlier: &'n [Item<'n>],
        rest: &'n [Item<'n>],
    ) -> Option<Vec<&'n Item<'n>>> {
        let (first, others) = rest.split_first()?;
        let whole = [first].into_iter().chain(&earlier[1..self.end]).chain(others);
        (start(others.first()?)? == self.at).then(|| whole.collect())
    }
}

fn start(message: &Item<'_>) -> Option<usize> {
    match &message.node {
        Node::Object(object) if object.start > 0 => usize::try_from(object.start).ok(),
        _ => None,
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
