//! The queue and history of runs. An automation has one under way at most, and one waiting.

use std::rc::Rc;

use hive_protocol::event::RunProgress;
use hive_protocol::methods::{Automation, Overlap, RunStatus, ScheduledRun};
use hive_protocol::{Error, Event};
use tokio::task::spawn_local;

use super::{Run, Schedules, work};
use crate::base::seconds_now;

/// Limit on tasks and schedules: remembered runs of each automation. The oldest go.
pub const KEPT_RUNS: usize = 200;

/// Oldest first.
pub fn of(schedules: &Schedules, id: &str) -> Vec<Run> {
    schedules.runs.select(|run| run.shown.automation_id == id)
}

pub fn new(schedules: &Schedules, automation: &Automation, scheduled_at: i64) -> Result<Run, Error> {
    let shown = ScheduledRun {
        id: format!("r{}", schedules.fleet.store.next("automation run", 0)?),
        automation_id: automation.id.clone(),
        scheduled_at,
        manual: false,
        status: RunStatus::Queued,
        started_at: None,
        finished_at: None,
        resumes_at: None,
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
pub fn submit(schedules: &Rc<Schedules>, automation: &Automation, mut run: Run) -> Result<(), Error> {
    let (table, earlier) = (&schedules.runs, of(schedules, &automation.id));
    let open: Vec<_> = earlier.iter().filter(|run| !run.shown.status.has_ended()).collect();
    let room = if automation.policy.overlap == Overlap::QueueOne { 2 } else { 1 };
    let shown = &mut run.shown;
    if shown.status == RunStatus::Queued && open.len() >= room {
        shown.status = RunStatus::Skipped;
        shown.error = Some(format!("run {} had not ended", open[0].shown.id));
    }
    shown.finished_at = shown.status.has_ended().then(seconds_now);
    table.put(&run)?;
    let excess = (earlier.len() + 1).saturating_sub(KEPT_RUNS);
    for old in earlier.iter().filter(|run| run.shown.status.has_ended()).take(excess) {
        table.remove(|run| run.shown.id == old.shown.id);
    }
    announce(schedules, &run.shown);
    start_next(schedules, &automation.id);
    Ok(())
}

pub fn resume(schedules: &Rc<Schedules>) {
    for run in schedules.runs.select(|run| run.shown.status == RunStatus::Running) {
        spawn_local(see_through(schedules.clone(), run, false));
    }
    start_waiting(schedules);
}

pub fn start_waiting(schedules: &Rc<Schedules>) {
    for run in schedules.runs.select(|run| run.shown.status == RunStatus::Queued) {
        start_next(schedules, &run.shown.automation_id);
    }
}

/// Drops the runs that wait, and keeps the one under way from going on after a failure.
pub fn call_off(schedules: &Schedules, id: &str) {
    for run in of(schedules, id) {
        match run.shown.status {
            RunStatus::Queued => {
                end(schedules, run, RunStatus::Skipped, Some("the automation was switched off".to_owned()));
            }
            RunStatus::Running => work::call_off(schedules, &run),
            _ => {}
        }
    }
}

fn start_next(schedules: &Rc<Schedules>, id: &str) {
    let next = of(schedules, id).into_iter().find(|run| !run.shown.status.has_ended());
    let Some(mut run) = next.filter(|run| run.shown.status == RunStatus::Queued) else { return };
    if let Ok(Err(missing)) =
        schedules.plans.get(id).map(|plan| schedules.fleet.vault.open(&plan.surroundings))
    {
        run.shown.error = Some(missing.to_string());
        return schedules.runs.note(&run);
    }
    run.shown.error = None;
    (run.shown.status, run.shown.started_at) = (RunStatus::Running, Some(seconds_now()));
    match schedules.runs.put(&run) {
        Ok(()) => {
            announce(schedules, &run.shown);
            spawn_local(see_through(schedules.clone(), run, true));
        }
        Err(error) => end(schedules, run, RunStatus::Failed, Some(error.message)),
    }
}

async fn see_through(schedules: Rc<Schedules>, mut run: Run, is_new: bool) {
    let id = run.shown.automation_id.clone();
    let (status, error) = match work::carry_out(&schedules, &mut run, is_new).await {
        Ok(RunStatus::Skipped) => (RunStatus::Skipped, Some("the agent was busy".to_owned())),
        Ok(status) => (status, None),
        Err(why) => (RunStatus::Failed, Some(why)),
    };
    let gate = work::gate_of(&schedules, &run);
    end(&schedules, run, status, error);
    gate.forget();
    start_next(&schedules, &id);
}

fn end(schedules: &Schedules, mut run: Run, status: RunStatus, error: Option<String>) {
    // It was deleted while it waited.
    if schedules.runs.get(&run.shown.id).is_err() {
        return;
    }
    (run.shown.status, run.shown.error, run.shown.finished_at) = (status, error, Some(seconds_now()));
    run.shown.resumes_at = None;
    schedules.runs.note(&run);
    announce(schedules, &run.shown);
}

fn announce(schedules: &Schedules, run: &ScheduledRun) {
    let event = match run.status {
        RunStatus::Queued => Event::AutomationRunQueued,
        RunStatus::Running => Event::AutomationRunStarted,
        _ => Event::AutomationRunFinished,
    };
    let ScheduledRun { automation_id, id: run_id, scheduled_at, status, .. } = run.clone();
    schedules.fleet.events.publish(event(RunProgress { automation_id, run_id, scheduled_at, status }));
}
