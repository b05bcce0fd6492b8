//! Leaving out signed thinking that a rewrite has made void.
//!
//! A signature binds a reply's thinking to the system prompt, the tools and the messages before
//! it. Thinking may be removed from the start of a history, but never from its middle. So once the
//! newest is void, all that the history holds is left out, for good.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::digest::Digest;
use crate::prompt::rendered::Rendered;
use crate::prompt::sent::Thinking;
use crate::wire::digest::digest;
use crate::wire::history::Messages;
use crate::wire::json::{Json, each_string, list};
use crate::wire::shape::{Field, Part, Role, Shape};

/// How many replies the session remembers. A rewind past them all looks like an edit, and leaving
/// thinking out is always allowed.
const REMEMBERED: usize = 128;
/// Stands for what void thinking is bound to.
const VOID: u32 = 0;

/// A message that holds signed thinking.
struct Reply {
    index: usize,
    /// Covers its thinking.
    own: Digest,
    /// Covers its thinking and its place among the replies.
    key: u32,
    /// Covers all that stands before it.
    bound_to: u32,
}

/// Half a digest, and never zero.
fn short(digest: Digest) -> u32 {
    u32::try_from(digest.0 >> 32).unwrap_or_default() | 1
}

/// Removes void thinking from `messages`. Returns what to remember, and the number of parts removed.
pub(super) fn drop_void(
    shape: &Shape,
    params: &Value,
    rendered: &Rendered,
    messages: &mut Messages<'_>,
    last: Option<&Thinking>,
) -> (Thinking, usize) {
    let (header, deferred) = read_header(shape, params, rendered.system());
    let mut now =
        Thinking { header, request: header, compaction: None, recent: String::new(), void: None };
    let (mut replies, mut chain) = (Vec::with_capacity(messages.len()), header);
    let mut extends_last = false;
    for (index, message) in messages.iter().enumerate() {
        let whole = digest(shape, message);
        let mut own = None::<Digest>;
        for part in list(message, shape.content) {
            match (shape.part)(part) {
                Part::Thinking { signed: true } => {
                    own = Some(own.unwrap_or(whole).chain(digest(shape, part)));
                }
                // The server reads nothing before a compaction, and the caller may drop that.
                Part::Compaction => (chain, now.compaction) = (header, Some(whole)),
                _ => {}
            }
        }
        let place = (replies.len() as u64).to_le_bytes();
        replies.extend(own.map(|own| Reply {
            index,
            own,
            key: short(own.then(place)),
            bound_to: short(chain),
        }));
        chain = chain.chain(whole);
        if !deferred.is_empty() {
            each_string(message, &mut |text| {
                chain = deferred.get(text).map_or(chain, |&tool| chain.chain(tool));
            });
        }
        if shape.role(&**message) != Some(Role::Assistant) {
            now.request = chain;
            extends_last |= last.is_some_and(|last| last.request == chain);
        }
    }

    let remembered = last.map(|last| decode(&last.recent)).unwrap_or_default();
    let recall =
        |reply: &Reply| remembered.iter().find(|known| known.0 == reply.key).map(|known| known.1);
    let is_valid = match (last, replies.last()) {
        (Some(last), _) if now.compaction.is_some() && now.compaction != last.compaction => {
            header == last.header
        }
        // A reply that we have not seen is the answer to the last request.
        (Some(_), Some(newest)) => {
            recall(newest).map_or(extends_last, |bound_to| bound_to == newest.bound_to)
        }
        _ => !rendered.rewrote(),
    };
    let void_count = if is_valid {
        let mut latest = replies.iter().enumerate().rev().take(REMEMBERED);
        let on_this_branch =
            latest.find(|(_, reply)| recall(reply) == Some(VOID)).map_or(0, |(at, _)| at + 1);
        already_void(last, &replies).max(on_this_branch)
    } else {
        replies.len()
    };
    now.void = replies[..void_count].last().map(|reply| (void_count, reply.own));

    // Half the room is for replies that a rewind took away, since the caller may return to them.
    let latest = replies.iter().enumerate().rev().take(REMEMBERED / 2);
    let latest: Vec<_> = latest
        .map(|(at, reply)| (reply.key, if at < void_count { VOID } else { reply.bound_to }))
        .collect();
    let others = remembered.iter().filter(|known| latest.iter().all(|reply| reply.0 != known.0));
    now.recent = encode(latest.iter().chain(others));
    (now, remove_thinking(shape, messages, &replies[..void_count]))
}

fn decode(recent: &str) -> Vec<(u32, u32)> {
    let number = |at: usize| u32::from_str_radix(recent.get(8 * at..8 * at + 8)?, 16).ok();
    let mut replies = Vec::with_capacity(REMEMBERED);
    replies.extend(
        (0..REMEMBERED)
            .map_while(|at| number(2 * at).filter(|&key| key != 0).zip(number(2 * at + 1))),
    );
    replies
}

fn encode<'a>(replies: impl Iterator<Item = &'a (u32, u32)>) -> String {
    let mut recent = String::with_capacity(16 * REMEMBERED);
    for (key, bound_to) in replies.take(REMEMBERED) {
        let _ = write!(recent, "{key:08x}{bound_to:08x}");
    }
    recent.extend(std::iter::repeat_n('0', 16 * REMEMBERED - recent.len()));
    recent
}

/// The digest of the system prompt and the tools, and that of each deferred tool by its name. A
/// deferred tool counts only from the message that refers to it.
fn read_header<'a>(
    shape: &Shape,
    params: &'a Value,
    system: &str,
) -> (Digest, BTreeMap<&'a str, Digest>) {
    let (mut header, mut deferred) = (Digest::of(system), BTreeMap::new());
    let lists = shape
        .keys(Field::Tools)
        .filter_map(|path| path.split('.').try_fold(params, |value, key| value.get(key)));
    for tool in lists.filter_map(Value::as_array).flatten() {
        if (shape.is_deferred)(tool) {
            deferred.extend(tool.text_at("name").map(|name| (name, digest(shape, tool))));
        } else if (shape.part)(tool) != Part::Marker {
            header = header.chain(digest(shape, tool));
        }
    }
    (header, deferred)
}

/// How many of the oldest replies had their thinking left out before.
fn already_void(last: Option<&Thinking>, replies: &[Reply]) -> usize {
    let Some((count, own)) = last.and_then(|last| last.void) else { return 0 };
    // A compaction may have taken some of them away since.
    replies.iter().take(count).rposition(|reply| reply.own == own).map_or(0, |at| at + 1)
}

fn remove_thinking(shape: &Shape, messages: &mut Messages<'_>, void: &[Reply]) -> usize {
    let mut removed = 0;
    for reply in void.iter().rev() {
        let previous = reply.index.checked_sub(1).map(|before| &*messages[before]);
        let follows_system = previous.and_then(|message| shape.role(message)) == Some(Role::System);
        let Value::Array(parts) = &mut messages[reply.index].to_mut()[shape.content] else {
            continue;
        };
        let before = parts.len();
        parts.retain(|part| (shape.part)(part) != Part::Thinking { signed: true });
        removed += before - parts.len();
        // An empty message would be refused, and so would a system message that no reply follows.
        if parts.is_empty() && follows_system {
            parts.push(shape.text_part("(no reply)"));
        } else if parts.is_empty() {
            messages.remove(reply.index);
        }
    }
    removed
}
