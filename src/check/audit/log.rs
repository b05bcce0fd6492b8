//! Reading a log: JSON values one to a line, pretty-printed, or in an array.

use std::cell::Cell;
use std::fmt;
use std::io::Read;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::check::parse::{NodeSeed, Parsed};
use crate::check::tree::{Node, Object};
use crate::error::Error;

/// The largest body, and some room for its response.
const LARGEST_ENTRY: usize = 160 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// One of a log's values.
pub(super) struct Entry {
    /// Its fields but the response.
    pub(super) fields: Parsed,
    /// As JSON text, because a response may hold escapes that are no characters.
    pub(super) response: Option<String>,
}

/// Parses each entry from a buffer, which is several times as fast as parsing from a reader.
pub(super) struct Log<R> {
    reader: R,
    buffer: Vec<u8>,
    /// How much of the buffer has been used.
    used: usize,
    /// How much to hold, so that the next entry is likely to be there whole.
    window: usize,
    is_at_end: bool,
    is_in_array: bool,
    /// The line on which the unused part starts.
    line: u64,
}

impl<R: Read> Log<R> {
    pub(super) fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            used: 0,
            window: 1 << 20,
            is_at_end: false,
            is_in_array: false,
            line: 1,
        }
    }

    /// The next entry, with the line on which it starts.
    pub(super) fn next_entry(&mut self) -> Result<Option<(u64, Entry)>, Error> {
        loop {
            if !self.is_at_end && self.buffer.len() - self.used <= self.window / 2 {
                self.fill()?;
            }
            let rest = &self.buffer[self.used..];
            let length = match (rest.first(), self.is_in_array) {
                (None, false) => return Ok(None),
                (None, true) => return Err(self.invalid("the log ends inside its array")),
                (Some(b'{'), _) => match self.parse()? {
                    Some(entry) => return Ok(Some(entry)),
                    None => continue,
                },
                (Some(b'['), false) | (Some(b']'), true) => {
                    self.is_in_array = !self.is_in_array;
                    1
                }
                (Some(b' ' | b'\t' | b'\r' | b'\n'), _) | (Some(b','), true) => 1,
                _ if rest.starts_with(BYTE_ORDER_MARK) => BYTE_ORDER_MARK.len(),
                _ => return Err(self.invalid("it is not a JSON object in UTF-8; each entry is a request body, or has one under \"request\"")),
            };
            self.advance(length);
        }
    }

    /// The entry that the buffer starts with, or `None` if more had to be read first.
    fn parse(&mut self) -> Result<Option<(u64, Entry)>, Error> {
        let rest = &self.buffer[self.used..];
        // A number that the buffer cuts in two would look invalid, rather than unfinished.
        let is_in_number =
            |byte: &u8| !self.is_at_end && (byte.is_ascii_digit() || b"+-.eE".contains(byte));
        let whole = rest.iter().rposition(|byte| !is_in_number(byte)).map_or(0, |last| last + 1);
        let mut entries = serde_json::Deserializer::from_slice(&rest[..whole]).into_iter::<Entry>();
        match entries.next() {
            Some(Ok(entry)) => {
                let (line, length) = (self.line, entries.byte_offset());
                self.window = self.window.max(4 * length).min(LARGEST_ENTRY);
                self.advance(length);
                Ok(Some((line, entry)))
            }
            Some(Err(error)) if !error.is_eof() || self.is_at_end => {
                let message = error.to_string();
                let problem =
                    message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
                let line = self.line + error.line().saturating_sub(1) as u64;
                Err(self.invalid(&format!(
                    "this entry cannot be read as JSON: {problem}, on line {line}"
                )))
            }
            _ if rest.len() >= LARGEST_ENTRY => {
                Err(self.invalid("this entry is over the limit of 160 MiB"))
            }
            _ => {
                self.window = (4 * self.window).min(LARGEST_ENTRY);
                self.fill().map(|()| None)
            }
        }
    }

    fn fill(&mut self) -> Result<(), Error> {
        self.buffer.drain(..self.used);
        self.used = 0;
        let wanted = self.window - self.buffer.len();
        self.buffer.reserve_exact(wanted);
        let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.is_at_end = read.map_err(|error| self.invalid(&error.to_string()))? < wanted;
        Ok(())
    }

    fn advance(&mut self, length: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.buffer[self.used..][..length]).count() as u64;
        self.used += length;
    }

    fn invalid(&self, problem: &str) -> Error {
        Error::InvalidLog { line: self.line, problem: problem.into() }
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_map(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entry, A::Error> {
        let (mut fields, mut response, values) = (Vec::new(), None, Cell::new(0));
        while let Some(key) = map.next_key::<String>()? {
            if key.eq_ignore_ascii_case("response") {
                response = Some(map.next_value::<&RawValue>()?.get().to_owned());
            } else {
                fields.push((key, map.next_value_seed(NodeSeed { values: &values })?));
            }
        }
        let root = Node::Object(Object { fields, verbatim: true });
        Ok(Entry { fields: Parsed { root, values: values.get() }, response })
    }
}
