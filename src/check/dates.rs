//! Telling whether a place in a text lies in a date, a weekday or a time of day.

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July",
    "August", "September", "October", "November", "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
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
    let after_digit = left.trim_end().ends_with(|c: char| c.is_ascii_digit());
    if is_among(word, &WEEKDAYS) || (after_digit && ["am", "pm"].contains(&&*word.to_lowercase())) {
        return true;
    }
    // "May" and "March" are also verbs.
    if is_among(word, &MONTHS)
        && (after_digit
            || right
                .trim_start_matches([' ', '.', ',', '-'])
                .starts_with(|c: char| c.is_ascii_digit()))
    {
        return true;
    }

    let (left, figure, right) = around(|c| c.is_ascii_digit() || "-/.:T年月".contains(c));
    if !figure.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    // "22 October", "22nd of October", "October 22", "October 22, 2026"
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let next =
        right.split(|c| !is_letter(c)).find(|w| !["", "st", "nd", "rd", "th", "of"].contains(w));
    let previous =
        left.rsplit(|c| !is_letter(c)).find(|w| !["", "st", "nd", "rd", "th"].contains(w));
    figure.split('T').any(is_numeric_timestamp)
        || [next, previous].into_iter().flatten().any(|word| is_among(word, &MONTHS))
}

/// Whether a word is one of `names` or their first three letters, in any letter case.
fn is_among(word: &str, names: &[&str]) -> bool {
    names
        .iter()
        .any(|name| word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..3]))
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
