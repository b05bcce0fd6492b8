//! Where a section's text comes from.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::digest::Digest;
use crate::prompt::content::Content;
use crate::prompt::session::Session;
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

/// What a source may know about the render that calls it.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub(super) now: &'a Moment,
    pub(super) session: &'a Session,
    /// The session's values that the source has read, which its answer may quote.
    pub(super) inputs: &'a Mutex<BTreeMap<String, Digest>>,
}

impl<'a> Scope<'a> {
    /// The render's one reading of the clock, in the session's zone.
    #[must_use]
    pub fn now(&self) -> &'a Moment {
        self.now
    }

    /// The session's agent.
    #[must_use]
    pub fn agent(&self) -> Option<&'a str> {
        self.session.agent()
    }

    /// The text that the session holds under `key`.
    #[must_use]
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let text = self.session.get(key)?;
        let mut inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        inputs.insert(key.to_owned(), Digest::of(text));
        Some(text)
    }
}

/// A source that is asked at every render. Any closure `|scope: &Scope|` is one.
///
/// Write the parameter's type even if it is unused, as in `|_: &Scope|`: Rust cannot infer it. A
/// closure returns owned or static text, an `Option` of it, or a [`Content`].
///
/// It should not block. Await a slow source first, and hand its answer to [`Session::set`].
///
/// ```
/// use dateline::{Content, ContextProvider, PromptBuilder, Scope, Session, SystemClock};
///
/// struct Customer;
///
/// impl ContextProvider for Customer {
///     fn provide(&self, scope: &Scope<'_>) -> Content {
///         scope.get("plan").map(|plan| format!("On the {plan} plan.")).into()
///     }
/// }
///
/// let prompt = PromptBuilder::new(SystemClock::utc()).context("customer", Customer).build()?;
/// let mut session = Session::new();
/// session.set("plan", "team");
/// assert!(prompt.one_shot(&session)?.contains("On the team plan."));
/// # Ok::<(), dateline::Error>(())
/// ```
pub trait ContextProvider: Send + Sync {
    /// The section's whole current value.
    fn provide(&self, scope: &Scope<'_>) -> Content;
}

impl<F, T> ContextProvider for F
where
    F: Fn(&Scope<'_>) -> T + Send + Sync,
    T: Into<Content>,
{
    fn provide(&self, scope: &Scope<'_>) -> Content {
        self(scope).into()
    }
}

impl<P: ContextProvider + ?Sized> ContextProvider for Arc<P> {
    fn provide(&self, scope: &Scope<'_>) -> Content {
        P::provide(self, scope)
    }
}

impl ContextProvider for Box<dyn ContextProvider> {
    fn provide(&self, scope: &Scope<'_>) -> Content {
        self.as_ref().provide(scope)
    }
}

/// The source that shows the session's value of the section's name; see [`Session::set`] and
/// [`Session::set_item`].
///
/// A key that was never set is [`Content::Unavailable`].
#[derive(Clone, Copy, Debug)]
pub struct FromSession;

/// Where a section's text comes from. Pass fixed text, a [`Content`], [`FromSession`], a closure
/// `|scope: &Scope|` or a [`ContextProvider`]; each converts to this.
#[derive(Clone)]
pub struct Source(pub(super) Origin);

#[derive(Clone)]
pub(super) enum Origin {
    Fixed(String),
    Session,
    Date(DateStyle),
    /// The time at which the user's message was sent.
    Stamp,
    Provider(Arc<dyn ContextProvider>),
}

impl From<Content> for Source {
    fn from(content: Content) -> Self {
        match content {
            Content::Text(text) => text.into(),
            other => (move |_: &Scope<'_>| other.clone()).into(),
        }
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self(Origin::Fixed(text))
    }
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Source {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<FromSession> for Source {
    fn from(_: FromSession) -> Self {
        Self(Origin::Session)
    }
}

impl<P: ContextProvider + 'static> From<P> for Source {
    fn from(provider: P) -> Self {
        Self(Origin::Provider(Arc::new(provider)))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Origin::Fixed(text) => write!(f, "Fixed({} bytes)", text.len()),
            Origin::Session => f.write_str("FromSession"),
            Origin::Date(style) => style.fmt(f),
            Origin::Stamp => f.write_str("Stamp"),
            Origin::Provider(_) => f.write_str("Provider"),
        }
    }
}
