//! What a provider's manifest asks for: all that the broker will show it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grants {
    pub roots: Vec<RootGrant>,
    /// Names of variables in the agent's environment.
    pub variables: Vec<String>,
    /// The latest prompt of the agent's pane.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prompts: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RootGrant {
    /// What the provider calls this root.
    pub name: String,
    /// Each is `$VARIABLE`, `$VARIABLE/folder` or `~/folder`. The first whose variable is set in the
    /// agent's environment is the root. With `#/pointer` after it, it is a JSON file that may name the root.
    pub paths: Vec<String>,
    /// Patterns of readable files, relative to the root. `*` stays within a folder; `**` does not.
    pub files: Vec<String>,
    pub databases: Vec<DatabaseGrant>,
}

/// A SQLite file that can be queried, but not read as bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DatabaseGrant {
    /// A pattern, as in [`RootGrant::files`], or a `$VARIABLE` that holds a path from the root.
    pub file: String,
    pub tables: Vec<String>,
}

impl DatabaseGrant {
    /// The variable that names the file, if one does.
    pub fn variable(&self) -> Option<&str> {
        self.file.strip_prefix('$')
    }
}

/// An interface that a component exports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Binding,
    Journal,
    History,
    Hooks,
    Counting,
}

impl Capability {
    pub const ALL: &[Capability] = &[
        Capability::Binding,
        Capability::Journal,
        Capability::History,
        Capability::Hooks,
        Capability::Counting,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Capability::Binding => "binding",
            Capability::Journal => "journal",
            Capability::History => "history",
            Capability::Hooks => "hooks",
            Capability::Counting => "counting",
        }
    }
}
