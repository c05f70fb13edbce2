//! `hive task`: the board of tasks.

use std::cell::Cell;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use hive_protocol::methods::{
    Task, TaskAdd, TaskClaim, TaskDelete, TaskDone, TaskGet, TaskHeartbeat, TaskList, TaskMerge, TaskNext,
    TaskRelease, TaskStart, TaskStop, TaskUpdate, TheTask,
};
use serde_json::json;

use super::{Access, Mode, fields, listing, pane_or_own, when, word};
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten};

#[derive(Subcommand)]
pub enum Verb {
    /// Add a task, and print its id
    Add {
        /// What is to be done, in a line
        #[arg(required_unless_present = "from")]
        title: Option<String>,
        /// Add one for each open item of a Markdown checklist, or with - of standard input
        #[arg(long, value_name = "FILE", conflicts_with_all = ["title", "prompt"])]
        from: Option<PathBuf>,
        /// What its agent is told, or - to read that from standard input [default: the title]
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        prompt: Option<String>,
        /// A path or glob that it works on; may be repeated
        #[arg(long = "path", value_name = "GLOB")]
        paths: Vec<String>,
        /// A task that must be done first; may be repeated
        #[arg(long = "dep", value_name = "ID", value_delimiter = ',')]
        deps: Vec<String>,
        /// A shell command that must succeed before it is done
        #[arg(long, value_name = "COMMAND")]
        gate: Option<String>,
        /// The project's folder [default: the current one]
        #[arg(long, value_name = "FOLDER")]
        cwd: Option<PathBuf>,
    },
    /// Have the daemon give this repository's tasks a worktree, an agent, their gate and a landing each
    Run(super::run::Arguments),
    /// Have the run in this repository start no more tasks
    Stop,
    /// List the tasks
    List,
    /// Show one, with its notes and outputs
    #[command(visible_alias = "show")]
    Get {
        /// A task's id, as `hive task list` shows it
        id: String,
    },
    /// Give a ready task to a pane
    Claim {
        /// A task's id, as `hive task list` shows it
        id: String,
        /// A pane's id or name [default: this one]
        #[arg(long)]
        pane: Option<String>,
    },
    /// Show the oldest task that is ready
    Next {
        /// Also start it
        #[arg(long)]
        start: bool,
        #[command(flatten)]
        worker: Worker,
    },
    /// Open a pane for a ready task
    Start {
        /// A task's id, as `hive task list` shows it
        id: String,
        #[command(flatten)]
        worker: Worker,
        /// The worktree's branch [default: a new one]
        #[arg(long)]
        branch: Option<String>,
    },
    /// Report how full the worker's context is, from 0 to 1
    Heartbeat {
        /// A task's id, as `hive task list` shows it
        id: String,
        /// The share of the context that is used, such as 0.6
        context: f64,
    },
    /// Set a status, or add a note or an output
    Update {
        /// A task's id, as `hive task list` shows it
        id: String,
        /// Its new status
        #[arg(long, value_parser = ["running", "blocked", "review", "failed"])]
        status: Option<String>,
        /// A remark to keep with it
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
        /// A result to keep with it
        #[arg(long, value_name = "TEXT")]
        output: Option<String>,
    },
    /// Run its gate, and mark it done if that passes
    Done {
        /// A task's id, as `hive task list` shows it
        id: String,
    },
    /// Land a done task's branch on the one that it started from
    Merge {
        /// A task's id, as `hive task list` shows it
        id: String,
    },
    /// Put it back in the queue and free its paths
    Release {
        /// A task's id, as `hive task list` shows it
        id: String,
    },
    /// Delete it; its worktree and branch stay
    Delete {
        /// A task's id, as `hive task list` shows it
        id: String,
    },
}

#[derive(Args)]
pub struct Worker {
    /// The agent that gets the task's prompt [default: a shell]
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// Run the agent once at this level, and then finish the task
    #[arg(long, requires = "agent")]
    access: Option<Access>,
    /// Where it works [default: worktree]
    #[arg(long)]
    mode: Option<Mode>,
}

impl Verb {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let show = |reply: TheTask| output.result(json!(reply), || describe(&reply.task));
        let env = || Some(hive_daemon::own_environment());
        match self {
            Verb::Add { title, from, prompt, paths, deps, gate, cwd } => {
                let (prompt, cwd) =
                    (prompt.map(super::prompt).transpose()?, Some(super::folder(cwd.as_deref())?));
                let request = TaskAdd { title: title.unwrap_or_default(), prompt, paths, deps, gate, cwd };
                if let Some(file) = from {
                    return super::import::run(host, &file, &request, output);
                }
                let reply = host.call(&request)?;
                output.result(json!(reply), || reply.task.id.clone())
            }
            Verb::Run(arguments) => arguments.run(host, output),
            Verb::Stop => {
                let report = host.call(&TaskStop { cwd: super::folder(None)? })?;
                output.result(json!(report), || "no more tasks start; those under way go on".to_owned())
            }
            Verb::List => {
                let tasks = all(host)?;
                output.result(json!({"tasks": tasks, "truncated": false}), || table_of(&tasks))
            }
            Verb::Get { id } => show(host.call(&TaskGet { id })?),
            Verb::Claim { id, pane } => {
                show(host.call(&TaskClaim { id, pane: Some(pane_or_own(host, pane)?) })?)
            }
            Verb::Next { start, worker: Worker { agent, access, mode } } => {
                if !start && (agent.is_some() || mode.is_some()) {
                    return Err(Failure::new("USAGE", "--agent and --mode need --start"));
                }
                let (access, mode) = (access.map(Into::into), mode.map(Into::into));
                let task = host.call(&TaskNext { start, agent, mode, access, env: env() })?.task;
                output.result(json!({"task": task}), || {
                    task.as_ref().map_or("no task is ready".into(), describe)
                })
            }
            Verb::Start { id, worker: Worker { agent, access, mode }, branch } => {
                let (access, mode) = (access.map(Into::into), mode.map(Into::into));
                show(host.call(&TaskStart {
                    id,
                    mode,
                    agent,
                    branch,
                    workspace_id: None,
                    access,
                    env: env(),
                })?)
            }
            Verb::Heartbeat { id, context } => {
                let reply = host.call(&TaskHeartbeat { id, context })?;
                output.result(json!(reply), || {
                    if reply.over_threshold { "time to compact" } else { "noted" }.into()
                })
            }
            Verb::Update { id, status, note, output } => {
                let status = status.and_then(|word| serde_json::from_value(json!(word)).ok());
                show(host.call(&TaskUpdate { id, status, output, note })?)
            }
            Verb::Done { id } => {
                // The gate outlives a crash of the daemon, and must not be started again.
                let was_asked = Cell::new(false);
                let reply = host.call_across_crashes(|| TaskDone {
                    id: id.clone(),
                    wait: true,
                    only_wait: was_asked.replace(true),
                    env: env(),
                })?;
                output.result(json!(reply), || describe(&reply.task))?;
                Ok(if reply.task.status.is_finished() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
            }
            Verb::Merge { id } => {
                let reply = host.call(&TaskMerge { id, env: env() })?;
                output.result(json!(reply), || format!("merged {} as {}", reply.task.id, reply.commit))
            }
            Verb::Release { id } => {
                let reply = host.call(&TaskRelease { id })?;
                output.result(json!(reply), || format!("{} is queued again", reply.task.id))
            }
            Verb::Delete { id } => {
                let reply = host.call(&TaskDelete { id })?;
                output.result(json!(reply), || format!("deleted {}", reply.task.id))
            }
        }
    }
}

pub fn all(host: &Host) -> Result<Vec<Task>, Failure> {
    Ok(host
        .call_across_crashes(TaskList::default)?
        .tasks
        .into_iter()
        .map(std::sync::Arc::unwrap_or_clone)
        .collect())
}

pub fn table_of(tasks: &[Task]) -> String {
    let has_several = tasks.iter().any(|it| it.cwd != tasks[0].cwd);
    let row = |it: &Task| {
        let project = it.cwd.as_deref().filter(|_| has_several).and_then(|cwd| cwd.rsplit('/').next());
        let title = project.map(|name| format!("{name}: ")).unwrap_or_default() + &shorten(&it.title, 60);
        let pane = it.assignee.map(|pane| pane.to_string()).unwrap_or_default();
        let reason = shorten(it.waits_for.as_deref().unwrap_or_default(), 100);
        [it.id.clone(), status_of(it), pane, it.deps.join(","), title, reason]
    };
    listing(["ID", "STATUS", "PANE", "AFTER", "TITLE", ""], tasks.iter().map(row).collect(), "no tasks")
}

fn status_of(task: &Task) -> String {
    when::with_wait(word(task.status), task.resumes_at)
}

fn describe(task: &Task) -> String {
    let head = fields([
        ("id", Some(task.id.clone())),
        ("title", Some(task.title.clone())),
        ("status", Some(status_of(task))),
        ("waits", task.waits_for.clone()),
        ("pane", task.assignee.map(|pane| pane.to_string())),
        ("prompt", task.prompt.as_deref().map(|prompt| shorten(prompt, 200))),
        ("after", Some(task.deps.join(", "))),
        ("paths", Some(task.paths.join(" "))),
        ("gate", task.gate.clone()),
        ("project", task.cwd.clone()),
        ("worktree", task.worktree.clone()),
        ("branch", task.branch.clone()),
    ]);
    let notes = task.notes.iter().map(|note| format!("note: {note}"));
    let outputs = task.outputs.iter().map(|text| format!("output: {text}"));
    [head].into_iter().chain(notes).chain(outputs).collect::<Vec<_>>().join("\n")
}
