//! Where the time comes from.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use crate::error::Error;
use crate::time::moment::{FIRST, Moment};
use crate::time::zone::Zone;

/// A source of the current moment. A render reads it once.
pub trait Clock: Send + Sync {
    /// The current instant, in the zone to use for sessions that have none.
    fn now(&self) -> Moment;
}

impl<C: Clock + ?Sized> Clock for Arc<C> {
    fn now(&self) -> Moment {
        C::now(self)
    }
}

impl<C: Clock + ?Sized> Clock for Box<C> {
    fn now(&self) -> Moment {
        C::now(self)
    }
}

/// The machine's clock.
///
/// It has no default, because the zone decides the date: [`local`](Self::local) suits a program on
/// the user's machine, and [`utc`](Self::utc) a server whose sessions carry their own zones.
///
/// On `wasm32-unknown-unknown` the standard library has no clock, and reading this one panics.
/// Implement [`Clock`] there, over the host's time and zone.
///
/// ```
/// use dateline::{Clock, SystemClock, date_line};
///
/// let clock = SystemClock::in_zone("Asia/Tokyo".parse()?);
/// assert!(date_line(clock.now()).ends_with("JST (UTC+09:00)."));
/// # Ok::<(), dateline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SystemClock(Place);

#[derive(Clone, Debug)]
enum Place {
    Chosen(Zone),
    /// The host's zone, and when it was looked up.
    Host(Arc<Mutex<Moment>>),
}

impl SystemClock {
    /// The clock in UTC.
    #[must_use]
    pub fn utc() -> Self {
        Self::in_zone(Zone::utc())
    }

    /// The clock in the given zone.
    #[must_use]
    pub fn in_zone(zone: Zone) -> Self {
        Self(Place::Chosen(zone))
    }

    /// The clock in the host's zone. It follows a change of that zone within a minute.
    ///
    /// # Errors
    /// As for [`Zone::local`]. If a later look-up fails, the clock keeps the last zone.
    pub fn local() -> Result<Self, Error> {
        let seen = Moment::saturating(system_time(), Zone::local()?);
        Ok(Self(Place::Host(Arc::new(Mutex::new(seen)))))
    }

    fn at(&self, instant: Timestamp) -> Moment {
        let zone = match &self.0 {
            Place::Chosen(zone) => zone.clone(),
            Place::Host(seen) => {
                let mut seen = lock(seen);
                // By wall time: a monotonic clock stands still while a laptop travels asleep.
                if instant.as_second().abs_diff(seen.unix_seconds()) >= 60 {
                    let zone = Zone::local().unwrap_or_else(|_| seen.zone.clone());
                    *seen = Moment::saturating(instant, zone);
                }
                seen.zone.clone()
            }
        };
        Moment::saturating(instant, zone)
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Moment {
        self.at(system_time())
    }
}

#[expect(clippy::disallowed_methods, reason = "the crate's only read of the machine's clock")]
fn system_time() -> Timestamp {
    let now = SystemTime::now();
    Timestamp::try_from(now)
        .unwrap_or_else(|_| if now < SystemTime::UNIX_EPOCH { FIRST } else { Timestamp::MAX })
}

/// A clock that moves only when told to, for tests and replays. Its clones share one time.
///
/// ```
/// use std::time::Duration;
/// use dateline::{Clock, DateStyle, FixedClock};
///
/// let clock = FixedClock::at("2026-10-17T23:59:00+02:00[Europe/Berlin]")?;
/// clock.clone().advance(Duration::from_secs(60));
/// assert_eq!(DateStyle::Long.line(clock.now()), "Today is Sunday 18 October 2026.");
/// # Ok::<(), dateline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedClock(Arc<Mutex<Moment>>);

impl FixedClock {
    /// A clock that stands at `now`.
    #[must_use]
    pub fn new(now: impl Into<Moment>) -> Self {
        Self(Arc::new(Mutex::new(now.into())))
    }

    /// A clock that stands at a moment such as `2026-10-17T10:00:00Z[Europe/Berlin]`.
    ///
    /// # Errors
    /// If the text does not parse as a [`Moment`].
    pub fn at(text: &str) -> Result<Self, Error> {
        text.parse::<Moment>().map(Self::new)
    }

    /// Moves the clock to `now`, and to its zone.
    pub fn set(&self, now: impl Into<Moment>) {
        *lock(&self.0) = now.into();
    }

    /// Moves the clock forward, stopping at the last instant there is.
    pub fn advance(&self, by: Duration) {
        let mut now = lock(&self.0);
        now.instant = now.instant.checked_add(by).unwrap_or(Timestamp::MAX);
    }
}

impl Clock for FixedClock {
    fn now(&self) -> Moment {
        lock(&self.0).clone()
    }
}

/// A moment is valid whatever happened to the thread that held it.
fn lock(moment: &Mutex<Moment>) -> MutexGuard<'_, Moment> {
    moment.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_clock_looks_its_zone_up_again_after_a_minute_either_way() {
        let departed: Moment = "2026-10-17T10:00:00+01:23".parse().unwrap();
        let host = Zone::local().unwrap_or(departed.zone.clone());
        for (seconds, expected) in [(59, &departed.zone), (60, &host), (-60, &host)] {
            let clock = SystemClock(Place::Host(Arc::new(Mutex::new(departed.clone()))));
            let later = Timestamp::from_second(departed.unix_seconds() + seconds).unwrap();
            assert_eq!(clock.at(later).zone(), expected);
        }
    }
}
