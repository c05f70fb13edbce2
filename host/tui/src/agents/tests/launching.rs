use hive_protocol::Code;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{HOSTILE, click, known, probed, survives};
use crate::agents::{History, NewAgent};
use crate::testing::{Harness, NOW_MS};

#[test]
fn a_handoff_offers_the_panes_own_agent_last_and_goes_to_the_new_pane() {
    let mut harness = Harness::new(crate::screen::Nobody);
    harness.on_top(|_, context| context.run("hand-over")).answer("registry.list", known());
    assert_snapshot!("hand_over", harness.text());
    survives(&mut harness);
    let asked = harness.keys("enter").answer("agent.handoff", json!({"pane": "7"}));
    assert_eq!([&asked["pane"], &asked["agent"], &asked["profile"]], ["1", "acme", "work"]);
    assert_eq!(harness.answer("pane.focus", json!({}))["pane"], "7");
}

#[test]
fn a_new_agent_gets_what_was_entered_even_after_a_failure() {
    let mut harness = Harness::new(NewAgent::default());
    harness.answer("registry.list", known());
    assert_snapshot!("new_agent", harness.text());
    harness.keys("down enter").answer("registry.probe", probed());
    harness.type_text("fix jk").keys("tab ctrl+u").type_text("api").keys("tab").type_text("topic");
    click(&mut harness, "Approval");
    harness.keys("a s k enter");
    assert_snapshot!("new_agent_form", harness.text());
    survives(&mut harness);

    let first = harness.keys("enter").refuse("agent.spawn", Code::GitError, "there is no repository");
    assert!(harness.text().contains("there is no repository"));
    let spawn = harness.keys("esc enter").answer("agent.spawn", json!({"pane": "7"}));
    assert_eq!(spawn, first);
    let given = ["/agent", "/profile", "/prompt", "/options/mode", "/worktree/branch", "/origin/cwd"];
    let given = given.map(|field| spawn.pointer(field).and_then(Value::as_str).unwrap());
    assert_eq!(given, ["acme", "work", "fix jk", "ask", "topic", "/code/shop/api"]);
    assert_eq!(harness.answer("pane.focus", json!({}))["pane"], "7");
    assert!(harness.is_closed());
}

fn session(id: &str, title: &str, hours: u64, pane: Option<&str>) -> Value {
    json!({"agent": "acme", "id": id, "title": title, "cwd": "/code/old", "updated_ms": NOW_MS - hours * 3_600_000,
        "pane": pane, "can_resume": true, "can_fork": true})
}

fn conversation(reply: &str) -> Value {
    let messages =
        [("user", "Why do refunds fail?"), ("tool", "Bash: cargo test refunds"), ("assistant", reply)];
    json!({
        "session": session("s1", "", 0, None), "model": "large", "more": false, "warnings": [],
        "messages": messages.map(|(role, text)| json!({"role": role, "text": text, "at_ms": 0})),
        "usage": {"tokens": 15300, "input": 0, "cached": 0, "cache_write": 0, "output": 0, "requests": 2, "unpriced": 0},
    })
}

fn history() -> Harness {
    let mut harness = Harness::new(History::default());
    harness.text();
    let sessions = [
        session("s1", "Fix refunds", 2, None),
        session("s2", "Checkout", 50, Some("1")),
        session("s3", HOSTILE, 99, None),
    ];
    let asked = harness.answer("history.list", json!({"sessions": sessions, "more": false, "warnings": []}));
    assert_eq!(asked["cwd"], "/code/shop");
    harness.answer("history.show", conversation("The amount is rounded twice.\nI changed `refund.rs`."));
    harness
}

#[test]
fn a_session_is_previewed_and_forked_in_its_own_folder() {
    let mut harness = history();
    assert_snapshot!("history", harness.text());
    assert_snapshot!("history_wide", harness.text_at(130, 14));
    assert_eq!(harness.keys("down down").answer("history.show", conversation(""))["id"], "s2");
    assert_eq!(harness.answer("history.show", conversation(HOSTILE))["id"], "s3");
    survives(&mut harness);
    let spawn = harness.keys("ctrl+f").answer("agent.spawn", json!({"pane": "7"}));
    assert_eq!(spawn["continues"], json!({"session": "s3", "fork": true}));
    assert_eq!(spawn["origin"]["cwd"], "/code/old");
}

#[test]
fn a_second_click_goes_to_the_pane_of_a_session_that_is_open() {
    let mut harness = history();
    click(&mut harness, "Checkout");
    assert!(!harness.is_closed());
    click(&mut harness, "Checkout");
    assert_eq!(harness.answer("pane.focus", json!({}))["pane"], "1");
}

#[test]
fn typing_searches_the_messages_until_all_are_indexed() {
    let mut harness = history();
    let mut hit = session("s9", "An old one", 500, None);
    hit["snippet"] = json!("…the Zebra crossing…");
    let reply = |unread: u32| json!({"sessions": [hit], "more": false, "unread": unread, "warnings": []});
    assert_eq!(harness.keys("z e b").answer("history.list", reply(7))["query"], "z");
    assert!(harness.text().contains("7 sessions still to index"));
    let asked = harness.answer("history.list", reply(0));
    assert_eq!((&asked["query"], &asked["in_messages"]), (&json!("zeb"), &json!(true)));
    let text = harness.text();
    assert!(
        text.contains("Zebra crossing") && !text.contains("Checkout") && !text.contains("index"),
        "{text}"
    );
}
