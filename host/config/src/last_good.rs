//! Copies of the files that last loaded, so that a broken edit changes nothing in any process.
//!
//! A copy is checked like its original when it is recalled, so it can never be trusted further.

use std::fs;
use std::path::{Path, PathBuf};

use crate::paths::short_digest;
use crate::{Paths, files};

/// The copies for one folder of the user's files.
pub struct LastGood(PathBuf);

impl LastGood {
    pub fn of(paths: &Paths, folder: &Path) -> LastGood {
        let digest = short_digest(&folder.components().collect::<PathBuf>());
        LastGood(paths.state.join("last-good/v1").join(digest))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// `bytes` were read from `original`. A copy that cannot be written costs only this fallback, so it fails no load.
    pub fn keep(&self, name: impl AsRef<Path>, original: &Path, bytes: &[u8]) {
        let holds_them = |file: &Path| files::read(file, bytes.len()).is_ok_and(|found| found == bytes);
        let copy = self.path(name);
        // Another process may since have kept a later version, which a slow reader must not write over.
        if !holds_them(&copy)
            && let Ok(_alone) = files::lock_folder(&self.0)
            && holds_them(original)
        {
            let _ = files::replace(&copy, bytes);
        }
    }

    pub fn forget(&self, name: impl AsRef<Path>) {
        let copy = self.path(name);
        let _ = fs::remove_file(&copy).or_else(|_| fs::remove_dir_all(&copy));
    }

    /// Drops the copies of what has been deleted from `folder`.
    pub fn prune(&self, folder: &Path) {
        for copy in files::list(&self.0).unwrap_or_default() {
            if folder.join(files::name_of(&copy)).try_exists().is_ok_and(|exists| !exists) {
                self.forget(files::name_of(&copy));
            }
        }
    }
}
