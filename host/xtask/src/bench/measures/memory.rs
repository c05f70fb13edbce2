//! The memory of many panes beside tmux's, and how it grows with their number.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Run;
use super::support::hive::{HISTORY_LINES, Hive, Provider, SMALL};
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::{processes, text, wait};

const PANES: usize = 100;
const QUIET: &str = "exec cat";
/// Long enough for the looks that follow a launch to run out.
const SETTLING: Duration = Duration::from_secs(3);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let [quiet, anonymous, tmux_quiet] = side_by_side(run, false)?;
    let [full, _, tmux_full] = side_by_side(run, true)?;
    let [few, many] = growth(run)?;
    Ok(vec![
        Row::new(
            format!("Memory, {PANES} quiet panes"),
            format!("{quiet:.1} MiB, {anonymous:.1} of it anonymous; tmux {tmux_quiet:.1}"),
        )
        .goal("under 1 MiB a pane", quiet < PANES as f64),
        Row::new(
            format!("Memory, {PANES} panes with full history"),
            format!("{full:.1} MiB: {:.2} times tmux ({tmux_full:.1})", full / tmux_full),
        )
        .goal("0.6 times tmux", full <= 0.6 * tmux_full),
        Row::new(
            "Memory, from 50 to 500 panes",
            format!("{:.1} times ({few:.0} to {many:.0} MiB)", many / few),
        )
        .goal("at most 10", many <= 10.0 * few),
    ])
}

/// In MiB, for hive, for its anonymous part and for tmux.
fn side_by_side(run: &Run, with_history: bool) -> Result<[f64; 3]> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let mut tmux = Tmux::new(&hive)?;
    let count = if with_history { HISTORY_LINES + usize::from(SMALL.rows) - 1 } else { 0 };
    let lines: String = text::lines(false).take(count).map(|line| line + "\n").collect();
    std::fs::write(hive.path("project/history"), lines)?;
    let script = format!("cat history; {QUIET}");
    for _ in 0..PANES {
        let pane = hive.script(&script)?;
        tmux.pane(&script)?;
        if with_history {
            hive.until_shown(pane, &format!("{:07}", count - 1))?;
        }
    }
    wait::pause(SETTLING)?;
    let kept = tmux.run(&["display", "-p", "#{history_size}"])?;
    ensure!(!with_history || kept.trim() == HISTORY_LINES.to_string(), "tmux keeps {kept} lines");
    let ours = hive.own_processes()?;
    let sizes = [
        processes::mebibytes(&ours),
        processes::anonymous_mebibytes(&ours),
        processes::mebibytes(&[tmux.pid()?]),
    ];
    drop(tmux);
    hive.stop().map(|()| sizes)
}

/// In MiB, with few panes and with many.
fn growth(run: &Run) -> Result<[f64; 2]> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let with_more = |panes| -> Result<_> {
        (0..panes).try_for_each(|_| hive.script(QUIET).map(drop))?;
        wait::pause(SETTLING)?;
        Ok(processes::mebibytes(&hive.own_processes()?))
    };
    let sizes = [with_more(50)?, with_more(450)?];
    hive.stop().map(|()| sizes)
}
