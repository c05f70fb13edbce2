//! Defining automations.

use hive_protocol::methods::{
    Automation, AutomationCreate, AutomationDelete, AutomationDisable, AutomationEnable, AutomationGet,
    AutomationList, AutomationRebind, AutomationTarget, AutomationUpdate, Automations, TheAutomation,
    Trigger, WorkerMode,
};
use hive_protocol::{Code, Error, PaneRef};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::base::fit::Room;
use crate::features::automations::binding::Binding;
use crate::features::automations::schedule::Schedule;
use crate::features::automations::{MAX_AUTOMATIONS, Plan, runs};
use crate::fleet::worker::{
    self, MAX_GATE_BYTES, MAX_PROMPT_BYTES, MAX_TITLE_BYTES, check_text, seconds_now,
};
use crate::pane::prompts::{self, MAX_KEY_BYTES};
use crate::server::connection::Call;
use crate::server::daemon::Daemon;
use crate::server::methods::Serve;

impl Serve for AutomationCreate {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let (daemon, plans) = (call.daemon, &call.daemon.automations.plans);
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
        check_work(daemon, &mut plan)?;
        plan.take_environment(daemon, &call.environment(None));
        plan.automation.id = format!("a{}", daemon.store.next("automation", 0)?);
        save(daemon, plan, "automation.created")
    }
}

impl Serve for AutomationUpdate {
    async fn serve(mut self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let mut plan = call.daemon.automations.plans.get(&self.id)?;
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
        check_work(call.daemon, &mut plan)?;
        if new_env || is_for_another {
            plan.take_environment(call.daemon, &call.environment(None));
        }
        let reply = save(call.daemon, plan, "automation.updated")?;
        runs::start_waiting(call.daemon);
        Ok(reply)
    }
}

impl Serve for AutomationList {
    async fn serve(self, call: &Call<'_>) -> Result<Automations, Error> {
        let mut room = Room::of_frame();
        let automations =
            room.keep(call.daemon.automations.plans.rows().iter().map(|plan| plan.automation.clone()));
        Ok(Automations { automations, truncated: room.is_exceeded })
    }
}

impl Serve for AutomationGet {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        Ok(TheAutomation { automation: call.daemon.automations.plans.get(&self.id)?.automation })
    }
}

impl Serve for AutomationEnable {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let mut plan = call.daemon.automations.plans.get(&self.id)?;
        if !std::mem::replace(&mut plan.automation.enabled, true) {
            schedule(&mut plan)?;
        }
        save(call.daemon, plan, "automation.enabled")
    }
}

impl Serve for AutomationDisable {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let mut plan = call.daemon.automations.plans.get(&self.id)?;
        (plan.automation.enabled, plan.automation.next_run_at) = (false, None);
        let reply = save(call.daemon, plan, "automation.disabled")?;
        runs::drop_waiting(call.daemon, &self.id);
        Ok(reply)
    }
}

impl Serve for AutomationRebind {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let mut plan = call.daemon.automations.plans.get(&self.id)?;
        let AutomationTarget::ActiveAgent { pane_id, terminal_id, .. } = &mut plan.automation.target else {
            return Err(
                Code::InvalidRequest.error(format!("{} starts new workers, so it has no pane", self.id))
            );
        };
        (*pane_id, *terminal_id) = (call.daemon.find(&self.pane)?.id, self.terminal_id);
        plan.binding = None;
        check_work(call.daemon, &mut plan)?;
        save(call.daemon, plan, "automation.rebound")
    }
}

impl Serve for AutomationDelete {
    async fn serve(self, call: &Call<'_>) -> Result<TheAutomation, Error> {
        let (daemon, id) = (call.daemon, &self.id);
        let automation = daemon.automations.plans.get(id)?.automation;
        if let Some(run) = runs::of(daemon, id).iter().find(|run| !run.shown.status.has_ended()) {
            let message =
                format!("run {} is under way; disable {id}, and delete it once that has ended", run.shown.id);
            return Err(Code::Conflict.error(message));
        }
        daemon.automations.plans.remove(&daemon.store, |plan| plan.automation.id == *id);
        daemon.automations.runs.remove(&daemon.store, |run| run.shown.automation_id == *id);
        daemon.automations.replanned.notify_one();
        daemon.events.publish("automation.deleted", json!({"id": id}));
        Ok(TheAutomation { automation })
    }
}

fn schedule(plan: &mut Plan) -> Result<(), Error> {
    let (automation, now) = (&mut plan.automation, seconds_now());
    if let Trigger::Interval { anchor_utc, .. } = &mut automation.trigger {
        anchor_utc.get_or_insert(now);
    }
    let schedule = Schedule::of(&automation.trigger, now).map_err(|why| Code::InvalidRequest.error(why))?;
    automation.next_run_at = schedule.next_after(now).filter(|_| automation.enabled);
    if automation.enabled && automation.next_run_at.is_none() {
        return Err(Code::InvalidRequest.error("its time has passed"));
    }
    plan.planned_at = now;
    Ok(())
}

/// Refuses what could never run, and pins down the folder or the live agent.
fn check_work(daemon: &Daemon, plan: &mut Plan) -> Result<(), Error> {
    let Automation { name, target, task, .. } = &mut plan.automation;
    check_text("a name", name, MAX_TITLE_BYTES)?;
    check_text("a title", &task.title, MAX_TITLE_BYTES)?;
    check_text("a prompt", &task.prompt, MAX_PROMPT_BYTES)?;
    task.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
    match target {
        AutomationTarget::NewWorker => {
            let agent = task
                .agent_id
                .as_ref()
                .ok_or_else(|| Code::InvalidRequest.error("a new worker needs `agent_id`"))?;
            let cwd = worker::project_folder(daemon, task.cwd.as_deref(), task.workspace_id.as_deref())?;
            worker::plan(daemon, &cwd, agent, task.access, &task.prompt)?;
            let is_in_repository =
                std::path::Path::new(&cwd).ancestors().any(|folder| folder.join(".git").exists());
            if task.mode == WorkerMode::Worktree && !is_in_repository {
                let message = format!("{cwd} is in no Git repository, so the mode must be `workspace`");
                return Err(Code::InvalidRequest.error(message));
            }
            task.cwd = Some(cwd);
        }
        AutomationTarget::ActiveAgent { .. } if task.gate.is_some() => {
            return Err(Code::InvalidRequest.error("only a new worker can have a gate"));
        }
        AutomationTarget::ActiveAgent { pane_id, terminal_id, .. } => {
            prompts::check_text(&task.prompt)?;
            if plan.binding.is_none() {
                let pane = daemon.find(&PaneRef(pane_id.to_string()))?;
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

fn save(daemon: &Daemon, mut plan: Plan, event: &str) -> Result<TheAutomation, Error> {
    plan.automation.updated_at = seconds_now();
    daemon.automations.plans.put(&daemon.store, &plan)?;
    daemon.automations.replanned.notify_one();
    daemon.events.publish(event, json!(plan.automation));
    Ok(TheAutomation { automation: plan.automation })
}
