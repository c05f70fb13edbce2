//! `cargo xtask soak`: the soak tests at their full size, against a release binary.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const PARTS: [&str; 2] = ["crashes", "steady"];

#[derive(clap::Args)]
pub struct Options {
    /// Run only one part
    #[arg(value_parser = PARTS)]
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
    /// The binary that the crashes begin with, before the upgrade [default: a copy of the other]
    #[arg(long, value_name = "PATH")]
    older: Option<PathBuf>,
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
    let tests = crate::lab::build_tests(workspace)?;
    let older = options.older.map(std::path::absolute).transpose()?;
    for part in PARTS.into_iter().filter(|part| options.part.as_ref().is_none_or(|only| only == part)) {
        let status = Command::new(&tests)
            .args([&format!("soak::{part}"), "--nocapture"])
            .envs(sizes.map(|(name, size)| (format!("HIVE_SOAK_{name}"), size.to_string())))
            .env("HIVE_SOAK_PROGRAM", &program)
            .envs(older.iter().filter(|_| part == "crashes").map(|older| ("HIVE_SOAK_OLDER", older)))
            .status()?;
        ensure!(status.success(), "the {part} soak failed with seed {}", options.seed);
    }
    Ok(())
}
