//! Dates, times and offsets as English text. `core::fmt` would cost more than the rest of a
//! date line together.

use jiff::civil::{Date, Time};

#[rustfmt::skip]
pub(crate) const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July",
    "August", "September", "October", "November", "December",
];
pub(crate) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub(super) fn weekday(date: Date) -> &'static str {
    WEEKDAYS[usize::from(date.weekday().to_monday_zero_offset().unsigned_abs())]
}

/// `2026-10-07`
#[inline]
pub(super) fn iso_date(out: &mut String, date: Date) {
    year(out, date.year());
    out.push('-');
    two_digits(out, date.month().into());
    out.push('-');
    two_digits(out, date.day().into());
}

/// `7 October 2026`
pub(super) fn long_date(out: &mut String, date: Date) {
    if date.day() >= 10 {
        digit(out, i32::from(date.day()) / 10);
    }
    digit(out, date.day().into());
    out.push(' ');
    out.push_str(MONTHS[usize::from(date.month().unsigned_abs()) - 1]);
    out.push(' ');
    year(out, date.year());
}

/// `+05:30`
#[inline]
pub(super) fn offset(out: &mut String, seconds: i32) {
    out.push(if seconds < 0 { '-' } else { '+' });
    clock_time(out, seconds.abs());
}

/// `09:05`
pub(super) fn time_of_day(out: &mut String, time: Time) {
    clock_time(out, i32::from(time.hour()) * 3600 + i32::from(time.minute()) * 60);
}

/// `05:30`, or `00:19:32` where there are seconds, as in local mean times.
#[inline]
pub(super) fn clock_time(out: &mut String, seconds: i32) {
    two_digits(out, seconds / 3600);
    out.push(':');
    two_digits(out, seconds / 60 % 60);
    if seconds % 60 != 0 {
        out.push(':');
        two_digits(out, seconds % 60);
    }
}

#[inline]
fn year(out: &mut String, year: i16) {
    two_digits(out, (year / 100).into());
    two_digits(out, year.into());
}

/// The last two digits of `n`.
#[inline]
fn two_digits(out: &mut String, n: i32) {
    digit(out, n / 10);
    digit(out, n);
}

/// The last digit of `n`.
#[inline]
fn digit(out: &mut String, n: i32) {
    out.push(char::from(b'0' + (n.unsigned_abs() % 10) as u8));
}
