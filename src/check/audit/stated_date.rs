//! Finding the last thing that a prompt says about today's date.

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::block::find::blocks;
use crate::check::audit::conversations::Branch;
use crate::check::audit::finding::Finding;
use crate::check::audit::request::Request;
use crate::check::cause::Cause;
use crate::check::tree::Node;
use crate::prompt::section::DATE_NAME;
use crate::time::spell::{MONTHS, WEEKDAYS};
use crate::wire::shape::{Field, Part, Role};

/// A date that is said to be today's.
#[derive(Clone)]
pub(super) struct Statement {
    /// Two if its day and month may be either way round.
    readings: Vec<Date>,
    /// The index of its message in the body, or `None` for the system prompt.
    message: Option<usize>,
}

impl Statement {
    /// The finding, if this is not today anywhere on Earth when the request is sent.
    pub(super) fn finding(&self, request: &Request) -> Option<Finding> {
        let time = request.time.filter(|&time| !self.is_today_somewhere(time))?;
        let (shape, days) = (request.body.shape, days_on_earth(time)?);
        let system = request
            .body
            .fields()
            .find(|&(_, field, node)| field == Field::System && node.is_some());
        let path = match self.message {
            Some(index) => format!("{}[{index}]", shape.messages),
            None => system?.0.to_owned(),
        };
        let (cause, stated) = (Cause::StaleDate, self.readings.first()?);
        let detail = format!(
            "{cause} at {path}: it says {stated}, while on Earth it is {} to {}",
            days.start(),
            days.end()
        );
        Some(Finding { cause, path, detail, lost_tokens: 0, predicted: false, server_reason: None })
    }

    fn is_today_somewhere(&self, unix_milliseconds: i64) -> bool {
        self.readings
            .iter()
            .any(|date| days_on_earth(unix_milliseconds).is_none_or(|days| days.contains(date)))
    }
}

fn days_on_earth(unix_milliseconds: i64) -> Option<RangeInclusive<Date>> {
    let now = Timestamp::from_second(unix_milliseconds.div_euclid(1000)).ok()?;
    Some(
        Offset::constant(-12).to_datetime(now).date()
            ..=Offset::constant(14).to_datetime(now).date(),
    )
}

/// A request's last statement. Only what it adds to its branch is searched.
pub(super) fn update(request: &Request, branch: Option<&Branch>) -> Option<Statement> {
    let time = request.time?;
    let extends = |branch: &&Branch| {
        let earlier = &branch.last;
        earlier.time.is_some()
            && request.segments.shared_with(&earlier.segments) == earlier.segments.all.len()
    };
    match branch.filter(extends) {
        Some(branch) => {
            let last_message = branch.last.body.messages().len().saturating_sub(1);
            last_statement(request, time, Some(last_message)).or_else(|| branch.statement.clone())
        }
        None => last_statement(request, time, None),
    }
}

/// The last statement in a request sent at `time`, from the message at `from` on. With `None` for
/// that, the system prompt is searched too.
fn last_statement(request: &Request, time: i64, from: Option<usize>) -> Option<Statement> {
    let (body, shape) = (&request.body, request.body.shape);
    let in_node = |node: &Node, message, is_own_words: bool| {
        let mut last = None;
        node.each_text(&mut |text| {
            let found = in_text(text).map(|(readings, is_quoted)| {
                (Statement { readings, message }, is_quoted || !is_own_words)
            });
            // A tool's result is where a harness tells the date in a loop, but it may quote any
            // file. So a quoted date can only clear a request, unless it is in a block of ours.
            let has_our_block = LazyCell::new(|| {
                !is_own_words && blocks(text).any(|block| block.name == DATE_NAME)
            });
            let counts = |(statement, is_quoted): &(Statement, bool)| {
                !is_quoted || statement.is_today_somewhere(time) || *has_our_block
            };
            last = found.filter(counts).last().map(|(statement, _)| statement).or(last.take());
        });
        last
    };
    let mut messages = body.messages().iter().enumerate().skip(from.unwrap_or(0)).rev();
    let in_messages = messages.find_map(|(index, message)| match body.role(message)? {
        Role::Assistant | Role::Aside => None,
        Role::Tool => in_node(&message.node, Some(index), false),
        Role::User | Role::System => {
            let mut parts = message.node.get(shape.content)?.list().iter().rev();
            parts.find_map(|part| {
                in_node(&part.node, Some(index), (shape.part)(&part.node) == Part::Text)
            })
        }
    });
    let mut system =
        body.fields().filter(|&(_, field, _)| field == Field::System && from.is_none());
    in_messages.or_else(|| system.find_map(|(.., node)| in_node(node?, None, true)))
}

/// Each stated date of a text, and whether it stands in a quoted file.
fn in_text(text: &str) -> impl Iterator<Item = (Vec<Date>, bool)> {
    const OPENINGS: [&str; 7] = [
        "today is",
        "today's date",
        "today’s date",
        "today date",
        "today:",
        "current date",
        "\">\nIt's",
    ];
    const FILE_OPENERS: [&str; 2] = ["<file", "<document"];
    const FILE_CLOSERS: [&str; 2] = ["</file", "</document"];
    const FENCE: &str = "```";
    const CLUES: [&[&str]; 4] = [&OPENINGS, &FILE_OPENERS, &FILE_CLOSERS, &[FENCE]];
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostFirst);
        builder.build(CLUES.concat()).expect("a dozen short patterns are within every limit")
    });
    let (mut in_file, mut in_fence) = (false, false);
    SEARCH.find_iter(text).filter_map(move |found| {
        let is_among = |clues: &[&str]| {
            clues.iter().any(|clue| clue.eq_ignore_ascii_case(&text[found.range()]))
        };
        in_fence ^= is_among(&[FENCE]);
        in_file = is_among(&FILE_OPENERS) || (in_file && !is_among(&FILE_CLOSERS));
        let readings =
            if is_among(&OPENINGS) { leading_date(&text[found.end()..]) } else { Vec::new() };
        (!readings.is_empty()).then_some((readings, in_file || in_fence))
    })
}

/// The readings of the date that a text starts with, after any words such as "is Thursday, the".
fn leading_date(text: &str) -> Vec<Date> {
    const FILLERS: [&str; 9] = ["is", "and", "time", "the", "of", "st", "nd", "rd", "th"];
    let start: String = text.chars().take(64).take_while(|&c| c != '\n').collect();
    let position = |names: &[&str], word: &str| {
        let opens = |name: &&str| {
            name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        names.iter().position(opens).filter(|_| word.len() >= 3)
    };
    let is_word_byte = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit()
            && a.is_ascii_alphabetic() == b.is_ascii_alphabetic()
    };
    let words =
        start.as_bytes().chunk_by(is_word_byte).filter(|word| word[0].is_ascii_alphanumeric());
    let mut words = words.filter_map(|word| std::str::from_utf8(word).ok()).filter(|word| {
        position(&WEEKDAYS, word).is_none()
            && !FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word))
    });
    let (Some(a), Some(b), Some(c)) = (words.next(), words.next(), words.next()) else {
        return Vec::new();
    };

    let date = |year: &str, month: &str, day: &str| {
        let month = position(&MONTHS, month)
            .and_then(|index| i8::try_from(index + 1).ok())
            .or(month.parse().ok())?;
        Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month, day.parse().ok()?).ok()
    };
    [date(a, b, c), date(c, b, a), date(c, a, b)].into_iter().flatten().collect()
}
