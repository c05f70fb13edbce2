use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

/// A provider's bytes, cheap to clone. A built-in one is neither paged in nor hashed until asked for.
/// An installed one holds the very bytes that were checked against its pin.
#[derive(Clone)]
pub struct Component(Arc<Contents>);

struct Contents {
    bytes: Cow<'static, [u8]>,
    digest: OnceLock<String>,
}

impl Component {
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Component {
        Component(Arc::new(Contents { bytes: bytes.into(), digest: OnceLock::new() }))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// SHA-256, in lower-case hexadecimal.
    pub fn digest(&self) -> &str {
        self.0.digest.get_or_init(|| sha256(self.bytes()))
    }
}

impl PartialEq for Component {
    fn eq(&self, other: &Component) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Component({} bytes)", self.bytes().len())
    }
}

/// In lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
