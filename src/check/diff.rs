//! The first difference between two trees.

use crate::block::splice::only_adds;
use crate::check::shared::common_prefix;
use crate::check::tree::{Item, Node, Object, envelope_order, is_label};
use crate::wire::json::Json;

/// How far the later node may go beyond the earlier one.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Slack {
    None,
    /// It may have gained blocks, as on a retry across midnight.
    Blocks,
    /// It may also have grown at its end.
    Growth,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'n> {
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
    pub(super) place: Place<'n>,
    pub(super) before: Option<&'n Node<'n>>,
    pub(super) after: Option<&'n Node<'n>>,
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
    kept: usize,
}

pub(super) fn same(before: &Node<'_>, after: &Node<'_>) -> bool {
    Differ::default().nodes(Some(before), Some(after), Slack::None).is_ok()
}

impl Differ {
    pub(super) fn field<'n>(
        &mut self,
        key: &'n str,
        before: Option<&'n Node<'n>>,
        after: Option<&'n Node<'n>>,
        slack: Slack,
    ) -> Outcome<'n> {
        // Prose grows; an id that gains a digit is another id.
        let is_word = matches!(before, Some(Node::Text(_)))
            && !matches!(key, "text" | "output" | "error" | "context");
        let kept = self.kept;
        let outcome = self.nodes(before, after, if is_word { Slack::None } else { slack });
        if is_label(key) {
            self.kept = kept;
        }
        within(outcome, Step { place: Place::Key(key), before, after })
    }

    /// Compares lists. `slack` is asked for each position, and once more for what may follow.
    pub(super) fn items<'n>(
        &mut self,
        before: &'n [Item<'n>],
        mut after: impl Iterator<Item = &'n Item<'n>>,
        slack: impl Fn(usize) -> Slack,
    ) -> Outcome<'n> {
        let mut added = 0;
        for position in 0..=before.len() {
            let (old, slack) = (before.get(position), slack(position));
            if old.is_none() && slack == Slack::Growth {
                break;
            }
            let positions = (position, position + added);
            let mut compare = |new: Option<&'n Item<'n>>| {
                let place =
                    Place::Item { positions, index: new.or(old).and_then(|item| item.index) };
                let (before, after) = (old.map(|item| &item.node), new.map(|item| &item.node));
                within(self.nodes(before, after, slack), Step { place, before, after })
            };
            let mut new = after.next();
            let Err(difference) = compare(new) else { continue };
            loop {
                if slack == Slack::None || !new.is_some_and(|new| new.node.is_only_blocks()) {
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
        before: Option<&'n Node<'n>>,
        after: Option<&'n Node<'n>>,
        slack: Slack,
    ) -> Outcome<'n> {
        let mut kept = self.kept;
        match (before, after) {
            (None, None) => return Ok(()),
            (Some(old), Some(new)) if std::ptr::eq(old, new) => {
                self.kept += old.weight();
                return Ok(());
            }
            (Some(Node::Scalar(old)), Some(Node::Scalar(new))) if old == new => return Ok(()),
            (Some(Node::Text(old)), Some(Node::Text(new))) => {
                if old == new
                    || (slack == Slack::Growth && new.starts_with(&**old))
                    || (slack >= Slack::Blocks && only_adds(old, new))
                {
                    self.kept += old.len();
                    return Ok(());
                }
                kept += common_prefix(old, new);
            }
            (Some(Node::List(old)), Some(Node::List(new))) => {
                let is_end = |position| position + 1 >= old.len();
                return self.items(old, new.iter(), |at| {
                    if is_end(at) { slack } else { slack.min(Slack::Blocks) }
                });
            }
            (Some(Node::Object(old)), Some(Node::Object(new))) => {
                return self.objects(old, new, slack);
            }
            _ => {}
        }
        Err(Difference { steps: Vec::new(), kept })
    }

    fn objects<'n>(
        &mut self,
        old: &'n Object<'n>,
        new: &'n Object<'n>,
        slack: Slack,
    ) -> Outcome<'n> {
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
            let slack = if old.verbatim && !is_text { slack.min(Slack::Blocks) } else { slack };
            match (a, b) {
                (None, Some(Node::List(items))) | (Some(Node::List(items)), None)
                    if items.is_empty() && !old.verbatim => {}
                (None, Some(Node::List(_))) if slack == Slack::Growth => {}
                (None, Some(added)) if slack >= Slack::Blocks && added.is_only_blocks() => {}
                _ => self.field(key, a, b, slack)?,
            }
        }
    }
}

fn within<'n>(mut outcome: Outcome<'n>, step: Step<'n>) -> Outcome<'n> {
    if let Err(difference) = &mut outcome {
        difference.steps.push(step);
    }
    outcome
}
