//! What becomes of a pane's tasks and leases when it ends.

use std::rc::Rc;

use hive_core::Millis;
use hive_protocol::event::ReleasedLeases;
use hive_protocol::methods::{Task, TaskStatus};
use hive_protocol::{Error, Event, PaneId};
use tokio::task::spawn_local;

use super::{Board, change, errand, finish, gating, is_under_way, merge, release, run};
use crate::base::clock::in_seconds;
use crate::fleet::worker;
use crate::fleet::worker::shift::{self, Pause, Progress};
use crate::pane::Pane;

pub fn follow(board: &Rc<Board>, pane: &Rc<Pane>) {
    let terminal = pane.state().record().terminal_id.clone();
    if board.watched.borrow_mut().insert(terminal.clone()) {
        let (board, pane) = (board.clone(), pane.clone());
        spawn_local(async move {
            let progress = attend(&board, &pane).await;
            // One that is closed but still listed gets a successor, as in a switch to ACP, unless that failed to start.
            let is_succeeded_by = |listed: Rc<Pane>| {
                Rc::ptr_eq(&listed, &pane) || listed.state().record().terminal_id != terminal
            };
            let goes_on = matches!(progress, Ok(Progress::GoesOn(_)))
                || (pane.state().is_closed() && board.fleet.pane(pane.id).is_some_and(is_succeeded_by));
            let output = worker::last_output(&pane).await;
            board.watched.borrow_mut().remove(&terminal);
            if !goes_on {
                let_go(&board, pane.id.0, &progress.map(drop), output.as_deref());
            }
        });
    }
}

/// Until the pane's program has ended for good, or runs again.
async fn attend(board: &Board, pane: &Rc<Pane>) -> Result<Progress, String> {
    let runs_once = |task: &Task| task.assignee == Some(pane.id.0) && task.access.is_some();
    let Some(task @ Task { access: Some(level), .. }) = board.tasks.select(runs_once).pop() else {
        let show = |at| show_wait(board, pane.id, at, None);
        return worker::showing_resets(pane, worker::outcome(pane), show).await.map(|()| Progress::Done);
    };
    let show = |pause: Option<&Pause>| {
        if pause.is_some() && board.tasks.select(|task| runs_once(task) && is_under_way(task)).is_empty() {
            return shift::call_off(&board.fleet, pane.id);
        }
        let note = pause.map(|it| format!("the worker waits: {}", it.why));
        show_wait(board, pane.id, pause.map(|it| it.until), note);
    };
    shift::attend(&board.fleet, pane, level, &errand::prompt_of(board, &task), show).await
}

fn show_wait(board: &Board, pane: PaneId, until: Option<Millis>, note: Option<String>) {
    let resumes_at = until.map(in_seconds);
    for task in board.tasks.select(|task| is_under_way(task) && task.assignee == Some(pane.0)) {
        let note = note.clone().filter(|note| !task.notes.contains(note));
        if task.resumes_at == resumes_at && note.is_none() {
            continue;
        }
        let changed = change(board, &task.id, |task| {
            task.resumes_at = resumes_at;
            task.notes.extend(note);
        });
        if let Err(error) = changed {
            tracing::warn!("noting the wait of task {}: {:?}", task.id, error.code);
        }
    }
}

/// For a pane that has taken the place of one with the same id.
pub fn follow_successor(board: &Rc<Board>, pane: &Rc<Pane>) {
    let id = pane.id.0;
    let has_lease = board.leases.rows().iter().any(|lease| lease.pane == id);
    if has_lease || !board.tasks.select(|task| is_in_hand(task) && task.assignee == Some(id)).is_empty() {
        follow(board, pane);
    }
}

/// Goes on from what the last daemon stored.
pub fn resume(board: &Rc<Board>) {
    for task in board.tasks.select(|task| task.status == TaskStatus::Merging && !board.is_run(&task.id)) {
        merge::resume(board, task);
    }
    gating::go_on(board);
    let mut panes: Vec<u32> = board.leases.rows().iter().map(|lease| lease.pane).collect();
    panes.extend(board.tasks.select(is_in_hand).iter().filter_map(|task| task.assignee));
    for id in panes {
        match board.fleet.pane(PaneId(id)) {
            Some(pane) => follow(board, &pane),
            None => let_go(board, id, &Err("the worker's pane is gone".to_owned()), None),
        }
    }
    run::resume(board);
}

fn is_in_hand(task: &Task) -> bool {
    task.assignee.is_some() && !task.status.is_finished()
}

fn let_go(board: &Rc<Board>, pane: u32, outcome: &Result<(), String>, output: Option<&str>) {
    let leases = board.leases.remove(|lease| lease.pane == pane);
    if !leases.is_empty() {
        let leases = leases.into_iter().map(|lease| lease.id).collect();
        board
            .fleet
            .events
            .publish(Event::LeaseReleased(ReleasedLeases::OfPane { pane: PaneId(pane), leases }));
    }
    for task in board.tasks.select(|task| is_in_hand(task) && task.assignee == Some(pane)) {
        if let Err(error) = settle(board, &task, outcome, output) {
            tracing::warn!("after the worker of task {}: {:?}", task.id, error.code);
        }
    }
}

fn settle(
    board: &Rc<Board>,
    task: &Task,
    outcome: &Result<(), String>,
    output: Option<&str>,
) -> Result<(), Error> {
    let is_under_way = is_under_way(task);
    if is_under_way && task.access.is_none() {
        return release(board, &task.id, Some("its pane ended before it was done")).map(drop);
    }
    // Until the task is finished it keeps its worker, so that a daemon which dies here leaves the next one the rest.
    if is_under_way {
        change(board, &task.id, |task| {
            task.outputs.extend(output.map(str::to_owned));
            task.notes.extend(outcome.clone().err());
            task.status = if outcome.is_ok() { task.status } else { TaskStatus::Failed };
        })?;
    }
    let finished = match is_under_way && outcome.is_ok() {
        // Its gate is part of its landing.
        true if board.is_run(&task.id) => {
            change(board, &task.id, |task| task.status = TaskStatus::Review).map(drop)
        }
        true => finish(board, &task.id, None),
        false => Ok(()),
    };
    change(board, &task.id, |task| {
        task.assignee = None;
        if let Err(error) = finished {
            task.status = TaskStatus::Review;
            task.notes.push(error.message);
        }
    })
    .map(drop)
}
