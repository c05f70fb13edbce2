//! Embeds the SDK and the contract, which `hive plugin new` writes into a new folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let root = variable("CARGO_MANIFEST_DIR")?.join("../..");
    let mut rows = Vec::new();
    for folder in ["sdk/src", "wit"] {
        println!("cargo::rerun-if-changed=../../{folder}");
        add(&root, folder, &mut rows)?;
    }
    rows.sort();
    fs::write(variable("OUT_DIR")?.join("sdk.rs"), format!("&[{}]", rows.join(",\n")))
}

fn add(root: &Path, path: &str, rows: &mut Vec<String>) -> io::Result<()> {
    if root.join(path).is_dir() {
        for entry in fs::read_dir(root.join(path))? {
            add(root, &format!("{path}/{}", entry?.file_name().display()), rows)?;
        }
    } else if path.ends_with(".rs") || path.ends_with(".wit") {
        let (name, source) = (path.trim_start_matches("sdk/"), format!("/../../{path}"));
        rows.push(format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?})))"));
    }
    Ok(())
}
