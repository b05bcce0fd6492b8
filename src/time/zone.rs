//! A time zone, and its text form.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::error::{Error, shorten};
use crate::time::{rules, spell};

/// A time zone: an IANA name with current rules, or a bare offset.
///
/// Text may have any letter case and outer spaces. An offset's sign is read as people mean it, so
/// `GMT-3` is three hours behind UTC. Abbreviations such as `IST` and Windows names are refused
/// rather than guessed.
///
/// ```
/// use dateline::Zone;
///
/// let zone: Zone = " europe/amsterdam ".parse()?;
/// assert_eq!(zone.to_string(), "Europe/Amsterdam");
/// assert_eq!("UTC+5:30".parse::<Zone>()?.to_string(), "+05:30");
/// assert!("IST".parse::<Zone>().is_err());
/// # Ok::<(), dateline::Error>(())
/// ```
///
/// Serde stores a zone as that text, and it loads again as the same zone. Storing fails only for a
/// zone that no text can name, such as a host's zone file of unknown origin.
#[derive(Clone, Eq, PartialEq)]
pub struct Zone(pub(super) TimeZone);

impl Zone {
    /// Coordinated Universal Time.
    #[must_use]
    pub const fn utc() -> Self {
        Self(TimeZone::UTC)
    }

    /// Takes another library's zone, with our rules if we know its name.
    pub(super) fn adopt(zone: &TimeZone) -> Self {
        if zone.is_unknown() {
            return Self::utc();
        }
        let current = zone.iana_name().and_then(rules::named);
        Self(current.unwrap_or_else(|| zone.clone()))
    }

    /// The zone as text, if it has a name, an offset or a POSIX rule.
    fn text(&self) -> Option<String> {
        if let Some(name) = self.0.iana_name() {
            return Some(name.to_owned());
        }
        if let Ok(offset) = self.0.to_fixed_offset() {
            let mut text = String::new();
            spell::offset(&mut text, offset.seconds());
            return Some(text);
        }
        // Quoted, because the POSIX rule `GMT-3` is the opposite of what people mean by it.
        let rule = DateTimePrinter::new().time_zone_to_string(&self.0).ok()?;
        Some(match rule.find(|c: char| !c.is_ascii_alphabetic())? {
            0 => rule,
            end => format!("<{}>{}", &rule[..end], &rule[end..]),
        })
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const LONGEST: usize = 128;
        let found = match text.trim() {
            text if text.len() > LONGEST => None,
            "Z" | "z" => Some(TimeZone::UTC),
            text if is_three_digits(text) => {
                return Err(Error::AmbiguousOffset { text: text.into() });
            }
            rule if rule.starts_with('<') => TimeZone::posix(rule).ok(),
            text => rules::named(text)
                .or_else(|| bare_offset(text).map(TimeZone::fixed))
                .or_else(|| rules::named(&text.replace(' ', "_"))),
        };
        found.map(Self).ok_or_else(|| Error::UnknownZone { text: shorten(text) })
    }
}

/// `-540` is 5:40 to a person, and nine hours ahead to a browser's `getTimezoneOffset`.
fn is_three_digits(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-', '\u{2212}', ' ']);
    digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads `+05:30`, `+0530`, `UTC+5:30` or `GMT -3`.
fn bare_offset(text: &str) -> Option<Offset> {
    let unsigned = match text.split_at_checked(3) {
        Some((base, rest)) if ["UTC", "GMT"].iter().any(|b| b.eq_ignore_ascii_case(base)) => rest,
        _ => text,
    };
    let mut chars = unsigned.trim_start().chars();
    let sign = match chars.next()? {
        '+' => 1,
        '-' | '\u{2212}' => -1,
        _ => return None,
    };
    let digits = chars.as_str().trim_start();
    if !digits.bytes().all(|b| b.is_ascii_digit() || b == b':') {
        return None;
    }
    let (hours, rest) = match digits.split_once(':') {
        Some(fields) => fields,
        None if digits.len() > 2 => digits.split_at(digits.len() - 2),
        None => (digits, "00"),
    };
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    if hours.len() > 2 || minutes.len() != 2 || seconds.len() != 2 {
        return None;
    }
    let below = |field: &str, limit| field.parse::<i32>().ok().filter(|&n| n < limit);
    let total = below(hours, 24)? * 3600 + below(minutes, 60)? * 60 + below(seconds, 60)?;
    Offset::from_seconds(sign * total).ok()
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text().as_deref().unwrap_or("(unnamed)"))
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Zone({self})")
    }
}

impl Serialize for Zone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.text().filter(|text| text.parse().as_ref() == Ok(self)) {
            Some(text) => serializer.serialize_str(&text),
            None => Err(ser::Error::custom(format_args!(
                "time zone {self} could not be loaded again; use an IANA name (for the host's, set TZ)"
            ))),
        }
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
    }
}
