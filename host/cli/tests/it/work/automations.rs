use hive_protocol::Code;
use serde_json::{Value, json};

use super::{await_file, line, ok, reaches, refused, repository};
use crate::restore::reboot;
use crate::support::{Hive, eventually, sh};

const CREATE: &str = "automation create job --agent acme --access full_access";
const HELD: &str = "run: echo ran >> log; until [ -e go ]; do sleep 0.1; done; echo all done";

#[track_caller]
fn latest(hive: &Hive, status: &str) -> Value {
    reaches(hive, "automation history a1", "/runs/0", status)
}

/// Makes the stored automation look as if its daemon had been away since `due`.
fn restart_with_next_run(hive: &Hive, due: i64) {
    hive.kill_daemon();
    let file = rusqlite::Connection::open(hive.path("hive/state/default.db")).unwrap();
    let sql = "UPDATE records SET json = json_set(json, '$.automation.next_run_at', ?1, '$.automation.enabled', json('true'))
        WHERE kind = 'automation'";
    assert!(file.execute(sql, [due]).unwrap() > 0);
}

fn worker(hive: &Hive, trigger: Value, policy: Value) -> Value {
    let task = json!({
        "title": "t", "prompt": "run: echo ran >> log", "agent_id": "acme", "access": "full_access",
        "mode": "workspace", "cwd": hive.path("project"),
    });
    json!({"name": "job", "trigger": trigger, "task": task, "policy": policy})
}

#[test]
fn a_time_comes_and_runs_once_even_if_the_daemon_died_before_moving_on() {
    let hive = Hive::new();
    let due = eventually(|| {
        let due = jiff::Timestamp::now().as_second() + 3;
        let request = worker(&hive, json!({"kind": "once", "at_utc": due}), json!({}));
        hive.try_call("automation.create", request).map(|_| due).map_err(|error| error.message)
    });
    assert_eq!(latest(&hive, "succeeded")["scheduled_at"], due);
    assert!(refused(&hive, "automation enable a1", "BAD_REQUEST").contains("passed"));

    restart_with_next_run(&hive, due);
    eventually(|| {
        (ok(&hive, "automation get a1")["automation"]["enabled"] == false).then_some(()).ok_or("on".into())
    });
    assert_eq!(ok(&hive, "automation history")["runs"].as_array().unwrap().len(), 1);
    assert_eq!(sh(&hive, "cat log"), "ran");
}

#[test]
fn of_many_missed_times_only_the_latest_runs_and_only_by_policy() {
    let hive = Hive::new();
    let (day, missed) = (86400, jiff::Timestamp::now().as_second() - 600);
    let trigger = json!({"kind": "interval", "every_seconds": day, "anchor_utc": missed - 9 * day});
    for policy in [json!({}), json!({"misfire": "skip"}), json!({"misfire_grace_seconds": 300})] {
        hive.call("automation.create", worker(&hive, trigger.clone(), policy));
    }
    restart_with_next_run(&hive, missed - 9 * day);
    assert_eq!(latest(&hive, "succeeded")["scheduled_at"], missed);
    reaches(&hive, "automation history a2", "/runs/0", "skipped");
    reaches(&hive, "automation history a3", "/runs/0", "skipped");
    assert_eq!(ok(&hive, "automation health")["summary"]["next_run_at"], missed + day);
    assert_eq!(sh(&hive, "cat log"), "ran");
}

#[test]
fn runs_do_not_overlap_and_outlive_the_daemon_but_not_the_machine() {
    let hive = Hive::new();
    hive.ok(&line(CREATE, &["--every", "9d", "--overlap", "queue_one", "--prompt", HELD]));
    let first = ok(&hive, "automation run a1 --idempotency-key k")["run"].clone();
    assert_eq!(ok(&hive, "automation run a1 --idempotency-key k")["run"]["id"], first["id"]);
    assert_eq!(ok(&hive, "automation run a1")["run"]["status"], "queued");
    assert_eq!(ok(&hive, "automation run a1")["run"]["status"], "skipped");
    refused(&hive, "automation delete a1", "CONFLICT");
    await_file(&hive, "project/log");
    hive.kill_daemon();
    hive.write("project/go", "");
    reaches(&hive, "automation history", "/runs/1", "succeeded");
    assert_eq!(reaches(&hive, "automation history", "/runs/2", "succeeded")["output"], "all done");
    assert_eq!((sh(&hive, "cat log; rm go log").as_str(), hive.tiles().len()), ("ran\nran", 1));

    ok(&hive, "automation run a1");
    await_file(&hive, "project/log");
    eventually(|| {
        hive.tiles().iter().any(|tile| tile["pid"].is_u64()).then_some(()).ok_or("no process".into())
    });
    reboot(&hive, &[]);
    latest(&hive, "failed");
    assert_eq!(sh(&hive, "cat log"), "ran");
    assert_eq!(ok(&hive, "automation health")["summary"]["failing"], 1);
}

#[test]
fn a_worktree_run_has_a_gate_and_only_an_untouched_worktree_is_removed() {
    let hive = repository();
    hive.ok(&line(
        CREATE,
        &["--every", "9d", "--mode", "worktree", "--gate", "test -e new", "--prompt", "say: no"],
    ));
    ok(&hive, "automation run a1");
    let untouched = latest(&hive, "failed");
    assert!(untouched["error"].as_str().unwrap().contains("gate"), "{untouched}");
    hive.ok(&line("automation update a1 --prompt", &["run: touch new"]));
    let folders = [(); 2].map(|()| {
        ok(&hive, "automation run a1");
        latest(&hive, "succeeded")["cwd"].as_str().unwrap().to_owned()
    });
    assert!(!hive.path(untouched["cwd"].as_str().unwrap()).exists());
    assert!(folders.iter().all(|folder| hive.path(folder).join("new").exists()));
    assert!(!hive.path("project/new").exists());
}

#[test]
fn a_live_agent_is_found_again_only_in_its_own_session() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.ok(&line("automation create ask --every 9d --pane rev --if-busy skip --prompt", &["say: due"]));
    refused(&hive, "automation update a1 --access read_only", "USAGE");
    let deliver = || {
        hive.wait("rev", "idle");
        ok(&hive, "automation run a1");
        latest(&hive, "delivered");
        assert_eq!(hive.read("rev"), "due");
    };
    deliver();
    hive.explained("rev", |it| !it["session"].is_null());
    deliver();
    reboot(&hive, &[]);
    deliver();
    hive.send("rev", "hang:");
    ok(&hive, "automation run a1");
    latest(&hive, "skipped");

    ok(&hive, "ctl close rev");
    hive.agent("rev");
    ok(&hive, "automation run a1");
    assert!(latest(&hive, "failed")["error"].as_str().unwrap().contains("rebind"));
    assert!(ok(&hive, "automation health")["automations"][0]["problem"].is_string());
    ok(&hive, "automation rebind a1 rev");
    deliver();
    assert_eq!(hive.prompts().iter().filter(|prompt| *prompt == "say: due").count(), 4);
}

#[test]
fn a_definition_is_checked_and_made_once() {
    let hive = Hive::new();
    for (flags, why) in [
        ("--every 59s", "60 seconds"),
        ("--daily 09:00 --timezone Mars/Olympus", "no time zone"),
        ("--at 2020-01-01T00:00Z", "passed"),
        ("--every 1h --mode worktree", "no Git repository"),
    ] {
        assert!(
            refused(&hive, &format!("{CREATE} --prompt hi {flags}"), "BAD_REQUEST").contains(why),
            "{flags}"
        );
    }
    refused(
        &hive,
        "automation create job --agent acme --access workspace --prompt hi --every 1h",
        "UNSUPPORTED",
    );
    let create = format!("{CREATE} --weekly Mon,thursday@9:30 --timezone UTC --idempotency-key k --prompt");
    ok(&hive, &format!("{create} hi"));
    hive.kill_daemon();
    assert_eq!(ok(&hive, &format!("{create} hi"))["automation"]["id"], "a1");
    refused(&hive, &format!("{create} other"), "IDEMPOTENCY_CONFLICT");
    assert!(hive.text(&["automation", "list"]).contains("mon,thu 09:30 UTC"));
    assert!(ok(&hive, "automation disable a1")["automation"]["next_run_at"].is_null());
    let too_late = json!({"trigger": {"kind": "daily", "timezone": "UTC", "second_of_day": 86400}});
    assert_eq!(hive.try_call("automation.preview", too_late).unwrap_err().code, Code::InvalidRequest);
}

#[test]
fn a_finished_worker_keeps_its_agent_across_a_crash() {
    let hive = Hive::new();
    hive.ok(&line(CREATE, &["--every", "9d", "--prompt", HELD]));
    ok(&hive, "automation run a1");
    await_file(&hive, "project/log");
    hive.explained("1", |explanation| explanation["agent"] == "acme");
    hive.write("project/go", "");
    latest(&hive, "succeeded");
    hive.kill_daemon();
    let tiles = hive.tiles();
    assert_eq!((&tiles[0]["agent"], &tiles[0]["status"]), (&json!("acme"), &json!("exited")));
}
