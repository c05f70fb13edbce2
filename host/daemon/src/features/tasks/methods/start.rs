//! Opening a pane for a task.

use std::rc::Rc;

use hive_catalog::Wish;
use hive_protocol::methods::{
    AgentSpawn, NextTask, Origin, Task, TaskNext, TaskStart, TaskStatus, TheTask, WorkerMode,
};
use hive_protocol::{Code, Error, Method, PaneRef};
use serde_json::{Map, json};

use crate::features::tasks::{self, Busy};
use crate::fleet::launch::NewPane;
use crate::fleet::layout::Placement;
use crate::fleet::{limits, worker};
use crate::git::Git;
use crate::pane::Pane;
use crate::server::connection::Call;
use crate::server::methods::Serve;
use crate::server::methods::spawn::spawn;

impl Serve for TaskNext {
    async fn serve(self, call: &Call<'_>) -> Result<NextTask, Error> {
        let (daemon, TaskNext { start, agent, mode, access, env }) = (call.daemon, self);
        // The method counts as a read, which any token with the scope `read` may make.
        if let Some(token) = call.token.as_ref().filter(|_| start) {
            token.authorize(daemon, call.door, &TaskStart::CONTRACT, &mut Map::new())?;
        }
        let is_ready =
            |task: &&Task| tasks::check_ready(daemon, task).is_ok() && daemon.tasks.at_rest(&task.id).is_ok();
        let next = daemon.tasks.tasks.rows().iter().find(is_ready).cloned();
        match next {
            Some(Task { id, .. }) if start => {
                let request = TaskStart { id, mode, agent, branch: None, workspace_id: None, access, env };
                Ok(NextTask { task: Some(request.serve(call).await?.task) })
            }
            task => Ok(NextTask { task }),
        }
    }

    fn result_type(reply: &NextTask) -> &'static str {
        if reply.task.is_some() { "task" } else { "none" }
    }
}

impl Serve for TaskStart {
    async fn serve(self, call: &Call<'_>) -> Result<TheTask, Error> {
        let (daemon, id, mode) = (call.daemon, self.id.as_str(), self.mode.unwrap_or_default());
        let mut task = daemon.tasks.at_rest(id)?;
        let own_folder = task.cwd.as_deref().filter(|_| self.workspace_id.is_none());
        let project = worker::project_folder(daemon, own_folder, self.workspace_id.as_deref())?;
        task.cwd = Some(project.clone());
        tasks::check_ready(daemon, &task)?;
        let branch = match (mode, self.branch) {
            (WorkerMode::Workspace, Some(_)) => {
                return Err(Code::InvalidRequest.error("a branch needs a worktree"));
            }
            (WorkerMode::Workspace, None) => None,
            // Another session's board counts from 1 too, and may work on the same repository.
            (WorkerMode::Worktree, named) => named
                .or(task.branch.clone())
                .or_else(|| Some(format!("hive/{id}-{}", &crate::base::random::hex()[..4]))),
        };
        let prompt = task.prompt.clone().unwrap_or_else(|| task.title.clone());
        // What would be refused must not cost a checkout.
        let one_shot = match (&self.agent, self.access) {
            (Some(agent), Some(level)) => Some(worker::plan(daemon, &project, agent, level, &prompt)?),
            (None, Some(_)) => return Err(Code::InvalidRequest.error("an access level needs an agent")),
            (Some(agent), None) => {
                let wish = Wish { agent: Some(agent), ..Wish::default() };
                let registry = daemon.fresh_registry_in(&project);
                registry.choose(&wish).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
                None
            }
            (None, None) => None,
        };

        let parent = self.env.as_ref().and_then(|env| daemon.pane_of(env));
        let Origin { parent, env, .. } = call.complete(Origin { parent, env: self.env, ..Origin::default() });
        limits::check_start(daemon, parent)?;

        let _busy = Busy::with(daemon, id, "is being started");
        let mut env = env.unwrap_or_default();
        env.insert("HIVE_TASK_ID".to_owned(), id.to_owned());
        let project_git = Git::in_folder(&project, Code::GitError, env.clone());
        let into = match (&branch, task.into) {
            (None, _) => None,
            (_, Some(into)) if branch == task.branch => Some(into),
            _ => project_git.current_branch().await?,
        };
        // Stored first, so that a start which the daemon's death cuts short is tried again in the same worktree.
        let earlier = daemon.tasks.tasks.get(id)?;
        tasks::change(daemon, id, "task.updated", |task| {
            (task.cwd, task.branch, task.into) = (Some(project.clone()), branch.clone(), into);
        })?;
        let started = async {
            let origin = Origin { cwd: project, env: Some(env.clone()), parent, ..Origin::default() };
            let base = tasks::base::of_branch(daemon, &project_git, id).await?;
            let site = worker::prepare_at(daemon, origin, branch.as_deref(), &base).await?;
            let origin = site.origin.clone();
            let pane = match one_shot {
                Some(run) => worker::launch(daemon, run, format!("task {id}"), origin).await,
                None => open_interactive(call, self.agent, prompt, origin).await,
            };
            let pane = site.or_undo(pane).await?;
            tasks::environment::take(daemon, id, &env, Some(&pane));
            let assigned = tasks::assign(&pane, id, |task| {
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
            let _ = tasks::change(daemon, id, "task.updated", |task| match kept {
                Some(folder) => task.worktree = Some(folder.to_owned()),
                None => (task.cwd, task.branch, task.into) = (earlier.cwd, earlier.branch, earlier.into),
            });
        })?;
        let layout = daemon.layout.borrow();
        let started = json!({
            "id": id, "pane": pane.id, "mode": mode, "cwd": cwd, "worktree": task.worktree, "branch": branch,
            "workspace_id": layout.workspace_of(pane.id).map(|workspace| &workspace.id),
            "tab_id": layout.spot_of(pane.id).map(|spot| &layout.tab(spot).id),
        });
        daemon.events.publish("task.started", started);
        Ok(TheTask { task })
    }
}

async fn open_interactive(
    call: &Call<'_>,
    agent: Option<String>,
    prompt: String,
    origin: Origin,
) -> Result<Rc<Pane>, Error> {
    if agent.is_none() {
        return NewPane { origin, ..NewPane::default() }.launch(call).await;
    }
    let request = AgentSpawn { agent, prompt: Some(prompt), origin, ..AgentSpawn::default() };
    let launched = spawn(request, call, Placement::OwnTab, false).await?;
    call.daemon.find(&PaneRef(launched.pane.to_string()))
}
