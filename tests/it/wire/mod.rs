//! Requests, for every API.

mod authority;
mod clean_history;
pub mod dialect;
mod judges;
mod markers;
mod placing;
mod promises;
mod recorded;
mod refusals;
mod shapes;
pub mod talk;
mod thinking;
mod usage;
mod waiting;
