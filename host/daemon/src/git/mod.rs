//! Asking the `git` program, in a way that no setting, variable or file name changes the question.

pub mod files;
pub mod history;
pub mod setup;
pub mod status;
pub mod worktree;

use std::ffi::OsStr;
use std::fmt::{Display, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_protocol::{Code, Error};
use tokio::process::Command;

use crate::subprocess;

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 16 << 20;

const SETTINGS: [&str; 9] = [
    "color.ui=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "status.renames=true",
    "status.showUntrackedFiles=normal",
];

/// The `GIT_` variables that say where the user's installation and configuration are, and so are kept.
const KEPT_VARIABLES: [&str; 4] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM", "GIT_EXEC_PATH"];

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
    /// The code of its failures.
    code: Code,
    patience: Duration,
    most_bytes: usize,
}

pub struct Printed {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

impl Git {
    pub fn in_folder(folder: impl Into<PathBuf>, code: Code) -> Git {
        Git { folder: folder.into(), code, patience: PATIENCE, most_bytes: MOST_BYTES }
    }

    /// The same, at the top of its worktree.
    pub async fn at_root(self) -> Result<Git, Error> {
        let root = self.run(["rev-parse", "--show-toplevel"]).await?;
        Ok(Git { folder: path(root.line()), ..self })
    }

    pub fn with_patience(&self, patience: Duration) -> Git {
        Git { patience, ..self.clone() }
    }

    pub fn with_most_bytes(&self, most_bytes: usize) -> Git {
        Git { most_bytes, ..self.clone() }
    }

    pub async fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Printed, Error> {
        let mut command = Command::new("git");
        for (name, _) in std::env::vars_os() {
            if name.as_bytes().starts_with(b"GIT_") && !KEPT_VARIABLES.iter().any(|kept| name == *kept) {
                command.env_remove(name);
            }
        }
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("LC_ALL", "C")]);
        command.arg("-C").arg(&self.folder).args(SETTINGS.iter().flat_map(|it| ["-c", it])).args(args);
        let finished = subprocess::run(&mut command, self.patience, self.most_bytes).await;
        let finished = finished.map_err(|error| self.failure(format!("git {error}")))?;
        match finished.status {
            Some(status) if status.success() => Ok(Printed { bytes: finished.output, is_cut: false }),
            Some(status) if finished.last_words.is_empty() => {
                Err(self.failure(format!("git ended with {status}")))
            }
            Some(_) => Err(self.failure(finished.last_words.trim_start_matches("fatal: "))),
            None => Ok(Printed { bytes: finished.output, is_cut: true }),
        }
    }

    pub async fn has_commits(&self) -> Result<bool, Error> {
        Ok(!self.run(["rev-list", "-n1", "--ignore-missing", "HEAD", "--"]).await?.bytes.is_empty())
    }

    pub fn failure(&self, why: impl Display) -> Error {
        self.code.error(format!("in {}: {why}", self.folder.display()).trim_end())
    }
}

impl Printed {
    /// The fields that end with a NUL, so not one that was cut short.
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.split_inclusive(|byte| *byte == 0).filter_map(|field| field.strip_suffix(b"\0"))
    }

    pub fn line(&self) -> &[u8] {
        self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes)
    }
}

pub fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Bytes that are not UTF-8 become `\xNN`, so that different names stay different.
pub fn text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

pub fn shown(path: &Path) -> String {
    text(path.as_os_str().as_bytes())
}
