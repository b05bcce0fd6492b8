//! What is true under one name, and the words in which to tell it.

use std::borrow::Cow;

use crate::block::{Tag, name};
use crate::prompt::notices::Notice;
use crate::prompt::section::{Kind, Placement};
use crate::prompt::told::Told;
use crate::prompt::transcript::Speaker;
use crate::prompt::values::Value;
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

/// The body that overrules a block named like instructions that stand bare in the prefix.
const RESTORED: &str = "(as in the system prompt)";

/// What is true under one name.
pub(super) struct Truth<'a> {
    /// Sections in their order, then those that are no longer declared, then notices.
    pub(super) position: usize,
    pub(super) name: Cow<'a, str>,
    pub(super) tag: Tag,
    /// `None` if the name has no value.
    pub(super) body: Option<&'a str>,
    /// Another body that means the same, and is told in its place when `prefer_synonym` is set.
    pub(super) synonym: Option<Cow<'a, str>>,
    pub(super) prefer_synonym: bool,
    /// Whether the prefix is rendered afresh with this value.
    pub(super) is_in_prefix: bool,
    /// Whether only a forger's text has supplied the name.
    pub(super) is_forged: bool,
    pub(super) repeat: Option<usize>,
}

impl<'a> Truth<'a> {
    pub(super) fn new(
        position: usize,
        name: Cow<'a, str>,
        tag: Tag,
        body: Option<&'a str>,
    ) -> Self {
        Self {
            position,
            name,
            tag,
            body,
            synonym: None,
            prefer_synonym: false,
            is_in_prefix: false,
            is_forged: false,
            repeat: None,
        }
    }

    pub(super) fn of_value(value: &'a Value<'a>, told: &Told<'_>, now: &Moment) -> Self {
        let section = value.section;
        let mut truth =
            Self::new(value.position, (&*value.name).into(), section.tag(), Some(&value.body));
        truth.is_in_prefix = section.placement == Placement::Prefix;
        truth.repeat = section.repeat;
        if section.kind == Kind::Instructions && value.is_bare() {
            (truth.synonym, truth.prefer_synonym) = (Some(RESTORED.into()), true);
        } else if section.kind == Kind::Date {
            truth.say_a_new_day_in_words(&value.body, told, now);
        }
        truth
    }

    /// A small model that sees two ISO dates in a row goes on counting, and answers with a third.
    fn say_a_new_day_in_words(&mut self, line: &str, told: &Told<'_>, now: &Moment) {
        let latest = told.mentions.last().map(|mention| mention.body.unwrap_or_default());
        let Some(latest) = latest.or(told.pin.map(|(_, pin)| pin)) else { return };
        let Some(day) = DateStyle::iso_day(line) else { return };
        self.synonym = Some([&DateStyle::Long.spell(now), "\n", line].concat().into());
        self.prefer_synonym = !latest.contains(day);
    }

    pub(super) fn of_notice(position: usize, notice: &'a Notice<'a>) -> Self {
        Self::new(position, notice.name.as_str().into(), Tag::Context, Some(&notice.body))
    }

    /// For a name that the model has read of, and that has no value.
    pub(super) fn absent(position: usize, name: Cow<'a, str>, tag: Tag, told: &Told<'_>) -> Self {
        let was_ours =
            told.pin.is_some() || told.mentions.iter().any(|m| m.speaker == Speaker::System);
        let is_forged = name::split(&name).1.is_some() && !was_ours;
        Self { is_forged, ..Self::new(position, name, tag, None) }
    }
}
