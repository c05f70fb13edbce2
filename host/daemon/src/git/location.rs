//! Where a worktree's Git data is, found without believing what an agent in it can rewrite.
//!
//! Git finds a repository's config, and so the programs that it runs, through the worktree's `.git` file and the
//! `commondir` file behind that. Both lie where a confined agent works.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::OFlags;

use super::path;

/// In the state folder: the worktrees that hive makes, and for each a link to its Git data.
pub const OWN_WORKTREES: &str = "worktrees";
const ANCHORS: &str = "worktree-links";
const LARGEST_FILE: u64 = 64 << 20;

pub struct Location {
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

impl Location {
    pub fn around(folder: &Path) -> Option<Location> {
        folder.ancestors().find_map(Location::at)
    }

    /// Of the worktree whose top is `root`.
    pub fn at(root: &Path) -> Option<Location> {
        let anchored = anchor_of(root).and_then(|anchor| anchor.canonicalize().ok());
        let git_dir = anchored.or_else(|| {
            let dot_git = root.join(".git");
            if dot_git.join("HEAD").exists() {
                return Some(dot_git);
            }
            let named = root.join(path(read(&dot_git)?.strip_prefix(b"gitdir:")?.trim_ascii()));
            Some(named.canonicalize().unwrap_or(named))
        })?;
        Some(Location { root: root.to_owned(), git_dir })
    }

    /// The Git data that it shares with the main worktree, if it is a linked one.
    pub fn common_dir(&self) -> Option<&Path> {
        let all = self.git_dir.parent().filter(|it| it.ends_with("worktrees"))?;
        all.parent().filter(|common| common.join("objects").is_dir() && common.join("HEAD").exists())
    }

    /// The same for all worktrees of one repository.
    pub fn shared_data(&self) -> PathBuf {
        let data = self.common_dir().unwrap_or(&self.git_dir);
        data.canonicalize().unwrap_or_else(|_| data.to_owned())
    }

    /// The worktree of hive's own that it lies inside, as a submodule does.
    pub fn enclosing(&self) -> Option<Location> {
        let is_anchored = |folder: &&Path| anchor_of(folder).is_some_and(|it| it.exists());
        self.root.ancestors().skip(1).filter(is_anchored).last().and_then(Location::at)
    }

    /// Git asks `safe.directory` about any other, but only if it finds the repository by itself.
    pub fn is_this_users(&self) -> bool {
        let user = rustix::process::geteuid().as_raw();
        [&self.root, &self.git_dir].iter().all(|it| it.metadata().is_ok_and(|it| it.uid() == user))
    }

    /// Fixes where its Git data is, if it is one of hive's own.
    pub fn anchor(&self) -> io::Result<()> {
        let Some(anchor) = anchor_of(&self.root).filter(|it| !it.exists()) else { return Ok(()) };
        release_anchor(&self.root);
        anchor.parent().map(fs::create_dir_all).transpose()?;
        symlink(&self.git_dir, anchor)
    }
}

pub fn release_anchor(root: &Path) {
    if let Some(anchor) = anchor_of(root).filter(|it| it.is_symlink()) {
        let _ = fs::remove_file(&anchor);
        let _ = anchor.parent().map(fs::remove_dir);
    }
}

fn anchor_of(root: &Path) -> Option<PathBuf> {
    let all = root.parent()?.parent().filter(|it| it.ends_with(OWN_WORKTREES))?;
    Some(all.with_file_name(ANCHORS).join(root.strip_prefix(all).ok()?))
}

/// A file of Git's. A pipe in its place is not waited for.
pub fn read(file: &Path) -> Option<Vec<u8>> {
    let flags = OFlags::NONBLOCK.bits().cast_signed();
    let (file, mut bytes) = (fs::File::options().read(true).custom_flags(flags).open(file).ok()?, Vec::new());
    file.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// A link in its place is replaced, not followed.
pub fn write(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    io::Write::write_all(&mut draft, bytes)?;
    draft.persist(file)?;
    Ok(())
}

/// Unlike the time of its last modification, no program can set this.
pub fn last_change(file: &fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0).cast_unsigned(), file.ctime_nsec() as u32)
}
