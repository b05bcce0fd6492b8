//! Recipes for harness libraries that hold typed messages. Copy the one that you need.

pub mod with_async_openai;
pub mod with_genai;
pub mod with_rig;
