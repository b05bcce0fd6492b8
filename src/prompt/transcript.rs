//! A history as a render reads it: its texts, who wrote them, and how far they are answered.

use crate::block::splice::strip;
use crate::block::{Tag, comparable};
use crate::digest::Digest;

/// Who wrote a text.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[cfg_attr(not(feature = "wire"), expect(dead_code, reason = "only `wire` can tell who spoke"))]
pub(crate) enum Speaker {
    User,
    Tool,
    Model,
    /// A system message after the start of the history, which users and tools cannot write.
    System,
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct Transcript<'a> {
    /// Oldest first.
    pub(crate) texts: Vec<(Speaker, &'a str)>,
    /// The model no longer sees the texts before this index: the server has compacted them.
    pub(crate) visible_from: usize,
    /// The texts from this index on have no reply yet.
    pub(crate) unanswered_from: usize,
    /// The texts from this index on are those of the message that gets the new blocks.
    pub(crate) newest_from: usize,
    pub(crate) has_reply: bool,
    /// Stands for how the history starts, if that can be compared; see [`start_of`].
    pub(crate) start: Option<Digest>,
    /// Whether the new blocks may go to a user's message, rather than to a tool's result.
    pub(crate) at_user_message: bool,
    /// Whether instructions count as told only in a system message.
    pub(crate) instructions_need_system: bool,
    /// The bytes after which every block repeats, because the server drops old messages.
    pub(crate) repeat_all: Option<usize>,
    /// Whether the prefix must stay as it was last sent, whatever has changed.
    pub(crate) keeps_prefix: bool,
}

impl<'a> Transcript<'a> {
    /// For plain texts, which are taken for user messages that each had a reply, but the last.
    pub(super) fn of(texts: impl Iterator<Item = &'a str>) -> Self {
        let texts: Vec<_> = texts.map(|text| (Speaker::User, text)).collect();
        let last = texts.len().saturating_sub(1);
        Self {
            unanswered_from: last,
            newest_from: last,
            has_reply: last > 0,
            start: start_of(texts.first().map(|&(_, text)| text)),
            at_user_message: !texts.last().is_some_and(|&(_, text)| is_only_instructions(text)),
            texts,
            ..Self::default()
        }
    }

    /// Whether this is a later state of the conversation that started as `earlier_start` says.
    pub(super) fn continues(&self, earlier_start: Option<Digest>) -> bool {
        self.has_reply
            && self.start.zip(earlier_start).is_none_or(|(start, earlier)| start == earlier)
    }

    /// For each text, the bytes from its start to the end of the history. Blocks that have no reply
    /// yet do not count, so that adding some cannot make a retry differ.
    pub(super) fn bytes_from(&self) -> Vec<usize> {
        let mut totals = vec![0; self.texts.len() + 1];
        for (index, (_, text)) in self.texts.iter().enumerate().rev() {
            let length =
                if index < self.unanswered_from { text.len() } else { strip(text, |_| true).len() };
            totals[index] = totals[index + 1] + length;
        }
        totals
    }
}

/// Whether a text is what [`add_to_result`](crate::Rendered::add_to_result) hands back.
fn is_only_instructions(text: &str) -> bool {
    text.ends_with('>') && strip(text, |block| block.tag == Tag::Instructions).is_empty()
}

/// The digest of the words in a history's first message, or `None` if it has none.
pub(crate) fn start_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<Digest> {
    texts.into_iter().fold(None, |start, text| match &*comparable(&strip(text, |_| true)) {
        "" => start,
        words => Some(start.unwrap_or_default().then(words)),
    })
}
