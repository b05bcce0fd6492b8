//! Finding the host's zone.

use std::env;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::error::{Error, shorten};
use crate::time::rules;
use crate::time::zone::Zone;

impl Zone {
    /// The host's zone, as `date` would find it: `TZ` in any of its forms, else `/etc/localtime`
    /// (or the platform's setting), else UTC.
    ///
    /// The zone gets current rules by its name. Where the name contradicts the zone file, as when
    /// a container mounts its host's `/etc/localtime`, the file wins.
    ///
    /// # Errors
    /// [`Error::HostZone`] if `TZ` is set and cannot be used.
    pub fn local() -> Result<Self, Error> {
        let variable = env::var_os("TZ");
        let tz = variable.as_ref().map(|tz| bare(tz.as_encoded_bytes()));
        let look_up = |db: &TimeZoneDatabase| {
            let found = db.try_system_with_tz_env(tz).ok();
            found.filter(|zone| !zone.is_unknown())
        };
        // With no database to look a name up in, jiff reads the file or the POSIX rule itself.
        let file = look_up(&TimeZoneDatabase::none());
        let by_name = (rules::DATABASES.iter().filter_map(look_up))
            .find(|zone| zone.iana_name().is_some())
            .or_else(|| match (tz, &file) {
                // A copy, unlike a link, does not give its name away.
                (None | Some(b"/etc/localtime"), Some(_)) => {
                    rules::named(&iana_time_zone::get_timezone().ok()?)
                }
                _ => None,
            });
        match (by_name, file, variable) {
            (Some(named), Some(file), _) if contradict(&named, &file) => Ok(Self(file)),
            (Some(zone), ..) | (None, Some(zone), _) => Ok(Self(zone)),
            (None, None, None) => Ok(Self::utc()),
            (None, None, Some(tz)) => {
                // A rule without dates, such as `CET-1CEST`, gets the C library's.
                let tz = tz.to_string_lossy();
                let rule = TimeZone::posix(&format!("{tz},M3.2.0,M11.1.0"));
                rule.map(Self).map_err(|_| Error::HostZone { tz: shorten(&tz) })
            }
        }
    }
}

/// `TZ` without the spaces and prefixes that leave its meaning alone.
fn bare(tz: &[u8]) -> &[u8] {
    let prefixes: [&[u8]; 3] = [b":", b"posix/", b"right/"];
    (prefixes.iter()).fold(tz.trim_ascii(), |tz, p| tz.strip_prefix(*p).unwrap_or(tz))
}

/// Whether a file holds another place's rules, as opposed to an old release of the named ones.
///
/// An old release lacks recent laws or corrections to history, but hardly ever both.
fn contradict(named: &TimeZone, file: &TimeZone) -> bool {
    const YEAR: i64 = 31_556_952;
    let differ = |years: Range<i64>| {
        let fortnights = (years.start - 1970) * 26..(years.end - 1970) * 26;
        fortnights
            .filter_map(|n| Timestamp::from_second(n * YEAR / 26).ok())
            .any(|instant| named.to_offset(instant) != file.to_offset(instant))
    };
    differ(2020..2037) && differ(1970..2020)
}
