//! What follows the agent's work: its gate or its landing, and the news of how that went.

use hive_core::plain;
use hive_protocol::methods::{NotificationKind, TaskStatus};
use hive_protocol::{Code, Error};

use super::{Driver, LONGEST_REASON, Setback, Stage};
use crate::base::Environment;
use crate::features::tasks::{Run, change, finish, is_under_way, merge};
use crate::fleet::landing;
use crate::fleet::worktrees::{remove_worktree, vacate};
use crate::git::Git;
use crate::pane::{Host, News};

impl Driver {
    pub(super) async fn judge(&self, env: Environment) -> Result<(), Setback> {
        let task = self.at_rest().await?;
        finish(&self.board, &task.id, Some(env))?;
        let task = self.board.until_gated(&task.id).await?;
        match task.outputs.last().filter(|_| !task.status.is_finished()) {
            Some(output) => Err(Setback::Final(None, output.clone())),
            None => Ok(()),
        }
    }

    pub(super) async fn land(&self, run: &Run, env: Environment) -> Result<(), Setback> {
        let task = self.at_rest().await?;
        if task.status != TaskStatus::Merged {
            if let Some(pane) = self.pane() {
                // A person may have gone on with it.
                let _ = pane.until(None, |state| (!state.is_busy()).then_some(())).await;
            }
            merge::land(&self.board, &task.id, env.clone()).await?;
        }
        if let Some(folder) = task.worktree.filter(|_| run.terms.removes_worktrees)
            && let Err(error) = self.remove_worktree(&Git::in_folder(&folder, Code::GitError, env)).await
        {
            change(&self.board, &task.id, |task| task.notes.push(error.message))?;
        }
        Ok(())
    }

    async fn remove_worktree(&self, git: &Git) -> Result<(), Error> {
        if let Some(pane) = self.pane() {
            vacate(git, &git.folder, &pane).await?;
        }
        remove_worktree(&self.board.fleet, git, &git.folder, false).await.map(drop)
    }

    pub(super) async fn conclude(mut self, setback: Option<Setback>) {
        let (board, id) = (self.board.clone(), self.errand.task.clone());
        let left = setback.map(|setback| match setback {
            Setback::Mendable { why, .. } => (None, why),
            Setback::Final(status, why) => (status, why),
        });
        let task = change(&board, &id, |task| {
            let Some((status, why)) = &left else { return task.waits_for = None };
            task.status =
                status.unwrap_or(if is_under_way(task) { TaskStatus::Blocked } else { task.status });
            task.waits_for = Some(plain::line(why, LONGEST_REASON));
        });
        (self.errand.stage, self.errand.has_passed) = (Stage::Over, left.is_none());
        if task.is_ok() {
            board.errands.note(&self.errand);
        }
        landing::forget(&board.fleet, &merge::key(&id));
        board.note_change();
        let (Ok(task), Some(pane)) = (task, self.pane()) else { return };
        let (kind, what) = match (&task.waits_for, task.status) {
            (Some(_), _) => (NotificationKind::Blocked, "needs you"),
            (None, TaskStatus::Merged) => (NotificationKind::Done, "landed"),
            (None, _) => (NotificationKind::Done, "finished"),
        };
        let detail = Some(format!("Task {id}: {}", task.waits_for.unwrap_or(task.title)));
        let summary = pane.state().summary();
        board.fleet.notice(&News { kind, what, detail, summary });
        // A night's idle agents would fill the memory. Its session can be resumed.
        if task.status == TaskStatus::Merged && pane.state().running().is_some() && !pane.is_needed() {
            pane.close().await;
        }
    }
}
