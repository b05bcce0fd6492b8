//! Blocks: named values in plain text, between a pair of tags. Knows nothing of time or JSON.

pub(crate) mod escape;
pub(crate) mod find;
mod look_alike;
pub(crate) mod name;
pub(crate) mod splice;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Whether a block is there to be known or to be obeyed.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tag {
    Context,
    Instructions,
}

impl Tag {
    fn word(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Instructions => "instructions",
        }
    }

    /// The block for a `body` that is already escaped. Blocks live in users' databases, so this
    /// form is frozen.
    pub(crate) fn wrap(self, name: &str, body: &str) -> String {
        ["<", self.word(), " name=\"", name, "\">\n", body, "\n</", self.word(), ">"].concat()
    }
}

/// The text as it is compared: without outer white space, or carriage returns at its lines' ends.
/// A store may change those, and that must not make a value look new.
pub(crate) fn comparable(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if !text.contains('\r') {
        return text.into();
    }
    let lines: Vec<_> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    lines.join("\n").into()
}
