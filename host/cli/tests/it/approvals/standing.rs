//! What `always` and `never` cover, and what they do not.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{approve, ask, holding, id, log, request, run_in, started, supervised};
use crate::queue::hooked;
use crate::support::{Hive, eventually, in_workspace};

fn always(hive: &Hive, command: &str, flags: &[&str]) -> Value {
    let answer = approve(hive, &ask(hive, "a", &format!("run: {command}")), &[&["always"], flags].concat());
    hive.read("a");
    answer
}

/// Whether a standing answer allowed it. Otherwise it is denied.
#[track_caller]
fn is_covered(hive: &Hive, pane: &str, command: &str) -> bool {
    let before = log(hive).len();
    hive.send(pane, &format!("run: {command}"));
    let is_covered = eventually(|| match hive.ok(&["ctl", "approvals", pane])["requests"].get(0) {
        Some(asked) => Ok(approve(hive, asked, &["deny"])["decision"] != "deny"),
        None => log(hive)
            .get(before)
            .map(|it| it["by"] == "rule" && it["outcome"] == "allow")
            .ok_or(hive.screen(pane)),
    });
    hive.wait(pane, "idle");
    is_covered
}

fn standing(hive: &Hive) -> Vec<Value> {
    hive.ok(&["ctl", "approvals", "--standing"])["answers"].as_array().unwrap().clone()
}

#[test]
fn always_covers_that_command_and_no_other_by_hook_keys_or_acp() {
    let tab = Hive::new();
    tab.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "a"]);
    for hive in [started(holding()), started(hooked()), started(Hive::new()), tab] {
        let asked = ask(&hive, "a", "run: touch a");
        assert_eq!(asked["always"], json!({"kind": "command", "value": "touch a"}));
        assert_eq!(approve(&hive, &asked, &["always"])["remembered"], true);
        hive.read("a");
        hive.write("project/b/work", "");
        for other in ["rm -r b", "touch a; rm -r b", "touch ab"] {
            assert!(!is_covered(&hive, "a", other), "{other}");
        }
        assert!(is_covered(&hive, "a", "touch a") && hive.path("project/b/work").exists());
    }
}

#[test]
fn a_chosen_prefix_covers_single_commands_that_start_with_it() {
    let hive = started(holding());
    let asked = ask(&hive, "a", "run: echo one two.txt");
    assert_eq!(asked["prefixes"], json!(["echo", "echo one"]));
    for wrong in
        [["always", "--prefix", "rm"], ["always", "--prefix", "echo o"], ["allow", "--prefix", "echo"]]
    {
        hive.refused(&[&["ctl", "approve", id(&asked)], &wrong[..]].concat(), "BAD_REQUEST");
    }
    approve(&hive, &asked, &["always", "--prefix", "echo one"]);
    hive.read("a");
    assert!(is_covered(&hive, "a", "echo one more"));
    for other in ["echo two", "echo one && touch x", "echo one $(touch x)", "echo one > x"] {
        assert!(!is_covered(&hive, "a", other), "{other}");
    }
    assert!(!hive.path("project/x").exists());
}

#[test]
fn no_standing_answer_beats_the_users_own_rules() {
    let hive = started(holding());
    always(&hive, "echo hello", &["--prefix", "echo"]);
    hive.write(".acme/settings.json", r#"{"permissions": {"ask": ["shell(echo loud:*)"]}}"#);
    hive.write("project/.acme/settings.json", r#"{"permissions": {"deny": ["shell(echo rude)"]}}"#);
    assert!(is_covered(&hive, "a", "echo soft") && !is_covered(&hive, "a", "echo rude"));
    let answer = always(&hive, "echo loud words", &[]);
    assert_eq!((&answer["decision"], &answer["remembered"]), (&json!("allow"), &json!(false)));
    assert!(answer["note"].as_str().unwrap().contains(".acme/settings.json says to ask"), "{answer}");
    assert!(!is_covered(&hive, "a", "echo loud words"));
    hive.write(".acme/settings.json", r#"{"permissions": {"#);
    assert!(!is_covered(&hive, "a", "echo soft"));
}

#[test]
fn standing_answers_are_listed_and_withdrawn_for_good_but_not_by_their_agent() {
    let hive = started(holding());
    always(&hive, "true", &[]);
    let [answer] = &standing(&hive)[..] else { panic!("{:?}", standing(&hive)) };
    assert_eq!(
        [&answer["decision"], &answer["tool"], &answer["covers"]["value"]],
        ["always", "shell", "true"]
    );
    assert!(hive.text(&["ctl", "approvals", "--standing", "a"]).contains("the command true"));
    let own = run_in(&hive, "a", &format!("$HIVE_BIN_PATH ctl approve {} --withdraw; true", id(answer)));
    assert!(own.contains("nobody approves their own request"), "{own}");
    hive.ok(&["ctl", "approve", id(answer), "--withdraw"]);
    hive.refused(&["ctl", "approve", id(answer), "--withdraw"], "BAD_REQUEST");
    hive.kill_daemon();

    approve(&hive, &ask(&hive, "a", "run: true"), &["never"]);
    hive.wait("a", "idle");
    let never = hive.call("approval.standing", json!({"pane": "a"}))["answers"][0].take();
    assert_eq!([&never["decision"], &never["covers"]["kind"]], ["never", "tool"]);
    hive.call("approval.withdraw", json!({"id": never["id"]}));
    assert_eq!((standing(&hive).len(), &ask(&hive, "a", "run: true")["tool"]), (0, &json!("shell")));
}

/// Gives the stand-in another `dialog` block, and hooks that hold its dialogs back.
fn described_as(dialog: &str) -> Hive {
    let hive = holding();
    let manifest = fs::read_to_string(hive.path("acme/agent.yaml")).unwrap();
    let usual = "  tools:\n    - {names: [shell, execute], does: run}\n";
    assert!(manifest.contains(usual));
    hive.write("acme/agent.yaml", &manifest.replace(usual, dialog));
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    hive
}

#[test]
fn never_holds_under_each_name_of_a_tool() {
    let hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "a"]);
    let asked = ask(&hive, "a", "run: touch a");
    assert_eq!(asked["tool"], "execute");
    approve(&hive, &asked, &["never"]);
    hive.wait("a", "idle");
    hive.ok(&["ctl", "switch", "a", "terminal"]);
    hive.send("a", "run: touch a");
    let entry = eventually(|| log(&hive).get(1).cloned().ok_or(hive.screen("a")));
    assert_eq!([&entry["tool"], &entry["outcome"], &entry["by"]], ["shell", "deny", "rule"]);
}

#[test]
fn a_supervisors_allow_lasts_no_further_than_always() {
    let hive = supervised(described_as("  lasting: [shell]\n"), "all");
    let asked = ask(&hive, "w", "run: touch a");
    eventually(|| hive.prompts().into_iter().find(|it| it.contains(id(&asked))).ok_or(hive.screen("a")));
    hive.wait("a", "idle");
    run_in(&hive, "a", &format!("$HIVE_BIN_PATH ctl approve {} allow", id(&asked)));
    hive.read("w");
    assert!(is_covered(&hive, "w", "touch a") && !is_covered(&hive, "w", "touch ../b"));
}

/// An agent that asks, over ACP, to write the file that each prompt names.
const WRITER: &str = r#"
import json, sys
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if message.get("method") == "session/prompt":
        turn, (verb, path) = message["id"], message["params"]["prompt"][0]["text"].split(": ")
        names = {"run": ["Allow", "Reject"], "plan": ["Yes, and use auto mode", "Reject"]}[verb]
        options = [{"optionId": name, "name": name, "kind": kind} for name, kind in zip(names, ["allow_once", "reject_once"])]
        call = {"toolCallId": str(turn), "title": path, "kind": "edit", "rawInput": {"file_path": path}}
        send(id="ask", method="session/request_permission", params={"sessionId": "s", "toolCall": call, "options": options})
    elif "method" in message:
        send(id=message["id"], result={"protocolVersion": 1, "sessionId": "s"})
    else:
        send(id=turn, result={"stopReason": "end_turn"})
"#;

pub(super) fn writer() -> Hive {
    let hive = Hive::new();
    hive.script("acme", &format!("exec python3 {}", hive.write("writer.py", WRITER).display()));
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "a"]);
    hive
}

#[test]
fn always_on_a_file_covers_the_panes_folder_less_what_would_run_later() {
    let hive = writer();
    symlink(&hive.root, hive.path("project/up")).unwrap();
    let asked = ask(&hive, "a", "run: notes.txt");
    assert_eq!(asked["always"], json!({"kind": "folder", "value": hive.path("project")}));
    approve(&hive, &asked, &["always"]);
    hive.wait("a", "idle");
    assert!(is_covered(&hive, "a", hive.path("project/src/new.rs").to_str().unwrap()));
    for other in ["../a", "up/a", ".git/hooks/pre-commit", ".acme/settings.json", "opencode.json"] {
        assert!(!is_covered(&hive, "a", other), "{other}");
    }
    assert!(ask(&hive, "a", "run: ../a")["always"].is_null());
}

#[test]
fn an_always_of_the_first_release_allows_no_whole_tool_and_its_never_stands() {
    let released = fs::read(in_workspace("fixtures/formats/1/home/hive/state/default.db")).unwrap();
    let stored = r#"{"pane":"5","supervised":[],"rules":{"acme/execute":true}}"#;
    assert!(String::from_utf8_lossy(&released).contains(stored));
    let hive = started(holding());
    hive.agent("b");
    hive.kill_daemon();
    let store = "import sqlite3, sys\nwith sqlite3.connect(sys.argv[1]) as db: \
                 db.execute('insert or replace into records values (?, ?, ?)', sys.argv[2:])";
    for (pane, allows) in [("1", "true"), ("2", "false")] {
        let record = stored.replace('5', pane).replace("true", allows);
        let mut python = hive.program("python3");
        python.args(["-c", store]).arg(hive.path("hive/state/default.db")).args([
            "approval-terms",
            pane,
            &record,
        ]);
        assert!(python.status().unwrap().success());
    }
    assert_eq!(
        standing(&hive).iter().map(|it| json!([it["pane"], it["decision"]])).collect::<Vec<_>>(),
        [json!(["2", "never"])]
    );
    hive.send("a", "run: touch a");
    assert_eq!(request(&hive, "a")["tool"], "shell");
    assert!(log(&hive).is_empty() && !hive.path("project/a").exists());
}
