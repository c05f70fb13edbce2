//! The runs of automations: now, past and to come.

use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use crate::base::{check_text, invalid, seconds_now};
use crate::features::Handle;
use crate::features::automations::runs::{self, KEPT_RUNS};
use crate::features::automations::schedule::{Schedule, check_time};
use crate::features::automations::{Plan, Schedules};
use crate::fleet::{Caller, worker};
use crate::pane::MAX_KEY_BYTES;

const PREVIEWED: usize = 5;
const USUAL_HISTORY: usize = 50;

const LONGEST_EXCERPT: usize = 300;

impl Handle<Schedules> for AutomationRun {
    async fn handle(self, schedules: &Rc<Schedules>, call: &impl Caller) -> Result<TheRun, Error> {
        let table = &schedules.runs;
        let automation = schedules.plans.get(&self.id)?.automation;
        if let Some(key) = &self.idempotency_key {
            check_text("an idempotency key", key, MAX_KEY_BYTES)?;
            match table.select(|run| run.idempotency_key == self.idempotency_key).pop().map(|run| run.shown) {
                Some(run) if run.automation_id == self.id => return Ok(TheRun { run }),
                Some(run) => {
                    return Err(
                        Code::IdempotencyConflict.error(format!("that key ran {}", run.automation_id))
                    );
                }
                None => {}
            }
        }
        let mut run = runs::new(schedules, &automation, seconds_now())?;
        (run.shown.manual, run.idempotency_key) = (true, self.idempotency_key);
        run.asker = call.complete(Default::default()).parent;
        let id = run.shown.id.clone();
        runs::submit(schedules, &automation, run)?;
        Ok(TheRun { run: table.get(&id)?.shown })
    }
}

impl Handle<Schedules> for AutomationHistory {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<ScheduledRuns, Error> {
        let limit = self.limit.unwrap_or(USUAL_HISTORY);
        if !(1..=KEPT_RUNS).contains(&limit) {
            return Err(invalid(format!("`limit` is from 1 to {KEPT_RUNS}")));
        }
        self.id.as_ref().map(|id| schedules.plans.get(id)).transpose()?;
        let all = schedules.runs.rows();
        let wanted =
            all.iter().rev().filter(|run| self.id.as_ref().is_none_or(|id| run.shown.automation_id == *id));
        Ok(ScheduledRuns { runs: wanted.take(limit).map(|run| run.shown.clone()).collect() })
    }
}

impl Handle<Schedules> for AutomationPreview {
    async fn handle(self, _: &Rc<Schedules>, _: &impl Caller) -> Result<Occurrences, Error> {
        let refuse = |why: String| invalid(why);
        let from = check_time(self.from_utc.unwrap_or_else(seconds_now)).map_err(refuse)?;
        let schedule = Schedule::of(&self.trigger, from).map_err(refuse)?;
        let times = std::iter::successors(schedule.next_after(from), |time| schedule.next_after(*time));
        Ok(Occurrences { occurrences_utc: times.take(PREVIEWED).collect() })
    }
}

impl Handle<Schedules> for AutomationHealth {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<AutomationsHealth, Error> {
        let runs = schedules.runs.rows();
        let describe = |plan: &Plan| {
            let it = &plan.automation;
            let last = runs.iter().rfind(|run| run.shown.automation_id == it.id);
            AutomationState {
                id: it.id.clone(),
                name: it.name.clone(),
                enabled: it.enabled,
                next_run_at: it.next_run_at,
                last_status: last.map(|run| run.shown.status),
                last_result: last
                    .and_then(|run| {
                        run.shown
                            .error
                            .as_deref()
                            .or_else(|| run.shown.output.as_deref()?.lines().next_back())
                    })
                    .map(|words| plain::line(words, LONGEST_EXCERPT)),
                prompt: plain::line(&it.task.prompt, LONGEST_EXCERPT),
                resumes_at: runs
                    .iter()
                    .find_map(|run| run.shown.resumes_at.filter(|_| run.shown.automation_id == it.id)),
                problem: check(schedules, plan).err().map(|error| error.message),
            }
        };
        let automations: Vec<_> = schedules.plans.rows().iter().map(|plan| describe(plan)).collect();
        let is_failing =
            |it: &&AutomationState| it.problem.is_some() || it.last_status == Some(RunStatus::Failed);
        let summary = AutomationSummary {
            total: automations.len(),
            enabled: automations.iter().filter(|it| it.enabled).count(),
            running: runs.iter().filter(|run| run.shown.status == RunStatus::Running).count(),
            failing: automations.iter().filter(is_failing).count(),
            next_run_at: automations.iter().filter_map(|it| it.next_run_at).min(),
        };
        Ok(AutomationsHealth { summary, automations })
    }
}

fn check(schedules: &Schedules, plan: &Plan) -> Result<(), Error> {
    let task = &plan.automation.task;
    Schedule::of(&plan.automation.trigger, plan.planned_at).map_err(invalid)?;
    if let Some(binding) = &plan.binding {
        return binding.find(schedules).map(drop);
    }
    let cwd = worker::project_folder(&schedules.fleet, task.cwd.as_deref(), None)?;
    let run = worker::plan(
        &schedules.fleet,
        &cwd,
        task.agent_id.as_deref().unwrap_or_default(),
        task.access,
        &task.prompt,
    )?;
    let program = &run.invocation.argv[0];
    let env = schedules.fleet.vault.open(&plan.surroundings)?;
    let found = hive_catalog::find_on_path(program, env.get("PATH").map_or("", String::as_str).as_ref());
    let missing =
        || Code::UnsupportedCapability.error(format!("{program} is not on the PATH that it was made with"));
    found.map(drop).ok_or_else(missing)
}
