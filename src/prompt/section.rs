//! One named piece of a prompt, and the rules for declaring it.

use crate::block::Tag;
use crate::block::name::is_section_name;
use crate::error::{Error, shorten};
use crate::prompt::source::{Origin, Scope, Source};
use crate::time::calendar::labelled_days;
use crate::time::line::DateStyle;
use crate::time::moment::Moment;

pub(crate) const DATE_NAME: &str = "today";

/// Where a section's text goes, which decides what a change costs.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Placement {
    /// In a block after the conversation, kept in the history. A change adds one block.
    /// The default for the date and for context.
    Turn,
    /// In the prefix, as it was when the conversation began. A change adds one block.
    /// The default for computed instructions.
    Pinned,
    /// In the prefix, rendered afresh. The default for fixed instructions.
    ///
    /// # Cache effect
    /// A change rewrites the prefix: for the date, once a day at local midnight.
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
    pub(super) repeat: Option<usize>,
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
        Self {
            name,
            kind,
            source,
            placement,
            agents: None,
            priority: None,
            max_bytes: None,
            repeat: None,
        }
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
        Self::date_from(move |scope: &Scope<'_>| -> String { words(scope.now()).into() })
    }

    /// The date from any source, so that its wording can follow the session. While the source is
    /// unavailable, the [`DateStyle::Iso`] line takes its place.
    ///
    /// ```
    /// use dateline::{FixedClock, PromptBuilder, Scope, Section, Session, date_line};
    ///
    /// let date = Section::date_from(|scope: &Scope| match (scope.get("language"), scope.now()) {
    ///     (Some("ja"), now) => format!("今日は{}年{}月{}日です。", now.year(), now.month(), now.day()),
    ///     (_, now) => date_line(now),
    /// });
    /// let prompt = PromptBuilder::new(FixedClock::at("2026-10-17T10:00Z")?).section(date).build()?;
    /// let mut session = Session::new();
    /// session.set("language", "ja");
    /// assert!(prompt.one_shot(&session)?.contains("今日は2026年10月17日です。"));
    /// # Ok::<(), dateline::Error>(())
    /// ```
    pub fn date_from(source: impl Into<Source>) -> Self {
        Self::new(DATE_NAME.into(), Kind::Date, source.into())
    }

    /// Context named `time` that stamps each user message, and nothing in a tool loop:
    /// `Sent 2026-10-19 09:05 UTC+02:00. The previous message was 2 days ago.`
    ///
    /// The gap is in whole hours or days, and is left out when it is under an hour or unknown. A
    /// retry keeps the message's stamp.
    pub fn time() -> Self {
        Self::context("time", Source(Origin::Stamp))
    }

    /// Context named `calendar` with a line for each day of this week and the next, such as
    /// `This Friday: 2026-10-16`, so that "next Tuesday" needs no arithmetic. Weeks start on Monday.
    pub fn calendar() -> Self {
        Self::context("calendar", |scope: &Scope<'_>| labelled_days(scope.now()))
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
    /// It bounds each item on its own.
    pub fn max_bytes(mut self, limit: usize) -> Self {
        self.max_bytes = Some(limit);
        self
    }

    /// Tells a [`Placement::Turn`] section again, at a user's message, once `bytes` of text lie
    /// after its latest block: for rules that fade, and for servers that drop old messages.
    pub fn repeat(mut self, bytes: usize) -> Self {
        self.repeat = Some(bytes);
        self
    }

    pub(super) fn applies_to(&self, agent: Option<&str>) -> bool {
        self.agents.as_ref().is_none_or(|agents| agents.iter().any(|own| agent == Some(own)))
    }

    pub(super) fn tag(&self) -> Tag {
        match self.kind {
            Kind::Instructions => Tag::Instructions,
            Kind::Context | Kind::Date => Tag::Context,
        }
    }

    /// Whether its value called `name` stands in the prefix without tags. An item never does.
    pub(super) fn is_bare_as(&self, name: &str) -> bool {
        self.placement == Placement::Prefix && self.kind != Kind::Context && name == self.name
    }

    /// Whether it gives every conversation the same text.
    pub(super) fn is_common(&self) -> bool {
        matches!(self.source.0, Origin::Fixed(_))
            && self.priority.is_none()
            && self.agents.is_none()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let (date, in_turn) = (self.kind == Kind::Date, self.placement == Placement::Turn);
        let problem = if !is_section_name(&self.name) {
            "has a bad name; use 1 to 64 of A-Z, a-z, 0-9, '_', '.', ':' and '-'"
        } else if !date && self.name == DATE_NAME {
            "has the date's name; rename it, or use Section::date_with"
        } else if matches!(self.source.0, Origin::Date(DateStyle::WithTime) | Origin::Stamp)
            && !in_turn
        {
            "shows the time of day, which would change the prefix every minute; use Placement::Turn"
        } else if date && self.priority.is_some() {
            "is the date, which is never shed; remove optional"
        } else if date && self.max_bytes.is_some() {
            "is the date, which is never cut; remove max_bytes"
        } else if date && self.agents.is_some() {
            "is the date, which every agent gets; remove agents"
        } else if !in_turn && self.repeat.is_some() {
            "repeats, but stands in the prefix; use Placement::Turn, or remove repeat"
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
