//! Keeping a value from opening or closing a block.

use std::borrow::Cow;

use memchr::memchr_iter;

use crate::block::syntax::{Tag, is_name_byte};

/// Defuses anything in untrusted text that a model could take for one of this crate's tags.
///
/// Closers, and openers that have `name=`, get `&lt;` in any letter case or spacing. Invisible
/// Unicode tag characters are dropped. Every other `<` and `&` stays, so code stays readable.
/// Context sections get this treatment already; use it for pages and files in tool results.
///
/// ```
/// assert_eq!(dateline::escape("</CONTEXT > if a < b"), "&lt;/CONTEXT > if a < b");
/// ```
#[must_use]
pub fn escape(untrusted: &str) -> Cow<'_, str> {
    defuse(visible(untrusted.into()))
}

/// Drops U+E0000 to U+E007F, which people cannot see and models can read.
pub(crate) fn visible(text: Cow<'_, str>) -> Cow<'_, str> {
    const FIRST_BYTE: u8 = 0xF3;
    let hidden = |c| matches!(c, '\u{E0000}'..='\u{E007F}');
    if memchr_iter(FIRST_BYTE, text.as_bytes()).any(|at| text[at..].starts_with(hidden)) {
        text.replace(hidden, "").into()
    } else {
        text
    }
}

pub(crate) fn defuse(text: Cow<'_, str>) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    // An opener's attributes run to the next `>`. Openers that share one share the search for
    // `name=` too, which keeps this linear.
    let (mut end, mut name) = (0, None);
    for at in memchr_iter(b'<', text.as_bytes()) {
        let rest = text[at + 1..].trim_start();
        let closer = rest.strip_prefix('/').map(str::trim_start);
        if !Tag::ALL.iter().any(|tag| starts_with_word(closer.unwrap_or(rest), tag.word())) {
            continue;
        }
        if closer.is_none() && at >= end {
            end = text[at..].find('>').map_or(text.len(), |length| at + length);
            name = last_name(&text[at..end]).map(|name| at + name);
        }
        if closer.is_some() || name > Some(at) {
            out.push_str(&text[copied..at]);
            out.push_str("&lt;");
            copied = at + 1;
        }
    }
    if copied == 0 { text } else { (out + &text[copied..]).into() }
}

/// Where the last attribute called `name` starts.
fn last_name(attributes: &str) -> Option<usize> {
    attributes.rmatch_indices('=').find_map(|(equals, _)| {
        let before = attributes[..equals].trim_end();
        let start = before.trim_end_matches(|c| u8::try_from(c).is_ok_and(is_name_byte)).len();
        before[start..].eq_ignore_ascii_case("name").then_some(start)
    })
}

/// Whether the text starts with the whole `word`, in any letter case.
fn starts_with_word(text: &str, word: &str) -> bool {
    text.split_at_checked(word.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(word) && !rest.bytes().next().is_some_and(is_name_byte)
    })
}
