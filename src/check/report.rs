//! A break, and how it reads.

use std::fmt::{self, Write};

use crate::check::cause::{Cause, Diagnosis};
use crate::check::diff::{Place, Step};
use crate::check::shared::common_prefix;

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
    pub(super) fn new(found: &Diagnosis<'_>, lost: f64) -> Self {
        let leaf @ Step { before, after, .. } = found.steps[found.steps.len() - 1];
        let texts = leaf.texts();
        let json = [before, after]
            .map(|node| node.filter(|_| texts.is_none()).map(|node| node.json(false)));
        let [old, new] =
            texts.map_or([json[0].as_deref(), json[1].as_deref()], |(a, b)| [Some(a), Some(b)]);
        let at = old.zip(new).map_or(0, |(old, new)| common_prefix(old, new));
        let show =
            |text: Option<&str>| text.map_or_else(|| "(nothing)".into(), |text| excerpt(text, at));
        Self {
            cause: found.cause,
            path: path(found.steps),
            offset: texts.map(|_| at),
            block: found.block.map(str::to_owned),
            before: show(old),
            after: show(new),
            lost,
            ends: found.cause == Cause::Truncated && after.is_none(),
        }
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
        write!(f, "prefix broken at {}", self.path)?;
        if let Some(offset) = self.offset {
            write!(f, ", byte {offset}")?;
        }
        if let Some(block) = &self.block {
            write!(f, ", block {block:?}")?;
        }
        writeln!(f, ": {}\n  before: {}\n  after:  {}", self.cause, self.before, self.after)?;
        match self.lost * 100.0 {
            ..1.0 => write!(f, "  under 1%")?,
            percent => write!(f, "  {percent:.0}%")?,
        }
        let fate = if self.ends { "no longer sent" } else { "processed again" };
        write!(f, " of the prompt is {fate}\n  help: {}", self.cause.remedy())
    }
}

fn path(steps: &[Step<'_>]) -> String {
    let mut path = String::new();
    for step in steps {
        let _ = match step.place {
            Place::Key(key) if path.is_empty() => path.write_str(key),
            Place::Key(key) => write!(path, ".{}", key.escape_debug()),
            Place::Item { index: Some(index), .. } => write!(path, "[{index}]"),
            // What was written is a bare string, with nothing further down.
            Place::Item { index: None, .. } => break,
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
