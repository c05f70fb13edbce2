//! The branch that another started from and lands on, and the work that was done since.

use hive_protocol::Error;

use super::Git;
use super::location::Location;
use super::snapshot::{Reach, Snapshot, Taken};
use super::worktree::Start;

pub struct Work {
    pub base: Option<String>,
    /// A commit, or the empty tree.
    pub from: String,
    pub now: Taken,
}

/// In the repository's config, so that it is renamed and deleted with its branch, and no confined agent can change it.
fn base_setting(branch: &str) -> String {
    format!("branch.{branch}.hive-base")
}

impl Git {
    pub async fn tip(&self, branch: &str) -> Result<Option<String>, Error> {
        self.commit(&format!("refs/heads/{branch}")).await
    }

    /// For a branch that was just made. Where that fails, [`Git::base_of`] has its fallbacks.
    pub(super) async fn note_base(&self, shared: &Git, branch: &str, start: Start<'_>) {
        let (git, name) = match start {
            Start::Main => (shared, "HEAD"),
            Start::Otherwise(_) => (self, "HEAD"),
            Start::Base(name) => (self, name),
        };
        let full = git.word(["rev-parse", "--symbolic-full-name", name]).await.unwrap_or_default();
        let of_remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        if let Some(base) = full.strip_prefix("refs/heads/").or_else(of_remote) {
            let _ = shared.run(["config", "--", &base_setting(branch), base]).await;
        }
    }

    /// What hive made the branch from, or else the main worktree's branch, or else the repository's usual one. None
    /// for that one itself.
    pub async fn base_of(&self, branch: Option<&str>) -> Result<Option<String>, Error> {
        let shared = self.shared().await?;
        let noted = match branch {
            Some(branch) => shared.setting(&base_setting(branch)).await?,
            None => None,
        };
        let checked_out = shared.current_branch().await?;
        for base in [noted, checked_out].into_iter().flatten().filter(|it| Some(&**it) != branch) {
            if shared.tip(&base).await?.is_some() {
                return Ok(Some(base));
            }
        }
        let remote = ["for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD"];
        let usual = [shared.lines(remote).await?.pop(), shared.setting("init.defaultBranch").await?];
        for base in usual.into_iter().flatten().chain(["main", "master"].map(String::from)) {
            if shared.tip(&base).await?.is_some() {
                return Ok(Some(base).filter(|it| Some(&**it) != branch));
            }
        }
        Ok(None)
    }

    /// What a merge or a rebase has brought in from the base between two snapshots, of which `now` was just taken: the
    /// base as far as the branch had it before, and as far as it has it now.
    pub async fn arrivals(&self, before: &Snapshot, now: &Snapshot) -> Option<[Snapshot; 2]> {
        let is_merging = Location::at(&self.folder)?.git_dir.join("MERGE_HEAD").exists();
        let (old, new) =
            (before.head.as_deref()?, if is_merging { "MERGE_HEAD" } else { now.head.as_deref()? });
        if old == new {
            return None;
        }
        let base = self.base_of(self.current_branch().await.ok()?.as_deref()).await.ok()??;
        let base = format!("refs/heads/{base}");
        let (had, has) =
            tokio::try_join!(self.word(["merge-base", old, &base]), self.word(["merge-base", new, &base]))
                .ok()?;
        if self.is_ancestor(&has, &had).await.ok()? {
            return None;
        }
        tokio::try_join!(self.as_committed(&had), self.as_committed(&has)).ok().map(Into::into)
    }

    /// For the top of a worktree. Without a base, the work counts from the commit `began`.
    pub async fn work(&self, began: Option<&str>) -> Result<Work, Error> {
        let (now, branch) = tokio::try_join!(self.snapshot(Reach::Work), self.current_branch())?;
        let base = self.base_of(branch.as_deref()).await?;
        let Some(head) = now.snapshot.head.clone() else {
            return Ok(Work { base, from: self.empty_tree().await?, now });
        };
        let other = base.as_ref().map(|base| format!("refs/heads/{base}")).or(began.map(str::to_owned));
        let from = self.word(["merge-base", &head, other.as_ref().unwrap_or(&head)]).await.unwrap_or(head);
        Ok(Work { base, from, now })
    }
}
