//! The five request formats.

use std::str::FromStr;

use crate::error::{Error, shorten};
use crate::wire::shape::Shape;
use crate::wire::{anthropic, bedrock, gemini, openai_chat, openai_responses};

/// A provider's request format.
///
/// It parses from `anthropic`, `bedrock`, `gemini`, `openai-chat` and `openai-responses`, in any
/// letter case and with any punctuation.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Api {
    /// Anthropic Messages.
    Anthropic,
    /// Amazon Bedrock Converse.
    Bedrock,
    /// Google Gemini `generateContent`.
    Gemini,
    /// OpenAI Chat Completions, and compatible servers.
    OpenAiChat,
    /// OpenAI Responses.
    OpenAiResponses,
}

impl Api {
    pub(crate) const ALL: [Self; 5] =
        [Self::Anthropic, Self::Bedrock, Self::Gemini, Self::OpenAiChat, Self::OpenAiResponses];

    pub(crate) fn shape(self) -> &'static Shape {
        match self {
            Self::Anthropic => &anthropic::SHAPE,
            Self::Bedrock => &bedrock::SHAPE,
            Self::Gemini => &gemini::SHAPE,
            Self::OpenAiChat => &openai_chat::SHAPE,
            Self::OpenAiResponses => &openai_responses::SHAPE,
        }
    }
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let letters = text.replace(|c: char| !c.is_alphanumeric(), "");
        let named = |api: &Self| format!("{api:?}").eq_ignore_ascii_case(&letters);
        Self::ALL.into_iter().find(named).ok_or_else(|| Error::UnknownApi { text: shorten(text) })
    }
}
