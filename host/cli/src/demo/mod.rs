//! `hive demo`: real commands, a real crash and a stand-in agent, in a home that is thrown away.

mod stage;
mod story;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use stage::Stage;

use crate::output::Outcome;

#[derive(Args)]
pub struct Arguments {
    /// Answer the agent's dialog by a command, as it does without a terminal
    #[arg(long)]
    unattended: bool,
}

/// Whether this binary was started through a link with the stand-in's name.
pub fn is_stand_in() -> bool {
    std::env::args_os().next().is_some_and(|program| Path::new(&program).ends_with(hive_stand_in::NAME))
}

pub fn run(arguments: &Arguments) -> Outcome {
    let is_attended = !arguments.unattended && crate::ask::is_attended() && io::stdout().is_terminal();
    let stage = Stage::set_up().context("setting up the demo")?;
    match story::tell(&stage, is_attended) {
        Err(_) if stage.was_interrupted() => Ok(ExitCode::from(130)),
        told => Ok(told.map(|()| ExitCode::SUCCESS)?),
    }
}
