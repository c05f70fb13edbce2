//! The host knows no agent.

use std::{collections::BTreeSet, fs, path::Path};

use serde_yaml::Value;
use xtask::{children, files_beneath, workspace};

/// Names of agents that are also words of ordinary code. They count only where code tests an agent for one.
const ORDINARY: &[&str] = &[
    "agent", "amp", "cmd", "cn", "code", "command", "continue", "crush", "cursor", "forge", "fx", "hive", "q",
];

/// The ids, aliases and binaries in the built-in manifests.
fn agent_names() -> BTreeSet<String> {
    let folders =
        ["plugins", "manifests"].into_iter().flat_map(|kind| children(&workspace().join(kind)).unwrap());
    let mut names = BTreeSet::new();
    for text in folders.filter_map(|folder| fs::read_to_string(folder.join("agent.yaml")).ok()) {
        let manifest: Value = serde_yaml::from_str(&text).unwrap();
        let aliases = manifest["aliases"].as_sequence().into_iter().flatten();
        let given = [&manifest["id"], &manifest["bin"]].into_iter().chain(aliases);
        names.extend(given.filter_map(Value::as_str).map(str::to_lowercase));
    }
    names
}

/// The words of a line in lower case, with a space around each. `snake_case` and `CamelCase` come apart.
fn words(line: &str) -> String {
    let mut words = String::from(" ");
    let mut previous = ' ';
    for character in line.chars().chain([' ']) {
        let boundary = !character.is_alphanumeric() || previous.is_lowercase() && character.is_uppercase();
        if boundary && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(character.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        previous = character;
    }
    words
}

fn named<'a>(line: &str, names: &'a BTreeSet<String>) -> Option<&'a String> {
    let forms = [words(line), words(&line.to_lowercase())];
    names.iter().find(|name| {
        if ORDINARY.contains(&name.as_str()) {
            line.split_once(&format!("== \"{name}\""))
                .is_some_and(|(subject, _)| words(subject).contains(" agent "))
        } else {
            forms.iter().any(|form| form.contains(&words(name)))
        }
    })
}

fn is_product(path: &Path) -> bool {
    let for_tests = ["tests", "tests.rs", "testing.rs", "benches", "examples", "snapshots", "node_modules"];
    !path.starts_with("host/xtask")
        && !path.starts_with("host/cli/src/demo")
        // Generated, and full of other people's names and of digests. The page's sources are checked.
        && !path.starts_with(xtask::web::ASSETS)
        && !path.ends_with("package-lock.json")
        && !path.iter().any(|part| for_tests.iter().any(|name| part == *name))
}

#[test]
fn product_code_names_no_agent() {
    let names = agent_names();
    assert!(!names.is_empty(), "no manifest was found");
    let mut found = Vec::new();
    for file in files_beneath(&workspace().join("host")).unwrap() {
        let path = file.strip_prefix(workspace()).unwrap();
        let (true, Ok(text)) = (is_product(path), fs::read_to_string(&file)) else { continue };
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (number, line) in (1..).zip(product.lines()) {
            found.extend(named(line, &names).map(|name| format!("{}:{number}: {name}", path.display())));
        }
    }
    assert!(
        found.is_empty(),
        "move these facts into the agent's manifest or provider:\n{}",
        found.join("\n")
    );
}

#[test]
fn names_are_found_as_whole_words_and_ordinary_words_are_left_alone() {
    let names = ["codex", "opencode", "pi", "cursor", "cursor-agent", "continue"].map(String::from).into();
    let naming = [
        "// As Codex does.",
        "is_codex()",
        "struct CodexQuirk;",
        "OpenCode",
        "\"cursor-agent\"",
        "agent.id == \"cursor\"",
    ];
    for line in naming {
        assert!(named(line, &names).is_some(), "{line}");
    }
    for line in ["let pid = api.pipe();", "continue;", "agent.screen[\"cursor\"]", "key == \"cursor\""] {
        assert_eq!(named(line, &names), None, "{line}");
    }
}
