//! A run: it gives the tasks of a repository to its agents, a few at a time, until none can go further.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{AccessLevel, RunReport, Task, TaskStatus};
use hive_protocol::{Error, PaneId};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_local;

use super::{Board, Errand, change, errand, leases};
use crate::base::{Surroundings, record};

/// Of those that are over.
const KEPT_RUNS: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub(super) id: String,
    /// The top of the worktree whose tasks it takes, and the branch that this was on.
    pub(super) folder: String,
    pub(super) into: Option<String>,
    pub(super) terms: Terms,
    /// Its tasks are tries at one job, and it lands none.
    pub(super) is_race: bool,
    /// The pane of the agent that asked for it.
    pub(super) parent: Option<PaneId>,
    pub(super) surroundings: Surroundings,
    /// All that it has had to do.
    pub(super) tasks: Vec<String>,
    pub(super) is_stopped: bool,
    pub(super) is_over: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub agents: Vec<String>,
    pub jobs: usize,
    pub access: Option<AccessLevel>,
    pub retries: u32,
    pub gate: Option<String>,
    pub removes_worktrees: bool,
}

record!(Run, "task run", |it| it.id);

pub fn begin(board: &Rc<Board>, run: Run) -> Result<RunReport, Error> {
    let over = board.runs.select(|run| run.is_over);
    let oldest = &over[..over.len().saturating_sub(KEPT_RUNS)];
    board.runs.remove(|run| oldest.iter().any(|it| it.id == run.id));
    board.runs.put(&run)?;
    let report = report(board, &advance(board, &run.id)?);
    spawn_local(conduct(board.clone(), run.id));
    Ok(report)
}

/// Goes on from what the last daemon stored.
pub fn resume(board: &Rc<Board>) {
    for errand in board.errands.select(|errand| !errand.is_over()) {
        spawn_local(errand::drive(board.clone(), errand));
    }
    for run in board.runs.select(|run| !run.is_over) {
        spawn_local(conduct(board.clone(), run.id));
    }
}

async fn conduct(board: Rc<Board>, id: String) {
    let is_over = || {
        let advanced =
            advance(&board, &id).inspect_err(|error| tracing::error!("in run {id}: {:?}", error.code));
        advanced.is_ok_and(|run| run.is_over)
    };
    board.until(is_over).await;
}

/// Takes up what it has room for.
fn advance(board: &Rc<Board>, id: &str) -> Result<Run, Error> {
    let mut run = board.runs.get(id)?;
    let known = run.tasks.len();
    let new = board.tasks.select(|task| run.is_for(task) && !run.tasks.contains(&task.id));
    run.tasks.extend(new.into_iter().map(|task| task.id));
    let in_hand = || board.errands.rows().iter().filter(|it| it.run == id && !it.is_over()).count();
    while !run.is_stopped && !run.is_over && in_hand() < run.terms.jobs {
        let mut tasks = run.tasks.iter().filter_map(|id| board.tasks.get(id).ok());
        let Some(task) = tasks.find(|task| can_take(board, &run, task)) else { break };
        let errand = Errand::new(board, &run, &task);
        board.errands.put(&errand)?;
        change(board, &task.id, |task| {
            task.waits_for = None;
            task.gate = run.terms.gate.clone().filter(|_| errand.has_lent_gate).or(task.gate.take());
        })?;
        spawn_local(errand::drive(board.clone(), errand));
    }
    let has_ended = !run.is_over && in_hand() == 0;
    if has_ended || run.tasks.len() != known {
        run.is_over |= has_ended;
        board.runs.put(&run)?;
        board.changed.notify_waiters();
    }
    Ok(run)
}

impl Run {
    fn is_for(&self, task: &Task) -> bool {
        let is_here = task.race.is_none()
            && task.cwd.as_ref().is_none_or(|cwd| Path::new(cwd).starts_with(&self.folder));
        !self.is_over
            && !is_settled(task)
            && if self.is_race { task.race.as_ref() == Some(&self.id) } else { is_here }
    }
}

/// Its work is in the project.
fn is_settled(task: &Task) -> bool {
    task.status == TaskStatus::Merged || (task.status == TaskStatus::Done && task.branch.is_none())
}

/// A task that this run has left to a person stays there until it is queued again, or done.
fn can_take(board: &Board, run: &Run, task: &Task) -> bool {
    let earlier = board.errands.get(&task.id).ok();
    let is_due = match task.status {
        _ if is_settled(task) || earlier.as_ref().is_some_and(|it| !it.is_over()) => false,
        TaskStatus::Done if run.is_race => false,
        TaskStatus::Queued | TaskStatus::Done if task.waits_for.is_none() => true,
        _ => task.waits_for.is_some() && earlier.is_some_and(|it| it.run != run.id),
    };
    is_due
        && task.deps.iter().filter_map(|dep| board.tasks.get(dep).ok()).all(|dep| is_settled(&dep))
        && board.at_rest(&task.id).is_ok()
        && leases::check_free(board, task, &task.paths).is_ok()
}

pub fn report(board: &Board, run: &Run) -> RunReport {
    let (merged, failed, waiting) = Default::default();
    let mut report = RunReport { run: run.id.clone(), over: run.is_over, merged, failed, waiting };
    for task in run.tasks.iter().filter_map(|id| board.tasks.get(id).ok()) {
        match task.status {
            _ if is_settled(&task) => report.merged.push(task.id),
            TaskStatus::Failed => report.failed.push(task.id),
            _ => report.waiting.push(task.id),
        }
    }
    report
}
