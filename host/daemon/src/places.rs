//! The files of one daemon.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use hive_catalog::Paths;
use hive_protocol::PaneId;

#[derive(Clone, Debug)]
pub struct Places {
    pub paths: Paths,
    pub session: String,
    pub socket: PathBuf,
    /// The socket that demands a token. Without it, the settings decide.
    pub token_socket: Option<PathBuf>,
}

impl Places {
    pub fn new(paths: Paths) -> Places {
        Places {
            token_socket: None,
            socket: paths.runtime.join("hive.sock"),
            session: "default".to_owned(),
            paths,
        }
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

    pub(crate) fn lock_file(&self) -> PathBuf {
        self.named_state("lock")
    }

    pub(crate) fn holder_socket(&self, pane: PaneId) -> PathBuf {
        self.holder_folder().join(pane.to_string())
    }

    /// The panes that have a holder's socket, live or not.
    pub(crate) fn holders(&self) -> Vec<PaneId> {
        let entries = fs::read_dir(self.holder_folder()).into_iter().flatten().flatten();
        let mut panes: Vec<PaneId> =
            entries.filter_map(|entry| PaneId::parse(entry.file_name().to_str()?)).collect();
        panes.sort_unstable();
        panes
    }

    pub(crate) fn create(&self) -> io::Result<()> {
        let private = |folder: &PathBuf| {
            let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            created.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
        };
        private(&self.paths.state)?;
        self.paths.create_runtime()?;
        private(&self.holder_folder())
    }

    fn holder_folder(&self) -> PathBuf {
        self.paths.runtime.join("panes")
    }

    fn named_state(&self, extension: &str) -> PathBuf {
        self.paths.state.join(format!("{}.{extension}", self.session))
    }
}
