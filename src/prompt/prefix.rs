//! The prefix as it was sent, and when a conversation gets another.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::block::Tag;
use crate::digest::Digest;
use crate::error::Error;
use crate::prompt::Definition;
use crate::prompt::section::Placement;
use crate::prompt::session::Session;
use crate::prompt::transcript::Transcript;
use crate::prompt::values::Value;

/// A conversation's system prompt. The session keeps it whole, so that no deploy can disturb it.
#[derive(Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prefix {
    pub(super) text: String,
    /// The length of the part that all conversations share.
    pub(super) shared: usize,
    pub(super) shed: Vec<String>,
    /// The tag in which each pinned section stands.
    pub(super) tags: BTreeMap<String, Tag>,
    /// What it was made from, its pins aside; see `Layout::basis`.
    basis: Digest,
}

/// The values of the pinned sections as they stand in the prefix.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pins {
    /// The agent for which they were taken.
    agent: Option<String>,
    /// Bodies by their blocks' names. A name that is not here is pinned as absent.
    pub(super) texts: BTreeMap<String, String>,
    /// Whether the next render takes them again.
    pub(super) renew: bool,
}

/// The prefix for one render.
pub(super) struct Chosen<'a> {
    pub(super) prefix: Arc<Prefix>,
    /// Owned if they are new.
    pub(super) pins: Cow<'a, Pins>,
}

impl Chosen<'_> {
    /// Whether the session's last render had another prefix.
    pub(super) fn differs_from_last(&self, session: &Session) -> bool {
        match (&session.prefix, &session.pins) {
            (Some(last), _) => !Arc::ptr_eq(last, &self.prefix) && last.text != self.prefix.text,
            // A version 1 session has only its pins to go by.
            (None, Some(last)) => last.texts != self.pins.texts,
            (None, None) => false,
        }
    }
}

/// Keeps the prefix that was sent where it can, and otherwise lays out a new one.
pub(super) fn choose<'a>(
    prompt: &Definition,
    session: &'a Session,
    transcript: &Transcript<'_>,
    values: &[Value<'_>],
) -> Result<Chosen<'a>, Error> {
    let basis = prompt.layout.basis(values, session.budget());
    let still_hold = |pins: &&Pins| {
        let is_current = !pins.renew && pins.agent.as_deref() == session.agent();
        transcript.continues(session.start) && (is_current || transcript.keeps_prefix)
    };
    let pinned = match (session.pins.as_ref().filter(still_hold), &session.prefix) {
        (Some(pins), Some(prefix)) if prefix.basis == basis || transcript.keeps_prefix => {
            return Ok(Chosen { prefix: prefix.clone(), pins: Cow::Borrowed(pins) });
        }
        // A version 1 session has pins, but not the prefix that they stood in.
        (Some(pins), None) => Some(pinned_values(prompt, pins)),
        _ => None,
    };
    let is_current = |value: &&Value<'_>| match value.section.placement {
        Placement::Prefix => true,
        Placement::Pinned => pinned.is_none(),
        Placement::Turn => false,
    };
    let mut shown: Vec<_> =
        values.iter().filter(is_current).chain(pinned.iter().flatten()).collect();
    shown.sort_by_key(|value| value.position);
    let laid_out = prompt.layout.lay_out(&shown, session.budget())?;

    shown.retain(|value| value.section.placement == Placement::Pinned);
    let tags =
        shown.iter().map(|value| (value.section.name.clone(), value.section.tag())).collect();
    let texts =
        shown.iter().map(|value| (value.name.to_string(), value.body.to_string())).collect();
    let prefix =
        Prefix { text: laid_out.text, shared: laid_out.shared, shed: laid_out.shed, tags, basis };
    let pins = Pins { agent: session.agent().map(str::to_owned), texts, renew: false };
    Ok(Chosen { prefix: Arc::new(prefix), pins: Cow::Owned(pins) })
}

fn pinned_values<'a>(prompt: &'a Definition, pins: &'a Pins) -> Vec<Value<'a>> {
    let sections = prompt.sections.iter().enumerate();
    let pinned = sections.filter(|(_, section)| section.placement == Placement::Pinned);
    let values = pinned.filter_map(|(position, section)| {
        let (name, body) = pins.texts.get_key_value(&section.name)?;
        Some(Value { position, section, name: name.into(), body: body.into() })
    });
    values.collect()
}
