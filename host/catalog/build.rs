//! Embeds every agent folder under `plugins/` and `manifests/`, so that no Rust source names an agent.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_yaml::Value;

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
            // Every start reads the built-in ones. What is no YAML is reported then, with its line.
            let tree = serde_yaml::from_str(&manifest).ok().filter(|_| bundled_bin.is_none());
            let json = tree.as_ref().map(to_json);
            let _ = write!(
                table,
                "Folder {{ path: {folder:?}, bundled_bin: {bundled_bin:?}, json: {json:?}, files: &["
            );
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

fn to_json(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(",");
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => {
            let escape = |next: char| match next {
                '"' | '\\' | '\0'..' ' => format!("\\u{:04x}", u32::from(next)),
                _ => next.to_string(),
            };
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        }
        Value::Sequence(items) => format!("[{}]", join(items.iter().map(to_json).collect())),
        Value::Mapping(entries) => {
            let entry = |(key, value)| format!("{}:{}", to_json(key), to_json(value));
            format!("{{{}}}", join(entries.iter().map(entry).collect()))
        }
        // No JSON, so that the manifest is read as YAML and refused.
        Value::Tagged(tagged) => tagged.tag.to_string(),
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
