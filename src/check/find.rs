//! Comparing two bodies, field by field in the provider's cache order.

use crate::check::body::{Body, check_size};
use crate::check::cause::diagnose;
use crate::check::diff::{Differ, Difference, Place, Slack, Step};
use crate::check::report::PrefixBreak;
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
    let earlier = Body::read(shape, EARLIER, before, 0)?;
    let cut = earlier.cut_shared(before, after);
    let short =
        cut.as_ref().and_then(|(n, rest)| Some((*n, Body::read(shape, LATER, rest, *n).ok()?)));
    // An error is taken from the whole text, for its line and column.
    let (skipped, later) = match short {
        Some(short) => short,
        None => (0, Body::read(shape, LATER, after, 0)?),
    };
    Ok(compare(shape, &earlier, &later, skipped))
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

/// `later` lacks its first `skipped` messages, which are those of `earlier`.
fn compare(
    shape: &Shape,
    earlier: &Body<'_>,
    later: &Body<'_>,
    skipped: usize,
) -> Option<PrefixBreak> {
    let (shared, old) = earlier.messages().split_at(skipped);
    let new = later.messages();
    let mut differ = Differ::default();
    let (field, Difference { mut steps, mut kept }) =
        shape.fields.iter().find_map(|&(path, field)| {
            let (before, after) = (earlier.get(path), later.get(path));
            let outcome = match field {
                Field::Continuation => Ok(()),
                Field::Messages if later.continues() => Ok(()),
                Field::Messages => {
                    differ.items(old, new, slack(shape, old)).map_err(|mut difference| {
                        difference.steps.push(Step { place: Place::Key(path), before, after });
                        difference
                    })
                }
                _ => differ.field(path, before, after, Slack::None),
            };
            outcome.err().map(|difference| (field, difference))
        })?;
    steps.reverse();

    let mut rest = (&old[..0], &new[..0]);
    if let (Field::Messages, Some(Step { place: Place::Item { position, index }, after, .. })) =
        (field, steps.get_mut(1))
    {
        let in_later = after.and(*index).map_or(new.len(), |index| index as usize);
        rest = (&old[*position..], &new[in_later..]);
        *index = u32::try_from(skipped + in_later).ok();
        kept += shared.iter().map(|message| message.node.weight()).sum::<usize>();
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
