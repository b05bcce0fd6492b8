//! The integration tests, in one binary. They use the public API only.

mod blocks;
mod budget;
#[cfg(feature = "wire")]
mod check;
mod conversions;
mod date_lines;
mod deploys;
mod host;
mod items;
mod notices;
mod outages;
mod pins;
mod placements;
mod promises;
mod refusals;
mod sections;
mod sessions;
mod stamps;
mod support;
#[cfg(feature = "wire")]
mod wire;
mod world;
mod zones;
