//! The integration tests, in one binary. They use the public API only.

mod blocks;
mod budget;
#[cfg(feature = "wire")]
mod check;
mod conversions;
mod date_lines;
mod host;
mod placements;
mod promises;
mod refusals;
mod sections;
mod sessions;
mod support;
#[cfg(feature = "wire")]
mod wire;
mod zones;
