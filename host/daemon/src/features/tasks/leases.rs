//! Paths that a pane has reserved for a task. They bind only those who ask.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use hive_protocol::event::ReleasedLeases;
use hive_protocol::methods::{PathLease, Task};
use hive_protocol::{Code, Error, Event};

use super::{Board, paths, watch};
use crate::base::{off_the_loop, record, seconds_now};
use crate::pane::Pane;

/// Limit on tasks and schedules: leases. More are refused.
pub const MAX_LEASES: usize = 1000;

record!(PathLease, "lease", |it| it.id);

/// Paths in a task's project: those of a lease, or else the task's own.
#[derive(Clone)]
pub struct Claim {
    pub task: Arc<Task>,
    lease: Option<Arc<PathLease>>,
}

impl Claim {
    pub fn of(task: &Arc<Task>) -> Claim {
        Claim { task: task.clone(), lease: None }
    }

    /// Equal while neither record is replaced.
    fn identity(&self) -> (*const Task, Option<*const PathLease>) {
        (Arc::as_ptr(&self.task), self.lease.as_ref().map(Arc::as_ptr))
    }

    /// Each path as it was given, and from the top.
    fn whole_paths(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str> + Clone)> {
        let project = self.task.cwd.as_deref().unwrap_or_default();
        let given = self.lease.as_ref().map_or(&self.task.paths, |lease| &lease.paths);
        given.iter().map(|path| (path.as_str(), paths::parts(project).chain(paths::parts(path))))
    }

    /// Fails if another task holds any of its paths.
    fn check_against(&self, held: &[Claim]) -> Result<(), Error> {
        for other in held.iter().filter(|other| other.task.id != self.task.id) {
            for (taken, whole) in other.whole_paths() {
                if let Some((path, _)) =
                    self.whole_paths().find(|(_, it)| paths::overlap(it.clone(), whole.clone()))
                {
                    let holder = other.task.id.as_str();
                    let message = format!("{path:?} overlaps {taken:?}, which task {holder} holds");
                    return Err(Code::LeaseConflict.error(message).with("task", holder));
                }
            }
        }
        Ok(())
    }
}

/// What tasks have leased, or are being started or run with.
fn held(board: &Board) -> Vec<Claim> {
    let (leases, tasks, busy) = (board.leases.rows(), board.tasks.rows(), board.busy.borrow());
    let leased = leases
        .iter()
        .filter_map(|it| Some(Claim { task: board.tasks.share(&it.task)?, lease: Some(it.clone()) }));
    let is_in_hand = |task: &&Arc<Task>| {
        (busy.contains_key(&task.id) && !task.status.is_finished()) || board.is_run(&task.id)
    };
    leased.chain(tasks.iter().filter(is_in_hand).map(Claim::of)).collect()
}

/// The first of these whose paths were free a moment ago.
pub async fn first_free(board: &Board, wanted: Vec<Claim>) -> Result<Option<Claim>, Error> {
    let held = held(board);
    off_the_loop(move || wanted.into_iter().find(|claim| claim.check_against(&held).is_ok())).await
}

/// Fails if another task holds any of the paths of the task that `wanted` gives.
///
/// Paths are compared on another thread, and then with whatever was taken meanwhile. So both this and what `wanted`
/// checks hold until the caller's next `await`.
pub async fn check_free(board: &Board, wanted: impl Fn() -> Result<Task, Error>) -> Result<Task, Error> {
    let (mut place, mut passed) = (None, Vec::new());
    loop {
        let task = wanted()?;
        let next_place = Some((task.cwd.clone(), task.paths.clone()));
        if std::mem::replace(&mut place, next_place) != place {
            passed.clear();
        }
        let known: HashSet<_> = passed.iter().map(Claim::identity).collect();
        let is_new = |other: &Claim| other.task.id != task.id && !known.contains(&other.identity());
        let new: Vec<Claim> = held(board).into_iter().filter(is_new).collect();
        if new.is_empty() || task.paths.is_empty() {
            return Ok(task);
        }
        let claim = Claim::of(&Arc::new(task));
        passed.extend(off_the_loop(move || claim.check_against(&new).map(|()| new)).await??);
    }
}

/// For paths that [`check_free`] has just passed, or that the task holds already.
pub fn acquire(
    board: &Rc<Board>,
    pane: &Rc<Pane>,
    task: &str,
    paths: Vec<String>,
) -> Result<PathLease, Error> {
    let leases = &board.leases;
    if let Some(same) = leases.select(|it| it.task == task && it.pane == pane.id.0 && it.paths == paths).pop()
    {
        return Ok(same);
    }
    leases.check_room(MAX_LEASES)?;
    let id = format!("l{}", board.fleet.store.next("lease", 0)?);
    let lease = PathLease { id, pane: pane.id.0, task: task.to_owned(), paths, acquired: seconds_now() };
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
