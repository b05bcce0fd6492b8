//! Tell a language model what day it is, and anything else that changes, without breaking the
//! provider's prompt cache.
//!
//! A cache serves only the part of a request that starts exactly like an earlier one. A date in the
//! system prompt therefore either goes stale or costs the whole cache when it changes. This crate
//! keeps the system prompt as it was first sent, and adds what has changed to the newest message,
//! once. It promises **the right day; same day, same bytes; append only.**
//!
//! ```
//! use dateline::{FixedClock, FromSession, PromptBuilder, Session};
//!
//! // Once, for every conversation. A real program uses `SystemClock`.
//! let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z[Europe/Berlin]")?)
//!     .instructions("identity", "You are North.")
//!     .context("git", FromSession)
//!     .build()?;
//!
//! let (mut session, mut texts) = (Session::new(), vec![String::from("What is left to commit?")]);
//! session.set("git", "2 files changed");
//!
//! // Before every request. Send `rendered.system()` as the system prompt.
//! let rendered = prompt.render(&mut session, &texts)?;
//! rendered.add_to(&mut texts[0]);
//! assert_eq!(texts[0], r#"<context name="today">
//! Current date: 2026-10-17 (Saturday), local time zone CEST (UTC+02:00).
//! </context>
//! <context name="git">
//! 2 files changed
//! </context>
//!
//! What is left to commit?"#);
//!
//! // The history holds both values now, so the next message needs nothing.
//! texts.push("Commit them.".into());
//! assert_eq!(prompt.render(&mut session, &texts)?.turn(), None);
//! # Ok::<(), dateline::Error>(())
//! ```
//!
//! # Terms
//!
//! | Term | Meaning |
//! |---|---|
//! | *section* | A named piece of a [`Prompt`]: instructions, context or the date. See [`Section`]. |
//! | *prefix* | The system prompt, which every request of a conversation starts with. |
//! | *block* | A section's value between tags, as above. To *tell* a value is to send its block. |
//! | *turn* | The blocks that one render adds. |
//! | *pin* | A value as it stands in the prefix. When it changes, the pin stays and a block is told. |
//! | *retract* | To tell that a value no longer applies. |
//! | *session* | What is true for one conversation, and what was sent in it. See [`Session`]. |
//!
//! # Where to go next
//!
//! The [`manual`] has a page for each topic. For the date alone, there is [`date_line`]. The
//! feature `wire` adds two modules: `wire` builds whole requests for six APIs, and `check` says why
//! a cache missed. The feature `chrono` converts chrono's types. Both are on by default.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod block;
#[cfg(feature = "wire")]
pub mod check;
mod digest;
mod error;
// Its examples need `wire` to run, but not to be read.
#[cfg(any(all(doc, not(doctest)), all(doctest, feature = "wire")))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod manual;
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
