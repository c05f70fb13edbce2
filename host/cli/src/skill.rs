//! `hive skill`: the skill that teaches agents to use hive. It needs no daemon.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use hive_agents::skill::{self, State};
use hive_catalog::{Entry, Registry, find_on_path};
use serde::Serialize;
use serde_json::json;

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, table};

#[derive(Subcommand)]
pub enum Verb {
    /// Put the skill where agents read it, or bring it up to date
    Install(Agents),
    /// Say which agents have it
    Status(Agents),
    /// Take it out again; a file that you changed stays
    Remove(Agents),
}

#[derive(Args)]
pub struct Agents {
    /// Ids from `hive agents list` [default: those on PATH, and those that have the skill]
    #[arg(value_name = "AGENT")]
    ids: Vec<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    agent: &'a str,
    file: String,
    state: State,
}

pub fn run(verb: &Verb, output: Output) -> Outcome {
    let (agents, act): (_, fn(&Path) -> io::Result<State>) = match verb {
        Verb::Install(agents) => (agents, skill::install),
        Verb::Status(agents) => (agents, skill::state),
        Verb::Remove(agents) => (agents, skill::remove),
    };
    let registry = Registry::load(&host::paths()?, None);
    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    for (entry, file) in agents.files(&registry)? {
        match act(&file) {
            Ok(State::Changed) if !matches!(verb, Verb::Status(_)) => {
                faults.push(format!("{} is not as hive wrote it, so it was left alone", file.display()))
            }
            Ok(state) => rows.push(Row { agent: entry.id(), file: file.display().to_string(), state }),
            Err(error) => faults.push(format!("{}: {error}", file.display())),
        }
    }
    if !faults.is_empty() {
        let done: Vec<&str> = rows.iter().map(|row| row.agent).collect();
        faults.extend((!done.is_empty()).then(|| format!("done for {}", done.join(", "))));
        return Err(Failure::new("SKILL_FAILED", faults.join("; ")));
    }
    let present = || rows.iter().filter(|row| row.state != State::Absent);
    let installed = !rows.is_empty() && present().count() == rows.len();
    let files: Vec<&str> = present().map(|row| row.file.as_str()).collect();
    let cells =
        |row: &Row<'_>| [row.agent.into(), format!("{:?}", row.state).to_lowercase(), row.file.clone()];
    output.data(json!({"installed": installed, "files": files, "agents": rows}), || match rows.is_empty() {
        true => "no agent that reads skills is on PATH; name one by its id".into(),
        false => table(rows.iter().map(cells)),
    })
}

impl Agents {
    fn files<'a>(&self, registry: &'a Registry) -> Result<Vec<(&'a Entry, PathBuf)>, Failure> {
        let env = hive_daemon::own_environment();
        let with_file = |entry: &'a Entry| Some((entry, skill::file_of(&entry.agent, &env)?));
        if self.ids.is_empty() {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let is_in_use = |(entry, file): &(&Entry, PathBuf)| {
                file.exists() || (!entry.disabled && find_on_path(&entry.agent.bin, &path).is_some())
            };
            return Ok(registry.entries().iter().filter_map(with_file).filter(is_in_use).collect());
        }
        let named = |id: &String| {
            let entry = registry.find(id).map_err(|error| Failure::new("NOT_FOUND", error))?;
            with_file(entry).ok_or_else(|| {
                Failure::new("UNSUPPORTED", format!("hive knows no folder in which {id} reads skills"))
            })
        };
        self.ids.iter().map(named).collect()
    }
}
