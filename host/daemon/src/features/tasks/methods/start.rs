//! Opening a pane for a task.

use std::rc::Rc;

use hive_catalog::Wish;
use hive_protocol::event::StartedTask;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, Method, PaneRef};

use crate::base::{invalid, random};
use crate::features::Handle;
use crate::features::tasks::{self, Board, Busy};
use crate::fleet::{Caller, NewPane, Placement, limits, worker};
use crate::git::Git;
use crate::pane::Pane;

impl Handle<Board> for TaskNext {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<NextTask, Error> {
        let TaskNext { start, agent, mode, access, env } = self;
        // The method counts as a read, which any token with the scope `read` may make.
        if start {
            call.authorize(&TaskStart::CONTRACT)?;
        }
        let is_ready =
            |task: &&Task| tasks::check_ready(board, task).is_ok() && board.at_rest(&task.id).is_ok();
        let next = board.tasks.rows().iter().find(is_ready).cloned();
        match next {
            Some(Task { id, .. }) if start => {
                let request = TaskStart { id, mode, agent, branch: None, workspace_id: None, access, env };
                Ok(NextTask { task: Some(request.handle(board, call).await?.task) })
            }
            task => Ok(NextTask { task }),
        }
    }

    fn result_type(reply: &NextTask) -> &'static str {
        if reply.task.is_some() { "task" } else { "none" }
    }
}

impl Handle<Board> for TaskStart {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<TheTask, Error> {
        let (id, mode) = (self.id.as_str(), self.mode.unwrap_or_default());
        let mut task = board.at_rest(id)?;
        let own_folder = task.cwd.as_deref().filter(|_| self.workspace_id.is_none());
        let project = worker::project_folder(&board.fleet, own_folder, self.workspace_id.as_deref())?;
        task.cwd = Some(project.clone());
        tasks::check_ready(board, &task)?;
        let branch = match (mode, self.branch) {
            (WorkerMode::Workspace, Some(_)) => {
                return Err(invalid("a branch needs a worktree"));
            }
            (WorkerMode::Workspace, None) => None,
            // Another session's board counts from 1 too, and may work on the same repository.
            (WorkerMode::Worktree, named) => {
                named.or(task.branch.clone()).or_else(|| Some(format!("hive/{id}-{}", &random::hex()[..4])))
            }
        };
        let prompt = task.prompt.clone().unwrap_or_else(|| task.title.clone());
        // What would be refused must not cost a checkout.
        let one_shot = match (&self.agent, self.access) {
            (Some(agent), Some(level)) => Some(worker::plan(&board.fleet, &project, agent, level, &prompt)?),
            (None, Some(_)) => return Err(invalid("an access level needs an agent")),
            (Some(agent), None) => {
                let wish = Wish { agent: Some(agent), ..Wish::default() };
                let registry = board.fleet.fresh_registry_in(&project);
                registry.choose(&wish).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
                None
            }
            (None, None) => None,
        };

        let parent = self.env.as_ref().and_then(|env| board.fleet.pane_of(env));
        let Origin { parent, env, .. } = call.complete(Origin { parent, env: self.env, ..Origin::default() });
        limits::check_start(&board.fleet, parent)?;

        let _busy = Busy::with(board, id, "is being started");
        let mut env = env.unwrap_or_default();
        env.insert("HIVE_TASK_ID".to_owned(), id.to_owned());
        let project_git = Git::in_folder(&project, Code::GitError, env.clone());
        let into = match (&branch, task.into) {
            (None, _) => None,
            (_, Some(into)) if branch == task.branch => Some(into),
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
            let pane = match one_shot {
                Some(run) => worker::launch(&board.fleet, run, format!("task {id}"), origin).await,
                None => open_interactive(board, call, self.agent, prompt, origin).await,
            };
            let pane = site.or_undo(pane).await?;
            tasks::environment::take(board, id, &env, Some(&pane));
            let assigned = tasks::assign(board, &pane, id, |task| {
                task.worktree = branch.as_ref().map(|_| site.origin.cwd.clone());
                (task.status, task.access) = (TaskStatus::Running, self.access);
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
        Ok(TheTask { task })
    }
}

async fn open_interactive(
    board: &Rc<Board>,
    call: &impl Caller,
    agent: Option<String>,
    prompt: String,
    origin: Origin,
) -> Result<Rc<Pane>, Error> {
    if agent.is_none() {
        return board.fleet.launch(NewPane { origin, ..NewPane::default() }).await;
    }
    let request = AgentSpawn { agent, prompt: Some(prompt), origin, ..AgentSpawn::default() };
    let launched = board.fleet.spawn(request, call, Placement::OwnTab, false).await?;
    board.fleet.find(&PaneRef(launched.pane.to_string()))
}
