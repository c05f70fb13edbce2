use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, eventually, parent_of, signal, wait_until_gone};

#[test]
fn a_pane_gets_the_folder_and_environment_of_the_command_that_asked() {
    let mut hive = Hive::empty();
    hive.set("FIRST_ONLY", "leaked");
    hive.set("CLAUDE_CODE_CHILD_SESSION", "1");
    hive.client();
    hive.env.retain(|(name, _)| name != "FIRST_ONLY");
    hive.set("SECOND", "given");
    hive.write("project/deeper/file", "");
    let show =
        r#"echo "[$FIRST_ONLY|$SECOND|$CLAUDE_CODE_CHILD_SESSION|$HIVE_PANE_ID|${PWD##*/}]"; exec cat"#;
    hive.ok(&["ctl", "run", "--cwd", "deeper", "--", "sh", "-c", show]);
    assert_eq!(hive.see("1", "]"), "[|given||1|deeper]");
}

#[test]
fn an_unknown_name_is_an_error_for_every_verb() {
    let hive = Hive::empty();
    hive.shell("only");
    for verb in [
        &["send", "nope", "x"][..],
        &["keys", "nope", "x"],
        &["read", "nope"],
        &["wait", "nope"],
        &["screen", ""],
        &["explain", "nope"],
        &["close", "nope"],
    ] {
        let answer = hive.run(&[&["ctl"], verb].concat());
        assert_eq!((answer.code, &answer.json["code"]), (5, &json!("TILE_NOT_FOUND")), "{verb:?}");
    }
    assert_eq!(hive.screen("only"), "ready>");
}

#[test]
fn the_id_of_a_closed_pane_is_never_given_again() {
    let hive = Hive::empty();
    let old = hive.ok(&["ctl", "run"])["tileId"].clone();
    hive.ok(&["ctl", "close", old.as_str().unwrap()]);
    hive.kill_daemon();
    assert_ne!(hive.ok(&["ctl", "run"])["tileId"], old);
    hive.refused(&["ctl", "screen", old.as_str().unwrap()], "TILE_NOT_FOUND");
}

#[test]
fn names_that_could_mislead_are_refused() {
    let hive = Hive::empty();
    hive.shell("taken");
    for (name, cause) in [("taken", "in use"), ("7", "number"), ("a\x1b[2J", "control"), (" ", "empty")] {
        let message = hive.refused(&["ctl", "run", "--name", name], "BAD_REQUEST");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_launch_that_cannot_work_says_why_and_leaves_no_pane() {
    let hive = Hive::new();
    assert!(hive.refused(&["ctl", "run", "--cwd", "gone"], "BAD_REQUEST").contains("gone"));
    assert!(
        hive.refused(&["ctl", "run", "--", "no-such-program"], "UNSUPPORTED").contains("no-such-program")
    );
    assert!(hive.refused(&["ctl", "spawn", "--agent", "nope"], "BAD_REQUEST").contains("nope"));
    std::fs::remove_file(hive.path("bin/acme")).unwrap();
    assert!(hive.refused(&["ctl", "spawn", "--agent", "acme"], "UNSUPPORTED").contains("acme"));
    assert_eq!(hive.tiles().len(), 0);
}

#[test]
fn an_agent_that_exits_at_once_fails_its_launch_with_status_and_output() {
    let hive = Hive::new();
    hive.script("acme", "echo 'the licence has run out' >&2; exit 7");
    let message =
        hive.refused(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "hi"], "SPAWN_FAILED");
    assert!(message.contains("status 7") && message.contains("the licence has run out"), "{message}");
    hive.ok(&["ctl", "close", "rev"]);
    assert_eq!(hive.tiles().len(), 0);
}

#[test]
fn an_exit_is_reported_while_a_child_holds_the_terminal_and_closing_ends_that_child() {
    let hive = Hive::empty();
    hive.ok(&[
        "ctl",
        "run",
        "--name",
        "p",
        "--",
        "sh",
        "-c",
        "trap '' HUP; sleep 600 & echo child $!; exit 2",
    ]);
    assert_eq!(hive.explained("p", |explanation| !explanation["exit"].is_null())["exit"]["code"], 2);
    assert_eq!(hive.tiles()[0]["status"], "exited");
    let child = hive.see("p", "child").trim_start_matches("child ").parse().unwrap();
    hive.ok(&["ctl", "close", "p"]);
    wait_until_gone(child);
}

#[test]
fn a_shell_that_is_left_takes_its_pane_along() {
    let hive = Hive::empty();
    hive.shell("sh");
    hive.keys("sh", "exit,Enter");
    eventually(|| hive.tiles().is_empty().then_some(()).ok_or("it is listed".into()));
}

#[test]
fn a_pane_whose_holder_was_killed_says_so_and_can_be_closed() {
    let hive = Hive::empty();
    hive.shell("sh");
    signal(parent_of(hive.explain("sh")["pid"].as_u64().unwrap()), Signal::KILL);
    hive.explained("sh", |explanation| explanation["exit"] == json!({"code": null, "signal": null}));
    assert!(hive.refused(&["ctl", "send", "sh", "x"], "AGENT_NOT_RUNNING").contains("holder"));
    hive.ok(&["ctl", "close", "sh"]);
}

#[test]
fn the_list_groups_panes_by_folder_and_names_the_branch() {
    let hive = Hive::empty();
    hive.write("other/.git/HEAD", "ref: refs/heads/topic/x\n");
    hive.ok(&["ctl", "run", "--name", "here"]);
    hive.ok(&["ctl", "run", "--name", "there", "--cwd", "../other"]);
    let list = hive.ok(&["ctl", "list", "--frame", "oth"]);
    let [frame] = &list["frames"].as_array().unwrap()[..] else { panic!("{list}") };
    assert_eq!((&frame["title"], &frame["branch"]), (&json!("other"), &json!("topic/x")));
    assert_eq!((&frame["tiles"][0]["label"], &frame["tiles"][0]["status"]), (&json!("there"), &Value::Null));
    hive.refused(&["ctl", "list", "--frame", "nope"], "NOT_FOUND");
    assert_eq!(hive.text(&["ctl", "list"]).lines().count(), 3);
}

#[test]
fn a_wrong_command_line_is_json_too() {
    let hive = Hive::empty();
    let answer = hive.run(&["ctl", "wait", "x", "--until", "sleeping"]);
    assert_eq!((answer.code, &answer.json["code"]), (2, &json!("USAGE")));
    assert!(answer.json["message"].as_str().unwrap().contains("sleeping"));
}

#[test]
fn closing_ends_a_pane_whose_holder_is_frozen() {
    let hive = Hive::empty();
    hive.shell("sh");
    let shell = hive.explain("sh")["pid"].as_u64().unwrap();
    let holder = parent_of(shell);
    signal(holder, Signal::STOP);
    hive.ok(&["ctl", "close", "sh"]);
    wait_until_gone(shell);
    wait_until_gone(holder);
}
