//! Comparing two bodies, field by field in the provider's cache order.

use crate::check::body::{Body, check_size};
use crate::check::cause::diagnose;
use crate::check::diff::{Differ, Difference, Place, Slack, Step};
use crate::check::report::PrefixBreak;
use crate::check::shared::Cut;
use crate::check::tree::{Item, Node};
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::shape::{Field, Role, Shape};

const EARLIER: &str = "the earlier body";
const LATER: &str = "the later body";

/// Finds where the request `after` stops extending the request `before`, if it does.
///
/// Where `after` continues a history that the server holds, only its settings, tools and
/// instructions are compared. The [module's page](crate::check) has an example.
///
/// # Errors
/// [`Error::InvalidBody`] for a body that is not of that API, is over 128 MiB or nests more than
/// 127 deep.
pub fn find_break(api: Api, before: &str, after: &str) -> Result<Option<PrefixBreak>, Error> {
    let shape = api.shape();
    check_size(shape, EARLIER, before)?;
    check_size(shape, LATER, after)?;
    let earlier = Body::read(shape, EARLIER, before)?;
    if let Some(cut) = Cut::find(earlier.messages(), before, after) {
        // An error is left to the whole text, for its line and column.
        if let Ok(later) = Body::read(shape, LATER, &cut.rest) {
            if let Some(messages) = cut.restore(earlier.messages(), later.messages()) {
                return Ok(compare(shape, &earlier, &later, &messages));
            }
        }
    }
    let later = Body::read(shape, LATER, after)?;
    Ok(compare(shape, &earlier, &later, &Vec::from_iter(later.messages())))
}

/// Asserts that the request `after` extends the request `before`, for your own tests.
///
/// ```should_panic
/// use dateline::{check::assert_extends, wire::Api};
///
/// let before = r#"{"model": "a", "messages": [{"role": "user", "content": "Hi"}]}"#;
/// assert_extends(Api::OpenAiChat, before, &before.replace("\"a\"", "\"b\""));
/// ```
///
/// # Panics
/// With the report if there is a break, and with the error if a body cannot be read.
#[track_caller]
pub fn assert_extends(api: Api, before: &str, after: &str) {
    match find_break(api, before, after) {
        Ok(None) => {}
        Ok(Some(found)) => panic!("{found}"),
        Err(error) => panic!("{error}"),
    }
}

/// `new` is the whole list of the later messages.
fn compare(
    shape: &Shape,
    earlier: &Body<'_>,
    later: &Body<'_>,
    new: &[&Item<'_>],
) -> Option<PrefixBreak> {
    let old = earlier.messages();
    let mut differ = Differ::default();
    let (field, Difference { mut steps, kept }) =
        shape.fields.iter().find_map(|&(path, field)| {
            let (before, after) = (earlier.get(path), later.get(path));
            let outcome = match field {
                Field::Continuation => Ok(()),
                Field::Messages if later.continues() => Ok(()),
                Field::Messages => differ
                    .items(old, new.iter().copied(), slack(shape, old))
                    .map_err(|mut difference| {
                        difference.steps.push(Step { place: Place::Key(path), before, after });
                        difference
                    }),
                _ => differ.field(path, before, after, Slack::None),
            };
            outcome.err().map(|difference| (field, difference))
        })?;
    steps.reverse();

    let mut rest = (&old[..0], &new[..0]);
    if let (Field::Messages, Some(Step { place: Place::Item { positions: (i, j), index }, .. })) =
        (field, steps.get_mut(1))
    {
        rest = (&old[*i..], &new[*j..]);
        // The indices as parsed leave out the messages that were cut.
        *index = index.and(u32::try_from(*j).ok());
    }
    let whole: usize =
        shape.fields.iter().filter_map(|field| earlier.get(field.0)).map(Node::weight).sum();
    #[expect(clippy::cast_precision_loss, reason = "a body has far fewer than 2^52 bytes")]
    let lost = whole.saturating_sub(kept) as f64 / whole.max(1) as f64;
    Some(PrefixBreak::new(&diagnose(field, &steps, rest), lost))
}

/// The last message may grow and be followed by more. Input that has no answer yet may gain
/// blocks, even behind a prefill or system messages.
fn slack(shape: &Shape, messages: &[Item<'_>]) -> impl Fn(usize) -> Slack {
    let last = messages.len().saturating_sub(1);
    let pending = messages.iter().enumerate().rev().find_map(|(at, message)| {
        match shape.role(&message.node)? {
            Role::User | Role::Tool => Some(at),
            Role::Assistant if at < last => Some(at + 1),
            Role::Assistant | Role::System | Role::Aside => None,
        }
    });
    move |at| match at {
        _ if at >= last => Slack::Growth,
        _ if at >= pending.unwrap_or(0) => Slack::Blocks,
        _ => Slack::None,
    }
}
