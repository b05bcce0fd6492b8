//! Telling whether a place in a text lies in a date, a weekday or a time of day.

use crate::time::spell::{MONTHS, WEEKDAYS};

/// What stands between the words of a date.
const GAPS: [char; 5] = [' ', '.', ',', '-', '\n'];
/// No date reaches further than this from a place inside it.
const REACH: usize = 32;

pub(super) fn in_timestamp(text: &str, at: usize) -> bool {
    let start = (at.saturating_sub(REACH)..=at).find(|&i| text.is_char_boundary(i)).unwrap_or(at);
    let end = (at..=at + REACH).rfind(|&i| text.is_char_boundary(i)).unwrap_or(at);
    let (text, at) = (&text[start..end], at - start);
    let around = |belongs: fn(char) -> bool| {
        let start = text[..at].trim_end_matches(belongs).len();
        let end = text.len() - text[at..].trim_start_matches(belongs).len();
        (&text[..start], &text[start..end], &text[end..])
    };

    let (left, word, right) = around(|c| c.is_ascii_alphabetic());
    let is_digit = |c: char| c.is_ascii_digit();
    let after_figure = left.trim_end_matches(GAPS).ends_with(is_digit);
    let before_figure = right.trim_start_matches(GAPS).starts_with(is_digit);
    if is_among(word, &WEEKDAYS)
        || (after_figure && is_half_day(word))
        || (is_among(word, &MONTHS) && (after_figure || before_figure))
    {
        return true;
    }

    let (left, figure, right) = around(|c| c.is_ascii_digit() || "-/.:T年月".contains(c));
    // The colon of "Time:09:41", unlike that of "main.rs:12:30", follows a word.
    let label = left.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let figure = figure.strip_prefix(':').filter(|_| !label.ends_with('.')).unwrap_or(figure);
    // "22nd of October", "3 PM", "October 22nd, 2026"
    let next = neighbour(right.split(GAPS));
    let previous = neighbour(left.rsplit(GAPS).map(|word| word.trim_start_matches(is_digit)));
    figure.contains(is_digit)
        && (figure.split('T').any(is_numeric_timestamp)
            || is_half_day(next)
            || is_among(next, &MONTHS)
            || is_among(previous, &MONTHS))
}

fn neighbour<'a>(mut words: impl Iterator<Item = &'a str>) -> &'a str {
    words.find(|word| !["", "st", "nd", "rd", "th", "of"].contains(word)).unwrap_or("")
}

fn is_half_day(word: &str) -> bool {
    matches!(word, "AM" | "PM" | "am" | "pm")
}

/// Whether a word is one of `names`, or three or more of its first letters. It needs a capital,
/// since "may", "march" and "sat" are verbs.
fn is_among(word: &str, names: &[&str]) -> bool {
    let opens =
        |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    word.len() >= 3 && word.starts_with(|c: char| c.is_ascii_uppercase()) && names.iter().any(opens)
}

/// `2026-10-17`, `17.10.2026`, `10/17/26` or `9:41`, but no version or line number.
fn is_numeric_timestamp(figure: &str) -> bool {
    let is_time = || {
        let mut fields = figure.split([':', '.', '-']);
        let mut field = |digits: usize, limit: u8| {
            fields.next().is_some_and(|n| {
                (digits..=2).contains(&n.len()) && n.parse().is_ok_and(|n: u8| n <= limit)
            })
        };
        figure.find(':').is_some_and(|colon| colon <= 2) && field(1, 24) && field(2, 59)
    };
    let date = figure.trim_matches(|c: char| !c.is_ascii_digit());
    let widths: Vec<_> = date.split(['-', '/', '.', '年', '月']).map(str::len).collect();
    let has_slashes = date.contains('/');
    is_time()
        || matches!(widths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4])
        || (has_slashes && matches!(widths[..], [1..=2, 1..=2, 2]))
}
