//! The integration tests, in one binary. They use the public API only.

mod blocks;
mod budget;
mod conversions;
mod date_lines;
mod host;
mod placements;
mod promises;
mod refusals;
mod sections;
mod sessions;
mod support;
mod zones;
