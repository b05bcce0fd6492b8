//! The names of blocks: `SECTION`, or `SECTION/KEY` for one of a section's items.

use std::fmt::Write;

const LONGEST_SECTION: usize = 64;
pub(crate) const LONGEST_KEY: usize = 1024;
/// Every byte of a key may take three when it is encoded.
pub(super) const LONGEST_NAME: usize = LONGEST_SECTION + 1 + 3 * LONGEST_KEY;

pub(crate) fn is_section_name(name: &str) -> bool {
    (1..=LONGEST_SECTION).contains(&name.len()) && name.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b':' | b'-')
}

/// Whether a block can have this name, its length aside.
pub(super) fn is_block_name(name: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && !key.contains(breaks_a_tag);
    let (section, key) = split(name);
    is_section_name(section) && key.is_none_or(is_key)
}

/// Whether `name` is one that a block of `section`, or of one of its items, can have.
pub(crate) fn belongs_to(name: &str, section: &str) -> bool {
    name.len() <= LONGEST_NAME && is_block_name(name) && split(name).0 == section
}

/// A name's section, and its key as it is written.
pub(crate) fn split(name: &str) -> (&str, Option<&str>) {
    name.split_once('/').map_or((name, None), |(section, key)| (section, Some(key)))
}

/// The name of a section's item. What could end the tag, or hide in it, is percent-encoded.
pub(crate) fn of_item(section: &str, key: &str) -> String {
    let mut name = [section, "/"].concat();
    for c in key.chars() {
        if c == '%' || breaks_a_tag(c) || is_invisible(c) {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(name, "%{byte:02X}");
            }
        } else {
            name.push(c);
        }
    }
    name
}

/// The bytes of the key that [`of_item`] made a name from.
pub(crate) fn key_bytes(name: &str) -> Vec<u8> {
    let mut pieces = split(name).1.unwrap_or_default().split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    bytes
}

pub(super) fn breaks_a_tag(c: char) -> bool {
    matches!(c, '"' | '<' | '>' | '\\') || c.is_control()
}

/// Unicode's default ignorable characters, and its line and paragraph separators. Names are
/// stored, so this list must not follow later versions of Unicode.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}' | '\u{17B4}'..='\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}'
        | '\u{FFF0}'..='\u{FFFB}' | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}'
        | '\u{E0000}'..='\u{E0FFF}')
}
