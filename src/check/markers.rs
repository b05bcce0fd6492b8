//! Faults in one request's cache markers.

use std::fmt;

use crate::check::body::Body;
use crate::error::Error;
use crate::wire::api::Api;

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

/// Finds the first fault in a request's cache markers. Only a request to Anthropic, to Bedrock
/// or to Claude behind a Chat gateway can have one.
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
    Ok(marker_fault(&Body::read(api.shape(), "the body", body, None)?))
}

pub(super) fn marker_fault(body: &Body) -> Option<MarkerFault> {
    let limit = body.rules.markers?.limit?;
    match body.markers.len() {
        0 => Some(MarkerFault::Missing),
        count if count > limit => Some(MarkerFault::TooMany),
        _ => {
            body.markers.windows(2).any(|pair| pair[0] < pair[1]).then_some(MarkerFault::OutOfOrder)
        }
    }
}
