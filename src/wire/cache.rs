//! The terms in which a provider's file says how its cache behaves.

use crate::wire::json::Json;

/// What is published about the cache for one model. What is `None` is not known, and the audit
/// then makes no finding that would rest on it.
#[derive(Clone, Copy, Default)]
pub(crate) struct CacheRules {
    /// Set if the cache writes and reads only at a request's markers, and reports exact counts.
    /// Otherwise it keeps whole prompts by itself, and reads most of what it can.
    pub(crate) at_markers: Option<LookBack>,
    /// The fewest tokens that it caches.
    pub(crate) minimum: Option<u64>,
    /// How long an entry lives after its last use.
    pub(crate) short_life: Option<Life>,
    /// The same, for an entry with a long marker.
    pub(crate) long_life: Option<Life>,
    /// Tells an image, where the first image of a conversation loses its cached messages.
    pub(crate) is_image: Option<fn(&dyn Json) -> bool>,
    /// The tokens that the server adds to a prompt that has tools.
    pub(crate) tool_overhead: u64,
}

/// How far back from itself a marker finds an entry.
#[derive(Clone, Copy)]
pub(crate) struct LookBack {
    /// In parts, the marker's own included.
    pub(crate) positions: usize,
    /// Whether a run of calls is one position, and likewise a run of results.
    pub(crate) merges_runs: bool,
}

/// In seconds: an entry is kept for `at_least`, and gone after `at_most`.
#[derive(Clone, Copy)]
pub(crate) struct Life {
    pub(crate) at_least: u32,
    pub(crate) at_most: u32,
}

impl Life {
    pub(super) const fn minutes(at_least: u32, at_most: u32) -> Self {
        Self { at_least: 60 * at_least, at_most: 60 * at_most }
    }
}
