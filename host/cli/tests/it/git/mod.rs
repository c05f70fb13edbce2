//! The methods that ask Git, on repositories that the tests make.

/// A home whose project is a repository with one commit, open as a workspace. Without Git, ends the test.
macro_rules! repository {
    () => {
        match super::committed_project() {
            Some(hive) => hive,
            None => return crate::support::skip("git is not installed"),
        }
    };
}

mod diff;
mod notes;
mod reading;
mod removal;
mod repositories;
mod worktrees;

use hive_protocol::Code;
use serde_json::{Value, json};

use crate::support::{Hive, sh};

fn committed_project() -> Option<Hive> {
    let hive = Hive::empty();
    // The developer's own, which may be newer than the system's.
    let git = hive_catalog::find_on_path("git", &std::env::var_os("PATH")?)?;
    std::os::unix::fs::symlink(git, hive.path("bin/git")).unwrap();
    hive.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    sh(&hive, "git init -q; seq 30 > a.txt; echo '*.log' > .gitignore; git add .; git commit -qm first");
    hive.call("workspace.open", json!({"path": hive.path("project")}));
    Some(hive)
}

/// Gives the branch's worktree.
#[track_caller]
fn create(hive: &Hive, branch: &str) -> String {
    hive.ok(&["worktree", "create", branch])["data"]["path"].as_str().unwrap().to_owned()
}

#[track_caller]
fn inside(hive: &Hive, folder: &str, script: &str) -> String {
    sh(hive, &format!("cd '{folder}'; {script}"))
}

/// Why the branch's worktree is not removed.
#[track_caller]
fn kept(hive: &Hive, branch: &str) -> String {
    let answer = hive.run(&["worktree", "remove", branch]).json;
    assert_eq!(answer["code"], "git_error", "{answer}");
    answer["error"].as_str().unwrap().to_owned()
}

fn make_conflict(hive: &Hive) {
    sh(hive, "git checkout -qb other; echo theirs >> a.txt; git commit -qam theirs; git checkout -q main");
    sh(hive, "echo ours >> a.txt; git commit -qam ours; git merge other || true");
}

#[track_caller]
pub fn refusal(hive: &Hive, method: &str, params: Value, code: Code) -> String {
    let error = hive.try_call(method, params).unwrap_err();
    assert_eq!(error.code, code, "{method}: {error}");
    error.message
}

/// These fields of each row.
pub fn columns(rows: &Value, keys: &[&str]) -> Value {
    let fields = |row: &Value| keys.iter().map(|key| row[key].clone()).collect::<Value>();
    rows.as_array().unwrap().iter().map(fields).collect()
}
