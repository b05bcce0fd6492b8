//! What a source has to say.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// A section's value at one render. Text converts to it, and `None` to [`Absent`](Self::Absent).
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// The whole current value. Blank text counts as [`Absent`](Self::Absent).
    Text(String),
    /// Texts under keys that are known only at run time, such as files by their paths. Each is a
    /// block of its own, named `SECTION/KEY`. See [`items`](Self::items).
    Items(BTreeMap<String, String>),
    /// There is no value. If the model was told one, it is retracted once.
    Absent,
    /// The value is not known, as when its source timed out. The last value stays in force.
    Unavailable,
}

impl Content {
    /// The whole set of a section's items, from pairs of a key and a text.
    ///
    /// A key is any text of 1 to 1,024 bytes, and of two pairs with one key the later counts. An
    /// item with blank text is left out, and an empty set counts as [`Absent`](Self::Absent).
    ///
    /// ```
    /// use dateline::{Content, PromptBuilder, Session, SystemClock};
    ///
    /// let skills = Content::items([("pdf", "Reads PDF files."), ("sql", "Queries the database.")]);
    /// let prompt = PromptBuilder::new(SystemClock::utc()).context("skills", skills).build()?;
    /// let sent = prompt.one_shot(&Session::new())?;
    /// assert!(sent.contains("<context name=\"skills/pdf\">\nReads PDF files.\n</context>"));
    /// # Ok::<(), dateline::Error>(())
    /// ```
    pub fn items(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        Self::Items(pairs.into_iter().map(|(key, text)| (key.into(), text.into())).collect())
    }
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
