use hive_protocol::Code;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{HOSTILE, click, known, probed, survives};
use crate::agents::Settings;
use crate::testing::Harness;

fn opened(known: Value) -> Harness {
    let mut harness = Harness::new(Settings::default());
    harness.answer("registry.list", known);
    harness.text();
    harness
}

fn terms(grants: usize) -> Value {
    let grants: Vec<_> =
        (0..grants).map(|index| format!("may read: folder-{index}/*.json in ~/.finch")).collect();
    json!({
        "id": "finch", "label": "Finch", "version": "0.2.0", "catalog": "shop", "signer": "RWQf6LRCGA9i53ml",
        "grants": grants, "widens": ["read the variable FINCH_HOME"], "replaces": "built in", "warnings": [],
        "digest": "d1",
    })
}

#[test]
fn agents_are_grouped_and_described() {
    let mut harness = opened(known());
    harness.keys("down").answer("registry.probe", probed());
    assert_snapshot!("settings", harness.text());
    harness.keys("end");
    assert_snapshot!("not_found", harness.text());
}

#[test]
fn a_failure_can_be_read_to_its_end() {
    let mut harness = opened(known());
    click(&mut harness, "broken");
    assert_snapshot!("failure", harness.text());
    assert!(harness.keys("pagedown pagedown").text().contains("problem 40"));
    assert!(harness.keys("enter end").text().contains("│ problem 40"));
}

#[test]
fn the_selection_follows_an_agent_that_is_switched_off() {
    let mut harness = opened(known());
    click(&mut harness, "Wren");
    click(&mut harness, "switch off");
    let change = harness.answer("registry.configure", json!({}));
    assert_eq!((&change["agent"], &change["enabled"]), (&json!("wren"), &json!(false)));
    let mut after = known();
    after["agents"][0]["state"] = json!("off");
    harness.event("registry.changed", json!({})).answer("registry.list", after);
    harness.keys("d").refuse("registry.configure", Code::InvalidRequest, "wren is switched off");
    assert!(harness.text().contains("wren is switched off"));
    assert_eq!(harness.keys("esc space").answer("registry.configure", json!({}))["enabled"], true);
}

#[test]
fn an_option_takes_a_listed_value_a_typed_one_or_none() {
    let mut harness = opened(known());
    harness.keys("down down").answer("registry.probe", probed());
    harness.keys("enter");
    (0..2).for_each(|_| drop(harness.answer("registry.probe", probed())));
    assert_snapshot!("options", harness.text());
    assert_snapshot!("values", harness.keys("enter").text());
    let mut stored = |keys| harness.keys(keys).answer("registry.configure", json!({}))["options"].take();
    assert_eq!(stored("down enter"), json!({"model": "large"}));
    assert_eq!(stored("enter x l enter"), json!({"model": "xl"}));
    assert_eq!(stored("down enter up up enter"), json!({"mode": ""}));
}

#[test]
fn consent_is_given_to_terms_that_were_shown_to_their_end() {
    let mut harness = opened(known());
    harness.keys("enter y").answer("registry.review", terms(20));
    assert_snapshot!("terms", harness.text());
    assert!(harness.keys("y").text().contains("folder-19"));
    let consent =
        harness.keys("y").refuse("registry.consent", Code::Conflict, "finch is not what was reviewed");
    assert_eq!((&consent["digest"], &consent["catalog"]), (&json!("d1"), &json!("shop")));
    assert!(harness.text().contains("not what was reviewed"));
    harness.keys("r").answer("registry.review", terms(1));
    harness.text();
    harness.keys("y").answer("registry.consent", json!({}));
    assert_eq!(harness.toasts, ["Installed Finch"]);
}

#[test]
fn the_catalog_puts_what_is_on_this_machine_first() {
    let offer = |id: &str, found: bool, installed: Option<&str>| {
        json!({"id": id, "label": id, "version": "1.0.0", "catalog": "shop", "signer": "RWQf", "command": id,
            "found": found, "installed": installed})
    };
    let mut harness = opened(known());
    let offers = [offer("crow", false, None), offer("finch", true, None), offer("wren", true, Some("0.9.0"))];
    harness.keys("c").answer("registry.offers", json!({"offers": offers, "warnings": []}));
    assert_snapshot!("catalog", harness.text());
    survives(&mut harness);
    assert_eq!(harness.keys("enter").answer("registry.review", terms(1))["id"], "finch");
    survives(&mut harness);
}

#[test]
fn a_manifests_text_stays_text() {
    let mut known = known();
    for field in ["label", "command", "note", "source"] {
        known["agents"][0][field] = json!(HOSTILE);
    }
    known["agents"][0]["grants"] = json!([format!("{HOSTILE}: {HOSTILE}")]);
    known["agents"][0]["options"][0]["label"] = json!(HOSTILE);
    known["failures"][0]["reason"] = json!(HOSTILE);
    let mut harness = opened(known);
    for keys in ["down", "enter", "enter", "esc esc down down", "enter"] {
        survives(harness.keys(keys));
    }
}
