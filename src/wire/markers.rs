//! Choosing where a request's cache markers go, and writing them.

use std::borrow::Cow;
use std::cell::LazyCell;

use serde_json::{Value, json};

use crate::wire::history::{Messages, Programs};
use crate::wire::json::{Json, field, items, list};
use crate::wire::shape::{Field, Part, Role, Rules, Shape};

/// How one provider's requests say what to cache.
pub(crate) struct MarkerRules {
    /// The key that holds a marker.
    pub(crate) key: &'static str,
    /// The one field that every marker has.
    pub(super) label: (&'static str, &'static str),
    /// The `ttl` of a marker with the longer lifetime. A short one has none, since models with one
    /// lifetime refuse the key.
    pub(super) long_ttl: Option<&'static str>,
    /// Whether a marker is a part of its own after what it covers, rather than a field of that.
    pub(crate) is_own_part: bool,
    /// The most that a request may have. Where there is a limit, long ones must also come first.
    pub(crate) limit: Option<usize>,
    /// The keys under which a message or a part may hold further markers.
    pub(super) nested_in: &'static [&'static str],
    pub(super) fits_message: fn(&Value) -> bool,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Lifetime {
    Short,
    Long,
}

impl MarkerRules {
    pub(crate) fn lifetime(&self, marker: &dyn Json) -> Lifetime {
        let is_long = self.long_ttl.is_some() && marker.text_at("ttl") == self.long_ttl;
        if is_long { Lifetime::Long } else { Lifetime::Short }
    }

    /// Calls `found` for each marker within a tool, a part, a message or a list of them, in the
    /// provider's order. It never looks into a schema.
    fn each(&self, holder: &dyn Json, found: &mut dyn FnMut(Lifetime)) {
        let nested = self.nested_in.iter().filter_map(|key| holder.field(key));
        items(Some(holder)).chain(nested).for_each(|inner| self.each(inner, found));
        if let Some(marker) = holder.field(self.key) {
            found(self.lifetime(marker));
        }
    }

    /// Marks the part at `index`.
    fn write(&self, parts: &mut Vec<Value>, index: usize, lifetime: Lifetime) {
        let mut marker = json!({self.label.0: self.label.1});
        if let (Lifetime::Long, Some(ttl)) = (lifetime, self.long_ttl) {
            marker["ttl"] = ttl.into();
        }
        if self.is_own_part {
            parts.insert(index + 1, json!({self.key: marker}));
        } else {
            parts[index][self.key] = marker;
        }
    }
}

/// A place for a marker. The order is the provider's.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Spot {
    Tools,
    /// By the index of a part of the prefix.
    Prefix(usize),
    /// By the indices of a message and of its part.
    Message(usize, usize),
    /// The body's own marker, which the server puts on the last part.
    Body,
}

/// Marks one request.
pub(super) struct Marking<'a> {
    pub(super) shape: &'a Shape,
    pub(super) rules: &'a Rules,
    pub(super) markers: &'a MarkerRules,
    pub(super) params: &'a Value,
    pub(super) lifetime: Lifetime,
}

impl Marking<'_> {
    /// Marks the `prefix`, whose first part is the shared one if `has_shared`, and the first `end`
    /// of the `messages`.
    pub(super) fn mark(
        &self,
        prefix: &mut Vec<Value>,
        has_shared: bool,
        messages: &mut Messages<'_>,
        end: usize,
    ) {
        let theirs = self.callers_markers(messages);
        let free =
            self.markers.limit.map_or(usize::MAX, |limit| limit.saturating_sub(theirs.len()));
        let mut spots = self.by_worth(prefix.len(), has_shared, &messages[..end]);
        spots.truncate(free);
        // From the back, since a marker may be a part that moves those after it.
        spots.sort_unstable_by(|a, b| b.cmp(a));
        for spot in spots {
            // Long markers must all come before short ones.
            let lifetime = if theirs
                .iter()
                .any(|&(at, lifetime)| at > spot && lifetime == Lifetime::Long)
            {
                Lifetime::Long
            } else if theirs.iter().any(|&(at, lifetime)| at <= spot && lifetime == Lifetime::Short)
            {
                Lifetime::Short
            } else {
                self.lifetime
            };
            match spot {
                Spot::Prefix(part) => self.markers.write(prefix, part, lifetime),
                Spot::Message(index, part) => {
                    self.write_in(messages[index].to_mut(), part, lifetime);
                }
                Spot::Tools | Spot::Body => {}
            }
        }
    }

    /// Where markers would help, most first.
    fn by_worth(
        &self,
        prefix_parts: usize,
        has_shared: bool,
        messages: &[Cow<'_, Value>],
    ) -> Vec<Spot> {
        let shared_end = has_shared.then_some(Spot::Prefix(0));
        if self.rules.server_marks_end && self.markers.limit.is_none() {
            // Such a server also finds the ends of earlier requests, but not what conversations share.
            return shared_end.into_iter().collect();
        }
        let end = self.last_free(messages);
        // A marker looks back only so far for an entry, so the previous request's end is marked again.
        let is_reply =
            |message: &Cow<'_, Value>| self.shape.role(&**message) == Some(Role::Assistant);
        let previous = (messages.iter().rposition(is_reply))
            .and_then(|reply| messages[..reply].iter().rposition(|message| !is_reply(message)))
            .and_then(|last| self.last_free(&messages[..=last]));
        let prefix_end = prefix_parts.checked_sub(1).map(Spot::Prefix);
        let spots = [
            end.filter(|_| !self.rules.server_marks_end),
            shared_end,
            previous.filter(|_| previous != end),
            prefix_end.filter(|_| prefix_end != shared_end),
        ];
        spots.into_iter().flatten().collect()
    }

    /// The caller's own markers, where those limit ours.
    fn callers_markers(&self, messages: &Messages<'_>) -> Vec<(Spot, Lifetime)> {
        let mut found = Vec::new();
        if self.markers.limit.is_none() {
            return found;
        }
        let mut note = |holder: &dyn Json, spot| {
            self.markers.each(holder, &mut |lifetime| found.push((spot, lifetime)));
        };
        for tools in self.shape.keys(Field::Tools).filter_map(|path| self.params.at(path)) {
            note(tools, Spot::Tools);
        }
        for (index, message) in messages.iter().enumerate() {
            for (at, part) in list(message, self.shape.content).iter().enumerate() {
                note(part, Spot::Message(index, at));
            }
            // Gateways take one on a message, for its last part.
            if let Some(marker) = field(message, self.markers.key) {
                note(&json!({self.markers.key: marker}), Spot::Message(index, usize::MAX));
            }
        }
        note(self.params, Spot::Body);
        found
    }

    /// The last part that can hold a marker, unless the caller has marked it.
    fn last_free(&self, messages: &[Cow<'_, Value>]) -> Option<Spot> {
        let shape = self.shape;
        let is_blank = |text: &str| text.trim_start().is_empty();
        for (index, message) in messages.iter().enumerate().rev() {
            let newest_first = || messages[..=index].iter().rev().map(|message| &**message);
            let programs = LazyCell::new(|| Programs::of_last_reply(shape, newest_first()));
            let can_hold = |part: &Value| match (shape.part)(part) {
                _ if !part.is_object() => false,
                Part::Thinking { .. } | Part::Unmarkable => false,
                Part::Text => !part.text_at("text").is_none_or(is_blank),
                kind => !programs.hides(kind),
            };
            let is_markable = match (shape.item)(&**message) {
                Some(item @ Part::Result { for_program: false, .. }) => {
                    !programs.hides(item)
                        && (shape.result_is_text)(self.params, &mut newest_first())
                }
                item => item.is_none(),
            };
            match field(message, shape.parts_key(message))
                .filter(|_| is_markable && (self.markers.fits_message)(message))
            {
                Some(Value::String(text)) if !is_blank(text) => {
                    return Some(Spot::Message(index, 0));
                }
                Some(Value::Array(parts)) => {
                    if let Some(at) = parts.iter().rposition(can_hold) {
                        let mut is_marked = false;
                        self.markers.each(&parts[at], &mut |_| is_marked = true);
                        return (!is_marked).then_some(Spot::Message(index, at));
                    }
                }
                _ => {}
            }
        }
        None
    }

    fn write_in(&self, message: &mut Value, part: usize, lifetime: Lifetime) {
        let key = self.shape.parts_key(message);
        let content = &mut message[key];
        if let Value::String(text) = content {
            *content = json!([self.shape.text_part(text)]);
        }
        if let Value::Array(parts) = content {
            self.markers.write(parts, part, lifetime);
        }
    }
}
