//! `hive skill`.

use std::fs;

use serde_json::{Value, json};

use crate::support::Hive;

fn state(hive: &Hive, verb: &str) -> Value {
    hive.ok(&["skill", verb, "claude"])["data"]["agents"][0]["state"].clone()
}

#[test]
fn the_skill_goes_to_the_agents_on_path_in_the_folder_that_their_variable_names() {
    let mut hive = Hive::empty();
    hive.script("codex", "");
    hive.set("PATH", hive.path("bin").display());
    hive.set("CODEX_HOME", hive.path("elsewhere").display());
    let file = hive.path("elsewhere/skills/hive/SKILL.md");
    for _ in 0..2 {
        let data = hive.ok(&["skill", "install"])["data"].clone();
        assert_eq!((&data["installed"], &data["files"]), (&json!(true), &json!([file])));
    }
    assert!(fs::read_to_string(&file).unwrap().starts_with("---\nname: hive\n"));
    assert_eq!(hive.ok(&["skill", "remove"])["data"]["installed"], false);
    assert!(!file.parent().unwrap().exists());
    assert_eq!(hive.run(&["skill", "install", "nobody"]).json["code"], "not_found");
}

#[test]
fn a_file_that_a_person_changed_is_neither_replaced_nor_removed() {
    let hive = Hive::empty();
    assert_eq!([state(&hive, "status"), state(&hive, "install")], ["absent", "installed"]);
    let file = hive.path(".claude/skills/hive/SKILL.md");
    let written = fs::read_to_string(&file).unwrap();
    for changed in [format!("{written}My rule.\n"), written.replace("Ask one", "Ask no"), "Mine.".into()] {
        fs::write(&file, &changed).unwrap();
        assert_eq!(state(&hive, "status"), "changed");
        for verb in ["install", "remove"] {
            let answer = hive.run(&["skill", verb, "claude"]);
            assert!(answer.code == 1 && answer.json["error"].as_str().unwrap().contains("left alone"));
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), changed);
    }
    fs::write(&file, format!("\u{feff}{}\r\n", written.replace('\n', "\r\n"))).unwrap();
    let notes = hive.write(".claude/skills/hive/notes.md", "Mine.");
    assert_eq!([state(&hive, "status"), state(&hive, "remove")], ["installed", "absent"]);
    assert!(notes.exists() && !file.exists());
}
