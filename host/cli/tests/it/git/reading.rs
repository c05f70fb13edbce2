use hive_protocol::Code;
use serde_json::json;

use super::{columns, make_conflict, refusal};
use crate::support::sh;

#[test]
fn a_status_names_renames_odd_files_stashes_and_the_upstream() {
    let hive = repository!();
    sh(&hive, "git branch base; git branch -qu base; git commit -q --allow-empty -m 'sécond\tone'");
    sh(&hive, "echo x >> a.txt; git stash -q; git mv a.txt 'b c.txt'; echo y >> 'b c.txt'");
    sh(&hive, "touch -- '-n\nx' x.log \"$(printf 'l\\351')\"; git config status.showUntrackedFiles no");
    let status = hive.call("git.status", json!({}));
    let head = columns(&json!([status]), &["type", "branch", "upstream", "ahead", "behind"]);
    assert_eq!(head, json!([["git_status", "main", "base", 1, 0]]));
    assert_eq!(status["staged"], json!([{"code": "R", "path": "b c.txt", "old_path": "a.txt"}]));
    assert_eq!(status["unstaged"], json!([{"code": "M", "path": "b c.txt"}]));
    assert_eq!(status["untracked"], json!(["-n\nx", "l\\xe9"]));
    assert!(status["stashes"][0].as_str().unwrap().starts_with("stash@{0}: WIP on main"), "{status}");

    let branches =
        columns(&hive.call("git.branches", json!({}))["branches"], &["name", "head", "ahead", "subject"]);
    for expected in [json!(["main", true, 1, "sécond\tone"]), json!(["base", false, 0, "first"])] {
        assert!(branches.as_array().unwrap().contains(&expected), "{branches}");
    }
    let log = |params| columns(&hive.call("git.log", params)["commits"], &["sha", "author", "refs"]);
    let newest = json!([sh(&hive, "git rev-parse HEAD"), "Test", "HEAD -> main"]);
    assert_eq!(log(json!({"n": 1})), json!([newest]));
    assert_eq!(log(json!({}))[1][2], "base");
}

#[test]
fn a_conflict_and_a_detached_head_are_shown() {
    let hive = repository!();
    make_conflict(&hive);
    assert_eq!(hive.call("git.status", json!({}))["unstaged"], json!([{"code": "U", "path": "a.txt"}]));
    sh(&hive, "git merge --abort; git checkout -q --detach");
    assert_eq!(hive.call("git.status", json!({}))["branch"], json!(null));
}

#[test]
fn a_repository_without_commits_works_and_a_plain_folder_is_refused() {
    let hive = repository!();
    sh(&hive, "rm -rf .git; git init -q; git add a.txt");
    assert_eq!(hive.call("git.status", json!({}))["staged"], json!([{"code": "A", "path": "a.txt"}]));
    assert_eq!(hive.call("git.log", json!({}))["commits"], json!([]));
    assert_eq!(hive.call("git.branches", json!({}))["branches"], json!([]));
    assert_eq!(hive.call("diff.get", json!({"path": "a.txt"}))["additions"], 30);
    assert_eq!(hive.call("worktree.list", json!({}))["worktrees"][0]["head"], json!(null));
    assert!(refusal(&hive, "worktree.create", json!({"branch": "b"}), Code::GitError).contains("no commit"));

    sh(&hive, "rm -rf .git");
    for method in ["git.status", "git.log", "git.branches", "worktree.list", "diff.list", "diff.refresh"] {
        let code = if method.starts_with("diff") { Code::DiffError } else { Code::GitError };
        assert!(refusal(&hive, method, json!({}), code).contains("not a git repository"));
        refusal(&hive, method, json!({"workspace": 9}), Code::NotFound);
    }
    assert_eq!(
        columns(&hive.call("files.tree", json!({}))["rows"], &["name"]),
        json!([[".gitignore"], ["a.txt"]])
    );
}

#[test]
fn the_repository_variables_that_the_daemon_inherited_are_ignored() {
    let mut hive = repository!();
    hive.kill_daemon();
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        hive.set(name, hive.path("elsewhere").display());
    }
    let status = hive.call("git.status", json!({}));
    assert_eq!([&status["branch"], &status["staged"]], [&json!("main"), &json!([])]);
}

#[test]
fn the_tree_leaves_out_ignored_and_deleted_files() {
    let hive = repository!();
    sh(&hive, "mkdir -p src/deep; touch src/deep/x.rs src.md src/y.log; rm a.txt");
    assert_eq!(hive.call("files.refresh", json!({}))["type"], "ok");
    let tree = hive.call("files.tree", json!({}));
    assert_eq!(
        columns(&tree["rows"], &["name", "depth", "dir"]),
        json!([
            [".gitignore", 0, false],
            ["src", 0, true],
            ["deep", 1, true],
            ["x.rs", 2, false],
            ["src.md", 0, false]
        ])
    );
    assert_eq!(tree["rows"][3]["path"], json!(hive.path("project/src/deep/x.rs")));
    assert_eq!(hive.call("search.query", json!({"query": "y.log", "scope": "files"}))["total"], 0);
}

#[test]
fn lists_that_would_exceed_a_frame_are_cut_and_say_so() {
    let hive = repository!();
    for number in 0..5000 {
        hive.write(&format!("project/many/{number:0>240}"), "");
    }
    for (method, list) in [("git.status", "untracked"), ("diff.list", "files"), ("files.tree", "rows")] {
        let reply = hive.call(method, json!({}));
        assert_eq!(reply["truncated"], true, "{method}");
        assert!((3..5000).contains(&reply[list].as_array().unwrap().len()), "{method}");
    }
}
