//! `hive lease`: paths that are reserved for a task.

use clap::Subcommand;
use hive_protocol::methods::{LeaseAcquire, LeaseList, LeaseRelease, PathLease};
use serde_json::json;

use super::{listing, pane_or_own};
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// Reserve paths or globs, relative to the task's project
    Acquire {
        /// The paths or globs to reserve
        #[arg(required = true)]
        paths: Vec<String>,
        /// The task that they are for
        #[arg(long, value_name = "ID")]
        task: String,
        /// The pane with which the lease ends [default: this one]
        #[arg(long)]
        pane: Option<String>,
    },
    /// List the leases
    List,
    /// Free a lease's paths
    Release {
        /// A lease's id, as `hive lease list` shows it
        id: String,
    },
}

impl Verb {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        match self {
            Verb::Acquire { paths, task, pane } => {
                let reply = host.call(&LeaseAcquire { task, paths, pane: Some(pane_or_own(host, pane)?) })?;
                output.result(json!(reply), || reply.lease.id.clone())
            }
            Verb::List => {
                let reply = host.call(&LeaseList {})?;
                let row = |it: &PathLease| {
                    [it.id.clone(), it.task.clone(), it.pane.to_string(), it.paths.join(" ")]
                };
                let rows = reply.leases.iter().map(|lease| row(lease)).collect();
                output.result(json!(reply), || listing(["ID", "TASK", "PANE", "PATHS"], rows, "no leases"))
            }
            Verb::Release { id } => {
                host.call(&LeaseRelease { id: id.clone() })?;
                output.result(json!({"ok": true}), || format!("released {id}"))
            }
        }
    }
}
