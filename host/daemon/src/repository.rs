//! The Git repository around a folder, read without starting `git`, because every listing asks.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Repository {
    pub root: PathBuf,
    /// None on a detached head.
    pub branch: Option<String>,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Repository> {
        let root = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Repository { root: root.to_owned(), branch: branch(root) })
    }
}

/// The file that names the branch of `folder`, or where `git init` would put it.
pub fn head_around(folder: &Path) -> PathBuf {
    Repository::around(folder).and_then(|it| head(&it.root)).unwrap_or_else(|| folder.join(".git/HEAD"))
}

fn head(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    // In a linked worktree, `.git` is a file that names the real folder.
    let git_dir = match dot_git.is_file() {
        true => root.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim()),
        false => dot_git,
    };
    Some(git_dir.join("HEAD"))
}

fn branch(root: &Path) -> Option<String> {
    let head = head(root).filter(|head| head.is_file())?;
    Some(fs::read_to_string(head).ok()?.trim().strip_prefix("ref: refs/heads/")?.to_owned())
}
