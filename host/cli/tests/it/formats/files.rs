//! The files of each set, in a home of today's hive.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hive_config::{Paths, Settings};
use serde_json::{Value, json};

use super::{HOME, NEW_SET, assert_whole, files_beneath, relocate, sets};
use crate::support::{Hive, in_workspace};

fn home_of(set: &Path) -> Hive {
    let hive = Hive::empty();
    relocate("", (&set.join("home"), &hive.root), (HOME, hive.root.to_str().unwrap()));
    hive
}

#[test]
fn every_kind_of_record_is_frozen_and_reads_whole() {
    let mut frozen = BTreeSet::new();
    for set in sets() {
        for record in hive_daemon::survey::records(&home_of(&set).path("hive/state/default.db")).unwrap() {
            let at = format!("{}: {}", set.display(), record.kind);
            let read = record
                .understood
                .unwrap_or_else(|| panic!("{at} cannot be read, or survey.rs lacks its kind"));
            assert_whole(&record.stored, &read, &at);
            frozen.insert(record.kind);
        }
    }
    let sources = files_beneath(&in_workspace("host/daemon/src"));
    let code: String = sources.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let kinds: Vec<_> = code.split("\nrecord!(").skip(1).filter_map(|rest| rest.split('"').nth(1)).collect();
    assert!(kinds.contains(&"pane"));
    for kind in kinds {
        assert!(frozen.contains(kind), "no set has a record of the kind {kind:?}; {NEW_SET}");
    }
}

#[test]
fn every_setting_is_frozen_and_reads_whole() {
    let mut frozen = BTreeSet::new();
    for set in sets() {
        let paths = Paths::under(&set.join("home/hive"));
        let mut stored: Value = toml_edit::de::from_slice(&fs::read(paths.settings()).unwrap()).unwrap();
        assert!(stored.as_object_mut().unwrap().remove("version").is_some());
        assert_whole(&stored, &json!(Settings::load(&paths).unwrap()), "settings");
        frozen.extend(stored.as_object().unwrap().keys().cloned());
    }
    for key in json!(Settings::default()).as_object().unwrap().keys() {
        assert!(frozen.contains(key), "no set has the setting {key}; {NEW_SET}");
    }
}

#[test]
fn a_daemon_starts_from_each_set_and_serves_what_it_holds() {
    for set in sets() {
        let hive = home_of(&set);
        hive.install_stand_in();
        assert_eq!(hive.ok(&["doctor"])["data"]["faults"], 0);
        assert!(hive.tiles().iter().any(|tile| tile["name"] == "rev"), "{:?}", hive.tiles());
        for (method, params, kept) in [
            ("conversation.draft", json!({"pane": "rev"}), "half a thought"),
            ("approval.log", json!({}), "touch second"),
            ("ui.state", json!({}), "33"),
            ("task.list", json!({}), "Write the parser"),
            ("automation.list", json!({}), "nightly"),
            ("automation.history", json!({}), "manual"),
        ] {
            let result = hive.call(method, params).to_string();
            assert!(result.contains(kept), "{method} gave {result}");
        }
        let log = fs::read_to_string(hive.path("hive/state/default.log")).unwrap();
        assert!(!log.contains("ERROR"), "{log}");
    }
}

#[test]
fn the_installed_agent_loads_and_its_catalog_still_verifies_and_installs() {
    for set in sets() {
        let hive = home_of(&set);
        let wren = || {
            let rows = hive.ok(&["agents", "list"])["data"].take();
            let row = rows.as_array().unwrap().iter().find(|row| row["id"] == "wren").cloned();
            row.map(|row| {
                json!([row["error"], row["catalog"], row["pluginVersion"], row["signedBy"].is_string()])
            })
        };
        let installed = Some(json!([null, "shop", "0.1.0", true]));
        assert_eq!(wren(), installed);
        hive.ok(&["catalog", "sync"]);
        hive.ok(&["agents", "remove", "wren"]);
        assert_eq!(wren(), None);
        hive.ok(&["agents", "install", "wren", "--yes"]);
        assert_eq!(wren(), installed);
    }
}

#[test]
fn the_installed_hook_is_undone_from_its_receipt() {
    for set in sets() {
        let hive = home_of(&set);
        assert_eq!(hive.ok(&["hooks", "status", "claude"])["data"]["installed"], true);
        hive.ok(&["hooks", "remove", "claude"]);
        // Only the receipt knows that hive made the file and its folder.
        assert!(!hive.path(".claude").exists());
    }
}
