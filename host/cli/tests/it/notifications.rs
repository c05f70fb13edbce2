//! What the overview says of a pane's activity, and one notification for each block or finish.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Hive, UserTerminal, eventually};

fn summary(hive: &Hive) -> Value {
    hive.call("pane.overview", json!({}))["workspaces"][0]["panes"][0].clone()
}

fn sequence(hive: &Hive) -> Value {
    hive.call("session.snapshot", json!({}))["event_sequence"].clone()
}

fn event_after(hive: &Hive, sequence: &Value, name: &str) -> Value {
    let waited =
        hive.call("events.wait", json!({"event": name, "after_sequence": sequence, "timeout_s": 60}));
    assert_eq!(waited["matched"], true, "no {name} came");
    waited["event"]["data"].clone()
}

/// A home whose notify-command writes down what it is told.
fn with_command() -> Hive {
    let hive = Hive::new();
    hive.script("tell", r#"printf '%s\n' "$HIVE_NOTIFY_KIND $HIVE_NOTIFY_NAME: $HIVE_NOTIFY_BODY" >> "$1""#);
    hive.call("config.patch", json!({"patch": {"notify-command": ["tell", hive.path("told")]}}));
    hive
}

/// The kind and name of everything told so far. A last report shows that nothing else is on its way.
fn told(hive: &Hive) -> Vec<String> {
    hive.shell("last");
    hive.call(
        "agent.report",
        json!({"pane": "last", "source": "test", "agent": "other", "status": "blocked"}),
    );
    let text = wait_for(hive, "blocked last");
    let lines = text.lines().map(|line| line.split(':').next().unwrap().to_owned());
    lines.filter(|line| line != "blocked last").collect()
}

fn wait_for(hive: &Hive, text: &str) -> String {
    eventually(|| {
        let all = fs::read_to_string(hive.path("told")).unwrap_or_default();
        if all.contains(text) { Ok(all) } else { Err(all) }
    })
}

#[test]
fn the_branch_follows_a_new_repository_and_a_checkout() {
    let hive = Hive::empty();
    hive.shell("sh");
    assert_eq!(summary(&hive)["branch"], Value::Null);
    for (words, branch) in [("init -qb main", "main"), ("checkout -qb topic", "topic")] {
        let before = sequence(&hive);
        assert!(hive.program("git").args(words.split(' ')).status().unwrap().success());
        assert_eq!(event_after(&hive, &before, "pane.activity")["pane"], summary(&hive)["pane"]);
        eventually(|| Some(summary(&hive)).filter(|it| it["branch"] == branch).ok_or(branch.to_owned()));
    }
}

#[test]
fn the_overview_has_the_current_tool_and_the_queue_and_seen_ends_done() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "run: touch a.txt");
    let has_tool = |it: &Value| it["tool"].as_str().is_some_and(|tool| tool.contains("touch a.txt"));
    eventually(|| Some(summary(&hive)).filter(has_tool).ok_or_else(|| summary(&hive).to_string()));
    hive.wait("rev", "blocked");
    hive.keys("rev", "Enter");
    assert_eq!(hive.wait("rev", "idle"), "done");
    assert_eq!(summary(&hive)["tool"], Value::Null);
    hive.call("pane.seen", json!({"pane": "rev"}));
    assert_eq!(summary(&hive)["status"], "idle");

    hive.send("rev", "hang:");
    hive.wait("rev", "working");
    let before = sequence(&hive);
    hive.send("rev", "say: later");
    event_after(&hive, &before, "pane.activity");
    assert_eq!(summary(&hive)["queued"], 1);
}

#[test]
fn a_block_and_a_finish_are_told_once_with_no_client_and_across_restarts() {
    for reports in [1, 0] {
        let mut hive = with_command();
        hive.set("ACME_REPORTS", reports);
        hive.agent("rev");
        hive.send("rev", "run: echo $(touch hacked)");
        wait_for(&hive, "blocked rev");
        assert!(!hive.path("hacked").exists());
        hive.kill_daemon();
        hive.wait("rev", "blocked");
        hive.keys("rev", "Enter");
        wait_for(&hive, "done rev");
        hive.read("rev");
        hive.kill_daemon();
        hive.explained("rev", |it| it["binding"].as_str().unwrap().starts_with("known"));
        assert_eq!(told(&hive), ["blocked rev", "done rev"]);
    }
}

#[test]
fn a_late_end_and_a_screen_without_a_spinner_tell_nothing_more() {
    let mut hive = with_command();
    hive.set("ACME_REPORTS", 0);
    hive.set("ACME_SPINNER", 0);
    hive.agent("rev");
    hive.send("rev", "slow: 2");
    hive.read("rev");
    wait_for(&hive, "done rev");
    let journal = fs::read_dir(hive.path(".acme/sessions")).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&journal).unwrap();
    let mut file = fs::OpenOptions::new().append(true).open(journal).unwrap();
    std::io::Write::write_all(&mut file, format!("{}\n", text.lines().last().unwrap()).as_bytes()).unwrap();
    assert_eq!(told(&hive), ["done rev"]);
}

#[test]
fn a_watched_agent_tells_nothing() {
    let hive = with_command();
    hive.agent("rev");
    let terminal = UserTerminal::run(&hive, &["attach", "rev"]);
    terminal.until(|screen| !screen.contents().trim().is_empty());
    hive.send("rev", "run: true");
    hive.wait("rev", "blocked");
    hive.keys("rev", "Enter");
    hive.read("rev");
    assert_eq!(told(&hive), [""; 0]);
}

#[test]
fn the_event_says_how_to_pass_it_on_and_holds_no_escape_sequence() {
    let hive = Hive::empty();
    hive.shell("sh");
    for (patch, via) in [
        (json!({}), "auto"),
        (json!({"notify-command": ["true"]}), "off"),
        (json!({"notify": "bell"}), "bell"),
    ] {
        hive.call("config.patch", json!({"patch": patch}));
        let before = sequence(&hive);
        for status in ["working", "blocked"] {
            let message = "May I?\u{1b}]0;x\u{7}";
            let report =
                json!({"pane": "sh", "source": "t", "agent": "other", "status": status, "message": message});
            hive.call("agent.report", report);
        }
        let told = event_after(&hive, &before, "notification");
        assert_eq!([&told["title"], &told["body"], &told["via"]], ["sh needs you", "May I? ]0;x", via]);
    }
    assert!(hive.try_call("config.patch", json!({"patch": {"notify": "pigeon"}})).is_err());
}

#[test]
fn no_hidden_character_in_a_name_a_title_or_a_command_is_shown() {
    let hive = with_command();
    for name in ["a\u{202e}b", "a\u{200b}b", "a\u{2067}b"] {
        let refusal = hive.refused(&["ctl", "run", "--name", name], "BAD_REQUEST");
        assert!(refusal.contains("invisible"), "{refusal}");
    }
    let name = "👩\u{200d}💻";
    hive.shell(name);
    let message = "rm \u{202e}txt.\u{200b}sh";
    let report =
        json!({"pane": name, "source": "test", "agent": "other", "status": "blocked", "message": message});
    hive.call("agent.report", report);
    assert_eq!(wait_for(&hive, "blocked").trim(), format!("blocked {name}: rm txt. sh"));
    hive.agent("rev");
    hive.send("rev", &format!("run: {message}"));
    hive.wait("rev", "blocked");
    assert!(hive.text(&["ctl", "approvals", "rev"]).contains("rm \u{fffd}txt.\u{fffd}sh"));
    for command in [&["ctl", "list"][..], &["ctl", "screen", "rev"], &["--json", "ctl", "approvals"]] {
        let text = hive.text(command);
        assert!(!text.is_empty() && !text.contains(['\u{202e}', '\u{200b}']), "{command:?}: {text:?}");
    }
}
