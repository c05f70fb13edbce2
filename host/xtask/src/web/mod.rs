//! Builds the web page that is committed prebuilt, and tells when it is stale.

pub mod types;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::components::hex;
use crate::files_beneath;

pub const SOURCES: &str = "host/web/page";
pub const ASSETS: &str = "host/web/assets";
const STAMP: &str = "host/web/assets.digest";

pub fn build(workspace: &Path) -> Result<()> {
    npm(workspace, &["ci", "--silent"])?;
    types::write(workspace)?;
    npm(workspace, &["run", "build"])?;
    Ok(fs::write(workspace.join(STAMP), stamp(workspace)?)?)
}

fn npm(workspace: &Path, arguments: &[&str]) -> Result<()> {
    let status = Command::new("npm").args(arguments).current_dir(workspace.join(SOURCES)).status();
    ensure!(status.context("starting npm")?.success(), "`npm {}` failed", arguments.join(" "));
    Ok(())
}

/// Whether the committed assets are those that were built from today's sources.
pub fn is_fresh(workspace: &Path) -> Result<bool> {
    let Ok(recorded) = fs::read_to_string(workspace.join(STAMP)) else { return Ok(false) };
    Ok(recorded.lines().eq(stamp(workspace)?.lines()))
}

/// The files that decide what is built.
pub fn sources(workspace: &Path) -> Result<Vec<PathBuf>> {
    let page = workspace.join(SOURCES);
    let mut sources =
        ["build.mjs", "package-lock.json", "tsconfig.json"].map(|name| page.join(name)).to_vec();
    sources.extend(files_beneath(&page.join("src"))?);
    Ok(sources)
}

fn stamp(workspace: &Path) -> Result<String> {
    let sources = digest(workspace, &sources(workspace)?)?;
    let assets = digest(workspace, &files_beneath(&workspace.join(ASSETS))?)?;
    Ok(format!("version 1\nsources {sources}\nassets {assets}\n"))
}

fn digest(workspace: &Path, files: &[PathBuf]) -> Result<String> {
    let mut digest = Sha256::new();
    for path in files {
        let bytes = fs::read(path).with_context(|| format!("reading {}", path.display()))?;
        digest.update(format!("{}\0", path.strip_prefix(workspace)?.display()));
        digest.update(str::from_utf8(&bytes).map_or(bytes.clone(), |text| text.replace("\r\n", "\n").into()));
        digest.update("\0");
    }
    Ok(hex(&digest.finalize()))
}
