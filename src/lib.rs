//! Tell a language model what day it is, and anything else that changes, without breaking the
//! provider's prompt cache.

mod block;
#[cfg(feature = "wire")]
pub mod check;
mod error;
mod prompt;
mod time;
#[cfg(feature = "wire")]
pub mod wire;

pub use crate::block::escape::escape;
pub use crate::error::Error;
pub use crate::prompt::builder::PromptBuilder;
pub use crate::prompt::content::Content;
pub use crate::prompt::render::Prompt;
pub use crate::prompt::rendered::Rendered;
pub use crate::prompt::section::{Placement, Section};
pub use crate::prompt::session::Session;
pub use crate::prompt::source::{ContextProvider, FromSession, Scope, Source};
pub use crate::time::clock::{Clock, FixedClock, SystemClock};
pub use crate::time::line::{DateStyle, date_line};
pub use crate::time::moment::Moment;
pub use crate::time::zone::Zone;
