//! A built prompt, and the steps of a render.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::block::splice;
use crate::block::syntax::blocks;
use crate::error::Error;
use crate::prompt::prefix::Layout;
use crate::prompt::rendered::Rendered;
use crate::prompt::section::{Placement, Section};
use crate::prompt::session::{Pins, Session};
use crate::prompt::slot::{Slot, Value};
use crate::prompt::source::Scope;
use crate::time::clock::Clock;
use crate::time::moment::Moment;

/// A prompt that is built once and serves every conversation. Clones are cheap, and threads can
/// share one. See [`PromptBuilder`](crate::PromptBuilder).
#[derive(Clone)]
pub struct Prompt(pub(super) Arc<Plan>);

pub(super) struct Plan {
    pub(super) clock: Arc<dyn Clock>,
    pub(super) require_zone: bool,
    pub(super) sections: Vec<Section>,
    /// Their indices, sorted by [`name_key`].
    pub(super) by_name: Vec<usize>,
    /// The sections that every render must visit: those outside the layout's head.
    pub(super) live: Vec<usize>,
    pub(super) layout: Layout,
}

impl Prompt {
    /// Renders the prefix, and a block for each value that the model has not been told.
    ///
    /// `texts` are all the history's user and tool texts as they will be sent, oldest first and
    /// the pending message's included. With server-held history, they are the earlier
    /// [`turn`](Rendered::turn)s. Render again for every attempt, retries too.
    ///
    /// Only pins are written to the session. To preview, render a clone of it.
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
    /// or [`Error::InvalidSection`] for a blank date. The session is then unchanged.
    pub fn render(
        &self,
        session: &mut Session,
        texts: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Rendered, Error> {
        let (rendered, pins) = self.0.render(session, texts)?;
        if pins.is_some() {
            session.pins = pins;
        }
        Ok(rendered)
    }

    /// The prefix and the blocks as one string, for an agent that takes only a system prompt and
    /// does not outlive the day.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn one_shot(&self, session: &Session) -> Result<String, Error> {
        let (rendered, _) = self.0.render(session, [""; 0])?;
        Ok(match (rendered.system(), rendered.turn()) {
            ("", Some(text)) | (text, None) => text.to_owned(),
            (system, Some(turn)) => [system, "\n\n", turn].concat(),
        })
    }

    /// The text without this prompt's blocks and their joints, for a UI or a title. Blocks with
    /// other names are the user's own, and stay.
    ///
    /// ```
    /// use dateline::{PromptBuilder, Session, SystemClock};
    ///
    /// let prompt = PromptBuilder::new(SystemClock::utc()).build()?;
    /// let mut message = String::from("fix the build");
    /// prompt.render(&mut Session::new(), [&message])?.add_to(&mut message);
    /// assert_eq!(prompt.strip(&message), "fix the build");
    /// # Ok::<(), dateline::Error>(())
    /// ```
    #[must_use]
    pub fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        splice::strip(text, |block| self.0.index_of(block.name).is_some())
    }
}

impl Plan {
    /// Returns new pins too, if they are due.
    fn render(
        &self,
        session: &Session,
        texts: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(Rendered, Option<Pins>), Error> {
        let now = self.now(session)?;
        let scope = Scope { now: &now, session };
        let pins = (session.pins.as_ref()).filter(|pins| pins.agent.as_deref() == session.agent());

        let slot = |index: usize| Slot::new(index, &self.sections[index], &scope, pins);
        let mut slots = Vec::with_capacity(self.live.len());
        for &index in &self.live {
            slots.push(slot(index)?);
        }

        let new_pins = pins.is_none_or(|pins| pins.renew).then(|| take_pins(session, &slots));
        let unavailable = (slots.iter())
            .filter(|slot| matches!(slot.value, Value::Unavailable))
            .map(|slot| slot.section.name.clone())
            .collect();
        let shed = match session.budget() {
            Some(budget) => self.layout.fit(&mut slots, budget)?,
            None => Vec::new(),
        };

        let prefix = self.layout.prefix(&slots);

        for text in texts {
            for block in blocks(text.as_ref()) {
                let Some(index) = self.index_of(block.name) else { continue };
                let found = slots.binary_search_by_key(&index, |slot| slot.index);
                // A section of the head needs a slot only once a block contradicts it.
                if let Err(at) = found {
                    slots.insert(at, slot(index)?);
                }
                slots[found.unwrap_or_else(|at| at)].hear(&block);
            }
        }

        let mut turn = String::new();
        for slot in &mut slots {
            let section = slot.section;
            if let Some(body) = slot.news()? {
                let pieces = section.tag().wrap(&section.name, body);
                turn.reserve(1 + pieces.iter().map(|piece| piece.len()).sum::<usize>());
                if !turn.is_empty() {
                    turn.push('\n');
                }
                turn.extend(pieces);
            }
        }
        Ok((Rendered { prefix, turn, now, shed, unavailable }, new_pins))
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        let key = |&index: &usize| name_key(&self.sections[index].name);
        self.by_name.binary_search_by_key(&name_key(name), key).ok().map(|at| self.by_name[at])
    }

    fn now(&self, session: &Session) -> Result<Moment, Error> {
        match session.zone() {
            Some(zone) => Ok(self.clock.now().in_zone(zone.clone())),
            None if self.require_zone => Err(Error::MissingZone),
            None => Ok(self.clock.now()),
        }
    }
}

/// Length first, which settles most comparisons without reading a name.
pub(super) fn name_key(name: &str) -> (usize, &str) {
    (name.len(), name)
}

fn take_pins(session: &Session, slots: &[Slot<'_>]) -> Pins {
    let texts = (slots.iter())
        .filter(|slot| slot.section.placement == Placement::Pinned)
        .filter_map(|slot| Some((slot.section.name.clone(), slot.in_prefix()?.to_owned())));
    Pins { agent: session.agent().map(str::to_owned), texts: texts.collect(), renew: false }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt").field("sections", &self.0.sections).finish_non_exhaustive()
    }
}
