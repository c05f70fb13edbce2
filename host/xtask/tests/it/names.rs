//! The host knows no agent.

use std::{collections::BTreeSet, fs};

use serde_yaml::Value;
use xtask::{children, workspace};

use crate::product::product_lines;

/// Names of agents that are also words of ordinary code. They count only where code tests an agent for one.
const ORDINARY: &[&str] = &[
    "agent", "amp", "cmd", "cn", "code", "command", "continue", "crush", "cursor", "forge", "fx", "hive", "q",
];

/// Arguments of agents' tools. None is a word of ordinary code.
const ARGUMENTS: &str = "file_path filePath filepath notebook_path movePath move_path patchText old_string oldString \
    old_str oldText new_string newString new_str newText file_text new_source tool_input";
/// Tools and arguments that count only in quotes.
const QUOTED: &str =
    "Bash absolute_path old_text new_text AskUserQuestion ExitPlanMode ask_user request_user_input";

fn manifests() -> Vec<Value> {
    let folders =
        ["plugins", "manifests"].into_iter().flat_map(|kind| children(&workspace().join(kind)).unwrap());
    let texts = folders.filter_map(|folder| fs::read_to_string(folder.join("agent.yaml")).ok());
    texts.map(|text| serde_yaml::from_str(&text).unwrap()).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_sequence().into_iter().flatten()
}

/// The ids, aliases and binaries in the built-in manifests.
fn agent_names() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for manifest in manifests() {
        let given = [&manifest["id"], &manifest["bin"]].into_iter().chain(items(&manifest["aliases"]));
        names.extend(given.filter_map(Value::as_str).map(str::to_lowercase));
    }
    names
}

/// What a line must not hold: the marks of the built-in manifests' patches and, in quotes, their tools and fields
/// of more than one word.
fn tool_spellings() -> BTreeSet<String> {
    let (mut spellings, manifests) = (BTreeSet::new(), manifests());
    let mut quoted: Vec<_> = QUOTED.split(' ').collect();
    for dialog in manifests.iter().map(|manifest| &manifest["dialog"]) {
        let patch = &dialog["patch"];
        let marks = items(&patch["headings"]).chain([&patch["start"], &patch["end"]]);
        spellings.extend(marks.filter_map(Value::as_str).map(str::to_owned));
        let names =
            items(&dialog["tools"]).flat_map(|tool| items(&tool["names"]).chain(items(&tool["dependsOn"])));
        let names = names.chain(items(&dialog["lasting"])).filter_map(Value::as_str);
        quoted.extend(names.filter(|name| words(name).trim().contains(' ')));
    }
    spellings
        .extend(quoted.iter().flat_map(|name| ['"', '\'', '`'].map(|quote| format!("{quote}{name}{quote}"))));
    spellings
}

fn spelled<'a>(line: &'a str, spellings: &'a BTreeSet<String>) -> Option<&'a str> {
    let mut identifiers = line.split(|it: char| !it.is_alphanumeric() && it != '_');
    let argument = identifiers.find(|word| ARGUMENTS.split(' ').any(|it| it == *word));
    argument.or_else(|| spellings.iter().map(String::as_str).find(|spelling| line.contains(spelling)))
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
            // The first word alone rules out nearly every line, at far less cost.
            let first = name.split('-').next().unwrap_or_default();
            forms.iter().any(|form| form.contains(first) && form.contains(&words(name)))
        }
    })
}

#[test]
fn product_code_names_no_agent_and_spells_no_tool() {
    let (names, spellings) = (agent_names(), tool_spellings());
    assert!(!names.is_empty(), "no manifest was found");
    let mut found = Vec::new();
    for line in product_lines().iter().filter(|line| !line.path.starts_with("host/stand-in")) {
        found.extend(named(&line.text, &names).map(|name| format!("{line}: {name}")));
        found.extend(spelled(&line.text, &spellings).map(|spelling| format!("{line}: {spelling}")));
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

#[test]
fn tools_and_their_arguments_are_found_and_ordinary_code_is_left_alone() {
    let spellings = tool_spellings();
    let spelling = [
        r#"json!({"file_path": path})"#,
        "old_string: String,",
        "input.filePath",
        r#"text.starts_with("*** Begin Patch")"#,
        r#"name == "apply_patch""#,
        "case 'MultiEdit':",
    ];
    for line in spelling {
        assert!(spelled(line, &spellings).is_some(), "{line}");
    }
    for line in ["write_file(&path, bytes)", r#"label="Edit""#, "let profile_path;", r#"input["command"]"#] {
        assert_eq!(spelled(line, &spellings), None, "{line}");
    }
}
