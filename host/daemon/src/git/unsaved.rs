//! What a worktree holds that Git could not bring back.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hive_protocol::Error;
use hive_protocol::methods::DiffLayer;
use rustix::fs::Mode;

use super::location::{self, Location};
use super::status::Change;
use super::submodule::DEEPEST;
use super::{Git, shown};
use crate::base::off_the_loop;

/// Limit on Git: untracked files that a worktree's removal checks, less build caches. With more it takes
/// `--force`.
const MOST_FILES: usize = 300_000;
const CACHES: [&str; 2] = ["node_modules", "__pycache__"];
/// How a `CACHEDIR.TAG` begins, by the Cache Directory Tagging Specification.
const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
/// In the worktree's own Git data, so that it goes with the worktree.
const MADE_FILE: &str = "hive-made";
const LITTER_FILE: &str = "hive-litter";
/// A larger file is known by its size and the time of its last change.
const LARGEST_DIGESTED: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Staged,
    Changed,
    /// Marked assume-unchanged or skip-worktree.
    Overlooked,
    /// Ignored or not.
    Untracked,
}

#[derive(Default)]
pub struct Unsaved {
    /// From the top of the worktree, with those in submodules and without those in build caches.
    pub files: Vec<(PathBuf, Kind)>,
    /// The Git data of the submodules that are checked out.
    pub clones: Vec<PathBuf>,
    pub is_cut: bool,
}

/// The files that commands left in a worktree, each with its mark from then.
#[derive(Default)]
pub struct Made {
    by_setup: BTreeMap<String, String>,
    /// Nobody's work, so no landing commits them. A removal keeps them, since a person may have written one meanwhile.
    by_gates: BTreeMap<String, String>,
}

impl Git {
    /// For the top of a worktree.
    pub async fn unsaved(&self) -> Result<Unsaved, Error> {
        let mut unsaved = Unsaved::default();
        self.add_unsaved(Path::new(""), 0, &mut unsaved).await?;
        Ok(unsaved)
    }

    /// What makes the worktree differ from its last commit. Ignored files, build caches and what the setup command
    /// or a gate made do not.
    pub async fn uncommitted(&self) -> Result<Vec<Change>, Error> {
        let (mut status, root) = (self.status().await?, self.folder.clone());
        if status.is_cut {
            return Err(self.failure("more files have changed than can be listed"));
        }
        off_the_loop(move || {
            let made = Made::load(&root);
            status.changes.retain(|change| !is_in_cache(&root, change) && !made.accounts_for(&root, change));
            status.changes
        })
        .await
    }

    /// The new files from after that time are a gate's.
    pub async fn note_litter(&self, since: SystemTime) -> anyhow::Result<()> {
        let (changes, Some(location)) = (self.uncommitted().await?, Location::at(&self.folder)) else {
            return Ok(());
        };
        let saved = off_the_loop(move || {
            let (root, mut litter) = (&location.root, Made::load(&location.root).by_gates);
            for change in changes.iter().filter(|it| it.layer == DiffLayer::Untracked) {
                let (name, file) = (shown(&change.path), root.join(&change.path));
                let Ok(facts) = file.symlink_metadata() else { continue };
                let is_rewritten = litter.contains_key(&name) && location::last_change(&facts) > since;
                if is_rewritten || facts.created().is_ok_and(|at| at > since) {
                    litter.insert(name, mark(&file));
                }
            }
            location::write(&location.git_dir.join(LITTER_FILE), &serde_json::to_vec(&litter)?)
        });
        Ok(saved.await??)
    }

    async fn add_unsaved(&self, prefix: &Path, depth: usize, unsaved: &mut Unsaved) -> Result<(), Error> {
        let (status, index) = tokio::try_join!(self.own_status("no"), self.index())?;
        let mut files: Vec<_> = status
            .changes
            .into_iter()
            .map(|it| (it.path, if it.layer == DiffLayer::Worktree { Kind::Changed } else { Kind::Staged }))
            .collect();
        let mut tracked = HashSet::new();
        for entry in index {
            if entry.is_submodule {
                // The folder of one that is not checked out is walked like any other.
                let Some(inner) = self.submodule(&entry.path).await?.filter(|_| depth < DEEPEST) else {
                    continue;
                };
                unsaved.clones.push(inner.git_dir.clone());
                Box::pin(inner.git.add_unsaved(&prefix.join(&entry.path), depth + 1, unsaved)).await?;
            } else if entry.is_overlooked && self.folder.join(&entry.path).symlink_metadata().is_ok() {
                files.push((entry.path.clone(), Kind::Overlooked));
            }
            tracked.insert(entry.path);
        }
        let root = self.folder.clone();
        let untracked = off_the_loop(move || untracked(&root, &tracked)).await?;
        unsaved.is_cut |= status.is_cut || untracked.len() >= MOST_FILES;
        files.extend(untracked.into_iter().map(|name| (name, Kind::Untracked)));
        unsaved.files.extend(files.into_iter().map(|(name, kind)| (prefix.join(name), kind)));
        Ok(())
    }
}

/// Git's own listing would pass over a repository that was begun in a tracked folder.
fn untracked(root: &Path, tracked: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), VecDeque::from([PathBuf::new()]));
    while let Some(folder) = folders.pop_front().filter(|_| found.len() < MOST_FILES) {
        let Ok(entries) = fs::read_dir(root.join(&folder)) else {
            found.push(folder);
            continue;
        };
        for entry in entries.flatten() {
            let name = folder.join(entry.file_name());
            if name == Path::new(".git") || tracked.contains(&name) && !is_replaced_by_folder(&entry) {
                continue;
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.extend(Some(name).filter(|_| !is_cache(&entry.path()))),
                // A socket or a pipe holds nothing.
                Ok(kind) if !kind.is_file() && !kind.is_symlink() => {}
                _ => found.push(name),
            }
        }
    }
    found
}

/// Of a tracked name, which is a folder by rights only if it is a submodule.
fn is_replaced_by_folder(entry: &fs::DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir()) && !entry.path().join(".git").exists()
}

pub(super) fn is_in_cache(root: &Path, change: &Change) -> bool {
    let mut folders = change.path.ancestors().skip(1).filter(|it| it.parent().is_some());
    change.layer == DiffLayer::Untracked && folders.any(|it| is_cache(&root.join(it)))
}

fn is_cache(folder: &Path) -> bool {
    CACHES.iter().any(|name| folder.ends_with(name))
        || location::read(&folder.join("CACHEDIR.TAG")).is_some_and(|tag| tag.starts_with(CACHE_SIGNATURE))
}

impl Made {
    pub fn load(root: &Path) -> Made {
        let [by_setup, by_gates] = [MADE_FILE, LITTER_FILE].map(|name| {
            let stored = Location::at(root).and_then(|it| location::read(&it.git_dir.join(name)));
            stored.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
        });
        Made { by_setup, by_gates }
    }

    pub fn save(&self, location: &Location) -> std::io::Result<()> {
        location::write(&location.git_dir.join(MADE_FILE), &serde_json::to_vec(&self.by_setup)?)
    }

    pub fn add(&mut self, root: &Path, name: &Path) {
        self.by_setup.insert(shown(name), mark(&root.join(name)));
    }

    pub(super) fn accounts_for(&self, root: &Path, change: &Change) -> bool {
        match change.layer {
            DiffLayer::Untracked if is_marked(&self.by_gates, root, &change.path) => true,
            DiffLayer::Untracked | DiffLayer::Worktree => self.covers(root, &change.path),
            _ => false,
        }
    }

    /// Whether the file is as a setup command left it, or only holds a name against a confined agent.
    pub fn covers(&self, root: &Path, name: &Path) -> bool {
        let is_stand_in =
            |it: fs::Metadata| it.len() == 0 && Mode::from_raw_mode(it.mode() as _).contains(Mode::SVTX);
        root.join(name).symlink_metadata().is_ok_and(is_stand_in) || is_marked(&self.by_setup, root, name)
    }
}

fn is_marked(marks: &BTreeMap<String, String>, root: &Path, name: &Path) -> bool {
    marks.get(&shown(name)).is_some_and(|then| *then == mark(&root.join(name)))
}

fn mark(file: &Path) -> String {
    let Ok(facts) = file.symlink_metadata() else { return "absent".to_owned() };
    if let Ok(target) = fs::read_link(file) {
        return format!("link to {}", shown(&target));
    }
    let is_small = facts.is_file() && facts.len() <= LARGEST_DIGESTED;
    match is_small.then(|| location::read(file)).flatten() {
        Some(content) => hive_catalog::sha256(&content),
        None => format!("{} bytes at {}.{}", facts.len(), facts.ctime(), facts.ctime_nsec()),
    }
}
