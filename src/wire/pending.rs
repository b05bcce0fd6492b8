//! Finding the pending input: the end of a history, where new blocks can go.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::block::splice::is_only_blocks;
use crate::wire::history::Programs;
use crate::wire::json::{Json, list};
use crate::wire::shape::{CallKind, Part, Role, Shape};
use crate::wire::strip::Ours;

/// Where the input ends, or `None` while any text there would make the request invalid. What
/// follows the input must stay last: a prefill, or the caller's own system messages.
pub(super) fn input_end(ours: Ours<'_>, history: &[Value]) -> Option<usize> {
    let shape = ours.shape;
    if awaits_a_result(shape, history)
        || is_reply_at_work(shape, history)
        || feeds_a_program(shape, history)
    {
        return None;
    }
    let must_stay_last = |message: &Value| {
        matches!(shape.role(message), Some(Role::System | Role::Aside))
            && !shape.compacts(message)
            && !ours.wrote(message)
    };
    let has_prefill = history.last().is_some_and(|last| shape.is_prefill(last));
    let input = &history[..history.len() - usize::from(has_prefill)];
    Some(input.iter().rposition(|message| !must_stay_last(message)).map_or(0, |last| last + 1))
}

/// Whether any input has had a reply. A greeting before the first input is none.
pub(super) fn has_reply(shape: &Shape, history: &[Value]) -> bool {
    let is_greeting = |message: &&Value| {
        !shape.role(*message).is_some_and(Role::is_input) && !shape.compacts(message)
    };
    history.iter().skip_while(is_greeting).any(|message| shape.is_reply(message))
}

/// Whether the history ends in a reply that has thought or used a tool since any compaction.
fn is_reply_at_work(shape: &Shape, history: &[Value]) -> bool {
    if history.last().and_then(|last| shape.role(last)) != Some(Role::Assistant) {
        return false;
    }
    let in_reply =
        |message: &&Value| matches!(shape.role(*message), Some(Role::Assistant | Role::Aside));
    let parts = history
        .iter()
        .rev()
        .take_while(in_reply)
        .flat_map(|message| shape.parts(message).collect::<Vec<_>>().into_iter().rev());
    parts
        .take_while(|&part| part != Part::Compaction)
        .any(|part| matches!(part, Part::Thinking { .. } | Part::Call { .. } | Part::Result { .. }))
}

/// Whether a call of the newest reply, or one that the server runs, has no result yet. An older
/// call's result is lost, and must not hold the blocks back for the rest of the loop.
fn awaits_a_result(shape: &Shape, history: &[Value]) -> bool {
    let mut results = BTreeMap::<Option<&str>, usize>::new();
    let (mut has_met_reply, mut is_older) = (false, false);
    for message in history.iter().rev() {
        match shape.role(message) {
            Some(Role::User) if !shape.holds_results(message) => break,
            Some(Role::User | Role::Tool) => is_older = has_met_reply,
            Some(Role::Assistant) => has_met_reply = true,
            _ => {}
        }
        // The server's tools give their results within a reply.
        if is_older && shape.role(message) != Some(Role::Assistant) {
            continue;
        }
        let extra = if is_older { Vec::new() } else { (shape.extra_parts)(message) };
        let parts = || shape.content_parts(message).chain(extra.iter().copied());
        for part in parts() {
            if let Part::Result { id, .. } = part {
                *results.entry(id).or_default() += 1;
            }
        }
        let (mut is_open, mut is_compacted) = (false, false);
        for part in parts() {
            match part {
                Part::Call { id: id @ Some(_), kind } if !is_older || kind == CallKind::Server => {
                    let answer = [id, None].into_iter().find(|id| results.get(id) > Some(&0));
                    match answer.and_then(|id| results.get_mut(&id)) {
                        Some(unmatched) => *unmatched -= 1,
                        None => is_open = true,
                    }
                }
                Part::Compaction => (is_open, is_compacted) = (false, true),
                _ => {}
            }
        }
        if is_open || is_compacted {
            return is_open;
        }
    }
    false
}

/// Whether the history ends in results that only a program will read. The model has not yet got
/// its turn back.
fn feeds_a_program(shape: &Shape, history: &[Value]) -> bool {
    let Some(last) = history.last() else { return false };
    let programs = Programs::of_last_reply(shape, history.iter().rev());
    shape.parts(last).any(|part| programs.hides(part))
}

/// Whether the newest input is something that a person sent, rather than a tool's result.
pub(super) fn is_users_message(ours: Ours<'_>, input: &[Cow<'_, Value>]) -> bool {
    let shape = ours.shape;
    let Some(newest) = input.iter().rposition(|message| !ours.wrote(message)) else {
        // A message that only looks like ours.
        return !input.is_empty();
    };
    let message = &*input[newest];
    let is_words = |part: &Value| {
        (shape.part)(part) == Part::Text
            && part.text_at("text").is_some_and(|text| !text.is_empty() && !is_only_blocks(text))
    };
    shape.role(message) == Some(Role::User)
        && (!shape.holds_results(message) || list(message, shape.content).iter().any(is_words))
}
