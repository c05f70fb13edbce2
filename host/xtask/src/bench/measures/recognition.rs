//! From starting an agent by hand in a shell pane to the first event that names it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::Result;
use hive_protocol::methods::PaneClose;

use super::Run;
use super::support::hive::{AGENT, Hive, Provider};
use super::support::samples::Samples;
use super::support::table::Row;
use super::support::wait;

const GOAL: Duration = Duration::from_millis(100);
const LATE: Duration = Duration::from_millis(300);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::With)?;
    let script = hive.path("project").join(AGENT);
    fs::write(&script, "#!/bin/sh\nread line\n")?;
    fs::set_permissions(&script, Permissions::from_mode(0o755))?;
    let events = hive.subscribe()?;
    let late = format!("sleep {}; ./{AGENT}", LATE.as_secs_f64());
    let cases = [
        ("an agent that draws at once", AGENT.to_owned(), Duration::ZERO, Some(GOAL)),
        ("a silent agent", format!("./{AGENT}"), Duration::ZERO, Some(GOAL)),
        ("a silent agent after a silent 300 ms", late, LATE, None),
    ];
    let mut rows = Vec::new();
    for (case, command, delay, goal) in cases {
        let mut samples = Samples::default();
        for round in 0..run.full_or_quick(40, 8) {
            let pane = hive.shell()?;
            wait::stagger(round)?;
            // Counting from Enter adds the shell's own work, and so can only overstate the time.
            let started = hive.enter(pane, &command)? + delay;
            let recognised = events.agent(pane, AGENT, started)?;
            samples.push(recognised.duration_since(started)?);
            hive.client.call(&PaneClose { pane: Some(pane.into()) })?;
        }
        rows.push(samples.row(format!("Recognising {case}"), goal));
    }
    hive.stop()?;
    Ok(rows)
}
