//! A break, and how it reads.

use std::fmt::{self, Write};

use crate::check::cause::Cause;
use crate::check::diagnose::Diagnosis;
use crate::check::diff::{Location, Step, common_prefix};
use crate::check::quote::{HIDDEN, is_read, quote};
use crate::check::tree::Node;
use crate::wire::json::Json;
use crate::wire::shape::Shape;

/// The first change between two requests that the model would see. It prints like this:
///
/// ```text
/// prefix broken at system[0].text, byte 6190: a date or time changed
///   before: …Today is Thursday 22 October 2026.
///   after:  …Today is Friday 23 October 2026.
///   94% of the prompt is processed again
///   help: tell it in a turn block (Placement::Turn)
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PrefixBreak {
    cause: Cause,
    path: String,
    offset: Option<usize>,
    block: Option<String>,
    before: String,
    after: String,
    lost: f64,
    /// Whether the later request simply ends here.
    ends: bool,
}

impl PrefixBreak {
    pub(super) fn new(shape: &Shape, found: &Diagnosis<'_>, lost: f64) -> Self {
        let leaf @ Step { before, after, .. } = found.steps[found.steps.len() - 1];
        let [old, new] = [before, after].map(|node| Some(shown(shape, found, node?)));
        let (old, new) = (old.as_deref(), new.as_deref());
        let at = old.zip(new).map_or(0, |(old, new)| common_prefix(old, new));
        let show =
            |text: Option<&str>| text.map_or_else(|| "(nothing)".into(), |text| excerpt(text, at));
        Self {
            cause: found.cause,
            path: path(found.steps),
            offset: leaf.texts().map(|(old, new)| common_prefix(old, new)),
            block: found.block.map(str::to_owned),
            before: show(old),
            after: show(new),
            lost,
            ends: found.cause == Cause::Truncated && after.is_none(),
        }
    }

    /// Where the change is, and what stood there before and after.
    pub(super) fn describe(&self) -> String {
        let Self { cause, path, before, after, .. } = self;
        let offset = self.offset.map(|offset| format!(", byte {offset}")).unwrap_or_default();
        let block = self.block.as_ref().map(|name| format!(", block {name:?}")).unwrap_or_default();
        format!(
            "prefix broken at {path}{offset}{block}: {cause}\n  before: {before}\n  after:  {after}"
        )
    }

    /// What kind of change it is.
    #[must_use]
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// Where it is, like `messages[3].content[0].text`: in the later body, or in the earlier one
    /// for what is gone.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its byte offset in the decoded string, if it lies in one.
    #[must_use]
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// The name of the block that it lies in, or that was dropped.
    #[must_use]
    pub fn block(&self) -> Option<&str> {
        self.block.as_deref()
    }

    /// The share of the earlier prompt that the cache cannot serve, from 0 to 1.
    ///
    /// It counts bytes of text from the change on. A provider that caches only at markers loses
    /// more.
    #[must_use]
    pub fn lost(&self) -> f64 {
        self.lost
    }
}

impl fmt::Display for PrefixBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe())?;
        match self.lost * 100.0 {
            ..1.0 => write!(f, "\n  under 1%")?,
            percent => write!(f, "\n  {percent:.0}%")?,
        }
        let fate = if self.ends { "no longer sent" } else { "processed again" };
        write!(f, " of the prompt is {fate}\n  help: {}", self.cause.remedy())
    }
}

/// What may be shown of `node`, which is one side of the difference.
fn shown(shape: &Shape, found: &Diagnosis<'_>, node: &Node) -> String {
    let mut keys = found.steps.iter().filter_map(|step| match step.location {
        Location::Key(key) => Some(key),
        Location::Item { .. } => None,
    });
    if found.cause == Cause::Settings {
        // No model reads a setting. Only the model's own name is surely no secret.
        let model = node.text().filter(|_| keys.next() == Some(shape.model_key()));
        return model.unwrap_or(HIDDEN).to_owned();
    }
    let in_free_form = found.steps.iter().filter_map(|step| step.before).any(Node::is_verbatim);
    quote(shape, node, in_free_form || keys.next_back().is_some_and(|key| is_read(shape, key)))
}

fn path(steps: &[Step<'_>]) -> String {
    let mut path = String::new();
    for step in steps {
        let _ = match step.location {
            Location::Key(key) if path.is_empty() => path.write_str(key),
            Location::Key(key) => write!(path, ".{}", key.escape_debug()),
            Location::Item { index: Some(index), .. } => write!(path, "[{index}]"),
            // What was written is a bare string, with nothing further down.
            Location::Item { index: None, .. } => break,
        };
    }
    path
}

/// The part of a line around `at`, with invisible characters spelled out.
fn excerpt(text: &str, at: usize) -> String {
    let (head, tail) = text.split_at(at);
    let start = head.char_indices().rev().take(30).take_while(|&(_, c)| c != '\n').last();
    let start = start.map_or(at, |(start, _)| start);
    let end = tail.char_indices().enumerate().find(|&(n, (_, c))| n == 50 || (n > 3 && c == '\n'));
    let end = end.map_or(text.len(), |(_, (end, _))| at + end);

    let mut shown = String::from(if start > 0 { "…" } else { "" });
    for (i, c) in text[start..end].char_indices() {
        match c {
            ' ' if start + i + 1 == text.len() => shown.extend(c.escape_unicode()),
            '"' | '\'' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    shown + if end < text.len() { "…" } else { "" }
}
