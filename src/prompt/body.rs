//! Making a source's text fit to be a block's body.

use std::borrow::Cow;

use crate::block::escape::{defuse, visible};
use crate::block::name::{self, LONGEST_KEY};
use crate::error::{Error, shorten};
use crate::prompt::notices::NOTICE;
use crate::prompt::section::{Kind, Section};

/// The most bytes that one block may hold.
pub(super) const LARGEST_TEXT: usize = 16 << 20;

/// A section's blocks, as pairs of a name and a body.
pub(super) type Bodies<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

pub(super) fn text_body<'a>(section: &'a Section, text: Cow<'a, str>) -> Result<Bodies<'a>, Error> {
    let body = prepare(section, &section.name, text)?;
    Ok(body.map(|body| (Cow::from(&section.name), body)).into_iter().collect())
}

pub(super) fn item_bodies<'a>(
    section: &Section,
    items: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Cow<'a, str>>)>,
) -> Result<Bodies<'a>, Error> {
    let mut bodies = Vec::new();
    for (key, text) in items {
        let key = key.as_ref();
        if section.name == NOTICE {
            return Err(
                section.invalid("has items, whose names would be those of notices; rename it")
            );
        }
        if section.kind == Kind::Date {
            return Err(section.invalid("is the date, which has no items; return text"));
        }
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            return Err(Error::InvalidKey {
                name: section.name.clone(),
                key: shorten(key),
                bytes: key.len(),
            });
        }
        let name = name::of_item(&section.name, key);
        let body = prepare(section, &name, text.into())?;
        bodies.extend(body.map(|body| (name.into(), body)));
    }
    Ok(bodies)
}

/// A source's text as the body of the block `name`: cut and escaped, or `None` if it is blank.
pub(super) fn prepare<'a>(
    section: &Section,
    name: &str,
    mut text: Cow<'a, str>,
) -> Result<Option<Cow<'a, str>>, Error> {
    if text.len().min(section.max_bytes.unwrap_or(usize::MAX)) > LARGEST_TEXT {
        return Err(Error::TooLarge { name: shorten(name), bytes: text.len() });
    }
    if section.kind != Kind::Instructions {
        text = visible(text);
    }
    if text.trim_start().is_empty() {
        return Ok(None);
    }
    if let Some(limit) = section.max_bytes.filter(|&limit| limit < text.len()) {
        let kept = (0..=limit).rev().find_map(|end| text.get(..end)).unwrap_or_default();
        let line_end = if kept.is_empty() || kept.ends_with('\n') { "" } else { "\n" };
        text = [kept, line_end, "[cut]"].concat().into();
    }
    Ok(Some(escaped(section, name, text)))
}

pub(super) fn escaped<'a>(section: &Section, name: &str, text: Cow<'a, str>) -> Cow<'a, str> {
    // Bare instructions never stand in a block, and authors use tags like ours in them.
    let is_verbatim = section.kind == Kind::Instructions && section.is_bare_as(name);
    if is_verbatim { text } else { defuse(text) }
}
