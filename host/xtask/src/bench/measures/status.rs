//! From an agent's change of status to the event that publishes it.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use hive_protocol::methods::Ping;

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::Samples;
use super::support::table::Row;
use super::support::wait;

pub const AT_ONCE: Duration = Duration::from_millis(25);
const ONCE_STEADY: Duration = Duration::from_millis(250);

struct Evidence {
    name: &'static str,
    provider: Provider,
    reports: &'static str,
    idle_goal: Duration,
}

const EVIDENCE: [Evidence; 3] = [
    Evidence { name: "reports and journal", provider: Provider::With, reports: "1", idle_goal: AT_ONCE },
    Evidence { name: "journal", provider: Provider::With, reports: "0", idle_goal: AT_ONCE },
    Evidence { name: "screen alone", provider: Provider::Without, reports: "0", idle_goal: ONCE_STEADY },
];

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut pings = Samples::default();
    for evidence in EVIDENCE {
        let mut hive = Hive::start(run.program, evidence.provider)?;
        let stamps = hive.path("stamps");
        hive.set("ACME_STAMPS", stamps.display());
        hive.set("ACME_REPORTS", evidence.reports);
        hive.set("ACME_SLOW_MS", 250);
        let pane = hive.agent()?;
        let events = hive.subscribe()?;
        let latency = |status: &str, since: SystemTime| -> Result<Duration> {
            let published = events.status(pane, status, since)?;
            let changed = wait::until("the agent's stamp", || stamp(&stamps, status, since))?;
            // The agent writes its journal just before its stamp, so the event can be the earlier one.
            Ok(published.duration_since(changed).unwrap_or_default())
        };

        let [mut working, mut blocked, mut idle] = <[Samples; 3]>::default();
        for round in 0..run.full_or_quick(60, 10) {
            wait::stagger(round)?;
            let began = Instant::now();
            hive.client.call(&Ping {})?;
            pings.push(began.elapsed());

            let since = hive.enter(pane, "slow: a reply that comes a little at a time")?;
            working.push(latency("working", since)?);
            idle.push(latency("idle", since)?);

            wait::stagger(round)?;
            let since = hive.enter(pane, "run: true")?;
            blocked.push(latency("blocked", since)?);
            wait::stagger(round)?;
            events.status(pane, "idle", hive.press(pane, "2")?)?;
        }
        hive.stop()?;
        let goals = [
            ("working", working, AT_ONCE),
            ("blocked", blocked, AT_ONCE),
            ("idle", idle, evidence.idle_goal),
        ];
        for (status, samples, goal) in goals {
            rows.push(samples.row(format!("To {status}, {}", evidence.name), Some(goal)));
        }
    }
    rows.push(pings.row("Round trip of `ping`", None));
    Ok(rows)
}

/// When the agent first changed to `status` after `since`.
pub fn stamp(file: &Path, status: &str, since: SystemTime) -> Result<Option<SystemTime>> {
    let stamps = fs::read_to_string(file)?;
    let times = stamps.lines().filter_map(|line| line.strip_suffix(status)?.trim().parse().ok());
    Ok(times.map(|micros| SystemTime::UNIX_EPOCH + Duration::from_micros(micros)).find(|time| *time >= since))
}
