use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use hive_catalog::manifest::{MANIFEST_NAME, is_agent_id};
use serde_json::json;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::failure::Failure;
use crate::output::{Outcome, Output};

/// The SDK's sources and the contract, by their paths within its crate.
const SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
const SDK_MANIFEST: &str = include_str!("../../../../sdk/Cargo.toml");
const WORKSPACE_MANIFEST: &str = include_str!("../../../../Cargo.toml");

const TEMPLATE: &[(&str, &str)] = &[
    (".gitignore", "/target\n"),
    ("Cargo.toml", include_str!("template/cargo.toml.in")),
    (MANIFEST_NAME, concat!(include_str!("../agents/new.yaml"), include_str!("template/provider.yaml"))),
    ("src/lib.rs", include_str!("template/provider.rs")),
    ("tests/it.rs", include_str!("template/tests.rs")),
    ("fixtures/home/.{ID}/sessions/s1.jsonl", include_str!("template/session.jsonl")),
    (super::test::EXPECTED, include_str!("template/expected.jsonl")),
];

#[derive(Args)]
pub struct Arguments {
    /// The folder to make; its name is the agent's id
    dir: PathBuf,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let folder = self.dir.canonicalize().or_else(|_| std::path::absolute(&self.dir))?;
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        if !is_agent_id(&id) {
            let rule = "1 to 32 lower-case letters, digits and dashes, not starting with a dash";
            return Err(Failure::new("USAGE", format!("the folder's name, {id:?}, must be an id: {rule}")));
        }
        let dir = self.dir.display();
        write(&folder, &id).map_err(|error| Failure::new("NEW_FAILED", format!("{dir}: {error:#}")))?;
        output.data(json!({"id": id, "dir": folder.display().to_string()}), || {
            format!(
                "made {dir}; next:\n  hive plugin build {dir}\n  hive plugin test {dir}\n  \
                 hive agents install --trust {dir}"
            )
        })
    }
}

fn write(folder: &Path, id: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "the folder is not empty");
    let fill = |text: &str| text.replace("{ID}", id).replace("turnSignal: false", "turnSignal: true");
    let own = TEMPLATE.iter().map(|(path, text)| (fill(path), fill(text)));
    let sdk = SDK.iter().map(|(path, text)| (format!("hive-sdk/{path}"), (*text).to_owned()));
    for (path, text) in own.chain(sdk).chain([("hive-sdk/Cargo.toml".to_owned(), sdk_manifest()?)]) {
        let file = folder.join(&path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text).with_context(|| format!("writing {path}"))?;
    }
    Ok(())
}

/// The SDK's `Cargo.toml`, with what it inherits from hive's workspace written out.
fn sdk_manifest() -> Result<String> {
    let (mut sdk, root): (DocumentMut, DocumentMut) = (SDK_MANIFEST.parse()?, WORKSPACE_MANIFEST.parse()?);
    sdk.remove("lints");
    for (name, section) in sdk.iter_mut() {
        let inherited = &root["workspace"][if name == "package" { "package" } else { "dependencies" }];
        section.as_table_like_mut().into_iter().for_each(|table| inherit(table, inherited));
    }
    Ok(sdk.to_string())
}

fn inherit(table: &mut dyn TableLike, inherited: &Item) {
    for (mut key, item) in table.iter_mut() {
        if item.get("workspace").is_some() {
            *item = inherited[key.get()].clone();
            key.fmt();
        } else if let Some(table) = item.as_table_like_mut() {
            inherit(table, inherited);
        }
    }
}
