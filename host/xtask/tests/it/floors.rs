//! Guards the daemon's floors, and the folders whose modules must not use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use xtask::{children, name_of, workspace};

/// From the bottom.
const FLOORS: [&str; 7] = ["base", "git", "registry", "pane", "fleet", "features", "server"];

type Module = Vec<String>;

/// Each module beneath `folder`, with its code less its comments.
fn modules(folder: &Path, module: &Module) -> Vec<(Module, String)> {
    let of_entry = |path: &std::path::PathBuf| {
        let name = name_of(path);
        let own = [module.clone(), vec![name.trim_end_matches(".rs").to_owned()]].concat();
        match &*name {
            _ if path.is_dir() => modules(path, &own),
            "mod.rs" | "lib.rs" => vec![(module.clone(), code_in(path))],
            _ if name.ends_with(".rs") => vec![(own, code_in(path))],
            _ => Vec::new(),
        }
    };
    children(folder).unwrap().iter().flat_map(of_entry).collect()
}

fn code_in(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    product.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// Every path that begins with `crate::` or `super::`, from the crate's root, with braces spelt out.
fn paths_in(module: &Module, code: &str) -> BTreeSet<Module> {
    let mut found = BTreeSet::new();
    for start in ["crate::", "super::"] {
        for (at, _) in code.match_indices(start).filter(|(at, _)| !code[..*at].ends_with("::")) {
            read_tree(&mut &code[at..], module.clone(), &mut found);
        }
    }
    found
}

fn read_tree(rest: &mut &str, mut path: Module, found: &mut BTreeSet<Module>) {
    *rest = rest.trim_start();
    if let Some(inner) = rest.strip_prefix('{') {
        *rest = inner;
        while !rest.trim_start().starts_with('}') {
            read_tree(rest, path.clone(), found);
            *rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return *rest = &rest.trim_start()[1..];
    }
    let (word, after) = rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap());
    match word {
        "crate" => path.clear(),
        "super" => path.truncate(path.len().saturating_sub(1)),
        "self" | "" => {}
        name => path.push(name.to_owned()),
    }
    *rest = after.strip_prefix("::").unwrap_or(after);
    if after.starts_with("::") {
        return read_tree(rest, path, found);
    }
    found.insert(path);
}

fn offence(from: &Module, to: &Module) -> Option<&'static str> {
    let floor = |path: &Module| FLOORS.iter().position(|floor| path.first().is_some_and(|it| it == floor));
    let is_feature = |name: &String| name.starts_with(char::is_lowercase);
    match (floor(from), floor(to)) {
        (None, _) | (_, None) => Some("is on no floor"),
        (from, to) if to > from => Some("points up"),
        _ if from[0] == "features" && to[0] == "features" && from.get(1) != to.get(1) => {
            to.get(1).is_some_and(is_feature).then_some("reaches into another feature")
        }
        _ => None,
    }
}

#[test]
fn no_floor_of_the_daemon_uses_a_higher_one_and_no_feature_another() {
    let mut offences = Vec::new();
    let all = modules(&workspace().join("host/daemon/src"), &Vec::new());
    for (module, code) in all.iter().filter(|(module, _)| !module.is_empty()) {
        assert!(FLOORS.contains(&&*module[0]), "{module:?} is on no floor");
        for path in paths_in(module, code) {
            let (from, to) = (module.join("::"), path.join("::"));
            offences.extend(offence(module, &path).map(|what| format!("{from} uses {to}, which {what}")));
        }
    }
    assert!(offences.is_empty(), "{}\nSee docs/architecture.md.", offences.join("\n"));
}

/// A method that a higher floor adds to a lower one's type could be called from below with no import.
#[test]
fn no_floor_adds_methods_to_the_pane_or_the_fleet_of_a_lower_one() {
    for (module, code) in modules(&workspace().join("host/daemon/src"), &Vec::new()) {
        for (floor, name) in
            [("pane", "Pane"), ("pane", "PaneState"), ("pane", "Context"), ("fleet", "Fleet")]
        {
            let is_at_home = module.first().is_some_and(|it| it == floor);
            assert!(is_at_home || !code.contains(&format!("impl {name} {{")), "{module:?} extends {name}");
        }
    }
}

#[test]
fn an_offence_is_found_however_it_is_spelt() {
    let offences = |module: &str, code: &str| -> Vec<_> {
        let module = module.split('/').map(str::to_owned).collect();
        paths_in(&module, code).iter().filter_map(|path| offence(&module, path)).collect()
    };
    assert_eq!(offences("pane/keeper", "use crate::{base::{self, now}, fleet::Fleet as F};"), ["points up"]);
    assert_eq!(offences("pane/keeper", "let _ = super::super::server::serve();"), ["points up"]);
    assert_eq!(offences("git", "use crate::Places;"), ["is on no floor"]);
    assert_eq!(
        offences("features/tasks", "use super::{Handle, review::*};"),
        ["reaches into another feature"]
    );
}

#[test]
fn these_folders_have_no_circle_of_modules() {
    for (root, folder) in [("cli", "agents"), ("manifest", "parse"), ("agents", "observe"), ("holder", "")] {
        let parent: Module = folder.split_terminator('/').map(str::to_owned).collect();
        let child = |path: &Module| path.strip_prefix(&parent[..])?.first().cloned();
        let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (module, code) in modules(&workspace().join(format!("host/{root}/src/{folder}")), &parent) {
            let Some(own) = child(&module) else { continue };
            let used: Vec<_> =
                paths_in(&module, &code).iter().filter_map(child).filter(|it| *it != own).collect();
            uses.entry(own).or_default().extend(used);
        }
        // What uses nothing that is left is in no circle.
        while let Some(free) = uses.iter().find(|(_, used)| !used.iter().any(|it| uses.contains_key(it))) {
            uses.remove(&free.0.clone());
        }
        assert!(uses.is_empty(), "in host/{root}/src/{folder}: {uses:?}");
    }
}
