//! Putting blocks into a text, and taking them out again with exactly the joints that went in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::block::syntax::{Block, blocks, unix_lines};

/// The latest block of each name in some texts.
pub(crate) struct Latest<'a>(BTreeMap<&'a str, Block<'a>>);

impl<'a> Latest<'a> {
    pub(crate) fn of(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut latest = BTreeMap::new();
        latest.extend(texts.into_iter().flat_map(blocks).map(|block| (block.name, block)));
        Self(latest)
    }

    /// The blocks of `new` that these do not already say.
    pub(crate) fn lack<'n>(&self, new: &'n str) -> Cow<'n, str> {
        strip(new, |new| {
            let old = self.0.get(new.name);
            old.is_some_and(|old| {
                old.tag == new.tag && unix_lines(old.body) == unix_lines(new.body)
            })
        })
    }

    /// What joins a further block to the end of `text`, the one text that these are of.
    fn joint(&self, text: &str) -> &'static str {
        match text.len() {
            0 => "",
            end if self.0.values().any(|block| block.span.end == end) => "\n",
            _ => "\n\n",
        }
    }

    /// Those that are named like a block of `new`.
    pub(crate) fn namesakes(&self, new: &str) -> impl Iterator<Item = &Block<'a>> {
        blocks(new).filter_map(|new| self.0.get(new.name))
    }
}

/// Adds the `new` blocks that `text` lacks before its words and after any blocks that lead them,
/// which is where small models notice them. They go last only if they would be superseded there.
pub(crate) fn insert(text: &mut String, new: &str) {
    let old = Latest::of([text.as_str()]);
    let (new, lead) = (old.lack(new), lead(text));
    if new.is_empty() {
        return;
    }
    if text.is_empty() || old.namesakes(&new).any(|old| old.span.end > lead) {
        let joint = old.joint(text);
        text.extend([joint, &new]);
    } else if lead == 0 {
        *text = [&new, "\n\n", text].concat();
    } else {
        text.insert_str(lead, &["\n", &new].concat());
    }
}

/// Adds the `new` blocks that `text` lacks at its end.
pub(crate) fn append(text: &mut String, new: &str) {
    let old = Latest::of([text.as_str()]);
    let (joint, new) = (old.joint(text), old.lack(new));
    if !new.is_empty() {
        text.extend([joint, &new]);
    }
}

#[cfg(feature = "wire")]
pub(crate) fn is_only_blocks(text: &str) -> bool {
    let end = lead(text);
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

/// Where the blocks that open a text end.
fn lead(text: &str) -> usize {
    let mut end = 0;
    if text.trim_start().starts_with('<') {
        for block in blocks(text) {
            if !text[end..block.span.start].trim_start().is_empty() {
                break;
            }
            end = block.span.end;
        }
    }
    end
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
