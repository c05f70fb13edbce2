//! What crosses between the broker and a provider.

use std::{fmt, io};

use hive_core::Millis;
use serde::{Deserialize, Serialize};

/// A place beneath a granted root. Naming one grants nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub root: String,
    /// Relative, with `/` between its parts.
    pub path: String,
}

impl Place {
    pub fn new(root: impl Into<String>, path: impl Into<String>) -> Place {
        Place { root: root.into(), path: path.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {}", self.path, self.root)
    }
}

/// A regular file that the grants cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub place: Place,
    pub size: u64,
    pub modified: Millis,
}

/// Why the broker gave nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error("it does not exist")]
    Missing,
    #[error("not granted: {0}")]
    NotGranted(String),
    #[error("past a limit: {0}")]
    Limit(String),
    #[error("cannot be read: {0}")]
    Failed(String),
}

impl From<io::Error> for Denial {
    fn from(error: io::Error) -> Denial {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Denial::Missing,
            // Only cap-std refuses without an error number.
            io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
                Denial::NotGranted("a link that leaves its root".into())
            }
            _ => Denial::Failed(error.to_string()),
        }
    }
}

/// A value in a database.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}
