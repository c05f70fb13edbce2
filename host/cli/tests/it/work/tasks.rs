use serde_json::{Value, json};

use super::{line, ok, reaches, refused, repository};
use crate::support::{Hive, eventually, sh};
use crate::together::inside;
use crate::uhp::Wire;

#[track_caller]
fn becomes(hive: &Hive, id: &str, status: &str) -> Value {
    reaches(hive, &format!("task get {id}"), "/task", status)
}

#[test]
fn a_task_waits_runs_in_a_worktree_passes_its_gate_and_merges() {
    let hive = repository();
    let work =
        "run: until [ -e ~/go ]; do sleep 0.1; done; echo $HIVE_TASK_ID > b.txt; git add .; git commit -qm b";
    hive.ok(&line("task add first --path b.txt", &["--gate", "test -e b.txt", "--prompt", work]));
    hive.ok(&line("task add second --dep t1 --prompt", &["say: on it"]));
    refused(&hive, "task add loop --dep t3", "UNKNOWN_DEP");
    refused(&hive, "task start t2", "DEPS_UNMET");
    refused(&hive, "task delete t1", "CONFLICT");
    refused(&hive, "task start t1 --agent acme --access workspace", "UNSUPPORTED");
    assert_eq!(sh(&hive, "git branch"), "* main");

    assert_eq!(ok(&hive, "task next --start --agent acme --access full_access")["task"]["id"], "t1");
    assert_eq!(hive.call("task.next", json!({}))["type"], "none");
    refused(&hive, "task merge t1", "CONFLICT");
    hive.kill_daemon();
    hive.write("go", "");
    becomes(&hive, "t1", "done");
    assert_eq!(ok(&hive, "lease list")["leases"], json!([]));

    hive.write("project/a.txt", "unsaved\n");
    assert_eq!(ok(&hive, "task merge t1")["commit"], sh(&hive, "git rev-parse HEAD"));
    assert_eq!(sh(&hive, "cat a.txt b.txt; git log -1 --format=%s HEAD^2"), "unsaved\nt1\nb");

    let pane = ok(&hive, "task start t2 --agent acme")["task"]["assignee"].to_string();
    assert_eq!(hive.read(&pane), "on it");
}

#[test]
fn a_failed_gate_or_a_conflict_loses_nothing() {
    let hive = repository();
    hive.ok(&line("task add edit --gate", &["grep theirs a.txt || { echo not yet; exit 3; }"]));
    let worktree = ok(&hive, "task start t1")["task"]["worktree"].as_str().unwrap().to_owned();
    let early = hive.run(&["task", "done", "t1"]);
    assert_eq!((early.code, early.json["task"]["status"].as_str()), (1, Some("review")));
    assert!(hive.text(&["task", "get", "t1"]).ends_with("\nnot yet\n"));

    sh(&hive, &format!("echo ours > a.txt; git commit -qam ours; cd '{worktree}'; echo theirs > a.txt"));
    ok(&hive, "task done t1");
    assert!(refused(&hive, "task merge t1", "MERGE_CONFLICT").contains("a.txt"));
    assert_eq!(sh(&hive, "git status --porcelain; cat a.txt"), "ours");
    becomes(&hive, "t1", "blocked");

    sh(
        &hive,
        &format!("cd '{worktree}'; git merge -q -X ours --no-edit main; touch x.log; git add -f x.log"),
    );
    ok(&hive, "task done t1");
    hive.write("project/x.log", "mine");
    assert!(refused(&hive, "task merge t1", "MERGE_UNAVAILABLE").contains("x.log"));
    assert_eq!(sh(&hive, "cat x.log; rm x.log"), "mine");
    ok(&hive, "task merge t1");
    assert_eq!(sh(&hive, "cat a.txt"), "theirs");
}

#[test]
fn leases_conflict_on_overlap_and_go_with_their_pane() {
    let hive = Hive::new();
    hive.shell("one");
    hive.shell("two");
    for task in ["a --path src/**", "b --path src/main.rs", "c --path docs"] {
        ok(&hive, &format!("task add {task}"));
    }
    ok(&hive, "task claim t1 --pane one");
    refused(&hive, "task claim t1 --pane two", "CONFLICT");
    hive.kill_daemon();
    assert!(refused(&hive, "task claim t2 --pane two", "LEASE_CONFLICT").contains("t1"));
    refused(&hive, "lease acquire src --task t3 --pane two", "LEASE_CONFLICT");
    refused(&hive, "lease acquire ../x --task t3 --pane two", "BAD_REQUEST");
    assert_eq!(ok(&hive, "task next")["task"]["id"], "t3");

    ok(&hive, "ctl close one");
    becomes(&hive, "t1", "queued");
    ok(&hive, "task claim t2 --pane two");
    hive.send("two", "exit");
    eventually(|| (ok(&hive, "lease list")["leases"] == json!([])).then_some(()).ok_or("a lease".into()));
}

#[test]
fn a_failed_worker_fails_its_task_and_a_reader_starts_none() {
    let hive = Hive::new();
    ok(&hive, "task add doomed --prompt fail:");
    let token = hive.call("uhp.token.create", json!({"scopes": ["read"]}));
    let params = json!({"start": true, "mode": "workspace"});
    let reply = Wire::request(&hive.socket(), token["token"].as_str(), "task.next", params).frame();
    assert_eq!(reply["error"]["code"], "forbidden");
    ok(&hive, "task start t1 --agent acme --access read_only --mode workspace");
    assert_eq!(becomes(&hive, "t1", "failed")["outputs"], json!(["acme: the turn failed"]));
    assert_eq!(ok(&hive, "task release t1")["task"]["status"], "queued");
}

#[test]
fn a_task_and_its_lease_stay_with_a_pane_that_switches_to_acp() {
    let hive = Hive::new();
    hive.ok(&line("task add work --path src --prompt", &["say: on it"]));
    let pane = ok(&hive, "task start t1 --agent acme --mode workspace")["task"]["assignee"].to_string();
    assert_eq!(hive.read(&pane), "on it");
    hive.wait(&pane, "idle");
    ok(&hive, &format!("ctl switch {pane} acp"));
    assert_eq!(ok(&hive, "task get t1")["task"]["status"], "running");
    assert_ne!(ok(&hive, "lease list")["leases"], json!([]));
    ok(&hive, &format!("ctl close {pane}"));
    becomes(&hive, "t1", "queued");
}

#[test]
fn the_workers_that_an_agent_starts_count_towards_its_depth() {
    let hive = Hive::new();
    hive.agent("top");
    let answers = ["t1", "t2", "t3", "t4"].into_iter().scan("top".to_owned(), |caller, id| {
        ok(&hive, "task add work");
        let answer = inside(&hive, caller, &["task", "start", id, "--mode", "workspace"]);
        *caller = answer.json["task"]["assignee"].to_string();
        Some(answer.code)
    });
    assert_eq!(answers.collect::<Vec<_>>(), [0, 0, 0, 7]);
}
