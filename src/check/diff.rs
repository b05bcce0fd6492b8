//! The first difference between two trees.

use crate::block::splice::only_adds;
use crate::check::tree::{Item, Node, Object, envelope_order, is_label};
use crate::wire::json::Json;

/// How the later node may differ from the earlier one without that being a difference.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowed {
    /// It may have gained blocks, as on a retry across midnight.
    pub(super) new_blocks: bool,
    /// It may have grown at its end.
    pub(super) growth: bool,
}

impl Allowed {
    /// For a place that is not at the end.
    fn within(self) -> Self {
        Self { growth: false, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Location<'n> {
    Key(&'n str),
    /// The item's position in each list, and its index as written.
    Item {
        positions: (usize, usize),
        index: Option<u32>,
    },
}

/// One level on the way down to a difference.
#[derive(Clone, Copy)]
pub(super) struct Step<'n> {
    pub(super) location: Location<'n>,
    pub(super) before: Option<&'n Node>,
    pub(super) after: Option<&'n Node>,
}

impl<'n> Step<'n> {
    /// Both sides, if both are text.
    pub(super) fn texts(self) -> Option<(&'n str, &'n str)> {
        self.before?.text().zip(self.after?.text())
    }
}

pub(super) struct Difference<'n> {
    /// Innermost first.
    pub(super) steps: Vec<Step<'n>>,
    /// The weight of the earlier tree that precedes it.
    pub(super) kept: usize,
}

type Outcome<'n> = Result<(), Difference<'n>>;

/// Compares in the model's reading order, and stops at the first difference.
#[derive(Default)]
pub(super) struct Differ {
    /// The keys whose text is prose, which may grow. An id that gains a digit is another id.
    prose: &'static [&'static str],
    kept: usize,
}

pub(super) fn same(before: &Node, after: &Node) -> bool {
    Differ::default().nodes(Some(before), Some(after), Allowed::default()).is_ok()
}

impl Differ {
    pub(super) fn new(prose: &'static [&'static str]) -> Self {
        Self { prose, kept: 0 }
    }

    pub(super) fn field<'n>(
        &mut self,
        key: &'n str,
        before: Option<&'n Node>,
        after: Option<&'n Node>,
        allowed: Allowed,
    ) -> Outcome<'n> {
        let is_word = matches!(before, Some(Node::Text(_))) && !self.prose.contains(&key);
        let kept = self.kept;
        let outcome = self.nodes(before, after, if is_word { Allowed::default() } else { allowed });
        if is_label(key) {
            self.kept = kept;
        }
        below(outcome, Step { location: Location::Key(key), before, after })
    }

    /// Compares lists. `allowed` is asked for each position, and once more for what may follow.
    pub(super) fn items<'n>(
        &mut self,
        before: &'n [Item],
        after: &'n [Item],
        allowed: impl Fn(usize) -> Allowed,
    ) -> Outcome<'n> {
        let (mut after, mut added) = (after.iter(), 0);
        for position in 0..=before.len() {
            let (old, allowed) = (before.get(position), allowed(position));
            if old.is_none() && allowed.growth {
                break;
            }
            let positions = (position, position + added);
            let mut compare = |new: Option<&'n Item>| {
                let location =
                    Location::Item { positions, index: new.or(old).and_then(|item| item.index) };
                let (before, after) = (old.map(|item| &item.node), new.map(|item| &item.node));
                below(self.nodes(before, after, allowed), Step { location, before, after })
            };
            let mut new = after.next();
            let Err(difference) = compare(new) else { continue };
            loop {
                if !allowed.new_blocks || !new.is_some_and(|new| new.node.is_only_blocks()) {
                    return Err(difference);
                }
                (new, added) = (after.next(), added + 1);
                if compare(new).is_ok() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn nodes<'n>(
        &mut self,
        before: Option<&'n Node>,
        after: Option<&'n Node>,
        allowed: Allowed,
    ) -> Outcome<'n> {
        let mut kept = self.kept;
        match (before, after) {
            (None, None) => return Ok(()),
            (Some(Node::Scalar(old)), Some(Node::Scalar(new))) if old == new => return Ok(()),
            (Some(Node::Text(old)), Some(Node::Text(new))) => {
                if old == new
                    || (allowed.growth && new.starts_with(old))
                    || (allowed.new_blocks && only_adds(old, new))
                {
                    self.kept += old.len();
                    return Ok(());
                }
                kept += common_prefix(old, new);
            }
            (Some(Node::List(old)), Some(Node::List(new))) => {
                let is_end = |position| position + 1 >= old.len();
                return self.items(
                    old,
                    new,
                    |at| {
                        if is_end(at) { allowed } else { allowed.within() }
                    },
                );
            }
            (Some(Node::Object(old)), Some(Node::Object(new))) => {
                return self.objects(old, new, allowed);
            }
            _ => {}
        }
        Err(Difference { steps: Vec::new(), kept })
    }

    fn objects<'n>(&mut self, old: &'n Object, new: &'n Object, allowed: Allowed) -> Outcome<'n> {
        let (mut before, mut after) = (old.fields.iter().peekable(), new.fields.iter().peekable());
        loop {
            let gained = after.len() > before.len();
            // The next field of both sides, or the one that the other side lacks.
            let (key, take_old, take_new) = match (before.peek(), after.peek()) {
                (None, None) => return Ok(()),
                (Some((a, _)), Some((b, _))) if a == b => (a, true, true),
                (Some((a, _)), Some((b, _))) if !old.verbatim && envelope_order(b, a).is_lt() => {
                    (b, false, true)
                }
                (Some(_), Some((b, _))) if old.verbatim && gained => (b, false, true),
                (Some((a, _)), _) => (a, true, false),
                (None, Some((b, _))) => (b, false, true),
            };
            let a = before.next_if(|_| take_old).map(|field| &field.1);
            let b = after.next_if(|_| take_new).map(|field| &field.1);
            // Free-form data has no end to grow at, though a text in it has.
            let is_text = matches!(a, Some(Node::Text(_)));
            let allowed = if old.verbatim && !is_text { allowed.within() } else { allowed };
            match (a, b) {
                (None, Some(Node::List(_))) if allowed.growth && !old.verbatim => {}
                (None, Some(added)) if allowed.new_blocks && added.is_only_blocks() => {}
                _ => self.field(key, a, b, allowed)?,
            }
        }
    }
}

/// Notes that a difference lies below `step`.
fn below<'n>(mut outcome: Outcome<'n>, step: Step<'n>) -> Outcome<'n> {
    if let Err(difference) = &mut outcome {
        difference.steps.push(step);
    }
    outcome
}

/// The length of the longest run of whole characters with which both texts start.
pub(super) fn common_prefix(a: &str, b: &str) -> usize {
    let bytes = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    (0..=bytes).rfind(|&at| a.is_char_boundary(at)).unwrap_or(0)
}
