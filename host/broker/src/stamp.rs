//! Telling that a file has not changed, without opening it.

use std::hash::{DefaultHasher, Hash, Hasher};

use cap_std::fs::{Metadata, MetadataExt};
use hive_core::Millis;

/// Any write changes it, even one that puts the file's size and its time back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub digest: u64,
    /// By the system's own record.
    pub changed: Millis,
}

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> Stamp {
        let changed = file.ctime().saturating_mul(1000) + file.ctime_nsec() / 1_000_000;
        let digest = digest((file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        Stamp { digest, changed: Millis(changed.try_into().unwrap_or(0)) }
    }

    /// One that stands for both.
    #[must_use]
    pub fn and(self, other: Stamp) -> Stamp {
        Stamp { digest: digest((self.digest, other.digest)), changed: self.changed.max(other.changed) }
    }
}

fn digest(facts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    facts.hash(&mut hasher);
    hasher.finish()
}
