//! The terms in which a provider's file says how that provider differs.

use serde_json::Value;

use crate::wire::cache::CacheRules;
use crate::wire::json::Json;
use crate::wire::markers::MarkerRules;
use crate::wire::usage::UsageFields;

/// One API's request format, for both `wire` and `check`.
pub(crate) struct Shape {
    /// As users type it.
    pub(crate) id: &'static str,
    /// As errors call it.
    pub(crate) name: &'static str,
    /// The body's fields that the cache depends on, in the order in which it reads them,
    /// starting with the model. A dot leads into an object.
    pub(crate) fields: &'static [(&'static str, Field)],
    /// The body's key for the history.
    pub(crate) messages: &'static str,
    /// A message's key for its parts.
    pub(crate) content: &'static str,
    /// The key for a tool's output, in a result that is an [`item`](Self::item).
    pub(crate) output: &'static str,
    /// The key that says what a message is, and the values that it may have.
    pub(crate) roles: (&'static str, &'static [(&'static str, Role)]),
    /// The role of a message that [`roles`](Self::roles) does not list.
    pub(crate) implied_role: fn(&dyn Json) -> Option<Role>,
    /// The `type` of a text part, where parts have types.
    pub(crate) text_type: Option<&'static str>,
    /// Whether a string can stand for a list of one text part.
    pub(crate) takes_strings: bool,
    /// Whether a string can stand for a history of one user message.
    pub(crate) takes_one_string: bool,
    /// Values of `type` that mean the same as another, or with `""` as none.
    pub(crate) synonyms: &'static [(&'static str, &'static str)],
    /// Settings with the value that they have when they are left out.
    pub(crate) defaults: &'static [(&'static str, &'static str)],
    /// The keys whose text the model reads as it stands.
    pub(crate) prose: &'static [&'static str],
    /// The keys of a tool that the server needs only to reach it.
    pub(crate) credentials: &'static [&'static str],
    /// The keys of free-form JSON, in which order counts and nothing is a marker.
    pub(crate) verbatim: &'static [&'static str],
    /// Body keys and types of part that give away a similar API.
    pub(crate) foreign: &'static [&'static str],
    pub(crate) system: System,
    /// What a system message is called after the start of the history, if it may stand there.
    pub(super) late_system: Option<&'static str>,
    /// What one of a message's parts is.
    pub(crate) part: fn(&dyn Json) -> Part<'_>,
    /// What an entry of the history is, if it is one thing rather than a message with parts.
    pub(crate) item: fn(&dyn Json) -> Option<Part<'_>>,
    /// What a message holds outside its parts.
    pub(crate) extra_parts: fn(&dyn Json) -> Vec<Part<'_>>,
    /// Whether a tool is left out of the prompt until a message refers to it.
    pub(crate) is_deferred: fn(&dyn Json) -> bool,
    /// The name of the tool server that a part brings into the conversation.
    pub(crate) added_server: fn(&dyn Json) -> Option<&str>,
    /// Whether the last result of a history, with these params, is free text for the model.
    pub(super) result_is_text: fn(&Value, &mut dyn Iterator<Item = &Value>) -> bool,
    /// The text in a message's last result that can take context, made if need be.
    pub(super) result_text: fn(&mut Value) -> Option<&mut String>,
    /// The key that `result_text` may add to a tool's data.
    pub(super) added_key: Option<&'static str>,
    /// Whether user text may follow results in their message.
    pub(super) text_beside_results: bool,
    /// What follows from a body's params.
    pub(crate) rules: fn(&dyn Json) -> Rules,
    /// How the cache behaves, for a body and its model.
    pub(crate) cache: fn(&dyn Json, &str) -> CacheRules,
    pub(crate) usage: UsageFields,
}

/// What most APIs have in common. A provider's file overrides the rest.
pub(super) const COMMON: Shape = Shape {
    id: "",
    name: "",
    fields: &[],
    messages: "messages",
    content: "content",
    output: "output",
    roles: (
        "role",
        &[("user", Role::User), ("assistant", Role::Assistant), ("system", Role::System)],
    ),
    implied_role: |_| None,
    text_type: Some("text"),
    takes_strings: true,
    takes_one_string: false,
    synonyms: &[("message", "")],
    defaults: &[],
    prose: &["text"],
    credentials: &[],
    verbatim: &[],
    foreign: &[],
    system: System::Parts("system"),
    late_system: None,
    part: |part| if part.field("text").is_some() { Part::Text } else { Part::Other },
    item: |_| None,
    extra_parts: |_| Vec::new(),
    is_deferred: |_| false,
    added_server: |_| None,
    result_is_text: |_, _| true,
    result_text: |_| None,
    added_key: None,
    text_beside_results: false,
    rules: |_| Rules::default(),
    cache: |_, _| CacheRules::default(),
    usage: UsageFields::NONE,
};

/// The rules that depend on the model, or on another of a request's params.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct Rules {
    pub(crate) markers: Option<&'static MarkerRules>,
    /// Whether nothing is cached without markers, and no model refuses them.
    pub(super) marks_by_default: bool,
    /// Whether the server puts a marker at the end of a request by itself.
    pub(crate) server_marks_end: bool,
    /// Whether signed thinking is refused once something before it has changed.
    pub(super) binds_thinking: bool,
    /// Whether the request must repeat the last one.
    pub(super) must_repeat: bool,
    /// Whether the server silently drops old messages to make room.
    pub(super) drops_history: bool,
    /// The param that names a history which the server holds. The messages are then only what is new.
    pub(crate) server_history: Option<&'static str>,
    /// Whether the server holds the system prompt and the tools too.
    pub(crate) inherits_prefix: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Field {
    Setting,
    Tools,
    /// Where tools are served from. The server turns these into tools.
    ToolServers,
    System,
    Messages,
    /// Names a prefix that the server holds, ahead of the messages.
    StoredPrefix,
}

impl Field {
    /// Whether the model reads it.
    pub(crate) fn is_prompt(self) -> bool {
        !matches!(self, Self::Setting | Self::StoredPrefix)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    System,
    /// Neither input nor reply, such as a change of settings.
    Aside,
    User,
    /// A message that is a tool's result.
    Tool,
    Assistant,
}

impl Role {
    pub(crate) fn is_input(self) -> bool {
        matches!(self, Self::User | Self::Tool)
    }
}

/// Where the prefix goes.
pub(crate) enum System {
    /// Text parts under this key of the body.
    Parts(&'static str),
    /// A message without a role under this key of the body.
    Content(&'static str),
    /// A string under this key of the body.
    Text(&'static str),
    /// A leading message with this role.
    Message(&'static str),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Part<'a> {
    Text,
    Thinking {
        signed: bool,
    },
    /// A tool call, with the id that its result will have if one is due.
    Call {
        id: Option<&'a str>,
        kind: CallKind,
    },
    /// A tool's result. One with no id answers any call.
    Result {
        id: Option<&'a str>,
        for_program: bool,
    },
    /// Stands for everything before it.
    Compaction,
    /// A part that can neither hold a marker nor have one after it.
    Unmarkable,
    /// A marker that is a part of its own.
    Marker,
    Other,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum CallKind {
    /// The harness runs it, and the model reads the result.
    Plain,
    /// The server runs it, perhaps over many requests.
    Server,
    /// A program that the model wrote has made it, and only that program reads the result.
    FromProgram,
}

impl Part<'_> {
    pub(crate) fn is_result(self) -> bool {
        matches!(self, Self::Result { .. })
    }
}

impl Shape {
    /// The keys of the body that hold one kind of field.
    pub(crate) fn keys(&self, kind: Field) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(move |field| field.1 == kind).map(|field| field.0)
    }

    pub(crate) fn model_key(&self) -> &'static str {
        self.fields[0].0
    }
}
