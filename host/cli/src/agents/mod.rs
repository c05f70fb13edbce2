//! `hive agents`: the agents that hive knows. None of it needs a daemon.

mod install;
mod list;
mod replay;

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
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    match verb {
        Verb::List(arguments) => arguments.run(&registry(&paths), output),
        Verb::Install(arguments) => arguments.run(&paths, output),
        Verb::Replay(arguments) => arguments.run(&registry(&paths), output),
    }
}

fn registry(paths: &Paths) -> Registry {
    Registry::load(paths, None)
}
