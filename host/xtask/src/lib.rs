//! The project's chores. No part of the product depends on this crate.

pub mod bench;
pub mod components;
pub mod dist;
pub mod docs;
pub mod lab;
pub mod licences;
pub mod picture;
pub mod prices;
pub mod pty;
pub mod soak;
pub mod web;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

/// The top folder of the checkout.
pub fn workspace() -> PathBuf {
    // Cargo sets this at run time too, which stays right when build output is shared between checkouts.
    let xtask = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).ancestors().nth(2).expect("xtask lives in host/xtask").to_owned()
}

/// What a folder holds, in name order. A missing folder is empty.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).with_context(|| format!("listing {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The files at any depth beneath a folder, in name order, except hidden ones.
pub fn files_beneath(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in children(folder)?.into_iter().filter(|path| !name_of(path).starts_with('.')) {
        if path.is_dir() {
            files.extend(files_beneath(&path)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

/// The last part of a path.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("starting {program}"))?;
    ensure!(output.status.success(), "{program} ended with {}", output.status);
    Ok(output.stdout)
}
