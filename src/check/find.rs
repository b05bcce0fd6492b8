//! Comparing two bodies, field by field in the provider's cache order.

use crate::check::body::{Body, check_size};
use crate::check::diagnose::diagnose;
use crate::check::diff::{Allowed, Differ, Difference, Location, Step};
use crate::check::report::PrefixBreak;
use crate::check::tree::{Item, Node};
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::shape::{Field, Role};

const EARLIER: &str = "the earlier body";
const LATER: &str = "the later body";

/// Finds where the request `after` stops extending the request `before`, if it does.
///
/// Where `after` continues a history that the server holds, only what it sends again is
/// compared. The [module's page](crate::check) has an example.
///
/// # Errors
/// [`Error::InvalidBody`] for a body that is not of that API, is over 128 MiB, has over
/// 2,000,000 values or nests more than 127 deep.
pub fn find_break(api: Api, before: &str, after: &str) -> Result<Option<PrefixBreak>, Error> {
    let shape = api.shape();
    check_size(shape, EARLIER, before)?;
    check_size(shape, LATER, after)?;
    let (earlier, later) =
        (Body::read(shape, EARLIER, before, None)?, Body::read(shape, LATER, after, None)?);
    Ok(compare(&earlier, &later, true))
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

/// The first change from one body to the next, of the same API. The last message of `earlier` is
/// free to grow only if `may_grow`.
pub(super) fn compare(earlier: &Body, later: &Body, may_grow: bool) -> Option<PrefixBreak> {
    let (shape, old, new) = (earlier.shape, earlier.messages(), later.messages());
    let continues = later.rules.server_history.is_some();
    let inherits = earlier.rules.inherits_prefix || later.rules.inherits_prefix;
    let mut differ = Differ::new(shape.prose);
    let mut fields = earlier.fields().zip(later.fields());
    let (field, Difference { mut steps, kept }) =
        fields.find_map(|((path, field, before), (.., after))| {
            let outcome = match field {
                Field::Messages if continues => Ok(()),
                _ if inherits && (before.is_none() || after.is_none()) => Ok(()),
                Field::Messages => differ
                    .items(old, new, allowed(earlier, later, may_grow))
                    .map_err(|mut difference| {
                        difference.steps.push(Step {
                            location: Location::Key(path),
                            before,
                            after,
                        });
                        difference
                    }),
                _ => differ.field(path, before, after, Allowed::default()),
            };
            outcome.err().map(|difference| (field, difference))
        })?;
    steps.reverse();

    let rest = match (field, steps.get(1).map(|step| step.location)) {
        (Field::Messages, Some(Location::Item { positions: (i, j), .. })) => (&old[i..], &new[j..]),
        _ => (&old[..0], &new[..0]),
    };
    let whole: usize = earlier.fields.iter().flatten().map(Node::weight).sum();
    #[expect(clippy::cast_precision_loss, reason = "a body has far fewer than 2^52 bytes")]
    let lost = whole.saturating_sub(kept) as f64 / whole.max(1) as f64;
    Some(PrefixBreak::new(shape, &diagnose(shape, field, &steps, rest), lost))
}

/// What may happen to the earlier message at each position. More may follow the last, and input
/// may gain blocks for as long as it has no answer.
fn allowed(earlier: &Body, later: &Body, may_grow: bool) -> impl Fn(usize) -> Allowed {
    let count = earlier.messages().len();
    let unanswered = pending_input(earlier).filter(|&start| {
        let replies = |body: &Body, messages: &[Item]| {
            messages.iter().filter(|m| body.role(m) == Some(Role::Assistant)).count()
        };
        let replies_before = |body: &Body, start: usize| replies(body, &body.messages()[..start]);
        pending_input(later)
            .is_some_and(|now| replies_before(later, now) == replies_before(earlier, start))
            && replies(later, later.messages()) == replies(earlier, earlier.messages())
    });
    move |at| Allowed {
        new_blocks: unanswered.is_some_and(|start| at >= start),
        growth: at >= count || (may_grow && at + 1 == count),
    }
}

/// Where the input starts that has no answer yet, if the body does not end in one.
fn pending_input(body: &Body) -> Option<usize> {
    let mut messages = body.messages();
    if let Some((last, input)) =
        messages.split_last().filter(|(last, _)| body.role(last) == Some(Role::Assistant))
    {
        messages = Some(input).filter(|_| body.shape.is_prefill(&last.node))?;
    }
    let reply = messages.iter().rposition(|message| body.role(message) == Some(Role::Assistant));
    Some(reply.map_or(0, |reply| reply + 1))
}
