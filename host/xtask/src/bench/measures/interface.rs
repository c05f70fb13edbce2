//! What an idle interface writes to its terminal.

use std::time::Duration;

use anyhow::Result;
use hive_term::Size;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::table::Row;
use super::support::wait;
use crate::pty::UserTerminal;

const SIZE: Size = Size::new(160, 48);
const SPLIT: &str = "\x1dv";

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?;
    hive.shell()?;
    let program = run.program.canonicalize()?;
    let mut terminal = UserTerminal::run(&[program.as_os_str()], hive.env(), &hive.path("project"), SIZE)?;
    terminal.see("ready>")?;
    terminal.press(SPLIT)?;
    terminal.until(|screen| screen.snapshot().text().matches("ready>").count() == 2)?;

    let seconds = run.full_or_quick(20, 3);
    wait::pause(Duration::from_secs(1))?;
    terminal.catch_up()?;
    wait::pause(Duration::from_secs(seconds))?;
    let written = terminal.catch_up()?;
    drop(terminal);
    hive.stop()?;
    let row = Row::new("Output of an idle interface", format!("{written} bytes in {seconds} s"));
    Ok(vec![row.goal("0", written == 0)])
}
