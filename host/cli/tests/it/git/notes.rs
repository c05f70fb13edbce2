use hive_protocol::Code;
use serde_json::{Value, json};

use super::{columns, refusal};
use crate::support::{Hive, sh};

const CHANGE_LINE_TEN: &str = "sed -i 's/^10$/ten/' a.txt";

fn draft(line: u32, body: &str) -> Value {
    json!({"file": "a.txt", "new_line": line, "body": body})
}

fn listed(hive: &Hive, keys: &[&str]) -> Value {
    columns(&hive.call("diff.note.list", json!({}))["notes"], keys)
}

#[test]
fn a_note_follows_its_line_and_says_when_that_is_gone() {
    let hive = repository!();
    sh(&hive, CHANGE_LINE_TEN);
    hive.call("diff.note.add", draft(10, "why?"));
    assert_eq!(hive.call("diff.list", json!({}))["files"][0]["notes"], 1);
    hive.kill_daemon();
    for (change, expected) in [
        ("sed -i '1i top' a.txt", json!(["open", "a.txt", "worktree", 11])),
        ("git add .", json!(["open", "a.txt", "staged", 11])),
        ("git mv a.txt b.txt", json!(["open", "b.txt", "staged", 11])),
        ("git stash -q", json!(["orphaned", "b.txt", "staged", 11])),
        ("git stash pop -q --index", json!(["open", "b.txt", "staged", 11])),
        ("sed -i s/ten/zehn/ b.txt; git add .", json!(["outdated", "b.txt", "staged", 11])),
        ("git commit -qm done", json!(["orphaned", "b.txt", "staged", 11])),
    ] {
        sh(&hive, change);
        assert_eq!(listed(&hive, &["state", "path", "layer", "start_line"]), json!([expected]), "{change}");
    }
}

#[test]
fn a_note_does_not_jump_to_another_line_that_reads_the_same() {
    let hive = repository!();
    sh(&hive, "sed -i 's/^[12]0$/}/' a.txt");
    hive.call("diff.note.add", draft(10, "this one"));
    sh(&hive, "sed -i '10s/.*/fixed/' a.txt");
    assert_eq!(listed(&hive, &["state", "start_line"]), json!([["outdated", 10]]));
}

#[test]
fn notes_are_edited_resolved_reopened_and_removed() {
    let hive = repository!();
    sh(&hive, CHANGE_LINE_TEN);
    let added = json!({"file": "a.txt", "old_line": 9, "end_line": 11, "body": "one", "kind": "praise"});
    let id = hive.call("diff.note.add", added)["note"]["id"].take();
    let after = |method| {
        let note = hive.call(method, json!({"id": id, "body": "two"}))["note"].take();
        columns(&json!([note]), &["state", "body", "revision", "side", "end_line"])[0].take()
    };
    assert_eq!(after("diff.note.edit"), json!(["open", "two", 2, "old", 11]));
    assert_eq!(after("diff.note.resolve"), json!(["resolved", "two", 3, "old", 11]));
    assert_eq!(hive.call("diff.note.list", json!({"state": "open"}))["notes"], json!([]));
    assert_eq!(hive.call("diff.note.list", json!({"file": "b.txt"}))["notes"], json!([]));
    sh(&hive, "git checkout -q .");
    assert_eq!(after("diff.note.reopen"), json!(["orphaned", "two", 4, "old", 11]));
    refusal(&hive, "diff.note.edit", json!({"id": id, "body": " "}), Code::InvalidRequest);
    hive.call("diff.note.remove", json!({"id": id}));
    for verb in ["edit", "resolve", "reopen", "remove"] {
        refusal(&hive, &format!("diff.note.{verb}"), json!({"id": id, "body": "x"}), Code::NotFound);
    }
}

#[test]
fn one_bad_note_keeps_a_whole_batch_out() {
    let hive = repository!();
    sh(&hive, CHANGE_LINE_TEN);
    for (bad, code) in [
        (draft(25, "not shown"), Code::InvalidRequest),
        (draft(10, &"x".repeat(8193)), Code::InvalidRequest),
        (json!({"file": "a.txt", "body": "no line"}), Code::InvalidRequest),
        (json!({"file": "a.txt", "new_line": 10, "end_line": 9, "body": "backwards"}), Code::InvalidRequest),
        (json!({"file": "b.txt", "new_line": 10, "body": "no file"}), Code::NotFound),
    ] {
        let batch = json!({"notes": [draft(10, "good"), bad]});
        assert!(refusal(&hive, "diff.note.apply", batch, code).starts_with("notes[1]"));
    }
    assert_eq!(listed(&hive, &["body"]), json!([]));
    hive.call("diff.note.apply", json!({"notes": [draft(10, "one"), draft(11, "two")]}));
    assert_eq!(listed(&hive, &["body"]), json!([["one"], ["two"]]));
}

#[test]
fn open_notes_reach_an_agent_as_one_prompt_and_never_a_shell() {
    let hive = repository!();
    hive.install_stand_in();
    hive.agent("coder");
    sh(&hive, CHANGE_LINE_TEN);
    refusal(&hive, "diff.note.send", json!({"to": "coder", "all_open": true}), Code::NotFound);
    let drafts = [draft(10, "spell it"), draft(11, "settled"), draft(12, "and this")];
    let notes = hive.call("diff.note.apply", json!({"notes": drafts}))["notes"].take();
    hive.call("diff.note.resolve", json!({"id": notes[1]["id"]}));
    refusal(&hive, "diff.note.send", json!({"to": "1", "all_open": true}), Code::AgentNotReady);
    refusal(&hive, "diff.note.send", json!({"to": "coder"}), Code::InvalidRequest);
    refusal(&hive, "diff.note.send", json!({"to": "coder", "ids": ["note_0"]}), Code::NotFound);

    let sent = hive.call("diff.note.send", json!({"to": "coder", "all_open": true}));
    assert_eq!(sent["ids"], json!([notes[0]["id"], notes[2]["id"]]));
    hive.wait("coder", "idle");
    let [prompt] = &hive.prompts()[..] else { panic!("{:?}", hive.prompts()) };
    assert!(
        prompt.contains("\"a.txt\", new line 10")
            && prompt.contains("and this")
            && !prompt.contains("settled")
    );
    let deliveries = listed(&hive, &["deliveries"]);
    assert_eq!([&deliveries[0][0][0]["pane"], &deliveries[1][0]], [&sent["pane"], &json!([])]);
}
