//! Waiting until the agent has ended its work, and telling whether it ended well.

use std::rc::Rc;

use hive_core::Outcome;
use hive_core::going_on::{self, RUN_CUT_OFF};
use hive_protocol::methods::{AgentStatus, Task, TaskStatus};
use hive_protocol::{Code, PaneId};

use super::{Driver, Setback};
use crate::base::{Environment, after_millis, now};
use crate::features::tasks::is_under_way;
use crate::git::Git;
use crate::pane::{Pane, PaneState, Wait};

impl Driver {
    pub(super) async fn await_work(&mut self) -> Result<(), Setback> {
        let board = self.board.clone();
        while let Some(task) = Some(self.task()?).filter(|task| task.access.is_none() && is_in_work(task)) {
            let Some(pane) = task.assignee.and_then(|id| board.fleet.pane(PaneId(id))) else { break };
            if self.errand.pane.replace(pane.id) != Some(pane.id) {
                self.errand.terminal = None;
            }
            let has_moved_on = || {
                self.task().ok().is_none_or(|now| !is_in_work(&now) || now.assignee != task.assignee)
                    || board.fleet.pane(pane.id).is_none_or(|listed| !Rc::ptr_eq(&listed, &pane))
            };
            tokio::select! {
                biased;
                () = board.until(has_moved_on) => {}
                Some(ended) = self.await_turn(&pane) => {
                    self.errand.ended = ended.is_ok().then(now);
                    return ended;
                }
            }
        }
        board.until(|| self.task().ok().is_none_or(|task| !is_under_way(&task))).await;
        let (task, pane) = (self.task()?, self.pane());
        if let Some(pane) = pane.as_ref().filter(|_| task.access.is_some() && is_in_work(&task)) {
            // It may have called its own task done.
            let _ = pane.until(None, PaneState::exit).await;
        }
        let was_lost =
            pane.and_then(|pane| pane.state().exit()).is_some_and(|it| it.code.or(it.signal).is_none());
        let why = task.notes.last().cloned().unwrap_or_else(|| "its worker has left it".to_owned());
        match task.status {
            TaskStatus::Failed if was_lost => Err(cut_off()),
            TaskStatus::Queued => Err(Setback::Final(Some(TaskStatus::Failed), why)),
            TaskStatus::Failed | TaskStatus::Blocked => Err(Setback::Final(None, why)),
            _ => {
                self.errand.ended = Some(now());
                Ok(())
            }
        }
    }

    /// An agent that declines, or only asks back, ends as well as any, and a gate passes on what was there before.
    pub(super) async fn check_has_changes(&self, env: Environment) -> Result<(), Setback> {
        let task = self.task()?;
        let Some(folder) = task.worktree.filter(|_| !task.status.is_finished()) else { return Ok(()) };
        let git = Git::in_folder(folder, Code::GitError, env);
        match git.work(None).await {
            Ok(work)
                if git.differences(&work.from, &work.now.commit).await?.is_empty()
                    && work.now.snapshot.skipped.is_empty() =>
            {
                let why = format!("its agent changed nothing; `hive task done {}` accepts that", task.id);
                Err(Setback::Final(Some(TaskStatus::Failed), why))
            }
            _ => Ok(()),
        }
    }

    /// For an interactive agent. None if its pane ended, which the board hears of.
    async fn await_turn(&self, pane: &Pane) -> Option<Result<(), Setback>> {
        loop {
            let (statuses, deadline) = (&[AgentStatus::Idle, AgentStatus::Blocked], after_millis(u64::MAX));
            match pane
                .await_status(Wait {
                    statuses,
                    deadline,
                    takes_done_for_idle: &|| true,
                    through_reset: true,
                    turn: None,
                })
                .await
            {
                Err(error) if error.code == Code::UnsupportedCapability => {
                    return Some(Err(Setback::Final(Some(TaskStatus::Blocked), error.message)));
                }
                ended => ended.ok()?,
            };
            let Some(question) = pane.state().question() else { break };
            self.show_wait(Some(format!("its agent asks: {}", question.text)));
            pane.until(None, |state| (state.question().as_ref() != Some(&question)).then_some(()))
                .await
                .ok()?;
            self.show_wait(None);
        }
        pane.until(None, |state| (!state.is_ending_in_doubt()).then_some(())).await.ok()?;
        let state = pane.state();
        let undelivered = state.prompts().latest().and_then(|prompt| prompt.result.clone()?.err());
        let trouble = state.trouble();
        Some(match (state.last_ending().map(|end| end.outcome), undelivered, trouble.cause) {
            _ if self.errand.terminal.as_ref().is_some_and(|it| *it != state.record().terminal_id) => {
                Err(cut_off())
            }
            (_, _, Some(cause)) => {
                let why = format!("the worker failed: {}", cause.with_detail(trouble.detail.as_deref()));
                Err(Setback::Final(Some(TaskStatus::Failed), why))
            }
            (_, Some(error), _) => Err(Setback::Final(Some(TaskStatus::Failed), error.message)),
            (Some(Outcome::Interrupted), ..) => {
                Err(Setback::Final(Some(TaskStatus::Blocked), "its turn was interrupted".to_owned()))
            }
            _ => Ok(()),
        })
    }
}

/// Its agent may call it done, or run its gate, before its turn has ended.
fn is_in_work(task: &Task) -> bool {
    is_under_way(task) || matches!(task.status, TaskStatus::Review | TaskStatus::Done)
}

fn cut_off() -> Setback {
    let why = "its worker was cut off, as by a reboot".to_owned();
    Setback::Mendable { why, follow_up: going_on::continuation(RUN_CUT_OFF, None) }
}
