//! Hearing of changes to files, without polling.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hive_os::watch::{Interest, Notice, Watcher};
use tokio::sync::Notify;

pub struct Watch {
    watcher: Watcher,
    wanted: Arc<Mutex<BTreeSet<PathBuf>>>,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new(stale: Arc<Notify>) -> std::io::Result<Watch> {
        let wanted: Arc<Mutex<BTreeSet<PathBuf>>> = Arc::default();
        let shared = wanted.clone();
        let matters = move |path: &Path| {
            let wanted = shared.lock().unwrap_or_else(PoisonError::into_inner);
            wanted.iter().any(|wanted| wanted.starts_with(path) || path.parent() == Some(wanted))
        };
        let watcher =
            Watcher::of_some_files(Interest::ContentsAndMetadata, matters.clone(), move |notice| {
                if !matches!(notice, Notice::Changed { paths, .. } if !paths.iter().any(|path| matters(path)))
                {
                    stale.notify_one();
                }
            })?;
        Ok(Watch { watcher, wanted, folders: BTreeSet::new() })
    }

    pub fn set(&mut self, wanted: BTreeSet<PathBuf>) {
        let is_folder = |path: &&Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
        let nearest_folders = |wanted: &BTreeSet<PathBuf>| -> BTreeSet<PathBuf> {
            wanted.iter().filter_map(|path| path.ancestors().find(is_folder)).map(Path::to_owned).collect()
        };
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&wanted);
        loop {
            let folders = nearest_folders(&wanted);
            for folder in self.folders.difference(&folders) {
                self.watcher.unwatch(folder);
            }
            // Also those that are watched already: this may be a new folder of the same name.
            for folder in &folders {
                if let Err(error) = self.watcher.watch(folder) {
                    tracing::warn!("edits in {} are seen only at the next launch: {error}", folder.display());
                }
            }
            self.folders = folders;
            if nearest_folders(&wanted) == self.folders {
                return;
            }
        }
    }
}

/// For each path, the name in its real folder and, if that is a link, where it leads.
pub fn real_paths(paths: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let name = |path: &Path| Some(resolved(path.parent()?).join(path.file_name()?));
    paths.iter().flat_map(|path| [name(path), Some(resolved(path))]).flatten().collect()
}

/// Follows the links in as much of `path` as exists.
fn resolved(path: &Path) -> PathBuf {
    let real = |start: &Path| {
        let mut real = start.canonicalize().ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.to_owned())
}
