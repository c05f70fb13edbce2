//! What released versions stored and said still opens, whole. The sets are in `fixtures/formats`.

mod files;
mod wires;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::in_workspace;

/// Where a set believes itself to be.
const HOME: &str = "/home/dev";
const NEW_SET: &str = "teach formats/write.rs to make it, and write a new set as docs/formats.md says";

fn sets() -> Vec<PathBuf> {
    let sets = (1..).map(|number| in_workspace(&format!("fixtures/formats/{number}")));
    let sets: Vec<_> = sets.take_while(|set| set.is_dir()).collect();
    assert!(!sets.is_empty());
    sets
}

fn files_beneath(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_beneath(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// Copies the files at `path` from one home to another, and changes the paths that they hold.
fn relocate(path: &str, (from, to): (&Path, &Path), (old, new): (&str, &str)) {
    for file in files_beneath(&from.join(path)) {
        let mut copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        if file.extension().is_some_and(|it| it == "db") {
            fs::write(&copy, fs::read(&file).unwrap()).unwrap();
            let state = rusqlite::Connection::open(&copy).unwrap();
            state
                .execute(
                    "UPDATE records SET key = replace(key, ?1, ?2), json = replace(json, ?1, ?2)",
                    [old, new],
                )
                .unwrap();
            // The old paths would stay in the free pages.
            state.execute_batch("VACUUM").unwrap();
            continue;
        }
        let text = fs::read_to_string(&file).unwrap().replace(old, new);
        // A hook's receipt is named after the path of the file that it is about.
        if file.starts_with(from.join("hive/state/hooks")) {
            let about = serde_json::from_str::<Value>(&text).unwrap()["file"].take();
            copy.set_file_name(format!(
                "{:.16}.json",
                hive_catalog::sha256(about.as_str().unwrap().as_bytes())
            ));
        }
        fs::write(copy, text).unwrap();
    }
}

/// Fields may have been added since, but none may be lost or changed.
#[track_caller]
fn assert_whole(stored: &Value, read: &Value, at: &str) {
    match (stored, read) {
        (Value::Object(stored), Value::Object(_)) => {
            stored.iter().for_each(|(key, value)| assert_whole(value, &read[key], &format!("{at}.{key}")));
        }
        (Value::Array(stored), Value::Array(read)) if stored.len() == read.len() => {
            stored.iter().zip(read).for_each(|(stored, read)| assert_whole(stored, read, at));
        }
        _ => assert_eq!(stored, read, "{at} is not read as it was stored"),
    }
}
