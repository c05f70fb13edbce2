//! `hive task run`, checklists and `hive race`.

use serde_json::{Value, json};

use super::{UNTIL_GO, allow, await_file, data, line, ok, reaches, refused, repository};
use crate::git::columns;
use crate::support::{Hive, UserTerminal, eventually, finish, sh};

const RUN: &str = "task run --agent acme --access full_access --wait";

fn add(hive: &Hive, script: &str, more: &[&str]) {
    hive.ok(&[&["task", "add", "work", "--prompt", &format!("run: {script}")], more].concat());
}

/// A gate that passes once the file is there, and else tells the stand-in to run the script.
fn demanding(file: &str, script: &str) -> String {
    format!("test -e {file} || {{ printf 'run%s {script}' :; false; }}")
}

fn lists(report: &Value) -> Value {
    json!([report["merged"], report["failed"], report["waiting"]])
}

#[test]
fn all_tasks_land_through_a_failed_gate_and_two_crashes() {
    let hive = repository();
    let counted =
        |name: &str, script: &str| format!("echo {name} $HIVE_PORT >> ~/starts; {script}; touch {name}");
    add(&hive, &counted("one", UNTIL_GO), &[]);
    add(&hive, &counted("two", "true"), &["--gate", &demanding("mended", "touch mended")]);
    add(&hive, &counted("three", "test -e one -a -e mended || exit 1"), &["--dep", "t1,t2"]);
    let held = "echo >> ~/gates; until [ -e ~/pass ] || [ ! -e ~ ]; do sleep 0.05; done";
    add(&hive, &counted("four", "test -e three || exit 1"), &["--dep", "t3", "--gate", held]);
    let run = hive.start(&line(RUN, &[]));
    reaches(&hive, "task get t2", "/task", "merged");
    hive.kill_daemon();
    hive.write("go", "");
    await_file(&hive, "gates");
    assert_eq!(ok(&hive, "task get t4")["task"]["status"], "review");
    hive.kill_daemon();
    hive.write("pass", "");
    let answer = finish(run);
    assert_eq!((answer.code, lists(&answer.json["data"])), (0, json!([["t1", "t2", "t3", "t4"], [], []])));
    assert_eq!(sh(&hive, "ls | xargs; git status --porcelain"), "a.txt four mended one three two");
    assert_eq!(
        sh(&hive, "wc -l < ~/gates; wc -l < ~/starts; cut -d' ' -f2 ~/starts | sort -u | wc -l"),
        "1\n4\n4"
    );
}

#[test]
fn a_task_that_cannot_pass_waits_with_its_reason_while_the_others_land() {
    let hive = repository();
    add(
        &hive,
        "echo >> ~/tries; touch stubborn",
        &["--gate", "test -e ~/forgiven || { echo not so; false; }"],
    );
    add(&hive, "touch after", &["--dep", "t1"]);
    hive.ok(&line("task add doomed --prompt", &["fail: auth"]));
    add(&hive, "touch free", &[]);
    let answer = hive.run(&line(RUN, &["--jobs", "1", "--retries", "1"]));
    assert_eq!((answer.code, lists(&answer.json["data"])), (1, json!([["t4"], ["t3"], ["t1", "t2"]])));
    let tasks = ok(&hive, "task list")["tasks"].take();
    assert_eq!(columns(&tasks, &["status"]), json!([["review"], ["queued"], ["failed"], ["merged"]]));
    assert!(
        tasks[0]["waits_for"].as_str().unwrap().contains("not so")
            && tasks[2]["waits_for"].as_str().unwrap().contains("login"),
        "{tasks:#}"
    );
    assert_eq!(sh(&hive, "wc -l < ~/tries; ls | xargs"), "2\na.txt free");

    hive.write("forgiven", "");
    ok(&hive, "task delete t3");
    assert_eq!(lists(&ok(&hive, &format!("{RUN} --remove"))["data"]), json!([["t1", "t2"], [], []]));
    assert_eq!(
        sh(&hive, "wc -l < ~/tries; ls | xargs; git worktree list | wc -l"),
        "2\na.txt after free stubborn\n3"
    );
}

#[test]
fn an_agent_that_changed_nothing_has_not_landed_and_a_runs_gate_is_that_runs() {
    let hive = repository();
    hive.ok(&line("task add idle --prompt", &["say: I cannot"]));
    add(&hive, "touch work", &[]);
    let answer = hive.run(&line(RUN, &["--gate", "mistyped", "--retries", "0"]));
    assert_eq!(lists(&answer.json["data"]), json!([[], ["t1"], ["t2"]]));
    assert!(ok(&hive, "task get t1")["task"]["waits_for"].as_str().unwrap().contains("changed nothing"));
    ok(&hive, "task release t1");
    ok(&hive, "task done t1");
    assert_eq!(lists(&hive.ok(&line(RUN, &["--gate", "true"]))["data"]), json!([["t1", "t2"], [], []]));
}

#[test]
fn a_conflict_goes_back_to_the_same_interactive_agent() {
    let hive = repository();
    add(&hive, "echo theirs > a.txt", &[]);
    let run = data(&hive, "task run --agent acme")["run"].take();
    let task = || ok(&hive, "task get t1")["task"].take();
    let asking = eventually(|| {
        Some(task())
            .filter(|it| it["waits_for"].as_str().is_some_and(|why| why.contains("asks")))
            .ok_or_else(|| task().to_string())
    });
    let (pane, folder) = (asking["assignee"].to_string(), asking["worktree"].as_str().unwrap());
    sh(&hive, "echo ours > a.txt; git commit -qam ours");
    allow(&hive, &pane);
    assert_eq!(hive.call("task.progress", json!({"run": run, "wait": true}))["waiting"], json!(["t1"]));
    assert_eq!(
        hive.prompts().iter().filter(|prompt| prompt.contains("conflicts with main in a.txt")).count(),
        2
    );
    assert_eq!((task()["status"].take(), hive.tiles().len()), (json!("blocked"), 1));

    sh(&hive, &format!("cd '{folder}'; git merge -q -X ours --no-edit main"));
    ok(&hive, "task run --agent acme --wait");
    assert_eq!(sh(&hive, "cat a.txt"), "theirs");
    eventually(|| hive.tiles().is_empty().then_some(()).ok_or("its pane is open".into()));
}

#[test]
fn a_run_keeps_to_its_jobs_its_leases_and_its_repository_and_can_be_stopped() {
    let hive = repository();
    let elsewhere = hive.write("elsewhere/file", "");
    add(&hive, "true", &["--cwd", elsewhere.parent().unwrap().to_str().unwrap()]);
    for path in ["src", "src/main.rs", "docs", "tests"] {
        add(&hive, &format!("touch $HIVE_TASK_ID; {UNTIL_GO}"), &["--path", path]);
    }
    let run = hive.start(&line(RUN, &[]));
    for id in ["t2", "t4"] {
        reaches(&hive, &format!("task get {id}"), "/task", "running");
    }
    ok(&hive, "task stop");
    hive.write("go", "");
    assert_eq!(lists(&finish(run).json["data"]), json!([["t2", "t4"], [], ["t3", "t5"]]));
}

#[test]
fn a_checklist_is_added_once_whole_or_not_at_all() {
    let hive = repository();
    let plan = "\u{feff}1. [ ] Parse\r\n   gate: `true`\r\n2. [x] Old\r\n3. [ ] Print\r\n   In colour.\r\n";
    hive.write("plan.md", &format!("{plan}\r\n- [ ] Lost\r\n  after: Nothing\r\n"));
    assert!(refused(&hive, "task add --from ../plan.md", "BAD_REQUEST").contains("line 7"));
    assert_eq!(ok(&hive, "task list")["tasks"], json!([]));

    hive.write("plan.md", plan);
    let tasks = ok(&hive, "task add --from ../plan.md")["tasks"].take();
    let expected =
        json!([["Parse", null, "true", []], ["Print", "Print\n\nIn colour.", null, [tasks[0]["id"]]]]);
    assert_eq!(columns(&tasks, &["title", "prompt", "gate", "deps"]), expected);
    assert_eq!(ok(&hive, "task add --from ../plan.md")["tasks"], json!([]));
}

#[test]
fn a_race_compares_its_tries_and_one_key_lands_the_winner() {
    let hive = repository();
    let race = "race --agent acme,acme --access full_access --gate";
    let tries =
        hive.ok(&line(race, &["grep t2 who", "--prompt", "run: echo $HIVE_TASK_ID > who"]))["data"]["tries"]
            .take();
    assert_eq!(columns(&tries, &["task", "gate_passed"]), json!([["t1", false], ["t2", true]]));
    assert!(tries[1]["changes"]["added"] == 1 && tries[1]["duration_ms"].is_u64(), "{tries:#}");
    assert_eq!(lists(&ok(&hive, RUN)["data"]), json!([[], [], []]), "no run lands a try");

    let mut terminal = UserTerminal::run(&hive, &["race", "show"]);
    terminal.see("lands that try");
    terminal.press("2");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(sh(&hive, "cat who"), "t2");
    assert_eq!(columns(&ok(&hive, "task list")["tasks"], &["status"]), json!([["failed"], ["merged"]]));
}
