//! The queue and history of runs. An automation has one under way at most, and one waiting.

use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::{Automation, Overlap, RunStatus, ScheduledRun};
use serde_json::json;
use tokio::task::spawn_local;

use super::{Run, work};
use crate::fleet::worker::seconds_now;
use crate::server::daemon::Daemon;

/// For each automation.
pub const KEPT_RUNS: usize = 200;

/// Oldest first.
pub fn of(daemon: &Daemon, id: &str) -> Vec<Run> {
    daemon.automations.runs.select(|run| run.shown.automation_id == id)
}

pub fn new(daemon: &Daemon, automation: &Automation, scheduled_at: i64) -> Result<Run, Error> {
    let shown = ScheduledRun {
        id: format!("r{}", daemon.store.next("automation run", 0)?),
        automation_id: automation.id.clone(),
        scheduled_at,
        manual: false,
        status: RunStatus::Queued,
        started_at: None,
        finished_at: None,
        pane: None,
        cwd: None,
        branch: None,
        error: None,
        output: None,
    };
    Ok(Run {
        shown,
        idempotency_key: None,
        terminal: None,
        project: None,
        is_for_live_agent: false,
        asker: None,
    })
}

/// Stores a new run under the overlap policy, and starts it if it is next.
pub fn submit(daemon: &Rc<Daemon>, automation: &Automation, mut run: Run) -> Result<(), Error> {
    let (table, earlier) = (&daemon.automations.runs, of(daemon, &automation.id));
    let open: Vec<_> = earlier.iter().filter(|run| !run.shown.status.has_ended()).collect();
    let room = if automation.policy.overlap == Overlap::QueueOne { 2 } else { 1 };
    let shown = &mut run.shown;
    if shown.status == RunStatus::Queued && open.len() >= room {
        shown.status = RunStatus::Skipped;
        shown.error = Some(format!("run {} had not ended", open[0].shown.id));
    }
    shown.finished_at = shown.status.has_ended().then(seconds_now);
    table.put(&daemon.store, &run)?;
    let excess = (earlier.len() + 1).saturating_sub(KEPT_RUNS);
    for old in earlier.iter().filter(|run| run.shown.status.has_ended()).take(excess) {
        table.remove(&daemon.store, |run| run.shown.id == old.shown.id);
    }
    announce(daemon, &run.shown);
    start_next(daemon, &automation.id);
    Ok(())
}

pub fn resume(daemon: &Rc<Daemon>) {
    for run in daemon.automations.runs.select(|run| run.shown.status == RunStatus::Running) {
        spawn_local(see_through(daemon.clone(), run, false));
    }
    start_waiting(daemon);
}

pub fn start_waiting(daemon: &Rc<Daemon>) {
    for run in daemon.automations.runs.select(|run| run.shown.status == RunStatus::Queued) {
        start_next(daemon, &run.shown.automation_id);
    }
}

pub fn drop_waiting(daemon: &Daemon, id: &str) {
    for run in of(daemon, id).into_iter().filter(|run| run.shown.status == RunStatus::Queued) {
        end(daemon, run, RunStatus::Skipped, Some("the automation was switched off".to_owned()));
    }
}

fn start_next(daemon: &Rc<Daemon>, id: &str) {
    let next = of(daemon, id).into_iter().find(|run| !run.shown.status.has_ended());
    let Some(mut run) = next.filter(|run| run.shown.status == RunStatus::Queued) else { return };
    if let Ok(Err(missing)) =
        daemon.automations.plans.get(id).map(|plan| daemon.vault.open(&plan.surroundings))
    {
        run.shown.error = Some(missing.to_string());
        return daemon.automations.runs.note(&daemon.store, &run);
    }
    run.shown.error = None;
    (run.shown.status, run.shown.started_at) = (RunStatus::Running, Some(seconds_now()));
    match daemon.automations.runs.put(&daemon.store, &run) {
        Ok(()) => {
            announce(daemon, &run.shown);
            spawn_local(see_through(daemon.clone(), run, true));
        }
        Err(error) => end(daemon, run, RunStatus::Failed, Some(error.message)),
    }
}

async fn see_through(daemon: Rc<Daemon>, mut run: Run, is_new: bool) {
    let id = run.shown.automation_id.clone();
    let (status, error) = match work::carry_out(&daemon, &mut run, is_new).await {
        Ok(RunStatus::Skipped) => (RunStatus::Skipped, Some("the agent was busy".to_owned())),
        Ok(status) => (status, None),
        Err(why) => (RunStatus::Failed, Some(why)),
    };
    let gate = work::gate_of(&daemon, &run);
    end(&daemon, run, status, error);
    gate.forget();
    start_next(&daemon, &id);
}

fn end(daemon: &Daemon, mut run: Run, status: RunStatus, error: Option<String>) {
    (run.shown.status, run.shown.error, run.shown.finished_at) = (status, error, Some(seconds_now()));
    daemon.automations.runs.note(&daemon.store, &run);
    announce(daemon, &run.shown);
}

fn announce(daemon: &Daemon, run: &ScheduledRun) {
    let event = match run.status {
        RunStatus::Queued => "automation.run_queued",
        RunStatus::Running => "automation.run_started",
        _ => "automation.run_finished",
    };
    let ScheduledRun { automation_id, id, scheduled_at, status, .. } = run;
    let data =
        json!({"automation_id": automation_id, "run_id": id, "scheduled_at": scheduled_at, "status": status});
    daemon.events.publish(event, data);
}
