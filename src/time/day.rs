//! Which instants make up a local day, and under which offsets.

use std::iter;

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneOffsetInfo, TimeZoneTransition};

const DAY: i64 = 86_400;
/// No offset is larger than this.
const WIDEST_OFFSET: i64 = 26 * 3600;

/// An unbroken run of one day's instants under one offset and abbreviation.
pub(super) struct Stretch<'z> {
    /// The first instant, in Unix seconds.
    start: i64,
    /// The first instant after it, in Unix seconds.
    end: i64,
    /// The wall time at its end, in seconds from midnight: 24 hours at the most.
    pub(super) until: i32,
    pub(super) info: TimeZoneOffsetInfo<'z>,
}

/// The stretches of the local day that holds `second`, in order.
///
/// Most days have one. They need not touch: where clocks go back across midnight, a day resumes.
pub(super) fn stretches(zone: &TimeZone, second: i64) -> impl Iterator<Item = Stretch<'_>> {
    let wall = second + i64::from(zone.to_offset(instant(second)).seconds());
    let midnight = wall - wall.rem_euclid(DAY);
    let mut next = Some(midnight - WIDEST_OFFSET);
    let periods = iter::from_fn(move || {
        let from = next.filter(|&from| from < midnight + DAY + WIDEST_OFFSET)?;
        let info = zone.to_offset_info(instant(from));
        // Some transitions change only the daylight-saving flag.
        next = (zone.following(instant(from)))
            .find(|t| t.offset() != info.offset() || t.abbreviation() != info.abbreviation())
            .map(|t| t.timestamp().as_second());
        Some((from, next.unwrap_or(i64::MAX), info))
    });
    periods.filter_map(move |(from, to, info)| {
        let day_start = midnight - i64::from(info.offset().seconds());
        let (start, end) = (from.max(day_start), to.min(day_start + DAY));
        let until = i32::try_from(end - day_start).ok()?;
        (start < end).then_some(Stretch { start, end, until, info })
    })
}

/// The transition in force at `second`, if none is near enough to touch its day. This settles
/// nearly every day with one search where [`stretches`] takes three.
#[inline]
pub(super) fn distant_transition(zone: &TimeZone, second: i64) -> Option<TimeZoneTransition<'_>> {
    const REACH: i64 = DAY + 2 * WIDEST_OFFSET;
    let latest = zone.preceding(instant(second + REACH)).next()?;
    (latest.timestamp().as_second() < second - REACH).then_some(latest)
}

/// The first second after `second` that has another local date.
pub(super) fn end(zone: &TimeZone, second: i64) -> i64 {
    stretches(zone, second).fold(second, |at, stretch| {
        if (stretch.start..stretch.end).contains(&at) { stretch.end } else { at }
    })
}

/// Saturates at the end of time. Moments start far too late to reach its other end.
#[inline]
pub(super) fn instant(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(Timestamp::MAX)
}
