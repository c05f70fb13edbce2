//! Bounded reads and atomic writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::Paths;
use crate::text::{MAX_BYTES, decode, on_one_line};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", on_one_line(&path.to_string_lossy()))]
pub struct FileError {
    pub path: PathBuf,
    pub kind: io::ErrorKind,
    pub cause: String,
}

impl FileError {
    pub fn at(path: &Path) -> impl Fn(io::Error) -> FileError {
        move |error| FileError { path: path.to_owned(), kind: error.kind(), cause: error.to_string() }
    }

    pub fn refused(path: &Path, cause: impl Into<String>) -> FileError {
        FileError { path: path.to_owned(), kind: io::ErrorKind::InvalidInput, cause: cause.into() }
    }
}

/// Turns a missing file into `None`.
pub fn optional<T>(result: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match result {
        Err(error) if error.kind == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, FileError> {
    // Opening a FIFO would wait for ever.
    let found = fs::metadata(path).map_err(FileError::at(path))?;
    if !found.is_file() {
        return Err(FileError::refused(path, "is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(found.len().min(limit as u64) as usize + 1);
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(FileError::at(path))?;
    if bytes.len() > limit {
        return Err(FileError::refused(path, format!("is larger than the limit of {} KiB", limit / 1024)));
    }
    Ok(bytes)
}

/// A small file that a person wrote, in any encoding that editors save.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode(&read(path, MAX_BYTES)?, path).map_err(|mistake| FileError::refused(path, mistake.message))
}

/// What a folder holds, in name order, without the names that start with a dot.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(FileError::at(folder))? {
        let entry = entry.map_err(FileError::at(folder))?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Replaces a file whole. A link to it, and its mode, survive.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let write = || {
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(FileError::at(path))
}

/// Held by whoever changes the config folder. The system releases it when its holder dies.
pub struct ConfigLock {
    _folder: File,
}

impl ConfigLock {
    pub fn take(paths: &Paths) -> Result<ConfigLock, FileError> {
        Ok(ConfigLock { _folder: lock_folder(&paths.config).map_err(FileError::at(&paths.config))? })
    }
}

/// Waits for the lock, which is held until the file is closed.
pub(crate) fn lock_folder(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path)?;
    let folder = File::open(path)?;
    folder.lock()?;
    Ok(folder)
}
