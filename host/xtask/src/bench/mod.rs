//! `cargo xtask bench`. It builds hive and this program in release and hands over to that copy, so that
//! code which is timed in-process is optimised too.

#[cfg(feature = "measures")]
mod measures;

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

#[derive(clap::Args)]
pub struct Arguments {
    /// The benchmarks to run, as docs/performance.md names them; all of them by default
    names: Vec<String>,
    /// Take fewer samples
    #[arg(long)]
    quick: bool,
    /// The binary to measure, given to the optimised copy
    #[arg(long, hide = true)]
    built: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    #[cfg(feature = "measures")]
    if let Some(program) = &arguments.built {
        return measures::run(program, &arguments.names, arguments.quick);
    }
    let artifacts = build()?;
    let executable = |name: &str| {
        let named = artifacts.iter().filter(|artifact| artifact["target"]["name"] == name);
        let mut paths = named.filter_map(|artifact| artifact["executable"].as_str());
        paths.next().with_context(|| format!("cargo built no `{name}`"))
    };
    let error = Command::new(executable("xtask")?)
        .args(["bench", "--built", executable("hive")?])
        .args(arguments.quick.then_some("--quick"))
        .args(&arguments.names)
        .exec();
    Err(error).context("starting the benchmarks")
}

/// Cargo's messages, which say where it put each binary.
pub(crate) fn build() -> Result<Vec<Value>> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // `cargo run` describes this package in variables that some build scripts watch.
    let describes_package =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_package)) {
        cargo.env_remove(name);
    }
    let output = cargo
        .args(["build", "--release", "--message-format=json-render-diagnostics", "--manifest-path"])
        .arg(crate::workspace().join("Cargo.toml"))
        // With the SDK, dependencies get the features that `cargo build --release` gives them, and are reused.
        .args(["--package=hive", "--package=xtask", "--package=hive-sdk", "--bins", "--example=xtask"])
        .stderr(Stdio::inherit())
        .output()
        .context("starting cargo")?;
    ensure!(output.status.success(), "the release build failed");
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?)
}
