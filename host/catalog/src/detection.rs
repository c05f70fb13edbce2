//! Detection files on disk.

use std::fs;
use std::path::{Path, PathBuf};

use hive_config::Paths;
use hive_config::files::{self, ConfigLock, FileError, name_of};
use hive_manifest::{Detection, MAX_FILE_BYTES, Parsed, parse_detection};

use crate::install::{REPLACED, unused};
use crate::{LoadError, Removed};

/// The subfolder that is merged first.
pub(crate) const MANAGED: &str = "managed";

/// A detection file, checked and held in memory.
#[derive(Debug)]
pub struct DetectionFile {
    pub name: String,
    pub parsed: Parsed<Detection>,
    pub(crate) bytes: Vec<u8>,
}

impl DetectionFile {
    pub fn is_named_like_one(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    pub fn read(path: &Path) -> Result<DetectionFile, LoadError> {
        let bytes = files::read(path, MAX_FILE_BYTES)?;
        Ok(DetectionFile { name: name_of(path), parsed: parse_detection(&bytes, path)?, bytes })
    }

    /// The agent that it is for, or `generic`.
    pub fn id(&self) -> &str {
        self.parsed.value.agent.as_deref().unwrap_or("generic")
    }

    /// Whether a file of its name in `folder` holds the same. None if there is none.
    pub fn equals_copy_in(&self, folder: &Path) -> Option<bool> {
        let copy = files::optional(files::read(&folder.join(&self.name), MAX_FILE_BYTES)).transpose()?;
        Some(copy.is_ok_and(|bytes| bytes == self.bytes))
    }

    /// Saves a different file of its name in `folder`, and returns where.
    pub fn keep_earlier(&self, paths: &Paths, folder: &Path) -> Result<Option<PathBuf>, FileError> {
        if self.equals_copy_in(folder) != Some(false) {
            return Ok(None);
        }
        let (earlier, kept) = (folder.join(&self.name), paths.agents().join(REPLACED).join(&self.name));
        if kept.symlink_metadata().is_ok() {
            fs::rename(&kept, unused(&kept)).map_err(FileError::at(&kept))?;
        }
        // A broken file may be longer than a valid one.
        files::replace(&kept, &files::read(&earlier, crate::folder::MAX_COMPONENT_BYTES)?)?;
        Ok(Some(kept))
    }

    /// Copies it into `folder`, over any file of its name.
    pub fn install(&self, paths: &Paths, folder: &Path) -> Result<PathBuf, FileError> {
        if self.name.starts_with('.') {
            return Err(FileError::refused(
                Path::new(&self.name),
                "starts with a dot, so it would not be read",
            ));
        }
        let (_lock, target) = (ConfigLock::take(paths)?, folder.join(&self.name));
        files::replace(&target, &self.bytes)?;
        Ok(target)
    }

    /// Puts the detection file that has this name out of use, broken or not. None if there is none.
    ///
    /// It is kept among the replaced files, since the user may have written it there.
    pub fn remove(paths: &Paths, name: &str) -> Result<Option<Removed>, FileError> {
        let _lock = ConfigLock::take(paths)?;
        let folders = [paths.detection(), paths.detection().join(MANAGED)];
        let mut installed = folders.iter().flat_map(|folder| files::list(folder).unwrap_or_default());
        let found = installed.find(|file| DetectionFile::is_named_like_one(file) && name_of(file) == name);
        let Some(file) = found else { return Ok(None) };
        let replaced = paths.agents().join(REPLACED);
        let kept = unused(&replaced.join(name));
        fs::create_dir_all(replaced).and_then(|()| fs::rename(&file, &kept)).map_err(FileError::at(&file))?;
        Ok(Some(Removed { folder: file, kept: vec![kept] }))
    }
}
