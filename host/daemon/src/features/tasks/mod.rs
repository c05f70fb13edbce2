//! The board of tasks: what waits for what, who works on it, and when it counts as done.

mod base;
pub mod environment;
mod errand;
mod gating;
pub mod leases;
mod merge;
mod methods;
mod paths;
mod race;
mod run;
mod start;
pub mod watch;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{Landed, PathLease, Task, TaskStatus};
use hive_protocol::{Code, Error, Event, PaneId};
use serde_json::json;
use tokio::sync::Notify;

pub use self::errand::Errand;
use self::leases::Claim;
pub use self::run::Run;
use crate::base::{Environment, StoreError, Table, record, seconds_now};
use crate::fleet::worker::shift;
use crate::fleet::{Attendant, Fleet};
use crate::pane::Pane;

/// Limit on tasks and schedules: tasks. More are refused.
pub const MAX_TASKS: usize = 1000;
/// Limit on tasks and schedules: notes, or outputs, of a task. The oldest go.
const KEPT_REMARKS: usize = 20;
const GATING: &str = "is running its gate";

pub struct Board {
    fleet: Rc<Fleet>,
    tasks: Table<Task>,
    leases: Table<PathLease>,
    /// The tasks in the middle of a slow step, and which.
    busy: RefCell<BTreeMap<String, &'static str>>,
    /// The terminals whose end is awaited.
    watched: RefCell<BTreeSet<String>>,
    /// Told when a task or a run changes, and when a slow step ends.
    changed: Notify,
    /// How often that was.
    revision: Cell<u64>,
    environments: Table<environment::OfTask>,
    runs: Table<Run>,
    errands: Table<Errand>,
}

record!(Task, "task", |it| it.id);

impl Board {
    pub fn load(fleet: &Rc<Fleet>) -> Result<Board, StoreError> {
        let store = &fleet.store;
        let (tasks, leases, errands) = (Table::load(store)?, Table::load(store)?, Table::load(store)?);
        let (runs, environments) = (Table::<Run>::load(store)?, Table::<environment::OfTask>::load(store)?);
        let (busy, watched, changed, revision) = Default::default();
        runs.rows().iter().filter(|it| !it.is_over).for_each(|it| fleet.vault.expect(&it.surroundings));
        environments.rows().iter().for_each(|it| fleet.vault.expect(&it.surroundings));
        Ok(Board {
            fleet: fleet.clone(),
            tasks,
            leases,
            busy,
            watched,
            changed,
            revision,
            environments,
            runs,
            errands,
        })
    }

    fn note_change(&self) {
        self.revision.set(self.revision.get() + 1);
        self.changed.notify_waiters();
    }

    pub fn is_gating(&self, id: &str) -> bool {
        self.busy.borrow().get(id) == Some(&GATING)
    }

    /// The task, once its gate does not run.
    pub async fn until_gated(&self, id: &str) -> Result<Task, Error> {
        self.until(|| !self.is_gating(id)).await;
        self.tasks.get(id)
    }

    async fn until(&self, mut holds: impl FnMut() -> bool) {
        while !holds() {
            self.changed.notified().await;
        }
    }

    /// The first task that is `wanted` and whose paths are free. The board may change while it is looked for.
    async fn first_free(&self, wanted: impl Fn(&Task) -> bool) -> Result<Option<Task>, Error> {
        loop {
            let is_open = |task: &Task| wanted(task) && !self.busy.borrow().contains_key(&task.id);
            let claims = self.tasks.rows().iter().filter(|it| is_open(it)).map(Claim::of).collect();
            let Some(found) = leases::first_free(self, claims).await? else { return Ok(None) };
            match leases::check_free(self, || self.tasks.get(&found.task.id)).await {
                Ok(task) if is_open(&task) => return Ok(Some(task)),
                Err(error) if error.code == Code::Internal => return Err(error),
                _ => {}
            }
        }
    }

    /// Whether a run or a race has it in hand.
    fn is_run(&self, id: &str) -> bool {
        self.errands.read(id, Errand::is_over) == Some(false)
    }

    /// The one that has yet to land from the worktree whose top is `root`.
    fn task_in(&self, root: &Path) -> Option<Task> {
        let is_there = |task: &Task| task.worktree.as_ref().is_some_and(|folder| Path::new(folder) == root);
        self.tasks.select(|task| task.status != TaskStatus::Merged && is_there(task)).pop()
    }

    fn add(&self, task: Task, env: &Environment) -> Result<Task, Error> {
        self.tasks.check_room(MAX_TASKS)?;
        let (id, created) = (format!("t{}", self.fleet.store.next("task", 0)?), seconds_now());
        let task = Task { id, created, updated: created, ..task };
        self.tasks.put(&task)?;
        environment::take(self, &task.id, env, None);
        self.fleet.events.publish(Event::TaskAdded(task.clone()));
        self.note_change();
        Ok(task)
    }

    /// A task whose status may be changed now.
    pub fn at_rest(&self, id: &str) -> Result<Task, Error> {
        match self.busy.borrow().get(id) {
            Some(step) => Err(Code::Conflict.error(format!("task {id} {step}"))),
            None => self.tasks.get(id),
        }
    }

    pub fn check_deps(&self, task: &Task) -> Result<(), Error> {
        let is_open = |id: &&String| self.tasks.read(id, |dep| dep.status.is_finished()) == Some(false);
        match task.deps.iter().find(is_open) {
            Some(dep) => Err(Code::DepsUnmet.error(format!("task {} waits for {dep}", task.id))),
            None => Ok(()),
        }
    }
}

impl Attendant for Board {
    fn succeeded(self: Rc<Self>, pane: &Rc<Pane>) {
        watch::follow_successor(&self, pane);
        self.note_change();
    }

    fn handed_over(self: Rc<Self>, from: &Pane, to: &Rc<Pane>) {
        for task in self.tasks.select(|task| is_under_way(task) && task.assignee == Some(from.id.0)) {
            let held = self.leases.select(|lease| lease.task == task.id);
            leases::release(&self, |lease| lease.task == task.id);
            held.into_iter().for_each(|lease| drop(leases::acquire(&self, to, &task.id, lease.paths)));
            let _ = give(&self, to, &task.id, |task| task.access = None);
        }
    }

    fn closed(&self, _: PaneId) {
        self.note_change();
    }

    fn gate_of(&self, root: &Path) -> Option<String> {
        self.task_in(root)?.gate
    }

    fn landed(self: Rc<Self>, root: &Path, landed: &Landed) {
        if let Some(task) = self.task_in(root).filter(|task| task.branch.as_ref() == Some(&landed.branch)) {
            let _ = merge::conclude(&self, &task.id, landed);
        }
    }

    fn carries_on(&self, pane: PaneId) -> bool {
        self.tasks
            .rows()
            .iter()
            .any(|task| task.assignee == Some(pane.0) && self.is_run(&task.id) && is_under_way(task))
    }

    fn variables_arrived(self: Rc<Self>) {
        gating::go_on(&self);
    }
}

/// Keeps other changes of status from a task, until it is dropped.
pub struct Busy {
    board: Rc<Board>,
    id: String,
}

impl Busy {
    pub fn with(board: &Rc<Board>, id: &str, step: &'static str) -> Busy {
        board.busy.borrow_mut().insert(id.to_owned(), step);
        Busy { board: board.clone(), id: id.to_owned() }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.board.busy.borrow_mut().remove(&self.id);
        self.board.note_change();
    }
}

/// Stores a change to the task as it is now.
fn change(board: &Board, id: &str, edit: impl FnOnce(&mut Task)) -> Result<Task, Error> {
    change_as(board, id, Event::TaskUpdated, edit)
}

fn change_as(
    board: &Board,
    id: &str,
    event: fn(Task) -> Event,
    edit: impl FnOnce(&mut Task),
) -> Result<Task, Error> {
    let before = board.tasks.get(id)?;
    let mut task = before.clone();
    edit(&mut task);
    let is_left = !is_under_way(&task) || task.assignee != before.assignee;
    task.resumes_at.take_if(|_| is_left);
    if task.status != before.status && task.waits_for == before.waits_for {
        task.waits_for = None;
    }
    for remarks in [&mut task.notes, &mut task.outputs] {
        remarks.drain(..remarks.len().saturating_sub(KEPT_REMARKS));
    }
    task.updated = seconds_now();
    board.tasks.put(&task)?;
    board.fleet.events.publish(event(task.clone()));
    board.note_change();
    if is_left {
        call_pause_off(board, &before);
    }
    Ok(task)
}

fn is_under_way(task: &Task) -> bool {
    matches!(task.status, TaskStatus::Claimed | TaskStatus::Running)
}

/// Whether its one-shot worker has ended, and is to run again.
fn has_paused_worker(task: &Task) -> bool {
    task.access.is_some() && task.resumes_at.is_some()
}

fn call_pause_off(board: &Board, task: &Task) {
    if let Some(pane) = task.assignee.filter(|_| has_paused_worker(task)) {
        shift::call_off(&board.fleet, PaneId(pane));
    }
}

pub fn wrong_status(task: &Task, need: &str) -> Error {
    let status = json!(task.status);
    Code::Conflict.error(format!("task {} is {}; {need}", task.id, status.as_str().unwrap_or_default()))
}

/// The task, if a pane could take it now: in `project`, or else in its own.
pub async fn check_ready(board: &Board, id: &str, project: Option<&str>) -> Result<Task, Error> {
    let ready = || {
        let task = board.at_rest(id)?;
        if task.status != TaskStatus::Queued {
            return Err(wrong_status(&task, "only a queued one can be taken"));
        }
        board.check_deps(&task)?;
        Ok(Task { cwd: project.map(str::to_owned).or(task.cwd), ..task })
    };
    leases::check_free(board, ready).await
}

/// With a lease of its paths, which must have just been found free or be in the hand of its run.
pub fn assign(
    board: &Rc<Board>,
    pane: &Rc<Pane>,
    id: &str,
    edit: impl FnOnce(&mut Task),
) -> Result<Task, Error> {
    let task = board.tasks.get(id)?;
    if !task.paths.is_empty() {
        leases::acquire(board, pane, id, task.paths)?;
    }
    give(board, pane, id, edit)
}

fn give(board: &Rc<Board>, pane: &Rc<Pane>, id: &str, edit: impl FnOnce(&mut Task)) -> Result<Task, Error> {
    watch::follow(board, pane);
    change_as(board, id, Event::TaskClaimed, |task| {
        task.assignee = Some(pane.id.0);
        edit(task);
    })
}

/// Gives the leases that it freed too.
pub fn release(board: &Board, id: &str, note: Option<&str>) -> Result<(Task, Vec<String>), Error> {
    let task = board.at_rest(id)?;
    if task.status == TaskStatus::Merged {
        return Err(wrong_status(&task, "add a new one"));
    }
    let has_lent_gate = board.errands.get(id).is_ok_and(|errand| errand.is_over() && errand.has_lent_gate);
    let task = change_as(board, id, Event::TaskReleased, |task| {
        task.gate.take_if(|_| has_lent_gate);
        (task.status, task.assignee, task.context, task.access) = (TaskStatus::Queued, None, None, None);
        task.notes.extend(note.map(str::to_owned));
    })?;
    board.errands.remove(|errand| errand.task == id && errand.is_over());
    Ok((task, leases::release(board, |lease| lease.task == id)))
}

/// Marks a task done, or starts its gate unless that runs.
pub fn finish(board: &Rc<Board>, id: &str, env: Option<Environment>) -> Result<(), Error> {
    if board.is_gating(id) {
        return Ok(());
    }
    let task = board.at_rest(id)?;
    if task.status.is_finished() {
        return Ok(());
    }
    board.check_deps(&task)?;
    if task.gate.is_some() { gating::begin(board, id, env) } else { complete(board, id) }
}

fn complete(board: &Board, id: &str) -> Result<(), Error> {
    change_as(board, id, Event::TaskDone, |task| (task.status, task.gate_run) = (TaskStatus::Done, None))?;
    leases::release(board, |lease| lease.task == id);

    let waiting =
        board.tasks.select(|it| it.status == TaskStatus::Queued && it.deps.iter().any(|dep| dep == id));
    for task in waiting.iter().filter(|task| board.check_deps(task).is_ok()) {
        board.fleet.events.publish(Event::TaskReady { id: task.id.clone() });
    }
    Ok(())
}
