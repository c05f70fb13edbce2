//! Work that meets a usage limit or another failure with nobody watching.

use serde_json::{Value, json};

use super::{line, ok, reaches, repository};
use crate::restore::reboot;
use crate::support::{Hive, PROGRAM, eventually, sh};
use crate::together::inside;

const SOON: i64 = 10;
const MUCH_LATER: i64 = 3600;
const CREATE: &str = "automation create job --every 9d --agent acme --access full_access";
const START: &str = "--agent acme --access full_access";

/// Every turn meets a usage limit for this many seconds. Gives the time at which hive should go on.
fn limit(hive: &Hive, seconds: i64) -> i64 {
    let reset = jiff::Timestamp::now().as_second() + seconds;
    hive.write(".acme/limit", &reset.to_string());
    reset + 2
}

#[track_caller]
fn waiting(hive: &Hive, words: &str, pointer: &str) -> Value {
    eventually(|| {
        let reply = ok(hive, words);
        let waits = |it: &&Value| it["status"] == "running" && it["resumes_at"].is_i64();
        reply.pointer(pointer).filter(waits).cloned().ok_or_else(|| format!("{reply:#}"))
    })
}

#[test]
fn a_task_keeps_its_pane_worktree_lease_and_account_through_a_reset_and_crashes() {
    let mut hive = repository();
    hive.set("ACME_API_KEY", "first");
    let work = "run: echo $HIVE_TASK_ID $ACME_API_KEY >> made";
    hive.ok(&line("task add work --path made", &["--gate", "echo gated >> made", "--prompt", work]));
    let resumes_at = limit(&hive, SOON);
    let started = ok(&hive, &format!("task start t1 {START}"))["task"].take();
    let task = waiting(&hive, "task get t1", "/task");
    assert_eq!((&task["resumes_at"], &task["assignee"]), (&json!(resumes_at), &started["assignee"]));
    assert!(hive.text(&["task", "list"]).contains("running, waits until"));

    hive.set("ACME_API_KEY", "second");
    hive.kill_daemon();
    assert_eq!(ok(&hive, "lease list")["leases"][0]["task"], "t1");
    eventually(|| {
        let notes = ok(&hive, "task get t1")["task"]["notes"].to_string();
        if notes.contains("ACME_API_KEY") { Ok(()) } else { Err(notes) }
    });
    reboot(&hive, &[]);
    hive.set("ACME_API_KEY", "first");
    let done = reaches(&hive, "task get t1", "/task", "done");
    assert_eq!((&done["resumes_at"], &done["worktree"]), (&Value::Null, &started["worktree"]));
    assert_eq!(sh(&hive, &format!("cat {}/made", started["worktree"])), "t1 first\ngated");
    assert_eq!((hive.tiles().len(), &ok(&hive, "lease list")["leases"]), (1, &json!([])));
}

#[test]
fn a_run_waits_holds_later_ones_back_and_is_told_that_it_was_cut_off() {
    let hive = Hive::new();
    // Given no directive, the stand-in prints its prompt.
    hive.ok(&line(CREATE, &["--gate", "echo gated >> log", "--prompt", "Tidy up"]));
    let resumes_at = limit(&hive, SOON);
    ok(&hive, "automation run a1");
    let run = waiting(&hive, "automation history", "/runs/0");
    assert_eq!(run["error"], "usage limit: the usage limit is reached");
    assert_eq!(ok(&hive, "automation health")["automations"][0]["resumes_at"], resumes_at);
    assert_eq!(ok(&hive, "automation run a1")["run"]["status"], "skipped");
    hive.kill_daemon();

    let ended = reaches(&hive, "automation history", "/runs/1", "succeeded");
    assert!(ended["finished_at"].as_i64() >= Some(resumes_at), "{ended}");
    assert_eq!((&ended["pane"], &ended["resumes_at"]), (&run["pane"], &Value::Null));
    let told = ended["output"].as_str().unwrap();
    assert!(told.starts_with("[hive] An earlier run") && told.ends_with("Tidy up"), "{told}");
    assert_eq!(sh(&hive, "cat log"), "gated");
}

#[test]
fn a_passing_trouble_is_retried_at_the_same_level_and_a_lost_login_fails_whatever_the_exit_code() {
    let hive = Hive::new();
    sh(&hive, "mkdir ~/real; mv ~/bin/acme ~/real");
    let wrapper = r#"echo $4; ~/real/acme "$@"; true"#;
    hive.script("acme", wrapper);
    hive.ok(&line("task add out", &["--gate", "touch gated", "--prompt", "fail: auth"]));
    ok(&hive, &format!("task start t1 {START} --mode workspace"));
    let failed = reaches(&hive, "task get t1", "/task", "failed");
    assert_eq!(failed["notes"], json!(["the worker failed: not signed in: the login has expired"]));
    assert!(!hive.path("project/gated").exists());

    hive.ok(&line("task add busy --prompt", &["fail: overloaded"]));
    ok(&hive, "task start t2 --agent acme --access read_only --mode workspace");
    let first = waiting(&hive, "task get t2", "/task");
    let first_time = first["resumes_at"].as_i64().unwrap();
    eventually(|| {
        let next = waiting(&hive, "task get t2", "/task")["resumes_at"].as_i64().unwrap();
        if next >= first_time + 40 { Ok(()) } else { Err(format!("{next} after {first_time}")) }
    });
    assert!(hive.screen(&first["assignee"].to_string()).starts_with("read-only"));
    assert_eq!(hive.prompts().iter().filter(|it| it.ends_with("fail: overloaded")).count(), 2);
}

#[test]
fn release_delete_and_disable_call_the_wait_off() {
    let hive = Hive::new();
    let resumes_at = limit(&hive, 2 * SOON);
    for number in [1, 2] {
        hive.ok(&line("task add work --prompt", &[&format!("run: echo t{number} >> log")]));
        ok(&hive, &format!("task start t{number} {START} --mode workspace"));
        hive.ok(&line(CREATE, &["--prompt", &format!("run: echo a{number} >> log")]));
        ok(&hive, &format!("automation run a{number}"));
    }
    for number in [1, 2] {
        waiting(&hive, &format!("task get t{number}"), "/task");
        waiting(&hive, &format!("automation history a{number}"), "/runs/0");
    }
    assert!(ok(&hive, "task release t1")["task"]["resumes_at"].is_null());
    for words in ["task delete t2", "automation disable a1", "automation delete a2"] {
        ok(&hive, words);
    }
    let run = reaches(&hive, "automation history a1", "/runs/0", "failed");
    assert!(run["error"].as_str().unwrap().ends_with("called off") && run["resumes_at"].is_null(), "{run}");

    // This one comes last in the account's order.
    hive.ok(&line("task add last --prompt", &["run: echo t3 >> log"]));
    limit(&hive, (resumes_at - jiff::Timestamp::now().as_second()).max(SOON));
    ok(&hive, &format!("task start t3 {START} --mode workspace"));
    reaches(&hive, "task get t3", "/task", "done");
    assert_eq!(sh(&hive, "cat log"), "t3");
    assert_eq!(ok(&hive, "automation history")["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn work_for_a_live_agent_waits_in_its_held_queue() {
    let hive = Hive::new();
    hive.ok(&line("task add work --prompt", &["say: task"]));
    let resumes_at = limit(&hive, SOON);
    let pane = ok(&hive, "task start t1 --agent acme --mode workspace")["task"]["assignee"].to_string();
    assert_eq!(waiting(&hive, "task get t1", "/task")["resumes_at"], resumes_at);
    for (id, if_busy) in [("a1", "wait"), ("a2", "skip")] {
        let create = format!("automation create ask --every 9d --pane {pane} --if-busy {if_busy} --prompt");
        hive.ok(&line(&create, &["say: due"]));
        ok(&hive, &format!("automation run {id}"));
    }
    reaches(&hive, "automation history a2", "/runs/0", "skipped");
    assert_eq!(waiting(&hive, "automation history a1", "/runs/0")["resumes_at"], resumes_at);
    hive.kill_daemon();
    reaches(&hive, "automation history a1", "/runs/0", "delivered");
    assert_eq!(hive.read(&pane), "due");
    let prompts = hive.prompts();
    assert!(matches!(&prompts[..], [_, next, _] if next.starts_with("[hive]")), "{prompts:?}");
    assert!(ok(&hive, "task get t1")["task"]["resumes_at"].is_null());

    hive.run(&["ctl", "send", &pane, "fail: auth", "--wait"]);
    ok(&hive, "automation run a2");
    reaches(&hive, "automation history a2", "/runs/0", "skipped");
    ok(&hive, "automation run a1");
    hive.explained(&pane, |it| it["queued"] == 1);
    ok(&hive, "automation disable a1");
    reaches(&hive, "automation history a1", "/runs/0", "failed");
    assert_eq!(hive.prompts().len(), 4);
}

#[test]
fn a_workflow_waits_for_longer_than_its_time_limit_and_ends_a_step_that_needs_a_person() {
    let hive = Hive::new();
    limit(&hive, SOON + 5);
    let flow = "ctl workflow --agent acme --shape pipeline --timeout 10000 --stages";
    let workflow = hive.start(&line(flow, &["say: one || fail: auth"]));
    eventually(|| hive.prompts().first().map(drop).ok_or("no turn".into()));
    hive.kill_daemon();
    let output = workflow.wait_with_output().unwrap();
    let steps = serde_json::from_slice::<Value>(&output.stdout).unwrap()["steps"].take();
    assert_eq!((&steps[0]["status"], &steps[0]["text"]), (&json!("turn"), &json!("one")), "{output:?}");
    assert_eq!((&steps[1]["status"], &steps[1]["cause"]), (&json!("error"), &json!("auth")));
    let progress = String::from_utf8(output.stderr).unwrap();
    assert_eq!(progress.matches("stage 1: waits until").count(), 1, "{progress}");
    assert!(progress.contains("stage 2: failed: not signed in"), "{progress}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_parent_hears_why_its_child_failed_and_whether_it_goes_on() {
    let hive = Hive::new();
    hive.agent("boss");
    hive.run(&["ctl", "send", "boss", "fail: auth", "--wait"]);
    limit(&hive, SOON);
    inside(&hive, "boss", &line("ctl spawn --agent acme --name kid --prompt", &["say: at last"]));
    hive.explained("boss", |it| it["queued"] == 2);
    hive.send("kid", "fail: context_full");
    hive.explained("boss", |it| it["queued"] == 3);
    let told = || hive.prompts().into_iter().filter(|it| it.contains("\"kid\"")).collect::<Vec<_>>();
    assert_eq!(told(), [""; 0], "a reply jumped the held queue");

    hive.call("queue.resume", json!({"pane": "boss"}));
    let told = eventually(|| Some(told()).filter(|it| it.len() == 3).ok_or("too few".into()));
    assert!(told[0].contains("usage limit: ") && told[0].contains("It goes on by itself at "), "{told:?}");
    assert!(told[1].ends_with("at last"), "{told:?}");
    assert!(told[2].contains("context full: ") && told[2].ends_with("not go on by itself."), "{told:?}");
}

#[test]
fn exec_tells_the_cause_and_the_reset() {
    let hive = Hive::new();
    let reset = limit(&hive, MUCH_LATER) - 2;
    let command = line("exec --agent acme --access read_only", &["say: hi"]);
    let answer = hive.run(&command);
    assert_eq!((answer.code, &answer.json["cause"]), (1, &json!("usage_limit")));
    assert_eq!(answer.json["resets_at_ms"], reset * 1000);
    let said = hive.program(PROGRAM).args(command).output().unwrap().stderr;
    let said = String::from_utf8(said).unwrap();
    assert!(said.contains("usage limit: the usage limit is reached; it resets at "), "{said}");
}
