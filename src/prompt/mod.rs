//! Sections, sessions and rendering. Knows no provider.

mod body;
pub(crate) mod builder;
pub(crate) mod content;
mod layout;
mod names;
mod notices;
mod prefix;
mod render;
pub(crate) mod rendered;
pub(crate) mod section;
pub(crate) mod sent;
pub(crate) mod session;
pub(crate) mod shared;
pub(crate) mod source;
mod stamps;
mod told;
pub(crate) mod transcript;
mod truth;
pub(crate) mod turn;
mod values;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::block::splice;
use crate::error::Error;
use crate::prompt::layout::Layout;
use crate::prompt::names::Names;
use crate::prompt::rendered::Rendered;
use crate::prompt::section::Section;
use crate::prompt::session::Session;
use crate::prompt::transcript::Transcript;
use crate::time::clock::Clock;

/// A prompt that is built once and serves every conversation. Clones are cheap, and threads can
/// share one. See [`PromptBuilder`](crate::PromptBuilder).
#[derive(Clone)]
pub struct Prompt(Arc<Definition>);

/// What [`PromptBuilder`](crate::PromptBuilder) was told, checked and prepared.
struct Definition {
    clock: Arc<dyn Clock>,
    require_zone: bool,
    sections: Vec<Section>,
    /// Each section's index, by its name.
    positions: BTreeMap<String, usize>,
    layout: Layout,
}

impl Prompt {
    /// Renders the prefix, and a block for each value that the model has not been told.
    ///
    /// `texts` are all the history's user and tool texts as they will be sent, oldest first and
    /// the pending message's included. With server-held history, they are the earlier
    /// [`turn`](Rendered::turn)s, with an empty text for each that had none, and then
    /// the pending message. Render again for every attempt, retries too.
    ///
    /// The session remembers what was rendered. To preview, render a clone of it.
    ///
    /// ```
    /// use dateline::{FixedClock, PromptBuilder, Session};
    ///
    /// let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00:00Z")?).build()?;
    /// let mut session = Session::new();
    /// let mut message = String::from("What day is it?");
    ///
    /// prompt.render(&mut session, [&message])?.add_to(&mut message);
    /// assert!(message.contains("2026-10-17 (Saturday)"));
    /// assert_eq!(prompt.render(&mut session, [&message, "Thanks."])?.turn(), None);
    /// # Ok::<(), dateline::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::MissingZone`], [`Error::OverBudget`], [`Error::Unavailable`], [`Error::TooLarge`],
    /// [`Error::InvalidKey`], [`Error::NoticeTooLarge`], or [`Error::InvalidSection`] for a blank
    /// date or items that a section cannot have. The session is then unchanged.
    pub fn render(
        &self,
        session: &mut Session,
        texts: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Rendered, Error> {
        let texts = Vec::from_iter(texts);
        self.render_transcript(session, &Transcript::of(texts.iter().map(AsRef::as_ref)))
    }

    pub(crate) fn render_transcript(
        &self,
        session: &mut Session,
        transcript: &Transcript<'_>,
    ) -> Result<Rendered, Error> {
        let (rendered, memory) = self.0.render(session, transcript)?;
        memory.store_in(session);
        Ok(rendered)
    }

    /// The prefix and the blocks as one string, for an agent that takes only a system prompt and
    /// does not outlive the day. It has current values only: no pins, notices or stamps.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn one_shot(&self, session: &Session) -> Result<String, Error> {
        let mut session = session.clone();
        session.take_notices();
        let rendered = self.render_transcript(&mut session, &Transcript::default())?;
        Ok(match (rendered.system(), rendered.turn()) {
            ("", Some(text)) | (text, None) => text.to_owned(),
            (system, Some(turn)) => [system, "\n\n", turn].concat(),
        })
    }

    /// The text without our blocks, for a UI or a title. Ours are those that this prompt declares
    /// or this session has told. Blocks with other names are the user's own, and stay.
    ///
    /// ```
    /// use dateline::{PromptBuilder, Session, SystemClock};
    ///
    /// let prompt = PromptBuilder::new(SystemClock::utc()).build()?;
    /// let (mut session, mut message) = (Session::new(), String::from("fix the build"));
    /// prompt.render(&mut session, [&message])?.add_to(&mut message);
    /// assert_eq!(prompt.strip(&session, &message), "fix the build");
    /// # Ok::<(), dateline::Error>(())
    /// ```
    #[must_use]
    pub fn strip<'a>(&self, session: &Session, text: &'a str) -> Cow<'a, str> {
        let names = Names { prompt: &self.0, session };
        splice::strip(text, |block| names.tag(block.name).is_some())
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt").field("sections", &self.0.sections).finish_non_exhaustive()
    }
}
