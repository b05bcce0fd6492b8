//! Laying out a prefix, and fitting it to a budget.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::digest::Digest;
use crate::error::Error;
use crate::prompt::section::{Placement, Section};
use crate::prompt::source::Origin;
use crate::prompt::values::Value;

pub(super) type Measure = Arc<dyn Fn(&str) -> usize + Send + Sync>;

/// What all of a prompt's prefixes have in common.
pub(super) struct Layout {
    separator: String,
    note: String,
    measure: Option<Measure>,
    /// Whether some section always needs the note.
    wraps_a_section: bool,
    /// The sections before this position make up the prefix's shared part.
    shared_end: usize,
    /// Covers the separator and the note.
    digest: Digest,
    /// For each section that has fixed text, its digest.
    fixed_digests: Vec<Option<Digest>>,
}

/// A prefix that is laid out.
pub(super) struct LaidOut {
    pub(super) text: String,
    /// The length of the part that all conversations share.
    pub(super) shared: usize,
    /// The optional sections that were left out, in the order in which they went.
    pub(super) shed: Vec<String>,
}

impl Layout {
    pub(super) fn new(
        sections: &[Section],
        separator: String,
        note: String,
        measure: Option<Measure>,
    ) -> Self {
        let note = if note.trim().is_empty() { String::new() } else { note };
        let varies =
            |section: &Section| section.placement != Placement::Turn && !section.is_common();
        let fixed_digest = |section: &Section| match &section.source.0 {
            Origin::Fixed(text) => Some(digest_of(section, &section.name, text)),
            _ => None,
        };
        Self {
            wraps_a_section: !sections.iter().all(|section| section.is_bare_as(&section.name)),
            shared_end: sections.iter().position(varies).unwrap_or(sections.len()),
            digest: Digest::of(&separator).then(&note),
            fixed_digests: sections.iter().map(fixed_digest).collect(),
            separator,
            note,
            measure,
        }
    }

    /// A digest of all that must reach the prefix as soon as it changes: the values of `Prefix`
    /// sections, the note, the separator and the budget.
    pub(super) fn basis(&self, values: &[Value<'_>], budget: Option<usize>) -> Digest {
        let start =
            budget.map_or(self.digest, |budget| self.digest.then((budget as u64).to_le_bytes()));
        let in_prefix = values.iter().filter(|value| value.section.placement == Placement::Prefix);
        in_prefix.fold(start, |basis, value| {
            let fixed = self.fixed_digests[value.position];
            basis.chain(fixed.unwrap_or_else(|| digest_of(value.section, &value.name, &value.body)))
        })
    }

    /// Joins `values`, less the fewest optional sections that must go for the rest to fit.
    pub(super) fn lay_out(
        &self,
        values: &[&Value<'_>],
        budget: Option<usize>,
    ) -> Result<LaidOut, Error> {
        let Some(budget) = budget else { return Ok(self.join(values.iter().copied())) };
        let rank = |value: &Value<'_>| Some((value.section.priority?, Reverse(value.position)));
        let mut queue: Vec<_> = values.iter().filter(|value| rank(value).is_some()).collect();
        queue.sort_by_key(|value| rank(value));
        queue.dedup_by_key(|value| value.position);

        let without = |count: usize| {
            let last_gone = queue[..count].last().and_then(|value| rank(value));
            self.join(
                values
                    .iter()
                    .copied()
                    .filter(|value| rank(value).is_none() || rank(value) > last_gone),
            )
        };
        let size_without = |count: usize| {
            let text = without(count).text;
            self.measure.as_ref().map_or(text.len(), |measure| measure(&text))
        };
        // Bisected, because a measure may be a tokenizer.
        let counts: Vec<_> = (0..=queue.len()).collect();
        let count = counts.partition_point(|&count| size_without(count) > budget);
        let Some(gone) = queue.get(..count) else {
            return Err(Error::OverBudget { needed: size_without(queue.len()), budget });
        };
        let shed = gone.iter().map(|value| value.section.name.clone()).collect();
        Ok(LaidOut { shed, ..without(count) })
    }

    fn join<'a>(&self, values: impl Iterator<Item = &'a Value<'a>>) -> LaidOut {
        let (shared, rest): (Vec<_>, Vec<_>) =
            values.partition(|value| value.position < self.shared_end);
        let needs_note = self.wraps_a_section || !rest.iter().all(|value| value.is_bare());
        let mut text = String::new();
        let push = |text: &mut String, piece: &str| {
            if !text.is_empty() && !piece.is_empty() {
                text.push_str(&self.separator);
            }
            text.push_str(piece);
        };
        let push_all = |text: &mut String, values: &[&Value<'_>]| {
            for value in values {
                if value.is_bare() {
                    push(text, &value.body);
                } else {
                    push(text, &value.section.tag().wrap(&value.name, &value.body));
                }
            }
        };
        push_all(&mut text, &shared);
        if needs_note {
            push(&mut text, &self.note);
        }
        let shared = text.len();
        push_all(&mut text, &rest);
        LaidOut { text, shared, shed: Vec::new() }
    }
}

/// Covers a value's text in the prefix, and its turn to be shed. A bare value's name is no part of it.
fn digest_of(section: &Section, name: &str, body: &str) -> Digest {
    let digest = if section.is_bare_as(name) {
        Digest::of(body)
    } else {
        Digest::of(&section.tag().wrap(name, body))
    };
    section.priority.map_or(digest, |priority| digest.then(priority.to_le_bytes()))
}
