//! Sections, sessions and rendering. Knows no provider.

pub(crate) mod builder;
pub(crate) mod content;
mod prefix;
pub(crate) mod render;
pub(crate) mod rendered;
pub(crate) mod section;
pub(crate) mod session;
mod slot;
pub(crate) mod source;
