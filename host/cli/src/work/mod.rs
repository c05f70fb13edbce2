//! Work that nobody types in, and what becomes of an agent's work: runs, schedules, tasks, review and landing.

mod automation;
mod checklist;
mod checklist_fields;
mod definition;
mod exec;
mod import;
mod land;
mod lease;
mod race;
mod run;
mod task;
mod turns;
pub mod when;

use std::path::Path;
use std::process::ExitCode;

use clap::{Subcommand, ValueEnum};
use hive_protocol::PaneRef;
use hive_protocol::methods::{AccessLevel, WorkerMode};
use serde::Serialize;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, table};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Turns(turns::Verb),
    /// Commit what an agent left, merge its base in, run a gate, and advance the base
    Land(land::Arguments),
    /// Give one job to several agents, compare what they made, and land the best
    Race(race::Arguments),
    /// Have an agent answer one prompt and exit; needs no daemon
    Exec(exec::Arguments),
    /// Run prompts on a schedule
    #[command(subcommand)]
    Automation(automation::Verb),
    /// Keep tasks with dependencies, give each a worker and a worktree, and merge them
    #[command(subcommand)]
    Task(task::Verb),
    /// Reserve paths for a task
    #[command(subcommand)]
    Lease(lease::Verb),
}

impl Command {
    pub fn run(self, output: Output) -> ExitCode {
        let enveloped =
            |run: &dyn Fn(&Host) -> Outcome| output.finish_coded(Host::find().and_then(|host| run(&host)));
        output.finish(match self {
            Command::Turns(verb) => return enveloped(&|host| verb.run(host, output)),
            Command::Land(arguments) => return enveloped(&|host| arguments.run(host, output)),
            Command::Race(arguments) => return enveloped(&|host| arguments.run(host, output)),
            Command::Task(task::Verb::Run(arguments)) => {
                return enveloped(&|host| arguments.run(host, output));
            }
            Command::Exec(arguments) => arguments.run(output),
            Command::Automation(verb) => Host::find().and_then(|host| verb.run(&host, output)),
            Command::Task(verb) => Host::find().and_then(|host| verb.run(&host, output)),
            Command::Lease(verb) => Host::find().and_then(|host| verb.run(&host, output)),
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Access {
    ReadOnly,
    Workspace,
    #[value(name = "full_access")]
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Worktree,
    Workspace,
}

impl From<Access> for AccessLevel {
    fn from(access: Access) -> AccessLevel {
        match access {
            Access::ReadOnly => AccessLevel::ReadOnly,
            Access::Workspace => AccessLevel::Workspace,
            Access::Full => AccessLevel::FullAccess,
        }
    }
}

impl From<Mode> for WorkerMode {
    fn from(mode: Mode) -> WorkerMode {
        match mode {
            Mode::Worktree => WorkerMode::Worktree,
            Mode::Workspace => WorkerMode::Workspace,
        }
    }
}

/// The text itself, or for `-` standard input.
fn prompt(text: String) -> Result<String, Failure> {
    Ok(if text == "-" {
        crate::ctl::read_prompt()?.replace("\r\n", "\n").trim_end().to_owned()
    } else {
        text
    })
}

/// The real path of a folder, by default the current one.
fn folder(given: Option<&Path>) -> Result<String, Failure> {
    let given = given.unwrap_or(Path::new("."));
    let real = given.canonicalize().ok().filter(|path| path.is_dir());
    real.and_then(|path| path.into_os_string().into_string().ok())
        .ok_or_else(|| Failure::new("BAD_REQUEST", format!("{given:?} is not a folder with a UTF-8 name")))
}

fn pane_or_own(host: &Host, given: Option<String>) -> Result<PaneRef, Failure> {
    let pane = given.or_else(|| host.own_pane().map(|id| id.to_string()));
    pane.map(PaneRef).ok_or_else(|| Failure::new("USAGE", "outside a pane, name one with --pane"))
}

/// A status or a level, as it is on the wire.
fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

fn listing<const N: usize>(header: [&str; N], rows: Vec<[String; N]>, none: &str) -> String {
    if rows.is_empty() { none.to_owned() } else { table([header.map(String::from)].into_iter().chain(rows)) }
}

/// A line for each field that has a value.
fn fields<const N: usize>(all: [(&str, Option<String>); N]) -> String {
    table(
        all.into_iter()
            .filter_map(|(name, value)| Some([name.to_owned(), value.filter(|it| !it.is_empty())?])),
    )
}
