//! Copies of the files that last loaded, so that a broken edit changes nothing in any process.
//!
//! A copy is checked like its original when it is recalled, so it can never be trusted further.

use std::fs;
use std::path::{Path, PathBuf};

use hive_config::{Paths, Settings, SettingsError, files};

use crate::component::sha256;

/// The copies for one folder of the user's files.
pub(crate) struct LastGood(PathBuf);

impl LastGood {
    pub fn of(paths: &Paths, folder: &Path) -> LastGood {
        let digest = sha256(folder.components().collect::<PathBuf>().as_os_str().as_encoded_bytes());
        LastGood(paths.state.join("last-good/v1").join(&digest[..16]))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// A copy that cannot be written costs only this fallback, so it fails no load.
    pub fn keep(&self, name: impl AsRef<Path>, bytes: &[u8]) {
        let copy = self.path(name);
        if files::read(&copy, bytes.len()).ok().as_deref() != Some(bytes) {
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

/// As [`Settings::load`], and keeps a copy of what loaded.
pub(crate) fn load_settings(paths: &Paths) -> Result<Settings, SettingsError> {
    let (file, copies) = (paths.settings(), LastGood::of(paths, &paths.config));
    let (settings, text) = Settings::with_text(&file)?;
    match file.exists() {
        true => copies.keep(files::name_of(&file), text.as_bytes()),
        false => copies.prune(&paths.config),
    }
    Ok(settings)
}

/// The settings as they were when they last loaded.
pub(crate) fn recall_settings(paths: &Paths) -> Option<Settings> {
    let copy = LastGood::of(paths, &paths.config).path(files::name_of(&paths.settings()));
    Settings::with_text(&copy).ok().filter(|_| copy.exists()).map(|(settings, _)| settings)
}
