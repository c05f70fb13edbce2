//! A run: it gives the tasks of a repository to its agents, a few at a time, until none can go further.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{AccessLevel, RunReport, Task, TaskStatus};
use hive_protocol::{Error, PaneId};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_local;

use super::{Board, Errand, change, errand};
use crate::base::{Surroundings, record};

/// Limit on tasks and schedules: runs and races that are over. The oldest go.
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

pub async fn begin(board: &Rc<Board>, run: Run) -> Result<RunReport, Error> {
    let over = board.runs.select(|run| run.is_over);
    let oldest = &over[..over.len().saturating_sub(KEPT_RUNS)];
    board.runs.remove(|run| oldest.iter().any(|it| it.id == run.id));
    board.runs.put(&run)?;
    let report = report(board, &advance(board, &run.id).await?);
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
    loop {
        // Made first, so that it hears of what changes while this looks.
        let changed = board.changed.notified();
        match advance(&board, &id).await {
            Ok(run) if run.is_over => return,
            Ok(_) => {}
            Err(error) => tracing::error!("in run {id}: {:?}", error.code),
        }
        changed.await;
    }
}

/// Takes up what it has room for.
async fn advance(board: &Rc<Board>, id: &str) -> Result<Run, Error> {
    let in_hand = || board.errands.rows().iter().filter(|it| it.run == id && !it.is_over()).count();
    loop {
        let (run, revision) = (take_in_new_tasks(board, id)?, board.revision.get());
        let has_room = |run: &Run| !run.is_stopped && !run.is_over && in_hand() < run.terms.jobs;
        let own: HashSet<&String> = run.tasks.iter().collect();
        let next = match has_room(&run) {
            true => board.first_free(|task| own.contains(&task.id) && can_take(board, &run, task)).await?,
            false => None,
        };
        let mut run = board.runs.get(id)?;
        if let Some(task) = next.filter(|_| has_room(&run)) {
            take(board, &run, &task)?;
        } else if run.is_over || in_hand() > 0 {
            return Ok(run);
        } else if revision == board.revision.get() {
            run.is_over = true;
            board.runs.put(&run)?;
            board.note_change();
            return Ok(run);
        }
    }
}

fn take_in_new_tasks(board: &Board, id: &str) -> Result<Run, Error> {
    let mut run = board.runs.get(id)?;
    let known: HashSet<&String> = run.tasks.iter().collect();
    let is_new = |task: &Task| !known.contains(&task.id) && run.is_for(task);
    let new: Vec<String> =
        board.tasks.rows().iter().filter(|task| is_new(task)).map(|task| task.id.clone()).collect();
    if !new.is_empty() {
        run.tasks.extend(new);
        board.runs.put(&run)?;
        board.note_change();
    }
    Ok(run)
}

fn take(board: &Rc<Board>, run: &Run, task: &Task) -> Result<(), Error> {
    let errand = Errand::new(board, run, task);
    board.errands.put(&errand)?;
    change(board, &task.id, |task| {
        task.waits_for = None;
        task.gate = run.terms.gate.clone().filter(|_| errand.has_lent_gate).or(task.gate.take());
    })?;
    spawn_local(errand::drive(board.clone(), errand));
    Ok(())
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
    is_due && task.deps.iter().all(|dep| board.tasks.read(dep, is_settled) != Some(false))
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
