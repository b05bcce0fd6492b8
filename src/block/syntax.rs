//! How a block is written and found. Blocks live in users' databases, so this format is frozen.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

const ATTRIBUTE: &str = " name=\"";
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Tag {
    Context,
    Instructions,
}

impl Tag {
    pub(super) const ALL: [Self; 2] = [Self::Context, Self::Instructions];

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Instructions => "instructions",
        }
    }

    /// The block for a `body` that is already escaped.
    pub(crate) fn wrap(self, name: &str, body: &str) -> String {
        ["<", self.word(), ATTRIBUTE, name, "\">\n", body, "\n</", self.word(), ">"].concat()
    }
}

/// A block found in a text.
#[derive(Clone, Debug)]
pub(crate) struct Block<'a> {
    pub(crate) tag: Tag,
    pub(crate) name: &'a str,
    /// Without its outer white space.
    pub(crate) body: &'a str,
    /// From the opener's `<` to just after the closer's `>`.
    pub(crate) span: Range<usize>,
}

/// The text without carriage returns at its lines' ends, so that a store cannot make it look new.
pub(crate) fn unix_lines(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    let lines: Vec<_> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    lines.join("\n").into()
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b':' | b'-')
}

/// The blocks of a text, in order and in linear time. A closer pairs with the nearest opener
/// before it, so an opener that is never closed hides nothing.
pub(crate) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut next = opener(text, 0);
    iter::from_fn(move || {
        loop {
            let mut block = next.take()?;
            let start = block.span.end;
            next = opener(text, start);
            let room = &text[start..next.as_ref().map_or(text.len(), |next| next.span.start)];
            if let Some(closer) = closer(room, block.tag) {
                block.body = room[..closer.start].trim();
                block.span.end = start + closer.end;
                return Some(block);
            }
        }
    })
}

/// The first opener from `from` on, as a block that has no body yet.
fn opener(text: &str, mut from: usize) -> Option<Block<'_>> {
    // Both tags share this needle, and code and markup hold it far less often than `<`.
    static FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(ATTRIBUTE));
    loop {
        let at = from + FINDER.find(&text.as_bytes()[from..])?;
        from = at + ATTRIBUTE.len();
        let Some((tag, start)) = Tag::ALL.into_iter().find_map(|tag| {
            let before = text[..at].strip_suffix(tag.word())?.strip_suffix('<')?;
            Some((tag, before.len()))
        }) else {
            continue;
        };
        let rest = &text[from..];
        let length = (rest.bytes().take(LONGEST_NAME)).take_while(|&b| is_name_byte(b)).count();
        if length > 0 && rest[length..].starts_with("\">") {
            let (name, span) = (&rest[..length], start..from + length + 2);
            return Some(Block { tag, name, body: "", span });
        }
    }
}

fn closer(text: &str, tag: Tag) -> Option<Range<usize>> {
    static FINDERS: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| {
        Tag::ALL.map(|tag| Finder::new(&format!("</{}>", tag.word())).into_owned())
    });
    let finder = &FINDERS[tag as usize];
    finder.find(text.as_bytes()).map(|at| at..at + finder.needle().len())
}
