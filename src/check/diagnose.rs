//! Naming what kind of change a difference is.

use std::collections::BTreeMap;

use crate::block::find::blocks;
use crate::block::splice::strip;
use crate::check::cause::Cause;
use crate::check::dates::in_timestamp;
use crate::check::diff::{Location, Step, common_prefix, same};
use crate::check::parse::parse;
use crate::check::tree::{Item, Node, is_label};
use crate::digest::Digest;
use crate::wire::json::Json;
use crate::wire::shape::{Field, Role, Shape};

pub(super) struct Diagnosis<'n> {
    pub(super) cause: Cause,
    /// The way down to the place that is worth showing, outermost first.
    pub(super) steps: &'n [Step<'n>],
    pub(super) block: Option<&'n str>,
}

/// `steps` lead from a field of the body to a difference. Where that field is the messages,
/// `rest` is both lists from the message that differs.
pub(super) fn diagnose<'n>(
    shape: &Shape,
    field: Field,
    steps: &'n [Step<'n>],
    rest: (&[Item], &[Item]),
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
    let in_system = holder.before.and_then(|message| shape.role(message)) == Some(Role::System);
    let shorter = rest.1.len() < rest.0.len() && !in_system;
    if let Some(depth) = reordered(field, steps).filter(|_| !shifted) {
        return down_to(depth, Cause::Order);
    }
    if is_tools(field) {
        return whole(Cause::Tools);
    }
    let other_words = |said: String| !said.is_empty() && said != words(holder.after);
    let lost_its_words = (shifted || shorter) && other_words(words(holder.before));
    if let Some(name) = dropped(holder).filter(|_| !lost_its_words) {
        let at_label = matches!(leaf.location, Location::Key(key) if is_label(key));
        let shown = down_to(steps.len() - 1 - usize::from(at_label), Cause::BlockDropped);
        return Diagnosis { block: Some(name), ..shown };
    }
    if !shifted && texts.is_some_and(|(old, new)| in_timestamp(old, at) && in_timestamp(new, at)) {
        return whole(Cause::Timestamp);
    }
    if shifted || shorter { down_to(depth, Cause::Truncated) } else { whole(Cause::Text) }
}

/// Whether the later messages carry on from further down the earlier ones.
fn is_shifted((before, after): (&[Item], &[Item])) -> bool {
    // One equal message proves little, where many say "ok".
    let line_up = |before: &[Item], after: &[Item]| {
        let agree =
            |(i, old): (usize, &Item)| after.get(i).is_some_and(|new| same(&old.node, &new.node));
        before.iter().enumerate().take(3).all(agree)
    };
    after.is_empty()
        || (!line_up(&before[1..], &after[1..])
            && (1..before.len()).any(|i| line_up(&before[i..], after)))
}

fn is_tools(field: Field) -> bool {
    matches!(field, Field::Tools | Field::ToolServers)
}

/// The depth at which the same things stand in another order.
fn reordered(field: Field, steps: &[Step<'_>]) -> Option<usize> {
    if is_tools(field) {
        let envelopes =
            steps.windows(2).take_while(|pair| !pair[0].before.is_some_and(Node::is_verbatim));
        for (depth, pair) in envelopes.enumerate() {
            let all = |list: Option<&Node>| {
                let items = list.filter(|list| list.is_list())?.list().iter();
                Some(sorted(items.map(|item| item.node.unordered_digest())))
            };
            let [this, that] =
                [pair[1].before, pair[1].after].map(|item| item.map(Node::unordered_digest));
            if this != that
                && all(pair[0].before).is_some_and(|tools| Some(tools) == all(pair[0].after))
            {
                return Some(depth + 1);
            }
        }
    }
    let [.., parent, leaf] = steps else { return None };
    if let Some((old, new)) = leaf.texts() {
        // Some APIs send a call's input as JSON in a string.
        let (old, new) = (parse(old).ok()?.root, parse(new).ok()?.root);
        return (!same(&old, &new) && old.unordered_digest() == new.unordered_digest())
            .then_some(steps.len() - 1);
    }
    let keys = |node: Option<&Node>| {
        let fields = node.filter(|node| node.is_object())?.fields().iter();
        Some(sorted(fields.map(|(key, _)| Digest::of(key))))
    };
    let is_key_missing = leaf.before.is_none() || leaf.after.is_none();
    (is_key_missing && keys(parent.before)? == keys(parent.after)?).then_some(steps.len() - 2)
}

fn sorted(digests: impl Iterator<Item = Digest>) -> Vec<Digest> {
    let mut digests: Vec<_> = digests.collect();
    digests.sort_unstable();
    digests
}

/// All the text of a node that is not in a block.
pub(super) fn words(node: Option<&Node>) -> String {
    let mut words = String::new();
    if let Some(node) = node {
        node.each_text(&mut |text| words.push_str(&strip(text, |_| true)));
    }
    words
}

/// The first name of which `holder` has fewer blocks than it had.
fn dropped(holder: Step<'_>) -> Option<&str> {
    fn names(node: Option<&Node>) -> Vec<&str> {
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
