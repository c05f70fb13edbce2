//! The board of tasks: what waits for what, who works on it, and when it counts as done.

pub mod base;
pub mod environment;
pub mod gating;
pub mod leases;
pub mod merge;
pub mod methods;
pub mod paths;
pub mod watch;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hive_protocol::methods::{PathLease, Task, TaskStatus};
use hive_protocol::{Code, Error};
use serde_json::json;
use tokio::sync::Notify;

use crate::base::store::{Record, Store, StoreError};
use crate::base::subprocess::Environment;
use crate::base::table::Table;
use crate::fleet::worker::seconds_now;
use crate::pane::Pane;
use crate::server::daemon::Daemon;

pub const MAX_TASKS: usize = 1000;
/// Of notes, and of outputs.
const KEPT_REMARKS: usize = 20;
const GATING: &str = "is running its gate";

pub struct Board {
    pub tasks: Table<Task>,
    pub leases: Table<PathLease>,
    /// The tasks in the middle of a slow step, and which.
    busy: RefCell<BTreeMap<String, &'static str>>,
    /// The terminals whose end is awaited.
    watched: RefCell<BTreeSet<String>>,
    /// Told when a slow step ends.
    rested: Notify,
    pub environments: Table<environment::OfTask>,
}

impl Record for Task {
    const KIND: &'static str = "task";

    fn key(&self) -> String {
        self.id.clone()
    }
}

impl Board {
    pub fn load(store: &Store) -> Result<Board, StoreError> {
        let (tasks, leases, environments) = (Table::load(store)?, Table::load(store)?, Table::load(store)?);
        let (busy, watched, rested) = Default::default();
        Ok(Board { tasks, leases, busy, watched, rested, environments })
    }

    pub fn is_gating(&self, id: &str) -> bool {
        self.busy.borrow().get(id) == Some(&GATING)
    }

    /// The task, once its gate does not run.
    pub async fn until_gated(&self, id: &str) -> Result<Task, Error> {
        while self.is_gating(id) {
            self.rested.notified().await;
        }
        self.tasks.get(id)
    }

    /// A task whose status may be changed now.
    pub fn at_rest(&self, id: &str) -> Result<Task, Error> {
        match self.busy.borrow().get(id) {
            Some(step) => Err(Code::Conflict.error(format!("task {id} {step}"))),
            None => self.tasks.get(id),
        }
    }

    pub fn check_deps(&self, task: &Task) -> Result<(), Error> {
        let is_open = |id: &&String| self.tasks.get(id).is_ok_and(|dep| !dep.status.is_finished());
        match task.deps.iter().find(is_open) {
            Some(dep) => Err(Code::DepsUnmet.error(format!("task {} waits for {dep}", task.id))),
            None => Ok(()),
        }
    }
}

/// Keeps other changes of status from a task, until it is dropped.
pub struct Busy {
    daemon: Rc<Daemon>,
    id: String,
}

impl Busy {
    pub fn with(daemon: &Rc<Daemon>, id: &str, step: &'static str) -> Busy {
        daemon.tasks.busy.borrow_mut().insert(id.to_owned(), step);
        Busy { daemon: daemon.clone(), id: id.to_owned() }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.daemon.tasks.busy.borrow_mut().remove(&self.id);
        self.daemon.tasks.rested.notify_waiters();
    }
}

/// Stores a change to the task as it is now, and publishes the result as `event`.
pub fn change(daemon: &Daemon, id: &str, event: &str, edit: impl FnOnce(&mut Task)) -> Result<Task, Error> {
    let mut task = daemon.tasks.tasks.get(id)?;
    edit(&mut task);
    for remarks in [&mut task.notes, &mut task.outputs] {
        remarks.drain(..remarks.len().saturating_sub(KEPT_REMARKS));
    }
    task.updated = seconds_now();
    daemon.tasks.tasks.put(&daemon.store, &task)?;
    daemon.events.publish(event, json!(task));
    Ok(task)
}

pub fn wrong_status(task: &Task, need: &str) -> Error {
    let status = json!(task.status);
    Code::Conflict.error(format!("task {} is {}; {need}", task.id, status.as_str().unwrap_or_default()))
}

/// Fails unless a pane could take the task now.
pub fn check_ready(daemon: &Daemon, task: &Task) -> Result<(), Error> {
    if task.status != TaskStatus::Queued {
        return Err(wrong_status(task, "only a queued one can be taken"));
    }
    daemon.tasks.check_deps(task)?;
    leases::check_free(daemon, task, &task.paths)
}

pub fn assign(pane: &Rc<Pane>, id: &str, edit: impl FnOnce(&mut Task)) -> Result<Task, Error> {
    let task = pane.daemon.tasks.tasks.get(id)?;
    if !task.paths.is_empty() {
        leases::acquire(pane, &task, task.paths.clone())?;
    }
    watch::follow(pane);
    change(&pane.daemon, id, "task.claimed", |task| {
        task.assignee = Some(pane.id.0);
        edit(task);
    })
}

/// Gives the leases that it freed too.
pub fn release(daemon: &Daemon, id: &str, note: Option<&str>) -> Result<(Task, Vec<String>), Error> {
    let task = daemon.tasks.at_rest(id)?;
    if task.status == TaskStatus::Merged {
        return Err(wrong_status(&task, "add a new one"));
    }
    let task = change(daemon, id, "task.released", |task| {
        (task.status, task.assignee, task.context, task.access) = (TaskStatus::Queued, None, None, None);
        task.notes.extend(note.map(str::to_owned));
    })?;
    Ok((task, leases::release(daemon, |lease| lease.task == id)))
}

/// Marks a task done, or starts its gate unless that runs.
pub fn finish(daemon: &Rc<Daemon>, id: &str, env: Option<Environment>) -> Result<(), Error> {
    if daemon.tasks.is_gating(id) {
        return Ok(());
    }
    let task = daemon.tasks.at_rest(id)?;
    if task.status.is_finished() {
        return Ok(());
    }
    daemon.tasks.check_deps(&task)?;
    if task.gate.is_some() { gating::begin(daemon, id, env) } else { complete(daemon, id) }
}

fn complete(daemon: &Daemon, id: &str) -> Result<(), Error> {
    change(daemon, id, "task.done", |task| (task.status, task.gate_run) = (TaskStatus::Done, None))?;
    leases::release(daemon, |lease| lease.task == id);
    let board = &daemon.tasks;
    let waiting =
        board.tasks.select(|it| it.status == TaskStatus::Queued && it.deps.iter().any(|dep| dep == id));
    for task in waiting.iter().filter(|task| board.check_deps(task).is_ok()) {
        daemon.events.publish("task.ready", json!({"id": task.id}));
    }
    Ok(())
}
