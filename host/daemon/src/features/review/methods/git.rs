use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use crate::base::Room;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};
use crate::git::status::Change;
use crate::git::{Git, shown};

const DEFAULT_COMMITS: u32 = 30;

pub fn git(fleet: &Rc<Fleet>, call: &impl Caller, which: &WhichWorkspace) -> Result<Git, Error> {
    Ok(Git::in_folder(fleet.folder_of(which)?, Code::GitError, call.git_environment(None)))
}

impl Handle<Fleet> for GitStatus {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<RepositoryStatus, Error> {
        let git = git(fleet, call, &self.which)?;
        let (status, (stashes, are_stashes_cut)) = tokio::try_join!(git.status(), git.stashes())?;
        let of = |layers: &'static [DiffLayer]| status.changes.iter().filter(|it| layers.contains(&it.layer));
        let row = |change: &Change| ChangedPath {
            code: change.letter.into(),
            path: shown(&change.path),
            old_path: change.old_path.as_deref().map(shown),
        };
        let mut room = Room::of_frame();
        Ok(RepositoryStatus {
            stashes: room.keep(stashes),
            staged: room.keep(of(&[DiffLayer::Staged]).map(row)),
            unstaged: room.keep(of(&[DiffLayer::Worktree, DiffLayer::Conflict]).map(row)),
            untracked: room.keep(of(&[DiffLayer::Untracked]).map(|change| shown(&change.path))),
            truncated: status.is_cut || are_stashes_cut || room.is_exceeded,
            branch: status.branch,
            upstream: status.upstream,
            ahead: status.ahead,
            behind: status.behind,
        })
    }
}

impl Handle<Fleet> for GitBranches {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<Branches, Error> {
        let (branches, is_cut) = git(fleet, call, &self.which)?.branches().await?;
        Ok(Branches { branches, truncated: is_cut })
    }
}

impl Handle<Fleet> for GitLog {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<Commits, Error> {
        let (commits, is_cut) =
            git(fleet, call, &self.which)?.commits(self.n.unwrap_or(DEFAULT_COMMITS)).await?;
        Ok(Commits { commits, truncated: is_cut })
    }
}
