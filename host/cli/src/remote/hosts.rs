//! `hive hosts`: the machines in the settings.

use std::collections::BTreeMap;

use clap::Subcommand;
use hive_config::{RemoteHost, Settings};
use serde_json::{Value, json};

use super::LOCAL;
use super::ssh::Remote;
use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, table};

#[derive(Subcommand)]
pub enum Verb {
    /// Add a machine, or change one
    Add {
        /// The machine's name, as given to --host
        name: String,
        /// Where hive is on that machine, if not on its PATH
        #[arg(long, value_name = "PATH")]
        program: Option<String>,
        /// What to give ssh, such as me@example.org; the name by default
        #[arg(long, value_name = "DESTINATION")]
        ssh: Option<String>,
    },
    /// List the machines; connects to none
    List,
    /// Forget a machine; nothing on it changes
    Remove {
        /// The machine's name, as given to --host
        name: String,
    },
    /// Carry another machine's connections to this daemon, on standard input and output
    #[command(hide = true)]
    Relay {
        #[arg(long)]
        start: bool,
    },
}

pub fn configured() -> Result<BTreeMap<String, RemoteHost>, Failure> {
    Ok(Settings::load(&host::paths()?).map_err(|error| Failure::new("SETTINGS_FAILED", error))?.hosts)
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let mut hosts = configured()?;
    match verb {
        Verb::Relay { start } => super::live::relay(start),
        Verb::Add { name, program, ssh } => {
            if name == LOCAL {
                return Err(Failure::new("USAGE", format!("`{LOCAL}` stands for this machine")));
            }
            let known = hosts.remove(&name).unwrap_or_default();
            let host = RemoteHost { ssh: ssh.or(known.ssh), program: program.or(known.program) };
            Remote::new(&name, host.clone())?;
            update(|settings| drop(settings.hosts.insert(name.clone(), host.clone())))?;
            output.data(entry((&name, &host)), || format!("saved {name}; try `hive --host {name} ls`"))
        }
        Verb::List => output.data(hosts.iter().map(entry).collect(), || {
            if hosts.is_empty() {
                return "no hosts; add one with `hive hosts add NAME`".into();
            }
            let rows = hosts.iter().map(|(name, host)| {
                [name, host.ssh.as_ref().unwrap_or(name), host.program.as_deref().unwrap_or("hive")]
            });
            table(std::iter::once(["NAME", "SSH", "PROGRAM"]).chain(rows).map(|row| row.map(String::from)))
        }),
        Verb::Remove { name } if hosts.contains_key(&name) => {
            update(|settings| drop(settings.hosts.remove(&name)))?;
            output.data(json!({"name": name}), || format!("removed {name}"))
        }
        Verb::Remove { name } => {
            let hint = crate::mistyped::hint(&name, hosts.keys().map(String::as_str));
            Err(Failure::new(
                "NOT_FOUND",
                format!("there is no host {name:?}; `hive hosts list` shows them{hint}"),
            ))
        }
    }
}

fn entry((name, host): (&String, &RemoteHost)) -> Value {
    json!({"name": name, "ssh": host.ssh, "program": host.program})
}

fn update(change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
    Settings::update(&host::paths()?, change)
        .map(drop)
        .map_err(|error| Failure::new("SETTINGS_FAILED", error))
}
