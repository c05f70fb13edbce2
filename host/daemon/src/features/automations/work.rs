//! Carrying out one run: a worker in a new pane, or a prompt for a live agent.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{
    AgentStatus, AutomationTarget, AutomationTask, IfBusy, Origin, RunStatus, WorkerMode,
};
use hive_protocol::{Code, Error};

use super::{Plan, Run, binding, runs};
use crate::base::surroundings::{Environment, Surroundings};
use crate::base::{random, subprocess};
use crate::fleet::worker;
use crate::fleet::worker::gate::Gate;
use crate::git::Git;
use crate::git::removal::remove_worktree;
use crate::pane::confinement::around_gate;
use crate::pane::prompts::queue;
use crate::pane::{Pane, PaneState};
use crate::server::daemon::Daemon;

const INTERRUPTED: &str = "the daemon or the machine stopped during it, and it is not repeated";

/// A run that is not new was begun by an earlier daemon, and is only followed to its end.
pub async fn carry_out(daemon: &Rc<Daemon>, run: &mut Run, is_new: bool) -> Result<RunStatus, String> {
    let gate = gate_of(daemon, run);
    if gate.has_begun() {
        return gate.follow().await.map(|()| RunStatus::Succeeded).map_err(|failure| failure.message);
    }
    let Plan { automation, surroundings, .. } =
        daemon.automations.plans.get(&run.shown.automation_id).map_err(|error| error.message)?;
    let pane = match (is_new, &automation.target) {
        (false, _) => find_again(daemon, run).ok_or(INTERRUPTED)?,
        (true, AutomationTarget::NewWorker) => {
            launch(daemon, run, &automation.task, &surroundings).await.map_err(|error| error.message)?
        }
        (true, AutomationTarget::ActiveAgent { if_busy, .. }) => {
            let pane = binding::resolve(daemon, &automation.id).await.map_err(|error| error.message)?;
            if *if_busy == IfBusy::Skip && is_busy(&pane.state()) {
                return Ok(RunStatus::Skipped);
            }
            (run.is_for_live_agent, run.shown.pane) = (true, Some(pane.id));
            daemon.automations.runs.note(&daemon.store, run);
            queue::enqueue_once(&pane, automation.task.prompt.clone(), mark(run))
                .map_err(|error| error.message)?;
            pane
        }
    };
    if run.is_for_live_agent {
        return delivery(&pane, &mark(run)).await;
    }
    (run.shown.pane, run.terminal) = (Some(pane.id), Some(pane.state().record.terminal_id.clone()));
    daemon.automations.runs.note(&daemon.store, run);
    let outcome = worker::verdict(&pane, &automation.task.prompt).await;
    run.shown.output = worker::last_output(&pane).await;
    outcome?;
    if let (Some(command), Some(cwd)) = (&automation.task.gate, &run.shown.cwd) {
        run.shown.error =
            daemon.vault.open(&surroundings).err().map(|missing| format!("its gate: {missing}"));
        daemon.automations.runs.note(&daemon.store, run);
        let mut env = daemon.vault.until_open(&surroundings).await;
        env.insert("HIVE_AUTOMATION_ID".to_owned(), automation.id.clone());
        let worker = pane.state().record.confined.clone();
        let argv = around_gate(daemon, worker.as_ref(), subprocess::script(command), cwd, &mut env).await;
        gate.run(argv.map_err(|error| error.message)?, cwd, env).await.map_err(|failure| failure.message)?;
    }
    Ok(RunStatus::Succeeded)
}

pub fn gate_of(daemon: &Daemon, run: &Run) -> Gate {
    Gate::named(&daemon.places, &format!("{}-{}", run.shown.id, run.shown.scheduled_at))
}

/// The title of its worker's pane, or the key of its prompt.
fn mark(run: &Run) -> String {
    format!("automation {} {}", run.shown.automation_id, run.shown.id)
}

fn find_again(daemon: &Daemon, run: &Run) -> Option<Rc<Pane>> {
    daemon.panes().into_iter().find(|pane| {
        let state = pane.state();
        match &run.terminal {
            _ if run.is_for_live_agent => state.prompts.get(&mark(run)).is_some(),
            Some(terminal) => state.record.terminal_id == *terminal,
            None => state.record.title == Some(mark(run)),
        }
    })
}

fn is_busy(state: &PaneState) -> bool {
    state.prompts.pending().next().is_some()
        || matches!(state.status(), Some(AgentStatus::Working | AgentStatus::Blocked))
}

async fn delivery(pane: &Pane, key: &str) -> Result<RunStatus, String> {
    let result = pane.until(None, |state| match state.prompts.get(key) {
        Some(prompt) => prompt.result.clone(),
        None => Some(Err(Code::SendFailed.error("its prompt was taken out of the queue"))),
    });
    let result = result.await.and_then(Option::transpose);
    result.map(|_| RunStatus::Delivered).map_err(|error| error.message)
}

async fn launch(
    daemon: &Rc<Daemon>,
    run: &mut Run,
    task: &AutomationTask,
    surroundings: &Surroundings,
) -> Result<Rc<Pane>, Error> {
    let project = worker::project_folder(daemon, task.cwd.as_deref(), None)?;
    let one_shot = worker::plan(
        daemon,
        &project,
        task.agent_id.as_deref().unwrap_or_default(),
        task.access,
        &task.prompt,
    )?;
    let env = daemon.vault.open(surroundings)?;
    clear_up_after_last(daemon, &run.shown.automation_id, env.clone()).await;
    let branch = format!("hive/{}-{}-{}", run.shown.automation_id, run.shown.id, &random::hex()[..4]);
    run.shown.branch = Some(branch).filter(|_| task.mode == WorkerMode::Worktree);
    let origin = Origin { cwd: project.clone(), env: Some(env), parent: run.asker, size: None };
    let site = worker::prepare(daemon, origin, run.shown.branch.as_deref()).await?;
    (run.shown.cwd, run.project) = (Some(site.origin.cwd.clone()), Some(project));
    daemon.automations.runs.note(&daemon.store, run);
    site.or_undo(worker::launch(daemon, one_shot, mark(run), site.origin.clone()).await).await
}

/// Closes the last worker's pane, and removes its worktree and branch if it left nothing in them.
async fn clear_up_after_last(daemon: &Daemon, id: &str, env: Environment) {
    let Some(last) = runs::of(daemon, id).into_iter().rfind(|run| run.project.is_some()) else { return };
    if let Some(pane) = find_again(daemon, &last).filter(|pane| pane.state().exit.is_some()) {
        pane.close().await;
    }
    let (Some(project), Some(cwd), Some(branch)) = (&last.project, &last.shown.cwd, &last.shown.branch)
    else {
        return;
    };
    let is_in_use = daemon.panes().iter().any(|pane| Path::new(&pane.state().cwd).starts_with(cwd));
    let git = Git::in_folder(project, Code::GitError, env);
    if !is_in_use
        && git.run(["merge-base", "--is-ancestor", &format!("refs/heads/{branch}"), "HEAD"]).await.is_ok()
        && remove_worktree(daemon, &git, Path::new(cwd), false).await.is_ok()
    {
        let _ = git.run(["branch", "--delete", branch]).await;
    }
}
