use std::path::Path;

use hive_protocol::methods::{
    Done, WhichRepository, WhichWorkspace, WorkspaceClose, WorkspaceOpen, WorktreeCreate, WorktreeList,
    WorktreeOpen, WorktreePath, WorktreeRemove, WorktreeRow, Worktrees,
};
use hive_protocol::{Code, Error};

use super::Serve;
use super::git::folder_of;
use crate::connection::Call;
use crate::fit::Room;
use crate::git::{Git, shown};

const LONGEST_PATH: usize = 4096;

fn git(call: &Call<'_>, which: &WhichRepository) -> Result<Git, Error> {
    match &which.cwd {
        None => Ok(Git::in_folder(folder_of(call.daemon, &which.workspace)?, Code::GitError)),
        Some(cwd) if which.workspace == WhichWorkspace::default() => {
            Ok(Git::in_folder(absolute(cwd)?, Code::GitError))
        }
        Some(_) => Err(Code::InvalidRequest.error("give a workspace or `cwd`, not both")),
    }
}

fn absolute(path: &str) -> Result<&Path, Error> {
    if path.len() > LONGEST_PATH {
        return Err(Code::InvalidRequest.error(format!("a path has up to {LONGEST_PATH} bytes")));
    }
    let checked = Some(Path::new(path)).filter(|path| path.is_absolute());
    checked.ok_or_else(|| Code::InvalidRequest.error(format!("{path:?} is not an absolute path")))
}

impl Serve for WorktreeList {
    async fn serve(self, call: &Call<'_>) -> Result<Worktrees, Error> {
        let all = git(call, &self.which)?.worktrees().await?.into_iter();
        let rows = all.map(|it| WorktreeRow {
            path: shown(&it.path),
            branch: it.branch,
            head: it.head,
            main: it.is_main,
        });
        let mut room = Room::of_frame();
        Ok(Worktrees { worktrees: room.keep(rows), truncated: room.is_exceeded })
    }
}

impl Serve for WorktreeCreate {
    async fn serve(self, call: &Call<'_>) -> Result<WorktreePath, Error> {
        let git = git(call, &self.which)?;
        let (folder, created) = git.worktree_for(&self.branch, &call.daemon.places.paths.state).await?;
        let path = shown(&folder);
        if self.open.unwrap_or(true) {
            WorkspaceOpen { path: path.clone(), focus: None }.serve(call).await?;
        }
        Ok(WorktreePath { path, created })
    }
}

impl Serve for WorktreeOpen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let folder = absolute(&self.path)?;
        Git::in_folder(folder, Code::GitError).worktree_at(folder).await?;
        WorkspaceOpen { path: self.path, focus: None }.serve(call).await.map(|_| Done {})
    }
}

impl Serve for WorktreeRemove {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let folder = absolute(&self.path)?;
        let git =
            if folder.exists() { Git::in_folder(folder, Code::GitError) } else { git(call, &self.which)? };
        // Its panes are closed last, so that a refusal costs nothing.
        let removed = git.remove_worktree(folder, self.force).await?;
        let inside = || {
            let layout = call.daemon.layout.borrow();
            let inside = layout.workspaces.iter().filter(|it| Path::new(&it.cwd).starts_with(&removed));
            inside.map(|it| it.id.clone()).collect::<Vec<_>>()
        };
        for id in inside() {
            let which = WhichWorkspace { workspace: None, workspace_id: Some(id) };
            match (WorkspaceClose { which }).serve(call).await {
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(Done {})
    }
}
