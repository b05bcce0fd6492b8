//! What a source has to say.

use std::borrow::Cow;

/// A section's value at one render. Text converts to it, and `None` to [`Absent`](Self::Absent).
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// The whole current value. Blank text counts as [`Absent`](Self::Absent).
    Text(String),
    /// There is no value. If the model was told one, it is retracted once.
    ///
    /// To retire a section, keep its name with this as its source.
    Absent,
    /// The value is not known, as when its source timed out. What the model was told stands.
    Unavailable,
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Content {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Cow<'_, str>> for Content {
    fn from(text: Cow<'_, str>) -> Self {
        Self::Text(text.into_owned())
    }
}

impl<T: Into<Content>> From<Option<T>> for Content {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}
