//! Prompts that run on a schedule. Each step of a run is stored before it is taken, so a crash repeats none.

mod binding;
pub mod clock;
mod methods;
pub mod runs;
pub mod schedule;
mod work;

use std::rc::Rc;

use hive_protocol::PaneId;
use hive_protocol::methods::{Automation, AutomationTarget, ScheduledRun};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::base::{Environment, StoreError, Surroundings, Table, own_environment, record};
use crate::fleet::{Attendant, Fleet};

/// Limit on tasks and schedules: automations. More are refused.
pub const MAX_AUTOMATIONS: usize = 100;

pub struct Schedules {
    fleet: Rc<Fleet>,
    plans: Table<Plan>,
    runs: Table<Run>,
    /// Tells the clock that the next time may have moved.
    replanned: Notify,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub automation: Automation,
    /// The idempotency key that made it, and a digest of that request.
    pub receipt: Option<(String, String)>,
    pub binding: Option<binding::Binding>,
    /// What the clock said when its next time was worked out.
    pub planned_at: i64,
    /// Of the command that made it.
    #[serde(default)]
    pub surroundings: Surroundings,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub shown: ScheduledRun,
    pub idempotency_key: Option<String>,
    /// Of its worker. A pane's id outlives a reboot, and this does not.
    pub terminal: Option<String>,
    /// The folder that its worktree was made from.
    pub project: Option<String>,
    pub is_for_live_agent: bool,
    /// The pane that asked for it.
    pub asker: Option<PaneId>,
}

impl Schedules {
    pub fn load(fleet: &Rc<Fleet>) -> Result<Schedules, StoreError> {
        let (plans, runs) = (Table::<Plan>::load(&fleet.store)?, Table::load(&fleet.store)?);
        // The first release ran a schedule with the daemon's environment.
        for mut plan in plans.select(|plan| !plan.surroundings.is_sealed()) {
            plan.take_environment(fleet, &own_environment());
            plans.note(&plan);
        }
        plans.rows().iter().for_each(|plan| fleet.vault.expect(&plan.surroundings));
        Ok(Schedules { fleet: fleet.clone(), plans, runs, replanned: Notify::new() })
    }
}

impl Attendant for Schedules {
    fn variables_arrived(self: Rc<Self>) {
        runs::start_waiting(&self);
    }
}

impl Plan {
    pub fn take_environment(&mut self, fleet: &Fleet, env: &Environment) {
        let task = &self.automation.task;
        let registry = fleet.agents.at(task.cwd.as_deref().unwrap_or("/"));
        let is_for_worker = self.automation.target == AutomationTarget::NewWorker;
        let agent = task.agent_id.as_ref().filter(|_| is_for_worker).and_then(|id| registry.find(id).ok());
        self.surroundings = fleet.vault.seal(env, agent.map(|entry| &*entry.agent).as_slice());
    }
}

record!(Plan, "automation", |it| it.automation.id);

record!(Run, "automation run", |it| it.shown.id);
