//! Faults in one request's cache markers.

use std::fmt;

use crate::check::body::{Body, check_size};
use crate::check::parse::parse;
use crate::check::tree::Node;
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::markers::{LIMIT, is_long};
use crate::wire::shape::Field;

/// Why a request to Anthropic or Bedrock is not cached, or is refused, for its markers.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum MarkerFault {
    /// It has none.
    Missing,
    /// It has more than four.
    TooMany,
    /// A one-hour marker follows a five-minute one.
    OutOfOrder,
}

impl fmt::Display for MarkerFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "no cache marker; mark the end of the request (Markers::Short)",
            Self::TooMany => "more than four cache markers; remove the older ones",
            Self::OutOfOrder => "cache lifetimes out of order; put 1h markers before 5m ones",
        })
    }
}

/// Finds the first fault in a request's cache markers. Only Anthropic and Bedrock can have one.
///
/// ```
/// use dateline::check::{MarkerFault, find_marker_fault};
/// use dateline::wire::Api;
///
/// let body = r#"{"messages": [{"role": "user", "content": "Hi"}]}"#;
/// assert_eq!(find_marker_fault(Api::Anthropic, body)?, Some(MarkerFault::Missing));
/// # Ok::<(), dateline::Error>(())
/// ```
///
/// # Errors
/// As for [`find_break`](crate::check::find_break), on every API.
pub fn find_marker_fault(api: Api, body: &str) -> Result<Option<MarkerFault>, Error> {
    let shape = api.shape();
    check_size(shape, "the body", body)?;
    Body::read(shape, "the body", body)?;
    // Read again as written, since a `Body` has no markers left.
    let Some((key, root)) =
        shape.marking.limited_key().and_then(|key| Some((key, parse(body, None).ok()?)))
    else {
        return Ok(None);
    };
    let mut long = Vec::new();
    for &(path, field) in shape.fields {
        if matches!(field, Field::Tools | Field::System | Field::Messages) {
            lifetimes(root.at_path(path), key, &mut long);
        }
    }
    long.extend(root.field(key).map(is_long));
    Ok(match long.len() {
        0 => Some(MarkerFault::Missing),
        count if count > LIMIT => Some(MarkerFault::TooMany),
        _ => long.windows(2).any(|pair| pair == [false, true]).then_some(MarkerFault::OutOfOrder),
    })
}

/// Notes, for each marker in a list of tools, parts or messages, whether it is long-lived.
fn lifetimes(list: Option<&Node<'_>>, key: &str, long: &mut Vec<bool>) {
    for item in list.and_then(Node::items).into_iter().flatten() {
        lifetimes(item.field("content"), key, long);
        long.extend(item.field(key).map(is_long));
    }
}
