//! The registry, history and usage over UHP.

use hive_protocol::Code;
use serde_json::{Value, json};

use super::Shop;
use crate::support::{Hive, eventually};

fn known(hive: &Hive, id: &str, params: Value) -> Value {
    let list = hive.call("registry.list", params);
    list["agents"].as_array().unwrap().iter().find(|agent| agent["id"] == id).cloned().unwrap_or_default()
}

#[test]
fn presence_goes_by_the_callers_path() {
    let hive = Hive::new();
    assert_eq!(known(&hive, "acme", json!({}))["state"], "found");
    assert_eq!(known(&hive, "acme", json!({"path": "/usr/bin"}))["state"], "not_found");
}

#[test]
fn a_change_is_stored_whole_or_not_at_all_and_is_announced() {
    let hive = Hive::new();
    let configure = |params| hive.try_call("registry.configure", params);
    let refused = configure(json!({"agent": "acme", "open_in": "terminal", "options": {"model": "--yolo"}}));
    assert_eq!(refused.unwrap_err().code, Code::InvalidRequest);
    assert_eq!(known(&hive, "acme", json!({}))["open_in"], "chat");

    let (_, mut events): (Value, _) = hive.client().request("events.subscribe", &json!({})).unwrap();
    configure(json!({"agent": "acme", "default": true, "open_in": "terminal", "options": {"model": "big"}}))
        .unwrap();
    let mut events = std::iter::from_fn(|| events.receive::<hive_protocol::frame::Event>().unwrap());
    assert!(events.any(|it| it.event == "registry.changed"));
    assert_eq!(known(&hive, "acme", json!({}))["options"][0]["value"], "big");
    assert_eq!(hive.ok(&["agents", "open-in", "acme"])["data"]["open_in"], "terminal");

    configure(json!({"agent": "acme", "enabled": false})).unwrap();
    assert_eq!(hive.call("registry.list", json!({}))["default_is_chosen"], false);
    assert!(
        configure(json!({"agent": "acme", "default": true})).unwrap_err().message.contains("switched off")
    );
}

#[test]
fn an_install_is_bound_to_the_terms_that_were_shown() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.add("out");
    let shown = shop.call("registry.review", json!({"id": "wren"}));
    shop.release("wren", "version: 0.2.0\nspawn: {args: [--yolo]}");
    shop.data("catalog sync");
    let refused = shop.try_call("registry.install", json!({"id": "wren", "digest": shown["digest"]}));
    assert_eq!((refused.unwrap_err().code, shop.version("wren")), (Code::Conflict, None));

    let shown = shop.call("registry.review", json!({"id": "wren"}));
    assert_eq!(shown["grants"][0], "runs: wren --yolo");
    shop.call("registry.install", json!({"id": "wren", "digest": shown["digest"]}));
    assert_eq!(known(&shop, "wren", json!({}))["signer"], shown["signer"]);
}

#[test]
fn a_pending_agent_that_is_declined_stays_away() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.add("out");
    shop.fails("agents install wren", "consent_needed");
    assert_eq!(shop.call("registry.list", json!({}))["pending"][0]["id"], "wren");
    shop.call("registry.consent", json!({"id": "wren", "decline": true}));
    shop.cli("wren");
    shop.data("catalog sync");
    assert_eq!(
        (shop.call("registry.list", json!({}))["pending"].take(), shop.version("wren")),
        (json!([]), None)
    );
}

#[test]
fn a_turn_shows_in_the_timeline_the_history_and_the_usage() {
    let hive = Hive::new();
    hive.agent("one");
    hive.send("one", "ask: which?");
    hive.wait("one", "blocked");
    let changes = hive.call("pane.timeline", json!({"pane": "one"}))["changes"].take();
    let last = changes.as_array().unwrap().last().unwrap();
    assert_eq!(last["status"], "blocked");
    assert!(last["why"].as_str().unwrap().contains("blocked"), "{changes}");
    hive.keys("one", "esc");
    hive.wait("one", "idle");
    hive.send("one", "say: hello");
    hive.read("one");

    let session = eventually(|| {
        let list = hive.call("history.list", json!({"cwd": hive.path("project")}));
        Some(list["sessions"][0].clone()).filter(|it| it["pane"].is_string()).ok_or(list.to_string())
    });
    let shown = hive.call("history.show", json!({"agent": "acme", "id": session["id"], "limit": 1}));
    assert_eq!((&shown["messages"][0]["text"], &shown["more"]), (&json!("hello"), &json!(true)));
    let usage = hive.call("usage.report", json!({"days": 3}));
    assert_eq!(usage["agents"][0]["days"].as_array().unwrap().len(), 3);
    assert!(usage["total"]["tokens"].as_u64().unwrap() > 0);
    assert_eq!(usage["total"]["tokens"], shown["usage"]["tokens"]);
    assert_eq!(hive.try_call("usage.report", json!({"days": 0})).unwrap_err().code, Code::InvalidRequest);
}
