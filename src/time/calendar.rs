//! Three weeks of dates, so that "next Tuesday" needs no arithmetic.

use std::iter;

use jiff::SignedDuration;

use crate::time::moment::Moment;
use crate::time::spell;

/// Last, this and next ISO week, a line each. It stops early at the end of 9999.
pub(crate) fn three_weeks(now: &Moment) -> String {
    let today = now.wall().date();
    let days_back = 7 + i64::from(today.weekday().to_monday_zero_offset());
    let first = today.saturating_sub(SignedDuration::from_hours(24 * days_back));
    let mut days = iter::successors(Some(first), |day| day.tomorrow().ok()).peekable();

    let mut out = String::with_capacity(400);
    for label in ["Last week (", "\nThis week (", "\nNext week ("] {
        let Some(monday) = days.peek() else { break };
        let week = monday.iso_week_date();
        out.push_str(label);
        spell::year(&mut out, week.year());
        out.push_str("-W");
        spell::two_digits(&mut out, week.week().into());
        for (i, day) in days.by_ref().take(7).enumerate() {
            out.push_str(if i == 0 { "): " } else { ", " });
            out.push_str(&spell::weekday(day)[..3]);
            out.push(' ');
            spell::iso_date(&mut out, day);
        }
    }
    out
}
