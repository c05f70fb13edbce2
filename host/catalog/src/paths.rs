//! The folders that hive keeps its files in.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::component::sha256;

/// A socket's path holds 103 bytes on every Unix. This leaves 40 for names within the folder.
const LONGEST_RUNTIME_FOLDER: usize = 62;

/// Computing these touches no file.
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
            runtime: short_enough(state.join("run")),
            state,
        })
    }

    /// All four beneath one folder, as `HIVE_HOME` puts them.
    pub fn under(home: &Path) -> Paths {
        Paths {
            config: home.join("config"),
            state: home.join("state"),
            cache: home.join("cache"),
            runtime: short_enough(home.join("run")),
        }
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

    /// Creates the runtime folder so that only its owner can enter, and refuses one that is not ours.
    pub fn create_runtime(&self) -> io::Result<()> {
        let folder = &self.runtime;
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(named)?;
        let found = fs::symlink_metadata(folder).map_err(named)?;
        if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
            return Err(named(io::Error::other("is a link or belongs to another user")));
        }
        if found.mode() & 0o077 != 0 {
            fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(named)?;
        }
        Ok(())
    }
}

fn home_folder() -> Option<OsString> {
    std::env::home_dir().map(OsString::from)
}

fn short_enough(folder: PathBuf) -> PathBuf {
    if folder.as_os_str().len() <= LONGEST_RUNTIME_FOLDER {
        return folder;
    }
    // Rebuilt from its components, so that `a//b` and `a/b` find the same daemon.
    let digest = sha256(folder.components().collect::<PathBuf>().as_os_str().as_encoded_bytes());
    PathBuf::from(format!("/tmp/hive-{}-{}", rustix::process::geteuid().as_raw(), &digest[..16]))
}
