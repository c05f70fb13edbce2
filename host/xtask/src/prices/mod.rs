//! Derives the bundled table of prices from two packages, which the user's `pip` fetches.

pub mod sources;
pub mod table;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::output;
use crate::{children, licences, name_of};

pub const FOLDER: &str = "host/catalog/prices";
/// Within [`FOLDER`]: the sources' credits and licences.
pub const NOTICE: &str = "NOTICE";

pub fn write(workspace: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let packages = scratch.path();
    let install = |arguments: &[&str]| {
        let pip = [
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "--no-warn-conflicts",
            "--only-binary=:all:",
            "--target",
        ];
        output(Command::new("python3").args(pip).arg(packages).args(arguments))
    };
    install(&["genai-prices"])?;
    // Only a data file of this one is read.
    install(&["--no-deps", "litellm"])?;

    let script = workspace.join("host/xtask/prices/export.py");
    let exported = output(Command::new("python3").arg(script).env("PYTHONPATH", packages))?;
    let exported: Value = serde_json::from_slice(&exported)?;
    let litellm = fs::read(packages.join("litellm/model_prices_and_context_window_backup.json"))?;
    let mut models = sources::from_genai_prices(&exported)?;
    models.extend(sources::from_litellm(&serde_json::from_slice(&litellm)?)?);

    let (credits, texts): (Vec<_>, Vec<_>) =
        [credit(packages, "genai_prices")?, credit(packages, "litellm")?].into_iter().unzip();
    let date = exported["date"].as_str().context("the export has no date")?;
    let mut notice = format!("The table of prices was derived on {date} from these packages.\n");
    notice.extend(credits.iter().zip(texts).map(|(credit, text)| format!("\n{credit}\n\n{}\n", text.trim())));
    let folder = workspace.join(FOLDER);
    fs::write(folder.join("prices.toml"), table::render(models, date, &credits)?)?;
    Ok(fs::write(folder.join(NOTICE), notice)?)
}

/// A line that credits an installed package, and the text of its licence.
fn credit(packages: &Path, package: &str) -> Result<(String, String)> {
    let is_its_own = |name: String| name.starts_with(&format!("{package}-")) && name.ends_with(".dist-info");
    let folder = children(packages)?.into_iter().find(|folder| is_its_own(name_of(folder)));
    let folder = folder.with_context(|| format!("pip did not install {package}"))?;
    let metadata = fs::read_to_string(folder.join("METADATA"))?;
    let text = fs::read_to_string(folder.join("licenses/LICENSE"))?;
    let after = |text: &str, start: &str| {
        let rest = text.lines().find_map(|line| line.strip_prefix(start)).map(|rest| rest.trim().to_owned());
        rest.with_context(|| format!("{package} has no line that starts with {start:?}"))
    };
    let (name, version) = (after(&metadata, "Name:")?, after(&metadata, "Version:")?);
    let (licence, owner) = (after(&metadata, "License-Expression:")?, after(&text, "Copyright")?);
    ensure!(licences::is_allowed(&licence), "{name} has the licence {licence:?}");
    Ok((format!("{name} {version} ({licence}), Copyright {owner}"), text))
}
