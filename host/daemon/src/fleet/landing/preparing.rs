//! Getting a branch ready for its gate: what is left is committed, and the base is merged in.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use hive_protocol::methods::DiffLayer;
use hive_protocol::{Code, Error};

use super::{Candidate, Landing, Manner, unavailable};
use crate::base::off_the_loop;
use crate::git::merge::Merged;
use crate::git::status::Change;
use crate::git::{location, named, path, shown, text};

const COMMIT: &str = r#""$@" commit --quiet --no-status -m "$HIVE_MESSAGE""#;

/// The merge is made without a checkout, so that the base is its first parent. This gives it its hooks.
const SEAL: &str = r#"
"$@" hook run --ignore-missing pre-merge-commit && "$@" commit --quiet --no-status --amend --no-edit --allow-empty && exit
"$@" reset --quiet --keep "$HIVE_TIP" || "$@" reset --quiet --soft "$HIVE_TIP"
exit 1"#;

/// The branch ends where it began, and `ORIG_HEAD` at the new commit.
const SQUASH: &str = r#"
"$@" reset --quiet --soft "$HIVE_BASE" || exit
"$@" commit --quiet --no-status -m "$HIVE_MESSAGE"; code=$?
"$@" reset --quiet --soft "$HIVE_TIP" && exit $code"#;

impl Landing<'_> {
    /// Files that are new count only at first. Later ones are the gate's.
    pub(super) async fn prepare(&self, is_first: bool) -> Result<Candidate, Error> {
        let base = self.base().await?;
        self.commit_what_is_left(is_first).await?;
        self.check_for_markers(&base).await?;
        self.merge_in(&base).await?;
        let head = self.head().await?;
        let has_news = self.git.tree_of(&head).await? != self.git.tree_of(&base).await?;
        let result = match self.order.manner {
            Manner::MergeCommit => head.clone(),
            _ if !has_news => {
                return Err(unavailable(&format!("{} has nothing that {} lacks", self.branch, self.into)));
            }
            Manner::Plain => head.clone(),
            Manner::Squash => {
                let values =
                    [("HIVE_BASE", &*base), ("HIVE_TIP", &head), ("HIVE_MESSAGE", &self.order.message)];
                self.with_hooks(SQUASH, values).await?;
                self.git.word(["rev-parse", "--verify", "ORIG_HEAD"]).await?
            }
        };
        Ok(self.candidate(base, head, result))
    }

    async fn head(&self) -> Result<String, Error> {
        self.git.commit("HEAD").await?.ok_or_else(|| unavailable(&format!("{} has no commit", self.branch)))
    }

    pub(super) async fn left_over(&self, with_new: bool) -> Result<Vec<Change>, Error> {
        let mut left = self.git.uncommitted().await?;
        // A submodule that lags behind the last commit, as after a merge, is nobody's work.
        left.retain(|it| {
            (with_new || it.layer != DiffLayer::Untracked)
                && !(it.is_submodule && it.layer == DiffLayer::Worktree)
        });
        Ok(left)
    }

    async fn commit_what_is_left(&self, with_new: bool) -> Result<(), Error> {
        let (git, folder) = (&self.git, &self.order.folder);
        let (operation, left) = tokio::try_join!(git.operation_under_way(), self.left_over(with_new))?;
        let is_merging = git.commit("MERGE_HEAD").await?.is_some();
        if let Some(operation) = operation.filter(|_| !is_merging) {
            return Err(unavailable(&format!("{folder} is in the middle of {operation}")));
        }
        self.check_resolved(
            left.iter().filter(|it| it.layer == DiffLayer::Conflict).map(|it| shown(&it.path)).collect(),
        )?;
        for name in git.declared_submodules().await? {
            if git.is_submodule_dirty(&name, 0).await? {
                return Err(unavailable(&format!("the submodule {} has uncommitted changes", shown(&name))));
            }
        }
        let files =
            left.iter().filter(|it| it.layer != DiffLayer::Staged).map(|it| it.path.as_os_str().as_bytes());
        if let Some(nested) = files.clone().find(|name| name.ends_with(b"/")) {
            let name = text(nested);
            return Err(unavailable(&format!(
                "{name} is a repository of its own; ignore it, or make it a submodule"
            )));
        }
        if left.is_empty() && !is_merging {
            return Ok(());
        }
        let names: Vec<u8> = files.flat_map(|name| [name, b"\0"].concat()).collect();
        git.feed(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &names).await?;
        if is_merging {
            let message = format!("Merge branch '{}' into {}", self.source, self.branch);
            return self.with_hooks(COMMIT, [("HIVE_MESSAGE", &*message)]).await;
        }
        match git.run(["diff-index", "--cached", "--name-only", "HEAD", "--"]).await?.bytes.is_empty() {
            true => Ok(()),
            false => self.with_hooks(COMMIT, [("HIVE_MESSAGE", &*self.order.message)]).await,
        }
    }

    /// Git lets a conflict be called resolved with its markers still there.
    async fn check_for_markers(&self, base: &str) -> Result<(), Error> {
        let (marker, root) = (format!(">>>>>>> {}", self.source), self.git.folder.clone());
        let pickaxe = format!("-S{marker}");
        let listed =
            self.git.run(["diff-tree", "-r", "--name-only", "-z", &pickaxe, base, "HEAD", "--"]).await?;
        let has_marker = move |name: &PathBuf| {
            location::read(&root.join(name)).is_some_and(|it| text(&it).lines().any(|line| line == marker))
        };
        let names: Vec<_> = listed.fields().map(path).collect();
        let open =
            off_the_loop(move || names.into_iter().filter(has_marker).map(|it| shown(&it)).collect()).await?;
        self.check_resolved(open)
    }

    fn check_resolved(&self, open: Vec<String>) -> Result<(), Error> {
        if open.is_empty() {
            return Ok(());
        }
        let what = format!("the conflicts in {} are not resolved", named(&open));
        let task =
            "Resolve them, keeping what both sides meant and none of Git's markers, and `git add` the files.";
        Err(self.for_the_agent(Code::MergeConflict, &what, task).with("files", open))
    }

    async fn merge_in(&self, base: &str) -> Result<(), Error> {
        let (git, tip, Landing { branch, source: into, .. }) = (&self.git, self.head().await?, self);
        if git.is_ancestor(&tip, base).await? {
            return if tip == base { Ok(()) } else { git.forward(&self.job(), branch, base).await };
        }
        let parents = git.lines(["rev-parse", &format!("{tip}^@")]).await?;
        let is_merge_into_base = parents.len() > 1 && parents[0] == base;
        if git.is_ancestor(base, &tip).await?
            && (self.order.manner != Manner::MergeCommit || is_merge_into_base)
        {
            return Ok(());
        }
        let tree = match git.merge(base, &tip).await? {
            Merged::Tree(tree) => tree,
            Merged::Conflicts(files) => {
                let what = format!("{branch} conflicts with {into} in {}", named(&files));
                let merge = shlex::try_join(["git", "merge", into]).unwrap_or_default();
                let task = format!(
                    "Run `{merge}`, resolve the conflicts, keeping what both sides meant, and commit."
                );
                return Err(self.for_the_agent(Code::MergeConflict, &what, &task).with("files", files));
            }
        };
        let (parents, message) = match self.order.is_proposal || self.order.manner == Manner::Squash {
            true => ([&*tip, base], format!("Merge branch '{into}' into {branch}")),
            false => {
                ([base, &*tip], format!("Merge branch '{branch}' into {into}\n\n{}", self.order.message))
            }
        };
        let draft = git.commit_tree(&tree, parents, &message).await?;
        git.forward(&self.job(), branch, &draft).await?;
        self.with_hooks(SEAL, [("HIVE_TIP", &*tip)]).await
    }
}
