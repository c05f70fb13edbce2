//! Every dependency is used, and has a licence that hive may ship under.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use xtask::licences::{cargo, crates, host_target, is_allowed, page_packages};
use xtask::{files_beneath, workspace};

#[test]
fn every_crate_and_every_package_of_the_page_has_an_allowed_licence() {
    let (root, host) = (workspace(), host_target(&workspace()).unwrap());
    let groups = [
        crates(&root, &host, &["--workspace"]),
        crates(&root, "wasm32-wasip2", &["--package=hive-plugin-*"]),
        page_packages(&root),
    ];
    for packages in groups.map(Result::unwrap) {
        assert!(packages.len() > 5);
        let refused = packages.iter().filter(|package| !is_allowed(&package.licence));
        let refused: Vec<_> = refused.map(|package| (&package.name, &package.licence)).collect();
        assert!(refused.is_empty(), "drop these, or allow their licences in src/licences.rs: {refused:?}");
    }
}

#[test]
fn a_licence_expression_needs_one_allowed_choice_and_every_required_part() {
    for allowed in
        ["MIT", "GPL-3.0 OR MIT", "GPL-2.0/MIT", "(MIT OR GPL-3.0) AND ISC", "Apache-2.0 WITH LLVM-exception"]
    {
        assert!(is_allowed(allowed), "{allowed}");
    }
    for refused in
        ["", "GPL-3.0", "MIT AND GPL-3.0", "(MIT OR ISC) AND (GPL-3.0)", "MIT WITH Commons-Clause", "(MIT"]
    {
        assert!(!is_allowed(refused), "{refused}");
    }
}

/// The code that can use a dependency of this kind, without its comments.
fn code_of(folder: &Path, kind: Option<&str>) -> String {
    let files = match kind {
        Some("build") => vec![folder.join("build.rs")],
        Some(_) => ["src", "tests", "examples"].map(|it| files_beneath(&folder.join(it)).unwrap()).concat(),
        None => files_beneath(&folder.join("src")).unwrap(),
    };
    let mut code = String::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let text = fs::read_to_string(file).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            code.extend([line, "\n"]);
            // A module that several crates share.
            let shared = line.strip_prefix("#[path = \"").and_then(|rest| rest.strip_suffix("\"]"));
            code.extend(shared.and_then(|path| fs::read_to_string(file.with_file_name(path)).ok()));
        }
    }
    code
}

fn names(code: &str, dependency: &str) -> bool {
    let name = dependency.replace('-', "_");
    code.match_indices(&name).any(|(at, _)| {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        let is_whole = !before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
        (is_whole && after.starts_with("::")) || (before.ends_with("use ") && after.starts_with([';', ' ']))
    })
}

#[test]
fn every_dependency_is_used() {
    let metadata =
        cargo(&workspace(), &["metadata", "--no-deps", "--offline", "--format-version=1"]).unwrap();
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let (mut declared, mut unused) = (BTreeSet::new(), Vec::new());
    for package in metadata["packages"].as_array().unwrap() {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        for dependency in package["dependencies"].as_array().unwrap() {
            let name = dependency["rename"].as_str().or(dependency["name"].as_str()).unwrap();
            declared.insert(name);
            if !names(&code_of(folder, dependency["kind"].as_str()), name) {
                unused.push(format!("{name} in {}", package["name"]));
            }
        }
    }
    let root: toml_edit::DocumentMut =
        fs::read_to_string(workspace().join("Cargo.toml")).unwrap().parse().unwrap();
    let shared = root["workspace"]["dependencies"].as_table().unwrap().iter().map(|(name, _)| name);
    unused.extend(
        shared.filter(|name| !declared.contains(name)).map(|name| format!("{name} in the workspace")),
    );
    assert!(unused.is_empty(), "remove {unused:#?}");
}

#[test]
fn every_dependency_of_the_page_is_imported() {
    let page = workspace().join(xtask::web::SOURCES);
    let manifest: Value = serde_json::from_slice(&fs::read(page.join("package.json")).unwrap()).unwrap();
    let sources = files_beneath(&page.join("src")).unwrap();
    let code: String = sources.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    for name in manifest["dependencies"].as_object().unwrap().keys() {
        assert!(
            code.contains(&format!("\"{name}\"")) || code.contains(&format!("\"{name}/")),
            "remove {name}"
        );
    }
}
