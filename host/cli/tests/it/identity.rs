use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Hive, PROGRAM};

#[test]
fn an_agent_typed_into_a_shell_is_recognised_bound_and_forgotten_when_it_quits() {
    let hive = Hive::new();
    hive.shell("sh");
    assert_eq!(hive.explain("sh")["status"], Value::Null);
    hive.send("sh", "acme");
    assert_eq!(hive.wait("sh", "idle"), "idle");
    hive.send("sh", "say: by hand");
    assert_eq!(hive.read("sh"), "by hand");
    assert_eq!(hive.explain("sh")["identity"]["source"], "process_tree");
    hive.send("sh", "/exit");
    let explanation = hive.explained("sh", |explanation| explanation["agent"].is_null());
    assert_eq!((&explanation["status"], &explanation["session"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_silent_agent_that_replaces_the_shell_is_recognised() {
    let hive = Hive::empty();
    symlink("/bin/cat", hive.path("bin/codex")).unwrap();
    hive.shell("sh");
    hive.send("sh", "exec codex");
    hive.explained("sh", |explanation| explanation["agent"] == "codex");
}

#[test]
fn an_agent_behind_a_wrapper_script_is_recognised_by_its_own_process() {
    let hive = Hive::new();
    hive.script("work", "sleep 0.3; acme; true");
    hive.ok(&["ctl", "run", "--name", "wrapped", "--", "work"]);
    let explanation = hive.explained("wrapped", |explanation| explanation["session"].is_string());
    assert!(hive.path(&format!(".acme/running/{}.json", explanation["pid"])).exists());
}

#[test]
fn text_that_names_an_agent_is_no_agent() {
    let hive = Hive::new();
    hive.write(
        "project/claude.md",
        "\x1b]0;Claude Code\x07\x1b]7501;state=working:app=claude-code\x07claude-code codex acme\n",
    );
    hive.shell("sh");
    hive.send("sh", "tail -f claude.md");
    hive.see("sh", "claude-code codex acme");
    let explanation = hive.explain("sh");
    assert_eq!((&explanation["agent"], &explanation["status"]), (&Value::Null, &Value::Null));
}

#[test]
fn an_agent_that_runs_another_keeps_its_identity_and_session() {
    let hive = Hive::new();
    symlink("/bin/sleep", hive.path("bin/codex")).unwrap();
    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "rev",
        "--prompt",
        "run: touch started; codex 600",
    ]);
    hive.wait("rev", "blocked");
    let before = hive.explained("rev", |explanation| explanation["session"].is_string());
    hive.keys("rev", "1");
    hive.wait("rev", "working");
    let after = hive.explained("rev", |_| hive.path("project/started").exists());
    assert_eq!(
        ["agent", "pid", "session"].map(|key| &after[key]),
        ["agent", "pid", "session"].map(|key| &before[key])
    );
}

#[test]
fn an_agent_hidden_behind_another_terminal_can_be_named() {
    let hive = Hive::new();
    hive.agent("inner");
    hive.ok(&["ctl", "run", "--name", "outer", "--agent", "acme", "--", PROGRAM, "attach", "inner"]);
    hive.send("inner", "run: true");
    hive.wait("outer", "blocked");
    assert!(hive.explain("outer")["identity"]["why"].as_str().unwrap().contains("was given"));
}

#[test]
fn two_agents_in_one_folder_keep_their_own_sessions() {
    let hive = Hive::new();
    for name in ["left", "right"] {
        hive.shell(name);
        hive.send(name, "acme");
        hive.wait(name, "idle");
    }
    for round in 0..3 {
        for name in ["left", "right"] {
            hive.send(name, &format!("say: {name} {round}"));
        }
        for name in ["right", "left"] {
            assert_eq!(hive.read(name), format!("{name} {round}"));
        }
    }
}

#[test]
fn a_new_session_in_the_same_process_is_followed() {
    let hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "say: before"]);
    hive.read("rev");
    let old = hive.explain("rev")["session"].clone();
    assert_eq!(hive.send("rev", "/clear")["delivery"], "entered");
    hive.explained("rev", |explanation| explanation["session"].is_string() && explanation["session"] != old);
    hive.send("rev", "say: after");
    assert_eq!(hive.read("rev"), "after");
}
