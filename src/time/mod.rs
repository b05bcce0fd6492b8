//! Clocks, zones and the date line. Knows nothing of prompts.

pub(crate) mod calendar;
#[cfg(feature = "chrono")]
mod chrono;
pub(crate) mod clock;
mod day;
mod host;
pub(crate) mod line;
pub(crate) mod moment;
mod rules;
pub(crate) mod spell;
pub(crate) mod stamp;
pub(crate) mod zone;
