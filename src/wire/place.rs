//! Putting a turn's blocks into the pending input.

use std::borrow::Cow;

use serde_json::Value;

use crate::block::Tag;
use crate::block::splice::{self, Names};
use crate::prompt::sent::Addition;
use crate::wire::history::Messages;
use crate::wire::json::{Json, each_string, string_mut};
use crate::wire::shape::{Part, Role, Shape};
use crate::wire::strip::{EMPTY_WORDS, Ours};

/// Adds blocks to the end of `input`, and returns the index of the first message that changed.
pub(super) fn add(ours: Ours<'_>, input: &mut Messages<'_>, addition: &Addition) -> Option<usize> {
    let shape = ours.shape;
    // Anthropic refuses a system message between two inputs, so ours stays behind the newest.
    let behind = ours.unanswered_system(input);
    let first = behind.first().copied().unwrap_or(input.len());
    let mut system = Vec::new();
    for (index, message) in (first..).zip(input.split_off(first)) {
        if behind.contains(&index) {
            system.push(message);
        } else {
            input.push(message);
        }
    }
    let moved = (input.len() > first).then_some(first);

    let changed = add_to_input(shape, input, addition);
    let mut extended = None;
    if let Some(role) = shape.late_system.filter(|_| !addition.system.is_empty()) {
        match system
            .last_mut()
            .and_then(|last| shape.last_text(last.to_mut().get_mut(shape.content)?))
        {
            Some(text) => splice::append(text, &addition.system),
            None => system.push(Cow::Owned(shape.message(role, &addition.system))),
        }
        extended = Some(input.len() + system.len() - 1);
    }
    input.extend(system);
    [moved, changed, extended].into_iter().flatten().min()
}

fn add_to_input(shape: &Shape, input: &mut Messages<'_>, addition: &Addition) -> Option<usize> {
    let (mut blocks, mut changed) = (Cow::from(&addition.user), None);
    if blocks.is_empty() {
        return None;
    }
    let last = input.len().saturating_sub(1);
    if let Some(message) =
        input.last_mut().filter(|message| shape.role(&***message).is_some_and(Role::is_input))
    {
        let holds_results = shape.holds_results(message);
        let extended = (holds_results && addition.into_result)
            .then(|| with_context(shape, message, &addition.user));
        if let Some(extended) = extended.flatten() {
            (*message, changed) = (Cow::Owned(extended), Some(last));
            // Models distrust instructions in a result.
            blocks = splice::strip(&addition.user, |block| block.tag == Tag::Context);
        }
        if blocks.is_empty() {
            return changed;
        }
        if !holds_results || shape.text_beside_results {
            add_user_text(shape, message.to_mut(), &blocks, addition);
            return Some(last);
        }
    }
    input.push(Cow::Owned(shape.message(shape.user_role(), &blocks)));
    changed.or(Some(input.len() - 1))
}

/// The message with the context of `blocks` inside its last result, if it has the last word there.
fn with_context(shape: &Shape, message: &Value, blocks: &str) -> Option<Value> {
    let context = &*splice::strip(blocks, |block| block.tag != Tag::Context);
    if context.is_empty() {
        return None;
    }
    let mut message = message.clone();
    splice::append((shape.result_text)(&mut message)?, context);
    let (names, mut has_last_word) = (Names::of(context), false);
    each_string(&message, &mut |text| {
        if names.appear_in(text) {
            has_last_word = text.ends_with(context);
        }
    });
    has_last_word.then_some(message)
}

/// Adds blocks to a user message. A string and one text part are the same message, so the
/// `addition` decides in which form the blocks go back.
fn add_user_text(shape: &Shape, message: &mut Value, blocks: &str, addition: &Addition) {
    let is_empty = !message.has(shape.content);
    let blocks = if is_empty { Cow::from([blocks, EMPTY_WORDS].concat()) } else { blocks.into() };
    let join = if addition.after_words { splice::append } else { splice::insert };
    let content = &mut message[shape.content];
    if let Some(text) = content.as_str().filter(|_| addition.as_part) {
        *content = Value::Array(vec![shape.text_part(text)]);
    }
    let parts = match content {
        Value::String(text) => return join(text, &blocks),
        Value::Array(parts) => parts,
        _ => unreachable!("Shape::validate admits no other content in a user message"),
    };
    if let ([only], false) = (&mut parts[..], addition.as_part) {
        if let Some(text) = only.get_mut("text").and_then(string_mut) {
            return join(text, &blocks);
        }
    }
    if addition.after_words {
        parts.push(shape.text_part(&blocks));
    } else {
        insert_part(shape, parts, &blocks);
    }
}

/// As [`splice::insert`], for a list of parts. Results and a compaction must stay first.
fn insert_part(shape: &Shape, parts: &mut Vec<Value>, blocks: &str) {
    let stays_first =
        |part: &Value| matches!((shape.part)(part), Part::Result { .. } | Part::Compaction);
    let leads = |part: &&Value| match (shape.part)(*part) {
        Part::Text => part.text_at("text").is_some_and(splice::is_only_blocks),
        part => part == Part::Marker,
    };
    let start = parts.iter().rposition(stays_first).map_or(0, |at| at + 1);
    let words = start + parts[start..].iter().take_while(leads).count();

    let names = Names::of(blocks);
    let overrules = |part: &Value| {
        let mut found = false;
        each_string(part, &mut |text| found |= names.appear_in(text));
        found
    };
    let Some(last_rival) = parts[words..].iter().rposition(overrules) else {
        return parts.insert(words, shape.text_part(blocks));
    };
    // Older blocks may lead the words within one part.
    let is_first_text = last_rival == 0 && (shape.part)(&parts[words]) == Part::Text;
    match parts[words].get_mut("text").and_then(string_mut) {
        Some(text) if is_first_text && names.appear_in(text) => splice::insert(text, blocks),
        _ => parts.push(shape.text_part(blocks)),
    }
}
