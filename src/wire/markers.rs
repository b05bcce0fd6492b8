//! Choosing where a request's cache markers go.

use serde::Serialize;
use serde_json::Value;

use crate::wire::json::{Json, list};
use crate::wire::shape::{Field, MARKER_KEYS, Marking, Part, Role, Shape};

/// Anthropic and Bedrock refuse a request with more markers than this.
pub(crate) const LIMIT: usize = 4;

/// Whether a request carries cache markers, and for which of the provider's two lifetimes.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Markers {
    /// None of ours. The default everywhere but on Anthropic, since some models refuse them.
    Off,
    /// The provider's default lifetime: five minutes on Anthropic and Bedrock, thirty on OpenAI.
    Short,
    /// An hour on Anthropic and Bedrock, and twelve on OpenAI Responses. Writes cost more.
    Long,
}

impl Marking {
    /// The key that holds a marker, where markers are limited in number.
    pub(crate) fn limited_key(self) -> Option<&'static str> {
        let limited = matches!(self, Self::OnPart | Self::AfterPart);
        self.entry(false).filter(|_| limited).map(|(key, _)| key)
    }

    /// A marker's key and value. A short one omits `ttl`, which models with one lifetime refuse.
    pub(super) fn entry(self, long: bool) -> Option<(&'static str, Marker)> {
        let [on_part, after_part, breakpoint] = MARKER_KEYS;
        let (key, kind, mode, ttl) = match self {
            Self::None => return None,
            Self::OnPart => (on_part, Some("ephemeral"), None, Some("1h")),
            Self::AfterPart => (after_part, Some("default"), None, Some("1h")),
            Self::Breakpoint(ttl) => (breakpoint, None, Some("explicit"), ttl),
        };
        Some((key, Marker { kind, mode, ttl: ttl.filter(|_| long) }))
    }
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Marker {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl: Option<&'static str>,
}

/// Calls `found` with whether each marker is long-lived, in the provider's order, for a tool, a
/// part, a message or a list of them. It looks into nested content, but never into a schema.
pub(crate) fn each_marker(holder: &impl Json, key: &str, found: &mut impl FnMut(bool)) {
    for item in holder.items().into_iter().flatten() {
        each_marker(item, key, found);
    }
    let mut own = None;
    for (name, value) in holder.fields() {
        match name {
            "content" | "source" => each_marker(value, key, found),
            _ if name == key => own = Some(value),
            _ => {}
        }
    }
    if let Some(marker) = own {
        found(marker.text_at("ttl") == Some("1h"));
    }
}

/// A place for a marker. The order is the provider's.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Spot {
    Tools,
    SharedEnd,
    PrefixEnd,
    /// By the indices of a message and of its part.
    Part(usize, usize),
    /// Anthropic's top-level marker, which the server puts on the last part.
    Automatic,
}

/// The caller's own markers.
#[derive(Default)]
struct Taken {
    count: usize,
    first_short: Option<Spot>,
    last_long: Option<Spot>,
}

impl Taken {
    /// Notes the markers within `holder`, which stands at `spot`.
    fn note(&mut self, holder: &Value, key: &str, spot: Spot) {
        each_marker(holder, key, &mut |long| {
            self.count += 1;
            if long {
                self.last_long = self.last_long.max(Some(spot));
            } else {
                self.first_short = Some(self.first_short.map_or(spot, |first| first.min(spot)));
            }
        });
    }
}

/// Our markers in one request: where each stands, and whether it is long-lived.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plan([Option<(Spot, bool)>; LIMIT]);

impl Plan {
    /// `system` is the prefix's shared part and its rest.
    pub(super) fn new(
        shape: &Shape,
        markers: Markers,
        params: &Value,
        system: (&str, &str),
        history: &[Value],
    ) -> Self {
        let mut plan = Self::default();
        let long = markers == Markers::Long;
        let shared_end = (!system.0.is_empty()).then_some(Spot::SharedEnd);
        if markers == Markers::Off {
            return plan;
        }
        let Some(key) = shape.marking.limited_key() else {
            // OpenAI marks the end of a request itself, but not what conversations share.
            plan.0[0] = shared_end.map(|spot| (spot, long));
            return plan;
        };

        let mut taken = Taken::default();
        for tools in shape.keys(Field::Tools).filter_map(|path| params.at_path(path)) {
            taken.note(tools, key, Spot::Tools);
        }
        for (index, message) in history.iter().enumerate() {
            for (at, part) in list(message, shape.content).iter().enumerate() {
                taken.note(part, key, Spot::Part(index, at));
            }
        }
        taken.note(params, key, Spot::Automatic);

        // The provider looks back only 20 parts for an entry, so the previous end is marked again.
        let is_reply = |message: &Value| shape.role(message) == Some(Role::Assistant);
        let previous = (history.iter().rposition(is_reply))
            .and_then(|reply| history[..reply].iter().rposition(|message| !is_reply(message)));
        let end = last_free(shape, key, history);
        let previous = previous.and_then(|at| last_free(shape, key, &history[..=at]));
        let by_worth = [
            end.filter(|_| !params.has(key)),
            shared_end,
            previous.filter(|_| previous != end),
            (!system.1.is_empty()).then_some(Spot::PrefixEnd),
        ];
        let free = plan.0.iter_mut().take(LIMIT.saturating_sub(taken.count));
        for (entry, spot) in free.zip(by_worth.into_iter().flatten()) {
            // Long markers must all come before short ones.
            let after_short = taken.first_short.is_some_and(|short| short <= spot);
            let before_long = taken.last_long.is_some_and(|long| spot < long);
            *entry = Some((spot, before_long || (long && !after_short)));
        }
        plan
    }

    /// Whether the marker at `spot` is long-lived, if there is one.
    pub(super) fn at(&self, spot: Spot) -> Option<bool> {
        self.0.iter().flatten().find(|marker| marker.0 == spot).map(|marker| marker.1)
    }

    /// The index of the marked part in a message, and whether its marker is long-lived.
    #[inline]
    pub(super) fn in_message(&self, index: usize) -> Option<(usize, bool)> {
        self.0.iter().find_map(|marker| match *marker {
            Some((Spot::Part(message, part), long)) if message == index => Some((part, long)),
            _ => None,
        })
    }
}

/// The last part that can hold a marker, unless the caller has marked it.
fn last_free(shape: &Shape, key: &str, history: &[Value]) -> Option<Spot> {
    let is_blank = |text: &str| text.trim_start().is_empty();
    let can_hold = |part: &Value| match (shape.part)(part) {
        Part::Thinking | Part::Unmarkable => false,
        Part::Text => !part.text_at("text").is_none_or(is_blank),
        _ => true,
    };
    // Anthropic refuses a marker in a system message that is cleared after its turn.
    for (index, message) in history.iter().enumerate().rev().filter(|(_, m)| !m.has("clear_at")) {
        if message.text_at(shape.content).is_some_and(|text| !is_blank(text)) {
            return Some(Spot::Part(index, 0));
        }
        let parts = list(message, shape.content);
        if let Some(at) = parts.iter().rposition(can_hold) {
            return (!parts[at].has(key)).then_some(Spot::Part(index, at));
        }
    }
    None
}
