//! The choices that a [`Wire`](super::Wire) offers.

/// Whether a request carries cache markers, and for which of the provider's two lifetimes.
///
/// A marker tells the provider to cache the prompt up to that place. The default is `Short` for
/// Anthropic and for Claude behind a Chat gateway, and `Off` elsewhere, since some models refuse
/// markers.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Markers {
    /// None of ours.
    Off,
    /// The provider's default lifetime: five minutes for Claude, thirty on OpenAI.
    Short,
    /// An hour for Claude, and twelve on OpenAI Responses. Writes cost more.
    Long,
}

/// Where the blocks that were sent are kept for the next request.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Store {
    /// In the history: a request writes them into your messages, and you store those.
    #[default]
    History,
    /// In the session: your messages are never changed, and each request puts the blocks back
    /// into its own copy. The session then grows with every block.
    Session,
}

/// In whose voice instruction blocks are sent.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Authority {
    /// As user text, which every model takes.
    #[default]
    User,
    /// In a system or developer message after the input, which users and tools cannot write. Many
    /// models refuse such a message. On an API that has none, this is the same as `User`.
    System,
}
