//! Named blocks in plain text. Knows nothing of time or JSON.

pub(crate) mod escape;
pub(crate) mod splice;
pub(crate) mod syntax;
