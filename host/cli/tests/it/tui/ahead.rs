//! Keys that are typed before a screen has its data.

use serde_json::json;

use super::{command, open};
use crate::support::Hive;

/// The `q` of a note once closed the view, and its Enter then allowed the command of the agent beneath.
#[test]
fn a_note_stays_a_note() {
    let hive = Hive::new();
    assert!(hive.program("git").args(["init", "-q"]).status().unwrap().success());
    hive.write("project/cart.txt", "apples\npears\n");
    hive.agent("rev");
    let mut terminal = open(&hive);
    hive.send("rev", "run: touch a.txt");
    terminal.see("1. Yes");
    command(&mut terminal, "Dcquinces too\rs");
    terminal.see("Send 1 note to");
    assert_eq!(hive.call("diff.note.list", json!({}))["notes"][0]["body"], "quinces too");
    assert!(!hive.path("project/a.txt").exists());
}

#[test]
fn a_prompt_reaches_the_new_agent() {
    let hive = Hive::new();
    let mut terminal = open(&hive);
    command(&mut terminal, "aacme\rsay: in good time\r");
    terminal.see("● in good time");
}

#[test]
fn a_key_answers_only_the_request_that_was_on_the_screen() {
    let hive = Hive::new();
    for name in ["a", "b"] {
        hive.agent(name);
        hive.send(name, &format!("run: touch {name}.txt"));
        hive.wait(name, "blocked");
    }
    hive.call("pane.focus", json!({"pane": "b"}));
    let mut terminal = open(&hive);
    terminal.see("1. Yes");
    command(&mut terminal, " 1");
    terminal.see("That was not typed");
    assert_eq!(hive.call("approval.list", json!({}))["requests"].as_array().unwrap().len(), 2);
    terminal.press("1");
    hive.wait("a", "idle");
    assert!(hive.path("project/a.txt").exists() && !hive.path("project/b.txt").exists());
}
