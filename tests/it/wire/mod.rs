//! Requests, for all five APIs.

pub mod dialect;
mod judges;
mod markers;
mod placing;
mod promises;
mod refusals;
mod shapes;
pub mod talk;
