//! The result of a render.

use std::borrow::Cow;
use std::fmt;

use crate::block::splice;
use crate::block::syntax::Tag;
use crate::prompt::layout::Prefix;
use crate::time::moment::Moment;

/// What to send: the [`system`](Self::system) prompt, and the blocks that are new this
/// [`turn`](Self::turn). `Display` previews both.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub(super) prefix: Prefix,
    pub(super) turn: String,
    pub(super) now: Moment,
    pub(super) shed: Vec<String>,
    pub(super) unavailable: Vec<String>,
}

impl Rendered {
    /// The static prefix. By default the date is not in it.
    #[must_use]
    pub fn system(&self) -> &str {
        &self.prefix.text
    }

    /// The prefix split where a cache marker belongs: the part that all conversations share, and
    /// the rest. Together they are exactly [`system`](Self::system); either may be empty.
    #[must_use]
    pub fn system_parts(&self) -> (&str, &str) {
        self.system().split_at(self.prefix.shared)
    }

    /// The blocks that say something new. Send them, and keep them in the history.
    #[must_use]
    pub fn turn(&self) -> Option<&str> {
        Some(self.turn.as_str()).filter(|turn| !turn.is_empty())
    }

    /// Puts the [`turn`](Self::turn) into the pending user message, the last of the render's texts.
    ///
    /// It goes before the user's words and after any blocks that lead them, or at the end if a
    /// block of the same name stands later. Adding it twice adds it once.
    pub fn add_to(&self, user_text: &mut String) {
        if let Some(turn) = self.turn() {
            splice::insert(user_text, turn);
        }
    }

    /// Appends the turn's context to the last tool result, the one place that every model keeps in
    /// the middle of a tool loop.
    ///
    /// Returns the turn's instruction blocks, if any. Models distrust instructions in a result, so
    /// send these as user text after it.
    ///
    /// ```
    /// use dateline::{FixedClock, PromptBuilder, Session};
    ///
    /// let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00:00Z")?).build()?;
    /// let mut result = String::from("3 tests passed");
    /// let rendered = prompt.render(&mut Session::new(), ["run the tests", &result])?;
    /// assert_eq!(rendered.add_to_result(&mut result), None);
    /// assert!(result.starts_with("3 tests passed\n\n<context name=\"today\">\n"));
    /// # Ok::<(), dateline::Error>(())
    /// ```
    #[must_use = "instruction blocks must be sent as user text after the result"]
    pub fn add_to_result(&self, tool_text: &mut String) -> Option<String> {
        self.turn()?;
        splice::append(tool_text, &self.only(Tag::Context));
        Some(self.only(Tag::Instructions).into_owned()).filter(|blocks| !blocks.is_empty())
    }

    /// The turn's blocks that have this tag.
    pub(crate) fn only(&self, tag: Tag) -> Cow<'_, str> {
        splice::strip(&self.turn, |block| block.tag != tag)
    }

    /// The moment that was rendered, in the session's zone.
    #[must_use]
    pub fn now(&self) -> &Moment {
        &self.now
    }

    /// The optional sections dropped to fit the budget, in the order in which they went.
    #[must_use]
    pub fn shed(&self) -> &[String] {
        &self.shed
    }

    /// The sections whose source had no value to give.
    #[must_use]
    pub fn unavailable(&self) -> &[String] {
        &self.unavailable
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let turn = self.turn().unwrap_or("(nothing new)");
        write!(f, "--- system ---\n{}\n--- turn ---\n{turn}", self.system())
    }
}
