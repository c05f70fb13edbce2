//! Which licences hive may build on, and the notices that go with its binary.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{children, name_of, prices, web};

/// Each asks only for a notice. That of MPL-2.0 has to say where the crate's source is.
const ALLOWED: &[&str] = &[
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MPL-2.0",
    "PSF-2.0",
    "Python-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

pub struct Package {
    /// With its version.
    pub name: String,
    /// An SPDX expression. Empty if it declares none.
    pub licence: String,
    folder: PathBuf,
}

/// Whether an SPDX expression can be met with allowed licences alone.
pub fn is_allowed(expression: &str) -> bool {
    let spaced = expression.replace('(', " ( ").replace(')', " ) ").replace('/', " OR ");
    can_be_met(&spaced.split_whitespace().collect::<Vec<_>>())
}

fn can_be_met(words: &[&str]) -> bool {
    let outside_brackets = |operator: &str| {
        let mut depth = 0;
        words.iter().position(|&word| {
            depth += i32::from(word == "(") - i32::from(word == ")");
            depth == 0 && word == operator
        })
    };
    match (outside_brackets("OR"), outside_brackets("AND"), words) {
        (Some(at), _, _) => can_be_met(&words[..at]) || can_be_met(&words[at + 1..]),
        (_, Some(at), _) => can_be_met(&words[..at]) && can_be_met(&words[at + 1..]),
        (_, _, ["(", inner @ .., ")"]) => can_be_met(inner),
        (_, _, [name] | [name, "WITH", "LLVM-exception"]) => ALLOWED.contains(name),
        _ => false,
    }
}

/// The crates of others that `cargo tree` lists with these options.
pub fn crates(workspace: &Path, target: &str, options: &[&str]) -> Result<Vec<Package>> {
    // The metadata also has optional crates that no feature turns on.
    let tree = [&["tree", "--locked", "--prefix=none", "--format={p}", "--target", target], options].concat();
    let tree = cargo(workspace, &tree)?;
    let used: BTreeSet<&str> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let metadata =
        cargo(workspace, &["metadata", "--locked", "--format-version=1", "--filter-platform", target])?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let package = |package: &Value| {
        let text = |key: &str| package[key].as_str().unwrap_or_default().to_owned();
        let name = format!("{} v{}", text("name"), text("version"));
        Package {
            name,
            licence: text("license"),
            folder: Path::new(&text("manifest_path")).with_file_name(""),
        }
    };
    let others = packages.iter().filter(|package| package["source"].is_string()).map(package);
    Ok(others.filter(|package| used.contains(&*package.name)).collect())
}

/// Every package in the web page's lock file.
pub fn page_packages(workspace: &Path) -> Result<Vec<Package>> {
    let page = workspace.join(web::SOURCES);
    let lock: Value = serde_json::from_slice(&fs::read(page.join("package-lock.json"))?)?;
    let packages = lock["packages"].as_object().context("the page's lock file lists no packages")?;
    let package = |(path, package): (&String, &Value)| Package {
        name: path.trim_start_matches("node_modules/").to_owned(),
        licence: package["license"].as_str().unwrap_or_default().to_owned(),
        folder: page.join(path),
    };
    Ok(packages.iter().filter(|(path, _)| !path.is_empty()).map(package).collect())
}

/// The licence texts of all that is in the binary: crates, the web page's packages and the table of prices.
pub fn notices(workspace: &Path, target: &str) -> Result<String> {
    let linked = "--edges=normal,no-proc-macro";
    let mut packages = crates(workspace, target, &["--package=hive", linked])?;
    packages.extend(crates(workspace, "wasm32-wasip2", &["--package=hive-plugin-*", linked])?);
    let mut users_by_text: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for package in &packages {
        ensure!(is_allowed(&package.licence), "{} has the licence {:?}", package.name, package.licence);
        let is_notice = |file: &PathBuf| {
            let name = name_of(file).to_lowercase();
            file.is_file()
                && ["licen", "copying", "copyright", "notice"].iter().any(|it| name.starts_with(it))
        };
        let files = children(&package.folder)?.into_iter().filter(is_notice);
        let mut texts = files.map(fs::read).collect::<Result<Vec<_>, _>>()?;
        if texts.is_empty() {
            texts.push(b"These come without a licence file. The text of Apache-2.0 is in LICENSE.".to_vec());
        }
        for text in texts {
            let text = String::from_utf8_lossy(&text).replace("\r\n", "\n").trim().to_owned();
            users_by_text
                .entry(text)
                .or_default()
                .insert(format!("{} ({})\n", package.name, package.licence));
        }
    }
    let mut parts = vec![
        "hive contains the Rust standard library (MIT OR Apache-2.0), SQLite (public domain) and what follows.\n\
         Each crate is used unchanged, and its source is published under its name and version in the Rust package registry.\n".to_owned(),
    ];
    parts.extend(
        users_by_text.into_iter().map(|(text, users)| format!("{}\n{text}\n", String::from_iter(users))),
    );
    parts.push(fs::read_to_string(workspace.join(web::ASSETS).join("licences.txt"))?);
    parts.push(fs::read_to_string(workspace.join(prices::FOLDER).join(prices::NOTICE))?);
    Ok(parts.join(&format!("\n{}\n\n", "=".repeat(80))))
}

/// The target that cargo builds for by default.
pub fn host_target(workspace: &Path) -> Result<String> {
    let version = cargo(workspace, &["-vV"])?;
    Ok(version
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .context("cargo names no host")?
        .to_owned())
}

/// What a cargo command prints.
pub fn cargo(workspace: &Path, arguments: &[&str]) -> Result<String> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let output = cargo.args(arguments).current_dir(workspace).output().context("starting cargo")?;
    ensure!(output.status.success(), "cargo {}: {}", arguments[0], String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
