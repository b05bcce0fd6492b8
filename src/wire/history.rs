//! Reading a history for a render: what was said in it, and by whom.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::prompt::transcript::{Speaker, Transcript, start_of};
use crate::wire::json::{Json, each_string, field};
use crate::wire::shape::{CallKind, Part, Role, Shape};
use crate::wire::strip::Ours;

/// A request's messages: the caller's, with copies of the few that we change.
pub(super) type Messages<'a> = Vec<Cow<'a, Value>>;

/// The texts of `messages`, and where their pending input starts.
pub(super) fn transcript<'a>(ours: Ours<'_>, messages: &'a [Cow<'a, Value>]) -> Transcript<'a> {
    let shape = ours.shape;
    let transcript =
        Transcript { texts: Vec::with_capacity(4 * messages.len()), ..Transcript::default() };
    let mut reader =
        Reader { shape, programs: Programs::default(), is_compacted: false, transcript };
    let mut first_input = None;
    // Our system message stays behind any newer input, so it is read after that.
    let behind = ours.unanswered_system(messages);
    let in_place = (0..messages.len()).filter(|index| !behind.contains(index));
    for message in in_place.chain(behind.iter().copied()).map(|index| &*messages[index]) {
        let start = reader.transcript.texts.len();
        match shape.role(message) {
            Some(Role::System) => reader.read(message, Speaker::System),
            Some(Role::Assistant) => {
                reader.read(message, Speaker::Model);
                let end = reader.transcript.texts.len();
                (reader.transcript.unanswered_from, reader.transcript.newest_from) = (end, end);
            }
            Some(role @ (Role::User | Role::Tool)) => {
                reader
                    .read(message, if role == Role::User { Speaker::User } else { Speaker::Tool });
                reader.transcript.newest_from = start;
                first_input.get_or_insert(start..reader.transcript.texts.len());
            }
            Some(Role::Aside) | None => {}
        }
    }

    let mut transcript = reader.transcript;
    if !reader.is_compacted {
        let first_texts = transcript.texts[first_input.unwrap_or(0..0)].iter();
        transcript.start =
            start_of(first_texts.filter(|text| text.0 == Speaker::User).map(|text| text.1));
    }
    transcript
}

struct Reader<'a> {
    shape: &'a Shape,
    programs: Programs<'a>,
    is_compacted: bool,
    transcript: Transcript<'a>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, message: &'a Value, speaker: Speaker) {
        if let Some(item) = (self.shape.item)(message) {
            // A call that the server ran has its output in the same item.
            let output = field(message, self.shape.output).unwrap_or(&Value::Null);
            let is_call = matches!(item, Part::Call { .. });
            self.read_part(item, output, speaker);
            if is_call {
                self.read_part(Part::Other, output, speaker);
            }
            return;
        }
        match field(message, self.shape.content) {
            Some(Value::String(text)) => self.transcript.texts.push((speaker, text)),
            Some(Value::Array(parts)) => {
                for part in parts {
                    self.read_part((self.shape.part)(part), part, speaker);
                }
            }
            _ => {}
        }
    }

    fn read_part(&mut self, kind: Part<'a>, part: &'a Value, speaker: Speaker) {
        let texts = &mut self.transcript.texts;
        self.programs.note(kind);
        if self.programs.hides(kind) {
            return;
        }
        match kind {
            Part::Compaction => {
                self.transcript.visible_from = texts.len();
                self.is_compacted = true;
                // Its summary may quote a block that has been overruled since.
                each_string(part, &mut |text| texts.push((Speaker::Model, text)));
            }
            Part::Text => texts.extend(part.text_at("text").map(|text| (speaker, text))),
            Part::Thinking { .. } | Part::Call { .. } | Part::Marker => {}
            // Results, documents and the like: nobody in the conversation wrote these.
            _ => {
                let speaker = if speaker == Speaker::Model { speaker } else { Speaker::Tool };
                each_string(part, &mut |text| texts.push((speaker, text)));
            }
        }
    }
}

/// Follows the calls that a model's program makes. The model sees neither them nor their results.
#[derive(Default)]
pub(super) struct Programs<'a> {
    call_ids: BTreeSet<&'a str>,
}

impl<'a> Programs<'a> {
    /// Those of the last reply.
    pub(super) fn of_last_reply(
        shape: &Shape,
        newest_first: impl Iterator<Item = &'a Value>,
    ) -> Self {
        let is_reply = |message: &&Value| shape.role(*message) == Some(Role::Assistant);
        let reply = newest_first.skip_while(|message| !is_reply(message)).take_while(is_reply);
        let mut programs = Self::default();
        reply.flat_map(|message| shape.parts(message)).for_each(|part| programs.note(part));
        programs
    }

    fn note(&mut self, part: Part<'a>) {
        if let Part::Call { id, kind: CallKind::FromProgram } = part {
            self.call_ids.extend(id);
        }
    }

    /// Whether this is such a call, or the result of one that was noted.
    pub(super) fn hides(&self, part: Part<'_>) -> bool {
        match part {
            Part::Call { kind, .. } => kind == CallKind::FromProgram,
            Part::Result { id, for_program } => {
                for_program || id.is_some_and(|id| self.call_ids.contains(id))
            }
            _ => false,
        }
    }
}
