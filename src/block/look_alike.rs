//! Recognizing whatever a model could take for one of our tags.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};
use memchr::memchr;

use crate::block::Tag;
use crate::block::name::{breaks_a_tag, is_name_byte};

/// An opener or a closer, in any letter case or spacing. Our own exact tags are among these.
#[derive(Clone, Copy)]
pub(super) struct LookAlike<'a> {
    /// Where its `<` is.
    pub(super) start: usize,
    pub(super) tag: Tag,
    /// What follows an opener's `name=`, without quotes. A closer has none.
    pub(super) name: Option<&'a str>,
}

/// The look-alikes of a text, in order and in linear time.
pub(super) fn look_alikes(text: &str) -> impl Iterator<Item = LookAlike<'_>> {
    let mut attributes = Attributes { text, end: 0, name: None };
    tag_words(text).filter_map(move |(at, tag)| {
        let before = text[..at].trim_end();
        let closer = before.strip_suffix('/').map(str::trim_end);
        let start = closer.unwrap_or(before).strip_suffix('<')?.len();
        let name = if closer.is_some() { None } else { Some(attributes.name_after(at)?) };
        Some(LookAlike { start, tag, name })
    })
}

/// Where `context` or `instructions` ends a word, in any letter case.
///
/// Every render reads the whole history with this. The search is for four letters of each word
/// in all their spellings, which are few enough for SIMD and, unlike `<`, rare in code and markup.
fn tag_words(text: &str) -> impl Iterator<Item = (usize, Tag)> {
    const TAGS: [Tag; 2] = [Tag::Context, Tag::Instructions];
    const CLUE: std::ops::Range<usize> = 2..6;
    const SPELLINGS: usize = 16;
    static CLUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let spell = |tag: Tag, capitals: usize| -> Vec<u8> {
            let case = |(i, c): (usize, u8)| {
                if capitals >> i & 1 == 1 { c.to_ascii_uppercase() } else { c }
            };
            tag.word()[CLUE].bytes().enumerate().map(case).collect()
        };
        let clues = TAGS.into_iter().flat_map(|tag| (0..SPELLINGS).map(move |n| spell(tag, n)));
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(clues);
        searcher.expect("32 short patterns are within every limit")
    });

    let first_bracket = memchr(b'<', text.as_bytes());
    let clues = first_bracket.map(|from| CLUES.find_iter(Input::new(text).range(from..)));
    clues.into_iter().flatten().filter_map(|clue| {
        let tag = TAGS[clue.pattern().as_usize() / SPELLINGS];
        let at = clue.start().checked_sub(CLUE.start)?;
        let (word, rest) = text.get(at..)?.split_at_checked(tag.word().len())?;
        let is_whole = !rest.bytes().next().is_some_and(is_name_byte);
        (is_whole && word.eq_ignore_ascii_case(tag.word())).then_some((at, tag))
    })
}

/// An opener's attributes run to the next `>`. Many unclosed openers can share one, so this
/// remembers how far it has searched.
struct Attributes<'a> {
    text: &'a str,
    /// Where the attributes that were last searched end.
    end: usize,
    /// The place and the value of the `name=` that was last found in them.
    name: Option<(usize, &'a str)>,
}

impl<'a> Attributes<'a> {
    fn name_after(&mut self, at: usize) -> Option<&'a str> {
        let text = self.text;
        let is_new_tag = at >= self.end;
        if is_new_tag {
            self.end = text[at..].find('>').map_or(text.len(), |length| at + length);
        }
        if is_new_tag || self.name.is_some_and(|(place, _)| place < at) {
            let mut signs = text[at..self.end].match_indices('=').map(|(equals, _)| at + equals);
            let equals =
                signs.find(|&equals| last_word(&text[at..equals]).eq_ignore_ascii_case("name"));
            self.name = equals.map(|equals| (equals, attribute_value(&text[equals + 1..])));
        }
        self.name.map(|(_, value)| value)
    }
}

fn last_word(text: &str) -> &str {
    let text = text.trim_end();
    &text[text.trim_end_matches(|c| u8::try_from(c).is_ok_and(is_name_byte)).len()..]
}

/// The value that a text starts with: in quotes of any kind, which JSON may have escaped, or bare.
fn attribute_value(text: &str) -> &str {
    let mut chars = text.trim_start().trim_start_matches('\\').chars();
    let whole = chars.as_str();
    let closing_quote = match chars.next() {
        Some(quote @ ('"' | '\'' | '`')) => Some(quote),
        Some('“') => Some('”'),
        Some('‘') => Some('’'),
        _ => None,
    };
    let value = if closing_quote.is_some() { chars.as_str() } else { whole };
    let ends =
        |c: char| breaks_a_tag(c) || closing_quote.map_or(c.is_whitespace(), |quote| c == quote);
    value.split(ends).next().unwrap_or_default()
}
