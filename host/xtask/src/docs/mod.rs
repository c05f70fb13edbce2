//! The pages of the manual that are generated from the manifests, and from the source's types, doc comments and
//! constants. Those of the protocol and of the command line are written by tests of their own crates.

mod files;
mod keys;
mod limits;
mod manifest;
mod setups;
mod source;
mod supported;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
pub use supported::{builtins, has_rules};

/// Each page's path within the workspace, and its text.
pub fn pages(workspace: &Path) -> Result<Vec<(&'static str, String)>> {
    Ok(vec![
        ("docs/supported-agents.md", supported::page(workspace)?),
        ("docs/reference/agents.md", setups::page(workspace)?),
        ("docs/reference/files.md", files::other_files(workspace)?),
        ("docs/reference/keys.md", keys::page(workspace)?),
        ("docs/reference/limits.md", limits::page(workspace)?),
        ("docs/reference/manifest.md", manifest::page()),
        ("docs/reference/settings.md", files::settings(workspace)?),
    ])
}

pub fn write(workspace: &Path) -> Result<()> {
    pages(workspace)?
        .into_iter()
        .try_for_each(|(path, text)| fs::write(workspace.join(path), text).context(path))
}

fn heading(title: &str, origin: &str) -> String {
    format!("# {title}\n\nThis page is generated from {origin} by `cargo xtask docs`.\n")
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String =
        rows.into_iter().map(|row| format!("| {} |\n", row.map(|it| cell(&it)).join(" | "))).collect();
    format!("\n| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(N))
}

/// Each word as code, with `joint` between them.
fn quoted(words: impl IntoIterator<Item = impl AsRef<str>>, joint: &str) -> String {
    words.into_iter().map(|word| format!("`{}`", word.as_ref())).collect::<Vec<_>>().join(joint)
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
