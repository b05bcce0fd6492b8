//! Putting back the blocks that the session keeps for a history that stays clean.

use std::borrow::Cow;

use serde_json::Value;

use crate::digest::Digest;
use crate::prompt::sent::Kept;
use crate::wire::digest::digest;
use crate::wire::history::Messages;
use crate::wire::place;
use crate::wire::shape::Shape;
use crate::wire::strip::Ours;

/// An input with its earlier blocks in place.
pub(super) struct Restored<'a> {
    pub(super) messages: Messages<'a>,
    /// How many of the kept additions still fit. The rest are for messages that are gone.
    pub(super) count: usize,
    pub(super) changed: Option<usize>,
}

/// Repeats each addition on the message that got it, up to the first whose message has changed.
pub(super) fn restore<'a>(ours: Ours<'_>, input: &'a [Value], kept: &[Kept]) -> Restored<'a> {
    let messages = Vec::with_capacity(input.len() + 4);
    let mut restored = Restored { messages, count: 0, changed: None };
    let first = kept.first().map(|_| first_digest(ours.shape, input)).unwrap_or_default();
    let mut copied = 0;
    for Kept { end, digest, addition } in kept {
        let Some(more) = input
            .get(copied..*end)
            .filter(|_| with_last(first, ours.shape, &input[..*end]) == *digest)
        else {
            break;
        };
        restored.messages.extend(more.iter().map(Cow::Borrowed));
        copied = *end;
        let changed = place::add(ours, &mut restored.messages, addition);
        restored.changed = restored.changed.into_iter().chain(changed).min();
        restored.count += 1;
    }
    restored.messages.extend(input[copied..].iter().map(Cow::Borrowed));
    restored
}

/// Stands for the last message of `input`, in the conversation that starts as `input` does.
pub(super) fn end_digest(shape: &Shape, input: &[Value]) -> Digest {
    with_last(first_digest(shape, input), shape, input)
}

fn first_digest(shape: &Shape, input: &[Value]) -> Digest {
    input.first().map(|first| digest(shape, first)).unwrap_or_default()
}

fn with_last(first: Digest, shape: &Shape, input: &[Value]) -> Digest {
    input.last().map_or(first, |last| first.chain(digest(shape, last)))
}
