//! What a gate vouches for, and gates and merges that outlive the daemon.

use serde_json::{Value, json};

use super::{await_file, line, ok, reaches, refused, repository};
use crate::support::{Hive, eventually, finish, sh, wait_until_gone};

const HELD: &str =
    "echo $$ >> ~/runs; until [ -e ~/go ] || [ ! -e ~ ]; do sleep 0.05; done; echo judged; exit $(cat ~/go)";

/// Gives the task's worktree.
fn start(hive: &Hive, gate: &str) -> String {
    let id = hive.ok(&line("task add work --gate", &[gate]))["task"]["id"].take();
    ok(hive, &format!("task start {}", id.as_str().unwrap()))["task"]["worktree"].as_str().unwrap().to_owned()
}

fn commit(hive: &Hive, worktree: &str, work: &str) {
    sh(hive, &format!("cd '{worktree}'; {work}; git add -A; git commit -qm work"));
}

fn release_gate(hive: &Hive, code: u8) {
    sh(hive, &format!("echo {code} > ~/next; mv ~/next ~/go"));
}

#[track_caller]
fn becomes(hive: &Hive, status: &str) -> Value {
    reaches(hive, "task get t1", "/task", status)
}

#[test]
fn only_commits_that_passed_the_gate_are_merged() {
    let hive = repository();
    let worktree = start(&hive, "echo >> ~/runs; test ! -e bad");
    let runs = || sh(&hive, "wc -l < ~/runs");
    commit(&hive, &worktree, "touch good");
    ok(&hive, "task done t1");
    commit(&hive, &worktree, "touch bad");
    assert!(refused(&hive, "task merge t1", "MERGE_UNAVAILABLE").contains("the gate failed"));
    becomes(&hive, "review");

    // The gate passes on files that no commit holds.
    sh(&hive, &format!("rm '{worktree}/bad'"));
    ok(&hive, "task done t1");
    sh(&hive, &format!("git -C '{worktree}' checkout -q bad"));
    assert!(refused(&hive, "task merge t1", "MERGE_UNAVAILABLE").contains("the gate failed"));
    assert_eq!((sh(&hive, "ls").as_str(), runs().as_str()), ("a.txt", "4"));

    commit(&hive, &worktree, "rm bad");
    ok(&hive, "task done t1");
    hive.kill_daemon();
    ok(&hive, "task merge t1");
    assert_eq!((sh(&hive, "ls").as_str(), runs().as_str()), ("a.txt\ngood", "5"));
}

#[test]
fn a_later_commit_is_merged_once_the_gate_has_seen_it() {
    let hive = repository();
    let worktree = start(&hive, "git rev-parse HEAD > ~/seen");
    ok(&hive, "task done t1");
    commit(&hive, &worktree, "touch late");
    let branch = ok(&hive, "task get t1")["task"]["branch"].as_str().unwrap().to_owned();
    ok(&hive, &format!("worktree remove {branch}"));
    ok(&hive, "task merge t1");
    assert_eq!(sh(&hive, "git rev-parse HEAD; ls late"), sh(&hive, "cat ~/seen; echo late"));
}

#[test]
fn a_tasks_gate_runs_once_across_a_crash_and_its_result_is_kept() {
    let hive = repository();
    start(&hive, HELD);
    let waiting = hive.start(&["task", "done", "t1"]);
    await_file(&hive, "runs");
    hive.kill_daemon();
    assert_eq!(hive.call("task.done", json!({"id": "t1"}))["gate_running"], true);
    release_gate(&hive, 3);
    let failed = finish(waiting);
    assert_eq!(failed.code, 1);
    assert_eq!(failed.json["task"]["outputs"], json!(["the gate failed (exit status: 3)\njudged"]));
    assert_eq!(sh(&hive, "wc -l < ~/runs; rm ~/runs ~/go"), "1");

    // This one ends while no daemon runs.
    hive.call("task.done", json!({"id": "t1"}));
    let gate = await_file(&hive, "runs").trim().parse().unwrap();
    hive.kill_daemon();
    release_gate(&hive, 0);
    wait_until_gone(gate);
    becomes(&hive, "done");
    assert_eq!(sh(&hive, "wc -l < ~/runs; ls ../hive/state/jobs"), "1");
}

#[test]
fn a_schedules_gate_runs_once_across_a_crash() {
    let hive = Hive::new();
    let create = "automation create job --agent acme --access full_access --every 9d --prompt say: --gate";
    hive.ok(&line(create, &[HELD]));
    ok(&hive, "automation run a1");
    await_file(&hive, "runs");
    ok(&hive, "ctl close 1");
    hive.kill_daemon();
    reaches(&hive, "automation history a1", "/runs/0", "running");
    release_gate(&hive, 0);
    reaches(&hive, "automation history a1", "/runs/0", "succeeded");
    assert_eq!(sh(&hive, "wc -l < ~/runs"), "1");
}

#[test]
fn a_gate_gets_its_callers_environment_and_ends_with_the_panes() {
    let mut hive = repository();
    start(&hive, &format!("echo $FLAVOUR $HIVE_TASK_ID > ~/saw; {HELD}"));
    hive.set("FLAVOUR", "mint");
    let mut waiting = hive.start(&["task", "done", "t1"]);
    let gate = await_file(&hive, "runs").trim().parse().unwrap();
    assert_eq!(await_file(&hive, "saw"), "mint t1\n");
    hive.kill_daemon();
    ok(&hive, "task get t1");
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    ok(&hive, "server stop --panes");
    wait_until_gone(gate);
    eventually(|| {
        let task = becomes(&hive, "review");
        (task["outputs"] == json!(["the gate was stopped"])).then_some(()).ok_or(task.to_string())
    });
}

#[test]
fn a_merge_that_fails_halfway_changes_nothing() {
    let hive = repository();
    let worktree = start(&hive, "true");
    commit(&hive, &worktree, "echo two > a.txt; mkdir b; touch b/new z.big");
    ok(&hive, "task done t1");
    let before = sh(&hive, "git rev-parse HEAD");
    for (trouble, cure, why) in [
        (
            "git config commit.gpgSign true; git config gpg.program false",
            "git config commit.gpgSign false",
            "gpg",
        ),
        (
            "echo '*.big filter=bad' > .git/info/attributes; for it in 'smudge false' 'clean cat' 'required true'; do git config filter.bad.$it; done",
            "rm .git/info/attributes",
            "smudge",
        ),
        ("echo mine > b", "grep -q mine b; rm b", "untracked file b"),
        ("git bisect start", "git bisect reset", "bisection"),
    ] {
        sh(&hive, trouble);
        let answer = hive.run(&["task", "merge", "t1"]);
        assert!(answer.code != 0 && answer.json["message"].to_string().contains(why), "{answer:?}");
        sh(&hive, cure);
        let state = "git rev-parse HEAD; git status --porcelain; ls; test ! -e .git/MERGE_HEAD";
        assert_eq!(sh(&hive, state), format!("{before}\na.txt"), "{trouble}");
        becomes(&hive, "done");
    }
    ok(&hive, "task merge t1");
}

#[test]
fn a_merge_goes_to_its_end_when_the_daemon_dies() {
    // The first is held in the worktree, as the base is merged in, and the second in the checkout.
    for ours in ["echo slow > y.big", "touch other"] {
        let hive = repository();
        let worktree = start(&hive, "true");
        commit(&hive, &worktree, "echo theirs > a.txt; echo slow > z.big");
        commit(&hive, ".", ours);
        ok(&hive, "task done t1");
        hive.script("hold", "echo >> ~/runs; until [ -e ~/go ] || [ ! -e ~ ]; do sleep 0.05; done; cat");
        sh(&hive, "echo '*.big filter=slow' > .git/info/attributes; git config filter.slow.smudge hold");
        let merging = hive.start(&["task", "merge", "t1"]);
        await_file(&hive, "runs");
        hive.kill_daemon();
        finish(merging);
        release_gate(&hive, 0);
        becomes(&hive, "merged");
        assert_eq!(sh(&hive, "git status --porcelain; cat a.txt; test ! -e .git/MERGE_HEAD"), "theirs");
    }
}

#[test]
fn a_schedule_keeps_a_worktree_that_holds_an_ignored_file() {
    let hive = repository();
    let create =
        "automation create job --agent acme --access full_access --every 9d --mode worktree --prompt";
    hive.ok(&line(create, &["run: echo found > report.log"]));
    let folders = [(); 2].map(|()| {
        ok(&hive, "automation run a1");
        reaches(&hive, "automation history a1", "/runs/0", "succeeded")["cwd"].as_str().unwrap().to_owned()
    });
    assert!(folders.iter().all(|folder| hive.path(folder).join("report.log").exists()));
}

#[test]
fn a_task_starts_with_the_work_that_it_waited_for() {
    let hive = repository();
    for (id, work) in [("t1", "echo own > one"), ("t2", "touch two"), ("t3", "echo other > one")] {
        let worktree = start(&hive, "true");
        commit(&hive, &worktree, work);
        ok(&hive, &format!("task done {id}"));
        commit(&hive, &worktree, "touch unchecked");
    }
    commit(&hive, ".", "touch newer");
    ok(&hive, "task add both --dep t1,t2");
    let worktree = ok(&hive, "task start t4")["task"]["worktree"].take();
    assert_eq!(sh(&hive, &format!("ls {worktree}")), "a.txt\nnewer\none\ntwo");

    ok(&hive, "task add clash --dep t1,t3");
    assert!(refused(&hive, "task start t5", "DEPS_UNMET").contains("merge t3 first"));
    assert_eq!(sh(&hive, "git branch --list 'hive/t5*'; git status --porcelain"), "");
}
