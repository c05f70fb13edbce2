//! The folders that hive keeps its files in.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// A socket's path holds 103 bytes on every Unix. This leaves 40 for names within the folder.
const LONGEST_RUNTIME_FOLDER: usize = 62;

/// Computing these creates no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    /// Settings and installed agents.
    pub config: PathBuf,
    pub state: PathBuf,
    pub cache: PathBuf,
    /// Sockets. Not under `XDG_RUNTIME_DIR`, which is deleted at logout while panes live on.
    pub runtime: PathBuf,
}

impl Paths {
    pub fn from_env() -> io::Result<Paths> {
        Paths::from_variables(|name| std::env::var_os(name).or_else(|| (name == "HOME").then(home_folder)?))
    }

    pub fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> io::Result<Paths> {
        if let Some(home) = variable("HIVE_HOME").filter(|home| !home.is_empty()) {
            return Ok(Paths::under(&std::path::absolute(home)?));
        }
        // The XDG specification says to ignore a relative path.
        let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = |name, fallback| {
            let base = absolute(name).or_else(|| Some(absolute("HOME")?.join(fallback)));
            let missing =
                || io::Error::other(format!("no folder for hive's files: set HOME, {name} or HIVE_HOME"));
            base.map(|base| base.join("hive")).ok_or_else(missing)
        };
        let state = folder("XDG_STATE_HOME", ".local/state")?;
        Ok(Paths {
            config: folder("XDG_CONFIG_HOME", ".config")?,
            cache: folder("XDG_CACHE_HOME", ".cache")?,
            runtime: short_enough(resolved(&state).join("run")),
            state,
        })
    }

    /// All four beneath one folder, as `HIVE_HOME` puts them.
    pub fn under(home: &Path) -> Paths {
        Paths {
            config: home.join("config"),
            state: home.join("state"),
            cache: home.join("cache"),
            runtime: short_enough(resolved(home).join("run")),
        }
    }

    /// The same, but for a runtime folder that is this session's alone.
    pub fn of_session(mut self, name: &str) -> Paths {
        self.runtime.as_mut_os_string().push(format!("@{name}"));
        Paths { runtime: short_enough(self.runtime), ..self }
    }

    /// Where the daemon listens.
    ///
    /// Careful UHP clients refuse a socket beneath a folder that others can write to, with one exception:
    /// `/tmp/luvus-<uid>/`. So the socket goes there whenever they would refuse the runtime folder.
    pub fn endpoint(&self) -> PathBuf {
        let (usual, folder) = (self.runtime.join("hive.sock"), accepted_folder());
        let alias = folder.join(format!("hive-{}.sock", short_digest(&self.runtime)));
        let is_taken = fs::symlink_metadata(&folder).is_ok_and(|found| !is_own_folder(&found));
        let is_shared = |folder: &Path| fs::metadata(folder).is_ok_and(|found| found.mode() & 0o022 != 0);
        // A socket that exists comes first, so that a `chmod` does not hide a running daemon.
        let stays =
            usual.exists() && fs::symlink_metadata(&self.runtime).is_ok_and(|found| is_own_folder(&found));
        let moves =
            !is_taken && !stays && (alias.exists() || self.runtime.ancestors().skip(1).any(is_shared));
        if moves { alias } else { usual }
    }

    /// Creates the folder of [`Paths::endpoint`], if `socket` lies in the one outside the runtime folder.
    pub fn create_folder_of(&self, socket: &Path) -> io::Result<()> {
        let folder = accepted_folder();
        if socket.parent() == Some(&folder) { create_private(&folder) } else { Ok(()) }
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    /// Holds a folder for each installed agent.
    pub fn agents(&self) -> PathBuf {
        self.config.join("agents")
    }

    /// Holds a file for each catalog that the user added.
    pub fn catalogs(&self) -> PathBuf {
        self.config.join("catalogs")
    }

    /// Holds detection files, `*.toml` and `managed/*.toml`.
    pub fn detection(&self) -> PathBuf {
        self.config.join("manifests")
    }

    /// Creates the state folder, or makes the one that is there the owner's alone. It may be a link to a folder.
    pub fn create_state(&self) -> io::Result<()> {
        create_private(&resolved(&self.state))
    }

    /// Creates the runtime folder so that only its owner can enter, and refuses one that is not ours.
    pub fn create_runtime(&self) -> io::Result<()> {
        create_private(&self.runtime)
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(named)?;
    let found = fs::symlink_metadata(folder).map_err(named)?;
    if !is_own_folder(&found) {
        return Err(named(io::Error::other("is a link or belongs to another user")));
    }
    if found.mode() & 0o7777 != 0o700 {
        fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(named)?;
    }
    Ok(())
}

fn is_own_folder(found: &fs::Metadata) -> bool {
    found.is_dir() && found.uid() == user()
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn home_folder() -> Option<OsString> {
    std::env::home_dir().map(OsString::from)
}

/// Without links, as far as the path exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        (Some(parent), None) => resolved(parent).parent().unwrap_or(Path::new("/")).to_owned(),
        (None, _) => path.to_owned(),
    })
}

fn accepted_folder() -> PathBuf {
    resolved(Path::new("/tmp")).join(format!("luvus-{}", user()))
}

fn short_enough(folder: PathBuf) -> PathBuf {
    if folder.as_os_str().len() <= LONGEST_RUNTIME_FOLDER {
        return folder;
    }
    resolved(Path::new("/tmp")).join(format!("hive-{}-{}", user(), short_digest(&folder)))
}

pub(crate) fn short_digest(folder: &Path) -> String {
    Sha256::digest(folder.as_os_str().as_encoded_bytes())[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
