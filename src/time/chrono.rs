//! Conversions for chrono's and chrono-tz's types.

use chrono::{DateTime, FixedOffset, Local, Offset as _, Utc};
use chrono_tz::Tz;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::time::moment::{FIRST, Moment};
use crate::time::rules;
use crate::time::zone::Zone;

/// Takes the name only: chrono-tz's own rules are frozen at tzdb 2025b.
impl From<Tz> for Zone {
    fn from(zone: Tz) -> Self {
        // tzdb keeps its old names as links, and a test looks up each of chrono-tz's.
        rules::named(zone.name()).map_or_else(Self::utc, Self)
    }
}

impl From<FixedOffset> for Zone {
    fn from(offset: FixedOffset) -> Self {
        // jiff's offsets cover chrono's.
        let offset = Offset::from_seconds(offset.local_minus_utc()).unwrap_or(Offset::UTC);
        Self(TimeZone::fixed(offset))
    }
}

fn moment<Z: chrono::TimeZone>(time: &DateTime<Z>, zone: Zone) -> Moment {
    // chrono counts a leap second as more than a billion nanoseconds.
    let nanos = i32::try_from(time.timestamp_subsec_nanos().min(999_999_999)).unwrap_or(0);
    let end = if time.timestamp() < 0 { FIRST } else { Timestamp::MAX };
    Moment::saturating(Timestamp::new(time.timestamp(), nanos).unwrap_or(end), zone)
}

impl From<DateTime<Utc>> for Moment {
    fn from(time: DateTime<Utc>) -> Self {
        moment(&time, Zone::utc())
    }
}

impl From<DateTime<Tz>> for Moment {
    fn from(time: DateTime<Tz>) -> Self {
        moment(&time, time.timezone().into())
    }
}

impl From<DateTime<FixedOffset>> for Moment {
    fn from(time: DateTime<FixedOffset>) -> Self {
        moment(&time, time.timezone().into())
    }
}

/// Gives a bare offset, since `Local` has no name. [`Zone::local`] finds the zone itself.
impl From<DateTime<Local>> for Moment {
    fn from(time: DateTime<Local>) -> Self {
        time.fixed_offset().into()
    }
}

impl From<Moment> for DateTime<FixedOffset> {
    fn from(moment: Moment) -> Self {
        let nanos = moment.instant.subsec_nanosecond().rem_euclid(1_000_000_000);
        // chrono's years cover ours, but its offsets stop short of 24 hours.
        let utc = DateTime::from_timestamp(moment.unix_seconds(), nanos.unsigned_abs());
        let offset = FixedOffset::east_opt(moment.zone.0.to_offset(moment.instant).seconds());
        (utc.unwrap_or_default()).with_timezone(&offset.unwrap_or(Utc.fix()))
    }
}
