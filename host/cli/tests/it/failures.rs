//! What scripts and people see of a failed turn, a held queue, a quota and a context.

use serde_json::{Value, json};

use crate::support::{Hive, eventually};

fn fields(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object.get(key).unwrap_or_else(|| panic!("no {key} in {object}")).clone()).collect()
}

#[test]
fn a_failed_turn_is_done_to_scripts_and_failed_and_first_to_people() {
    let hive = Hive::new();
    hive.agent("calm");
    hive.agent("rev");
    let keys = ["status", "outcome", "cause", "resumesAt", "held"];
    assert_eq!(fields(&hive.tiles()[1], &keys), json!(["idle", null, null, null, false]));

    let read = hive.run(&["ctl", "send", "rev", "fail: auth", "--wait"]);
    assert_eq!((read.code, fields(&read.json, &keys[1..])), (1, json!(["failed", "auth", null, false])));
    let tile = hive.tile("rev", |tile| tile["cause"] == "auth");
    assert_eq!(fields(&tile, &keys), json!(["done", "failed", "auth", null, false]));
    assert_eq!(tile["detail"].as_str().unwrap(), read.json["detail"]);
    assert_eq!(hive.ok(&["ctl", "wait", "rev"])["cause"], "auth");
    assert_eq!(hive.call("mission.snapshot", json!({}))["rows"][1]["cause"], "auth");

    let list = hive.text(&["ctl", "list"]);
    let first = list.lines().nth(1).unwrap();
    assert!(["rev", " failed ", "not signed in: "].iter().all(|it| first.contains(it)), "{list}");
    let explained = hive.text(&["ctl", "explain", "rev"]);
    assert!(explained.lines().next().unwrap().ends_with("failed"), "{explained}");
    let processes = hive.text(&["ps"]);
    let own = processes.lines().find(|line| line.starts_with(&format!("{} ", tile["pid"]))).unwrap();
    assert!(own.contains(" failed ") && own.contains("not signed in"), "{own}");
}

#[test]
fn waits_on_a_stopped_queue_end_at_once_and_it_goes_on_when_resumed() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "hang:");
    hive.send("rev", "say: next");
    assert_eq!(hive.ok(&["ctl", "stop", "rev"]), json!({"ok": true}));
    hive.tile("rev", |tile| tile["held"] == true);
    assert!(hive.text(&["ctl", "list"]).contains("queue held"));

    let read = hive.run(&["ctl", "read", "rev"]);
    assert_eq!(
        (read.code, fields(&read.json, &["finalStatus", "outcome", "held"])),
        (1, json!(["held", null, true]))
    );
    assert!(read.json["note"].as_str().unwrap().contains("queue resume"), "{}", read.json);
    let wait = hive.run(&["ctl", "wait", "rev", "--timeout", "90000"]);
    assert_eq!((wait.code, fields(&wait.json, &["code", "held"])), (1, json!(["QUEUE_HELD", true])));
    assert!(wait.json["message"].as_str().unwrap().contains("interrupted"), "{}", wait.json);

    assert_eq!(hive.ok(&["ctl", "queue", "resume", "rev"]), json!({"ok": true}));
    assert_eq!(hive.read("rev"), "next");
    hive.refused(&["ctl", "stop", "nobody"], "TILE_NOT_FOUND");
}

#[test]
fn a_prompt_that_joins_a_queue_before_a_reset_is_told_so() {
    let hive = Hive::new();
    hive.agent("rev");
    let reset = hive.limit_usage();
    let failed = hive.run(&["ctl", "send", "rev", "say: one", "--wait"]).json;
    assert_eq!(failed["cause"], "usage_limit");
    assert!((reset..reset + 60_000).contains(&failed["resumesAt"].as_u64().unwrap()), "{failed}");

    let sent = hive.send("rev", "say: two");
    assert_eq!(
        fields(&sent, &["delivery", "held", "resumesAt"]),
        json!(["queued", true, failed["resumesAt"]])
    );
    assert!(hive.text(&["ctl", "send", "rev", "say: three"]).contains("usage limit, goes on at "));
    let waited = hive.run(&["ctl", "send", "rev", "say: four", "--wait"]);
    assert_eq!((waited.code, &waited.json["finalStatus"]), (1, &json!("held")));
    assert!(hive.text(&["ctl", "list"]).contains("usage limit, goes on at "));
    assert_eq!(hive.prompts(), ["say: one"]);
}

#[test]
fn quota_and_context_are_unknown_until_the_agent_records_them() {
    let hive = Hive::new();
    hive.agent("rev");
    assert_eq!(hive.ok(&["quota"]), json!({"ok": true, "data": []}));
    assert_eq!(fields(&hive.tiles()[0], &["context"]), json!([null]));
    assert!(!hive.text(&["ctl", "list"]).contains('%'));

    hive.ok(&["ctl", "send", "rev", "say: hello", "--wait"]);
    let context = hive.tile("rev", |tile| tile["context"].is_object())["context"].take();
    let percent = 100.0 * context["used"].as_f64().unwrap() / context["size"].as_f64().unwrap();
    assert!(hive.text(&["ctl", "list"]).contains(&format!(" {}% ", percent.round())));
    let account = eventually(|| hive.ok(&["quota"])["data"].get(0).cloned().ok_or("no account".into()));
    assert_eq!(fields(&account, &["agent", "profile"]), json!(["acme", null]));
    assert_eq!(fields(&account["windows"][0], &["minutes", "usedPercent"]), json!([300, 42.0]));
    assert!(account["windows"][0]["resetsAt"].as_u64().unwrap() > account["seenAt"].as_u64().unwrap());
    let text = hive.text(&["quota"]);
    assert!(["acme, read ", "5h  █", "42% used  resets at "].iter().all(|it| text.contains(it)), "{text}");
}
