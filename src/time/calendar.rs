//! The days around today by name, so that "next Tuesday" needs no arithmetic.

use jiff::SignedDuration;

use crate::time::moment::Moment;
use crate::time::spell::{self, WEEKDAYS};

/// One labelled line for each day of this and next ISO week, and for yesterday and tomorrow. Days
/// after the end of 9999 are left out.
pub(crate) fn labelled_days(now: &Moment) -> String {
    let today = now.wall().date();
    let monday = -i64::from(today.weekday().to_monday_zero_offset());
    let labels =
        ["This", "Next"].into_iter().flat_map(|week| WEEKDAYS.map(|day| format!("{week} {day}")));
    let near = [("Yesterday".to_owned(), -1), ("Tomorrow".to_owned(), 1)];

    let lines = near.into_iter().chain(labels.zip(monday..)).filter_map(|(label, days)| {
        let mut line = label + ": ";
        spell::iso_date(&mut line, today.checked_add(SignedDuration::from_hours(24 * days)).ok()?);
        Some(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}
