//! Linked worktrees: a folder for a branch, which goes only when nothing in it would be lost.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_protocol::{Code, Error};
use tokio::sync::Mutex;

use super::{Git, path, shown, text};

const CHECKOUT_PATIENCE: Duration = Duration::from_secs(600);
const LONGEST_BRANCH: usize = 200;
const NAMED_FILES: usize = 5;

/// Two requests for one branch must find the same worktree.
static CHANGING: Mutex<()> = Mutex::const_new(());

pub struct Worktree {
    pub path: PathBuf,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub is_main: bool,
}

impl Git {
    /// The main one comes first.
    pub async fn worktrees(&self) -> Result<Vec<Worktree>, Error> {
        let mut all: Vec<Worktree> = Vec::new();
        for field in self.run(["worktree", "list", "--porcelain", "-z"]).await?.fields() {
            if let Some(folder) = field.strip_prefix(b"worktree ") {
                all.push(Worktree { path: path(folder), branch: None, head: None, is_main: all.is_empty() });
            } else if let (Some(last), Some(head)) = (all.last_mut(), field.strip_prefix(b"HEAD ")) {
                last.head = head.iter().any(|digit| *digit != b'0').then(|| text(head));
            } else if let (Some(last), Some(name)) =
                (all.last_mut(), field.strip_prefix(b"branch refs/heads/"))
            {
                last.branch = Some(text(name));
            }
        }
        Ok(all)
    }

    /// The worktree whose top is `folder`.
    pub async fn worktree_at(&self, folder: &Path) -> Result<Worktree, Error> {
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let wanted = real(folder);
        let found = self.worktrees().await?.into_iter().find(|it| real(&it.path) == wanted);
        found.ok_or_else(|| Code::NotFound.error(format!("{folder:?} is not a worktree")))
    }

    /// The branch's linked worktree, and whether it had to be made. A new branch starts at this folder's head.
    pub async fn worktree_for(&self, branch: &str, state: &Path) -> Result<(PathBuf, bool), Error> {
        let _alone = CHANGING.lock().await;
        let all = self.worktrees().await?;
        self.check_branch_name(branch).await?;
        match all.iter().find(|it| it.branch.as_deref() == Some(branch)) {
            Some(found) if found.is_main => {
                return Err(self
                    .failure(format!("{branch} is checked out in the main worktree; name another branch")));
            }
            Some(found) if found.path.exists() => return Ok((found.path.clone(), false)),
            // Git keeps a deleted folder's branch for it until told otherwise.
            Some(gone) => self.drop_worktree(&gone.path, false).await?,
            None => {}
        }
        let repository = all.first().and_then(|main| main.path.file_name()).unwrap_or("repository".as_ref());
        let parent = state.canonicalize().map_err(|it| self.failure(it))?.join("worktrees").join(repository);
        let name = branch.replace('/', "-");
        let is_taken = |folder: &PathBuf| {
            folder.symlink_metadata().is_ok()
                || all.iter().any(|it| it.path == *folder && it.branch.as_deref() != Some(branch))
        };
        let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        let folder =
            names.map(|name| parent.join(name)).find(|it| !is_taken(it)).expect("some number is free");

        let (local, remote) = (format!("refs/heads/{branch}"), format!("refs/remotes/*/{branch}"));
        let known = text(&self.run(["for-each-ref", "--format=%(refname)", &local, &remote]).await?.bytes);
        let remotes: Vec<_> = known.lines().filter(|name| name.starts_with("refs/remotes/")).collect();
        let (options, start) = match remotes[..] {
            _ if known.lines().any(|name| name == local) => (vec![], branch),
            [remote] => (vec!["-b", branch], remote),
            [] if self.has_commits().await? => (vec!["-b", branch], "HEAD"),
            [] => return Err(self.failure("the repository has no commit to start a branch from")),
            _ => {
                return Err(
                    self.failure(format!("several remotes have {branch}; make a local branch of one"))
                );
            }
        };
        let args = ["worktree", "add", "--quiet"].into_iter().chain(options).chain(["--"]).map(OsStr::new);
        self.with_patience(CHECKOUT_PATIENCE).run(args.chain([folder.as_os_str(), start.as_ref()])).await?;
        Ok((folder, true))
    }

    /// Gives the folder that it had.
    pub async fn remove_worktree(&self, folder: &Path, force: bool) -> Result<PathBuf, Error> {
        let _alone = CHANGING.lock().await;
        let worktree = self.worktree_at(folder).await?;
        if worktree.is_main {
            return Err(self.failure("the main worktree is never removed"));
        }
        if !force && let Some(work) = self.work_only_in(&worktree).await? {
            let folder = worktree.path.display();
            return Err(
                Code::GitError.error(format!("{folder} was kept: it has {work}; force discards them"))
            );
        }
        self.drop_worktree(&worktree.path, force).await?;
        Ok(worktree.path)
    }

    async fn drop_worktree(&self, folder: &Path, force: bool) -> Result<(), Error> {
        let args = ["worktree", "remove"].into_iter().chain(force.then_some("--force")).chain(["--"]);
        let args = args.map(OsStr::new).chain([folder.as_os_str()]);
        self.with_patience(CHECKOUT_PATIENCE).run(args).await.map(drop)
    }

    async fn work_only_in(&self, worktree: &Worktree) -> Result<Option<String>, Error> {
        if let (None, Some(head)) = (&worktree.branch, &worktree.head) {
            let args = ["rev-list", "-n1", head, "--not", "--branches", "--tags", "--remotes", "--"];
            if !self.run(args).await?.bytes.is_empty() {
                return Ok(Some(format!("commits that no branch or tag reaches ({head})")));
            }
        }
        if !worktree.path.exists() {
            return Ok(None);
        }
        let inside = Git::in_folder(&worktree.path, self.code);
        let changed = inside.status().await?.changes.into_iter().map(|change| change.path);
        if let Some(names) = some_names(changed) {
            return Ok(Some(format!("uncommitted or untracked files ({names})")));
        }
        // A status is blind to files marked assume-unchanged (a small letter) or skip-worktree.
        let listed = inside.with_most_bytes(256 << 20).run(["ls-files", "-v", "-z"]).await?;
        let unwatched = listed.fields().filter_map(|field| match field {
            [b'a'..=b'z' | b'S', _, name @ ..] => Some(path(name)),
            _ => None,
        });
        let names = some_names(unwatched.filter(|name| worktree.path.join(name).exists()));
        Ok(names.map(|names| format!("files whose changes Git was told to overlook ({names})")))
    }

    async fn check_branch_name(&self, branch: &str) -> Result<(), Error> {
        let is_plain =
            branch.len() <= LONGEST_BRANCH && !branch.starts_with('-') && !["HEAD", "@"].contains(&branch);
        if is_plain && self.run(["check-ref-format", &format!("refs/heads/{branch}")]).await.is_ok() {
            return Ok(());
        }
        let start = &branch[..branch.floor_char_boundary(LONGEST_BRANCH)];
        Err(Code::InvalidRequest
            .error(format!("{start:?} is not a valid branch name of up to {LONGEST_BRANCH} bytes")))
    }
}

fn some_names(mut paths: impl Iterator<Item = PathBuf>) -> Option<String> {
    let mut names: Vec<_> = paths.by_ref().take(NAMED_FILES).map(|path| shown(&path)).collect();
    names.dedup();
    names.extend(paths.next().map(|_| "and more".to_owned()));
    (!names.is_empty()).then(|| names.join(", "))
}
