//! The CPU time that agents with spinners cost their host.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::Run;
use super::support::hive::{AGENT, Hive, Provider};
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::{processes, wait};

const PANES: usize = 10;
const SETTLING: Duration = Duration::from_secs(3);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?.with_small_panes();
    let mut tmux = Tmux::new(&hive)?;
    let events = hive.subscribe()?;
    for _ in 0..PANES {
        let pane = hive.agent()?;
        events.status(pane, "working", hive.enter(pane, "hang:")?)?;
        tmux.pane(&format!("exec {AGENT} hang:"))?;
    }
    wait::pause(SETTLING)?;
    ensure!(tmux.run(&["capture-pane", "-p"])?.contains("Working"), "tmux shows no spinner");
    let hosts = [hive.own_processes()?, vec![tmux.pid()?]];
    let spent = || hosts.each_ref().map(|pids| processes::cpu_time(pids));
    let (before, began) = (spent(), Instant::now());
    wait::pause(Duration::from_secs(run.full_or_quick(30, 5)))?;
    let (after, seconds) = (spent(), began.elapsed().as_secs_f64());
    drop(tmux);
    hive.stop()?;
    let [ours, theirs] =
        [0, 1].map(|host| after[host].saturating_sub(before[host]).as_secs_f64() * 1e3 / seconds);
    let result = format!("{ours:.1} ms/s: {:.2} times tmux ({theirs:.1})", ours / theirs);
    Ok(vec![
        Row::new(format!("CPU for {PANES} panes with spinners"), result).goal("under tmux's", ours < theirs),
    ])
}
