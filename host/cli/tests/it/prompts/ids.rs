//! Each prompt has an id, which gives its own reply.

use serde_json::{Value, json};

use crate::queue::{busy, hooked, release};
use crate::support::{Hive, finish};

fn id(answer: &Value) -> String {
    answer["promptId"].as_str().unwrap_or_else(|| panic!("no promptId in {answer}")).to_owned()
}

#[track_caller]
fn reply(hive: &Hive, id: &str) -> Value {
    hive.ok(&["ctl", "read", "a", "--prompt", id])["text"].clone()
}

#[test]
fn each_reply_outlasts_later_prompts_a_new_session_a_crash_and_a_restart() {
    let hive = Hive::new();
    let spawned = hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "a", "--prompt", "say: 0"]);
    let mut ids = vec![id(&spawned)];
    ids.extend((1..20).map(|number| id(&hive.send("a", &format!("say: {number}")))));
    hive.send("a", "/clear");
    assert_eq!(hive.ok(&["ctl", "send", "a", "say: last", "--wait"])["text"], "last");
    let check =
        || ids.iter().enumerate().for_each(|(number, id)| assert_eq!(reply(&hive, id), number.to_string()));
    hive.kill_daemon();
    check();
    hive.send("a", "/exit");
    hive.explained("a", |explanation| !explanation["exit"].is_null());
    hive.ok(&["ctl", "restart", "a", "--fresh"]);
    check();
}

#[test]
fn scripts_that_share_a_pane_get_their_own_replies_across_a_crash() {
    for hive in [hooked(), Hive::new()] {
        busy(&hive);
        let words = ["one", "two", "three"];
        let sends = words.map(|word| hive.start(&["ctl", "send", "a", &format!("say: {word}"), "--wait"]));
        hive.explained("a", |explanation| explanation["queued"] == 3);
        hive.kill_daemon();
        hive.explain("a");
        release(&hive);
        assert_eq!(sends.map(|send| finish(send).json["text"].clone()), words);
    }
}

#[test]
fn a_turn_that_ended_while_the_daemon_was_down_keeps_its_reply_from_what_a_person_typed_next() {
    let hive = Hive::new();
    hive.agent("a");
    let sent = hive.call("agent.send", json!({"target": "a", "text": "slow: mine"}));
    hive.wait("a", "working");
    hive.kill_daemon();
    hive.wait("a", "idle");
    hive.keys("a", "say: theirs,Enter");
    hive.see("a", "● theirs");
    let asked = json!({"pane": "a", "prompt_id": sent["prompt_id"], "timeout_ms": 60_000});
    assert_eq!(hive.call("agent.reply", asked)["text"], "mine");
}

#[test]
fn a_failed_a_waiting_and_a_cancelled_prompt_each_say_so() {
    let hive = Hive::new();
    hive.agent("a");
    let failed = id(&hive.send("a", "fail:"));
    hive.wait("a", "idle");
    hive.send("a", "hang:");
    let waiting = id(&hive.send("a", "say: never"));
    let answer = hive.run(&["ctl", "read", "a", "--prompt", &failed]);
    assert_eq!((answer.code, &answer.json["outcome"]), (1, &json!("failed")));
    assert_eq!(hive.run(&["ctl", "read", "a", "--prompt", &waiting, "--timeout", "0"]).code, 4);
    hive.ok(&["ctl", "queue", "cancel", &waiting]);
    assert!(hive.refused(&["ctl", "read", "a", "--prompt", &waiting], "NOT_FOUND").contains(&waiting));
}

#[test]
fn a_wait_for_a_reply_that_cannot_come_sends_nothing() {
    let hive = Hive::empty();
    hive.shell("sh");
    hive.refused(&["ctl", "send", "sh", "touch oops", "--wait"], "UNSUPPORTED");
    assert!(!hive.screen("sh").contains("oops"));
}
