//! `hive task run`.

use std::process::ExitCode;

use clap::Args;
use hive_protocol::methods::{RunReport, TaskProgress, TaskRun};
use serde_json::json;

use super::{Access, task};
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    crew: Crew,
    /// How many tasks at a time [default: 2]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// How often a failed gate or a conflict goes back to the agent [default: 2]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// The gate of the tasks that have none [default: the Git setting hive.gate]
    #[arg(long, value_name = "COMMAND")]
    gate: Option<String>,
    /// Remove the worktree of each task that has landed
    #[arg(long)]
    remove: bool,
    /// Wait for the end, and fail unless every task has landed
    #[arg(long)]
    wait: bool,
}

#[derive(Args)]
pub struct Crew {
    /// The agents, by their ids
    #[arg(long = "agent", value_name = "AGENT,AGENT", value_delimiter = ',', required = true)]
    pub agents: Vec<String>,
    /// Run them unattended, at this level [default: interactive, asking what they always ask]
    #[arg(long)]
    pub access: Option<Access>,
}

impl Crew {
    pub fn warn_of_questions(&self, output: Output) {
        if self.access.is_none() {
            output.remark("the agents wait whenever they ask for a permission; with `--access workspace` they ask for none");
        }
    }
}

pub fn await_end(host: &Host, run: &str) -> Result<RunReport, Failure> {
    host.call_across_crashes(|| TaskProgress { run: run.to_owned(), wait: true })
}

impl Arguments {
    pub fn run(&self, host: &Host, output: Output) -> Outcome {
        let request = TaskRun {
            cwd: super::folder(None)?,
            agents: self.crew.agents.clone(),
            jobs: self.jobs,
            access: self.crew.access.map(Into::into),
            retries: self.retries,
            gate: self.gate.clone(),
            remove: self.remove,
            env: Some(hive_daemon::own_environment()),
        };
        let begun = host.call_across_crashes(|| request.clone())?;
        let count = begun.merged.len() + begun.failed.len() + begun.waiting.len();
        if count == 0 {
            return output.data(json!(begun), || "no task of this repository is left to do".to_owned());
        }
        self.crew.warn_of_questions(output);
        let words = format!(
            "the daemon has {count} to do, and goes on when you leave; `hive task list` shows how they stand"
        );
        if !self.wait {
            return output.data(json!(begun), || words);
        }
        output.remark(&words);
        let report = await_end(host, &begun.run)?;
        let RunReport { merged, failed, waiting, .. } = &report;
        let mut tasks = task::all(host)?;
        tasks.retain(|task| [merged, failed, waiting].iter().any(|ids| ids.contains(&task.id)));
        let sum = format!("{} landed, {} failed, {} waiting", merged.len(), failed.len(), waiting.len());
        let text = || format!("{}\n{sum}", task::table_of(&tasks));
        if failed.is_empty() && waiting.is_empty() {
            return output.data(json!(report), text);
        }
        output.result(json!({"ok": false, "error": sum, "code": "incomplete", "data": report}), text)?;
        Ok(ExitCode::FAILURE)
    }
}
