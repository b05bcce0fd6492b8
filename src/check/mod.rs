//! Why a provider's prompt cache missed. Needs the feature `wire`.
//!
//! It reads the request bodies of any harness, whether or not that uses the rest of this crate,
//! in the order in which the provider's cache does. An [`Audit`] accounts for every miss in a log.
//! [`find_break`] compares two requests, and reports the first change that the model would see:
//!
//! ```
//! use dateline::check::{Cause, find_break};
//! use dateline::wire::Api;
//!
//! let body = |day: &str| {
//!     format!(r#"{{"system": "Today is {day}.", "messages": [{{"role": "user", "content": "Hi"}}]}}"#)
//! };
//! let found = find_break(Api::Anthropic, &body("22 October"), &body("23 October"))?.unwrap();
//! assert_eq!((found.path(), found.cause()), ("system", Cause::Timestamp));
//! println!("{found}");
//! # Ok::<(), dateline::Error>(())
//! ```

mod audit;
mod body;
mod cause;
mod dates;
mod diagnose;
mod diff;
mod find;
mod markers;
mod normalize;
mod parse;
mod quote;
mod report;
mod tree;

pub use self::audit::{Audit, Exchange, Finding, Outcome, Summary};
pub use self::cause::Cause;
pub use self::find::{assert_extends, find_break};
pub use self::markers::{MarkerFault, find_marker_fault};
pub use self::report::PrefixBreak;
