//! Guards the folders, and which crate may use which.

use std::{env, fs, path::Path, process::Command};

use serde_json::Value;
use xtask::{children, name_of, workspace};

const SERVER: &[&str] = &[
    "core", "manifest", "protocol", "term", "holder", "broker", "runtime", "catalog", "agents", "bridge",
    "detector",
];
/// Any crate that does I/O may use these.
const FOR_INPUT_AND_OUTPUT: &[&str] = &["os", "config"];

/// Those of our crates that the crate in a folder may depend on directly. `None` means any.
fn allowed(folder: &str) -> Option<&'static [&'static str]> {
    Some(match folder {
        "sdk" | "host/core" | "host/term" | "host/os" | "host/config" | "host/stand-in" => &[],
        "host/manifest" | "host/protocol" | "host/broker" | "host/bridge" => &["core"],
        "host/holder" => &["term"],
        "host/detector" => &["core", "term"],
        "host/runtime" => &["core", "broker"],
        "host/catalog" => &["manifest"],
        "host/agents" => &["catalog", "runtime", "broker"],
        "host/daemon" => SERVER,
        "host/hosts" => &["protocol"],
        "host/tui" | "host/web" => &["protocol", "term", "hosts"],
        "host/cli" | "host/xtask" | "host/xtask/fuzz" => return None,
        plugin if plugin.starts_with("plugins/") || plugin.starts_with("fixtures/guests/") => &["sdk"],
        other => panic!("{other} has no place in the layout; give it one here and in docs/architecture.md"),
    })
}

fn does_input_and_output(folder: &str) -> bool {
    let pure = ["core", "term", "manifest", "detector"];
    folder
        .strip_prefix("host/")
        .is_some_and(|name| !pure.contains(&name) && !FOR_INPUT_AND_OUTPUT.contains(&name))
}

/// Each package's folder, and what Cargo says about it.
fn packages() -> Vec<(String, Value)> {
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["metadata", "--no-deps", "--offline", "--format-version", "1"])
        .current_dir(workspace())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let located = |package: &Value| {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let folder = folder.strip_prefix(metadata["workspace_root"].as_str().unwrap()).unwrap();
        (folder.display().to_string(), package.clone())
    };
    metadata["packages"].as_array().unwrap().iter().map(located).collect()
}

/// The dependencies of the product, leaving out those of tests.
fn dependencies(package: &Value) -> impl Iterator<Item = &Value> {
    package["dependencies"].as_array().unwrap().iter().filter(|dependency| dependency["kind"] != "dev")
}

#[test]
fn crates_depend_only_on_those_that_the_layout_allows() {
    for (folder, package) in packages() {
        let allowed = allowed(&folder);
        for dependency in dependencies(&package).filter(|dependency| dependency["path"].is_string()) {
            let name = dependency["name"].as_str().unwrap().trim_start_matches("hive-");
            let native_provider = name.starts_with("plugin-") && folder != "host/xtask";
            assert!(!native_provider, "{folder} must load {name} as a component, not link it");
            let is_for_all = FOR_INPUT_AND_OUTPUT.contains(&name) && does_input_and_output(&folder);
            let is_allowed = is_for_all || allowed.is_none_or(|names| names.contains(&name));
            assert!(is_allowed, "{folder} must not depend on {name}");
        }
    }
}

/// The folders of the crates that depend on a library whose name starts so.
fn users_of(library: &str) -> Vec<String> {
    let is_it = |dependency: &Value| dependency["name"].as_str().unwrap().starts_with(library);
    let users = packages().into_iter().filter(|(_, package)| dependencies(package).any(is_it));
    users.map(|(folder, _)| folder).collect()
}

#[test]
fn only_the_runtime_names_wasmtime() {
    assert_eq!(users_of("wasmtime"), ["host/runtime"]);
}

#[test]
fn only_one_crate_uses_the_libraries_that_wrap_the_platform() {
    for library in ["landlock", "notify", "sysinfo"] {
        assert_eq!(users_of(library), ["host/os"], "{library}");
    }
}

#[test]
fn cargo_install_finds_one_package_with_a_binary() {
    let is_binary = |target: &Value| target["kind"][0] == "bin";
    let found = packages()
        .into_iter()
        .filter(|(_, package)| package["targets"].as_array().unwrap().iter().any(is_binary));
    assert_eq!(found.map(|(folder, _)| folder).collect::<Vec<_>>(), ["host/cli"]);
}

#[test]
fn the_top_level_holds_only_what_the_layout_lists() {
    let folders = ["wit", "sdk", "plugins", "manifests", "fixtures", "host", "docs"];
    let files = ["README.md", "Cargo.toml", "Cargo.lock", "LICENSE"];
    let ignored = fs::read_to_string(workspace().join(".gitignore")).unwrap_or("target".into());
    let listed: Vec<_> =
        ignored.lines().map(|line| line.trim_matches('/')).chain(folders).chain(files).collect();
    for name in children(&workspace()).unwrap().iter().map(|path| name_of(path)) {
        assert!(name.starts_with('.') || listed.contains(&&*name), "{name} does not belong at the top level");
    }
}
