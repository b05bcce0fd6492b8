//! Asking the sources what is true now.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::block::name;
use crate::digest::Digest;
use crate::error::Error;
use crate::prompt::Definition;
use crate::prompt::body::{Bodies, escaped, item_bodies, text_body};
use crate::prompt::content::Content;
use crate::prompt::section::{Kind, Section};
use crate::prompt::session::Session;
use crate::prompt::source::{ContextProvider, Origin, Scope};
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

/// The current value of one name: a section's text, or one of its items. What is absent has none.
pub(super) struct Value<'a> {
    /// The section's place in the declaration.
    pub(super) position: usize,
    pub(super) section: &'a Section,
    pub(super) name: Cow<'a, str>,
    /// Cut and escaped.
    pub(super) body: Cow<'a, str>,
}

impl Value<'_> {
    /// Whether it stands in the prefix without tags.
    pub(super) fn is_bare(&self) -> bool {
        self.section.is_bare_as(&self.name)
    }
}

/// What a provider last gave, which the session keeps for the time when it is unavailable.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LastValue {
    pub(super) agent: Option<String>,
    /// The session's values that the provider read to make it.
    inputs: BTreeMap<String, Digest>,
    /// Bodies by their blocks' names. It is empty if the value was absent.
    bodies: BTreeMap<String, String>,
}

impl LastValue {
    fn inputs_changed(&self, session: &Session) -> bool {
        self.inputs.iter().any(|(key, &read)| session.get(key).map(Digest::of) != Some(read))
    }
}

/// What all the sources said at one render.
pub(super) struct Values<'a> {
    /// In the order of the sections, and then of the keys.
    pub(super) present: Vec<Value<'a>>,
    pub(super) unavailable: Vec<String>,
    /// The providers' last values, for the session to keep.
    pub(super) last: BTreeMap<String, LastValue>,
}

impl<'a> Values<'a> {
    /// `continues` says whether the history is the one that the session last rendered.
    pub(super) fn ask(
        prompt: &'a Definition,
        session: &'a Session,
        now: &Moment,
        continues: bool,
    ) -> Result<Self, Error> {
        let present = Vec::with_capacity(prompt.sections.len());
        let mut values = Self { present, unavailable: Vec::new(), last: BTreeMap::new() };
        for (position, section) in prompt.sections.iter().enumerate() {
            if !section.applies_to(session.agent()) {
                // Its own agent may come back during an outage.
                values.keep_last(section, session, continues);
                continue;
            }
            let own_name = Cow::from(&section.name);
            let value = |(name, body)| Value { position, section, name, body };
            let bodies = match &section.source.0 {
                // `build` has prepared fixed text, and a stamp depends on the history.
                Origin::Fixed(text) if !text.is_empty() => {
                    values.present.push(value((own_name, text.into())));
                    continue;
                }
                Origin::Fixed(_) | Origin::Stamp => continue,
                Origin::Date(style) => vec![(own_name, style.spell(now).into())],
                Origin::Session => values.ask_session(section, session, now)?,
                Origin::Provider(provider) => {
                    values.ask_provider(section, &**provider, session, now, continues)?
                }
            };
            if section.kind == Kind::Date && bodies.is_empty() {
                return Err(section.invalid("is blank; return the date, or Content::Unavailable"));
            }
            values.present.extend(bodies.into_iter().map(value));
        }
        let has_no_section = |key: &&String| !prompt.positions.contains_key(*key);
        values.unavailable.extend(session.unavailable.iter().filter(has_no_section).cloned());
        Ok(values)
    }

    fn ask_session(
        &mut self,
        section: &'a Section,
        session: &'a Session,
        now: &Moment,
    ) -> Result<Bodies<'a>, Error> {
        let key = &section.name;
        let last = match (session.items.get(key), session.values.get(key)) {
            (Some(items), _) => Some(item_bodies(section, items)?),
            (None, Some(text)) => Some(text_body(section, text.as_deref().unwrap_or("").into())?),
            (None, None) => None,
        };
        match last {
            Some(bodies) if !session.unavailable.contains(key) => Ok(bodies),
            last => self.fall_back(section, last, now),
        }
    }

    fn ask_provider(
        &mut self,
        section: &'a Section,
        provider: &dyn ContextProvider,
        session: &'a Session,
        now: &Moment,
        continues: bool,
    ) -> Result<Bodies<'a>, Error> {
        let inputs = Mutex::default();
        let bodies = match provider.provide(&Scope { now, session, inputs: &inputs }) {
            Content::Text(text) => text_body(section, text.into())?,
            Content::Items(items) => item_bodies(section, items)?,
            Content::Absent => Vec::new(),
            Content::Unavailable => {
                let last = self.keep_last(section, session, continues);
                return self.fall_back(section, last, now);
            }
        };
        if section.kind != Kind::Date {
            let last = LastValue {
                agent: session.agent().map(str::to_owned),
                inputs: inputs.into_inner().unwrap_or_else(PoisonError::into_inner),
                bodies: bodies
                    .iter()
                    .map(|(name, body)| (name.to_string(), body.to_string()))
                    .collect(),
            };
            self.last.insert(section.name.clone(), last);
        }
        Ok(bodies)
    }

    /// An unavailable provider's last value, if it still counts.
    fn keep_last(
        &mut self,
        section: &Section,
        session: &'a Session,
        continues: bool,
    ) -> Option<Bodies<'a>> {
        let last = session.last_values.get(&section.name)?;
        // A session that was cloned for another user must not lend that user the first one's value.
        let is_lent = !continues && last.inputs_changed(session);
        let is_damaged = !last.bodies.keys().all(|name| name::belongs_to(name, &section.name));
        if is_lent || is_damaged {
            return None;
        }
        self.last.insert(section.name.clone(), last.clone());
        if last.agent.as_deref() != session.agent() {
            return None;
        }
        // Escaped again, since a deploy may have put into a block what stood bare before.
        let body = |(name, body): (&'a String, &'a String)| {
            (name.into(), escaped(section, name, body.into()))
        };
        let mut bodies: Bodies<'a> = last.bodies.iter().map(body).collect();
        bodies.sort_by_cached_key(|(name, _)| name::key_bytes(name));
        Some(bodies)
    }

    /// What stands for a section whose source is unavailable.
    fn fall_back(
        &mut self,
        section: &'a Section,
        last: Option<Bodies<'a>>,
        now: &Moment,
    ) -> Result<Bodies<'a>, Error> {
        self.unavailable.push(section.name.clone());
        match (section.kind, last) {
            // The last date would be the wrong day.
            (Kind::Date, _) => text_body(section, DateStyle::Iso.spell(now).into()),
            (Kind::Instructions, None) if section.priority.is_none() => {
                Err(Error::Unavailable { name: section.name.clone() })
            }
            (_, last) => Ok(last.unwrap_or_default()),
        }
    }
}
