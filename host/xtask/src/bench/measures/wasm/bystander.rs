//! One pane's status latency, alone and while another pane's provider loops.

use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::super::status::{AT_ONCE, stamp};
use super::super::support::hive::{Hive, Provider};
use super::super::support::samples::Samples;
use super::super::support::table::Row;
use super::super::support::wait;
use super::Run;
use crate::{components, workspace};

const GUEST: &str = "rogue";
/// Well within the time that a call may take, so one call loops throughout.
const STRETCH: Duration = Duration::from_secs(3);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let mut hive = Hive::start(run.program, Provider::With)?;
    hive.run(&["agents", "install", "--trust", &components::folder(&workspace(), GUEST).to_string_lossy()])?;
    symlink("/bin/cat", hive.path("bin").join(GUEST))?;
    let stamps = hive.path("stamps");
    hive.set("ACME_STAMPS", stamps.display());
    // With no reports from the terminal, the status depends on the pane's own provider.
    hive.set("ACME_REPORTS", 0);
    hive.set("ACME_SLOW_MS", 100);
    let pane = hive.agent()?;
    let events = hive.subscribe()?;

    let mut samples = <[Samples; 2]>::default();
    let stretches = run.full_or_quick(4, 1);
    for round in 0..2 * stretches {
        hive.set("ROGUE_DEED", ["", "loop"][round % 2]);
        let guest = hive.run(&["ctl", "spawn", "--agent", GUEST])?;
        let guest = guest["tileId"].as_str().context("the pane has no id")?;
        wait::pause(Duration::from_millis(300))?;
        let began = Instant::now();
        while began.elapsed() < STRETCH {
            let since = hive.enter(pane, "slow: a reply")?;
            for status in ["working", "idle"] {
                let published = events.status(pane, status, since)?;
                let changed = wait::until("the agent's stamp", || stamp(&stamps, status, since))?;
                samples[round % 2].push(published.duration_since(changed).unwrap_or_default());
            }
        }
        let answer = wait::until("the guest's call to end", || {
            let explanation = hive.run(&["ctl", "explain", guest])?.to_string();
            Ok(["rogue-session", "out of time"].iter().position(|words| explanation.contains(words)))
        })?;
        ensure!(answer == round % 2, "the guest did not do as it was told");
        hive.run(&["ctl", "close", guest])?;
    }
    hive.stop()?;
    let [calm, looping] = samples;
    Ok(vec![
        calm.row("Status from a journal, beside a calm provider", None),
        looping.row("Status from a journal, beside a provider that loops", Some(AT_ONCE)),
    ])
}
