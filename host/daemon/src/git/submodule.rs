//! Submodules, looked at without their own config.
//!
//! That config lies where an agent in the worktree can write, and Git would run the filters that it names. So Git
//! is never left to enter a submodule by itself.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use hive_protocol::Error;
use tempfile::TempDir;

use super::location::{self, Location};
use super::{Git, text};

/// Links can make submodules nest without end.
pub const DEEPEST: usize = 16;

/// How its files and objects are to be read. None of these names a program.
const KEPT_SETTINGS: [&str; 7] = [
    "core.autocrlf",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.symlinks",
    "extensions.objectformat",
];

/// What a reflog says when it only moved to a commit.
const MOVES: [&str; 5] = ["branch:", "checkout:", "clone:", "fetch", "reset:"];

/// A checked-out submodule, through stand-in Git data that has its index and objects.
pub struct Submodule {
    pub git: Git,
    pub git_dir: PathBuf,
    _stand_in: TempDir,
}

impl Git {
    /// None if nothing is checked out at `name`.
    pub async fn submodule(&self, name: &Path) -> Result<Option<Submodule>, Error> {
        let folder = self.folder.join(name);
        let found = Location::at(&folder).filter(|_| !folder.is_symlink());
        let Some(Location { git_dir, .. }) = found else { return Ok(None) };
        let clone = self.of_clone(&git_dir);
        let (head, config) = tokio::try_join!(
            clone.run(["rev-parse", "--verify", "HEAD"]),
            clone.run(["config", "--local", "--list", "-z"])
        )?;
        let mut settings = "[core]\nrepositoryformatversion = 1\n".to_owned();
        for field in config.fields().map(text) {
            if let Some((key, value)) = field.split_once('\n')
                && KEPT_SETTINGS.contains(&key)
                && value.chars().all(|it| it.is_ascii_alphanumeric())
                && let Some((section, name)) = key.split_once('.')
            {
                settings.push_str(&format!("[{section}]\n{name} = {value}\n"));
            }
        }
        let stand_in = stand_in(&git_dir, &head.bytes, &settings).map_err(|error| self.failure(error))?;
        let git = self.with_data(stand_in.path(), &folder);
        Ok(Some(Submodule { git, git_dir, _stand_in: stand_in }))
    }

    /// Whether the submodule at `name`, or one of its own, has changed or untracked files.
    pub async fn is_submodule_dirty(&self, name: &Path, depth: usize) -> Result<bool, Error> {
        let Some(submodule) = self.submodule(name).await?.filter(|_| depth < DEEPEST) else {
            return Ok(false);
        };
        if !submodule.git.own_status("normal").await?.changes.is_empty() {
            return Ok(true);
        }
        for inner in submodule.git.declared_submodules().await? {
            if Box::pin(submodule.git.is_submodule_dirty(&inner, depth + 1)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// For the top of a worktree.
    pub async fn declared_submodules(&self) -> Result<Vec<PathBuf>, Error> {
        if !self.folder.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        Ok(self.index().await?.into_iter().filter(|it| it.is_submodule).map(|it| it.path).collect())
    }

    /// A commit that was made in the clone at `git_dir`, and that neither its remotes nor the `others` have.
    pub async fn commit_only_in(&self, git_dir: &Path, others: &[PathBuf]) -> Result<Option<String>, Error> {
        let clone = self.of_clone(git_dir);
        let unpushed = clone.lines(["rev-list", "--all", "--not", "--remotes", "--"]).await?;
        if unpushed.is_empty() {
            return Ok(None);
        }
        let unpushed = BTreeSet::from_iter(unpushed);
        // A remote's tags, and a commit that was fetched by its id, can lie on none of its branches.
        let fetched = text(&location::read(&git_dir.join("FETCH_HEAD")).unwrap_or_default());
        let reflog = clone.lines(["log", "--walk-reflogs", "--all", "--format=%H %gs", "--"]).await?;
        let steps = reflog.iter().filter_map(|line| line.split_once(' '));
        let made: BTreeSet<_> =
            steps.filter(|(_, step)| !MOVES.iter().any(|it| step.starts_with(it))).map(|it| it.0).collect();
        let references = clone.lines(["show-ref", "--head", "--dereference"]).await?;
        let tips = || references.iter().filter_map(|line| line.split_once(' '));
        let is_tagged = |commit| tips().any(|(it, name)| it == commit && name.starts_with("refs/tags/"));
        let own = tips().map(|(commit, _)| commit).filter(|commit| {
            unpushed.contains(*commit)
                && (made.contains(commit) || !(fetched.contains(commit) || is_tagged(*commit)))
        });
        'tips: for commit in own {
            for other in others {
                if self.of_clone(other).is_ancestor(commit, "--all").await.unwrap_or(false) {
                    continue 'tips;
                }
            }
            return Ok(Some(commit.to_owned()));
        }
        Ok(None)
    }

    /// Only for reading references and commits, which runs no program.
    fn of_clone(&self, git_dir: &Path) -> Git {
        let mut git = self.with_data(git_dir, git_dir);
        // A partial clone would fetch what it lacks, by a command from its config.
        git.variables.extend([("GIT_ALLOW_PROTOCOL", "".into()), ("GIT_NO_LAZY_FETCH", "1".into())]);
        git
    }
}

fn stand_in(git_dir: &Path, head: &[u8], settings: &str) -> std::io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("HEAD"), head)?;
    fs::write(folder.path().join("config"), settings)?;
    fs::create_dir(folder.path().join("refs"))?;
    for entry in fs::read_dir(git_dir)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if ["index", "info", "objects"].contains(&name.as_str()) || name.starts_with("sharedindex.") {
            symlink(entry.path(), folder.path().join(name))?;
        }
    }
    Ok(folder)
}

/// The clones of submodules that Git keeps in a worktree's data, also of those that are not checked out.
pub fn clones_in(git_dir: &Path) -> Vec<PathBuf> {
    let (mut clones, mut folders) = (Vec::new(), vec![git_dir.join("modules")]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let found = entry.path();
            if found.join("HEAD").is_file() && found.join("objects").is_dir() && !found.is_symlink() {
                folders.extend(Some(found.join("modules")).filter(|it| !it.is_symlink()));
                clones.push(found);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(found);
            }
        }
    }
    clones
}
