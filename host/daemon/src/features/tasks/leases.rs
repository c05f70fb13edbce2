//! Paths that a pane has reserved for a task. They bind only those who ask.

use std::rc::Rc;

use hive_protocol::event::ReleasedLeases;
use hive_protocol::methods::{PathLease, Task};
use hive_protocol::{Code, Error, Event};

use super::{Board, paths, watch};
use crate::base::{off_the_loop, record, seconds_now};
use crate::pane::Pane;

/// Limit on tasks and schedules: leases. More are refused.
pub const MAX_LEASES: usize = 1000;

record!(PathLease, "lease", |it| it.id);

/// The paths that tasks have leased, or are being started or run with. It can be taken to another thread.
pub struct Held(Vec<Claim>);

/// One task's paths, in its project.
pub struct Claim {
    pub task: String,
    project: String,
    paths: Vec<String>,
}

impl Claim {
    pub fn of(task: &Task, paths: &[String]) -> Claim {
        Claim { task: task.id.clone(), project: task.cwd.clone().unwrap_or_default(), paths: paths.to_vec() }
    }

    /// Each path as it was given, and from the top.
    fn whole_paths(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str> + Clone)> {
        self.paths.iter().map(|path| (path.as_str(), paths::parts(&self.project).chain(paths::parts(path))))
    }
}

impl Held {
    pub fn on(board: &Board) -> Held {
        let (leases, busy) = (board.leases.rows(), board.busy.borrow());
        let leased =
            leases.iter().filter_map(|it| board.tasks.read(&it.task, |task| Claim::of(task, &it.paths)));
        let is_in_hand = |task: &&Task| {
            (busy.contains_key(&task.id) && !task.status.is_finished()) || board.is_run(&task.id)
        };
        let tasks = board.tasks.rows();
        Held(leased.chain(tasks.iter().filter(is_in_hand).map(|task| Claim::of(task, &task.paths))).collect())
    }

    /// Fails if another task holds any of these paths.
    pub fn check_free(&self, wanted: &Claim) -> Result<(), Error> {
        for other in self.0.iter().filter(|other| other.task != wanted.task) {
            for (held, whole) in other.whole_paths() {
                if let Some((path, _)) =
                    wanted.whole_paths().find(|(_, it)| paths::overlap(it.clone(), whole.clone()))
                {
                    let message = format!("{path:?} overlaps {held:?}, which task {} holds", other.task);
                    return Err(Code::LeaseConflict.error(message).with("task", other.task.as_str()));
                }
            }
        }
        Ok(())
    }

    /// The first of these whose paths are free. That takes as long as both lists multiplied.
    pub async fn first_free(self, wanted: Vec<Claim>) -> Result<Option<String>, Error> {
        off_the_loop(move || {
            wanted.into_iter().find(|claim| self.check_free(claim).is_ok()).map(|it| it.task)
        })
        .await
    }
}

pub fn check_free(board: &Board, task: &Task, wanted: &[String]) -> Result<(), Error> {
    if wanted.is_empty() { Ok(()) } else { Held::on(board).check_free(&Claim::of(task, wanted)) }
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
