//! Embeds every agent folder under `plugins/` and `manifests/`, so that no Rust source names an agent.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let root = variable("CARGO_MANIFEST_DIR")?.join("../..");
    let mut table = String::from("&[\n");
    for group in ["plugins", "manifests"] {
        println!("cargo::rerun-if-changed=../../{group}");
        for name in names_in(&root.join(group))? {
            let folder = format!("{group}/{name}");
            if !root.join(&folder).join("agent.yaml").is_file() {
                continue;
            }
            let manifest = fs::read_to_string(root.join(&folder).join("agent.yaml"))?;
            // Read by lines, so that hive can look for a bundled agent's program without parsing its manifest.
            let value = |key| manifest.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
            let bundled_bin = value("bin:").filter(|_| value("bundled:") == Some("true"));
            let _ = write!(table, "Folder {{ path: {folder:?}, bundled_bin: {bundled_bin:?}, files: &[");
            for file in names_in(&root.join(&folder))? {
                let is_pinned = file.contains('.') && manifest.contains(&format!(" {file}:"));
                if file == "agent.yaml" || file.ends_with(".wasm") || is_pinned {
                    let path = format!("/../../{folder}/{file}");
                    let _ = write!(
                        table,
                        "({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),"
                    );
                }
            }
            table.push_str("] },\n");
        }
    }
    fs::write(variable("OUT_DIR")?.join("folders.rs"), table + "]")
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
