//! `hive demo`: real commands, a real crash and a stand-in agent, in a home that is thrown away.

mod stage;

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
    let is_attended = !arguments.unattended && io::stdin().is_terminal() && io::stdout().is_terminal();
    let stage = Stage::set_up().context("setting up the demo")?;
    match tell_the_story(&stage, is_attended) {
        Err(_) if stage.was_interrupted() => Ok(ExitCode::from(130)),
        told => Ok(told.map(|()| ExitCode::SUCCESS)?),
    }
}

fn tell_the_story(stage: &Stage, is_attended: bool) -> anyhow::Result<()> {
    let agent = hive_stand_in::NAME;
    stage.say(&format!("{agent} is a stand-in agent that ships with hive. It runs in a temporary home."))?;
    stage.show(&["ctl", "spawn", "--agent", agent, "--name", "rev", "--prompt", "say: hello"])?;

    stage.say("The reply comes from the agent's journal, read by its Wasm provider.")?;
    stage.show(&["ctl", "read", "rev"])?;

    stage.say("Now something that needs permission.")?;
    stage.show(&["ctl", "send", "rev", "run: touch a.txt"])?;
    stage.show(&["ctl", "wait", "rev", "--until", "blocked"])?;

    stage.say("hive can say why the agent is blocked, and what it asks.")?;
    stage.show(&["ctl", "explain", "rev"])?;

    stage.say("The daemon crashes. The agent is the same process afterwards, and still blocked.")?;
    stage.kill_daemon()?;
    stage.show(&["ctl", "list"])?;

    if is_attended {
        stage
            .say("Your turn: press 1 to allow the command, then Ctrl+] to detach. Press Enter to attach.")?;
        stage.await_enter()?;
        stage.show(&["attach", "rev"])?;
    } else {
        stage.say("In a terminal, `hive attach rev` lets you answer. A script presses the key.")?;
        stage.show(&["ctl", "keys", "rev", "1"])?;
        stage.show(&["ctl", "read", "rev"])?;
    }
    let result =
        if stage.project().join("a.txt").exists() { "a.txt exists now" } else { "There is no a.txt" };
    stage.say(&format!(
        "{result}. To do the same with a real agent, pick one from `hive agents list --found`."
    ))
}
