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

    /// A section's text is over 16 MiB.
    #[error(
        "section {name:?} has {bytes} bytes, over the limit of 16 MiB; shorten it at its source"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The section's name.
        name: String,
        /// The size of its text.
        bytes: usize,
    },

    /// Required instructions have no value, and the model holds no earlier one.
    #[error(
        "instructions {name:?} are unavailable and the model has none to go on; \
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
    #[error(
        "unknown API {text:?}; use anthropic, bedrock, gemini, openai-chat or openai-responses"
    )]
    #[non_exhaustive]
    UnknownApi {
        /// The start of the text.
        text: String,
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
}

/// As much of a bad input as an error should repeat.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
