//! An instant in a zone.

use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::fmt::temporal::{Pieces, PiecesOffset, TimeZoneAnnotation, TimeZoneAnnotationKind};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, shorten};
use crate::time::zone::Zone;
use crate::time::{day, spell};

/// 0001-01-01T00:00:00Z
pub(super) const FIRST: Timestamp = Timestamp::constant(-62_135_596_800, 0);

/// An instant, and the zone in which to tell its date.
///
/// It parses from RFC 9557 or plain RFC 3339, and converts from and to jiff's types and, with the
/// feature `chrono`, chrono's.
/// A conversion keeps the instant, and a named zone always gets this crate's rules. Instants run
/// from year 1 to the last days of 9999; conversions saturate at those ends. Serde stores the
/// text that `Display` gives, in which a zone that has no name becomes its offset.
///
/// ```
/// use dateline::Moment;
///
/// let now: Moment = "2026-10-17T10:00:00Z[Europe/Berlin]".parse()?;
/// assert_eq!(now.to_string(), "2026-10-17T12:00:00+02:00[Europe/Berlin]");
/// assert_eq!(now.start_of_next_day().unix_seconds() - now.unix_seconds(), 12 * 3600);
/// # Ok::<(), dateline::Error>(())
/// ```
#[derive(Clone, Eq, PartialEq)]
pub struct Moment {
    pub(super) instant: Timestamp,
    pub(super) zone: Zone,
}

impl Moment {
    pub(super) fn saturating(instant: Timestamp, zone: Zone) -> Self {
        Self { instant: instant.max(FIRST), zone }
    }

    /// The moment `seconds` after the Unix epoch.
    ///
    /// # Errors
    /// [`Error::InvalidMoment`] outside the years 1 to 9999, which catches milliseconds passed as
    /// seconds.
    pub fn from_unix(seconds: i64, zone: Zone) -> Result<Self, Error> {
        match Timestamp::from_second(seconds) {
            Ok(instant) if instant >= FIRST => Ok(Self { instant, zone }),
            _ => Err(Error::InvalidMoment {
                text: seconds.to_string(),
                problem: "it is outside the years 1 to 9999; pass seconds, not milliseconds",
            }),
        }
    }

    /// Whole seconds since the Unix epoch, rounded down.
    #[must_use]
    pub fn unix_seconds(&self) -> i64 {
        self.instant.as_second() - i64::from(self.instant.subsec_nanosecond() < 0)
    }

    /// The local year.
    #[must_use]
    pub fn year(&self) -> i16 {
        self.wall().year()
    }

    /// The local month, from 1 to 12.
    #[must_use]
    pub fn month(&self) -> u8 {
        self.wall().month().unsigned_abs()
    }

    /// The local day of the month, from 1.
    #[must_use]
    pub fn day(&self) -> u8 {
        self.wall().day().unsigned_abs()
    }

    /// The local day of the week, from 1 for Monday to 7 for Sunday.
    #[must_use]
    pub fn weekday(&self) -> u8 {
        self.wall().weekday().to_monday_one_offset().unsigned_abs()
    }

    /// The local hour, from 0 to 23.
    #[must_use]
    pub fn hour(&self) -> u8 {
        self.wall().hour().unsigned_abs()
    }

    /// The local minute, from 0 to 59.
    #[must_use]
    pub fn minute(&self) -> u8 {
        self.wall().minute().unsigned_abs()
    }

    /// How far local time is ahead of UTC.
    #[must_use]
    pub fn offset_seconds(&self) -> i32 {
        self.zone.0.to_offset(self.instant).seconds()
    }

    /// The zone in which its date is told.
    #[must_use]
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// The same instant in another zone.
    #[must_use]
    pub fn in_zone(&self, zone: Zone) -> Self {
        Self { instant: self.instant, zone }
    }

    /// When the date line next changes: the first instant with another local date.
    ///
    /// That is not always 00:00, nor always tomorrow: zones have skipped midnight, skipped whole
    /// days, and gone back across midnight.
    #[must_use]
    pub fn start_of_next_day(&self) -> Self {
        let end = day::end(&self.zone.0, self.unix_seconds());
        Self::saturating(day::instant(end), self.zone.clone())
    }

    /// The local date and time, to the second.
    pub(super) fn wall(&self) -> DateTime {
        self.zone.0.to_datetime(day::instant(self.unix_seconds()))
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const FORM: &str =
            "write it like 2026-10-17T23:55+02:00[Europe/Berlin], with Z or an offset";
        const RANGE: &str = "it is outside the years 1 to 9999";
        const CONFLICT: &str = "its zone has another offset then; correct it, or write UTC with Z";
        let invalid = |problem| Error::InvalidMoment { text: shorten(text), problem };

        let pieces = Pieces::parse(text.trim()).map_err(|_| invalid(FORM))?;
        let (time, written) = pieces.time().zip(pieces.offset()).ok_or_else(|| invalid(FORM))?;
        let offset = written.to_numeric_offset();
        let instant = offset.to_timestamp(pieces.date().to_datetime(time)).ok();
        let instant = instant.filter(|&t| t >= FIRST).ok_or_else(|| invalid(RANGE))?;
        let zone = match pieces.time_zone_annotation().map(TimeZoneAnnotation::kind) {
            Some(TimeZoneAnnotationKind::Named(name)) => name.as_str().parse()?,
            Some(&TimeZoneAnnotationKind::Offset(offset)) => Zone(TimeZone::fixed(offset)),
            _ => Zone(TimeZone::fixed(offset)),
        };
        // `Z` and `-00:00` give the instant without a claim about local time (RFC 9557, 2.2).
        let claims =
            matches!(written, PiecesOffset::Numeric(n) if !(offset.is_zero() && n.is_negative()));
        if claims && zone.0.to_offset(instant) != offset {
            return Err(invalid(CONFLICT));
        }
        Ok(Self { instant, zone })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.zone.0.to_offset(self.instant);
        let mut text = offset.to_datetime(self.instant).to_string();
        spell::offset(&mut text, offset.seconds());
        if let Some(name) = self.zone.0.iana_name() {
            text.extend(["[", name, "]"]);
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Moment({self})")
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl From<&Moment> for Moment {
    fn from(moment: &Moment) -> Self {
        moment.clone()
    }
}

impl From<&ZonedDateTime> for Moment {
    fn from(time: &ZonedDateTime) -> Self {
        Self::saturating(time.timestamp(), Zone::adopt(time.time_zone()))
    }
}

impl From<ZonedDateTime> for Moment {
    fn from(time: ZonedDateTime) -> Self {
        Self::from(&time)
    }
}

impl From<Moment> for ZonedDateTime {
    fn from(moment: Moment) -> Self {
        moment.instant.to_zoned_datetime(moment.zone.0)
    }
}
