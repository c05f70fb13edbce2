//! Landing a task's branch, and what that makes of the task.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{Landed, MergedTask, Origin, Task, TaskStatus};
use hive_protocol::{Code, Error, Event};
use tokio::task::spawn_local;

use super::{Board, Busy, change, environment, leases, race, wrong_status};
use crate::base::Environment;
use crate::fleet::landing::{self, Manner, Order, Step};
use crate::fleet::worker;
use crate::git::Git;

pub async fn merge(board: &Rc<Board>, id: &str, env: Option<Environment>) -> Result<MergedTask, Error> {
    let task = board.at_rest(id)?;
    let env = environment::for_step(board, &task, env)?;
    if task.branch.is_some() && task.status != TaskStatus::Done {
        return Err(wrong_status(&task, "only a done one can be merged"));
    }
    let merged = land(board, id, env).await;
    landing::forget(&board.fleet, &key(id));
    merged.map_err(|error| match error.code {
        Code::GateFailed => Error { code: Code::MergeUnavailable, ..error },
        _ => error,
    })
}

/// Sees a merge through that the last daemon began.
pub fn resume(board: &Rc<Board>, task: Task) {
    let busy = Busy::with(board, &task.id, "is being merged");
    spawn_local(async move {
        let (board, env) = (busy.board.clone(), environment::awaited(&busy.board, &task.id).await);
        drop(busy);
        let _ = land(&board, &task.id, env).await;
        landing::forget(&board.fleet, &key(&task.id));
    });
}

pub fn key(id: &str) -> String {
    format!("task-{id}")
}

/// One that was not done stays in `review` meanwhile, since it does not count as finished before its gate has passed.
pub async fn land(board: &Rc<Board>, id: &str, mut env: Environment) -> Result<MergedTask, Error> {
    let (task, events) = (board.at_rest(id)?, &board.fleet.events);
    let (Some(project), Some(branch)) = (task.cwd.clone(), task.branch.clone()) else {
        return Err(Code::MergeUnavailable.error(format!("task {id} has no branch of its own")));
    };
    let _busy = Busy::with(board, id, "is being merged");
    let (meanwhile, otherwise) = match task.status.is_finished() {
        true => (TaskStatus::Merging, TaskStatus::Done),
        false => (TaskStatus::Review, TaskStatus::Review),
    };
    change(board, id, |task| task.status = meanwhile)?;
    let into = task.into.clone().unwrap_or_default();
    events.publish(Event::TaskMergeStarted { id: id.to_owned(), branch: branch.clone(), into });
    env.insert("HIVE_TASK_ID".to_owned(), id.to_owned());
    let tell = |step| match (step, id.to_owned()) {
        (Step::Merging, _) => {}
        (Step::Gating, id) => events.publish(Event::TaskGateRunning { id, gate: task.gate.clone() }),
        (Step::Judged(Ok(())), id) => events.publish(Event::TaskGatePassed { id }),
        (Step::Judged(Err(code)), id) => events.publish(Event::TaskGateFailed { id, code }),
    };
    let landed = async {
        let order = Order {
            key: key(id),
            folder: worktree(board, &task, project, &branch, &env).await?,
            project: task.cwd.clone(),
            branch: Some(branch.clone()),
            into: task.into.clone(),
            message: task.title.clone(),
            gate: task.gate.clone(),
            passed: task.gated_commit.clone(),
            manner: Manner::MergeCommit,
            is_proposal: false,
            confined: environment::confinement(board, id),
            asker: board.fleet.pane_of(&env),
        };
        landing::land(&board.fleet, &order, env, tell).await
    };
    let error = match landed.await {
        Ok(landed) => return Ok(MergedTask { task: conclude(board, id, &landed)?, commit: landed.commit }),
        Err(error) => error,
    };
    let (id, files) = (id.to_owned(), error.details.get("files").cloned().unwrap_or_default());
    change(board, &id, |task| match error.details.get("output").and_then(|it| it.as_str()) {
        Some(output) => {
            (task.status, task.gated_commit) = (TaskStatus::Review, None);
            task.outputs.push(output.to_owned());
        }
        None => {
            task.status = if error.code == Code::MergeConflict { TaskStatus::Blocked } else { otherwise };
            task.notes.push(error.message.clone());
        }
    })?;
    events.publish(match serde_json::from_value(files) {
        Ok(files) => Event::TaskMergeConflict { id, branch, files },
        Err(_) => Event::TaskMergeFailed { id, branch, message: error.message.clone() },
    });
    Err(error)
}

/// It is made again if it was removed.
async fn worktree(
    board: &Board,
    task: &Task,
    project: String,
    branch: &str,
    env: &Environment,
) -> Result<String, Error> {
    if let Some(folder) = task.worktree.clone().filter(|folder| Path::new(folder).exists()) {
        return Ok(folder);
    }
    if Git::in_folder(&project, Code::GitError, env.clone()).tip(branch).await?.is_none() {
        return Err(Code::MergeUnavailable.error(format!("nothing was landed: the branch {branch} is gone")));
    }
    let origin = Origin { cwd: project, env: Some(env.clone()), ..Origin::default() };
    let folder = worker::prepare(&board.fleet, origin, Some(branch)).await?.origin.cwd.clone();
    change(board, &task.id, |task| task.worktree = Some(folder.clone())).map(|_| folder)
}

/// For a task whose branch is in its base, whoever landed it.
pub fn conclude(board: &Board, id: &str, landed: &Landed) -> Result<Task, Error> {
    let before = board.tasks.get(id)?;
    if before.status == TaskStatus::Merged {
        return Ok(before);
    }
    if !before.status.is_finished() {
        super::complete(board, id)?;
    }
    let task =
        change(board, id, |task| (task.status, task.into) = (TaskStatus::Merged, Some(landed.into.clone())))?;
    leases::release(board, |lease| lease.task == id);
    race::note_winner(board, &task);
    let (id, branch, commit) = (id.to_owned(), landed.branch.clone(), landed.commit.clone());
    board.fleet.events.publish(Event::TaskMerged { id, branch, into: task.into.clone(), commit });
    Ok(task)
}
