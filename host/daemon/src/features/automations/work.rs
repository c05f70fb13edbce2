//! Carrying out one run: a worker in a new pane, or a prompt for a live agent.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::{AutomationTarget, AutomationTask, IfBusy, Origin, RunStatus, WorkerMode};
use hive_protocol::{Code, Error};

use super::{Plan, Run, Schedules, binding, runs};
use crate::base::clock::in_seconds;
use crate::base::{Environment, Surroundings, random, subprocess};
use crate::fleet::worker;
use crate::fleet::worker::gate::{self, Gate};
use crate::fleet::worker::shift::{self, Pause, Progress};
use crate::fleet::worktrees::remove_worktree;
use crate::git::Git;
use crate::pane::{Offer, Pane, PaneState};

const INTERRUPTED: &str = "the daemon or the machine stopped during it, and it is not repeated";

/// A run that is not new was begun by an earlier daemon, and is only followed to its end.
pub async fn carry_out(schedules: &Rc<Schedules>, run: &mut Run, is_new: bool) -> Result<RunStatus, String> {
    let gate = gate_of(schedules, run);
    if gate.has_begun() {
        return gate.follow().await.map(|()| RunStatus::Succeeded).map_err(|failure| failure.message);
    }
    let Plan { automation, surroundings, .. } =
        schedules.plans.get(&run.shown.automation_id).map_err(|error| error.message)?;
    let pane = match (is_new, &automation.target) {
        (false, _) => find_again(schedules, run).ok_or(INTERRUPTED)?,
        (true, AutomationTarget::NewWorker) => {
            launch(schedules, run, &automation.task, &surroundings).await.map_err(|error| error.message)?
        }
        (true, AutomationTarget::ActiveAgent { if_busy, .. }) => {
            let pane = binding::resolve(schedules, &automation.id).await.map_err(|error| error.message)?;
            if *if_busy == IfBusy::Skip && is_busy(&pane).await.map_err(|error| error.message)? {
                return Ok(RunStatus::Skipped);
            }
            (run.is_for_live_agent, run.shown.pane) = (true, Some(pane.id));
            schedules.runs.note(run);
            pane.submit(Offer::queued(automation.task.prompt.clone(), Some(mark(run))))
                .await
                .map_err(|error| error.message)?;
            pane
        }
    };
    if run.is_for_live_agent {
        let key = mark(run);
        let started = worker::showing_resets(&pane, pane.await_start(&key), |at| {
            run.shown.resumes_at = at.map(in_seconds);
            schedules.runs.note(run);
        });
        return started.await.map(|_| RunStatus::Delivered).map_err(|error| error.message);
    }
    let pane = see_worker_through(schedules, run, &automation.task, pane).await?;
    if let (Some(command), Some(cwd)) = (&automation.task.gate, &run.shown.cwd) {
        run.shown.error =
            schedules.fleet.vault.open(&surroundings).err().map(|missing| format!("its gate: {missing}"));
        schedules.runs.note(run);
        let mut env = schedules.fleet.vault.until_open(&surroundings).await;
        env.insert("HIVE_AUTOMATION_ID".to_owned(), automation.id.clone());
        let worker = pane.state().record().confined.clone();
        let argv =
            gate::prepare(&schedules.fleet, worker.as_ref(), subprocess::script(command), cwd, &mut env)
                .await;
        gate.run(argv.map_err(|error| error.message)?, cwd, env).await.map_err(|failure| failure.message)?;
    }
    Ok(RunStatus::Succeeded)
}

/// A held queue counts, since the prompt would wait in it.
async fn is_busy(pane: &Pane) -> Result<bool, Error> {
    let look = |state: &PaneState| {
        let is_busy = state.is_busy() || state.is_halted() || state.prompts().pending().next().is_some();
        (!state.is_ending_in_doubt()).then_some(is_busy)
    };
    Ok(pane.until(None, look).await? == Some(true))
}

/// Gives the pane of the run that finished the work.
async fn see_worker_through(
    schedules: &Schedules,
    run: &mut Run,
    task: &AutomationTask,
    mut pane: Rc<Pane>,
) -> Result<Rc<Pane>, String> {
    loop {
        (run.shown.pane, run.terminal) = (Some(pane.id), Some(pane.state().record().terminal_id.clone()));
        schedules.runs.note(run);
        let show = |pause: Option<&Pause>| show_pause(schedules, run, pause);
        match shift::attend(&schedules.fleet, &pane, task.access, &task.prompt, show).await {
            Ok(Progress::GoesOn(successor)) => pane = successor,
            ended => {
                run.shown.output = worker::last_output(&pane).await;
                return ended.map(|_| pane);
            }
        }
    }
}

fn show_pause(schedules: &Schedules, run: &mut Run, pause: Option<&Pause>) {
    let (resumes_at, why) = pause.map(|it| (in_seconds(it.until), it.why.clone())).unzip();
    if (resumes_at, &why) != (run.shown.resumes_at, &run.shown.error) {
        // The next run has another terminal, so after a crash it is found by its title.
        run.terminal.take_if(|_| run.shown.resumes_at.is_some() && pause.is_none());
        (run.shown.resumes_at, run.shown.error) = (resumes_at, why);
        schedules.runs.note(run);
    }
}

/// Whether it has begun, and stands still after a failed turn.
pub fn is_paused(schedules: &Schedules, run: &Run) -> bool {
    run.shown.resumes_at.is_some() || holding_pane(schedules, run).is_some()
}

/// For a run that is under way.
pub fn call_off(schedules: &Schedules, run: &Run) {
    if let Some(pane) = holding_pane(schedules, run) {
        // It is too late for one that is being typed.
        let _ = pane.cancel_prompt(&mark(run));
    } else if let Some(pane) = run.shown.pane.filter(|_| !run.is_for_live_agent) {
        shift::call_off(&schedules.fleet, pane);
    }
}

/// The live agent in whose held queue its prompt waits.
fn holding_pane(schedules: &Schedules, run: &Run) -> Option<Rc<Pane>> {
    find_again(schedules, run).filter(|pane| run.is_for_live_agent && pane.state().is_halted())
}

pub fn gate_of(schedules: &Schedules, run: &Run) -> Gate {
    Gate::named(&schedules.fleet.places, &format!("{}-{}", run.shown.id, run.shown.scheduled_at))
}

/// The title of its worker's pane, or the key of its prompt.
fn mark(run: &Run) -> String {
    format!("automation {} {}", run.shown.automation_id, run.shown.id)
}

fn find_again(schedules: &Schedules, run: &Run) -> Option<Rc<Pane>> {
    schedules.fleet.panes().into_iter().find(|pane| {
        let state = pane.state();
        match &run.terminal {
            _ if run.is_for_live_agent => state.prompts().get(&mark(run)).is_some(),
            Some(terminal) => state.record().terminal_id == *terminal,
            None => state.record().title == Some(mark(run)),
        }
    })
}

async fn launch(
    schedules: &Rc<Schedules>,
    run: &mut Run,
    task: &AutomationTask,
    surroundings: &Surroundings,
) -> Result<Rc<Pane>, Error> {
    let project = worker::project_folder(&schedules.fleet, task.cwd.as_deref(), None)?;
    let one_shot = worker::plan(
        &schedules.fleet,
        &project,
        task.agent_id.as_deref().unwrap_or_default(),
        task.access,
        &task.prompt,
    )?;
    let env = schedules.fleet.vault.open(surroundings)?;
    clear_up_after_last(schedules, &run.shown.automation_id, env.clone()).await;
    let branch = format!("hive/{}-{}-{}", run.shown.automation_id, run.shown.id, &random::hex()[..4]);
    run.shown.branch = Some(branch).filter(|_| task.mode == WorkerMode::Worktree);
    let origin = Origin { cwd: project.clone(), env: Some(env), parent: run.asker, size: None };
    let site = worker::prepare(&schedules.fleet, origin, run.shown.branch.as_deref()).await?;
    (run.shown.cwd, run.project) = (Some(site.origin.cwd.clone()), Some(project));
    schedules.runs.note(run);
    site.or_undo(worker::launch(&schedules.fleet, one_shot, mark(run), None, site.origin.clone()).await).await
}

/// Closes the last worker's pane, and removes its worktree and branch if it left nothing in them.
async fn clear_up_after_last(schedules: &Schedules, id: &str, env: Environment) {
    let Some(last) = runs::of(schedules, id).into_iter().rfind(|run| run.project.is_some()) else { return };
    if let Some(pane) = find_again(schedules, &last).filter(|pane| pane.state().exit().is_some()) {
        pane.close().await;
    }
    let (Some(project), Some(cwd), Some(branch)) = (&last.project, &last.shown.cwd, &last.shown.branch)
    else {
        return;
    };
    let is_in_use = schedules.fleet.panes().iter().any(|pane| Path::new(pane.state().cwd()).starts_with(cwd));
    let git = Git::in_folder(project, Code::GitError, env);
    if !is_in_use
        && git.run(["merge-base", "--is-ancestor", &format!("refs/heads/{branch}"), "HEAD"]).await.is_ok()
        && remove_worktree(&schedules.fleet, &git, Path::new(cwd), false).await.is_ok()
    {
        let _ = git.run(["branch", "--delete", branch]).await;
    }
}
