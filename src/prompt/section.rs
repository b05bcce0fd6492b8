//! One named piece of a prompt, and the rules for declaring it.

use crate::block::syntax::{Tag, is_name};
use crate::error::{Error, shorten};
use crate::prompt::source::{Origin, Scope, Source};
use crate::time::calendar::three_weeks;
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

const DATE_NAME: &str = "today";

/// Where a section's text goes, which decides what a change costs.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Placement {
    /// In a block after the conversation, kept in the history. A change adds one block.
    /// The default for the date and for context.
    Turn,
    /// In the prefix, as it was at the session's first render. A change adds one block.
    /// The default for computed instructions.
    Pinned,
    /// In the prefix, rendered afresh. The default for fixed instructions.
    ///
    /// # Cache effect
    /// A change rewrites the prefix: for the date, once a day at local midnight. Nothing is
    /// remembered, so an unavailable value leaves the prefix too.
    Prefix,
}

/// A named piece of a prompt: instructions, context or the date.
///
/// ```
/// use dateline::{DateStyle, FromSession, Placement, PromptBuilder, Section, SystemClock};
///
/// PromptBuilder::new(SystemClock::utc())
///     .section(Section::instructions("tips", "Cite files.").agents(["north"]).optional(10))
///     .section(Section::date(DateStyle::Long).placement(Placement::Pinned))
///     .section(Section::context("git", FromSession).max_bytes(2_000))
///     .build()?;
/// # Ok::<(), dateline::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Section {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) source: Source,
    pub(super) placement: Placement,
    pub(super) agents: Option<Vec<String>>,
    pub(super) priority: Option<i32>,
    pub(super) max_bytes: Option<usize>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Kind {
    Instructions,
    Context,
    Date,
}

impl Section {
    fn new(name: String, kind: Kind, source: Source) -> Self {
        let placement = match (kind, &source.0) {
            (Kind::Instructions, Origin::Fixed(_)) => Placement::Prefix,
            (Kind::Instructions, _) => Placement::Pinned,
            (Kind::Context | Kind::Date, _) => Placement::Turn,
        };
        Self { name, kind, source, placement, agents: None, priority: None, max_bytes: None }
    }

    /// Text that the model should obey. A name matches `[A-Za-z0-9_.:-]{1,64}`.
    pub fn instructions(name: impl Into<String>, source: impl Into<Source>) -> Self {
        Self::new(name.into(), Kind::Instructions, source.into())
    }

    /// Text that the model should know but not obey. It is always wrapped and
    /// [escaped](crate::escape).
    pub fn context(name: impl Into<String>, source: impl Into<Source>) -> Self {
        Self::new(name.into(), Kind::Context, source.into())
    }

    /// The date, named `today`. A prompt that declares none gets [`DateStyle::Iso`] as its first
    /// turn block.
    pub fn date(style: DateStyle) -> Self {
        Self::new(DATE_NAME.into(), Kind::Date, Source(Origin::Date(style)))
    }

    /// The date in your own words. Keep them the same all day, and never blank.
    pub fn date_with<T: Into<String>>(
        words: impl Fn(&Moment) -> T + Send + Sync + 'static,
    ) -> Self {
        let source = move |scope: &Scope<'_>| -> String { words(scope.now()).into() };
        Self::new(DATE_NAME.into(), Kind::Date, source.into())
    }

    /// Context named `calendar` that lists last, this and next week, so that "next Tuesday" needs
    /// no arithmetic. A line reads `This week (2026-W53): Mon 2026-12-28, Tue 2026-12-29, …`.
    pub fn calendar() -> Self {
        Self::context("calendar", |scope: &Scope<'_>| three_weeks(scope.now()))
    }

    /// Puts the section somewhere other than its default.
    pub fn placement(mut self, placement: Placement) -> Self {
        self.placement = placement;
        self
    }

    /// Limits the section to these agents, which excludes a session that has none.
    ///
    /// This is not access control: after a hand-off, blocks stay in the shared history.
    pub fn agents(mut self, agents: impl IntoIterator<Item: Into<String>>) -> Self {
        self.agents = Some(agents.into_iter().map(Into::into).collect());
        self
    }

    /// Lets the section be shed, whole, to fit the session's budget. The lowest priority goes
    /// first, and among equals the last declared.
    pub fn optional(mut self, priority: i32) -> Self {
        self.priority = Some(priority);
        self
    }

    /// Keeps at most `limit` bytes of longer text, to a character boundary, and adds a line `[cut]`.
    pub fn max_bytes(mut self, limit: usize) -> Self {
        self.max_bytes = Some(limit);
        self
    }

    pub(super) fn tag(&self) -> Tag {
        match self.kind {
            Kind::Instructions => Tag::Instructions,
            Kind::Context | Kind::Date => Tag::Context,
        }
    }

    /// Whether it stands in the prefix without tags.
    pub(super) fn is_bare(&self) -> bool {
        self.placement == Placement::Prefix && self.kind != Kind::Context
    }

    pub(super) fn is_bare_instructions(&self) -> bool {
        self.is_bare() && self.kind == Kind::Instructions
    }

    /// Whether it gives every conversation the same text.
    pub(super) fn is_common(&self) -> bool {
        matches!(self.source.0, Origin::Fixed(_))
            && self.priority.is_none()
            && self.agents.is_none()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let (date, in_turn) = (self.kind == Kind::Date, self.placement == Placement::Turn);
        let problem = if !is_name(&self.name) {
            "has a bad name; use 1 to 64 of A-Z, a-z, 0-9, '_', '.', ':' and '-'"
        } else if !date && self.name == DATE_NAME {
            "has the date's name; rename it, or use Section::date_with"
        } else if matches!(self.source.0, Origin::Date(DateStyle::WithTime)) && !in_turn {
            "shows the time of day, which would change the prefix every minute; use Placement::Turn"
        } else if date && self.priority.is_some() {
            "is the date, which is never shed; remove optional"
        } else if date && self.max_bytes.is_some() {
            "is the date, which is never cut; remove max_bytes"
        } else if date && self.agents.is_some() {
            "is the date, which every agent gets; remove agents"
        } else if in_turn && self.priority.is_some() {
            "is optional, but a budget bounds only the prefix; use Placement::Pinned, or max_bytes"
        } else {
            return Ok(());
        };
        Err(self.invalid(problem))
    }

    pub(super) fn invalid(&self, problem: &'static str) -> Error {
        Error::InvalidSection { name: shorten(&self.name), problem }
    }
}
