//! One request body, read into the fields that its provider's cache depends on.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::check::normalize::Normalizer;
use crate::check::parse::{Parsed, parse};
use crate::check::tree::{Item, Node};
use crate::error::{Error, shorten};
use crate::wire::api::Api;
use crate::wire::cache::CacheRules;
use crate::wire::json::{Json, items};
use crate::wire::markers::Lifetime;
use crate::wire::shape::{Field, Role, Rules, Shape, System};

const LARGEST: usize = 128 << 20;

pub(super) struct Body {
    pub(super) shape: &'static Shape,
    pub(super) rules: Rules,
    pub(super) cache: CacheRules,
    /// The model, from the body or else from the URL.
    pub(super) model: String,
    /// The value of each of the shape's fields.
    pub(super) fields: Vec<Option<Node>>,
    /// Every marker, in the provider's order.
    pub(super) markers: Vec<Lifetime>,
    /// The body's own marker, which the server puts on the last part.
    pub(super) end_marker: Option<Lifetime>,
    /// The response that it goes on from, where the server holds the history.
    pub(super) previous_response: Option<String>,
    /// The number of its JSON values.
    pub(super) values: usize,
}

fn invalid(shape: &Shape, which: &'static str, problem: &dyn Display) -> Error {
    Error::InvalidBody { which, api: shape.name, problem: problem.to_string() }
}

/// Refuses an oversized body before any work is spent on it.
pub(super) fn check_size(shape: &Shape, which: &'static str, text: &str) -> Result<(), Error> {
    if text.len() <= LARGEST {
        return Ok(());
    }
    let problem = format!("it has {} bytes, over the limit of 128 MiB", text.len());
    Err(invalid(shape, which, &problem))
}

impl Body {
    /// `which` is how an error calls the body. `model` is the one that its URL names.
    pub(super) fn read(
        shape: &'static Shape,
        which: &'static str,
        text: &str,
        model: Option<&str>,
    ) -> Result<Self, Error> {
        check_size(shape, which, text)?;
        Self::new(shape, which, parse(text).map_err(|error| invalid(shape, which, &error))?, model)
    }

    pub(super) fn new(
        shape: &'static Shape,
        which: &'static str,
        parsed: Parsed,
        model: Option<&str>,
    ) -> Result<Self, Error> {
        let Parsed { mut root, values } = parsed;
        let rules = (shape.rules)(&root);
        validate(shape, &rules, &root).map_err(|problem| invalid(shape, which, &problem))?;
        let model = root.text_at(shape.model_key()).or(model).unwrap_or_default().to_owned();
        let cache = (shape.cache)(&root, &model);
        let end_marker =
            rules.markers.and_then(|rules| Some(rules.lifetime(root.field(rules.key)?)));
        let previous_response =
            rules.server_history.and_then(|key| root.text_at(key)).map(str::to_owned);
        let late_servers = late_servers(shape, &root);

        let mut normalizer = Normalizer {
            shape,
            marker_rules: rules.markers,
            markers: Vec::new(),
            duplicate_key: None,
        };
        let mut read_field = |&(path, field): &(&str, Field)| {
            let from_url = || {
                (path == shape.model_key() && !model.is_empty()).then(|| Node::Text(model.clone()))
            };
            let mut node = root.take(path).or_else(from_url)?;
            if let (Field::ToolServers, Node::List(servers)) = (field, &mut node) {
                servers.retain(|server| {
                    !server.node.text_at("name").is_some_and(|name| late_servers.contains(name))
                });
            }
            normalizer.field(path, field, node)
        };
        let fields = shape.fields.iter().map(&mut read_field).collect();
        let twice = shape
            .fields
            .iter()
            .find(|(path, _)| root.at(path).is_some())
            .map(|(path, _)| shorten(path));
        if let Some(key) = twice.or(normalizer.duplicate_key) {
            return Err(invalid(shape, which, &format!("the key {key:?} is there twice")));
        }
        let markers = normalizer.markers.into_iter().chain(end_marker).collect();
        Ok(Self {
            shape,
            rules,
            cache,
            model,
            fields,
            markers,
            end_marker,
            previous_response,
            values,
        })
    }

    /// Each of the shape's fields, with its path and its kind.
    pub(super) fn fields(&self) -> impl Iterator<Item = (&'static str, Field, Option<&Node>)> {
        self.shape
            .fields
            .iter()
            .zip(&self.fields)
            .map(|(&(path, field), node)| (path, field, node.as_ref()))
    }

    pub(super) fn messages(&self) -> &[Item] {
        let mut fields = self.fields();
        fields
            .find_map(|(_, field, node)| node.filter(|_| field == Field::Messages))
            .map_or(&[], Node::list)
    }

    pub(super) fn role(&self, message: &Item) -> Option<Role> {
        self.shape.role(&message.node)
    }
}

fn validate(shape: &Shape, rules: &Rules, root: &Node) -> Result<(), String> {
    let is_one_string = shape.takes_one_string && root.text_at(shape.messages).is_some();
    let messages = root.get(shape.messages).map_or(&[][..], Node::list);
    if messages.is_empty() && !is_one_string && rules.server_history.is_none() {
        return Err(format!("it has no list of {:?}", shape.messages));
    }
    // Were this let through, a change in it would be passed over.
    let system_keys = Api::ALL.iter().flat_map(|api| api.shape().keys(Field::System));
    let foreign = system_keys.filter(|&key| !shape.keys(Field::System).any(|own| own == key));
    if let Some(key) = foreign.chain(shape.foreign.iter().copied()).find(|key| root.has(key)) {
        return Err(format!("it has {key:?}, which belongs to another API"));
    }
    for (index, Item { node: message, .. }) in messages.iter().enumerate() {
        let at = |problem: &str| format!("at {}[{index}], {problem}", shape.messages);
        let role = shape.validate(message).map_err(|problem| at(&problem))?;
        let is_prompt = index == 0 && role == Role::System && message.has(shape.content);
        if is_prompt && matches!(shape.system, System::Parts(_)) {
            return Err(at("it is a system message, which cannot come first"));
        }
    }
    Ok(())
}

/// The tool servers that a message brings in, so that the prompt before it is as it was.
fn late_servers(shape: &Shape, root: &Node) -> BTreeSet<String> {
    let has_servers = shape.keys(Field::ToolServers).any(|key| root.has(key));
    let messages = items(root.field(shape.messages).filter(|_| has_servers));
    let parts = messages.flat_map(|message| items(message.field(shape.content)));
    parts.filter_map(shape.added_server).map(str::to_owned).collect()
}
