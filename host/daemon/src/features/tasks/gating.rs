//! Running a task's gate. Each run is stored before it starts, so the next daemon sees it through.

use std::rc::Rc;

use hive_protocol::methods::{Task, TaskStatus};
use hive_protocol::{Code, Error, Event};
use tokio::task::spawn_local;

use super::{Board, Busy, GATING, change, complete, environment};
use crate::base::{Environment, random, subprocess};
use crate::fleet::worker;
use crate::fleet::worker::gate::{self, Gate, GateFailure};
use crate::git::Git;

/// `env` is that of the command that asks, if it brought one.
pub fn begin(board: &Rc<Board>, id: &str, env: Option<Environment>) -> Result<(), Error> {
    folder(board, &board.at_rest(id)?)?;
    let task = change(board, id, |task| {
        (task.status, task.gate_run, task.gated_commit) = (TaskStatus::Review, Some(random::hex()), None);
    })?;
    board.fleet.events.publish(Event::TaskGateRunning { id: task.id.clone(), gate: task.gate.clone() });
    see_through(board, task, env);
    Ok(())
}

/// Takes up each gate that the last daemon left, or that waited for its variables.
pub fn go_on(board: &Rc<Board>) {
    let is_due = |task: &Task| task.status == TaskStatus::Review && task.gate_run.is_some();
    for task in board.tasks.select(|task| is_due(task) && board.at_rest(&task.id).is_ok()) {
        see_through(board, task, None);
    }
}

fn see_through(board: &Rc<Board>, task: Task, env: Option<Environment>) {
    let gate = Gate::named(&board.fleet.places, task.gate_run.as_deref().unwrap_or_default());
    let env = match environment::for_step(board, &task, env) {
        Err(missing) if !gate.has_begun() => {
            let note = format!("its gate: {missing}");
            if task.notes.last() != Some(&note) {
                let _ = change(board, &task.id, |task| task.notes.push(note));
            }
            return;
        }
        env => env.unwrap_or_default(),
    };
    let busy = Busy::with(board, &task.id, GATING);
    spawn_local(async move {
        let (board, id) = (&busy.board, &task.id);
        let git = task.worktree.as_ref().map(|it| Git::in_folder(it, Code::GitError, env.clone()));
        let verdict = match gate.has_begun() {
            true => gate.follow().await,
            false => run(board, &task, &gate, env).await.unwrap_or_else(|error| {
                Err(GateFailure {
                    code: None,
                    message: format!("the gate could not be run: {}", error.message),
                })
            }),
        };
        if let Some(git) = git {
            gate.note_litter(&board.fleet, &git).await;
        }
        let stored = match verdict {
            Ok(()) => {
                board.fleet.events.publish(Event::TaskGatePassed { id: id.clone() });
                complete(board, id)
            }
            Err(failure) => {
                board.fleet.events.publish(Event::TaskGateFailed { id: id.clone(), code: failure.code });
                let stored = change(board, id, |task| {
                    (task.gate_run, task.gated_commit) = (None, None);
                    task.outputs.push(failure.message);
                });
                stored.map(drop)
            }
        };
        match stored {
            Ok(()) => gate.forget(),
            Err(error) => tracing::error!("after the gate of task {id}: {:?}", error.code),
        }
    });
}

async fn run(
    board: &Board,
    task: &Task,
    gate: &Gate,
    mut env: Environment,
) -> Result<Result<(), GateFailure>, Error> {
    let cwd = folder(board, task)?;
    if task.branch.is_some() {
        let commit = clean_head(&Git::in_folder(&cwd, Code::GitError, env.clone())).await;
        change(board, &task.id, |task| task.gated_commit = commit)?;
    }
    env.insert("HIVE_TASK_ID".to_owned(), task.id.clone());
    let (script, worker) = (
        subprocess::script(task.gate.as_deref().unwrap_or_default()),
        environment::confinement(board, &task.id),
    );
    let argv = gate::prepare(&board.fleet, worker.as_ref(), script, &cwd, &mut env).await?;
    Ok(gate.run(argv, &cwd, env).await)
}

fn folder(board: &Board, task: &Task) -> Result<String, Error> {
    worker::project_folder(&board.fleet, task.worktree.as_deref().or(task.cwd.as_deref()), None)
}

/// The commit that the gate is about to see, unless the files differ from it.
async fn clean_head(git: &Git) -> Option<String> {
    let head = git.commit("HEAD").await.ok()??;
    git.uncommitted().await.ok()?.is_empty().then_some(head)
}
