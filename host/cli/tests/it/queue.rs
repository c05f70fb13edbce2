//! Prompts that wait for a busy agent: their order, their changes, and what a crash does to them.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually, in_workspace};

/// The stand-in with hooks. Each runs the script `hook`, which copies what hive prints to `answers`.
pub fn hooked() -> Hive {
    let hive = Hive::empty();
    let plugin = in_workspace("plugins/acme");
    let manifest = fs::read_to_string(plugin.join("agent.yaml")).unwrap();
    hive.write("acme/agent.yaml", &format!("{manifest}\nintegration: {{args: [--hook, hook]}}\n"));
    fs::copy(plugin.join("provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    symlink(PROGRAM, hive.path("bin/acme")).unwrap();
    hive.script("hook", r#""$HIVE_BIN_PATH" hook "$1" | tee -a "$HOME/answers""#);
    hive
}

/// Starts `a`, and keeps it in a turn until [`release`].
pub fn busy(hive: &Hive) {
    hive.agent("a");
    hive.send("a", "say: up");
    hive.read("a");
    hive.send("a", "run: until [ -e go ]; do sleep 0.05; done");
    hive.wait("a", "blocked");
    hive.keys("a", "Enter");
    hive.wait("a", "working");
}

pub fn release(hive: &Hive) {
    hive.write("project/go", "");
}

fn queue(hive: &Hive) -> Vec<Value> {
    hive.ok(&["ctl", "queue", "list"])["prompts"].as_array().unwrap().clone()
}

pub fn first_in_state(hive: &Hive, state: &str) -> Value {
    eventually(|| queue(hive).into_iter().find(|it| it["state"] == state).ok_or(format!("{:?}", queue(hive))))
}

fn id(prompt: &Value) -> &str {
    prompt["id"].as_str().unwrap()
}

fn handed(hive: &Hive) -> usize {
    fs::read_to_string(hive.path("answers")).unwrap_or_default().matches("\"continue\"").count()
}

#[test]
fn prompts_go_once_and_in_order_across_a_crash_with_or_without_a_stop_hook() {
    for (hive, by_hook) in [(hooked(), 3), (Hive::new(), 0)] {
        busy(&hive);
        let prompts = ["say: one", "say: two \"quoted\"\nand more", "say: three"];
        prompts.iter().for_each(|prompt| assert_eq!(hive.send("a", prompt)["delivery"], "queued"));
        let before = queue(&hive);
        hive.kill_daemon();
        hive.explain("a");
        assert_eq!(queue(&hive), before);
        release(&hive);
        assert_eq!(hive.read("a"), "three");
        assert_eq!(hive.prompts()[2..], prompts);
        assert_eq!((queue(&hive).len(), handed(&hive)), (0, by_hook));
    }
}

#[test]
fn commands_long_prompts_and_those_past_a_long_run_are_typed() {
    let hive = hooked();
    busy(&hive);
    let mut prompts: Vec<String> = (0..6).map(|number| format!("say: {number}")).collect();
    prompts.push(format!("say: long\n{}", "x".repeat(9000)));
    prompts.iter().for_each(|prompt| drop(hive.send("a", prompt)));
    hive.send("a", "/clear");
    release(&hive);
    hive.wait("a", "idle");
    assert_eq!(hive.prompts()[2..], prompts);
    assert_eq!(handed(&hive), 5);
}

#[test]
fn a_waiting_prompt_is_edited_in_place_or_cancelled() {
    let hive = Hive::new();
    busy(&hive);
    for prompt in ["say: one", "say: two", "say: three"] {
        hive.send("a", prompt);
    }
    let listed = queue(&hive);
    assert_eq!(
        (&listed[0]["state"], &listed[0]["note"]),
        (&json!("waiting"), &json!("the agent is still working"))
    );
    hive.ok(&["ctl", "queue", "edit", id(&listed[0]), "say: first"]);
    hive.ok(&["ctl", "queue", "cancel", id(&listed[2])]);
    assert!(hive.refused(&["ctl", "queue", "edit", id(&listed[1]), " "], "BAD_REQUEST").contains("empty"));
    hive.refused(&["ctl", "queue", "retry", id(&listed[1])], "CONFLICT");
    hive.refused(&["ctl", "queue", "cancel", id(&listed[2])], "NOT_FOUND");
    assert!(hive.text(&["ctl", "queue", "list", "a"]).contains("say: first"));
    release(&hive);
    assert_eq!(hive.read("a"), "two");
    assert_eq!(hive.prompts()[2..], ["say: first", "say: two"]);
}

#[test]
fn a_handover_that_a_crash_leaves_in_doubt_is_shown_and_only_a_retry_repeats_it() {
    let hive = hooked();
    // The answer is lost between hive and the agent, while the daemon is killed.
    let hook = r#"answer=$("$HIVE_BIN_PATH" hook "$1")
        case $answer in *continue*lost*) until [ -e killed ]; do sleep 0.05; done;; *) echo "$answer";; esac"#;
    hive.script("hook", hook);
    busy(&hive);
    hive.send("a", "say: lost");
    hive.send("a", "/clear");
    release(&hive);
    let sending = first_in_state(&hive, "sending");
    hive.refused(&["ctl", "queue", "cancel", id(&sending)], "CONFLICT");
    hive.kill_daemon();
    hive.write("project/killed", "");
    let doubted = first_in_state(&hive, "in_doubt");
    assert_eq!((id(&doubted), &doubted["text"]), (id(&sending), &json!("say: lost")));
    hive.wait("a", "idle");
    assert_eq!(hive.prompts().len(), 2);

    hive.ok(&["ctl", "queue", "retry", id(&doubted)]);
    assert_eq!(hive.read("a"), "lost");
    assert_eq!((hive.prompts().len(), queue(&hive).len()), (3, 0));
}

#[test]
fn prompts_outlast_their_agent_and_can_be_retried_after_a_restart() {
    let hive = Hive::new();
    hive.agent("a");
    hive.send("a", "hang:");
    hive.send("a", "say: later");
    hive.keys("a", "ctrl+d");
    let failed = first_in_state(&hive, "failed");
    hive.refused(&["ctl", "queue", "retry", id(&failed)], "AGENT_NOT_RUNNING");
    hive.ok(&["ctl", "restart", "a"]);
    hive.ok(&["ctl", "queue", "retry", id(&failed)]);
    assert_eq!(hive.read("a"), "later");
}

#[test]
fn a_list_of_the_largest_prompts_fits_in_a_frame() {
    let hive = Hive::new();
    hive.agent("a");
    hive.send("a", "hang:");
    for _ in 0..5 {
        hive.call("agent.deliver", json!({"pane": "a", "text": "é".repeat(120_000)}));
    }
    assert_eq!(queue(&hive).iter().filter(|prompt| prompt["cut"] == true).count(), 5);
}

#[test]
fn a_prompt_for_an_agent_whose_replies_are_passed_on_gets_a_turn_of_its_own() {
    let hive = hooked();
    busy(&hive);
    hive.agent("b");
    hive.ok(&["ctl", "connect", "a", "b"]);
    hive.send("a", "say: next");
    release(&hive);
    assert_eq!((hive.read("a").as_str(), handed(&hive)), ("next", 0));
}
