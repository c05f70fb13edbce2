//! Runs cargo to make a component. `cargo xtask components` builds with this file too.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const TARGET: &str = "wasm32-wasip2";
const PROFILE: [&str; 4] = ["inherits='release'", "lto=true", "codegen-units=1", "panic='abort'"];

/// Builds the crate in `folder`. `options` go to cargo.
pub fn compile(folder: &Path, remaps: &[(PathBuf, &str)], options: &[&str]) -> Result<Vec<u8>> {
    ensure!(
        Path::new(&ask_rustc(folder, &["--print", "target-libdir", "--target", TARGET])?).is_dir(),
        "Rust's {TARGET} target is not installed; run `rustup target add {TARGET}`"
    );
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    flags.extend(remaps.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())));
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(folder)
        .args(["rustc", "--lib", "--crate-type", "cdylib", "--profile", "component", "--target", TARGET])
        .args(PROFILE.map(|setting| format!("--config=profile.component.{setting}")))
        .arg("--message-format=json-render-diagnostics")
        .args(options)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| not_installed("cargo"))?;
    ensure!(output.status.success(), "cargo could not build {}; see its messages", folder.display());
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let built = messages
        .flatten()
        .filter_map(|message| message["filenames"][0].as_str().map(str::to_owned))
        .filter(|file| file.ends_with(".wasm"))
        .last()
        .context("cargo built no .wasm file")?;
    fs::read(&built).with_context(|| format!("reading {built}"))
}

/// Panic messages carry source paths, so each of these gets a neutral name. `sources` becomes `name`.
/// Where prefixes overlap, the last one wins.
pub fn remaps(sources: &Path, name: &'static str) -> Result<Vec<(PathBuf, &'static str)>> {
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home =
        cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo"))).context("no home folder")?;
    let sysroot = ask_rustc(sources, &["--print", "sysroot"])?;
    // Each of these folders is named after a registry's host.
    let registries = fs::read_dir(cargo_home.join("registry/src")).into_iter().flatten().flatten();
    let mut registries: Vec<_> = registries.map(|entry| (entry.path(), "crates")).collect();
    registries.sort();
    let own = [(sources.to_owned(), name), (sysroot.into(), "rust"), (cargo_home, "cargo")];
    Ok(own.into_iter().chain(registries).collect())
}

/// A reader sees the old file or the new one.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_extension("new");
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("writing {}", path.display()))
}

/// It runs in `folder`, which may choose a toolchain.
fn ask_rustc(folder: &Path, question: &[&str]) -> Result<String> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.current_dir(folder).args(question).output().with_context(|| not_installed("rustc"))?;
    ensure!(output.status.success(), "rustc failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn not_installed(program: &str) -> String {
    format!(
        "{program} does not start; install Rust from https://rustup.rs, then run `rustup target add {TARGET}`"
    )
}
