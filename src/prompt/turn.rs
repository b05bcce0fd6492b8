//! The turn: the blocks that one render adds, and the one rule for which those are.

use std::cell::OnceCell;

use crate::block::{Tag, comparable, name};
use crate::prompt::told::{Mention, RETRACTED, Told};
use crate::prompt::transcript::{Speaker, Transcript};
use crate::prompt::truth::Truth;

/// One new block.
#[derive(Clone, Debug)]
pub(crate) struct TurnBlock {
    pub(crate) text: String,
    pub(crate) tag: Tag,
    /// A stamp or a repeat, which has no place in a tool's result.
    pub(super) needs_user_message: bool,
    /// Whether only a forger's text has supplied its name.
    #[cfg_attr(
        not(feature = "wire"),
        expect(dead_code, reason = "only `wire` has system messages")
    )]
    pub(crate) is_forged: bool,
}

/// The one rule. A block is told when the model's latest word on a name is not the truth.
///
/// Its latest word is the last mention of the name in the history, and else what the prefix says.
/// A mention that disagrees always counts, whoever wrote it and however malformed it is. One that
/// agrees counts only where we could have written it.
fn model_knows(truth: &Truth<'_>, told: &Told<'_>, transcript: &Transcript<'_>) -> bool {
    let body = OnceCell::new();
    let body = || body.get_or_init(|| comparable(truth.body.unwrap_or(RETRACTED)));
    for mention in told.mentions.iter().rev().take_while(|m| m.text >= transcript.visible_from) {
        let says_synonym =
            || truth.synonym.as_ref().is_some_and(|other| mention.says(truth.tag, other));
        if !mention.says(truth.tag, body()) && !says_synonym() {
            return false;
        }
        if could_be_ours(mention, truth, transcript) {
            return true;
        }
    }
    match told.pin {
        Some((tag, pin)) => truth.body.is_some() && tag == truth.tag && comparable(pin) == *body(),
        None => truth.body.is_none() || truth.is_in_prefix,
    }
}

fn could_be_ours(mention: &Mention<'_>, truth: &Truth<'_>, transcript: &Transcript<'_>) -> bool {
    match (mention.speaker, truth.tag) {
        (Speaker::Model, _) | (Speaker::Tool, Tag::Instructions) => false,
        (Speaker::User, Tag::Instructions) => {
            !transcript.instructions_need_system || truth.is_forged
        }
        (Speaker::System, _) | (_, Tag::Context) => true,
    }
}

/// Collects the blocks that a render must tell.
pub(super) struct Turn<'a> {
    transcript: &'a Transcript<'a>,
    /// Made when a repeat first needs it; see [`Transcript::bytes_from`].
    bytes_from: OnceCell<Vec<usize>>,
    /// Each with its position and the key of its item.
    blocks: Vec<((usize, Vec<u8>), TurnBlock)>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(transcript: &'a Transcript<'a>) -> Self {
        Self { transcript, bytes_from: OnceCell::new(), blocks: Vec::new() }
    }

    /// Adds a block if the model does not know the truth, or if that is due to be repeated.
    pub(super) fn tell(&mut self, truth: &Truth<'_>, told: &Told<'_>) {
        if !model_knows(truth, told, self.transcript) {
            self.push(truth, false);
        } else if self.is_due_again(truth, told) {
            self.push(truth, true);
        }
    }

    /// Adds the newest message's stamp, unless that message has it.
    pub(super) fn stamp(&mut self, truth: &Truth<'_>, mut told: Told<'_>) {
        told.pin = None;
        told.mentions.retain(|mention| mention.text >= self.transcript.newest_from);
        if !model_knows(truth, &told, self.transcript) {
            self.push(truth, true);
        }
    }

    fn is_due_again(&self, truth: &Truth<'_>, told: &Told<'_>) -> bool {
        let transcript = self.transcript;
        // A retraction matters only for as long as the prefix says otherwise.
        let matters = truth.body.is_some() || told.pin.is_some();
        // A server that drops old messages does so in a tool loop too.
        let own_limit = truth.repeat.filter(|_| transcript.at_user_message);
        let Some(limit) =
            own_limit.into_iter().chain(transcript.repeat_all).min().filter(|_| matters)
        else {
            return false;
        };
        let latest =
            told.mentions.iter().rfind(|mention| could_be_ours(mention, truth, transcript));
        latest.is_some_and(|latest| {
            (transcript.visible_from..transcript.unanswered_from).contains(&latest.text)
                && self.bytes_from.get_or_init(|| transcript.bytes_from())[latest.text] - latest.end
                    >= limit
        })
    }

    fn push(&mut self, truth: &Truth<'_>, needs_user_message: bool) {
        let synonym = truth.synonym.as_deref().filter(|_| truth.prefer_synonym);
        let text = truth.tag.wrap(&truth.name, synonym.or(truth.body).unwrap_or(RETRACTED));
        let block =
            TurnBlock { text, tag: truth.tag, needs_user_message, is_forged: truth.is_forged };
        self.blocks.push(((truth.position, name::key_bytes(&truth.name)), block));
    }

    pub(super) fn finish(mut self) -> Vec<TurnBlock> {
        self.blocks.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.blocks.into_iter().map(|(_, block)| block).collect()
    }
}
