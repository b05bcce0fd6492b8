//! Faults in one request's cache markers.

use std::fmt;

use crate::check::body::{Body, check_size, invalid};
use crate::check::parse::parse;
use crate::error::Error;
use crate::wire::api::Api;
use crate::wire::json::Json;
use crate::wire::markers::{LIMIT, each_marker};

const BODY: &str = "the body";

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
    check_size(shape, BODY, body)?;
    Body::read(shape, BODY, body)?;
    let Some(key) = shape.marking.limited_key() else { return Ok(None) };
    // Read again as written, since a `Body` has no markers left.
    let root = parse(body, None).map_err(|error| invalid(shape, BODY, &error))?;
    let lists = shape.fields.iter().filter(|field| field.1.is_prompt());
    let mut long = Vec::new();
    for holder in lists.filter_map(|field| root.at_path(field.0)).chain([&root]) {
        each_marker(holder, key, &mut |is_long| long.push(is_long));
    }
    Ok(match long.len() {
        0 => Some(MarkerFault::Missing),
        count if count > LIMIT => Some(MarkerFault::TooMany),
        _ => long.windows(2).any(|pair| pair == [false, true]).then_some(MarkerFault::OutOfOrder),
    })
}
