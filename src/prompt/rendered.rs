//! The result of a render.

use std::fmt;
use std::sync::Arc;

use crate::block::{Tag, splice};
use crate::prompt::prefix::Prefix;
use crate::prompt::turn::TurnBlock;
use crate::time::moment::Moment;

/// What to send: the [`system`](Self::system) prompt, and the blocks that are new this
/// [`turn`](Self::turn). `Display` previews both.
#[derive(Clone, Debug)]
#[must_use = "the model learns nothing until the system prompt and the turn are sent"]
pub struct Rendered {
    prefix: Arc<Prefix>,
    blocks: Vec<TurnBlock>,
    /// All the blocks, joined.
    turn: String,
    now: Moment,
    unavailable: Vec<String>,
    rewrote: bool,
}

impl Rendered {
    pub(super) fn new(
        prefix: Arc<Prefix>,
        blocks: Vec<TurnBlock>,
        now: Moment,
        unavailable: Vec<String>,
        rewrote: bool,
    ) -> Self {
        let mut rendered = Self { prefix, blocks, turn: String::new(), now, unavailable, rewrote };
        rendered.turn = rendered.join(|_| true);
        rendered
    }

    /// The prefix, which is the system prompt. By default the date is not in it.
    #[must_use]
    pub fn system(&self) -> &str {
        &self.prefix.text
    }

    /// The prefix split where a cache marker belongs: the part that all conversations share, and
    /// the rest. Together they are exactly [`system`](Self::system); either may be empty.
    #[must_use]
    pub fn system_parts(&self) -> (&str, &str) {
        // A store that has changed the text may have moved the place.
        self.system().split_at_checked(self.prefix.shared).unwrap_or((self.system(), ""))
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
    /// the middle of a tool loop. Stamps and repeats are left for the user's next message.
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
        let with_tag = |tag| self.join(|block| block.tag == tag && !block.needs_user_message);
        splice::append(tool_text, &with_tag(Tag::Context));
        Some(with_tag(Tag::Instructions)).filter(|blocks| !blocks.is_empty())
    }

    /// Some of the turn's blocks, as one text.
    pub(crate) fn join(&self, chosen: impl Fn(&TurnBlock) -> bool) -> String {
        let texts =
            self.blocks.iter().filter(|block| chosen(block)).map(|block| block.text.as_str());
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Whether this render gave a running conversation another prefix, or found it starting
    /// otherwise, than the last render did. It is true once for each such change.
    ///
    /// Current Claude models then refuse the signed thinking that the history holds. `wire` leaves
    /// that out by itself; if you send your own messages, remove it from them.
    #[must_use]
    pub fn rewrote(&self) -> bool {
        self.rewrote
    }

    /// The moment that was rendered, in the session's zone.
    #[must_use]
    pub fn now(&self) -> &Moment {
        &self.now
    }

    /// The optional sections dropped to fit the budget, in the order in which they went.
    #[must_use]
    pub fn shed(&self) -> &[String] {
        &self.prefix.shed
    }

    /// The sections whose source had no value to give, and then any other keys of the session that
    /// are set to [`Unavailable`](crate::Content::Unavailable).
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
