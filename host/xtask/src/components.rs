//! Builds the providers that are committed prebuilt, and tells when one is stale.

#[path = "../../cli/src/plugin/compile.rs"]
pub(crate) mod compile;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use compile::{compile, remaps, replace};
use sha2::{Digest, Sha256};

use crate::{children, files_beneath, name_of};

const HOMES: [&str; 2] = ["plugins", "fixtures/guests"];
const COMPONENT: &str = "provider.wasm";
/// In a plugin that has no crate, this names the plugin whose component it gets a copy of.
const BORROWED: &str = "provider.from";
const STAMP: &str = "provider.digest";

/// Where the plugin or test guest of this name is.
pub fn folder(workspace: &Path, id: &str) -> PathBuf {
    let [plugin, guest] = HOMES.map(|home| workspace.join(home).join(id));
    if guest.is_dir() { guest } else { plugin }
}

/// The plugins and test guests that have a crate.
pub fn ids(workspace: &Path) -> Result<Vec<String>> {
    let folders = [children(&workspace.join(HOMES[0]))?, children(&workspace.join(HOMES[1]))?].concat();
    Ok(folders
        .iter()
        .filter(|folder| folder.join("Cargo.toml").is_file())
        .map(|folder| name_of(folder))
        .collect())
}

/// Builds the named plugins, or all if none is named.
pub fn build(workspace: &Path, wanted: &[String]) -> Result<()> {
    let known = ids(workspace)?;
    if let Some(id) = wanted.iter().find(|id| !known.contains(id)) {
        bail!("there is no plugin `{id}`; the plugins are {}", known.join(", "));
    }
    let remaps = remaps(workspace, "hive")?;
    for id in if wanted.is_empty() { &known } else { wanted } {
        let package = format!("hive-plugin-{id}");
        let component =
            compile(workspace, &remaps, &["--package", &package, "--target-dir=target/components"])?;
        let text = String::from_utf8_lossy(&component);
        for (path, _) in &remaps {
            // The slash keeps a short path, such as /src, from matching inside another.
            let leaked = text
                .match_indices(&format!("{}/", path.display()))
                .any(|(at, _)| path.components().count() > 2 || !text[..at].ends_with(char::is_alphanumeric));
            ensure!(!leaked, "the component of {id} holds the path {}", path.display());
        }
        let folder = folder(workspace, id);
        replace(&folder.join(COMPONENT), &component)?;
        borrowers(workspace, id)?.iter().try_for_each(|other| replace(&other.join(COMPONENT), &component))?;
        replace(&folder.join(STAMP), stamp(workspace, id)?.as_bytes())?;
        println!("{id}/{COMPONENT}: {} KiB", component.len().div_ceil(1024));
    }
    Ok(())
}

/// Whether the committed component is the one that was built from today's sources.
pub fn is_fresh(workspace: &Path, id: &str) -> Result<bool> {
    let folder = folder(workspace, id);
    let Ok(recorded) = fs::read_to_string(folder.join(STAMP)) else { return Ok(false) };
    let Ok(component) = fs::read(folder.join(COMPONENT)) else { return Ok(false) };
    let has_it = |other: &PathBuf| fs::read(other.join(COMPONENT)).is_ok_and(|copy| copy == component);
    Ok(recorded.lines().eq(stamp(workspace, id)?.lines()) && borrowers(workspace, id)?.iter().all(has_it))
}

pub fn borrowers(workspace: &Path, id: &str) -> Result<Vec<PathBuf>> {
    let mut plugins = children(&workspace.join(HOMES[0]))?;
    plugins.retain(|plugin| fs::read_to_string(plugin.join(BORROWED)).is_ok_and(|from| from.trim() == id));
    Ok(plugins)
}

fn stamp(workspace: &Path, id: &str) -> Result<String> {
    let plugin = folder(workspace, id);
    let mut sources = vec![plugin.join("Cargo.toml"), workspace.join("sdk/Cargo.toml")];
    for folder in [plugin.join("src"), workspace.join("sdk/src"), workspace.join("wit")] {
        sources.extend(files_beneath(&folder)?);
    }
    let mut digest = Sha256::new();
    for path in sources.iter().filter(|path| !path.starts_with(workspace.join("sdk/src/testing"))) {
        let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
        let text = text.replace("\r\n", "\n");
        let built = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        digest.update(format!("{}\0{built}\0", path.strip_prefix(workspace)?.display()));
    }
    let component = Sha256::digest(fs::read(plugin.join(COMPONENT))?);
    Ok(format!("version 1\nsources {}\ncomponent {}\n", hex(&digest.finalize()), hex(&component)))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
