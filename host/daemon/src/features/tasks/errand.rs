//! One task in a run: to its agent, through its landing, and back to the agent while that can mend what stopped it.
//!
//! Each stage is stored before it begins and can be repeated, so the next daemon goes on from there.

use std::rc::Rc;
use std::time::Duration;

use hive_core::going_on::{self, RUN_CUT_OFF};
use hive_core::{Millis, Outcome, plain};
use hive_protocol::methods::{AgentStatus, NotificationKind, Task, TaskStart, TaskStatus};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

use super::start::{Brief, start};
use super::{Board, Run, assign, change, finish, is_under_way, leases, merge};
use crate::base::{Environment, after_millis, now, random, record};
use crate::fleet::worktrees::{remove_worktree, vacate};
use crate::fleet::{Unattended, landing};
use crate::git::Git;
use crate::pane::{Host, News, Offer, Pane, PaneState, Policy, Wait};

const LONGEST_REASON: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub struct Errand {
    pub(super) task: String,
    pub(super) run: String,
    pub(super) agent: String,
    /// Makes the keys of its launches and prompts its own.
    salt: String,
    stage: Stage,
    /// How often it has gone back to its agent, and with what words last.
    returns: u32,
    follow_up: Option<String>,
    /// Its last worker, and that one's terminal.
    pub(super) pane: Option<PaneId>,
    terminal: Option<String>,
    pub(super) began: Millis,
    /// When its agent last ended its work.
    pub(super) ended: Option<Millis>,
    /// It is over, and nothing stood in its way.
    pub(super) has_passed: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Starting,
    Working,
    Landing,
    Over,
}

/// What keeps a task from its next stage.
enum Setback {
    /// With a prompt for the agent, which may be able to mend it.
    Mendable { why: String, follow_up: String },
    /// With the status that it is left in, unless it keeps its own.
    Final(Option<TaskStatus>, String),
}

record!(Errand, "errand", |it| it.task);

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        match error.follow_up() {
            Some(follow_up) => Setback::Mendable { follow_up: follow_up.to_owned(), why: error.message },
            None => Setback::Final(None, error.message),
        }
    }
}

impl Errand {
    pub(super) fn new(board: &Board, run: &Run, task: &Task) -> Errand {
        let (earlier, agents) = (board.errands.get(&task.id).ok(), &run.terms.agents);
        let taken = board.errands.rows().iter().filter(|it| it.run == run.id).count();
        let agent = earlier.as_ref().map(|it| &it.agent).filter(|agent| agents.contains(agent));
        let has_work = task.branch.is_some() && matches!(task.status, TaskStatus::Review | TaskStatus::Done)
            || earlier.as_ref().is_some_and(|it| it.ended.is_some() && task.status == TaskStatus::Blocked);
        Errand {
            task: task.id.clone(),
            run: run.id.clone(),
            agent: agent.unwrap_or(&agents[taken % agents.len()]).clone(),
            salt: random::hex(),
            stage: if has_work { Stage::Landing } else { Stage::Starting },
            returns: 0,
            follow_up: None,
            pane: task.assignee.map(PaneId).or(earlier.as_ref().and_then(|it| it.pane)),
            terminal: None,
            began: now(),
            ended: has_work.then(now),
            has_passed: false,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    fn key(&self) -> String {
        format!("hive-task-{}-{}", self.salt, self.returns)
    }
}

/// What a worker that knows nothing of the task is told.
pub fn prompt_of(board: &Board, task: &Task) -> String {
    let request = task.prompt.as_ref().unwrap_or(&task.title);
    match board.errands.get(&task.id).ok().filter(|it| !it.is_over()).and_then(|it| it.follow_up) {
        Some(follow_up) => {
            format!("[hive] Work on this request has begun in your folder:\n\n{request}\n\n{follow_up}")
        }
        None => request.clone(),
    }
}

pub async fn drive(board: Rc<Board>, errand: Errand) {
    let mut driver = Driver { board, errand };
    let setback = loop {
        let Ok(run) = driver.board.runs.get(&driver.errand.run) else { break None };
        let env = driver.variables(&run).await;
        let next = match driver.errand.stage {
            Stage::Starting => driver.start(&run, env).await.map(|()| Stage::Working),
            Stage::Working => driver.await_work().await.map(|()| Stage::Landing),
            Stage::Landing if run.is_race => break driver.judge(env).await.err(),
            Stage::Landing => driver.land(&run, env).await.map(|()| Stage::Over),
            Stage::Over => break None,
        };
        let errand = &mut driver.errand;
        match next {
            Ok(Stage::Over) => break None,
            Ok(stage) => errand.stage = stage,
            Err(Setback::Mendable { follow_up, .. }) if errand.returns < run.terms.retries => {
                (errand.stage, errand.follow_up, errand.ended) = (Stage::Starting, Some(follow_up), None);
                errand.returns += 1;
            }
            Err(setback) => break Some(setback),
        }
        if let Err(error) = driver.store() {
            break Some(error.into());
        }
    };
    driver.conclude(setback).await;
}

struct Driver {
    board: Rc<Board>,
    errand: Errand,
}

impl Driver {
    fn task(&self) -> Result<Task, Error> {
        self.board.tasks.get(&self.errand.task)
    }

    fn pane(&self) -> Option<Rc<Pane>> {
        self.board.fleet.pane(self.errand.pane?)
    }

    fn store(&self) -> Result<(), Error> {
        self.task()?;
        self.board.errands.put(&self.errand)?;
        if self.errand.stage != Stage::Landing {
            landing::forget(&self.board.fleet, &merge::key(&self.errand.task));
        }
        Ok(())
    }

    fn show_wait(&self, why: Option<String>) {
        let why = why.map(|why| plain::line(&why, LONGEST_REASON));
        if self.task().is_ok_and(|task| task.waits_for != why) {
            let _ = change(&self.board, &self.errand.task, |task| task.waits_for = why);
        }
    }

    async fn variables(&self, run: &Run) -> Environment {
        let vault = &self.board.fleet.vault;
        self.show_wait(vault.open(&run.surroundings).err().map(|missing| missing.to_string()));
        let env = vault.until_open(&run.surroundings).await;
        self.show_wait(None);
        env
    }

    /// The task, once nothing else is being done with it.
    async fn at_rest(&self) -> Result<Task, Error> {
        self.board.until(|| !self.board.busy.borrow().contains_key(&self.errand.task)).await;
        self.task()
    }

    async fn start(&mut self, run: &Run, env: Environment) -> Result<(), Setback> {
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

    async fn await_work(&mut self) -> Result<(), Setback> {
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

    async fn judge(&self, env: Environment) -> Result<(), Setback> {
        let task = self.at_rest().await?;
        finish(&self.board, &task.id, Some(env))?;
        let task = self.board.until_gated(&task.id).await?;
        match task.outputs.last().filter(|_| !task.status.is_finished()) {
            Some(output) => Err(Setback::Final(None, output.clone())),
            None => Ok(()),
        }
    }

    async fn land(&self, run: &Run, env: Environment) -> Result<(), Setback> {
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

    async fn conclude(mut self, setback: Option<Setback>) {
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
        board.changed.notify_waiters();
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

/// Its agent may call it done, or run its gate, before its turn has ended.
fn is_in_work(task: &Task) -> bool {
    is_under_way(task) || matches!(task.status, TaskStatus::Review | TaskStatus::Done)
}

fn cut_off() -> Setback {
    let why = "its worker was cut off, as by a reboot".to_owned();
    Setback::Mendable { why, follow_up: going_on::continuation(RUN_CUT_OFF, None) }
}
