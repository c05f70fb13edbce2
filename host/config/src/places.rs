//! The files of one daemon.

use std::fmt::Display;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::{Lock, Paths};

const DEFAULT_SESSION: &str = "default";
/// Limit on panes: bytes of a named session's name. A longer one is refused.
const LONGEST_NAME: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error(
        "{0:?} cannot name a session: use 1 to 64 of A-Z, a-z, 0-9, `.`, `_` and `-`, but not `.` or `..`"
    )]
    BadName(String),
    #[error("the default session cannot be deleted")]
    IsDefault,
    #[error("the session {0} runs; `hive session stop {0} --panes` ends it")]
    Runs(String),
    #[error("the session {0} has live panes; `hive session stop {0} --panes` ends them")]
    HasPanes(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone, Debug)]
pub struct Places {
    pub paths: Paths,
    /// As they are for the default session.
    pub unnamed_paths: Paths,
    pub session: String,
    pub socket: PathBuf,
    /// The socket that demands a token. Without it, the settings decide.
    pub token_socket: Option<PathBuf>,
}

impl Places {
    /// Of the default session.
    pub fn new(paths: Paths) -> Places {
        let (socket, session) = (paths.endpoint(), DEFAULT_SESSION.to_owned());
        Places { socket, token_socket: None, session, unnamed_paths: paths.clone(), paths }
    }

    pub fn named(paths: Paths, name: &str) -> Result<Places, SessionError> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if matches!(name, "" | "." | "..") || name.len() > LONGEST_NAME || !name.chars().all(is_allowed) {
            return Err(SessionError::BadName(name.to_owned()));
        }
        let unnamed_paths = paths.clone();
        let paths = if name == DEFAULT_SESSION { paths } else { paths.of_session(name) };
        Ok(Places { session: name.to_owned(), unnamed_paths, ..Places::new(paths) })
    }

    /// The default session, then those that have been started, by name.
    pub fn all(paths: &Paths) -> Vec<Places> {
        let entries = fs::read_dir(paths.state.join("sessions")).into_iter().flatten().flatten();
        let mut all: Vec<Places> = entries
            .filter_map(|entry| Places::named(paths.clone(), entry.file_name().to_str()?).ok())
            .filter(|places| !places.is_default() && places.exists())
            .collect();
        all.sort_by(|one, other| one.session.cmp(&other.session));
        all.insert(0, Places::new(paths.clone()));
        all
    }

    pub fn is_default(&self) -> bool {
        self.session == DEFAULT_SESSION
    }

    pub fn exists(&self) -> bool {
        self.is_default() || self.session_folder().is_dir()
    }

    /// Holds the state file, the lock and the log.
    pub fn session_folder(&self) -> PathBuf {
        let state = &self.paths.state;
        if self.is_default() { state.clone() } else { state.join("sessions").join(&self.session) }
    }

    /// Removes the files of a named session in which nothing runs.
    pub fn delete(&self) -> Result<(), SessionError> {
        if self.is_default() {
            return Err(SessionError::IsDefault);
        }
        let Lock::Ours(_no_daemon_starts) = Lock::take(&self.lock_file())? else {
            return Err(SessionError::Runs(self.session.clone()));
        };
        if self.holders().into_iter().any(|pane| UnixStream::connect(self.holder_socket(pane)).is_ok()) {
            return Err(SessionError::HasPanes(self.session.clone()));
        }
        let removals = [
            fs::remove_file(&self.socket),
            fs::remove_dir_all(&self.paths.runtime),
            fs::remove_dir_all(self.session_folder()),
        ];
        let mut failures = removals.into_iter().filter_map(Result::err);
        failures
            .find(|error| error.kind() != io::ErrorKind::NotFound)
            .map_or(Ok(()), |error| Err(error.into()))
    }

    pub fn state_file(&self) -> PathBuf {
        self.named_state("db")
    }

    pub fn log_file(&self) -> PathBuf {
        self.named_state("log")
    }

    pub fn has_holders(&self) -> bool {
        !self.holders().is_empty()
    }

    pub fn lock_file(&self) -> PathBuf {
        self.named_state("lock")
    }

    pub fn holder_socket(&self, pane: impl Display) -> PathBuf {
        self.holder_folder().join(pane.to_string())
    }

    /// Alone in its folder, which a confined agent is shown.
    pub fn hook_socket(&self) -> PathBuf {
        self.paths.runtime.join("hooks/hive.sock")
    }

    pub fn bridge_socket(&self, pane: impl Display) -> PathBuf {
        self.holder_socket(pane).with_extension("acp")
    }

    /// The panes that have a holder's socket, live or not.
    pub fn holders(&self) -> Vec<u32> {
        let entries = fs::read_dir(self.holder_folder()).into_iter().flatten().flatten();
        let mut panes: Vec<u32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        panes.sort_unstable();
        panes
    }

    pub fn create(&self) -> io::Result<()> {
        let private = |folder: &PathBuf| {
            let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            created.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
        };
        self.paths.create_state()?;
        private(&self.session_folder())?;
        self.paths.create_folder_of(&self.socket)?;
        self.paths.create_runtime()?;
        private(&self.hook_socket().with_file_name(""))?;
        private(&self.holder_folder())
    }

    pub fn holder_folder(&self) -> PathBuf {
        self.paths.runtime.join("panes")
    }

    fn named_state(&self, extension: &str) -> PathBuf {
        self.session_folder().join(format!("{}.{extension}", self.session))
    }
}
