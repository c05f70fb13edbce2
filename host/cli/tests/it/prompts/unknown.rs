//! Agents whose screens hive has never seen.

use serde_json::json;

use super::{got, own_agent};
use crate::queue::first_in_state;
use crate::support::Hive;

/// Shows a dialog in words that no rule knows, and keeps every key.
const DIALOG: &str = r"stty raw -echo; printf '\033[?2004hShall I? '; exec cat > got";

fn spawn(hive: &Hive, agent: &str, more: &[&str]) -> serde_json::Value {
    if agent == "auggie" {
        hive.ok(&["agents", "install", agent]);
    }
    hive.ok(&[&["ctl", "spawn", "--agent", agent, "--name", "a"], more].concat())
}

#[test]
fn an_agent_that_was_never_run_is_unknown_and_takes_a_prompt_only_by_force() {
    for agent in ["auggie", "amp"] {
        let hive = Hive::empty();
        hive.script(agent, DIALOG);
        spawn(&hive, agent, &[]);
        hive.see("a", "Shall I?");
        assert_eq!(hive.tiles()[0]["status"], "unknown");
        assert!(hive.explain("a")["evidence"][0]["says"].as_str().unwrap().starts_with("unknown"));
        assert!(hive.refused(&["ctl", "send", "a", "one"], "AGENT_NOT_READY").contains("--force"));
        assert!(hive.try_call("agent.send", json!({"target": "a", "text": "two"})).is_err());
        for until in ["idle", "idle,blocked"] {
            assert!(hive.refused(&["ctl", "wait", "a", "--until", until], "UNSUPPORTED").contains("never"));
        }
        assert!(hive.try_call("agent.wait", json!({"pane": "a", "status": "idle"})).is_err());
        assert_eq!(hive.wait("a", "unknown"), "unknown");
        assert_eq!(hive.ok(&["ctl", "send", "a", "three", "--force"])["delivery"], "entered");
        assert_eq!(got(&hive, "\r"), "\x1b[200~three\x1b[201~\r");
    }
}

#[test]
fn force_types_into_no_known_dialog() {
    let hive = Hive::empty();
    hive.script("amp", &DIALOG.replace("Shall I?", "Run this command?"));
    spawn(&hive, "amp", &[]);
    hive.wait("a", "blocked");
    assert!(hive.refused(&["ctl", "send", "a", "yes", "--force"], "AGENT_NOT_READY").contains("dialog"));
    hive.keys("a", "n");
    assert_eq!(got(&hive, "n"), "n");
}

#[test]
fn an_agent_that_reports_its_own_status_is_believed() {
    let hive = Hive::empty();
    hive.script("auggie", r"printf '\033]7501;state=idle\033\\> '; read line; printf '\033]7501;state=working\033\\'; echo $line > got; exec cat");
    spawn(&hive, "auggie", &[]);
    hive.wait("a", "idle");
    assert_eq!(hive.send("a", "hello")["delivery"], "started");
    assert_eq!(got(&hive, "\n"), "hello\n");
}

#[test]
fn an_input_box_that_shows_before_a_first_argument_is_taken_up_is_not_idle() {
    let hive = Hive::empty();
    let rules = "detect: {default: idle, rules: [{when: {contains: busy}, then: working}]}\n\
        input: {scope: {kind: tail, n: 1}, when: {contains: '>'}, prompt: ['>']}\n";
    let script = r"printf '> '; until [ -e go ]; do sleep 0.05; done; printf '\033[2J\033[Hbusy'; exec cat";
    own_agent(&hive, rules, script);
    let manifest = "hive/config/agents/wren/agent.yaml";
    hive.write(manifest, &std::fs::read_to_string(hive.path(manifest)).unwrap().replace("typed", "argv"));
    spawn(&hive, "wren", &["--prompt", "fix it"]);
    hive.see("a", ">");
    hive.refused(&["ctl", "wait", "a", "--until", "idle", "--timeout", "600"], "TIMEOUT");
    hive.write("project/go", "");
    hive.wait("a", "working");
    assert_eq!(hive.send("a", "next")["delivery"], "queued");
}

#[test]
fn a_first_prompt_is_an_argument_or_else_is_kept_untyped() {
    let hive = Hive::empty();
    hive.script("droid", r#"printf '[%s]' "$@" > got; exec cat"#);
    assert!(spawn(&hive, "droid", &["--prompt", "!fix it"])["promptId"].is_string());
    assert_eq!(got(&hive, "]"), "[Text: !fix it]");

    let hive = Hive::empty();
    hive.script("amp", DIALOG);
    let spawned = spawn(&hive, "amp", &["--prompt", "fix it"]);
    assert!(spawned["note"].as_str().unwrap().contains("--force"), "{spawned}");
    assert_eq!(first_in_state(&hive, "failed")["id"], spawned["promptId"]);
    hive.ok(&["ctl", "queue", "retry", spawned["promptId"].as_str().unwrap(), "--force"]);
    assert_eq!(got(&hive, "\r"), "\x1b[200~fix it\x1b[201~\r");
}

#[test]
fn without_a_described_box_enter_follows_only_text_that_shows_at_the_cursor() {
    let hive = Hive::empty();
    let script =
        r"printf '\033[?2004h> '; read line; stty raw -echo; printf 'go on\r\nShall I go on'; exec cat > got";
    own_agent(&hive, "", script);
    spawn(&hive, "wren", &[]);
    assert_eq!(hive.wait("a", "idle"), "idle");
    hive.keys("a", "Enter");
    hive.see("a", "Shall I go on");
    let why = hive.refused(&["ctl", "send", "a", "go on", "--timeout", "0"], "SEND_FAILED");
    assert!(why.contains("did not show"), "{why}");
    assert_eq!(got(&hive, "\x15"), "\x1b[200~go on\x1b[201~\x15");

    let hive = Hive::empty();
    own_agent(
        &hive,
        "",
        r#"exec bash -c 'bind "set enable-bracketed-paste on"; read -e -p "> " line; echo "$line" > got; cat'"#,
    );
    spawn(&hive, "wren", &["--prompt", "go on"]);
    assert_eq!(got(&hive, "\n"), "go on\n");
}
