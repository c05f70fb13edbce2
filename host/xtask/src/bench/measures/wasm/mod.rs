//! What the sandbox costs: in mapping a journal, in binding a pane, and to other panes.

mod bystander;
mod mapping;
mod native;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hive_broker::Files;
use hive_catalog::{Plugin, Trust};
use hive_runtime::event::Bond;
use hive_runtime::{Runtime, Sandbox, Subject};

use super::Run;
use super::support::hive::AGENT;
use super::support::samples::Samples;
use super::support::table::Row;
use crate::workspace;

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let home = tempfile::Builder::new().prefix("hive-bench-").tempdir()?;
    let runtime = Runtime::new(home.path().join("cache"));
    let mut rows = mapping::measure(run, &runtime, home.path())?;
    rows.push(binding(run, &runtime, home.path())?);
    rows.extend(bystander::measure(run)?);
    Ok(rows)
}

/// From the compiled provider to an exact bond: the digest's check, the grants, a new instance and its call.
fn binding(run: &Run, runtime: &Runtime, home: &Path) -> Result<Row> {
    let plugin = read_plugin(AGENT)?;
    let subject = Subject { pid: std::process::id(), ..Subject::default() };
    let running = home.join(format!(".{AGENT}/running"));
    fs::create_dir_all(&running)?;
    fs::write(running.join(format!("{}.json", subject.pid)), r#"{"session":"s1"}"#)?;
    sandbox(runtime, &plugin, home)?;
    let mut samples = Samples::default();
    for _ in 0..run.full_or_quick(500, 50) {
        let began = Instant::now();
        let (mut sandbox, _) = sandbox(runtime, &plugin, home)?;
        let bond = sandbox.bind(&subject)?.value;
        samples.push(began.elapsed());
        ensure!(matches!(bond, Bond::Exact(_)), "the provider answered {bond:?}");
    }
    Ok(samples.row("Binding a pane to a compiled provider", Some(Duration::from_millis(1))))
}

fn read_plugin(id: &str) -> Result<Plugin> {
    Ok(Plugin::read(&workspace().join("plugins").join(id).join("agent.yaml"), Trust::Trusted)?)
}

fn sandbox(runtime: &Runtime, plugin: &Plugin, home: &Path) -> Result<(Sandbox, Files)> {
    let parts = plugin.agent.provider.as_ref().zip(plugin.component.as_ref());
    let (provider, component) = parts.context("the plugin has no provider")?;
    let files = Files::new(&provider.grants, &BTreeMap::from([("HOME".into(), home.display().to_string())]));
    let loaded = runtime.load(component.bytes(), component.digest(), &provider.capabilities)?;
    Ok((Sandbox::new(loaded, files.clone()), files))
}
