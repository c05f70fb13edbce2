//! The Git repository around a folder, read without starting `git` where that can be, because every listing asks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_protocol::Code;

use super::location::{Location, read};
use super::{Git, text};
use crate::base::own_environment;

/// Limit on Git: the time to ask for the branch of a reftable repository. Then none is shown.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_REMEMBERED: usize = 1024;

/// What Git said a worktree's branch is, and the tables of references that it had then.
type Answer = (Vec<u8>, Option<String>);

thread_local! {
    static ANSWERS: RefCell<HashMap<PathBuf, Answer>> = RefCell::default();
}

pub struct Repository {
    pub root: PathBuf,
    /// None on a detached head.
    pub branch: Option<String>,
    /// Whether `root` is a linked worktree.
    pub is_linked: bool,
    /// The main worktree, or the data of a repository that has none beside it.
    pub main: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Repository> {
        let location = Location::around(folder)?;
        let (branch, is_linked) = (branch(&location), location.common_dir().is_some());
        let main = match location.common_dir() {
            Some(data) => data.parent().filter(|_| data.ends_with(".git")).unwrap_or(data).to_owned(),
            None => location.root.clone(),
        };
        Some(Repository { root: location.root, branch, is_linked, main })
    }
}

/// The file that changes with the branch of `folder`, or where `git init` would put one.
pub fn head_around(folder: &Path) -> PathBuf {
    let Some(location) = Location::around(folder) else { return folder.join(".git/HEAD") };
    Some(tables(&location)).filter(|it| it.exists()).unwrap_or_else(|| location.git_dir.join("HEAD"))
}

/// In the reftable format, this names the files that hold the references, and `HEAD` is a decoy.
fn tables(location: &Location) -> PathBuf {
    location.git_dir.join("reftable/tables.list")
}

fn branch(location: &Location) -> Option<String> {
    let Some(tables) = read(&tables(location)) else {
        let head = read(&location.git_dir.join("HEAD"))?;
        return head.trim_ascii().strip_prefix(b"ref: refs/heads/").filter(|it| *it != b".invalid").map(text);
    };
    ANSWERS.with_borrow_mut(|answers| {
        if let Some((_, branch)) = answers.get(&location.root).filter(|(known, _)| *known == tables) {
            return branch.clone();
        }
        if answers.len() == MOST_REMEMBERED {
            answers.clear();
        }
        let branch = ask_git(&location.root);
        answers.insert(location.root.clone(), (tables, branch.clone()));
        branch
    })
}

fn ask_git(root: &Path) -> Option<String> {
    let git = Git::in_folder(root, Code::GitError, own_environment()).with_patience(PATIENCE);
    // The callers cannot wait asynchronously, and one runtime cannot block inside another.
    let asking = std::thread::Builder::new().spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        runtime.block_on(git.current_branch()).ok()?
    });
    asking.ok()?.join().ok()?
}
