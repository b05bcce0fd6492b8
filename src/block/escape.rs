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
    for at in memchr_iter(b'<', text.as_bytes()).filter(|at| is_tag(&text[at + 1..])) {
        out.push_str(&text[copied..at]);
        out.push_str("&lt;");
        copied = at + 1;
    }
    if copied == 0 { text } else { (out + &text[copied..]).into() }
}

/// Whether the text after a `<` reads as our tag. It never looks past the next `<`, which keeps
/// escaping linear.
fn is_tag(text: &str) -> bool {
    let text = text.trim_start();
    let closer = text.strip_prefix('/').map(str::trim_start);
    let after = |tag: Tag| after_word(closer.unwrap_or(text), tag.word());
    let Some(rest) = Tag::ALL.into_iter().find_map(after) else {
        return false;
    };
    closer.is_some() || has_name(&rest[..rest.find(['<', '>']).unwrap_or(rest.len())])
}

fn has_name(attributes: &str) -> bool {
    attributes.split('=').rev().skip(1).any(|before| {
        let word = before.trim_end().rsplit(|c| !u8::try_from(c).is_ok_and(is_name_byte)).next();
        word.is_some_and(|word| word.eq_ignore_ascii_case("name"))
    })
}

/// What follows `word`, if the text starts with that whole word in any letter case.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    (start.eq_ignore_ascii_case(word) && !rest.bytes().next().is_some_and(is_name_byte))
        .then_some(rest)
}
