//! The flags that define an automation, for `create` and `update` alike.

use std::path::PathBuf;

use clap::Args;
use hive_protocol::PaneRef;
use hive_protocol::methods::{AutomationCreate, AutomationTarget, IfBusy, Misfire, Overlap, PaneGet};

use super::when::When;
use super::{Access, Mode};
use crate::failure::Failure;
use crate::host::Host;

#[derive(Args)]
pub struct Definition {
    #[command(flatten)]
    pub when: When,
    /// The prompt, or - to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Run this agent once each time, in a new pane
    #[arg(long, value_name = "AGENT", requires = "access")]
    pub agent: Option<String>,
    /// What the agent may do
    #[arg(long)]
    access: Option<Access>,
    /// Where it works [default: workspace, the folder itself]
    #[arg(long)]
    mode: Option<Mode>,
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<PathBuf>,
    /// A shell command that must succeed after the agent; "" for none
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
    /// Send the prompt to the live agent in this pane instead
    #[arg(long, conflicts_with_all = ["agent", "access", "mode", "cwd", "gate"])]
    pub pane: Option<String>,
    /// When the live agent is busy [default: wait]
    #[arg(long, value_parser = ["wait", "skip"])]
    if_busy: Option<String>,
    /// When a time was missed [default: run_latest]
    #[arg(long, value_parser = ["run_latest", "skip"])]
    misfire: Option<String>,
    /// How late run_latest still runs [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = crate::time::seconds_with_unit)]
    grace: Option<u32>,
    /// When the last run has not ended [default: skip]
    #[arg(long, value_parser = ["skip", "queue_one"])]
    overlap: Option<String>,
}

impl Definition {
    /// Changes what the flags name, and nothing else.
    pub fn apply(self, host: &Host, to: &mut AutomationCreate) -> Result<(), Failure> {
        let AutomationCreate { trigger, target, task, policy, .. } = to;
        let is_for_worker = self.access.is_some() || self.mode.is_some() || self.cwd.is_some();
        if is_for_worker && self.agent.is_none() && *target != AutomationTarget::NewWorker {
            return Err(Failure::new(
                "USAGE",
                "a live agent keeps its own access and folder; give --agent too",
            ));
        }
        set(trigger, self.when.trigger()?);
        set(&mut task.prompt, self.prompt.map(super::prompt).transpose()?);
        set(&mut task.access, self.access.map(Into::into));
        set(&mut task.mode, self.mode.map(Into::into));
        set(&mut task.gate, self.gate.map(|gate| Some(gate).filter(|gate| !gate.is_empty())));
        if self.cwd.is_some() || (self.agent.is_some() && task.cwd.is_none()) {
            task.cwd = Some(super::folder(self.cwd.as_deref())?);
        }
        if self.agent.is_some() {
            (*target, task.agent_id) = (AutomationTarget::NewWorker, self.agent);
        }
        if let Some(wanted) = self.pane {
            let found = host.call(&PaneGet { pane: Some(PaneRef(wanted)) })?.row.status;
            *target = AutomationTarget::ActiveAgent {
                pane_id: found.pane,
                terminal_id: None,
                if_busy: IfBusy::Wait,
            };
        }
        match (target, self.if_busy.as_deref()) {
            (_, None) => {}
            (AutomationTarget::ActiveAgent { if_busy, .. }, Some(word)) => {
                *if_busy = if word == "skip" { IfBusy::Skip } else { IfBusy::Wait };
            }
            _ => return Err(Failure::new("USAGE", "--if-busy needs --pane")),
        }
        set(
            &mut policy.misfire,
            self.misfire.map(|it| if it == "skip" { Misfire::Skip } else { Misfire::RunLatest }),
        );
        set(
            &mut policy.overlap,
            self.overlap.map(|it| if it == "skip" { Overlap::Skip } else { Overlap::QueueOne }),
        );
        set(&mut policy.misfire_grace_seconds, self.grace);
        Ok(())
    }
}

fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}
