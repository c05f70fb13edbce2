//! `hive agents`: the agents that hive knows. None of it needs a daemon.

mod install;
mod list;
mod new;
mod record;
mod replay;
mod test;

use clap::Subcommand;
use hive_catalog::{Paths, Registry};

use crate::host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// List every agent, where it comes from and where its program is
    List(list::Arguments),
    /// Install an agent from its folder
    Install(install::Arguments),
    /// Print the statuses that a recorded terminal would have had
    Replay(replay::Arguments),
    /// Make a folder with a commented manifest for a new agent
    New(new::Arguments),
    /// Record a program's terminal; Ctrl+] then i, w or b marks it as idle, working or blocked
    Record(record::Arguments),
    /// Check a folder's manifest against the marks in its recordings
    Test(test::Arguments),
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    match verb {
        Verb::List(arguments) => arguments.run(&registry(&paths), output),
        Verb::Install(arguments) => arguments.run(&paths, output),
        Verb::Replay(arguments) => arguments.run(&registry(&paths), output),
        Verb::New(arguments) => arguments.run(output),
        Verb::Record(arguments) => arguments.run(output),
        Verb::Test(arguments) => arguments.run(output),
    }
}

fn registry(paths: &Paths) -> Registry {
    Registry::load(paths, None)
}
