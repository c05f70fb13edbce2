//! The rows of the registry: agents that loaded, and files that did not.

use std::path::PathBuf;
use std::sync::Arc;

use hive_config::files::FileError;
use hive_config::{Mistake, SettingsError};
use hive_manifest::{Agent, Parsed, Problems, Rules};

use crate::Component;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Builtin,
    /// Added from the bundled catalog, and read from the binary.
    Bundled,
    /// Installed from a signed catalog.
    Catalog,
    /// Installed with `--trust`: unsigned, and pinned by digest.
    Trusted,
    Installed,
    Repository,
    /// A detection file.
    Detection,
}

impl Source {
    /// The `source` of `hive agents list`.
    pub fn as_str(self) -> &'static str {
        match self {
            Source::Builtin => "builtin",
            Source::Bundled | Source::Catalog => "user",
            Source::Trusted | Source::Installed | Source::Detection => "user",
            Source::Repository => "repo",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub agent: Arc<Agent>,
    /// The manifest's rules, with those of detection files merged in.
    pub rules: Arc<Rules>,
    pub source: Source,
    /// The file that defines it. For a built-in, its path in hive's sources.
    pub file: PathBuf,
    /// Present when the agent has a provider and its bytes loaded.
    pub component: Option<Component>,
    pub warnings: Problems,
    /// Switched off in the settings: still recognised, but not spawned.
    pub disabled: bool,
    /// Present when it came from a catalog.
    pub receipt: Option<Arc<crate::catalogs::Receipt>>,
}

impl Entry {
    pub(crate) fn new(
        parsed: Parsed<Agent>,
        source: Source,
        file: PathBuf,
        component: Option<Component>,
    ) -> Entry {
        Entry {
            rules: parsed.value.rules.clone().unwrap_or_default(),
            agent: Arc::new(parsed.value),
            source,
            file,
            component,
            warnings: parsed.warnings,
            disabled: false,
            receipt: None,
        }
    }

    pub fn runs_here(&self) -> bool {
        self.agent.runs_on(hive_os::PLATFORM)
    }

    /// Whether nothing in its manifest or in the settings keeps it from being started.
    pub fn is_spawnable(&self) -> bool {
        self.agent.enabled && !self.disabled && self.runs_here()
    }

    pub fn id(&self) -> &str {
        &self.agent.id
    }

    /// Where it comes from, for a person.
    pub fn origin(&self) -> String {
        let signed =
            self.receipt.as_ref().and_then(|receipt| Some((&receipt.catalog, receipt.signed.as_ref()?)));
        match (self.source, signed) {
            (_, Some((catalog, signed))) => {
                format!("the catalog {catalog}, version {}", signed.release.version)
            }
            (Source::Builtin, _) => "built in".to_owned(),
            (Source::Bundled | Source::Catalog, _) => "the bundled catalog".to_owned(),
            (Source::Trusted, _) => "a folder that you trusted, unsigned".to_owned(),
            (Source::Installed, _) => "a manifest that you installed".to_owned(),
            (Source::Repository, _) => "this repository".to_owned(),
            (Source::Detection, _) => "a detection file".to_owned(),
        }
    }

    /// Whether a running agent would notice no difference between the two.
    pub fn acts_like(&self, other: &Entry) -> bool {
        (Arc::ptr_eq(&self.agent, &other.agent) || self.agent == other.agent)
            && (Arc::ptr_eq(&self.rules, &other.rules) || self.rules == other.rules)
            && self.component == other.component
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// The agent's id, or failing that the name of its folder or file.
    pub id: String,
    pub source: Source,
    pub file: PathBuf,
    pub error: LoadError,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Invalid(#[from] Problems),
    #[error("the folder is named {folder:?}, but the id in its manifest is {id:?}")]
    WrongFolder { folder: String, id: String },
    #[error("a repository can only add agents, and {0} already exists")]
    IdTaken(String),
    #[error("its files changed after they were trusted; to accept them, install it again with --trust")]
    ChangedSinceTrusted,
    #[error("this build of hive lacks its provider, {}; status comes from the screen", .0.display())]
    ProviderNotBuilt(PathBuf),
    #[error("it has rules for {0}, which is no known agent; an [identity] table registers a new one")]
    UnknownAgent(String),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A catalog, or an agent from one, is refused.
    #[error("{0}")]
    Refused(String),
}

impl LoadError {
    pub(crate) fn refused(reason: impl ToString) -> LoadError {
        LoadError::Refused(reason.to_string())
    }

    /// With every problem and the lines that it is about, where the error has them.
    pub fn in_full(&self) -> String {
        self.problems().map_or_else(|| self.to_string(), |problems| problems.render(false))
    }

    /// The problems with their lines and columns, where the error has them.
    pub fn problems(&self) -> Option<Problems> {
        match self {
            LoadError::Invalid(problems) => Some(problems.clone()),
            LoadError::Settings(SettingsError::Invalid(Mistake { file, text, offset, message })) => {
                Some(Problems::single(file, text, Some(*offset..*offset), message))
            }
            _ => None,
        }
    }
}
