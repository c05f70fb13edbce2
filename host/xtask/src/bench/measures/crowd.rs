//! The time to publish a status among a hundred agents, two of them flooding, beside that of one quiet agent.

use std::fs;

use anyhow::{Result, ensure};
use hive_protocol::PaneId;
use hive_protocol::methods::PaneLaunch;

use super::Run;
use super::status::stamp;
use super::support::hive::{AGENT, Hive, Provider};
use super::support::samples::{Samples, show};
use super::support::table::Row;
use super::support::{text, wait};

const AGENTS: usize = 100;
const FLOODING: usize = 2;

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let mut hive = Hive::start(run.program, Provider::With)?.with_small_panes();
    hive.set("ACME_STAMPS", hive.path("stamps").display());
    hive.set("ACME_SLOW_MS", 100);
    let pane = hive.agent()?;
    hive.set("ACME_STAMPS", "/dev/null");
    let alone = latencies(run, &hive, pane)?;

    (1 + FLOODING..AGENTS).try_for_each(|_| hive.agent().map(drop))?;
    fs::write(hive.path("project/flood"), text::flood(false, 8_000_000))?;
    for _ in 0..FLOODING {
        let argv = ["/bin/sh", "-c", "while cat flood; do :; done"].map(String::from).into();
        hive.client.call(&PaneLaunch {
            argv,
            name: None,
            agent: Some(AGENT.into()),
            origin: hive.origin(),
        })?;
    }
    let crowded = latencies(run, &hive, pane)?;
    let listed = hive.panes()?;
    ensure!(listed.iter().filter(|it| it.status.is_some()).count() == AGENTS, "an agent has ended");
    hive.stop()?;

    let (alone, crowded) = (alone.percentile(95), crowded.percentile(95));
    let ratio = crowded.div_duration_f64(alone);
    let result = format!("p95 {}: {ratio:.1} times one quiet agent ({})", show(crowded), show(alone));
    Ok(vec![
        Row::new(format!("Status with {AGENTS} agents, {FLOODING} flooding"), result)
            .goal("at most 2", ratio <= 2.0),
    ])
}

fn latencies(run: &Run, hive: &Hive, pane: PaneId) -> Result<Samples> {
    let (events, mut samples) = (hive.subscribe()?, Samples::default());
    for round in 0..run.full_or_quick(100, 20) {
        wait::stagger(round)?;
        let since = hive.enter(pane, "slow: a reply in parts")?;
        for status in ["working", "idle"] {
            let published = events.status(pane, status, since)?;
            let changed = wait::until("the agent's stamp", || stamp(&hive.path("stamps"), status, since))?;
            samples.push(published.duration_since(changed).unwrap_or_default());
        }
    }
    Ok(samples)
}
