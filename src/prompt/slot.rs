//! One section during one render: its value, and the one rule for whether that is new.

use std::borrow::Cow;

use crate::block::escape::{defuse, visible};
use crate::block::syntax::{Block, same_text};
use crate::error::Error;
use crate::prompt::content::Content;
use crate::prompt::section::{Kind, Placement, Section};
use crate::prompt::session::Pins;
use crate::prompt::source::{Origin, Scope};

const RETRACTED: &str = "(no longer applies)";
const RESTORED: &str = "(as in the system prompt)";
const LARGEST: usize = 16 << 20;

/// A [`Content`] as the model will see it.
pub(super) enum Value<'a> {
    Text(Cow<'a, str>),
    Absent,
    Unavailable,
}

impl<'a> Value<'a> {
    /// Cuts and escapes a source's text.
    pub(super) fn prepare(section: &Section, mut text: Cow<'a, str>) -> Result<Self, Error> {
        if text.len() > LARGEST {
            return Err(Error::TooLarge { name: section.name.clone(), bytes: text.len() });
        }
        if section.kind != Kind::Instructions {
            text = visible(text);
        }
        if text.trim_start().is_empty() {
            return match section.kind {
                Kind::Date => Err(section.invalid("is blank; return the date from date_with")),
                _ => Ok(Self::Absent),
            };
        }
        if let Some(limit) = section.max_bytes.filter(|&limit| limit < text.len()) {
            let kept = (0..=limit).rev().find_map(|end| text.get(..end)).unwrap_or_default();
            let line_end = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
            text = [kept, line_end, "[cut]"].concat().into();
        }
        // Bare text has no block to break out of, and authors use tags like ours in it.
        Ok(Self::Text(if section.is_bare() { text } else { defuse(text) }))
    }

    fn ask(section: &'a Section, scope: &Scope<'a>) -> Result<Self, Error> {
        let agent = scope.agent();
        if (section.agents.as_ref()).is_some_and(|all| !all.iter().any(|a| agent == Some(a))) {
            return Ok(Self::Absent);
        }
        match &section.source.0 {
            // Prepared once, by `build`.
            Origin::Fixed(text) if text.is_empty() => Ok(Self::Absent),
            Origin::Fixed(text) => Ok(Self::Text(text.into())),
            Origin::Date(style) => Ok(Self::Text(style.spell(scope.now).into())),
            Origin::Session => match scope.session.values.get(&section.name) {
                Some(Some(text)) => Self::prepare(section, text.into()),
                Some(None) => Ok(Self::Absent),
                None => Ok(Self::Unavailable),
            },
            Origin::Provider(provider) => match provider.provide(scope) {
                Content::Text(text) => Self::prepare(section, text.into()),
                Content::Absent => Ok(Self::Absent),
                Content::Unavailable => Ok(Self::Unavailable),
            },
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Absent | Self::Unavailable => None,
        }
    }
}

pub(super) struct Slot<'a> {
    /// The section's place in the declaration.
    pub(super) index: usize,
    pub(super) section: &'a Section,
    pub(super) value: Value<'a>,
    /// Where the prefix's text comes from.
    shown: Shown<'a>,
}

enum Shown<'a> {
    Nothing,
    Value,
    Pin(&'a str),
}

impl<'a> Slot<'a> {
    /// Asks the section's source. `pins` are those of the session's current agent.
    pub(super) fn new(
        index: usize,
        section: &'a Section,
        scope: &Scope<'a>,
        pins: Option<&'a Pins>,
    ) -> Result<Self, Error> {
        let value = Value::ask(section, scope)?;
        let shown = match (section.placement, pins) {
            (Placement::Turn, _) => Shown::Nothing,
            (Placement::Pinned, Some(pins))
                if !pins.renew || matches!(value, Value::Unavailable) =>
            {
                (pins.texts.get(&section.name)).map_or(Shown::Nothing, |pin| Shown::Pin(pin))
            }
            (Placement::Pinned | Placement::Prefix, _) => Shown::Value,
        };
        Ok(Self { index, section, value, shown })
    }

    /// Its body in the prefix.
    pub(super) fn in_prefix(&self) -> Option<&str> {
        match self.shown {
            Shown::Nothing => None,
            Shown::Value => self.value.text(),
            Shown::Pin(pin) => Some(pin),
        }
    }

    pub(super) fn shed(&mut self) {
        (self.value, self.shown) = (Value::Absent, Shown::Nothing);
    }

    /// The body of the block to add, if the value differs from what was told: the `latest` block
    /// of its name, else its text in the prefix.
    pub(super) fn news(&self, latest: Option<&Block<'_>>) -> Result<Option<Cow<'_, str>>, Error> {
        let (section, tag) = (self.section, self.section.tag());
        let restorable = section.is_bare() && section.kind == Kind::Instructions;
        let latest = latest.filter(|block| !(restorable && block.says(tag, RESTORED)));
        let told = match latest {
            Some(block) => Some((block.tag, block.body)),
            None => self.in_prefix().map(|text| (tag, text)),
        };
        let body = match &self.value {
            Value::Text(_) if latest.is_none() && matches!(self.shown, Shown::Value) => {
                return Ok(None);
            }
            // Bare text was not escaped, and this time it is wrapped.
            Value::Text(text) if section.is_bare() => defuse(text.as_ref().into()),
            Value::Text(text) => text.as_ref().into(),
            Value::Absent if told.is_none() => return Ok(None),
            Value::Absent => RETRACTED.into(),
            Value::Unavailable => {
                let required = section.kind == Kind::Instructions && section.priority.is_none();
                if required && told.is_none_or(|(_, body)| body == RETRACTED) {
                    return Err(Error::Unavailable { name: section.name.clone() });
                }
                return Ok(None);
            }
        };
        if told.is_some_and(|(told_tag, told)| told_tag == tag && same_text(told, &body)) {
            return Ok(None);
        }
        Ok(Some(if restorable && self.in_prefix().is_some() { RESTORED.into() } else { body }))
    }
}
