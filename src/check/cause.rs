//! Naming what kind of change a difference is.

use std::collections::BTreeMap;
use std::fmt;

use crate::block::splice::strip;
use crate::block::syntax::blocks;
use crate::check::dates::in_timestamp;
use crate::check::diff::{Place, Step, same};
use crate::check::parse::parse;
use crate::check::shared::common_prefix;
use crate::check::tree::{Item, Node, is_label};
use crate::wire::json::Json;
use crate::wire::shape::Field;

/// The kind of change that broke a prefix: the first of these that fits.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Cause {
    /// The model, or a setting that the provider's cache depends on.
    Settings,
    /// The same tools, or the same keys of a schema or a call's input, in another order.
    Order,
    /// Any other change in the tools.
    Tools,
    /// A block that was sent is no longer there. One that went with its message is
    /// [`Truncated`](Self::Truncated), and one that was reworded is a change of its text.
    BlockDropped,
    /// A change inside a date, a weekday or a time of day.
    Timestamp,
    /// Messages were removed.
    Truncated,
    /// Anything else.
    Text,
}

impl Cause {
    pub(super) fn remedy(self) -> &'static str {
        match self {
            Self::Settings => "keep the model and its settings for the whole conversation",
            Self::Order => "sort the tools, and serialize maps in a fixed order",
            Self::Tools => "declare every tool from the start, and leave them as they are",
            Self::BlockDropped => "keep blocks in the stored history; strip only what you display",
            Self::Timestamp => "tell it in a turn block (Placement::Turn)",
            Self::Truncated => "compact rarely and in large steps, not a little on every turn",
            Self::Text => "leave sent text as it is, and tell what changed in a turn block",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Settings => "the model or a setting changed",
            Self::Order => "the order changed",
            Self::Tools => "the tools changed",
            Self::BlockDropped => "a block was dropped",
            Self::Timestamp => "a date or time changed",
            Self::Truncated => "messages were removed",
            Self::Text => "the text changed",
        })
    }
}

pub(super) struct Diagnosis<'n> {
    pub(super) cause: Cause,
    /// The way down to the place that is worth showing, outermost first.
    pub(super) steps: &'n [Step<'n>],
    pub(super) block: Option<&'n str>,
}

/// `steps` lead from a field of the body to a difference. Where that field is the messages,
/// `rest` is both lists from the message that differs.
pub(super) fn diagnose<'n>(
    field: Field,
    steps: &'n [Step<'n>],
    rest: (&[Item<'_>], &[&Item<'_>]),
) -> Diagnosis<'n> {
    let leaf = steps[steps.len() - 1];
    let texts = leaf.texts();
    let at = texts.map_or(0, |(old, new)| common_prefix(old, new));
    let block = texts.and_then(|(old, _)| blocks(old).find(|block| block.span.contains(&at)));
    let whole = |cause| Diagnosis { cause, steps, block: block.as_ref().map(|block| block.name) };
    let down_to = |depth: usize, cause| Diagnosis { cause, steps: &steps[..=depth], block: None };

    if !field.is_prompt() {
        return whole(Cause::Settings);
    }
    // The message, or the field, that holds the difference.
    let depth = usize::from(field == Field::Messages);
    let holder = steps[depth];
    let shifted = field == Field::Messages && is_shifted(rest);
    // A shorter list may be a summary, unless the system prompt changed first.
    let in_system =
        matches!(holder.before.and_then(|m| m.text_at("role")), Some("system" | "developer"));
    let shorter = rest.1.len() < rest.0.len() && !in_system;
    if let Some(depth) = reordered(field, steps).filter(|_| !shifted) {
        return down_to(depth, Cause::Order);
    }
    if field == Field::Tools {
        return whole(Cause::Tools);
    }
    let other_words = |said: String| !said.is_empty() && said != words(holder.after);
    let words_went = (shifted || shorter) && other_words(words(holder.before));
    if let Some(name) = dropped(holder).filter(|_| !words_went) {
        let at_label = matches!(leaf.place, Place::Key(key) if is_label(key));
        let shown = down_to(steps.len() - 1 - usize::from(at_label), Cause::BlockDropped);
        return Diagnosis { block: Some(name), ..shown };
    }
    if !shifted && texts.is_some_and(|(old, new)| in_timestamp(old, at) && in_timestamp(new, at)) {
        return whole(Cause::Timestamp);
    }
    if shifted || shorter { down_to(depth, Cause::Truncated) } else { whole(Cause::Text) }
}

/// Whether the later messages carry on from further down the earlier ones.
fn is_shifted((before, after): (&[Item<'_>], &[&Item<'_>])) -> bool {
    // One equal message proves little, where many say "ok".
    let line_up = |before: &[Item<'_>], after: &[&Item<'_>]| {
        let agree = |(i, old): (usize, &Item<'_>)| {
            after.get(i).is_some_and(|new| same(&old.node, &new.node))
        };
        before.iter().enumerate().take(3).all(agree)
    };
    after.is_empty()
        || (!line_up(&before[1..], &after[1..])
            && (1..before.len()).any(|i| line_up(&before[i..], after)))
}

/// The depth at which the same things stand in another order.
fn reordered(field: Field, steps: &[Step<'_>]) -> Option<usize> {
    fn sorted(parts: impl Iterator<Item = String>) -> Vec<String> {
        let mut parts: Vec<_> = parts.collect();
        parts.sort_unstable();
        parts
    }
    let is_verbatim = |node: Option<&Node<'_>>| matches!(node, Some(Node::Object(o)) if o.verbatim);
    if field == Field::Tools {
        let envelope = steps.windows(2).take_while(|pair| !is_verbatim(pair[0].before));
        for (depth, pair) in envelope.enumerate() {
            let all = |list: Option<&Node<'_>>| Some(sorted(list?.items()?.map(|n| n.json(true))));
            let this = |item: Option<&Node<'_>>| item.map(|node| node.json(true));
            let tools = all(pair[0].before);
            if tools.is_some()
                && tools == all(pair[0].after)
                && this(pair[1].before) != this(pair[1].after)
            {
                return Some(depth + 1);
            }
        }
    }
    let [.., parent, leaf] = steps else { return None };
    match (leaf.place, leaf.before, leaf.after, parent.before, parent.after) {
        // OpenAI sends a call's input as JSON in a string.
        (Place::Key("arguments"), Some(Node::Text(old)), Some(Node::Text(new)), ..) => {
            let (old, new) = (parse(old, None).ok()?, parse(new, None).ok()?);
            (!same(&old, &new) && old.json(true) == new.json(true)).then_some(steps.len() - 1)
        }
        (_, None, ..) | (_, _, None, ..) => {
            let keys = |node: Option<&Node<'_>>| match node? {
                Node::Object(o) => Some(sorted(o.fields.iter().map(|field| field.0.to_string()))),
                _ => None,
            };
            (keys(parent.before)? == keys(parent.after)?).then_some(steps.len() - 2)
        }
        _ => None,
    }
}

/// All the text of a node that is not in a block.
fn words(node: Option<&Node<'_>>) -> String {
    let mut words = String::new();
    if let Some(node) = node {
        node.each_text(&mut |text| words.push_str(&strip(text, |_| true)));
    }
    words
}

/// The first name of which `holder` has fewer blocks than it had.
fn dropped(holder: Step<'_>) -> Option<&str> {
    fn names<'n>(node: Option<&'n Node<'n>>) -> Vec<&'n str> {
        let mut names = Vec::new();
        if let Some(node) = node {
            node.each_text(&mut |text| names.extend(blocks(text).map(|block| block.name)));
        }
        names
    }
    let mut left = BTreeMap::<_, usize>::new();
    for name in names(holder.after) {
        *left.entry(name).or_default() += 1;
    }
    names(holder.before).into_iter().find(|name| match left.get_mut(name) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    })
}
