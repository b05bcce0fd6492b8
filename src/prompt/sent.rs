//! What a session remembers of the requests that `wire` built. It is only data here, so that a
//! stored session loads whole with or without that feature.

use serde::{Deserialize, Serialize};

use crate::digest::Digest;

#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sent {
    /// Whether the conversation's first input went out with no prefill. Text that follows that
    /// input is then its reply.
    pub(crate) awaits_first_reply: bool,
    /// The blocks of a history that stays clean, oldest first.
    pub(crate) kept: Vec<Kept>,
    /// Whether the last request went to a model that binds its thinking.
    pub(crate) was_bound: bool,
    /// `None` until a request goes to a model that binds its thinking.
    pub(crate) thinking: Option<Thinking>,
}

/// Blocks that were added to a history, and where.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kept {
    /// The number of the caller's messages up to the end of the input that got them.
    pub(crate) end: usize,
    /// Covers the first and the last of those messages.
    pub(crate) digest: Digest,
    pub(crate) addition: Addition,
}

/// One turn's blocks, and how they go into the input.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Addition {
    /// The blocks for the input itself.
    pub(crate) user: String,
    /// The blocks for a system message after it.
    pub(crate) system: String,
    /// Whether context may go inside a tool's result.
    pub(crate) into_result: bool,
    /// Whether the blocks go after the user's words, which a reply already follows.
    pub(crate) after_words: bool,
    /// Whether they are a part of their own, rather than joined to the words.
    pub(crate) as_part: bool,
}

/// What the last request's signed thinking was bound to.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Thinking {
    /// Covers the system prompt and the tools.
    pub(crate) header: Digest,
    /// Covers those and the messages, up to the end of the input.
    pub(crate) request: Digest,
    /// Covers the newest server-side compaction.
    pub(crate) compaction: Option<Digest>,
    /// Sixteen hexadecimal digits for each of the latest replies that had thinking: eight to know
    /// it by, and eight for what it is bound to, which are zeros if it is void. Zeros also fill the
    /// text to a fixed length.
    pub(crate) recent: String,
    /// How many of the oldest replies with thinking are void, and the digest of the last one's.
    pub(crate) void: Option<(usize, Digest)>,
}
