//! The line that says when a message was sent.

use crate::time::moment::Moment;
use crate::time::spell;

/// `Sent 2026-10-19 09:05 UTC+02:00. The previous message was 2 days ago.`
///
/// `previous` is in Unix seconds. The gap is left out when it is unknown, or under an hour.
pub(crate) fn stamp_line(now: &Moment, previous: Option<i64>) -> String {
    let (mut line, wall) = (String::from("Sent "), now.wall());
    spell::iso_date(&mut line, wall.date());
    line.push(' ');
    spell::time_of_day(&mut line, wall.time());
    line.push_str(" UTC");
    spell::offset(&mut line, now.offset_seconds());

    let hours = previous.map_or(0, |previous| now.unix_seconds().saturating_sub(previous) / 3600);
    let (count, unit) = match hours {
        ..=0 => return line + ".",
        1..24 => (hours, "hour"),
        24.. => (hours / 24, "day"),
    };
    let plural = if count == 1 { "" } else { "s" };
    format!("{line}. The previous message was {count} {unit}{plural} ago.")
}
