//! Putting blocks into a text, and taking them out again with exactly the line ends that went in.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::block::find::{Opener, blocks, openers};

/// The names of some new blocks, for finding what in other text would overrule them.
pub(crate) struct Names(BTreeSet<String>);

impl Names {
    pub(crate) fn of(new: &str) -> Self {
        Self(blocks(new).map(|block| block.name.to_ascii_lowercase()).collect())
    }

    /// Whether `text` has a block or a look-alike with one of these names, in any letter case.
    pub(crate) fn appear_in(&self, text: &str) -> bool {
        openers(text).any(|opener| self.0.contains(&opener.name.to_ascii_lowercase()))
    }
}

/// Adds the `new` blocks before the words of `text` and after any blocks that lead them, which is
/// where small models notice them. They go last only if something later would overrule them.
pub(crate) fn insert(text: &mut String, new: &str) {
    let words = leading_blocks_end(text);
    if text.is_empty() || Names::of(new).appear_in(&text[words..]) {
        append(text, new);
    } else if words == 0 {
        *text = [new, "\n\n", text].concat();
    } else if !has_last_word(text, new) {
        text.insert_str(words, &["\n", new].concat());
    }
}

/// Adds the `new` blocks at the end of `text`.
pub(crate) fn append(text: &mut String, new: &str) {
    if has_last_word(text, new) {
        return;
    }
    let ends_in_block = blocks(text).last().is_some_and(|block| block.span.end == text.len());
    if !text.is_empty() {
        text.push_str(if ends_in_block { "\n" } else { "\n\n" });
    }
    text.push_str(new);
}

/// Whether `text` holds the `new` blocks already, and nothing after them overrules them.
fn has_last_word(text: &str, new: &str) -> bool {
    new.is_empty()
        || text.rsplit_once(new).is_some_and(|(_, after)| !Names::of(new).appear_in(after))
}

/// Where the blocks that open a text end.
fn leading_blocks_end(text: &str) -> usize {
    let mut end = 0;
    for block in blocks(text) {
        if !text[end..block.span.start].trim_start().is_empty() {
            break;
        }
        end = block.span.end;
    }
    end
}

#[cfg(feature = "wire")]
pub(crate) fn is_only_blocks(text: &str) -> bool {
    let end = leading_blocks_end(text);
    end > 0 && text[end..].trim_start().is_empty()
}

/// Whether `new` is `old` with blocks added, and nothing else changed.
#[cfg(feature = "wire")]
pub(crate) fn only_adds(old: &str, new: &str) -> bool {
    new.len() > old.len() && {
        let mut kept = blocks(old).map(|block| &old[block.span]).peekable();
        strip(new, |block| kept.next_if_eq(&&new[block.span.clone()]).is_none()) == old
    }
}

/// The text without the chosen blocks, and without the line ends that joined each to the rest.
pub(crate) fn strip(text: &str, mut chosen: impl FnMut(&Opener<'_>) -> bool) -> Cow<'_, str> {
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
