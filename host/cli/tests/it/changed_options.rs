//! Launch options that a person changes inside the session.

use std::fs;

use hive_os::process;
use hive_protocol::Code;
use serde_json::json;

use crate::restore::reboot;
use crate::sleep::{rested, sleep};
use crate::support::{Hive, in_workspace, parent_of};

const MODEL: &str = "flag: --model";
const RULES: &str = "  scope: below-last-rule";

/// Installs the stand-in with more text after each of these parts of its manifest.
fn install(hive: &Hive, additions: &[(&str, &str)]) {
    let mut manifest = fs::read_to_string(in_workspace("plugins/acme/agent.yaml")).unwrap();
    for (part, more) in additions {
        assert!(manifest.contains(part));
        manifest = manifest.replacen(part, &format!("{part}\n{more}"), 1);
    }
    hive.write("changed/acme/agent.yaml", &manifest);
    fs::copy(in_workspace("plugins/acme/provider.wasm"), hive.path("changed/acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("changed/acme").to_str().unwrap()]);
}

/// The stand-in has few flags, so that of its model serves for a mode.
fn install_with_mode(hive: &Hive, more: &str, rules: &str) {
    let mode = format!(
        "  - {{id: mode, label: Mode, values: {{free: [--model=free], plan: [--model=plan]}}, unattended: free, {more}}}"
    );
    install(hive, &[("\noptions:", &mode), (RULES, rules)]);
}

fn say(hive: &Hive, name: &str, words: &str) {
    hive.send(name, &format!("say: {words}"));
    hive.read(name);
    hive.see(name, &format!("● {words}"));
}

fn pid(hive: &Hive, name: &str) -> u64 {
    hive.tile(name, |_| true)["pid"].as_u64().unwrap()
}

fn argv_after_a_turn(hive: &Hive, name: &str) -> String {
    hive.send(name, "say: woken");
    hive.read(name);
    process::facts(pid(hive, name) as u32).unwrap().argv.join(" ")
}

#[test]
fn a_model_that_cannot_be_read_keeps_it_awake_but_not_from_being_restored() {
    let hive = Hive::new();
    rested(&hive, "rev", &["--model", "acme-mini"]);
    hive.keys("rev", "/model");
    hive.see("rev", "❯ /model");
    hive.keys("rev", "Enter");
    say(&hive, "rev", "second");
    hive.kill_daemon();
    assert!(
        hive.refused(&["ctl", "sleep", "rev"], "AGENT_NOT_READY").contains("its model may have been changed")
    );
    reboot(&hive, &[]);
    assert!(argv_after_a_turn(&hive, "rev").contains("--model acme-mini"));
}

#[test]
fn a_model_that_the_session_has_stored_loses_its_flag() {
    let hive = Hive::new();
    install(&hive, &[(MODEL, "    remembered: true\n    changedBy: [ctrl+e]")]);
    rested(&hive, "stored", &["--model", "acme-mini"]);
    hive.keys("stored", "ctrl+e");
    hive.refused(&["ctl", "sleep", "stored"], "AGENT_NOT_READY");
    hive.send("stored", "fail:");
    hive.wait("stored", "idle");
    hive.refused(&["ctl", "sleep", "stored"], "AGENT_NOT_READY");
    say(&hive, "stored", "second");
    let holder = parent_of(pid(&hive, "stored"));
    sleep(&hive, "stored");
    reboot(&hive, &[holder]);
    assert!(!argv_after_a_turn(&hive, "stored").contains("--model"));
}

#[test]
fn a_model_that_the_screen_shows_comes_back_after_sleep_and_after_a_reboot() {
    let hive = Hive::new();
    install(&hive, &[(RULES, "  options: {model: {large: {phrase: now large}, small: {phrase: ready}}}")]);
    for name in ["asleep", "awake"] {
        rested(&hive, name, &["--model", "acme-mini"]);
    }
    sleep(&hive, "asleep");
    assert!(argv_after_a_turn(&hive, "asleep").contains("--model acme-mini"));
    let is_large = |name| {
        let argv = argv_after_a_turn(&hive, name);
        assert!(argv.contains("--model large") && !argv.contains("acme-mini"), "{argv}");
    };
    say(&hive, "asleep", "now large");
    sleep(&hive, "asleep");
    is_large("asleep");
    say(&hive, "awake", "now large");
    reboot(&hive, &[]);
    is_large("awake");
}

#[test]
fn a_mode_that_the_screen_shows_holds_for_a_fork_a_handoff_and_a_restart() {
    let hive = Hive::new();
    install_with_mode(&hive, "", "  options: {mode: {plan: {phrase: now planning}}}");
    rested(&hive, "rev", &["--unattended"]);
    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "now planning");
    hive.call("agent.fork", json!({"target": "rev", "name": "fork"}));
    hive.ok(&["ctl", "handoff", "rev", "--agent", "acme", "--name", "heir"]);
    hive.send("rev", "/exit");
    hive.tile("rev", |tile| tile["status"] == "exited");
    hive.ok(&["ctl", "restart", "rev", "--", "--model", "acme-mini"]);
    for name in ["fork", "heir", "rev"] {
        let argv = argv_after_a_turn(&hive, name);
        assert!(argv.contains("--model=plan") && !argv.contains("free"), "{name}: {argv}");
    }
}

#[test]
fn a_mode_that_cannot_be_read_is_widened_by_nothing_but_a_persons_restart() {
    let hive = Hive::new();
    install_with_mode(&hive, "", "");
    rested(&hive, "rev", &["--unattended"]);
    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "second");
    let why = "its mode may have been narrowed";
    assert!(hive.refused(&["ctl", "sleep", "rev"], "AGENT_NOT_READY").contains("its mode may"));
    assert_eq!(hive.try_call("agent.fork", json!({"target": "rev"})).unwrap_err().code, Code::Conflict);
    assert!(hive.refused(&["ctl", "handoff", "rev", "--agent", "acme"], "CONFLICT").contains(why));
    assert!(hive.refused(&["ctl", "switch", "rev", "acp"], "CONFLICT").contains(why));
    reboot(&hive, &[]);
    let note = hive.tile("rev", |tile| tile["status"] == "exited")["note"].to_string();
    assert!(note.contains(why) && note.contains("restart"), "{note}");
    hive.ok(&["ctl", "restart", "rev"]);
    assert!(argv_after_a_turn(&hive, "rev").contains("--model=free"));

    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "third");
    reboot(&hive, &[]);
    hive.ok(&["ctl", "restart", "rev", "--", "--model=plan"]);
    let argv = argv_after_a_turn(&hive, "rev");
    assert!(argv.contains("--model=plan") && !argv.contains("free"), "{argv}");
    hive.call("agent.fork", json!({"target": "rev"}));
}

#[test]
fn a_mode_that_no_rule_knows_is_not_taken_for_the_one_before_it() {
    let hive = Hive::new();
    install_with_mode(
        &hive,
        "",
        "  options: {mode: {free: {all: [{phrase: ready}, {not: {phrase: custom}}]}}}",
    );
    rested(&hive, "rev", &["--unattended"]);
    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "back at the first");
    hive.call("agent.fork", json!({"target": "rev"}));
    say(&hive, "rev", "custom");
    hive.refused(&["ctl", "handoff", "rev", "--agent", "acme"], "CONFLICT");
}

#[test]
fn keys_and_commands_that_change_no_mode_hold_nothing_up() {
    let hive = Hive::new();
    install(&hive, &[(MODEL, "    changedBy: [shift+tab]")]);
    rested(&hive, "rev", &[]);
    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "second");
    hive.ok(&["ctl", "switch", "rev", "acp"]);
    hive.send("rev", "/mode plan");
    hive.send("rev", "say: third");
    hive.read("rev");
    hive.ok(&["ctl", "switch", "rev", "terminal"]);
}

#[test]
fn a_mode_that_the_session_has_stored_is_restored_and_never_handed_over() {
    let hive = Hive::new();
    install_with_mode(&hive, "remembered: true", "");
    rested(&hive, "rev", &["--mode", "plan"]);
    hive.keys("rev", "shift+tab");
    say(&hive, "rev", "second");
    for _ in 0..2 {
        hive.refused(&["ctl", "handoff", "rev", "--agent", "acme"], "CONFLICT");
        reboot(&hive, &[]);
        assert!(!argv_after_a_turn(&hive, "rev").contains("--model"));
    }
}
