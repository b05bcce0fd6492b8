//! The crate's one error type.

/// Why a call was refused.
///
/// A message names the culprit and the remedy, and never quotes a prompt's text. A call that
/// fails leaves the session and the history as they were.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text that names no time zone.
    #[error(
        "unknown time zone {text:?}; use an IANA name such as \"Europe/Berlin\", \
         or an offset such as \"+05:30\""
    )]
    #[non_exhaustive]
    UnknownZone {
        /// The start of the text.
        text: String,
    },

    /// An offset of three bare digits, which may be hours and minutes or minutes alone.
    #[error(
        "time zone {text:?} is ambiguous: three digits may be minutes, as a browser gives them; \
         use an IANA name such as \"Asia/Tokyo\", or an offset such as \"+09:00\""
    )]
    #[non_exhaustive]
    AmbiguousOffset {
        /// The text.
        text: String,
    },

    /// The `TZ` environment variable cannot be used.
    #[error(
        "TZ={tz:?} is not a time zone; unset it, or use an IANA name such as \"Europe/Berlin\""
    )]
    #[non_exhaustive]
    HostZone {
        /// The start of its value.
        tz: String,
    },

    /// Text or a number that is not an instant in the supported range.
    #[error("{text:?} is not a moment: {problem}")]
    #[non_exhaustive]
    InvalidMoment {
        /// The start of the input.
        text: String,
        /// What is wrong, and what to write instead.
        problem: &'static str,
    },

    /// A section that cannot be declared, or rendered, as it is.
    #[error("section {name:?} {problem}")]
    #[non_exhaustive]
    InvalidSection {
        /// The section's name.
        name: String,
        /// What is wrong, and what to do instead.
        problem: &'static str,
    },

    /// An item whose key is empty or too long.
    #[error(
        "section {name:?} has an item whose key {key:?} has {bytes} bytes; \
         remove it, and use a key of 1 to 1,024 bytes"
    )]
    #[non_exhaustive]
    InvalidKey {
        /// The section's name.
        name: String,
        /// The start of the key.
        key: String,
        /// The size of the whole key.
        bytes: usize,
    },

    /// A queued notice is over 16 MiB.
    #[error(
        "notice {number} has {bytes} bytes, over the limit of 16 MiB; \
         get the queue back with Session::take_notices, and notify again with less"
    )]
    #[non_exhaustive]
    NoticeTooLarge {
        /// Its number in the session, from 1.
        number: u64,
        /// The size of its text.
        bytes: usize,
    },

    /// The text of a section, or of one of its items, is over 16 MiB after any cut.
    #[error(
        "section {name:?} has {bytes} bytes, over the limit of 16 MiB; \
         shorten it at its source, or with Section::max_bytes"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The section's name, or `SECTION/KEY` for an item.
        name: String,
        /// The size of its text.
        bytes: usize,
    },

    /// Required instructions are unavailable, and the session has no last value for them.
    #[error(
        "instructions {name:?} are unavailable, and the session has no last value for them; \
         give them a value, or Content::Absent to go without"
    )]
    #[non_exhaustive]
    Unavailable {
        /// The section's name.
        name: String,
    },

    /// The prompt requires a zone and the session has none.
    #[error("the session has no time zone, which this prompt requires; use Session::with_zone")]
    MissingZone,

    /// The prefix is over the budget even without its optional sections.
    #[error(
        "the prefix's required sections and note need {needed}, but the budget is {budget} \
         (in bytes, or by the prompt's measure); raise it, or make more sections optional"
    )]
    #[non_exhaustive]
    OverBudget {
        /// The size of the smallest prefix, in the budget's unit.
        needed: usize,
        /// The session's budget.
        budget: usize,
    },

    /// A request needs at least one message.
    #[error("the history is empty; push the user's message before you build the request")]
    EmptyHistory,

    /// A message that the API would not take.
    #[error("history[{index}] does not fit {api}: {problem}")]
    #[non_exhaustive]
    InvalidMessage {
        /// Its place in the history.
        index: usize,
        /// The API's name.
        api: &'static str,
        /// What is wrong, and what to do instead.
        problem: String,
    },

    /// Request parameters that clash with what the request adds.
    #[error("{culprit} {problem}")]
    #[non_exhaustive]
    InvalidParams {
        /// `params`, or one of its keys as `params.system`.
        culprit: String,
        /// What is wrong, and what to do instead.
        problem: &'static str,
    },

    /// Text that names no API.
    #[error("unknown API {text:?}; use {known}")]
    #[non_exhaustive]
    UnknownApi {
        /// The start of the text.
        text: String,
        /// The names that there are.
        known: String,
    },

    /// A request body that cannot be checked.
    #[error("{which} cannot be read as a request to {api}: {problem}")]
    #[non_exhaustive]
    InvalidBody {
        /// `the earlier body`, `the later body` or `the body`.
        which: &'static str,
        /// The API's name.
        api: &'static str,
        /// What is wrong.
        problem: String,
    },

    /// A response, a timestamp or another part of an exchange that cannot be read.
    #[error("{what} cannot be read: {problem}")]
    #[non_exhaustive]
    InvalidExchange {
        /// Such as `the response`.
        what: &'static str,
        /// What is wrong.
        problem: String,
    },

    /// A log that cannot be read to its end.
    #[error("line {line}: {problem}")]
    #[non_exhaustive]
    InvalidLog {
        /// The line, from 1, on which the faulty entry starts.
        line: u64,
        /// What is wrong.
        problem: String,
    },
}

/// As much of a bad input as an error should repeat.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
