use std::path::{Path, PathBuf};

use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use crate::base::invalid;
use crate::fleet::Caller;
use crate::fleet::worktrees::{Site, remove_worktree, vacate};
use crate::git::{Git, shown};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

const LONGEST_PATH: usize = 4096;

fn git(call: &Call<'_>, which: &WhichRepository) -> Result<Git, Error> {
    Ok(git_in(call, which, folder(call, which)?))
}

fn git_in(call: &Call<'_>, which: &WhichRepository, folder: impl Into<PathBuf>) -> Git {
    Git::in_folder(folder, Code::GitError, call.git_environment(which.env.clone()))
}

fn folder(call: &Call<'_>, which: &WhichRepository) -> Result<String, Error> {
    match &which.cwd {
        None => call.fleet.folder_of(&which.workspace),
        Some(cwd) if which.workspace == WhichWorkspace::default() => absolute(cwd).map(|_| cwd.clone()),
        Some(_) => Err(invalid("give a workspace or `cwd`, not both")),
    }
}

fn absolute(path: &str) -> Result<&Path, Error> {
    if path.len() > LONGEST_PATH {
        return Err(invalid(format!("a path has up to {LONGEST_PATH} bytes")));
    }
    let checked = Some(Path::new(path)).filter(|path| path.is_absolute());
    checked.ok_or_else(|| invalid(format!("{path:?} is not an absolute path")))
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
        Ok(Worktrees { worktrees: rows.collect(), truncated: false })
    }
}

impl Serve for WorktreeCreate {
    async fn serve(self, call: &Call<'_>) -> Result<WorktreePath, Error> {
        let (cwd, env) = (folder(call, &self.which)?, Some(call.git_environment(self.which.env)));
        let wanted = OwnWorktree { branch: self.branch, base: self.base, setup: None };
        let site = Site::enter(call.fleet, Origin { cwd, env, ..Origin::default() }, Some(&wanted)).await?;
        let path = site.origin.cwd.clone();
        if self.open.unwrap_or(true) {
            site.or_undo(WorkspaceOpen { path: path.clone(), focus: None }.serve(call).await).await?;
        }
        Ok(WorktreePath { path, created: site.is_new() })
    }
}

impl Serve for WorktreeOpen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let folder = absolute(&self.path)?;
        git_in(call, &WhichRepository::default(), folder).worktree_at(folder).await?;
        WorkspaceOpen { path: self.path, focus: None }.serve(call).await.map(|_| Done {})
    }
}

impl Serve for WorktreeRemove {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let folder = absolute(&self.path)?;
        let git = if folder.exists() { git_in(call, &self.which, folder) } else { git(call, &self.which)? };
        if let Some(pane) = self.closing.as_ref().filter(|_| !self.force) {
            vacate(&git, folder, &call.fleet.find(pane)?).await?;
        }
        // Its workspace is closed last, so that a refusal costs nothing.
        let removed = remove_worktree(call.fleet, &git, folder, self.force).await?;
        let inside = || {
            let layout = call.fleet.layout();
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
