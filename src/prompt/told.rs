//! What the model has been told under each of our names.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::block::find::openers;
use crate::block::{Tag, comparable, name};
use crate::prompt::names::Names;
use crate::prompt::prefix::Chosen;
use crate::prompt::transcript::{Speaker, Transcript};

/// The body that withdraws a value.
pub(super) const RETRACTED: &str = "(no longer applies)";

/// A block in the history, or something that looks like one.
pub(super) struct Mention<'a> {
    pub(super) tag: Tag,
    /// `None` for a look-alike, of which a model may make anything.
    pub(super) body: Option<&'a str>,
    pub(super) speaker: Speaker,
    /// The index of its text in the transcript.
    pub(super) text: usize,
    /// Where in that text it ends.
    pub(super) end: usize,
}

impl Mention<'_> {
    /// Whether it is a block with this tag and this body, which is already [`comparable`].
    pub(super) fn says(&self, tag: Tag, body: &str) -> bool {
        self.tag == tag && self.body.is_some_and(|own| comparable(own) == body)
    }
}

/// All that the model has read under one name.
#[derive(Default)]
pub(super) struct Told<'a> {
    /// Its pinned body, and the tag in which that stands in the prefix.
    pub(super) pin: Option<(Tag, &'a str)>,
    /// Oldest first.
    pub(super) mentions: Vec<Mention<'a>>,
}

pub(super) type ToldByName<'a> = BTreeMap<Cow<'a, str>, Told<'a>>;

/// Reads the pins and the history for every name of ours that they hold.
pub(super) fn read<'a>(
    names: &Names<'a>,
    chosen: &'a Chosen<'a>,
    transcript: &Transcript<'a>,
) -> ToldByName<'a> {
    let mut told = ToldByName::new();
    for (name, body) in &chosen.pins.texts {
        let section = name::split(name).0;
        if !chosen.prefix.shed.iter().any(|shed| shed == section) {
            let pin = chosen.prefix.tags.get(section).map(|&tag| (tag, body.as_str()));
            told.entry(name.into()).or_default().pin = pin;
        }
    }
    for (index, &(speaker, text)) in transcript.texts.iter().enumerate() {
        for opener in openers(text) {
            let Some(name) = names.meant_by(opener.name) else { continue };
            let body = opener.body.filter(|_| name == opener.name);
            let mention =
                Mention { tag: opener.tag, body, speaker, text: index, end: opener.span.end };
            told.entry(name).or_default().mentions.push(mention);
        }
    }
    told
}
