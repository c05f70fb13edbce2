//! Builds the providers that are committed prebuilt, and tells when one is stale.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::{children, files_beneath, name_of};

const TARGET: &str = "wasm32-wasip2";
const COMPONENT: &str = "provider.wasm";
const STAMP: &str = "provider.digest";

/// The plugins that have a crate.
pub fn ids(workspace: &Path) -> Result<Vec<String>> {
    let folders = children(&workspace.join("plugins"))?;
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
    let remaps = remaps(workspace)?;
    for id in if wanted.is_empty() { &known } else { wanted } {
        let component = compile(workspace, id, &remaps)?;
        let text = String::from_utf8_lossy(&component);
        for (path, _) in &remaps {
            // The slash keeps a short path, such as /src, from matching inside another.
            let leaked = text
                .match_indices(&format!("{}/", path.display()))
                .any(|(at, _)| path.components().count() > 2 || !text[..at].ends_with(char::is_alphanumeric));
            ensure!(!leaked, "the component of {id} holds the path {}", path.display());
        }
        let folder = workspace.join("plugins").join(id);
        replace(&folder.join(COMPONENT), &component)?;
        replace(&folder.join(STAMP), stamp(workspace, id)?.as_bytes())?;
        println!("plugins/{id}/{COMPONENT}: {} KiB", component.len().div_ceil(1024));
    }
    Ok(())
}

/// Whether the committed component is the one that was built from today's sources.
pub fn is_fresh(workspace: &Path, id: &str) -> Result<bool> {
    let folder = workspace.join("plugins").join(id);
    let Ok(recorded) = fs::read_to_string(folder.join(STAMP)) else { return Ok(false) };
    Ok(folder.join(COMPONENT).is_file() && recorded.lines().eq(stamp(workspace, id)?.lines()))
}

fn compile(workspace: &Path, id: &str, remaps: &[(PathBuf, &str)]) -> Result<Vec<u8>> {
    let target_folder = workspace.join("target/components");
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    flags.extend(remaps.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())));
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(workspace)
        .args(["rustc", "--lib", "--crate-type", "cdylib", "--profile", "component", "--target", TARGET])
        .args(["--package", &format!("hive-plugin-{id}"), "--target-dir"])
        .arg(&target_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .status()
        .context("starting cargo")?;
    ensure!(
        status.success(),
        "building {id} failed; if the target is missing, run `rustup target add {TARGET}`"
    );
    let built = target_folder.join(format!("{TARGET}/component/hive_plugin_{}.wasm", id.replace('-', "_")));
    fs::read(&built).with_context(|| format!("reading {}", built.display()))
}

/// Panic messages carry source paths. Where prefixes overlap, the last one wins.
fn remaps(workspace: &Path) -> Result<Vec<(PathBuf, &'static str)>> {
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home =
        cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo"))).context("no home folder")?;
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().context("starting rustc")?;
    let mut remaps = vec![
        (workspace.to_owned(), "hive"),
        (String::from_utf8(sysroot.stdout)?.trim().into(), "rust"),
        (cargo_home.clone(), "cargo"),
    ];
    // Each of these folders is named after a registry's host.
    remaps.extend(children(&cargo_home.join("registry/src"))?.into_iter().map(|folder| (folder, "crates")));
    Ok(remaps)
}

fn stamp(workspace: &Path, id: &str) -> Result<String> {
    let plugin = workspace.join("plugins").join(id);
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

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_extension("new");
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("writing {}", path.display()))
}
