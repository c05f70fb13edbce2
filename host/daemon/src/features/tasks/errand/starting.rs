//! Giving the task, or what stopped its landing, to its agent.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{Task, TaskStart, TaskStatus};
use hive_protocol::{Code, Error, PaneId};

use super::{Driver, Setback, prompt_of};
use crate::base::Environment;
use crate::features::tasks::start::{Brief, start};
use crate::features::tasks::{Run, assign, change, leases};
use crate::fleet::Unattended;
use crate::pane::{Offer, Pane, Policy};

impl Driver {
    pub(super) async fn start(&mut self, run: &Run, env: Environment) -> Result<(), Setback> {
        let (board, task, key) = (&self.board, self.at_rest().await?, self.errand.key());
        let launched = board.fleet.pane_launched_as(&key).filter(|_| task.status != TaskStatus::Queued);
        let listener = self.pane().filter(|pane| task.access.is_none() && pane.state().running().is_some());
        let pane = match (launched, listener) {
            (Some(pane), _) => pane,
            (None, Some(pane)) => {
                let text = self.errand.follow_up.clone().unwrap_or_else(|| prompt_of(board, &task));
                pane.submit(Offer { key: Some(key), policy: Policy::First, ..Offer::of(text) }).await?;
                assign(board, &pane, &task.id, |task| task.status = TaskStatus::Running)?;
                pane
            }
            (None, None) => {
                let pane = self.open_worker(run, &task, env).await;
                let pane = pane.map_err(|error| Setback::Final(Some(TaskStatus::Failed), error.message))?;
                if let Some(earlier) =
                    self.pane().filter(|it| it.id != pane.id && it.state().exit().is_some())
                {
                    earlier.close().await;
                }
                pane
            }
        };
        (self.errand.pane, self.errand.terminal) =
            (Some(pane.id), Some(pane.state().record().terminal_id.clone()));
        Ok(())
    }

    async fn open_worker(&self, run: &Run, task: &Task, env: Environment) -> Result<Rc<Pane>, Error> {
        let (board, id) = (&self.board, &task.id);
        leases::release(board, |lease| lease.task == *id);
        change(board, id, |task| {
            (task.status, task.assignee) = (TaskStatus::Queued, None);
            task.cwd.get_or_insert_with(|| run.folder.clone());
        })?;
        loop {
            let (id, agent, access, env) =
                (id.clone(), Some(self.errand.agent.clone()), run.terms.access, Some(env.clone()));
            let request = TaskStart { id, mode: None, agent, branch: None, workspace_id: None, access, env };
            let (prompt, key) = (Some(prompt_of(board, task)), Some(self.errand.key()));
            match start(
                board,
                &Unattended,
                request,
                Brief { parent: run.parent, prompt, key, into: run.into.clone() },
            )
            .await
            {
                Err(error) if error.code == Code::RateLimited => {
                    let wait = error.details.get("retry_after_ms").and_then(|it| it.as_u64());
                    tokio::time::sleep(Duration::from_millis(wait.unwrap_or(1000))).await;
                }
                started => return board.fleet.find(&PaneId(started?.assignee.unwrap_or_default()).into()),
            }
        }
    }
}
