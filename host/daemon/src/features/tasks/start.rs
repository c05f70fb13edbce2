//! Opening a pane for a task.

use std::rc::Rc;

use hive_catalog::Wish;
use hive_protocol::event::StartedTask;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, PaneId, PaneRef};

use crate::base::{invalid, random};
use crate::features::tasks::{self, Board, Busy, leases};
use crate::fleet::one_shot::OneShot;
use crate::fleet::{Caller, Fleet, NewPane, Placement, limits, worker};
use crate::git::Git;
use crate::pane::Pane;

/// What a run says beyond the request.
#[derive(Default)]
pub struct Brief {
    pub parent: Option<PaneId>,
    /// In place of the task's own.
    pub prompt: Option<String>,
    /// A start that repeats it, after a crash, gets the first one's pane.
    pub key: Option<String>,
    /// The branch to start from and land on, in place of the one that the project is on.
    pub into: Option<String>,
}

pub async fn start(
    board: &Rc<Board>,
    call: &impl Caller,
    request: TaskStart,
    brief: Brief,
) -> Result<Task, Error> {
    let (id, mode) = (request.id.as_str(), request.mode.unwrap_or_default());
    let task = board.at_rest(id)?;
    let own_folder = task.cwd.as_deref().filter(|_| request.workspace_id.is_none());
    let project = worker::project_folder(&board.fleet, own_folder, request.workspace_id.as_deref())?;
    let task = tasks::check_ready(board, id, Some(&project)).await?;
    let branch = match (mode, request.branch) {
        (WorkerMode::Workspace, Some(_)) => {
            return Err(invalid("a branch needs a worktree"));
        }
        (WorkerMode::Workspace, None) => None,
        // Another session's board counts from 1 too, and may work on the same repository.
        (WorkerMode::Worktree, named) => {
            named.or(task.branch.clone()).or_else(|| Some(format!("hive/{id}-{}", &random::hex()[..4])))
        }
    };
    let prompt = brief.prompt.or(task.prompt.clone()).unwrap_or_else(|| task.title.clone());
    // What would be refused must not cost a checkout.
    let one_shot = match (&request.agent, request.access) {
        (Some(agent), level) => plan(&board.fleet, &project, agent, level, &prompt)?,
        (None, Some(_)) => return Err(invalid("an access level needs an agent")),
        (None, None) => None,
    };

    let Origin { parent, env, .. } =
        call.complete(Origin { parent: brief.parent, env: request.env, ..Origin::default() });
    limits::check_start(&board.fleet, parent)?;

    let _busy = Busy::with(board, id, "is being started");
    let mut env = env.unwrap_or_default();
    env.insert("HIVE_TASK_ID".to_owned(), id.to_owned());
    let project_git = Git::in_folder(&project, Code::GitError, env.clone());
    let into = match (&branch, task.into) {
        (None, _) => None,
        (_, Some(into)) if branch == task.branch => Some(into),
        _ if brief.into.is_some() => brief.into,
        _ => project_git.current_branch().await?,
    };
    // Stored first, so that a start which the daemon's death cuts short is tried again in the same worktree.
    let earlier = board.tasks.get(id)?;
    tasks::change(board, id, |task| {
        (task.cwd, task.branch, task.into) = (Some(project.clone()), branch.clone(), into);
    })?;
    let started = async {
        let origin = Origin { cwd: project, env: Some(env.clone()), parent, ..Origin::default() };
        let base = tasks::base::of_branch(board, &project_git, id).await?;
        let site = worker::prepare_at(&board.fleet, origin, branch.as_deref(), &base).await?;
        let origin = site.origin.clone();
        let pane = match (brief.key.as_deref().and_then(|key| board.fleet.pane_launched_as(key)), one_shot) {
            (Some(pane), _) => Ok(pane),
            (None, Some(run)) => {
                worker::launch(&board.fleet, run, format!("task {id}"), brief.key, origin).await
            }
            (None, None) => open_interactive(board, call, request.agent, prompt, brief.key, origin).await,
        };
        let pane = site.or_undo(pane).await?;
        tasks::environment::take(board, id, &env, Some(&pane));
        let assigned = leases::check_free(board, || board.tasks.get(id)).await.and_then(|_| {
            tasks::assign(board, &pane, id, |task| {
                task.worktree = branch.as_ref().map(|_| site.origin.cwd.clone());
                (task.status, task.access) = (TaskStatus::Running, request.access);
            })
        });
        if assigned.is_err() {
            pane.close().await;
        }
        Ok((site.or_undo(assigned).await?, pane, site.origin))
    };
    let (task, pane, Origin { cwd, .. }) = started.await.inspect_err(|error: &Error| {
        // A worktree that could not be taken back stays the task's.
        let kept = error.details.get("worktree").and_then(|it| it.as_str());
        let _ = tasks::change(board, id, |task| match kept {
            Some(folder) => task.worktree = Some(folder.to_owned()),
            None => (task.cwd, task.branch, task.into) = (earlier.cwd, earlier.branch, earlier.into),
        });
    })?;
    let layout = board.fleet.layout();
    let workspace_id = layout.workspace_of(pane.id).map(|workspace| workspace.id.clone());
    let tab_id = layout.spot_of(pane.id).map(|spot| layout.tab(spot).id.clone());
    let (id, worktree) = (task.id.clone(), task.worktree.clone());
    let started = StartedTask { id, pane: pane.id, mode, cwd, worktree, branch, workspace_id, tab_id };
    board.fleet.events.publish(Event::TaskStarted(started));
    Ok(task)
}

/// Fails if the agent cannot work so. None for an interactive one.
pub fn plan(
    fleet: &Fleet,
    project: &str,
    agent: &str,
    level: Option<AccessLevel>,
    prompt: &str,
) -> Result<Option<OneShot>, Error> {
    if let Some(level) = level {
        return worker::plan(fleet, project, agent, level, prompt).map(Some);
    }
    let (registry, wish) = (fleet.fresh_registry_in(project), Wish { agent: Some(agent), ..Wish::default() });
    registry.choose(&wish).map(|_| None).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))
}

async fn open_interactive(
    board: &Rc<Board>,
    call: &impl Caller,
    agent: Option<String>,
    prompt: String,
    key: Option<String>,
    origin: Origin,
) -> Result<Rc<Pane>, Error> {
    if agent.is_none() {
        return board.fleet.launch(NewPane { origin, ..NewPane::default() }).await;
    }
    let request =
        AgentSpawn { agent, prompt: Some(prompt), idempotency_key: key, origin, ..AgentSpawn::default() };
    let launched = board.fleet.spawn(request, call, Placement::OwnTab, false).await?;
    board.fleet.find(&PaneRef(launched.pane.to_string()))
}
