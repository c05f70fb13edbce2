use hive_protocol::Code;
use serde_json::{Value, json};

use crate::surround::Surround;
use crate::testing::Harness;

/// As a `ui.open` event opens it.
fn opened(view: &str, path: Option<&str>) -> Harness {
    let mut harness = Harness::new(Surround::default());
    let request =
        json!({"view": view, "workspace_id": "w1", "path": path, "reveal": true, "diff_view": "auto"});
    harness.event("ui.open", request);
    harness
}

fn note(id: &str, line: u32, state: &str, body: &str, was_sent: bool) -> Value {
    let deliveries = Vec::from_iter(was_sent.then(|| json!({"pane": 1, "revision": 1, "at_ms": 0})));
    json!({
        "id": id, "review": "r", "author": "user", "kind": "issue", "body": body, "state": state, "revision": 1,
        "path": "src/cart.rs", "layer": "worktree", "side": "new", "start_line": line, "end_line": line,
        "deliveries": deliveries, "created_at_ms": 0, "updated_at_ms": 0,
    })
}

fn changes(notes: &[Value]) -> Harness {
    let file = |path: &str, layer: &str, notes: usize| {
        json!({
            "path": path, "layer": layer, "status": "modified", "additions": 2, "deletions": 1, "binary": false,
            "notes": notes, "viewed": false, "fingerprint": "",
        })
    };
    let files = [file("src/cart.rs", "worktree", notes.len()), file("README.md", "staged", 0)];
    let mut diff = files[0].clone();
    diff["truncated"] = false.into();
    diff["hunks"] = json!([{"header": "@@ -8,3 +8,4 @@", "old_start": 8, "new_start": 8, "lines": [
        {"kind": "context", "old_line": 8, "new_line": 8, "text": "fn total(cart: &Cart) -> u32 {"},
        {"kind": "deletion", "old_line": 9, "text": "\t0"},
        {"kind": "addition", "new_line": 9, "text": "\tlet sum = cart.sum(); // 合計 \u{1b}[2J"},
        {"kind": "addition", "new_line": 10, "text": "\tsum - 1"},
        {"kind": "context", "old_line": 10, "new_line": 11, "text": "}"},
    ]}]);
    let mut harness = opened("diff", None);
    harness.answer("diff.list", json!({"files": files, "refreshing": false, "truncated": false}));
    harness.answer("diff.note.list", json!({"notes": notes, "truncated": false}));
    harness.answer("diff.get", diff);
    harness
}

#[test]
fn changes_show_their_notes_stacked_and_side_by_side() {
    let notes = [note("a", 10, "open", "Why one less?", false), note("b", 9, "outdated", "Rename it", false)];
    let mut harness = changes(&notes);
    insta::assert_snapshot!("changes", harness.text());
    insta::assert_snapshot!("changes_split", harness.keys("t").text_at(120, 12));
}

#[test]
fn a_note_goes_on_the_selected_lines_and_a_refusal_keeps_its_text() {
    let mut harness = changes(&[]);
    let sent =
        harness.keys("j j c").type_text("Keep").keys("enter").refuse("diff.note.add", Code::DiffError, "no");
    assert_eq!((&sent["old_line"], &sent["new_line"]), (&json!(9), &Value::Null));
    insta::assert_snapshot!("note", harness.text());
    harness.keys("esc v j j c").type_text("Both").keys("enter");
    let sent = harness.answer("diff.note.add", json!({"note": note("a", 9, "open", "Both", false)}));
    assert_eq!([&sent["new_line"], &sent["end_line"]], [9, 10]);
    assert!(!harness.text().contains("Note on"));
}

#[test]
fn only_notes_that_are_new_are_sent() {
    let mut harness = changes(&[note("old", 9, "open", "One", true), note("new", 10, "open", "Two", false)]);
    insta::assert_snapshot!("send", harness.keys("s").text());
    let sent = harness
        .keys("enter")
        .answer("diff.note.send", json!({"pane": 1, "ids": ["new"], "delivery": "queued"}));
    assert_eq!((&sent["to"], &sent["ids"]), (&json!("1"), &json!(["new"])));
    assert_eq!(harness.toasts, ["Queued 1 note to checkout"]);
}

#[test]
fn the_daemon_moves_the_cursor() {
    let mut harness = changes(&[note("a", 10, "open", "Why?", false)]);
    harness.event("ui.navigate", json!({"action": "next_note"})).keys("x");
    assert_eq!(harness.answer("diff.note.remove", json!({}))["id"], "a");
    harness.event("ui.navigate", json!({"action": "next_file"}));
    assert_eq!(harness.refuse("diff.get", Code::DiffError, "gone")["path"], "README.md");
}

#[test]
fn a_revealed_file_is_selected_and_shown() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("src")).unwrap();
    std::fs::write(root.path().join("src/cart.rs"), "\u{feff}fn main() {\r\n\t\u{1b}[2J\r\n}\r\n").unwrap();
    let rows = ["README.md", "docs", "docs/a.md", "src", "src/cart.rs"].map(|path| {
        let (name, dir) = (path.rsplit('/').next(), !path.contains('.'));
        json!({"path": root.path().join(path), "name": name, "depth": path.matches('/').count(), "dir": dir, "expanded": dir})
    });
    let mut harness = opened("files", Some("src/cart.rs"));
    harness.answer("files.tree", json!({"root": root.path(), "rows": rows, "truncated": false}));
    insta::assert_snapshot!("files", harness.text());
    let launch = harness.keys("e").refuse("pane.launch", Code::SpawnFailed, "no");
    assert_eq!(launch["argv"][4], json!(root.path().join("src/cart.rs")));
    assert!(harness.keys("left left up enter").text().contains("a.md"));
}

#[test]
fn branches_and_commits() {
    let mut harness = opened("git", None);
    let branch = |name: &str, ahead: u32| json!({"name": name, "head": ahead > 0, "ahead": ahead, "behind": 0, "subject": ""});
    harness.answer(
        "git.branches",
        json!({"branches": [branch("topic", 2), branch("main", 0)], "truncated": false}),
    );
    let commit = json!({"sha": "0123456789", "subject": "Add a cart", "author": "Ann", "when": "2 hours ago", "refs": ""});
    harness.answer("git.log", json!({"commits": [commit], "truncated": false}));
    insta::assert_snapshot!("git", harness.text());
}

#[test]
fn running_agents_and_their_cost() {
    let mut harness = opened("mission", None);
    let agent = json!({
        "pane": 1, "agent": "acme", "status": "working", "workspace": "0", "workspace_name": "shop",
        "tokens": 48200, "cost_usd": 1.5,
    });
    let summary = json!({"agents": 1, "tokens": 48200, "cost_usd": 1.5});
    let mut report = json!({"scope": "all", "refreshing": false, "summary": summary, "rows": [agent], "warnings": [], "truncated": false});
    harness.answer("mission.snapshot", report.clone());
    insta::assert_snapshot!("mission", harness.text());
    report["cost_note"] = json!("As the API charges");
    harness.keys("r").answer("mission.snapshot", report);
    assert!(["As the API charges", "In all"].iter().all(|text| harness.text().contains(text)));
}

#[test]
fn a_tiny_terminal_breaks_nothing() {
    let mut harness = changes(&[note("a", 10, "open", "Why?", false)]);
    for keys in ["", "t", "j c", "esc s"] {
        for (width, height) in [(1, 1), (5, 3), (12, 6), (200, 2)] {
            assert!(harness.keys(keys).text_at(width, height).lines().count() <= usize::from(height));
        }
    }
}
