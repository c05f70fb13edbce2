//! How two releases differ in what is run. Every key of a manifest counts, unless it is listed here, so a key that
//! a later hive adds waits for consent too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_yaml::Value;

use crate::component::sha256;

/// These are only shown, or only read the screen. `#` stands for any item of a list.
const HARMLESS: &[&str] = &[
    "manifestVersion",
    "label",
    "note",
    "icon",
    "install",
    "version",
    "requires",
    "autoAdd",
    "verified",
    "lacks",
    "platforms",
    "commands.acpUntried",
    "detect",
    "input",
    "spawn.label",
    "spawn.labelMode",
    "spawn.titles",
    "options.#.label",
];
/// The index states these, and [`super::Release::beyond`] compares them.
const IN_THE_INDEX: &[&str] = &["bin", "env", "provider.grants"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Key(String),
    Item(usize),
}

type Leaves = BTreeMap<Vec<Step>, String>;

/// Each difference, in words that follow "it asks to".
pub(super) fn between(old: &[u8], new: &[u8]) -> Vec<String> {
    let (old, new) = (leaves_of(old), leaves_of(new));
    let change = |path: &Vec<Step>| match (old.get(path), new.get(path)) {
        (Some(old), Some(new)) if old != new => Some(format!("change {} from {old} to {new}", named(path))),
        (None, Some(new)) => Some(format!("set {} to {new}", named(path))),
        (Some(old), None) => Some(format!("drop {}, which was {old}", named(path))),
        _ => None,
    };
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(change).collect()
}

/// A manifest that only hive's forgiving parser reads counts as a whole.
fn leaves_of(manifest: &[u8]) -> Leaves {
    let text = hive_manifest::decode(manifest, Path::new("")).ok();
    let mut leaves = Leaves::new();
    match text.and_then(|text| serde_yaml::from_str(&text).ok()) {
        Some(root @ Value::Mapping(_)) => collect(&root, &[], &mut leaves),
        _ => drop(leaves.insert(Vec::new(), format!("sha256 {:.32}", sha256(manifest)))),
    }
    leaves
}

fn collect(value: &Value, path: &[Step], leaves: &mut Leaves) {
    if HARMLESS.iter().chain(IN_THE_INDEX).any(|pattern| matches(pattern, path)) {
        return;
    }
    let mut descend = |step, value| collect(value, &[path, &[step]].concat(), leaves);
    match value {
        Value::Mapping(fields) if !fields.is_empty() && fields.keys().all(Value::is_string) => {
            for (key, value) in fields {
                descend(Step::Key(key.as_str().unwrap_or_default().to_owned()), value);
            }
        }
        Value::Sequence(items) if items.iter().any(Value::is_mapping) => {
            items.iter().enumerate().for_each(|(index, item)| descend(Step::Item(index), item));
        }
        _ => {
            let text = serde_json::to_string(value).unwrap_or_else(|_| format!("{value:?}"));
            leaves.insert(path.to_vec(), text);
        }
    }
}

fn matches(pattern: &str, path: &[Step]) -> bool {
    let words = path.iter().map(|step| match step {
        Step::Key(key) => key.as_str(),
        Step::Item(_) => "#",
    });
    words.eq(pattern.split('.'))
}

fn named(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!(".{key}"),
        Step::Item(index) => format!("[{index}]"),
    };
    let name: String = path.iter().map(step).collect();
    name.strip_prefix('.').unwrap_or("its manifest").to_owned()
}
