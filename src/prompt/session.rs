//! What belongs to one conversation. Its stored form is frozen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::prompt::content::Content;
use crate::time::zone::Zone;

/// One conversation's agent, zone, budget, values and pins. Store it beside the history.
///
/// It does not record what the model has been told: that is read back from the history, so a
/// retry, a rewind or a compaction needs no bookkeeping. A fork is a clone.
///
/// ```
/// use dateline::Session;
///
/// let mut session = Session::new().with_agent("north").with_zone("Asia/Tokyo".parse()?);
/// session.set("git", "2 files changed");
///
/// let child = session.clone().with_agent("researcher");
/// assert_eq!(child.zone(), session.zone());
///
/// let stored = serde_json::to_string(&session)?;
/// assert_eq!(serde_json::from_str::<Session>(&stored)?, session);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Session {
    version: Version,
    agent: Option<String>,
    zone: Option<Zone>,
    budget: Option<usize>,
    /// `None` is a removed key, which unlike one never set is retracted.
    #[serde(default)]
    pub(super) values: BTreeMap<String, Option<String>>,
    /// `None` until the first render.
    pub(super) pins: Option<Pins>,
}

/// The pinned sections as they stand in the prefix.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(super) struct Pins {
    /// The agent for which they were taken.
    pub(super) agent: Option<String>,
    /// Bodies, cut and escaped. A name that is not here is pinned as absent.
    pub(super) texts: BTreeMap<String, String>,
    /// Whether the next render takes them again.
    pub(super) renew: bool,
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

    /// Sets the value that a [`FromSession`](crate::FromSession) section of this name shows until
    /// it is changed. Sources can also read it with [`Scope::get`](crate::Scope::get).
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<Content>) {
        let key = key.into();
        match value.into() {
            Content::Text(text) => self.values.insert(key, Some(text)),
            Content::Absent => self.values.insert(key, None),
            Content::Unavailable => self.values.remove(&key),
        };
    }

    /// Sets a value to [`Content::Absent`], so that it is retracted if it was told.
    pub fn remove(&mut self, key: impl Into<String>) {
        self.set(key, Content::Absent);
    }

    /// Lets the next render pin current values. Call it after a compaction, when the cache is
    /// lost anyway. A section that is unavailable at that render keeps its pin.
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

/// Stored as the number 1, and loaded from nothing else.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(try_from = "u64", into = "u64")]
struct Version;

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        if version == u64::from(Self) {
            return Ok(Self);
        }
        Err(format!(
            "the stored session has version {version}, and this release reads version 1; \
             upgrade dateline"
        ))
    }
}
