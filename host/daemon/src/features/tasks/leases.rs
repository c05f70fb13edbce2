//! Paths that a pane has reserved for a task. They bind only those who ask.

use std::rc::Rc;

use hive_protocol::event::ReleasedLeases;
use hive_protocol::methods::{PathLease, Task};
use hive_protocol::{Code, Error, Event};

use super::{Board, paths, watch};
use crate::base::{record, seconds_now};
use crate::pane::Pane;

pub const MAX_LEASES: usize = 1000;

record!(PathLease, "lease", |it| it.id);

/// Fails if another task has leased any of `wanted`, or is being started or run with it.
pub fn check_free(board: &Board, task: &Task, wanted: &[String]) -> Result<(), Error> {
    if wanted.is_empty() {
        return Ok(());
    }
    let whole = |task: &Task, path: &str| format!("{}/{path}", task.cwd.as_deref().unwrap_or_default());
    let (leases, busy) = (board.leases.rows(), board.busy.borrow());
    for other in board.tasks.rows().iter().filter(|other| other.id != task.id) {
        let leased = leases.iter().filter(|lease| lease.task == other.id).flat_map(|lease| &lease.paths);
        let is_in_hand =
            (busy.contains_key(&other.id) && !other.status.is_finished()) || board.is_run(&other.id);
        for held in leased.chain(other.paths.iter().filter(|_| is_in_hand)) {
            if let Some(path) =
                wanted.iter().find(|path| paths::overlap(&whole(task, path), &whole(other, held)))
            {
                let message = format!("{path:?} overlaps {held:?}, which task {} holds", other.id);
                return Err(Code::LeaseConflict.error(message).with("task", other.id.as_str()));
            }
        }
    }
    Ok(())
}

pub fn acquire(
    board: &Rc<Board>,
    pane: &Rc<Pane>,
    task: &Task,
    paths: Vec<String>,
) -> Result<PathLease, Error> {
    check_free(board, task, &paths)?;
    let leases = &board.leases;
    if let Some(same) =
        leases.select(|it| it.task == task.id && it.pane == pane.id.0 && it.paths == paths).pop()
    {
        return Ok(same);
    }
    leases.check_room(MAX_LEASES)?;
    let id = format!("l{}", board.fleet.store.next("lease", 0)?);
    let lease = PathLease { id, pane: pane.id.0, task: task.id.clone(), paths, acquired: seconds_now() };
    leases.put(&lease)?;
    board.fleet.events.publish(Event::LeaseAcquired(lease.clone()));
    watch::follow(board, pane);
    Ok(lease)
}

/// Gives the ids of those released.
pub fn release(board: &Board, unwanted: impl Fn(&PathLease) -> bool) -> Vec<String> {
    let ids: Vec<_> = board.leases.remove(unwanted).into_iter().map(|it| it.id).collect();
    ids.iter()
        .cloned()
        .for_each(|id| board.fleet.events.publish(Event::LeaseReleased(ReleasedLeases::One { id })));
    ids
}
