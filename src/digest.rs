//! Fingerprints of text, for telling whether it has changed without keeping it.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

/// A chain of XXH3 hashes, each seeded with the one before. Sessions store these, so the
/// algorithm is frozen.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
// As hexadecimal text, because stores that pass through JavaScript round large numbers.
#[serde(try_from = "String", into = "String")]
pub(crate) struct Digest(pub(crate) u64);

impl Digest {
    pub(crate) fn of(text: &str) -> Self {
        Self::default().then(text)
    }

    /// The digest of what this one covers, followed by `bytes`.
    pub(crate) fn then(self, bytes: impl AsRef<[u8]>) -> Self {
        Self(XxHash3_64::oneshot_with_seed(self.0, bytes.as_ref()))
    }

    /// The digest of what this one covers, followed by what `next` covers.
    pub(crate) fn chain(self, next: Self) -> Self {
        self.then(next.0.to_le_bytes())
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = u64::from_str_radix(&text, 16);
        number
            .map(Self)
            .map_err(|_| "a digest in the session is not hexadecimal; store it unchanged")
    }
}
