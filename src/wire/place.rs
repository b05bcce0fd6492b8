//! Putting a turn's blocks into the pending input.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::block::splice::{self, Latest};
use crate::block::syntax::Tag;
use crate::prompt::rendered::Rendered;
use crate::wire::history;
use crate::wire::json::{Json, gather, list, string_mut};
use crate::wire::shape::{Part, Role, Shape};

/// Adds the turn unless it must wait, and returns the index of the first message that changed.
pub(super) fn place(shape: &Shape, history: &mut Vec<Value>, rendered: &Rendered) -> Option<usize> {
    let turn = rendered.turn()?;
    let at = match target(shape, history)? {
        Target::NewMessage(at) => {
            history.insert(at, shape.user_message(turn));
            return Some(at);
        }
        Target::Pending(at) => at,
    };
    let message = &mut history[at];
    if !holds_results(shape, message) {
        add_user_text(shape, message, turn);
        return Some(at);
    }
    let inside = with_context(shape, message, &rendered.only(Tag::Context));
    let rest = if inside.is_some() { rendered.only(Tag::Instructions) } else { turn.into() };
    let changed = inside.map(|extended| *message = extended).is_some();
    if rest.is_empty() {
        Some(at)
    } else if shape.text_beside_results {
        add_user_text(shape, message, &rest);
        Some(at)
    } else {
        history.insert(at + 1, shape.user_message(&rest));
        Some(if changed { at } else { at + 1 })
    }
}

enum Target {
    /// The message at this index, which has no finished answer yet.
    Pending(usize),
    NewMessage(usize),
}

/// Where blocks can go, or `None` while any text there would make the request invalid.
fn target(shape: &Shape, history: &[Value]) -> Option<Target> {
    let role = |message: &Value| shape.role(message);
    let holds =
        |message: &Value, wanted: fn(&Part<'_>) -> bool| shape.parts(message).iter().any(wanted);
    if awaits_a_result(shape, history) {
        return None;
    }
    let mut end = history.len();
    let last = history.last()?;
    if shape.compacts(last) {
        return Some(Target::NewMessage(end));
    }
    let replying = role(last) == Some(Role::Assistant);
    let in_reply = |m: &&Value| replying && matches!(role(m), Some(Role::Assistant | Role::Aside));
    let mut reply = history.iter().rev().take_while(in_reply);
    let at_work =
        |part: &Part<'_>| matches!(part, Part::Thinking | Part::Call(_) | Part::Result(_));
    if reply.any(|message| holds(message, at_work)) {
        return None;
    }
    let is_prefill = !holds(last, |part| !matches!(part, Part::Text | Part::Marker));
    if replying && is_prefill {
        end -= 1;
    }
    let is_aside = |message| matches!(role(message), Some(Role::System | Role::Aside));
    let is_done = |message| role(message) == Some(Role::Assistant) || shape.compacts(message);
    Some(match history[..end].iter().rposition(|message| is_done(message) || !is_aside(message)) {
        Some(at) if is_done(&history[at]) => Target::NewMessage(at + 1),
        Some(at) => Target::Pending(at),
        None => Target::NewMessage(0),
    })
}

/// Whether a call made since the user last spoke has no result yet.
fn awaits_a_result(shape: &Shape, history: &[Value]) -> bool {
    let mut answers = BTreeMap::<&str, usize>::new();
    for message in history.iter().rev() {
        if shape.role(message) == Some(Role::User) && !holds_results(shape, message) {
            break;
        }
        for part in shape.parts(message).into_iter().rev() {
            match part {
                Part::Result(id) => *answers.entry(id).or_default() += 1,
                Part::Call(Some(id)) => match answers.get_mut(id) {
                    Some(count @ 1..) => *count -= 1,
                    _ => return true,
                },
                Part::Compaction => return false,
                _ => {}
            }
        }
    }
    false
}

fn holds_results(shape: &Shape, message: &Value) -> bool {
    shape.role(message) == Some(Role::Tool)
        || list(message, shape.content)
            .iter()
            .any(|part| matches!((shape.part)(part), Part::Result(_)))
}

/// The message with `context` inside its last result, if it has the last word there.
fn with_context(shape: &Shape, message: &Value, context: &str) -> Option<Value> {
    if context.is_empty() {
        return None;
    }
    let mut message = message.clone();
    splice::append((shape.result_text)(&mut message)?, context);
    let texts = history::texts(shape, std::slice::from_ref(&message)).ok()?;
    let stands = Latest::of(texts).lack(context).is_empty();
    stands.then_some(message)
}

/// Adds blocks after a message's results and leading blocks, and ahead of the user's words unless
/// they would be superseded there.
fn add_user_text(shape: &Shape, message: &mut Value, blocks: &str) {
    match message.get_mut(shape.content) {
        Some(Value::String(text)) => splice::insert(text, blocks),
        Some(Value::Array(parts)) => {
            let is_result = |part: &Value| matches!((shape.part)(part), Part::Result(_));
            let leads = |part: &&Value| match (shape.part)(part) {
                Part::Text => part.text_at("text").is_some_and(splice::is_only_blocks),
                part => part == Part::Marker,
            };
            let start = parts.iter().rposition(is_result).map_or(0, |at| at + 1);
            let words = start + parts[start..].iter().take_while(leads).count();
            let superseded = |later: &[Value]| {
                let mut texts = Vec::new();
                for part in later {
                    gather(part, &mut texts);
                }
                Latest::of(texts).namesakes(blocks).next().is_some()
            };
            if !superseded(&parts[words..]) {
                return parts.insert(words, shape.text_part(blocks));
            }
            // Older blocks may lead the words within one part.
            let only_there =
                (shape.part)(&parts[words]) == Part::Text && !superseded(&parts[words + 1..]);
            match parts[words].get_mut("text").and_then(string_mut).filter(|_| only_there) {
                Some(text) => splice::insert(text, blocks),
                None => parts.push(shape.text_part(blocks)),
            }
        }
        _ => unreachable!("Shape::read admits no other content in a user message"),
    }
}
