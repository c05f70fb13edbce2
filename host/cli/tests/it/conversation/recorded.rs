//! What the recorded journals of real agents give a chat.

use std::fs;

use serde_json::Value;

use crate::history::recorded_homes;
use crate::support::{Hive, in_workspace};

fn messages(hive: &Hive, agent: &str, session: &Value) -> Vec<Value> {
    let shown = hive.run(&["history", "show", agent, session["id"].as_str().unwrap()]).json;
    shown["data"]["messages"].as_array().cloned().unwrap_or_default()
}

/// All that an agent's committed component says of its recorded home.
fn events(hive: &Hive, agent: &str) -> Vec<Value> {
    let plugin = hive.path("plugin");
    let copy = |from: String, to| {
        assert!(hive.program("cp").arg("-R").arg(in_workspace(&from)).arg(to).status().unwrap().success());
    };
    copy(format!("plugins/{agent}"), plugin.clone());
    copy(format!("fixtures/homes/{agent}"), plugin.join("fixtures"));
    hive.ok(&["plugin", "test", "--update", plugin.to_str().unwrap()]);
    let lines = fs::read_to_string(plugin.join("fixtures/expected.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["event"].take()).collect()
}

#[test]
fn every_agents_write_has_an_edit_and_no_other_call_has() {
    for (agent, hive, _) in recorded_homes() {
        let mut writes = 0;
        for pair in events(&hive, &agent).windows(2) {
            let (call, told) = (&pair[0]["tool-started"], &pair[1]["tool-edits"]);
            let (Some(name), Some(input)) = (call["name"].as_str(), call["input"].as_str()) else { continue };
            let edits = told["edits"].as_array().cloned().unwrap_or_default();
            let is_write =
                name.to_lowercase().starts_with("write") || name == "create" || input.contains("Begin Patch");
            assert_eq!(edits.len(), usize::from(is_write), "{agent}: {call}");
            for edit in &edits {
                let [path, old, new] = ["path", "old", "new"].map(|key| edit[key].as_str().unwrap());
                let is_whole = input.contains(path) && old.is_empty() && new.ends_with('\n');
                assert!(
                    told["id"] == call["id"] && is_whole && input.contains(new.trim()),
                    "{agent}: {edit}"
                );
            }
            writes += edits.len();
        }
        assert!(writes > 0, "{agent}");
    }
}

/// A long journal is first shown from its first record and its end.
#[test]
fn every_provider_finds_the_last_reply_without_the_middle_of_a_journal() {
    for (agent, hive, sessions) in recorded_homes() {
        let replies = |session: &Value| -> Vec<Value> {
            let all = messages(&hive, &agent, session).into_iter();
            all.filter(|it| it["role"] == "assistant").map(|it| it["text"].clone()).collect()
        };
        let session = sessions.iter().max_by_key(|session| replies(session).len()).unwrap();
        let last = replies(session).pop().unwrap();
        let found = hive.program("find").arg(&hive.root).args(["-name", "*.jsonl"]).output().unwrap();
        for journal in String::from_utf8(found.stdout).unwrap().lines() {
            let text = fs::read_to_string(journal).unwrap();
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            fs::write(journal, [&lines[..1], &lines[(lines.len() / 3).max(1)..]].concat().concat()).unwrap();
        }
        assert_eq!(replies(session).pop(), Some(last), "{agent}");
    }
}
