//! Putting blocks into a text, and taking them out again with exactly the joints that went in.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::block::syntax::{Block, blocks};

/// Adds `new` blocks before the words of `text` and after any blocks that lead them, which is
/// where small models notice them. They go last only if they would be superseded there.
pub(crate) fn insert(text: &mut String, new: &str) {
    let mut lead = 0;
    for block in blocks(text) {
        if !text[lead..block.span.start].trim_start().is_empty() {
            break;
        }
        lead = block.span.end;
    }
    if text.is_empty() || new.is_empty() || share_a_name([&text[lead..]], new) {
        append(text, new);
    } else if lead == 0 {
        *text = [new, "\n\n", text].concat();
    } else {
        text.insert_str(lead, &["\n", new].concat());
    }
}

/// Adds `new` blocks at the end of `text`.
pub(crate) fn append(text: &mut String, new: &str) {
    if !text.is_empty() && !new.is_empty() {
        let ends_in_block = blocks(text).last().is_some_and(|last| last.span.end == text.len());
        text.push_str(if ends_in_block { "\n" } else { "\n\n" });
    }
    text.push_str(new);
}

/// Whether any of `texts` holds a block named like one in `new`.
pub(crate) fn share_a_name<'a>(texts: impl IntoIterator<Item = &'a str>, new: &str) -> bool {
    let mut old = texts.into_iter().flat_map(blocks).peekable();
    old.peek().is_some() && {
        let names: BTreeSet<_> = blocks(new).map(|block| block.name).collect();
        old.any(|block| names.contains(block.name))
    }
}

/// The blocks of `new` that are not yet the latest of their names in `texts`.
pub(crate) fn missing<'a, 'n>(
    texts: impl IntoIterator<Item = &'a str>,
    new: &'n str,
) -> Cow<'n, str> {
    let mut latest = BTreeMap::new();
    latest.extend(texts.into_iter().flat_map(blocks).map(|block| (block.name, block)));
    if latest.is_empty() {
        return new.into();
    }
    let told =
        |new: &Block<'_>| latest.get(new.name).is_some_and(|old| old.says(new.tag, new.body));
    strip(new, told)
}

/// The text without the chosen blocks and their joints.
pub(crate) fn strip(text: &str, mut chosen: impl FnMut(&Block<'_>) -> bool) -> Cow<'_, str> {
    const JOINTS: [&str; 4] = ["\n\n", "\r\n\r\n", "\r\n", "\n"];
    let (mut out, mut copied) = (String::new(), 0);
    for block in blocks(text).filter(|block| chosen(block)) {
        let (before, after) = (&text[copied..block.span.start], &text[block.span.end..]);
        copied = block.span.end;
        if out.is_empty() && before.is_empty() {
            copied += JOINTS.iter().find(|&j| after.starts_with(j)).map_or(0, |j| j.len());
        } else {
            out.push_str(JOINTS.iter().find_map(|j| before.strip_suffix(j)).unwrap_or(before));
        }
    }
    if out.is_empty() { text[copied..].into() } else { (out + &text[copied..]).into() }
}
