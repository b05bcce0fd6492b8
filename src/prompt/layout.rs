//! Laying out the prefix, and fitting it to a budget.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::error::Error;
use crate::prompt::section::{Placement, Section};

pub(super) type Measure = Arc<dyn Fn(&str) -> usize + Send + Sync>;

/// A prefix: the shared part, then the rest.
#[derive(Clone, Debug)]
pub(super) struct Prefix {
    pub(super) text: String,
    pub(super) shared: usize,
}

/// What every render's prefix has in common.
pub(super) struct Layout {
    separator: String,
    note: String,
    measure: Option<Measure>,
    /// The sections before this index that are in the prefix make up its shared part.
    shared_end: usize,
}

/// A section's text in the prefix.
pub(super) struct Piece<'a> {
    pub(super) index: usize,
    pub(super) section: &'a Section,
    pub(super) body: &'a str,
}

impl Layout {
    pub(super) fn new(
        sections: &[Section],
        separator: String,
        note: String,
        measure: Option<Measure>,
    ) -> Self {
        let varies =
            |section: &Section| section.placement != Placement::Turn && !section.is_common();
        let shared_end = sections.iter().position(varies).unwrap_or(sections.len());
        Self { separator, note, measure, shared_end }
    }

    /// The fewest optional sections that must go for the rest to fit, in the order in which they go.
    pub(super) fn shed(&self, pieces: &[Piece<'_>], budget: usize) -> Result<Vec<String>, Error> {
        let rank = |piece: &Piece<'_>| Some((piece.section.priority?, Reverse(piece.index)));
        let mut queue: Vec<_> = pieces.iter().filter(|piece| rank(piece).is_some()).collect();
        queue.sort_by_key(|piece| rank(piece));
        let size_without = |count: usize| {
            let last_gone = queue[..count].last().and_then(|piece| rank(piece));
            let kept =
                pieces.iter().filter(|piece| rank(piece).is_none() || rank(piece) > last_gone);
            let text = self.join(kept).text;
            self.measure.as_ref().map_or(text.len(), |measure| measure(&text))
        };
        // Bisected, because a measure may be a tokenizer.
        let counts = Vec::from_iter(0..=queue.len());
        match queue.get(..counts.partition_point(|&count| size_without(count) > budget)) {
            Some(gone) => Ok(gone.iter().map(|piece| piece.section.name.clone()).collect()),
            None => Err(Error::OverBudget { needed: size_without(queue.len()), budget }),
        }
    }

    pub(super) fn join<'a>(&self, pieces: impl Iterator<Item = &'a Piece<'a>>) -> Prefix {
        let text = |piece: &Piece<'_>| match piece.section {
            section if section.is_bare() => piece.body.to_owned(),
            section => section.tag().wrap(&section.name, piece.body),
        };
        let (shared, rest): (Vec<_>, Vec<_>) =
            pieces.partition(|piece| piece.index < self.shared_end);
        let mut texts: Vec<_> = shared.into_iter().map(text).collect();
        texts.extend(Some(self.note.clone()).filter(|note| !note.is_empty()));
        let shared = texts.join(&self.separator).len();
        texts.extend(rest.into_iter().map(text));
        Prefix { text: texts.join(&self.separator), shared }
    }
}
