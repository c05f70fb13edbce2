//! How often the daemon and the holders run while nothing happens.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::table::Row;
use super::support::{processes, wait};

const PANES: usize = 100;
/// Long enough for the checks that follow a turn to run out.
const AFTERMATH: Duration = Duration::from_secs(3);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    if !cfg!(target_os = "linux") {
        return Ok(vec![Row::new("Wake-ups", "measured on Linux only")]);
    }
    let hive = Hive::start(run.program, Provider::With)?;
    let events = hive.subscribe()?;
    for _ in 0..PANES {
        let pane = hive.agent()?;
        let since = hive.enter(pane, "say: hello")?;
        events.status(pane, "idle", since)?;
    }
    let pids = hive.own_processes()?;
    ensure!(pids.len() == PANES + 1, "expected a daemon and {PANES} holders, but found {pids:?}");
    wait::pause(AFTERMATH)?;

    let seconds = run.full_or_quick(60, 5);
    let before = processes::threads(&pids)?;
    wait::pause(Duration::from_secs(seconds))?;
    let woken = processes::woken(&before, &processes::threads(&pids)?);
    hive.stop()?;

    for (thread, count) in &woken {
        eprintln!("  {thread} woke {count} times");
    }
    let count: u64 = woken.iter().map(|(_, count)| count).sum();
    let result = format!("{count} in {seconds} s, over {} threads", before.len());
    Ok(vec![Row::new(format!("Wake-ups with {PANES} quiet agents"), result).goal("0", count == 0)])
}
