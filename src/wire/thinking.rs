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

/// How many replies a rewind may go back with its thinking still known to be valid. A longer one
/// looks like an edit, and leaving thinking out is always allowed.
const REMEMBERED: usize = 128;
const DIGITS: usize = 8;

/// A message that holds signed thinking.
struct Reply {
    index: usize,
    /// Covers its thinking.
    own: Digest,
    /// Covers its thinking and all that this is bound to.
    bound: Digest,
}

impl Reply {
    fn mark(&self) -> u64 {
        self.bound.0 >> (64 - 4 * DIGITS)
    }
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
        replies.extend(own.map(|own| Reply { index, own, bound: chain.chain(own) }));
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

    let is_valid = match (last, replies.last()) {
        (Some(last), Some(newest)) => {
            let is_newly_compacted = now.compaction.is_some() && now.compaction != last.compaction;
            extends_last || remembers(last, newest) || (is_newly_compacted && header == last.header)
        }
        _ => !rendered.rewrote(),
    };
    let void_count = if is_valid { already_void(last, &replies) } else { replies.len() };
    let (void, valid) = replies.split_at(void_count);
    now.void = void.last().map(|reply| (void_count, reply.own));
    for mark in valid.iter().rev().map(Reply::mark).chain([0; REMEMBERED]).take(REMEMBERED) {
        let _ = write!(now.recent, "{mark:0DIGITS$x}");
    }
    (now, remove_thinking(shape, messages, void))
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

fn remembers(last: &Thinking, reply: &Reply) -> bool {
    let mark = format!("{:0DIGITS$x}", reply.mark());
    last.recent.as_bytes().chunks(DIGITS).any(|known| known == mark.as_bytes())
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
        let Value::Array(parts) = &mut messages[reply.index].to_mut()[shape.content] else {
            continue;
        };
        let before = parts.len();
        parts.retain(|part| (shape.part)(part) != Part::Thinking { signed: true });
        removed += before - parts.len();
        // An empty message would be refused.
        if parts.is_empty() {
            messages.remove(reply.index);
        }
    }
    removed
}
