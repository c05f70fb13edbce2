//! Loading agents keeps copies of their files and caches compiled code. Here that goes to a temporary folder.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hive_config::Paths;
use tempfile::TempDir;

pub struct Scratch {
    folder: TempDir,
    /// The real config folder, with stand-ins for the state and the cache.
    pub paths: Paths,
}

impl Scratch {
    pub fn of(real: &Paths) -> io::Result<Scratch> {
        let folder = tempfile::tempdir()?;
        let state = link_files(&real.state, folder.path().join("state"))?;
        let cache = link_files(&real.cache, folder.path().join("cache"))?;
        Ok(Scratch { folder, paths: Paths { state, cache, ..real.clone() } })
    }

    /// A copy of a database with its write-ahead log. Even a reader of SQLite leaves files beside it.
    pub fn copy_database(&self, file: &Path) -> io::Result<PathBuf> {
        let copy = self.folder.path().join("copy.db");
        for extension in ["db", "db-wal"] {
            match fs::read(file.with_extension(extension)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                bytes => fs::write(copy.with_extension(extension), bytes?)?,
            }
        }
        Ok(copy)
    }
}

fn link_files(from: &Path, to: PathBuf) -> io::Result<PathBuf> {
    fs::create_dir(&to)?;
    for entry in fs::read_dir(from).into_iter().flatten().flatten().filter(|entry| entry.path().is_file()) {
        symlink(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(to)
}
