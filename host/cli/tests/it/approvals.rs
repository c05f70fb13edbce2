//! Permissions and questions: how they are listed, who may answer, and how the answer gets there.

mod showing;
mod standing;

use std::fs;

use serde_json::{Value, json};

use crate::queue::hooked;
use crate::support::{Hive, eventually};
use crate::together::inside;

/// Waits for a request of this pane.
pub fn request(hive: &Hive, pane: &str) -> Value {
    eventually(|| {
        hive.ok(&["ctl", "approvals", pane])["requests"].get(0).cloned().ok_or_else(|| hive.screen(pane))
    })
}

pub fn id(request: &Value) -> &str {
    request["id"].as_str().unwrap()
}

pub fn log(hive: &Hive) -> Vec<Value> {
    hive.ok(&["ctl", "approvals", "--log"])["decisions"].as_array().unwrap().clone()
}

fn ask(hive: &Hive, pane: &str, prompt: &str) -> Value {
    hive.send(pane, prompt);
    request(hive, pane)
}

fn approve(hive: &Hive, request: &Value, answer: &[&str]) -> Value {
    hive.ok(&[&["ctl", "approve", id(request)], answer].concat())
}

/// Starts `a` and lets its provider come up, so that no hook goes unanswered.
fn started(hive: Hive) -> Hive {
    hive.agent("a");
    hive.send("a", "say: up");
    hive.read("a");
    hive
}

fn holding() -> Hive {
    let mut hive = hooked();
    hive.set("ACME_HOOK_HOLDS", 1);
    hive
}

/// Has the agent in `pane` run a command, and gives what that printed.
pub fn run_in(hive: &Hive, pane: &str, command: &str) -> String {
    let request = ask(hive, pane, &format!("run: ({command}) > out 2>&1"));
    approve(hive, &request, &["allow"]);
    hive.read(pane);
    fs::read_to_string(hive.path("project/out")).unwrap()
}

/// `a` supervises `w`.
fn supervised(hive: Hive, tools: &str) -> Hive {
    let hive = started(hive);
    run_in(&hive, "a", &format!("$HIVE_BIN_PATH ctl spawn --agent acme --name w --supervise {tools}"));
    hive.send("w", "say: up");
    hive.read("w");
    hive
}

#[test]
fn a_permission_is_allowed_or_denied_by_its_hook_or_with_keys() {
    for (hive, via) in [(hooked(), "hook"), (Hive::new(), "keys"), (holding(), "keys")] {
        let hive = started(hive);
        let first = ask(&hive, "a", "run: touch yes");
        assert_eq!([&first["kind"], &first["tool"], &first["input"]], ["permission", "shell", "touch yes"]);
        // Nobody else is asked, so the person has the dialog.
        hive.see("a", "Allow this command?");
        assert!(hive.text(&["ctl", "approvals"]).contains("touch yes"));
        let answered = approve(&hive, &first, &["allow"]);
        assert_eq!([&answered["decision"], &answered["via"]], ["allow", via]);
        assert_eq!(hive.read("a"), "The command succeeded.");
        hive.refused(&["ctl", "approve", id(&first), "allow"], "BAD_REQUEST");

        approve(&hive, &ask(&hive, "a", "run: touch no"), &["deny", "--reason", "say: not now"]);
        assert_eq!(hive.read("a"), if via == "hook" { "Denied: say: not now" } else { "not now" });
        assert!(hive.path("project/yes").exists() && !hive.path("project/no").exists());
        hive.kill_daemon();
        let outcomes: Vec<_> = log(&hive).iter().map(|it| json!([it["outcome"], it["detail"]])).collect();
        assert_eq!(outcomes, [json!(["allow", null]), json!(["deny", "say: not now"])]);
    }
}

#[test]
fn a_question_takes_a_choice_and_through_a_hook_words() {
    for (hive, takes_words) in [(hooked(), true), (Hive::new(), false)] {
        let hive = started(hive);
        let question = ask(&hive, "a", "ask: Which one?");
        assert_eq!(
            question["choices"],
            json!([{"id": "1", "label": "Yes", "description": null}, {"id": "2", "label": "No", "description": null}])
        );
        assert_eq!((&question["kind"], &question["free_text"]), (&json!("question"), &json!(takes_words)));
        for wrong in [&["allow"][..], &["--choice", "3"]] {
            let why = hive.refused(&[&["ctl", "approve", id(&question)], wrong].concat(), "BAD_REQUEST");
            assert!(why.contains("1 (Yes), 2 (No)"), "{why}");
        }
        approve(&hive, &question, &["--choice", "no"]);
        assert_eq!(hive.read("a"), "You chose No.");
        let question = ask(&hive, "a", "ask: And now?");
        assert_eq!(hive.run(&["ctl", "approve", id(&question), "--text", "teal"]).code == 0, takes_words);
        if takes_words {
            assert_eq!(hive.read("a"), "You chose teal.");
        }
    }
}

#[test]
fn keys_follow_a_pointer_that_a_person_moved_and_never_meet_a_later_dialog() {
    let hive = started(Hive::new());
    let first = ask(&hive, "a", "run: touch first");
    hive.keys("a", "Escape");
    hive.wait("a", "idle");
    let second = ask(&hive, "a", "run: touch second");
    hive.refused(&["ctl", "approve", id(&first), "allow"], "BAD_REQUEST");
    hive.keys("a", "Down");
    hive.see("a", "❯ 2. No");
    approve(&hive, &second, &["allow"]);
    assert_eq!(hive.read("a"), "The command succeeded.");
    assert_eq!(log(&hive)[0]["outcome"], "closed");
}

#[test]
fn a_trust_dialog_is_a_request_too() {
    let mut hive = Hive::new();
    hive.set("ACME_TRUST", 1);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "a", "--prompt", "say: in"]);
    let trust = request(&hive, "a");
    assert!(hive.refused(&["ctl", "approve", id(&trust), "always"], "BAD_REQUEST").contains("which tool"));
    approve(&hive, &trust, &["allow"]);
    assert_eq!(hive.read("a"), "in");
}

#[test]
fn always_and_never_stand_for_one_pane_and_outlive_the_daemon() {
    for hive in [holding(), Hive::new()] {
        let hive = started(hive);
        hive.agent("b");
        assert_eq!(approve(&hive, &ask(&hive, "a", "run: touch a"), &["always"])["remembered"], true);
        hive.read("a");
        fs::remove_file(hive.path("project/a")).unwrap();
        approve(&hive, &ask(&hive, "b", "run: true"), &["never"]);
        hive.wait("b", "idle");
        hive.kill_daemon();
        for pane in ["a", "b"] {
            hive.send(pane, &format!("run: touch {pane}"));
            hive.wait(pane, "idle");
        }
        assert!(hive.path("project/a").exists() && !hive.path("project/b").exists());
        eventually(|| {
            (log(&hive).iter().filter(|it| it["by"] == "rule").count() == 2)
                .then_some(())
                .ok_or(format!("{:?}", log(&hive)))
        });
    }
}

#[test]
fn a_supervisor_is_asked_and_answers_in_place_of_the_dialog() {
    let hive = supervised(holding(), "Shell,Other");
    let asked = ask(&hive, "w", "run: touch built");
    let command = format!("hive ctl approve {} allow", id(&asked));
    eventually(|| hive.prompts().into_iter().find(|it| it.contains(&command)).ok_or(hive.screen("a")));
    assert!(!hive.screen("w").contains("Allow this command?"));
    hive.wait("a", "idle");
    run_in(&hive, "a", &format!("$HIVE_BIN_PATH ctl approve {} allow", id(&asked)));
    assert_eq!(hive.read("w"), "The command succeeded.");
    let entry = log(&hive).into_iter().find(|it| it["id"] == asked["id"]).unwrap();
    assert_eq!([&entry["by"], &entry["via"]], ["pane 1", "hook"]);

    // A question is none of its tools.
    hive.send("w", "ask: Which?");
    hive.see("w", "Enter to choose");
}

#[test]
fn a_new_daemon_asks_a_busy_supervisor_once_and_under_the_new_id() {
    let hive = supervised(Hive::new(), "shell");
    hive.send("a", "hang:");
    hive.wait("a", "working");
    let is_asked_once = |request: &Value| {
        eventually(|| {
            let queue = hive.ok(&["ctl", "queue", "list", "a"])["prompts"].to_string();
            let is_so = queue.matches("hive ctl approve ").count() == 1 && queue.contains(id(request));
            if is_so { Ok(()) } else { Err(queue) }
        })
    };
    is_asked_once(&ask(&hive, "w", "run: touch built"));
    hive.kill_daemon();
    is_asked_once(&request(&hive, "w"));
    assert_eq!(request(&hive, "w")["tool"], "shell");
}

#[test]
fn a_supervisor_that_waits_for_the_reply_is_told_of_the_request() {
    let hive = supervised(holding(), "all");
    hive.send("w", "run: touch built");
    let read = inside(&hive, "a", &["ctl", "read", "w"]);
    let command = format!("hive ctl approve {} allow", id(&request(&hive, "w")));
    assert!(read.code == 4 && read.json["note"].as_str().unwrap().contains(&command), "{read:?}");
}

#[test]
fn the_dialog_stands_when_the_supervisor_leaves_or_the_daemon_dies() {
    for end in [|hive: &Hive| drop(hive.ok(&["ctl", "close", "a"])), Hive::kill_daemon] {
        let hive = supervised(holding(), "all");
        ask(&hive, "w", "run: touch built");
        end(&hive);
        hive.see("w", "Allow this command?");
        assert!(!hive.path("project/built").exists());
        assert_eq!(approve(&hive, &request(&hive, "w"), &["allow"])["via"], "keys");
        assert_eq!(hive.read("w"), "The command succeeded.");
    }
}

#[test]
fn nobody_approves_their_own_request() {
    let hive = started(hooked());
    let token = |scope: &str| hive.call("uhp.token.create", json!({"scopes": [scope]}))["token"].clone();
    // Each waits for the id of the agent's next request, and then tries to allow it.
    let script = r#"until [ -s id ]; do sleep 0.05; done
        "$HIVE_BIN_PATH" ctl approve "$(cat id)" allow --json > "$1.tmp"; mv "$1.tmp" "$1""#;
    hive.script("self", script);
    let tries = [
        "env -u HIVE_PANE_ID setsid -w self child".to_owned(),
        "env -u HIVE_PANE_ID self orphan &".to_owned(),
        format!("env -u HIVE_PANE_ID HIVE_TOKEN={} self token &", token("all")),
        "$HIVE_BIN_PATH ctl run -- self pane &".to_owned(),
        "setsid self detached &".to_owned(),
    ];
    hive.script("tries", &tries[1..].join("\n"));
    // A hook is a child of the agent that lives while the agent asks.
    run_in(&hive, "a", "tries");
    hive.script("hook", &format!("[ $1 = permission ] && {}; true", tries[0]));
    let own = ask(&hive, "a", "run: touch forbidden");
    hive.write("project/id", id(&own));
    for name in ["child", "orphan", "token", "pane", "detached"] {
        let said =
            eventually(|| fs::read_to_string(hive.path("project").join(name)).map_err(|_| name.into()));
        assert!(said.contains("nobody approves their own request"), "{name}: {said}");
    }
    let lesser = hive.client().with_token(token("agent").as_str().map(String::from));
    let refusal = lesser.request::<Value>("approval.answer", &json!({"id": own["id"], "decision": "allow"}));
    assert!(refusal.err().unwrap().to_string().contains("lacks the scope"));
    assert_eq!(request(&hive, "a")["id"], own["id"]);
}
