//! Moving the base, and its checkout, to what has passed the gate.

use std::path::PathBuf;

use hive_protocol::Error;
use hive_protocol::methods::Landed;

use super::{Candidate, Landing, unavailable};
use crate::git::Git;
use crate::git::location::Location;
use crate::git::worktree::{Worktree, real};

impl Landing<'_> {
    pub(super) async fn advance(
        &self,
        Candidate { base, head, result, .. }: Candidate,
    ) -> Result<Landed, Error> {
        if result == base {
            return Ok(self.landed(result, None));
        }
        match self.checkout_of_base().await? {
            Some(checkout) => {
                let moved = checkout.forward(&self.job(), &self.into, &result).await;
                moved.map_err(|error| error.code.error(format!("nothing was landed: {error}")))?;
            }
            None => self.move_branch(&self.into, &base, &result).await?,
        }
        if head != result {
            // The branch keeps its commits, and what it does next counts from the squashed one.
            let (tree, message) = (
                self.git.tree_of(&head).await?,
                format!("Merge branch '{}' into {}", self.into, self.branch),
            );
            if let Ok(tie) = self.git.commit_tree(&tree, [&head, &result], &message).await {
                let _ = self.move_branch(&self.branch, &head, &tie).await;
            }
        }
        Ok(self.landed(result, None))
    }

    async fn checkout_of_base(&self) -> Result<Option<Git>, Error> {
        let worktrees = self.git.worktrees().await?;
        let is_on_base = |it: &&Worktree| it.branch.as_ref() == Some(&self.into) && it.path.exists();
        let Some(listed) = worktrees.iter().find(is_on_base).map(|it| real(&it.path)) else {
            return Ok(None);
        };
        if Location::at(&listed).is_some() {
            return Ok(Some(self.git.in_other(&listed)));
        }
        // Where a checkout's Git data lies apart, as a submodule's does, Git lists that in its place.
        let named = self.git.shared().await?.setting("core.worktree").await?.map(|it| listed.join(it));
        let known = [self.order.project.as_ref(), self.git.environment().get("PWD")].into_iter().flatten();
        let mut found =
            named.into_iter().chain(known.map(PathBuf::from)).filter_map(|it| Location::around(&real(&it)));
        match found.find(|it| real(&it.git_dir) == listed) {
            Some(location) => Ok(Some(self.git.in_other(&location.root))),
            None => Err(unavailable(&format!(
                "Git does not say where {} is checked out; land it from there",
                self.into
            ))),
        }
    }

    async fn move_branch(&self, branch: &str, from: &str, to: &str) -> Result<(), Error> {
        let (name, why) = (format!("refs/heads/{branch}"), format!("hive: land {}", self.branch));
        self.git.run(["update-ref", "-m", &why, &name, to, from]).await.map(drop)
    }
}
