//! What the recorded journals of real agents give a chat.

use std::fs;

use serde_json::Value;

use crate::history::recorded_homes;
use crate::support::Hive;

fn messages(hive: &Hive, agent: &str, session: &Value) -> Vec<Value> {
    let shown = hive.run(&["history", "show", agent, session["id"].as_str().unwrap()]).json;
    shown["data"]["messages"].as_array().cloned().unwrap_or_default()
}

#[test]
fn every_agents_write_has_a_diff_and_no_other_call_has() {
    for (agent, hive, sessions) in recorded_homes() {
        let mut writes = 0;
        for call in
            sessions.iter().flat_map(|it| messages(&hive, &agent, it)).filter(|it| it["role"] == "tool")
        {
            let [name, input, output] = ["name", "input", "output"].map(|key| call[key].as_str().unwrap());
            let diffs = hive_daemon::diffs_of_call(input, output);
            let is_write =
                name.to_lowercase().starts_with("write") || name == "create" || input.contains("Begin Patch");
            assert_eq!(diffs.len(), usize::from(is_write), "{agent}: {call}");
            for diff in &diffs {
                let is_whole = input.contains(&diff.path) && diff.old.is_empty() && diff.new.ends_with('\n');
                assert!(is_whole && input.contains(diff.new.trim()), "{agent}: {diff:?}");
            }
            writes += diffs.len();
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
