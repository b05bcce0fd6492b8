//! Why a provider's prompt cache missed.
//!
//! It reads the request bodies of any harness, whether or not that uses the rest of this crate,
//! in the order in which the provider's cache does, and reports the first change that the model
//! would see.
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
//!
//! These are not breaks: a last message that only grew, blocks added to input that had no answer
//! yet, moved cache markers, sampling settings, a tool server's credentials, a string in place of
//! one text part, JSON's spacing and escapes, and key order outside schemas and tool data.

mod body;
mod cause;
mod dates;
mod diff;
mod find;
mod markers;
mod parse;
mod report;
mod shared;
mod tree;

pub use self::cause::Cause;
pub use self::find::{assert_extends, find_break};
pub use self::markers::{MarkerFault, find_marker_fault};
pub use self::report::PrefixBreak;
