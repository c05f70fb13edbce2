use hive_protocol::methods::{
    Branches, ChangedPath, Commits, DiffLayer, GitBranches, GitLog, GitStatus, PaneLaunch, RepositoryStatus,
    WhichWorkspace,
};
use hive_protocol::{Code, Error, Method};
use serde_json::Map;

use crate::base::fit::Room;
use crate::base::subprocess::Environment;
use crate::git::status::Change;
use crate::git::{Git, shown};
use crate::server::connection::Call;
use crate::server::daemon::Daemon;
use crate::server::methods::Serve;

const DEFAULT_COMMITS: u32 = 30;

pub fn folder_of(daemon: &Daemon, which: &WhichWorkspace) -> Result<String, Error> {
    let layout = daemon.layout.borrow();
    Ok(layout.workspaces[layout.select_workspace(which)?].cwd.clone())
}

pub fn git(call: &Call<'_>, which: &WhichWorkspace) -> Result<Git, Error> {
    Ok(Git::in_folder(folder_of(call.daemon, which)?, Code::GitError, call.git_environment(None)))
}

impl Call<'_> {
    /// An environment chooses the programs that Git runs, so it is the caller's only if that may run any.
    pub fn git_environment(&self, given: Option<Environment>) -> Environment {
        let may_run = self.token.as_ref().is_none_or(|token| {
            token.authorize(self.daemon, self.door, &PaneLaunch::CONTRACT, &mut Map::new()).is_ok()
        });
        if may_run { self.environment(given) } else { crate::own_environment() }
    }
}

impl Serve for GitStatus {
    async fn serve(self, call: &Call<'_>) -> Result<RepositoryStatus, Error> {
        let git = git(call, &self.which)?;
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

impl Serve for GitBranches {
    async fn serve(self, call: &Call<'_>) -> Result<Branches, Error> {
        let (branches, is_cut) = git(call, &self.which)?.branches().await?;
        let mut room = Room::of_frame();
        Ok(Branches { branches: room.keep(branches), truncated: is_cut || room.is_exceeded })
    }
}

impl Serve for GitLog {
    async fn serve(self, call: &Call<'_>) -> Result<Commits, Error> {
        let (commits, is_cut) = git(call, &self.which)?.commits(self.n.unwrap_or(DEFAULT_COMMITS)).await?;
        let mut room = Room::of_frame();
        Ok(Commits { commits: room.keep(commits), truncated: is_cut || room.is_exceeded })
    }
}
