//! `cargo xtask soak`: the soak tests at their full size, against a release binary.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
pub struct Options {
    /// Run only one part
    #[arg(value_parser = ["crashes", "steady"])]
    part: Option<String>,
    /// Decides the prompts and the pauses between kills
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The length of the steady part
    #[arg(long, default_value_t = 30)]
    minutes: u64,
    /// The binary to soak [default: a release build]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

pub fn run(workspace: &Path, options: Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the soak needs Linux");
    let program = match options.program {
        Some(program) => program.canonicalize().with_context(|| format!("finding {}", program.display()))?,
        None => {
            let artifacts = crate::bench::build()?;
            let mut named = artifacts.iter().filter(|artifact| artifact["target"]["name"] == "hive");
            named.find_map(|artifact| artifact["executable"].as_str()).context("cargo built no hive")?.into()
        }
    };
    let sizes = [("AGENTS", 30), ("KILLS", 200), ("SEED", options.seed), ("SECONDS", options.minutes * 60)];
    let status = Command::new(crate::lab::build_tests(workspace)?)
        .args([&format!("soak::{}", options.part.unwrap_or_default()), "--nocapture", "--test-threads=1"])
        .envs(sizes.map(|(name, size)| (format!("HIVE_SOAK_{name}"), size.to_string())))
        .env("HIVE_SOAK_PROGRAM", program)
        .status()?;
    ensure!(status.success(), "the soak failed with seed {}", options.seed);
    Ok(())
}
