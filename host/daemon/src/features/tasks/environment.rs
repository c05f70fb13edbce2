//! The variables and the confinement that a task's gate and merge run with.

use hive_protocol::methods::{AccessLevel, Task};
use serde::{Deserialize, Serialize};

use super::Board;
use crate::base::{Environment, Missing, Surroundings, own_environment, record};
use crate::pane::{Confined, Pane};

/// Of the command that last added, claimed or started a task.
#[derive(Clone, Serialize, Deserialize)]
pub struct OfTask {
    pub task: String,
    pub surroundings: Surroundings,
    /// Of a worker that could write its files. It stays when another takes over, since they do too.
    pub confined: Option<Confined>,
}

record!(OfTask, "task environment", |it| it.task);

pub fn take(board: &Board, task: &str, env: &Environment, worker: Option<&Pane>) {
    let confined = worker.and_then(|pane| pane.state().record().confined.clone());
    let confined =
        confined.filter(|it| it.level == AccessLevel::Workspace).or_else(|| confinement(board, task));
    let record = OfTask { task: task.to_owned(), surroundings: board.fleet.seal_for_any(env), confined };
    board.environments.note(&record);
}

pub fn confinement(board: &Board, task: &str) -> Option<Confined> {
    board.environments.get(task).ok()?.confined
}

/// That of the command that asks, unless there is none or it names another account. Then the task's own.
pub fn for_step(board: &Board, task: &Task, asking: Option<Environment>) -> Result<Environment, Missing> {
    let Ok(OfTask { surroundings, .. }) = board.environments.get(&task.id) else {
        return Ok(asking.unwrap_or_else(own_environment));
    };
    asking
        .filter(|env| surroundings.has_same_account_as(env))
        .map_or_else(|| board.fleet.vault.open(&surroundings), Ok)
}

/// The task's own, once a command has brought what it lacks.
pub async fn awaited(board: &Board, id: &str) -> Environment {
    match board.environments.get(id) {
        Ok(OfTask { surroundings, .. }) => board.fleet.vault.until_open(&surroundings).await,
        Err(_) => own_environment(),
    }
}
