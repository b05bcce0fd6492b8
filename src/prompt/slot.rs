//! One section during one render: its value, and the one rule for whether that is new.

use std::borrow::Cow;

use crate::block::escape::{defuse, visible};
use crate::block::syntax::{Block, unix_lines};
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
        // These never stand in a block, and authors use tags like ours in them.
        Ok(Self::Text(if section.is_bare_instructions() { text } else { defuse(text) }))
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
    shown: Shown<'a>,
    /// What the latest block of its name says, unless the prefix has the last word.
    latest: Option<Told>,
    /// The value as it is compared, made once however many blocks it meets.
    plain: Option<String>,
}

/// What the prefix holds.
#[derive(Clone, Copy)]
enum Shown<'a> {
    Nothing,
    Value,
    Pin(&'a str),
}

/// What the model was told, compared with the value.
#[derive(Clone, Copy)]
enum Told {
    Nothing,
    Value,
    Other,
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
        Ok(Self { index, section, value, shown, latest: None, plain: None })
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

    /// Takes in the history's next block of this name.
    pub(super) fn hear(&mut self, block: &Block<'_>) {
        self.latest = if block.tag != self.section.tag() {
            Some(Told::Other)
        } else if self.value_is(block.body) {
            Some(Told::Value)
        } else if block.body == RESTORED && self.section.is_bare_instructions() {
            None
        } else if block.body == RETRACTED {
            Some(Told::Nothing)
        } else {
            Some(Told::Other)
        };
    }

    /// The body of the block to add, if the value differs from what was told: the latest block of
    /// its name, else its text in the prefix.
    pub(super) fn news(&mut self) -> Result<Option<&str>, Error> {
        let told = match (self.latest, self.shown, self.in_prefix().is_some()) {
            (Some(told), ..) => told,
            (None, _, false) => Told::Nothing,
            (None, Shown::Pin(pin), _) if !self.value_is(pin.trim()) => Told::Other,
            (None, ..) => Told::Value,
        };
        let section = self.section;
        let required = section.kind == Kind::Instructions && section.priority.is_none();
        Ok(match (&self.value, told) {
            (Value::Unavailable, Told::Nothing) if required => {
                return Err(Error::Unavailable { name: section.name.clone() });
            }
            (Value::Unavailable, _) | (Value::Absent, Told::Nothing) | (_, Told::Value) => None,
            (Value::Absent, _) => Some(RETRACTED),
            (Value::Text(_), _) if section.is_bare_instructions() => Some(RESTORED),
            (Value::Text(text), _) => Some(text),
        })
    }

    fn value_is(&mut self, body: &str) -> bool {
        self.value.text().is_some_and(|text| {
            let plain = || unix_lines(text.trim()).into_owned();
            // The length keeps a flood of blocks from trimming a padded value again and again.
            (text.len() < body.len() + 64 && body == text.trim())
                || unix_lines(body) == *self.plain.get_or_insert_with(plain)
        })
    }
}
