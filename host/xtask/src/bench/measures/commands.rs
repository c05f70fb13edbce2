//! Whole commands, from their start to their exit, beside tmux's.

use anyhow::Result;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::Samples;
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::wait;

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    Ok(vec![listing(run, 10)?, listing(run, 100)?, first_command(run)?])
}

fn listing(run: &Run, panes: usize) -> Result<Row> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let mut tmux = Tmux::new(&hive)?;
    for _ in 0..panes {
        hive.script("exec cat")?;
        tmux.pane("exec cat")?;
    }
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for round in 0..run.full_or_quick(100, 30) {
        wait::stagger(round)?;
        ours.time(&mut hive.hive(&["ctl", "list"]))?;
        wait::stagger(round)?;
        theirs.time(&mut tmux.command(&["list-panes", "-a"]))?;
    }
    drop(tmux);
    hive.stop()?;
    Ok(ours.against(format!("A listing of {panes} panes from the command line"), &theirs, "tmux", 0.7))
}

/// Each starts its server and one pane.
fn first_command(run: &Run) -> Result<Row> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for round in 0..run.full_or_quick(40, 10) {
        hive.run(&["server", "stop", "--panes"])?;
        wait::stagger(round)?;
        ours.time(&mut hive.hive(&["ctl", "run", "cat"]))?;
        let tmux = Tmux::new(&hive)?;
        wait::stagger(round)?;
        theirs.time(&mut tmux.command(&["new-session", "-d", "cat"]))?;
    }
    hive.stop()?;
    Ok(ours.against("First command, daemon not running", &theirs, "tmux", 1.0))
}
