//! The date line in each style.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::time::moment::Moment;
use crate::time::{day, spell};

const ISO_OPENING: &str = "Current date: ";
const ISO_ZONE: &str = "), local time zone ";

/// Today's date as one line for a model, in the [`DateStyle::Iso`] style.
///
/// It reads no clock, and every instant of one local day gives the same bytes.
///
/// ```
/// use dateline::{Moment, date_line};
///
/// let now: Moment = "2026-10-17T10:00:00Z[Europe/Berlin]".parse()?;
/// assert_eq!(
///     date_line(&now),
///     "Current date: 2026-10-17 (Saturday), local time zone CEST (UTC+02:00)."
/// );
/// # Ok::<(), dateline::Error>(())
/// ```
#[must_use]
pub fn date_line(now: impl Into<Moment>) -> String {
    DateStyle::Iso.line(now)
}

/// How the date is worded. The text is English in every locale.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum DateStyle {
    /// `Current date: 2026-10-17 (Saturday), local time zone CEST (UTC+02:00).`
    ///
    /// On a day when the clocks change, the line gives both offsets all day:
    /// `… CEST (UTC+02:00) until 03:00, then CET (UTC+01:00).`
    ///
    /// Where the model was told another date before, the block has the [`Long`](Self::Long) line
    /// above this one.
    #[default]
    Iso,
    /// `Today is Thursday 22 October 2026.`
    Long,
    /// `It's Saturday, 7 November 2026, 22:13 (America/Sao_Paulo).`
    ///
    /// # Cache effect
    /// It changes every minute, so it is allowed in turn blocks only, and adds one on most turns.
    WithTime,
}

impl DateStyle {
    /// The line for `now` in this style.
    #[must_use]
    pub fn line(self, now: impl Into<Moment>) -> String {
        self.spell(&now.into())
    }

    /// The start of an `Iso` line up to the end of its date, if `line` is one.
    pub(crate) fn iso_day(line: &str) -> Option<&str> {
        let is_iso =
            line.starts_with(ISO_OPENING) && line.contains(ISO_ZONE) && !line.contains('\n');
        line.get(..ISO_OPENING.len() + "2026-10-17".len()).filter(|_| is_iso)
    }

    pub(crate) fn spell(self, now: &Moment) -> String {
        // Room for a day of change in the zone with the longest name.
        let mut out = String::with_capacity(168);
        match self {
            Self::Iso => iso(&mut out, now),
            Self::Long => long(&mut out, now),
            Self::WithTime => with_time(&mut out, now),
        }
        out.push('.');
        out
    }
}

fn iso(out: &mut String, now: &Moment) {
    let (zone, second) = (&now.zone.0, now.unix_seconds());
    if let Some(rule) = day::distant_transition(zone, second) {
        iso_opening(out, rule.offset().to_datetime(day::instant(second)).date());
        return zone_label(out, zone, rule.abbreviation(), rule.offset().seconds());
    }
    iso_opening(out, now.wall().date());
    let mut until = None;
    for stretch in day::stretches(zone, second) {
        if let Some(time) = until.replace(stretch.until) {
            out.push_str(" until ");
            spell::clock_time(out, time);
            out.push_str(", then ");
        }
        let info = stretch.info;
        zone_label(out, zone, info.abbreviation(), info.offset().seconds());
    }
}

fn iso_opening(out: &mut String, date: Date) {
    out.push_str(ISO_OPENING);
    spell::iso_date(out, date);
    out.push_str(" (");
    out.push_str(spell::weekday(date));
    out.push_str(ISO_ZONE);
}

/// `CEST (UTC+02:00)`, else `America/Sao_Paulo (UTC-03:00)`, else `UTC+05:30`.
fn zone_label(out: &mut String, zone: &TimeZone, abbreviation: &str, offset: i32) {
    // `TZ=UTC+3` calls a zone three hours west "UTC", which would only mislead.
    let is_informative = abbreviation.starts_with(|c: char| c.is_ascii_alphabetic())
        && (offset == 0 || !matches!(abbreviation, "UTC" | "GMT"));
    if let Some(name) = if is_informative { Some(abbreviation) } else { zone.iana_name() } {
        out.push_str(name);
        out.push_str(" (UTC");
        spell::offset(out, offset);
        out.push(')');
    } else {
        out.push_str("UTC");
        spell::offset(out, offset);
    }
}

fn long(out: &mut String, now: &Moment) {
    let date = now.wall().date();
    out.push_str("Today is ");
    out.push_str(spell::weekday(date));
    out.push(' ');
    spell::long_date(out, date);
}

fn with_time(out: &mut String, now: &Moment) {
    let (zone, wall) = (&now.zone.0, now.wall());
    out.push_str("It's ");
    out.push_str(spell::weekday(wall.date()));
    out.push_str(", ");
    spell::long_date(out, wall.date());
    out.push_str(", ");
    spell::time_of_day(out, wall.time());
    out.push_str(" (");
    if let Some(name) = zone.iana_name() {
        out.push_str(name);
    } else {
        out.push_str("UTC");
        spell::offset(out, zone.to_offset(now.instant).seconds());
    }
    out.push(')');
}
