//! Nothing runs with another command's variables, and no key is stored.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use hive_os::process;
use serde_json::json;

use crate::restore::reboot;
use crate::support::{Hive, eventually, sh};

const MINE: [(&str, &str); 4] =
    [("ACME_BASE_URL", "mine-url"), ("ACME_API_KEY", "mine-key"), ("TOOL", "mine-tool"), ("DISPLAY", ":1")];
const THEIRS: [(&str, &str); 5] = [
    ("ACME_BASE_URL", "their-url"),
    ("ACME_API_KEY", "their-key"),
    ("TOOL", "their-tool"),
    ("EXTRA", "their-extra"),
    ("DISPLAY", ":2"),
];

/// Makes later commands come from a shell with these variables.
fn log_in(hive: &mut Hive, shell: &[(&str, &str)]) {
    hive.env.retain(|(name, _)| THEIRS.iter().all(|(theirs, _)| name != theirs));
    shell.iter().for_each(|(name, value)| hive.set(name, value));
}

fn agent_of(hive: &Hive, pane: &str) -> u32 {
    hive.wait(pane, "idle");
    hive.explain(pane)["pid"].as_u64().unwrap() as u32
}

fn converse(hive: &Hive, more: &[&str]) {
    hive.ok(&[&["ctl", "spawn", "--agent", "acme", "--name", "a", "--prompt", "say: hi"], more].concat());
    hive.read("a");
}

fn assert_is_not_stored(hive: &Hive, secret: &str) {
    assert_eq!(sh(hive, &format!("grep -rl {secret} ../hive/state ../hive/config || true")), "");
    let shown = [hive.ok(&["ctl", "list"]), hive.call("session.snapshot", json!({})), hive.explain("a")];
    assert!(!json!(shown).to_string().contains(secret), "{shown:?}");
}

fn values(env: &BTreeMap<String, String>) -> [Option<&str>; 5] {
    THEIRS.map(|(name, _)| env.get(name).map(String::as_str))
}

#[test]
fn after_a_reboot_an_agent_waits_for_its_own_account_with_its_queue() {
    let mut hive = Hive::new();
    log_in(&mut hive, &MINE);
    converse(&hive, &[]);
    hive.send("a", "hang:");
    hive.send("a", "say: queued");
    assert_is_not_stored(&hive, "mine-");
    reboot(&hive, &[]);

    log_in(&mut hive, &THEIRS);
    for _ in 0..2 {
        let waiting = hive.explain("a");
        assert!(waiting["note"].as_str().unwrap().contains("ACME_API_KEY, ACME_BASE_URL"), "{waiting:#}");
        assert!(hive.refused(&["ctl", "restart", "a"], "CONFLICT").contains("--new-env"));
        hive.kill_daemon();
    }
    hive.tiles();
    log_in(&mut hive, &[MINE[0], MINE[1], THEIRS[2], THEIRS[3], ("DISPLAY", ":3")]);
    assert_eq!(hive.read("a"), "queued");
    let env = process::environment(agent_of(&hive, "a"));
    assert_eq!(values(&env), [Some("mine-url"), Some("mine-key"), None, None, Some(":3")]);

    reboot(&hive, &[]);
    log_in(&mut hive, &THEIRS);
    hive.ok(&["ctl", "restart", "a", "--new-env"]);
    assert_eq!(process::environment(agent_of(&hive, "a"))["ACME_API_KEY"], "their-key");
}

#[test]
fn an_ordinary_reboot_asks_nothing_and_an_agent_without_a_key_gets_none() {
    let mut hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "plain", "--prompt", "say: hi"]);
    hive.read("plain");
    log_in(&mut hive, &MINE);
    converse(&hive, &[]);
    reboot(&hive, &[]);
    hive.set("DISPLAY", ":2");
    let [own, plain] = ["a", "plain"].map(|pane| process::environment(agent_of(&hive, pane)));
    assert_eq!(values(&own), [Some("mine-url"), Some("mine-key"), Some("mine-tool"), None, Some(":2")]);
    assert_eq!(values(&plain), [None, None, None, None, Some(":2")]);
}

#[test]
fn a_pane_that_a_client_opens_gets_that_clients_variables() {
    let mut hive = Hive::new();
    log_in(&mut hive, &THEIRS);
    hive.shell("first");
    log_in(&mut hive, &MINE);
    let pane = hive.ok(&["call", "pane.split"]).to_string();
    let newest = hive.tiles().pop().unwrap();
    let env = process::environment(newest["pid"].as_u64().expect(&pane) as u32);
    assert_eq!(values(&env), [Some("mine-url"), Some("mine-key"), Some("mine-tool"), None, Some(":1")]);
}

#[test]
fn a_schedule_and_its_gate_wait_for_their_own_variables() {
    let mut hive = Hive::new();
    log_in(&mut hive, &MINE);
    let show = "echo $ACME_API_KEY $TOOL $EXTRA >> seen";
    let create = ["automation", "create", "n", "--every", "2h", "--agent", "acme", "--access", "full_access"];
    hive.ok(&[&create[..], &["--prompt", &format!("run: {show}"), "--gate", show]].concat());
    hive.kill_daemon();

    log_in(&mut hive, &THEIRS);
    let run = hive.ok(&["automation", "run", "a1"])["run"].take();
    assert!(run["status"] == "queued" && run["error"].as_str().unwrap().contains("ACME_API_KEY"), "{run}");
    assert!(hive.ok(&["automation", "health"]).to_string().contains("ACME_API_KEY"));
    log_in(&mut hive, &MINE);
    eventually(|| {
        let run = hive.ok(&["automation", "history"])["runs"][0].take();
        if run["status"] == "succeeded" { Ok(()) } else { Err(run.to_string()) }
    });
    assert_eq!(sh(&hive, "cat seen"), "mine-key mine-tool\nmine-key mine-tool");
}

#[test]
fn a_tasks_gate_has_the_variables_that_the_task_was_started_with() {
    let mut hive = Hive::new();
    log_in(&mut hive, &MINE);
    hive.ok(&["task", "add", "work", "--gate", "echo $ACME_API_KEY $TOOL $EXTRA > seen"]);
    hive.ok(&["task", "start", "t1", "--mode", "workspace", "--agent", "acme"]);
    hive.kill_daemon();
    log_in(&mut hive, &THEIRS);
    hive.ok(&["task", "done", "t1"]);
    assert_eq!(sh(&hive, "cat seen"), "mine-key mine-tool");
}

#[test]
fn a_key_in_an_argument_is_never_stored_and_a_restart_brings_it() {
    let hive = Hive::new();
    let state = hive.path("hive/state");
    fs::create_dir_all(&state).unwrap();
    fs::set_permissions(&state, fs::Permissions::from_mode(0o755)).unwrap();
    let model = r#"{"env": {"ANY": "hush"}}"#;
    converse(&hive, &["--", "--model", model]);
    hive.ok(&["ctl", "run", "--", "env", "SOME_TOKEN=hush", "sleep", "600"]);
    assert_is_not_stored(&hive, "hush");
    assert_eq!(fs::metadata(state).unwrap().permissions().mode() & 0o777, 0o700);

    reboot(&hive, &[]);
    assert!(hive.explain("a")["note"].as_str().unwrap().contains("the value of --model"));
    hive.refused(&["ctl", "restart", "a", "--", "--model", "other"], "CONFLICT");
    hive.ok(&["ctl", "restart", "a", "--", "--model", model]);
    assert!(process::facts(agent_of(&hive, "a")).unwrap().argv.ends_with(&["--model".into(), model.into()]));
    assert_is_not_stored(&hive, "hush");
}
