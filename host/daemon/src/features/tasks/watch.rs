//! What becomes of a pane's tasks and leases when it ends.

use std::rc::Rc;

use hive_protocol::methods::{Task, TaskStatus};
use hive_protocol::{Error, PaneId};
use serde_json::json;
use tokio::task::spawn_local;

use super::{change, finish, gating, merge, release};
use crate::fleet::worker;
use crate::pane::Pane;
use crate::server::daemon::Daemon;

pub fn follow(pane: &Rc<Pane>) {
    let terminal = pane.state().record.terminal_id.clone();
    if pane.daemon.tasks.watched.borrow_mut().insert(terminal.clone()) {
        let pane = pane.clone();
        spawn_local(async move {
            let mut outcome = worker::outcome(&pane).await;
            let runs_once = |task: &Task| task.assignee == Some(pane.id.0) && task.access.is_some();
            if let Some(task) = pane.daemon.tasks.tasks.select(runs_once).pop().filter(|_| outcome.is_ok()) {
                outcome = worker::verdict(&pane, task.prompt.as_ref().unwrap_or(&task.title)).await;
            }
            // One that is closed but still listed gets a successor, as in a switch to ACP.
            let goes_on = pane.state().closed && pane.daemon.pane(pane.id).is_some();
            let output = worker::last_output(&pane).await;
            pane.daemon.tasks.watched.borrow_mut().remove(&terminal);
            if !goes_on {
                let_go(&pane.daemon, pane.id.0, &outcome, output.as_deref());
            }
        });
    }
}

/// For a pane that has taken the place of one with the same id.
pub fn follow_successor(pane: &Rc<Pane>) {
    let (board, id) = (&pane.daemon.tasks, pane.id.0);
    let has_lease = board.leases.rows().iter().any(|lease| lease.pane == id);
    if has_lease || !board.tasks.select(|task| is_in_hand(task) && task.assignee == Some(id)).is_empty() {
        follow(pane);
    }
}

/// Goes on from what the last daemon stored.
pub fn resume(daemon: &Rc<Daemon>) {
    let board = &daemon.tasks;
    for task in board.tasks.select(|task| task.status == TaskStatus::Merging) {
        merge::resume(daemon, task);
    }
    gating::go_on(daemon);
    let mut panes: Vec<u32> = board.leases.rows().iter().map(|lease| lease.pane).collect();
    panes.extend(board.tasks.select(is_in_hand).iter().filter_map(|task| task.assignee));
    for id in panes {
        match daemon.pane(PaneId(id)) {
            Some(pane) => follow(&pane),
            None => let_go(daemon, id, &Err("the worker's pane is gone".to_owned()), None),
        }
    }
}

fn is_in_hand(task: &Task) -> bool {
    task.assignee.is_some() && !task.status.is_finished()
}

fn let_go(daemon: &Rc<Daemon>, pane: u32, outcome: &Result<(), String>, output: Option<&str>) {
    let leases = daemon.tasks.leases.remove(&daemon.store, |lease| lease.pane == pane);
    if !leases.is_empty() {
        let ids: Vec<_> = leases.into_iter().map(|lease| lease.id).collect();
        daemon.events.publish("lease.released", json!({"pane": pane.to_string(), "leases": ids}));
    }
    for task in daemon.tasks.tasks.select(|task| is_in_hand(task) && task.assignee == Some(pane)) {
        if let Err(error) = settle(daemon, &task, outcome, output) {
            tracing::warn!("after the worker of task {}: {:?}", task.id, error.code);
        }
    }
}

fn settle(
    daemon: &Rc<Daemon>,
    task: &Task,
    outcome: &Result<(), String>,
    output: Option<&str>,
) -> Result<(), Error> {
    let is_under_way = matches!(task.status, TaskStatus::Claimed | TaskStatus::Running);
    if is_under_way && task.access.is_none() {
        return release(daemon, &task.id, Some("its pane ended before it was done")).map(drop);
    }
    // Until the task is finished it keeps its worker, so that a daemon which dies here leaves the next one the rest.
    if is_under_way {
        change(daemon, &task.id, "task.updated", |task| {
            task.outputs.extend(output.map(str::to_owned));
            task.notes.extend(outcome.clone().err());
            task.status = if outcome.is_ok() { task.status } else { TaskStatus::Failed };
        })?;
    }
    let finished = if is_under_way && outcome.is_ok() { finish(daemon, &task.id, None) } else { Ok(()) };
    change(daemon, &task.id, "task.updated", |task| {
        task.assignee = None;
        if let Err(error) = finished {
            task.status = TaskStatus::Review;
            task.notes.push(error.message);
        }
    })
    .map(drop)
}
