//! Laying out the prefix, and fitting it to a budget.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::error::Error;
use crate::prompt::section::{Placement, Section};
use crate::prompt::slot::Slot;
use crate::prompt::source::Origin;

pub(super) type Measure = Arc<dyn Fn(&str) -> usize + Send + Sync>;

/// A prefix: the shared part, then the rest.
#[derive(Clone, Debug, Default)]
pub(super) struct Prefix {
    pub(super) text: Arc<String>,
    pub(super) shared: usize,
}

/// What every render's prefix has in common.
pub(super) struct Layout {
    separator: String,
    note: String,
    measure: Option<Measure>,
    /// The sections before this index that are in the prefix make up its shared part.
    shared_end: usize,
    /// Those before this one are not pinned either, so they are joined once, as `head`.
    head_end: usize,
    head: String,
    /// The prefix of a render that has nothing to add to the head and the note.
    plain: Prefix,
}

impl Layout {
    pub(super) fn new(
        sections: &[Section],
        separator: String,
        note: String,
        measure: Option<Measure>,
    ) -> Self {
        let run_end = |belongs: fn(&Section) -> bool| {
            let ends =
                |section: &Section| section.placement != Placement::Turn && !belongs(section);
            sections.iter().position(ends).unwrap_or(sections.len())
        };
        let shared_end = run_end(Section::is_common);
        let head_end = run_end(|s| s.is_common() && s.placement == Placement::Prefix);
        let head = (sections[..head_end].iter())
            .filter(|section| section.placement == Placement::Prefix)
            .filter_map(|section| match &section.source.0 {
                Origin::Fixed(text) if !text.is_empty() => Some(pieces(section, text).concat()),
                _ => None,
            });
        let head = head.collect::<Vec<_>>().join(&separator);
        let plain = Prefix::default();
        let mut layout = Self { separator, note, measure, shared_end, head_end, head, plain };
        layout.plain = layout.join(&std::iter::empty());
        layout
    }

    /// Whether the section's text is in the head, so that a render need not visit it.
    pub(super) fn in_head(&self, index: usize, section: &Section) -> bool {
        index < self.head_end && section.placement == Placement::Prefix
    }

    pub(super) fn prefix(&self, slots: &[Slot<'_>]) -> Prefix {
        let parts = self.parts(slots.iter());
        if parts.clone().next().is_none() { self.plain.clone() } else { self.join(&parts) }
    }

    /// Sheds as few optional slots as will do, and returns their names in the order shed.
    pub(super) fn fit(&self, slots: &mut [Slot<'_>], budget: usize) -> Result<Vec<String>, Error> {
        let rank = |slot: &Slot<'_>| Some((slot.section.priority?, Reverse(slot.index)));
        let mut queue = Vec::with_capacity(slots.len());
        queue.extend(slots.iter().enumerate().filter_map(|(at, slot)| {
            let part = Part { slot, body: slot.in_prefix()? };
            Some((rank(slot)?, at, part.len() + self.separator.len()))
        }));
        queue.sort_unstable_by_key(|&(rank, ..)| rank);

        let bytes = self.length(self.parts(slots.iter()));
        let size_without = |gone: usize| match &self.measure {
            None => bytes.saturating_sub(queue[..gone].iter().map(|&(.., bytes)| bytes).sum()),
            Some(measure) => {
                let last = queue[..gone].last().map(|&(rank, ..)| rank);
                let kept = slots.iter().filter(|slot| rank(slot).is_none() || rank(slot) > last);
                measure(&self.join(&self.parts(kept)).text)
            }
        };
        if size_without(0) <= budget {
            return Ok(Vec::new());
        }
        // Bisected, because a measure may be a tokenizer.
        let counts: Vec<_> = (1..=queue.len()).collect();
        let Some(&gone) = counts.get(counts.partition_point(|&n| size_without(n) > budget)) else {
            return Err(Error::OverBudget { needed: size_without(queue.len()), budget });
        };
        let names = queue[..gone].iter().map(|&(_, at, _)| {
            slots[at].shed();
            slots[at].section.name.clone()
        });
        Ok(names.collect())
    }

    /// The slots' texts beyond the head.
    fn parts<'a>(
        &self,
        slots: impl Iterator<Item = &'a Slot<'a>> + Clone,
    ) -> impl Iterator<Item = Part<'a>> + Clone {
        (slots.filter(|slot| slot.index >= self.head_end))
            .filter_map(|slot| Some(Part { slot, body: slot.in_prefix()? }))
    }

    fn length<'a>(&self, parts: impl Iterator<Item = Part<'a>>) -> usize {
        let own = [self.head.len(), self.note.len()].into_iter().filter(|&length| length > 0);
        let parts = parts.map(Part::len);
        let joined: usize = own.chain(parts).map(|length| length + self.separator.len()).sum();
        joined.saturating_sub(self.separator.len())
    }

    fn join<'a>(&self, parts: &(impl Iterator<Item = Part<'a>> + Clone)) -> Prefix {
        let mut text = String::with_capacity(self.length(parts.clone()));
        let push = |text: &mut String, pieces: &[&str]| {
            if !text.is_empty() {
                text.push_str(&self.separator);
            }
            text.extend(pieces.iter().copied().filter(|piece| !piece.is_empty()));
        };
        let mut parts = parts.clone().peekable();
        text.push_str(&self.head);
        while let Some(part) = parts.next_if(|part| part.slot.index < self.shared_end) {
            push(&mut text, &part.pieces());
        }
        if !self.note.is_empty() {
            push(&mut text, &[&self.note]);
        }
        let shared = text.len();
        for part in parts {
            push(&mut text, &part.pieces());
        }
        Prefix { text: Arc::new(text), shared }
    }
}

/// A slot that has text in the prefix.
#[derive(Clone, Copy)]
struct Part<'a> {
    slot: &'a Slot<'a>,
    body: &'a str,
}

impl<'a> Part<'a> {
    fn len(self) -> usize {
        self.pieces().iter().map(|piece| piece.len()).sum()
    }

    fn pieces(self) -> [&'a str; 5] {
        pieces(self.slot.section, self.body)
    }
}

fn pieces<'a>(section: &'a Section, body: &'a str) -> [&'a str; 5] {
    if section.is_bare() { [body, "", "", "", ""] } else { section.tag().wrap(&section.name, body) }
}
