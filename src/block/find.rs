//! Finding blocks, and the openers that only look like one.

use std::iter;
use std::ops::Range;

use crate::block::Tag;
use crate::block::look_alike::{LookAlike, look_alikes};
use crate::block::name::{LONGEST_NAME, is_block_name};

/// An opener with a name, found in a text.
#[derive(Clone, Debug)]
pub(crate) struct Opener<'a> {
    pub(crate) tag: Tag,
    pub(crate) name: &'a str,
    /// The body, if this opens a block in the frozen form. Otherwise it is only a look-alike.
    pub(crate) body: Option<&'a str>,
    /// From its `<` to the end of its block. For a look-alike, only that `<`.
    pub(crate) span: Range<usize>,
}

/// The openers of a text that give a possible name, in order.
pub(crate) fn openers(text: &str) -> impl Iterator<Item = Opener<'_>> {
    let mut tags = look_alikes(text).peekable();
    iter::from_fn(move || {
        loop {
            let LookAlike { start, tag, name } = tags.next()?;
            let Some(name) = name.filter(|name| name.len() <= LONGEST_NAME) else { continue };
            // Bodies are escaped, so the very next tag must be the closer.
            let next = tags.peek().map_or(text.len(), |next| next.start);
            let block = body(&text[start..next], tag, name).zip(closer_length(&text[next..], tag));
            match block {
                Some((body, closer)) if is_block_name(name) => {
                    return Some(Opener {
                        tag,
                        name,
                        body: Some(body),
                        span: start..next + closer,
                    });
                }
                _ if is_block_name(name.trim()) => {
                    return Some(Opener {
                        tag,
                        name: name.trim(),
                        body: None,
                        span: start..start + 1,
                    });
                }
                _ => {}
            }
        }
    })
}

/// The blocks of a text, in order.
pub(crate) fn blocks(text: &str) -> impl Iterator<Item = Opener<'_>> {
    openers(text).filter(|opener| opener.body.is_some())
}

/// The lines after an exact opener, if that ends its own line and they end theirs.
fn body<'a>(text: &'a str, tag: Tag, name: &str) -> Option<&'a str> {
    let opener = ["<", tag.word(), " name=\"", name, "\">"];
    let lines = opener.into_iter().try_fold(text, str::strip_prefix)?.trim_start_matches('\r');
    (lines.starts_with('\n') && lines.ends_with('\n')).then_some(lines)
}

/// The length of the exact closer that a text starts with.
fn closer_length(text: &str, tag: Tag) -> Option<usize> {
    let rest = ["</", tag.word(), ">"].into_iter().try_fold(text, str::strip_prefix)?;
    Some(text.len() - rest.len())
}
