//! What belongs to one conversation. Its stored form is frozen.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::block::Tag;
use crate::digest::Digest;
use crate::prompt::content::Content;
use crate::prompt::notices::Notices;
use crate::prompt::prefix::{Pins, Prefix};
use crate::prompt::sent::Sent;
use crate::prompt::stamps::Stamps;
use crate::prompt::values::LastValue;
use crate::time::zone::Zone;

/// What is true for one conversation, and what was sent in it. Store it beside the history, with
/// serde.
///
/// It holds the agent, the zone, the budget, the values, the queued notices and the prefix. Which
/// blocks the model has been told is read back from the history, so a retry, a rewind or a
/// compaction needs no bookkeeping. A fork is a clone, and a sub-agent is a [`child`](Self::child).
///
/// ```
/// use dateline::Session;
///
/// let mut session = Session::new().with_agent("north").with_zone("Asia/Tokyo".parse()?);
/// session.set("git", "2 files changed");
/// assert_eq!(session.child("researcher").get("git"), Some("2 files changed"));
///
/// let stored = serde_json::to_string(&session)?;
/// assert_eq!(serde_json::from_str::<Session>(&stored)?, session);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Session {
    version: Version,
    agent: Option<String>,
    zone: Option<Zone>,
    budget: Option<usize>,
    /// `None` is a removed key, which is absent. One that was never set is unavailable.
    #[serde(default)]
    pub(super) values: BTreeMap<String, Option<String>>,
    /// `None` until the first render.
    pub(super) pins: Option<Pins>,

    // Version 1 ends here.
    /// The keys whose value is a set of items. No key is both here and in `values`.
    #[serde(default)]
    pub(super) items: BTreeMap<String, BTreeMap<String, String>>,
    /// The keys whose source is down, so that their value is only the last known.
    #[serde(default)]
    pub(super) unavailable: BTreeSet<String>,
    #[serde(default)]
    pub(super) last_values: BTreeMap<String, LastValue>,
    #[serde(default)]
    pub(super) notices: Notices,
    #[serde(default)]
    pub(super) prefix: Option<Arc<Prefix>>,
    /// Stands for the words that the conversation starts with.
    #[serde(default)]
    pub(super) start: Option<Digest>,
    /// The sections that have had a block. Their names stay ours when a deploy removes them.
    #[serde(default)]
    pub(super) told: BTreeMap<String, Tag>,
    #[serde(default)]
    pub(super) stamps: Stamps,
    #[serde(default)]
    pub(crate) sent: Sent,
}

impl Session {
    /// A session with no agent and no budget, in the clock's zone.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// The session for this agent; see [`set_agent`](Self::set_agent).
    #[must_use]
    pub fn with_agent(mut self, agent: impl Into<String>) -> Self {
        self.set_agent(agent);
        self
    }

    /// The session in this zone, which replaces the clock's.
    #[must_use]
    pub fn with_zone(mut self, zone: Zone) -> Self {
        self.set_zone(zone);
        self
    }

    /// Bounds the prefix, in bytes or by [`PromptBuilder::measure`](crate::PromptBuilder::measure).
    /// [Optional](crate::Section::optional) sections are shed until it fits.
    ///
    /// # Cache effect
    /// Changing it rewrites the prefix if other sections are then shed.
    #[must_use]
    pub fn with_budget(mut self, budget: usize) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Hands the conversation to an agent.
    ///
    /// # Cache effect
    /// A different agent renews the pins and gets its own sections, which may rewrite the prefix.
    pub fn set_agent(&mut self, agent: impl Into<String>) {
        self.agent = Some(agent.into());
    }

    /// Moves the conversation to a zone.
    pub fn set_zone(&mut self, zone: Zone) {
        self.zone = Some(zone);
    }

    /// A sub-agent's session: this one's zone, budget and values, and nothing of its conversation.
    #[must_use]
    pub fn child(&self, agent: impl Into<String>) -> Self {
        let agent = Some(agent.into());
        let mut last_values = self.last_values.clone();
        last_values.retain(|_, last| last.agent == agent);
        Self {
            agent,
            zone: self.zone.clone(),
            budget: self.budget,
            values: self.values.clone(),
            items: self.items.clone(),
            unavailable: self.unavailable.clone(),
            last_values,
            ..Self::default()
        }
    }

    /// Sets the value that a [`FromSession`](crate::FromSession) section of this name shows until
    /// it is changed. Sources can also read text with [`Scope::get`](crate::Scope::get).
    ///
    /// [`Content::Unavailable`] keeps the value that the key has.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<Content>) {
        let (key, value) = (key.into(), value.into());
        if value != Content::Unavailable {
            self.values.remove(&key);
            self.items.remove(&key);
            self.unavailable.remove(&key);
        }
        match value {
            Content::Text(text) => drop(self.values.insert(key, Some(text))),
            Content::Items(items) => drop(self.items.insert(key, items)),
            Content::Absent => drop(self.values.insert(key, None)),
            Content::Unavailable => drop(self.unavailable.insert(key)),
        }
    }

    /// Sets one of the [items](Content::items) of the section `name`, and leaves the others as
    /// they are. If the section's value was text, the item replaces it.
    ///
    /// ```
    /// use dateline::{FromSession, PromptBuilder, Session, SystemClock};
    ///
    /// let prompt = PromptBuilder::new(SystemClock::utc()).instructions("rules", FromSession).build()?;
    /// let mut session = Session::new();
    /// session.set_item("rules", "AGENTS.md", "Run the tests.");
    /// let mut first = String::from("Fix the API.");
    /// prompt.render(&mut session, [&first])?.add_to(&mut first);
    ///
    /// session.set_item("rules", "api/AGENTS.md", "For files in api/: keep old routes.");
    /// assert_eq!(
    ///     prompt.render(&mut session, [&first, "Go on."])?.turn().unwrap(),
    ///     "<instructions name=\"rules/api/AGENTS.md\">\nFor files in api/: keep old routes.\n</instructions>"
    /// );
    /// # Ok::<(), dateline::Error>(())
    /// ```
    pub fn set_item(
        &mut self,
        name: impl Into<String>,
        key: impl Into<String>,
        text: impl Into<String>,
    ) {
        let name = name.into();
        self.values.remove(&name);
        self.unavailable.remove(&name);
        self.items.entry(name).or_default().insert(key.into(), text.into());
    }

    /// Removes one of the items of the section `name`, so that it is retracted if it was told.
    pub fn remove_item(&mut self, name: impl AsRef<str>, key: impl AsRef<str>) {
        if let Some(items) = self.items.get_mut(name.as_ref()) {
            items.remove(key.as_ref());
        }
    }

    /// Queues a notice: an event to tell once, such as "src/lib.rs changed on disk."
    ///
    /// Notices are told in order, as context named `notice/1`, `notice/2` and so on. One stays
    /// queued until a render finds it in input that has had a reply. Blank text is ignored.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notices.push(text.into());
    }

    /// Empties the queue of notices, and returns their texts in order.
    pub fn take_notices(&mut self) -> Vec<String> {
        mem::take(&mut self.notices.queued).into_iter().map(|(_, text)| text).collect()
    }

    /// Sets a value to [`Content::Absent`], so that it is retracted if it was told.
    pub fn remove(&mut self, key: impl Into<String>) {
        self.set(key, Content::Absent);
    }

    /// Lets the next render pin current values. That happens by itself in a new conversation, after
    /// a compaction and for another agent.
    ///
    /// # Cache effect
    /// Rewrites the prefix if a pinned section has changed.
    pub fn unpin(&mut self) {
        if let Some(pins) = &mut self.pins {
            pins.renew = true;
        }
    }

    /// The text set under `key`.
    #[must_use]
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key)?.as_deref()
    }

    /// The current agent.
    #[must_use]
    pub fn agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    /// The session's own zone.
    #[must_use]
    pub fn zone(&self) -> Option<&Zone> {
        self.zone.as_ref()
    }

    /// The bound on the prefix.
    #[must_use]
    pub fn budget(&self) -> Option<usize> {
        self.budget
    }
}

/// Stored as the number 2. Version 1 loads too, as it lacks only fields that have defaults.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(try_from = "u64", into = "u64")]
struct Version;

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        2
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        if (1..=u64::from(Self)).contains(&version) {
            return Ok(Self);
        }
        Err(format!(
            "the stored session has version {version}, and this release reads versions 1 and 2; \
             upgrade dateline"
        ))
    }
}
