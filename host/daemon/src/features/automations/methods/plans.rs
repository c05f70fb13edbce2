//! Defining automations.

use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, PaneRef};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::base::{check_text, invalid, seconds_now};
use crate::features::Handle;
use crate::features::automations::binding::Binding;
use crate::features::automations::schedule::Schedule;
use crate::features::automations::{MAX_AUTOMATIONS, Plan, Schedules, runs, work};
use crate::fleet::Caller;
use crate::fleet::worker::{self, MAX_GATE_BYTES, MAX_PROMPT_BYTES, MAX_TITLE_BYTES};
use crate::pane::{MAX_KEY_BYTES, check_prompt};

impl Handle<Schedules> for AutomationCreate {
    async fn handle(self, schedules: &Rc<Schedules>, call: &impl Caller) -> Result<TheAutomation, Error> {
        let plans = &schedules.plans;
        let digest = Sha256::digest(json!(self).to_string())
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<Vec<_>>();
        let receipt = self.idempotency_key.map(|key| (key, digest.concat()));
        if let Some((key, _)) = &receipt {
            check_text("an idempotency key", key, MAX_KEY_BYTES)?;
            if let Some(first) =
                plans.select(|plan| plan.receipt.as_ref().is_some_and(|(it, _)| it == key)).pop()
            {
                if first.receipt != receipt {
                    let id = first.automation.id;
                    return Err(
                        Code::IdempotencyConflict.error(format!("that key made {id}, from another request"))
                    );
                }
                return Ok(TheAutomation { automation: first.automation });
            }
        }
        plans.check_room(MAX_AUTOMATIONS)?;
        let automation = Automation {
            id: String::new(),
            name: self.name,
            enabled: self.enabled.unwrap_or(true),
            trigger: self.trigger,
            target: self.target,
            task: self.task,
            policy: self.policy,
            next_run_at: None,
            created_at: seconds_now(),
            updated_at: 0,
        };
        let mut plan =
            Plan { automation, receipt, binding: None, planned_at: 0, surroundings: Default::default() };
        schedule(&mut plan)?;
        check_work(schedules, &mut plan)?;
        plan.take_environment(&schedules.fleet, &call.environment(None));
        plan.automation.id = format!("a{}", schedules.fleet.store.next("automation", 0)?);
        save(schedules, plan, Event::AutomationCreated)
    }
}

impl Handle<Schedules> for AutomationUpdate {
    async fn handle(mut self, schedules: &Rc<Schedules>, call: &impl Caller) -> Result<TheAutomation, Error> {
        let mut plan = schedules.plans.get(&self.id)?;
        let old = &plan.automation;
        // An edit of the prompt must not shift the times.
        if let Trigger::Interval { every_seconds, anchor_utc: anchor @ None } = &mut self.trigger
            && let Trigger::Interval { every_seconds: before, anchor_utc } = &old.trigger
            && *every_seconds == *before
        {
            *anchor = *anchor_utc;
        }
        let enabled = self.enabled.unwrap_or(old.enabled);
        let is_rescheduled = (enabled, &self.trigger) != (old.enabled, &old.trigger);
        let is_switched_off = old.enabled && !enabled;
        if self.target != old.target {
            plan.binding = None;
        }
        // Another agent takes its account from other variables.
        let is_for_another = self.target != old.target || self.task.agent_id != old.task.agent_id;
        let AutomationUpdate { name, trigger, target, task, policy, new_env, .. } = self;
        plan.automation = Automation { name, enabled, trigger, target, task, policy, ..plan.automation };
        if is_rescheduled {
            schedule(&mut plan)?;
        }
        check_work(schedules, &mut plan)?;
        if new_env || is_for_another {
            plan.take_environment(&schedules.fleet, &call.environment(None));
        }
        let reply = save(schedules, plan, Event::AutomationUpdated)?;
        if is_switched_off {
            runs::call_off(schedules, &self.id);
        }
        runs::start_waiting(schedules);
        Ok(reply)
    }
}

impl Handle<Schedules> for AutomationList {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<Automations, Error> {
        let automations = schedules.plans.rows().iter().map(|plan| plan.automation.clone()).collect();
        Ok(Automations { automations, truncated: false })
    }
}

impl Handle<Schedules> for AutomationGet {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<TheAutomation, Error> {
        Ok(TheAutomation { automation: schedules.plans.get(&self.id)?.automation })
    }
}

impl Handle<Schedules> for AutomationEnable {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<TheAutomation, Error> {
        let mut plan = schedules.plans.get(&self.id)?;
        if !std::mem::replace(&mut plan.automation.enabled, true) {
            schedule(&mut plan)?;
        }
        save(schedules, plan, Event::AutomationEnabled)
    }
}

impl Handle<Schedules> for AutomationDisable {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<TheAutomation, Error> {
        let mut plan = schedules.plans.get(&self.id)?;
        (plan.automation.enabled, plan.automation.next_run_at) = (false, None);
        let reply = save(schedules, plan, Event::AutomationDisabled)?;
        runs::call_off(schedules, &self.id);
        Ok(reply)
    }
}

impl Handle<Schedules> for AutomationRebind {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<TheAutomation, Error> {
        let mut plan = schedules.plans.get(&self.id)?;
        let AutomationTarget::ActiveAgent { pane_id, terminal_id, .. } = &mut plan.automation.target else {
            return Err(invalid(format!("{} starts new workers, so it has no pane", self.id)));
        };
        (*pane_id, *terminal_id) = (schedules.fleet.find(&self.pane)?.id, self.terminal_id);
        plan.binding = None;
        check_work(schedules, &mut plan)?;
        save(schedules, plan, Event::AutomationRebound)
    }
}

impl Handle<Schedules> for AutomationDelete {
    async fn handle(self, schedules: &Rc<Schedules>, _: &impl Caller) -> Result<TheAutomation, Error> {
        let id = &self.id;
        let automation = schedules.plans.get(id)?.automation;
        let open = runs::of(schedules, id).into_iter().find(|run| !run.shown.status.has_ended());
        if let Some(run) = open.filter(|run| !work::is_paused(schedules, run)) {
            let message =
                format!("run {} is under way; disable {id}, and delete it once that has ended", run.shown.id);
            return Err(Code::Conflict.error(message));
        }
        runs::call_off(schedules, id);
        schedules.plans.remove(|plan| plan.automation.id == *id);
        schedules.runs.remove(|run| run.shown.automation_id == *id);
        schedules.replanned.notify_one();
        schedules.fleet.events.publish(Event::AutomationDeleted { id: self.id });
        Ok(TheAutomation { automation })
    }
}

fn schedule(plan: &mut Plan) -> Result<(), Error> {
    let (automation, now) = (&mut plan.automation, seconds_now());
    if let Trigger::Interval { anchor_utc, .. } = &mut automation.trigger {
        anchor_utc.get_or_insert(now);
    }
    let schedule = Schedule::of(&automation.trigger, now).map_err(invalid)?;
    automation.next_run_at = schedule.next_after(now).filter(|_| automation.enabled);
    if automation.enabled && automation.next_run_at.is_none() {
        return Err(invalid("its time has passed"));
    }
    plan.planned_at = now;
    Ok(())
}

/// Refuses what could never run, and pins down the folder or the live agent.
fn check_work(schedules: &Schedules, plan: &mut Plan) -> Result<(), Error> {
    let Automation { name, target, task, .. } = &mut plan.automation;
    check_text("a name", name, MAX_TITLE_BYTES)?;
    check_text("a title", &task.title, MAX_TITLE_BYTES)?;
    check_text("a prompt", &task.prompt, MAX_PROMPT_BYTES)?;
    task.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
    match target {
        AutomationTarget::NewWorker => {
            let agent = task.agent_id.as_ref().ok_or_else(|| invalid("a new worker needs `agent_id`"))?;
            let cwd =
                worker::project_folder(&schedules.fleet, task.cwd.as_deref(), task.workspace_id.as_deref())?;
            worker::plan(&schedules.fleet, &cwd, agent, task.access, &task.prompt)?;
            let is_in_repository =
                std::path::Path::new(&cwd).ancestors().any(|folder| folder.join(".git").exists());
            if task.mode == WorkerMode::Worktree && !is_in_repository {
                let message = format!("{cwd} is in no Git repository, so the mode must be `workspace`");
                return Err(invalid(message));
            }
            task.cwd = Some(cwd);
        }
        AutomationTarget::ActiveAgent { .. } if task.gate.is_some() => {
            return Err(invalid("only a new worker can have a gate"));
        }
        AutomationTarget::ActiveAgent { pane_id, terminal_id, .. } => {
            check_prompt(&task.prompt)?;
            if plan.binding.is_none() {
                let pane = schedules.fleet.find(&PaneRef(pane_id.to_string()))?;
                let binding = Binding::of(&pane.state());
                let binding = binding
                    .ok_or_else(|| Code::AgentNotRunning.error(format!("pane {pane_id} runs no agent")))?;
                if *terminal_id.get_or_insert_with(|| binding.terminal.clone()) != binding.terminal {
                    return Err(Code::StaleTerminal.error(format!("pane {pane_id} has another terminal now")));
                }
                plan.binding = Some(binding);
            }
        }
    }
    Ok(())
}

fn save(
    schedules: &Schedules,
    mut plan: Plan,
    event: fn(Automation) -> Event,
) -> Result<TheAutomation, Error> {
    plan.automation.updated_at = seconds_now();
    schedules.plans.put(&plan)?;
    schedules.replanned.notify_one();
    schedules.fleet.events.publish(event(plan.automation.clone()));
    Ok(TheAutomation { automation: plan.automation })
}
