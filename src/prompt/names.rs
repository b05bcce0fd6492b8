//! Which block names are ours. Blocks with any other name are the user's own.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::block::{Tag, name};
use crate::prompt::Definition;
use crate::prompt::notices::{self, NOTICE};
use crate::prompt::section::Section;
use crate::prompt::session::Session;
use crate::prompt::told::ToldByName;
use crate::prompt::values::Value;

/// The names of the prompt's sections, of the sections that the session has told, of all their
/// items, and of notices.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) prompt: &'a Definition,
    pub(super) session: &'a Session,
}

impl<'a> Names<'a> {
    /// The tag of a name's blocks, if the name is ours.
    pub(super) fn tag(&self, name: &str) -> Option<Tag> {
        if notices::is_notice(name) {
            return Some(Tag::Context);
        }
        let section = name::split(name).0;
        let declared = self.prompt.positions.get(section).map(|&at| self.prompt.sections[at].tag());
        declared.or_else(|| self.session.told.get(section).copied())
    }

    /// The name of ours that a model would take `written` for: itself, or one whose section differs
    /// only in letter case.
    pub(super) fn meant_by(&self, written: &'a str) -> Option<Cow<'a, str>> {
        if self.tag(written).is_some() {
            return Some(written.into());
        }
        let section = name::split(written).0;
        let ours = self.prompt.positions.keys().chain(self.session.told.keys()).map(String::as_str);
        let meant = ours.chain([NOTICE]).find(|own| own.eq_ignore_ascii_case(section))?;
        let name = [meant, &written[section.len()..]].concat();
        self.tag(&name).map(|_| name.into())
    }

    /// Where a name's block goes in a turn. Names that no section declares go last.
    pub(super) fn position(&self, name: &str) -> usize {
        self.prompt.positions.get(name::split(name).0).copied().unwrap_or(self.last_position())
    }

    pub(super) fn last_position(&self) -> usize {
        self.prompt.sections.len()
    }

    /// The declared sections that have blocks, and that the session does not yet know as told.
    /// Items are not listed, so that forged ones cannot make a session grow.
    pub(super) fn newly_told(
        &self,
        present: &[Value<'_>],
        told: &ToldByName<'_>,
    ) -> BTreeMap<String, Tag> {
        let wrapped = present.iter().filter(|value| !value.is_bare()).map(|value| value.section);
        let mentioned =
            told.keys().filter_map(|name| self.prompt.sections.get(self.position(name)));
        let is_new =
            |section: &&Section| self.session.told.get(&section.name) != Some(&section.tag());
        wrapped
            .chain(mentioned)
            .filter(is_new)
            .map(|section| (section.name.clone(), section.tag()))
            .collect()
    }
}
