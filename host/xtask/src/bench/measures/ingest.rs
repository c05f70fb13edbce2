//! How fast a pane takes output, beside tmux and beside a loop that only drains a PTY.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use hive_holder::{Launch, Pty, Size};

use super::Run;
use super::support::hive::{Hive, Provider, SMALL};
use super::support::samples::Samples;
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::{text, wait};

/// The writer times itself. When it is done, all but a PTY's few kilobytes has been taken.
const SCRIPT: &str = "a=$(date +%s%N); cat flood; echo $(($(date +%s%N) - a)) > t; mv t took; exec cat";

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (kind, is_coloured) in [("plain lines", false), ("a true colour on each word", true)] {
        let hive = Hive::start(run.program, Provider::Without)?;
        let mut tmux = Tmux::new(&hive)?;
        let flood = text::flood(is_coloured, run.full_or_quick(32_000_000, 8_000_000));
        fs::write(hive.path("project/flood"), &flood)?;
        let last = format!("{:07}", flood.lines().count() - 1);
        let mut times = <[Samples; 3]>::default();
        for _ in 0..run.full_or_quick(5, 3) {
            let pane = hive.script(SCRIPT)?;
            times[0].push(took(&hive)?);
            hive.until_shown(pane, &last)?;
            tmux.pane(SCRIPT)?;
            times[1].push(took(&hive)?);
            drain(&hive)?;
            times[2].push(took(&hive)?);
        }
        drop(tmux);
        hive.stop()?;
        let [ours, theirs, bare] = times.map(|it| flood.len() as f64 / 1e6 / it.percentile(50).as_secs_f64());
        let (times_tmux, of_bare) = (ours / theirs, 100.0 * ours / bare);
        let result = format!(
            "{ours:.0} MB/s: {times_tmux:.1} times tmux ({theirs:.0}), {of_bare:.0}% of the bare loop ({bare:.0})"
        );
        let row = Row::new(format!("Ingest, {kind}"), result);
        rows.push(match is_coloured {
            true => row.goal("5 times tmux", times_tmux >= 5.0),
            false => {
                row.goal("2.5 times tmux, or 85% of the bare loop", times_tmux >= 2.5 || of_bare >= 85.0)
            }
        });
    }
    Ok(rows)
}

fn took(hive: &Hive) -> Result<Duration> {
    let file = hive.path("project/took");
    let nanoseconds = wait::until("the flood to end", || Ok(fs::read_to_string(&file).ok()))?;
    fs::remove_file(file)?;
    Ok(Duration::from_nanos(nanoseconds.trim().parse()?))
}

fn drain(hive: &Hive) -> Result<()> {
    let size = Size::new(SMALL.columns, SMALL.rows);
    let pty = Pty::open(size)?;
    rustix::io::ioctl_fionbio(&pty.master, false)?;
    let mut child = pty.spawn(&Launch {
        argv: ["/bin/sh", "-c", &SCRIPT.replace("exec cat", "printf '#'")].map(String::from).into(),
        cwd: hive.path("project"),
        env: vec![("PATH".into(), "/usr/bin:/bin".into())],
        socket: Default::default(),
        label: String::new(),
        size,
    })?;
    let mut buffer = vec![0; 64 * 1024];
    loop {
        let count = rustix::io::read(&pty.master, &mut buffer)?;
        if buffer[..count].ends_with(b"#") {
            break;
        }
    }
    ensure!(child.wait()?.success(), "the writer failed");
    Ok(())
}
