//! The digests of plugins that the user trusts.
//!
//! They live outside the agents' folders, so that a folder cannot bring its own trust along.

use std::fs;
use std::path::PathBuf;

use hive_config::Paths;
use hive_config::files::{self, ConfigLock, FileError};
use serde::{Deserialize, Serialize};

use crate::Component;
use crate::component::sha256;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct PinFile {
    version: u32,
    /// Two while an install swaps the old copy for the new one.
    digests: Vec<String>,
}

/// Covers the manifest too, because the grants are in it.
pub(crate) fn digest(manifest: &[u8], component: Option<&Component>) -> String {
    sha256(format!("{} {}", sha256(manifest), component.map_or("", Component::digest)).as_bytes())
}

pub(crate) fn read(paths: &Paths, id: &str) -> Result<Vec<String>, FileError> {
    let path = path(paths, id);
    let Some(bytes) = files::optional(files::read(&path, 64 << 10))? else { return Ok(Vec::new()) };
    let file: PinFile =
        serde_json::from_slice(&bytes).map_err(|error| FileError::refused(&path, error.to_string()))?;
    if file.version != VERSION {
        return Err(FileError::refused(
            &path,
            format!("has version {}, but this hive reads {VERSION}", file.version),
        ));
    }
    Ok(file.digests)
}

pub(crate) fn write(
    paths: &Paths,
    id: &str,
    digests: Vec<String>,
    _lock: &ConfigLock,
) -> Result<(), FileError> {
    let path = path(paths, id);
    if digests.is_empty() {
        return files::optional(fs::remove_file(&path).map_err(FileError::at(&path))).map(drop);
    }
    let bytes = serde_json::to_vec(&PinFile { version: VERSION, digests });
    files::replace(&path, &bytes.map_err(|error| FileError::refused(&path, error.to_string()))?)
}

pub(crate) fn folder(paths: &Paths) -> PathBuf {
    paths.config.join("trusted")
}

fn path(paths: &Paths, id: &str) -> PathBuf {
    folder(paths).join(format!("{id}.json"))
}
