//! `hive plugin`: writing a provider. None of it needs a daemon.

mod build;
mod compile;
mod inspect;
mod log;
mod new;
mod test;

use std::path::Path;

use clap::Subcommand;
use hive_catalog::manifest::{MANIFEST_NAME, parse_agent};
use hive_catalog::{Agent, Component, Plugin, Provider, Trust};

use crate::host;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Verb {
    /// Make a folder with a working provider, its manifest, its tests and the SDK
    New(new::Arguments),
    /// Build a folder's provider into its component
    Build(build::Arguments),
    /// Run a folder's component in the sandbox against its fixtures, and replay its recordings
    Test(test::Arguments),
    /// Show what a provider exports and what it may read
    Inspect(inspect::Arguments),
    /// Show a provider's log lines, denials and faults
    Log(log::Arguments),
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    match verb {
        Verb::New(arguments) => arguments.run(output),
        Verb::Build(arguments) => arguments.run(&paths, output),
        Verb::Test(arguments) => arguments.run(&paths, output),
        Verb::Inspect(arguments) => arguments.run(&paths, output),
        Verb::Log(arguments) => arguments.run(&paths, output),
    }
}

/// A folder's manifest, whose component need not exist yet.
fn read_manifest(folder: &Path) -> anyhow::Result<(Agent, Provider)> {
    let file = folder.join(MANIFEST_NAME);
    let bytes = std::fs::read(&file).map_err(|error| anyhow::anyhow!("{}: {error}", file.display()))?;
    let agent = parse_agent(&bytes, &file, Trust::Trusted)?.value;
    let provider = agent.provider.clone();
    Ok((agent, provider.ok_or_else(|| anyhow::anyhow!("{} has no `provider`", file.display()))?))
}

fn read_built(folder: &Path) -> anyhow::Result<(Agent, Provider, Component)> {
    let (agent, provider) = read_manifest(folder)?;
    let file = folder.join(&provider.component);
    anyhow::ensure!(
        file.exists(),
        "there is no {}; run `hive plugin build {}`",
        file.display(),
        folder.display()
    );
    let component = Plugin::read(&folder.join(MANIFEST_NAME), Trust::Trusted)?.component;
    Ok((agent, provider, component.ok_or_else(|| anyhow::anyhow!("the manifest changed while it was read"))?))
}
