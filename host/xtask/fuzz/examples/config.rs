//! An agent's JSON config, into which hooks are installed and from which they are removed.
//!
//! A file that nobody has touched gets its bytes back from the receipt. This is the harder way, by editing.
#![cfg_attr(feature = "libfuzzer", no_main)]

// Its crate would bring Wasmtime along.
#[path = "../../../agents/src/hooks/edit.rs"]
mod edit;

use serde_json::{Value, json};

const FLAG: &str = "--installed=wren";

hive_fuzz::fuzz_target!(|text: &str| {
    let entry = |event| json!({"hooks": [{"command": format!("hive hook {event} {FLAG}")}]});
    let entries: [(String, Value); 2] = ["Start", "Stop"].map(|event| (event.into(), entry(event)));

    let Ok(clean) = edit::remove(text, FLAG, "") else { return };
    assert_eq!(edit::found(&clean, FLAG).unwrap(), [], "{clean:?}");
    let Ok(installed) = edit::add(&clean, &entries) else { return };

    // A second install changes nothing if it finds just these.
    let mut found = edit::found(&installed, FLAG).unwrap_or_else(|error| panic!("{installed:?}: {error}"));
    found.sort_by(|one, other| one.0.cmp(&other.0));
    assert_eq!(found, entries, "{installed:?}");

    let removed = edit::remove(&installed, FLAG, &clean).unwrap();
    assert_eq!(edit::found(&removed, FLAG).unwrap(), [], "{removed:?}");
    // A file of only blanks and comments keeps the braces that it was given.
    let restored = [removed.clone(), removed.rsplit_once('{').unwrap().0.to_owned()];
    // An entry that is added after a trailing comma may take it along. Both texts parse, so no other can go.
    let is_clean = |text: &String| edit::is_same(&text.replace(',', ""), &clean.replace(',', ""));
    assert!(restored.iter().any(is_clean), "{clean:?} became {removed:?}");
});
