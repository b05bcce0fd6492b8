//! Keeping a value from opening or closing a block.

use std::borrow::Cow;

use memchr::memchr_iter;

use crate::block::look_alike::look_alikes;

/// Defuses anything in untrusted text that a model could take for one of this crate's tags.
///
/// Closers, and openers that have `name=`, get `&lt;` in any letter case or spacing. Invisible
/// Unicode tag characters are dropped. Every other `<` and `&` stays, so code stays readable.
///
/// Context sections get this treatment already. It suits text that a model only reads, such as a
/// web page. Leave alone a file that the model may edit, which this would corrupt.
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

/// Replaces the `<` of every look-alike tag.
pub(crate) fn defuse(text: Cow<'_, str>) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    for tag in look_alikes(&text) {
        out.extend([&text[copied..tag.start], "&lt;"]);
        copied = tag.start + 1;
    }
    if copied == 0 { text } else { (out + &text[copied..]).into() }
}
