//! A section's value, as the model will see it.

use std::borrow::Cow;

use crate::block::escape::{defuse, visible};
use crate::error::Error;
use crate::prompt::content::Content;
use crate::prompt::section::{Kind, Section};
use crate::prompt::source::{Origin, Scope};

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

    pub(super) fn ask(section: &'a Section, scope: &Scope<'a>) -> Result<Self, Error> {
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
