//! Date lines, zones and clocks.

use std::fmt::Write;

use chrono::DateTime;
use chrono_tz::Tz;
use dateline::{Clock, DateStyle, Moment, SystemClock, Zone};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::corpus::cycle;
use crate::race::Race;

pub const ISO: &str = "Current date: %F (%A), local time zone %Z (UTC%:z).";
#[rustfmt::skip]
const ZONES: [&str; 8] = [
    "Europe/Berlin", "America/New_York", "Asia/Tokyo", "America/Sao_Paulo", "Australia/Sydney",
    "Asia/Kolkata", "America/Los_Angeles", "UTC",
];

/// Formats into a buffer of the right size, which is faster than `to_string`.
pub fn formatted(line: impl std::fmt::Display) -> String {
    let mut text = String::with_capacity(96);
    write!(text, "{line}").unwrap();
    text
}

#[expect(clippy::disallowed_methods, reason = "the baseline reads the clock as users do")]
pub fn run(race: &Race) {
    // Every side starts from an instant and a zone that is already looked up. 2024 to 2030.
    let mut rng = fastrand::Rng::with_seed(7);
    let inputs =
        [(); 4096].map(|()| (rng.i64(1_704_067_200..1_924_992_000), ZONES[rng.usize(..8)]));
    let ours = inputs.map(|(s, zone)| Moment::from_unix(s, zone.parse().unwrap()).unwrap());
    let jiffs =
        inputs.map(|(s, zone)| (Timestamp::from_second(s).unwrap(), TimeZone::get(zone).unwrap()));
    let chronos = inputs
        .map(|(s, zone)| (DateTime::from_timestamp(s, 0).unwrap(), zone.parse::<Tz>().unwrap()));
    let (mut moment, mut jiff, mut chrono) = (cycle(&ours), cycle(&jiffs), cycle(&chronos));

    let by_chrono = || {
        let (instant, zone) = chrono();
        formatted(instant.with_timezone(zone).format(ISO))
    };
    race.versus("`date_line`", || dateline::date_line(moment()), "chrono-tz `format`", by_chrono);
    for (path, style, format) in [
        ("`date_line`", DateStyle::Iso, ISO),
        ("`DateStyle::Long`", DateStyle::Long, "Today is %A %-d %B %Y."),
        ("`DateStyle::WithTime`", DateStyle::WithTime, "It's %A, %-d %B %Y, %H:%M (%Q)."),
    ] {
        race.versus(
            path,
            || style.line(moment()),
            "jiff `strftime`",
            || {
                let (instant, zone) = jiff();
                formatted(instant.to_zoned_datetime(zone.clone()).strftime(format))
            },
        );
    }

    let zoned = chronos.map(|(instant, zone)| instant.with_timezone(&zone));
    let (mut a, mut b) = (cycle(&zoned), cycle(&zoned));
    let by_chrono = || formatted(b().format(ISO));
    race.versus(
        "`date_line` of a `DateTime<Tz>`",
        || dateline::date_line(*a()),
        "its `format`",
        by_chrono,
    );
    let zoned = jiffs.clone().map(|(instant, zone)| instant.to_zoned_datetime(zone));
    let (mut a, mut b) = (cycle(&zoned), cycle(&zoned));
    let by_jiff = || formatted(b().strftime(ISO));
    race.versus(
        "`date_line` of a `ZonedDateTime`",
        || dateline::date_line(a()),
        "its `strftime`",
        by_jiff,
    );

    let (mut a, mut b) = (cycle(&ZONES), cycle(&ZONES));
    race.versus(
        "parse a `Zone`",
        || a().parse::<Zone>(),
        "jiff `TimeZone::get`",
        || TimeZone::get(b()),
    );
    let clock = SystemClock::local().unwrap();
    race.versus(
        "`now` of a local clock",
        || clock.now(),
        "jiff `ZonedDateTime::now`",
        ZonedDateTime::now,
    );
    let look_up = || jiff::tz::db().try_system_with_tz_env(None);
    race.versus("`SystemClock::local`", SystemClock::local, "jiff's uncached look-up", look_up);
}
