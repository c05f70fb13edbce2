//! Whether a worktree holds work that Git could not bring back, and deleting one.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hive_protocol::{Code, Error};

use super::submodule::clones_in;
use super::unsaved::{Kind, Made, Unsaved};
use super::worktree::{CHECKOUT_PATIENCE, Worktree, real};
use super::{Git, location, shown};
use crate::base::{off_the_loop, random};

const NAMED_FILES: usize = 10;

pub fn kept(worktree: &Worktree, why: &str) -> Error {
    Code::GitError.error(format!("{} was kept: {why}", worktree.path.display()))
}

/// For a [shared](Git::shared) one.
impl Git {
    pub async fn check_removable(&self, worktree: &Worktree, force: bool) -> Result<(), Error> {
        if worktree.is_main {
            return Err(self.failure("the main worktree is never removed"));
        }
        if let Some(reason) = worktree.lock.as_ref().filter(|_| !(force && worktree.is_unfinished())) {
            let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
            return Err(kept(worktree, &format!("it is locked{reason}; `git worktree unlock` lifts that")));
        }
        if worktree.path.exists() {
            self.locate(worktree)?;
        }
        let work = if force { None } else { self.work_only_in(worktree).await? };
        work.map_or(Ok(()), |work| Err(kept(worktree, &format!("it has {work}; --force discards that"))))
    }

    /// Git's own removal refuses submodules, runs their filters, and can stop halfway. So it gets only the entry.
    pub async fn delete_worktree(&self, worktree: &Worktree) -> Result<(), Error> {
        let folder = real(&worktree.path);
        let aside = folder.with_file_name(format!(".hive-removed-{}", random::hex()));
        let has_folder = folder.exists();
        if has_folder {
            fs::rename(&folder, &aside).map_err(|error| kept(worktree, &error.to_string()))?;
        }
        let args = ["worktree", "remove", "--force", "--force", "--"].map(OsStr::new);
        let args = args.into_iter().chain([worktree.path.as_os_str()]);
        if let Err(error) = self.with_patience(CHECKOUT_PATIENCE).run(args).await {
            let _ = fs::rename(&aside, &folder);
            return Err(error);
        }
        location::release_anchor(&folder);
        if !has_folder {
            return Ok(());
        }
        let rest = aside.clone();
        off_the_loop(move || delete(&aside)).await?.map_err(|error| {
            self.failure(format!(
                "the worktree is gone, but some of its files stay in {}: {error}",
                rest.display()
            ))
        })
    }

    async fn work_only_in(&self, worktree: &Worktree) -> Result<Option<String>, Error> {
        let Some(git_dir) = &worktree.git_dir else {
            return Ok(Some("Git data that cannot be found".into()));
        };
        let (folder, mut clones) = (real(&worktree.path), clones_in(git_dir));
        // Its data can be asked whether or not its folder is there.
        let mut data = self.with_data(git_dir, git_dir);
        data.variables.extend([("GIT_COMMON_DIR", self.folder.clone()), ("GIT_ALLOW_PROTOCOL", "".into())]);
        let own = ["--ignore-missing", "HEAD", "--glob=refs/worktree/*"];
        let lasting = ["--not", "--branches", "--tags", "--remotes", "--"];
        if let Some(lone) = data.lines([&["rev-list", "-n1"], &own[..], &lasting].concat()).await?.pop() {
            return Ok(Some(format!("commits that no branch or tag reaches ({lone})")));
        }
        if folder.exists() {
            if let Some(operation) = data.operation_under_way().await? {
                return Ok(Some(format!("{operation} under way")));
            }
            let Unsaved { files, clones: checked_out, is_cut } = self.in_other(&folder).unsaved().await?;
            let root = folder.clone();
            if let Some(files) = off_the_loop(move || describe(&root, files)).await? {
                return Ok(Some(files));
            }
            if is_cut {
                return Ok(Some("more untracked files than can be checked".to_owned()));
            }
            clones.extend(checked_out.into_iter().filter(|it| !it.starts_with(git_dir)));
        }
        for clone in clones {
            let name = clone.strip_prefix(git_dir).ok();
            let others: Vec<_> = name.into_iter().flat_map(|name| self.same_clones(name, git_dir)).collect();
            if let Some(commit) = self.commit_only_in(&clone, &others).await? {
                let name = name.and_then(|it| it.strip_prefix("modules").ok()).or(clone.parent());
                let name = shown(name.unwrap_or(&clone));
                return Ok(Some(format!("a commit that only its submodule {name} has ({commit})")));
            }
        }
        Ok(None)
    }

    /// The other worktrees' clones of a submodule.
    fn same_clones(&self, name: &Path, own: &Path) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.folder.join("worktrees")).into_iter().flatten().flatten();
        let all = std::iter::once(self.folder.clone()).chain(linked.map(|it| it.path()));
        all.filter(|data| data != own).map(|data| data.join(name)).filter(|it| it.is_dir()).collect()
    }
}

/// Names the files that the setup command does not account for.
fn describe(root: &Path, files: Vec<(PathBuf, Kind)>) -> Option<String> {
    let (made, mut names) = (Made::load(root), Vec::new());
    for (file, kind) in files {
        if kind != Kind::Staged && made.covers(root, &file) {
            continue;
        }
        let is_repository = |it: &&Path| it.parent().is_some() && root.join(it).join(".git").is_dir();
        let name = match (kind, file.ancestors().filter(is_repository).last()) {
            (Kind::Untracked, Some(repository)) => format!("the repository {}", shown(repository)),
            (Kind::Overlooked, _) => format!("{}, whose changes Git was told to overlook", shown(&file)),
            _ => shown(&file),
        };
        if !names.contains(&name) {
            if names.len() == NAMED_FILES {
                names.push("and more".to_owned());
                break;
            }
            names.push(name);
        }
    }
    (!names.is_empty()).then(|| format!("uncommitted, untracked or ignored files ({})", names.join(", ")))
}

fn delete(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        // Some tools make the folders of their caches read-only.
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            folders
                .extend(entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()));
        }
        fs::remove_dir_all(folder)
    })
}
