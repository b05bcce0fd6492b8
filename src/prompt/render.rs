//! The steps of a render. None of them changes the session, so an error leaves it as it was.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::block::Tag;
use crate::digest::Digest;
use crate::error::Error;
use crate::prompt::Definition;
use crate::prompt::names::Names;
use crate::prompt::prefix::{self, Pins, Prefix};
use crate::prompt::rendered::Rendered;
use crate::prompt::section::Section;
use crate::prompt::session::Session;
use crate::prompt::source::Origin;
use crate::prompt::stamps::Stamps;
use crate::prompt::told;
use crate::prompt::transcript::Transcript;
use crate::prompt::truth::Truth;
use crate::prompt::turn::Turn;
use crate::prompt::values::{LastValue, Values};
use crate::time::moment::Moment;

/// What a render gives the session to remember.
pub(super) struct Memory {
    new_prefix: Option<(Arc<Prefix>, Pins)>,
    start: Option<Digest>,
    last_values: BTreeMap<String, LastValue>,
    newly_told: BTreeMap<String, Tag>,
    undelivered_notices: BTreeSet<u64>,
    stamps: Option<Stamps>,
}

impl Memory {
    pub(super) fn store_in(self, session: &mut Session) {
        if let Some((prefix, pins)) = self.new_prefix {
            (session.prefix, session.pins) = (Some(prefix), Some(pins));
        }
        session.start = self.start;
        session.last_values = self.last_values;
        session.told.extend(self.newly_told);
        session.notices.queued.retain(|(number, _)| self.undelivered_notices.contains(number));
        if let Some(stamps) = self.stamps {
            session.stamps = stamps;
        }
    }
}

impl Definition {
    pub(super) fn render(
        &self,
        session: &Session,
        transcript: &Transcript<'_>,
    ) -> Result<(Rendered, Memory), Error> {
        let now = self.now(session)?;
        let continues = transcript.continues(session.start);
        let Values { mut present, unavailable, last } =
            Values::ask(self, session, &now, continues)?;

        let chosen = prefix::choose(self, session, transcript, &present)?;
        let shed = &chosen.prefix.shed;
        present.retain(|value| {
            value.section.priority.is_none() || !shed.contains(&value.section.name)
        });

        let names = Names { prompt: self, session };
        let mut told = told::read(&names, &chosen, transcript);
        let notices = session.notices.undelivered(&told, transcript)?;
        let mut newly_told = names.newly_told(&present, &told);

        // Each step takes its names out of `told`, which leaves those that have no value.
        let mut turn = Turn::new(transcript);
        for value in &present {
            let told = told.remove(&*value.name).unwrap_or_default();
            turn.tell(&Truth::of_value(value, &told, &now), &told);
        }
        let mut stamps = None;
        if let Some((position, section)) = self.time_section(session) {
            let told = told.remove(section.name.as_str()).unwrap_or_default();
            if transcript.at_user_message {
                let stamps =
                    stamps.insert(session.stamps.advance(&told.mentions, transcript, &now));
                turn.stamp(
                    &Truth::new(position, (&section.name).into(), Tag::Context, stamps.line()),
                    told,
                );
                newly_told.insert(section.name.clone(), Tag::Context);
            }
        }
        for (position, notice) in (names.last_position() + 1..).zip(&notices) {
            let told = told.remove(notice.name.as_str()).unwrap_or_default();
            turn.tell(&Truth::of_notice(position, notice), &told);
        }
        for (name, told) in told {
            if let Some(tag) = names.tag(&name).filter(|_| !session.notices.has_issued(&name)) {
                turn.tell(&Truth::absent(names.position(&name), name, tag, &told), &told);
            }
        }

        let rewrote = transcript.has_reply && (!continues || chosen.differs_from_last(session));
        let rendered =
            Rendered::new(chosen.prefix.clone(), turn.finish(), now, unavailable, rewrote);
        let memory = Memory {
            new_prefix: match chosen.pins {
                Cow::Owned(pins) => Some((chosen.prefix, pins)),
                Cow::Borrowed(_) => None,
            },
            start: transcript.start.or(session.start.filter(|_| continues)),
            last_values: last,
            newly_told,
            undelivered_notices: notices.iter().map(|notice| notice.number).collect(),
            stamps,
        };
        Ok((rendered, memory))
    }

    fn now(&self, session: &Session) -> Result<Moment, Error> {
        match session.zone() {
            Some(zone) => Ok(self.clock.now().in_zone(zone.clone())),
            None if self.require_zone => Err(Error::MissingZone),
            None => Ok(self.clock.now()),
        }
    }

    fn time_section(&self, session: &Session) -> Option<(usize, &Section)> {
        let stamps = |section: &Section| matches!(section.source.0, Origin::Stamp);
        self.sections
            .iter()
            .enumerate()
            .find(|(_, section)| stamps(section) && section.applies_to(session.agent()))
    }
}
