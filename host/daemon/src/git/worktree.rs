//! Linked worktrees: finding them, and giving a branch one.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_config::Places;
use hive_protocol::{Code, Error};
use tokio::sync::Mutex;

use super::location::{self, Location, OWN_WORKTREES};
use super::{Git, job_about, path, text};
use crate::base::invalid;

/// Limit on Git: the time to make or remove a worktree. Then it is ended.
pub const CHECKOUT_PATIENCE: Duration = Duration::from_secs(600);
/// Limit on Git: bytes of a new branch's name. A longer one is refused.
const LONGEST_BRANCH: usize = 200;
/// The reason with which Git locks a worktree while it makes it.
const UNFINISHED: &str = "initializing";

/// Two requests for one branch must find the same worktree.
pub static CHANGING: Mutex<()> = Mutex::const_new(());

#[derive(Default)]
pub struct Worktree {
    pub path: PathBuf,
    /// During a rebase, the one that it will return to.
    pub branch: Option<String>,
    pub head: Option<String>,
    pub is_main: bool,
    /// The reason for its lock, which may be empty.
    pub lock: Option<String>,
    /// Its own part of the Git data, if it is a linked one.
    pub git_dir: Option<PathBuf>,
}

/// Where a branch starts that does not exist.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// At the remote branch of its name, or else at the main worktree's head.
    Main,
    /// Likewise, but at this commit.
    Otherwise(&'a str),
    /// At this commit, which a branch that exists must hold.
    Base(&'a str),
}

/// A branch's worktree.
pub struct Checkout {
    pub folder: PathBuf,
    pub branch: String,
    pub main: PathBuf,
    pub is_new: bool,
    /// Where the branch began, if it was made too.
    pub new_branch_at: Option<String>,
}

impl Worktree {
    pub fn is_unfinished(&self) -> bool {
        self.lock.as_deref() == Some(UNFINISHED)
    }
}

impl Git {
    /// The same, for the repository apart from any worktree. Its folder is the Git data that they share.
    pub async fn shared(&self) -> Result<Git, Error> {
        let common =
            path(self.run(["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?.line());
        Ok(Git { variables: vec![("GIT_DIR", common.clone())], folder: common, ..self.clone() })
    }

    /// The main one comes first.
    pub async fn worktrees(&self) -> Result<Vec<Worktree>, Error> {
        let (shared, listed) =
            tokio::try_join!(self.shared(), self.run(["worktree", "list", "--porcelain", "-z"]))?;
        let mut all: Vec<Worktree> = Vec::new();
        for field in listed.fields() {
            let mut words = field.splitn(2, |byte| *byte == b' ');
            match (words.next().unwrap_or_default(), words.next().unwrap_or_default(), all.last_mut()) {
                (b"worktree", folder, last) => {
                    let is_main = last.is_none();
                    all.push(Worktree { path: path(folder), is_main, ..Worktree::default() });
                }
                (b"HEAD", head, Some(last)) => {
                    last.head = head.iter().any(|it| *it != b'0').then(|| text(head))
                }
                (b"branch", name, Some(last)) => last.branch = name.strip_prefix(b"refs/heads/").map(text),
                (b"locked", reason, Some(last)) => last.lock = Some(text(reason)),
                _ => {}
            }
        }
        let linked = linked_data(&shared.folder);
        for worktree in &mut all {
            let folder = real(&worktree.path);
            worktree.git_dir = linked.iter().find(|(it, _)| *it == folder).map(|(_, data)| data.clone());
            let data = if worktree.is_main { Some(&shared.folder) } else { worktree.git_dir.as_ref() };
            worktree.branch = worktree.branch.take().or_else(|| branch_being_rebased(data?));
        }
        // Where the Git data lies apart from the main worktree, as a submodule's does, Git lists the data.
        if let Some(main) = all.first_mut().filter(|main| main.path == shared.folder) {
            let here = Location::around(&real(&self.folder)).filter(|it| it.git_dir == shared.folder);
            let has_files = main.head.is_some() || main.branch.is_some();
            main.path = match here.filter(|_| has_files) {
                Some(here) => here.root,
                None => shared.clone().at_root().await.unwrap_or(shared).folder,
            };
        }
        Ok(all)
    }

    /// The worktree whose top is `folder`.
    pub async fn worktree_at(&self, folder: &Path) -> Result<Worktree, Error> {
        let wanted = real(folder);
        let found = self.worktrees().await?.into_iter().find(|it| real(&it.path) == wanted);
        found.ok_or_else(|| Code::NotFound.error(format!("{folder:?} is not a worktree")))
    }

    /// The branch's linked worktree, which is made if need be. A failure leaves no trace of it.
    pub async fn worktree_for(
        &self,
        branch: &str,
        start: Start<'_>,
        places: &Places,
    ) -> Result<Checkout, Error> {
        let _alone = CHANGING.lock().await;
        let shared = self.shared().await?.with_patience(CHECKOUT_PATIENCE);
        self.check_branch_name(branch).await?;
        let job = job_about(places, "checkout-", &shared.folder.join(branch));
        // The last daemon may have left one under way.
        job.ending().await;
        job.forget();

        let all = self.worktrees().await?;
        let main = all.first().map(|it| it.path.clone()).unwrap_or_default();
        let mut checkout = Checkout {
            folder: PathBuf::new(),
            branch: branch.to_owned(),
            main,
            is_new: false,
            new_branch_at: None,
        };
        let new_from = self.start_of(&shared, branch, start).await?;
        match all.iter().find(|it| it.branch.as_deref() == Some(branch)) {
            Some(found) if found.is_main => {
                return Err(self
                    .failure(format!("{branch} is checked out in the main worktree; name another branch")));
            }
            Some(found) if found.is_unfinished() => {
                let folder = found.path.display();
                return Err(
                    self.failure(format!("the checkout in {folder} is not complete; remove it by force"))
                );
            }
            Some(found) if found.path.exists() => {
                self.locate(found)?.anchor().map_err(|error| self.failure(error))?;
                return Ok(Checkout { folder: found.path.clone(), ..checkout });
            }
            // Git keeps a deleted folder's branch for it until told otherwise.
            Some(gone) => {
                shared.check_removable(gone, false).await?;
                shared.delete_worktree(gone).await?;
            }
            None => {}
        }

        let state = places.paths.state.canonicalize().map_err(|error| self.failure(error))?;
        checkout.folder = free_folder(&state, &checkout, &all);
        let mut args = vec![OsStr::new("worktree"), "add".as_ref(), "--quiet".as_ref()];
        if let Some(from) = &new_from {
            checkout.new_branch_at = shared.commit(from).await?;
            args.extend(["-b", branch].map(OsStr::new));
        }
        args.extend([
            "--".as_ref(),
            checkout.folder.as_os_str(),
            new_from.as_deref().unwrap_or(branch).as_ref(),
        ]);
        location::release_anchor(&checkout.folder);
        let added = shared.run_to_its_end(&job, r#""$@""#, args).await;
        job.forget();
        let anchored = || Location::at(&checkout.folder).map(|it| it.anchor()).transpose();
        if let Err(error) = added.and_then(|()| anchored().map_err(|error| self.failure(error))) {
            if let Ok(half_made) = shared.worktree_at(&checkout.folder).await {
                let _ = shared.delete_worktree(&half_made).await;
            }
            let _ = checkout.folder.parent().map(fs::remove_dir);
            shared.delete_new_branch(&checkout).await;
            return Err(error);
        }
        if new_from.is_some() {
            self.note_base(&shared, branch, start).await;
        }
        Ok(Checkout { is_new: true, ..checkout })
    }

    /// Deletes the branch if it was made for this checkout and has not moved.
    pub async fn delete_new_branch(&self, checkout: &Checkout) {
        let tip = self.commit(&format!("refs/heads/{}", checkout.branch)).await.ok().flatten();
        if tip.is_some() && tip == checkout.new_branch_at {
            let _ = self.run(["branch", "--delete", "--force", "--", &checkout.branch]).await;
        }
    }

    /// Fails unless the folder that Git lists for a linked worktree leads back to that worktree's data.
    pub fn locate(&self, worktree: &Worktree) -> Result<Location, Error> {
        let found = Location::at(&worktree.path).filter(|it| Some(&it.git_dir) == worktree.git_dir.as_ref());
        found.ok_or_else(|| {
            let folder = worktree.path.display();
            self.failure(format!("{folder} is not linked to this repository; see `git worktree repair`"))
        })
    }

    /// What to make the branch from, unless it exists.
    async fn start_of(&self, shared: &Git, branch: &str, start: Start<'_>) -> Result<Option<String>, Error> {
        let (local, remote) = (format!("refs/heads/{branch}"), format!("refs/remotes/*/{branch}"));
        let known = self.lines(["for-each-ref", "--format=%(refname)", &local, &remote]).await?;
        let (git, head) = match start {
            Start::Base(base) => {
                return self.start_at_base(base, Some(&local).filter(|it| known.contains(it))).await;
            }
            _ if known.contains(&local) => return Ok(None),
            Start::Main => (shared, "HEAD"),
            Start::Otherwise(commit) => (self, commit),
        };
        match &known.iter().filter(|name| name.starts_with("refs/remotes/")).collect::<Vec<_>>()[..] {
            [] => match git.commit(head).await? {
                None => Err(self.failure("the repository's head has no commit to start a branch from")),
                head => Ok(head),
            },
            [only] => Ok(Some((*only).clone())),
            several => {
                let usual = self.run(["config", "--default=", "checkout.defaultRemote"]).await?;
                let usual = format!("refs/remotes/{}/{branch}", text(usual.line()));
                let found = several.contains(&&usual).then_some(usual);
                found
                    .map(Some)
                    .ok_or_else(|| self.failure(format!("several remotes have {branch}; give a base")))
            }
        }
    }

    async fn start_at_base(&self, base: &str, existing: Option<&String>) -> Result<Option<String>, Error> {
        let is_plain = base.len() <= 1024
            && !base.starts_with(['-', '^'])
            && !base.contains('\0')
            && !base.contains("..");
        let commit = if is_plain { self.commit(base).await.ok().flatten() } else { None };
        let Some(commit) = commit else {
            let start = &base[..base.floor_char_boundary(LONGEST_BRANCH)];
            let hint = self.branch_hint(start).await;
            return Err(invalid(format!("the base {start:?} names no commit{hint}")));
        };
        match existing {
            Some(branch) if self.is_ancestor(&commit, branch).await? => Ok(None),
            Some(branch) => Err(self.failure(format!("{branch} exists, and does not start from {base}"))),
            None => {
                // By its name a branch is tracked, as the user's settings say.
                let name = text(self.run(["rev-parse", "--symbolic-full-name", base]).await?.line());
                let is_branch = ["refs/heads/", "refs/remotes/"].iter().any(|it| name.starts_with(it));
                Ok(Some(if is_branch { name } else { commit }))
            }
        }
    }

    pub async fn check_branch_name(&self, branch: &str) -> Result<(), Error> {
        let is_plain =
            branch.len() <= LONGEST_BRANCH && !branch.starts_with('-') && !["HEAD", "@"].contains(&branch);
        if is_plain && self.run(["check-ref-format", &format!("refs/heads/{branch}")]).await.is_ok() {
            return Ok(());
        }
        let start = &branch[..branch.floor_char_boundary(LONGEST_BRANCH)];
        Err(invalid(format!("{start:?} is not a valid branch name of up to {LONGEST_BRANCH} bytes")))
    }
}

fn free_folder(state: &Path, checkout: &Checkout, all: &[Worktree]) -> PathBuf {
    // A bare repository is often a hidden folder of its project.
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let repository = checkout.main.iter().rev().take(2).find(|name| !is_hidden(name) && *name != "/");
    let parent = state.join(OWN_WORKTREES).join(repository.and_then(OsStr::to_str).unwrap_or("repository"));
    let is_taken = |folder: &PathBuf| {
        folder.symlink_metadata().is_ok()
            || all.iter().any(|it| it.path == *folder && it.branch.as_ref() != Some(&checkout.branch))
    };
    let name = checkout.branch.replace('/', "-");
    let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
    names.map(|name| parent.join(name)).find(|it| !is_taken(it)).expect("some number is free")
}

/// Each linked worktree's folder, and its own part of the Git data.
fn linked_data(common: &Path) -> Vec<(PathBuf, PathBuf)> {
    let entries = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let pair = |data: PathBuf| {
        let dot_git = data.join(path(location::read(&data.join("gitdir"))?.trim_ascii_end()));
        Some((real(dot_git.parent()?), data))
    };
    entries.filter_map(|entry| pair(entry.path())).collect()
}

fn branch_being_rebased(git_dir: &Path) -> Option<String> {
    let name = ["rebase-merge", "rebase-apply"]
        .iter()
        .find_map(|it| location::read(&git_dir.join(it).join("head-name")))?;
    name.trim_ascii().strip_prefix(b"refs/heads/").map(text)
}

/// Without links, as far as it exists.
pub fn real(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| match (folder.parent(), folder.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => folder.to_owned(),
    })
}
