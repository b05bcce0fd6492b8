//! The request formats. Each provider's rules stand in its own file, and nowhere else.

mod anthropic;
mod bedrock;
mod gemini;
mod gemini_interactions;
mod openai_chat;
mod openai_responses;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, shorten};
use crate::wire::shape::Shape;

/// A provider's request format.
///
/// Its text, for `Display` and serde, is the name in each variant's description. That parses in
/// any letter case and with any punctuation.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Api {
    /// `anthropic`: Anthropic Messages.
    Anthropic,
    /// `bedrock`: Amazon Bedrock Converse.
    Bedrock,
    /// `gemini`: Google Gemini `generateContent`.
    Gemini,
    /// `gemini-interactions`: Google Gemini Interactions.
    GeminiInteractions,
    /// `openai-chat`: OpenAI Chat Completions, and compatible servers.
    OpenAiChat,
    /// `openai-responses`: OpenAI Responses.
    OpenAiResponses,
}

impl Api {
    pub(crate) const ALL: &[Self] = &[
        Self::Anthropic,
        Self::Bedrock,
        Self::Gemini,
        Self::GeminiInteractions,
        Self::OpenAiChat,
        Self::OpenAiResponses,
    ];

    pub(crate) fn shape(self) -> &'static Shape {
        match self {
            Self::Anthropic => &anthropic::SHAPE,
            Self::Bedrock => &bedrock::SHAPE,
            Self::Gemini => &gemini::SHAPE,
            Self::GeminiInteractions => &gemini_interactions::SHAPE,
            Self::OpenAiChat => &openai_chat::SHAPE,
            Self::OpenAiResponses => &openai_responses::SHAPE,
        }
    }
}

/// Whether a key holds any provider's cache marker. Gateways take one provider's markers in
/// another's format.
pub(crate) fn is_marker_key(key: &str) -> bool {
    [&anthropic::MARKERS, &bedrock::MARKERS, &openai_responses::MARKERS]
        .iter()
        .any(|rules| rules.key == key)
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.shape().id)
    }
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        let typed = letters(text);
        Self::ALL.iter().copied().find(|api| letters(api.shape().id) == typed).ok_or_else(|| {
            let mut known: Vec<_> = Self::ALL.iter().map(Self::to_string).collect();
            let last = known.pop().unwrap_or_default();
            Error::UnknownApi {
                text: shorten(text),
                known: format!("{} or {last}", known.join(", ")),
            }
        })
    }
}

impl TryFrom<String> for Api {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Api> for String {
    fn from(api: Api) -> Self {
        api.to_string()
    }
}
