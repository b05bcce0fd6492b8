//! Tell a language model what day it is, and anything else that changes, without breaking the
//! provider's prompt cache. Three promises: **the right day; same day, same bytes; append only.**
//!
//! ```
//! use dateline::{PromptBuilder, Session, SystemClock};
//!
//! let prompt = PromptBuilder::new(SystemClock::utc()).instructions("identity", "Be kind.").build()?;
//! let mut session = Session::new().with_zone("Asia/Tokyo".parse()?);
//! let mut texts = vec![String::from("What day is it?")];
//!
//! let rendered = prompt.render(&mut session, &texts)?;
//! rendered.add_to(&mut texts[0]); // send this with rendered.system(), and keep it
//! assert!(texts[0].contains("Current date: ") && !rendered.system().contains("Current date: "));
//! # Ok::<(), dateline::Error>(())
//! ```
//!
//! Start at [`PromptBuilder`] and [`Placement`], or at [`date_line`] for the line alone.
//! Two features are on by default: `chrono` converts chrono's and chrono-tz's types, and `wire`
//! adds the modules `wire`, which builds providers' requests, and `check`, which explains misses.

mod block;
#[cfg(feature = "wire")]
pub mod check;
mod digest;
mod error;
mod prompt;
mod time;
#[cfg(feature = "wire")]
pub mod wire;

pub use crate::block::escape::escape;
pub use crate::error::Error;
pub use crate::prompt::Prompt;
pub use crate::prompt::builder::PromptBuilder;
pub use crate::prompt::content::Content;
pub use crate::prompt::rendered::Rendered;
pub use crate::prompt::section::{Placement, Section};
pub use crate::prompt::session::Session;
pub use crate::prompt::shared::SharedSession;
pub use crate::prompt::source::{ContextProvider, FromSession, Scope, Source};
pub use crate::time::clock::{Clock, FixedClock, SystemClock};
pub use crate::time::line::{DateStyle, date_line};
pub use crate::time::moment::Moment;
pub use crate::time::zone::Zone;

/// The Rust in the manual runs as doctests.
#[cfg(all(doctest, feature = "wire"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/check.md")]
#[doc = include_str!("../docs/prompts.md")]
#[doc = include_str!("../docs/providers.md")]
#[doc = include_str!("../docs/recipes.md")]
struct Manual;
