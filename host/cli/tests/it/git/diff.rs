use hive_protocol::Code;
use serde_json::{Value, json};

use super::{columns, make_conflict, refusal};
use crate::support::{Hive, sh};

fn lines(hive: &Hive, path: &str, layer: &str) -> Value {
    let diff = hive.call("diff.get", json!({"path": path, "layer": layer, "include_patch": true}));
    let all = diff["hunks"].as_array().unwrap().iter().flat_map(|hunk| hunk["lines"].as_array().unwrap());
    let changed: Value = all.filter(|line| line["kind"] != "context").cloned().collect();
    columns(&changed, &["old_line", "new_line", "text"])
}

#[test]
fn each_layer_has_its_own_counts_and_lines() {
    let hive = repository!();
    sh(&hive, "git mv a.txt b.txt; sed -i 's/^2$/-- two/' b.txt; printf '\\0' > bin; git add .");
    sh(
        &hive,
        "sed -i '/^-- two$/d; s/^20$/@@ x/' b.txt; printf 'p\\nq' > -; ln -s /etc link; printf '\\0' > raw",
    );
    let files = hive.call("diff.list", json!({}))["files"].take();
    assert_eq!(
        columns(&files, &["path", "old_path", "layer", "status", "additions", "deletions", "binary"]),
        json!([
            ["b.txt", "a.txt", "staged", "renamed", 1, 1, false],
            ["b.txt", null, "worktree", "modified", 1, 2, false],
            ["bin", null, "staged", "added", null, null, true],
            ["-", null, "untracked", "untracked", 2, 0, false],
            ["link", null, "untracked", "untracked", 1, 0, false],
            ["raw", null, "untracked", "untracked", null, null, true],
        ])
    );
    assert_eq!(lines(&hive, "b.txt", "staged"), json!([[2, null, "2"], [null, 2, "-- two"]]));
    assert_eq!(
        lines(&hive, "b.txt", "worktree"),
        json!([[2, null, "-- two"], [20, null, "20"], [null, 19, "@@ x"]])
    );
    assert_eq!(lines(&hive, "-", "untracked"), json!([[null, 1, "p"], [null, 2, "q"]]));
    assert_eq!(lines(&hive, "link", "untracked"), json!([[null, 1, "/etc"]]));
    assert_eq!(lines(&hive, "bin", "staged"), json!([]));
    assert_eq!(hive.call("diff.get", json!({"path": "./-"}))["hunks"][0]["lines"], json!(null));
    assert!(refusal(&hive, "diff.get", json!({"path": "b.txt"}), Code::InvalidRequest).contains("layer"));
    refusal(&hive, "diff.list", json!({"layer": "attic"}), Code::InvalidRequest);
    for path in ["../.gitconfig", "*.txt", ":/", "--cached", ".gitignore"] {
        refusal(&hive, "diff.get", json!({"path": path}), Code::NotFound);
    }

    let generation = || hive.call("diff.refresh", json!({}))["generation"].as_u64().unwrap();
    assert!(generation() < generation());
    sh(&hive, "echo more >> b.txt");
    let later = hive.call("diff.list", json!({}))["files"].take();
    assert_eq!(later[0]["fingerprint"], files[0]["fingerprint"]);
    assert_ne!(later[1]["fingerprint"], files[1]["fingerprint"]);
}

#[test]
fn a_name_is_never_a_pattern_and_no_configured_program_runs() {
    let hive = repository!();
    sh(&hive, "echo star > '*.txt'; echo magic > ':!x'; echo file > swap; git add .; git commit -qm odd");
    sh(
        &hive,
        "git rm -q swap; mkdir swap; echo inner > swap/in; git add .; for f in *.txt :*; do echo new >> \"$f\"; done",
    );
    hive.script("spy", "touch \"$HOME/ran\"");
    sh(
        &hive,
        "echo '* diff=spy' > .git/info/attributes; for key in diff.external diff.spy.textconv core.fsmonitor; do git config $key spy; done",
    );
    assert_eq!(lines(&hive, "*.txt", "worktree"), json!([[null, 2, "new"]]));
    assert_eq!(lines(&hive, ":!x", "worktree"), json!([[null, 2, "new"]]));
    assert_eq!(lines(&hive, "swap", "staged"), json!([[1, null, "file"]]));
    assert!(!hive.path("ran").exists());
}

#[test]
fn a_conflict_is_a_layer_that_shows_its_markers() {
    let hive = repository!();
    make_conflict(&hive);
    let files = hive.call("diff.list", json!({"layer": "conflict"}))["files"].take();
    assert_eq!(columns(&files, &["path", "additions"]), json!([["a.txt", 4]]));
    assert_eq!(lines(&hive, "a.txt", "conflict")[0], json!([null, 31, "<<<<<<< HEAD"]));
}

#[test]
fn a_huge_patch_is_cut_to_a_frame() {
    let hive = repository!();
    sh(&hive, "seq 900000 | tee new.txt > a.txt");
    for path in ["a.txt", "new.txt"] {
        let diff = hive.call("diff.get", json!({"path": path, "include_patch": true}));
        assert_eq!(diff["truncated"], true);
        assert!(diff["hunks"][0]["lines"].as_array().unwrap().len() > 1000);
    }
}
