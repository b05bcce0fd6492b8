//! Asking the sources what is true now, and making their text fit for a block.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::block::escape::{defuse, visible};
use crate::block::name::{self, LONGEST_KEY};
use crate::digest::Digest;
use crate::error::{Error, shorten};
use crate::prompt::Definition;
use crate::prompt::content::Content;
use crate::prompt::notices::NOTICE;
use crate::prompt::section::{Kind, Section};
use crate::prompt::session::Session;
use crate::prompt::source::{ContextProvider, Origin, Scope};
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

/// The most bytes that one block may hold.
pub(super) const LARGEST_TEXT: usize = 16 << 20;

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

/// A section's blocks, as pairs of a name and a body.
type Bodies<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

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
        if !continues && last.inputs_changed(session) {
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

fn text_body<'a>(section: &'a Section, text: Cow<'a, str>) -> Result<Bodies<'a>, Error> {
    let body = prepare(section, &section.name, text)?;
    Ok(body.map(|body| (Cow::from(&section.name), body)).into_iter().collect())
}

fn item_bodies<'a>(
    section: &Section,
    items: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Cow<'a, str>>)>,
) -> Result<Bodies<'a>, Error> {
    let mut bodies = Vec::new();
    for (key, text) in items {
        let key = key.as_ref();
        if section.name == NOTICE {
            return Err(
                section.invalid("has items, whose names would be those of notices; rename it")
            );
        }
        if section.kind == Kind::Date {
            return Err(section.invalid("is the date, which has no items; return text"));
        }
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            return Err(Error::InvalidKey {
                name: section.name.clone(),
                key: shorten(key),
                bytes: key.len(),
            });
        }
        let name = name::of_item(&section.name, key);
        let body = prepare(section, &name, text.into())?;
        bodies.extend(body.map(|body| (name.into(), body)));
    }
    Ok(bodies)
}

/// A source's text as the body of the block `name`: cut and escaped, or `None` if it is blank.
pub(super) fn prepare<'a>(
    section: &Section,
    name: &str,
    mut text: Cow<'a, str>,
) -> Result<Option<Cow<'a, str>>, Error> {
    if text.len().min(section.max_bytes.unwrap_or(usize::MAX)) > LARGEST_TEXT {
        return Err(Error::TooLarge { name: shorten(name), bytes: text.len() });
    }
    if section.kind != Kind::Instructions {
        text = visible(text);
    }
    if text.trim_start().is_empty() {
        return Ok(None);
    }
    if let Some(limit) = section.max_bytes.filter(|&limit| limit < text.len()) {
        let kept = (0..=limit).rev().find_map(|end| text.get(..end)).unwrap_or_default();
        let line_end = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
        text = [kept, line_end, "[cut]"].concat().into();
    }
    Ok(Some(escaped(section, name, text)))
}

fn escaped<'a>(section: &Section, name: &str, text: Cow<'a, str>) -> Cow<'a, str> {
    // Bare instructions never stand in a block, and authors use tags like ours in them.
    let is_verbatim = section.kind == Kind::Instructions && section.is_bare_as(name);
    if is_verbatim { text } else { defuse(text) }
}
