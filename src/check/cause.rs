//! The reasons for a miss.

use std::fmt;

/// Why a cache missed. Where several fit, the first is given.
///
/// [`find_break`](super::find_break) gives those from `Settings` to `Text`, which are changes in
/// the prompt. An [`Audit`](super::Audit) gives them all.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Cause {
    /// A set of cache markers that the provider refuses.
    BadMarkers,
    /// No cache marker, where nothing is cached without one.
    NoMarker,
    /// Marked, but below the model's minimum size.
    UnderMinimum,
    /// Sent within seconds of the request that writes the entry which it shares.
    Concurrent,
    /// The model, or a setting that the provider's cache depends on.
    Settings,
    /// The same tools, or the same keys of a schema or a call's input, in another order.
    Order,
    /// Any other change in the tools.
    Tools,
    /// A block that was sent is no longer there. One that went with its message is
    /// [`Truncated`](Self::Truncated), and one that was reworded is a change of its text.
    BlockDropped,
    /// A change inside a date, a weekday or a time of day.
    Timestamp,
    /// Messages were removed.
    Truncated,
    /// Any other change in the prompt.
    Text,
    /// The entry's lifetime passed between the requests.
    Expired,
    /// The new markers are too far from the entry that they should find.
    LookBack,
    /// The prefix is intact, and the usage shows a miss.
    Unexplained,
    /// Only the start of the prompt is marked, while the history grows.
    HistoryUnmarked,
    /// The last statement of today's date is not today anywhere on Earth.
    StaleDate,
}

impl Cause {
    /// Its name in logs and reports, such as `block_dropped`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    /// What to do about it.
    #[must_use]
    pub fn remedy(self) -> &'static str {
        self.words()[2]
    }

    /// The name, what happened, and the remedy.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::BadMarkers => [
                "bad_markers",
                "the provider refuses these cache markers",
                "send at most four markers, with the long-lived ones first",
            ],
            Self::NoMarker => [
                "no_marker",
                "the request has no cache marker",
                "mark the end of the request (Markers::Short)",
            ],
            Self::UnderMinimum => [
                "under_minimum",
                "what is marked is under the model's minimum",
                "mark the end of the request; a shorter prompt than the minimum is never cached",
            ],
            Self::Concurrent => [
                "concurrent",
                "the entry was still being written",
                "send one request first, and the others once its response has begun",
            ],
            Self::Settings => [
                "settings",
                "the model or a setting changed",
                "keep the model and its settings for the whole conversation",
            ],
            Self::Order => [
                "order",
                "the order changed",
                "sort the tools, and serialize maps in a fixed order",
            ],
            Self::Tools => [
                "tools",
                "the tools changed",
                "declare every tool from the start, and leave them as they are",
            ],
            Self::BlockDropped => [
                "block_dropped",
                "a block was dropped",
                "keep blocks in the stored history, or in the session (Store::Session)",
            ],
            Self::Timestamp => {
                ["timestamp", "a date or time changed", "tell it in a turn block (Placement::Turn)"]
            }
            Self::Truncated => [
                "truncated",
                "messages were removed",
                "compact rarely and in large steps, not a little on every turn",
            ],
            Self::Text => [
                "text",
                "the text changed",
                "leave sent text as it is, and tell what changed in a turn block",
            ],
            Self::Expired => [
                "expired",
                "the entry had expired",
                "ask for the longer lifetime (Markers::Long), if such pauses are common",
            ],
            Self::LookBack => [
                "look_back",
                "no marker is near enough to find the entry",
                "mark the end of the previous request again",
            ],
            Self::Unexplained => [
                "unexplained",
                "the prefix is intact, but it was not read",
                "see whether a gateway, a region or a key differed between the requests",
            ],
            Self::HistoryUnmarked => [
                "history_unmarked",
                "the history is not marked",
                "mark the end of the request too (Markers::Short)",
            ],
            Self::StaleDate => [
                "stale_date",
                "the date is stale",
                "tell the date again when it changes, in a turn block (Placement::Turn)",
            ],
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.words()[1])
    }
}
