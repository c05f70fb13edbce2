use std::path::Path;

use hive_core::Status;
use hive_manifest::{Detection, Identity, Parsed, Problems, Rules, parse_detection};

use crate::rules::screen;

fn parse(text: &str) -> Result<Parsed<Detection>, Problems> {
    parse_detection(text.as_bytes(), Path::new("wren.toml"))
}

#[test]
fn the_highest_priority_wins_and_a_rule_needs_all_its_conditions() {
    let text = "\u{feff}agent = 'Wren'\r\n[[rule]]\r\nstate = 'Working'\r\nspinner = true\r\n\
                [[rule]]\nstate = 'blocked'\npriority = 9\nall = ['patch']\nany = ['Yes', 'no']\nnot = ['done']\n";
    let detection = parse(text).unwrap().value;
    assert_eq!(detection.agent.as_deref(), Some("wren"));
    let rules = Rules { sets: vec![detection.rules], ..Rules::default() };
    let statuses =
        ["⠋ patch? yes", "⠋ patch? yes done", "patch"].map(|text| rules.read(&screen(text)).status);
    assert_eq!(statuses, [Status::Blocked, Status::Working, Status::Idle]);
}

#[test]
fn a_useless_rule_is_dropped_with_a_warning_and_a_type_error_refuses_the_file() {
    let parsed = parse("[[rule]]\nstate = 'blokced'\nany = ['a']\n[[rule]]\nstate = 'idle'\n").unwrap();
    assert!(parsed.value.rules.rules.is_empty() && parsed.value.agent.is_none());
    assert_eq!(parsed.warnings.list.iter().map(|warning| warning.line).collect::<Vec<_>>(), [2, 4]);
    assert!(parsed.warnings.list[0].message.contains("did you mean `blocked`"));
    let error = |text| parse(text).unwrap_err().to_string();
    assert_eq!(
        error("[[rule]]\nstate = 'idle'\nany = 'a'\n"),
        "wren.toml:3:7: `any` must be a list, but is \"a\""
    );
    assert!(error("agent = 'a'\nagent = 'b'\n").starts_with("wren.toml:2:1: duplicate key"));
}

#[test]
fn names_are_added_or_replaced() {
    let merged = |identity: &str| {
        let mut known = Identity { distinct: vec!["old".to_owned()], ..Identity::default() };
        parse(&format!("agent = 'wren'\n[identity]\n{identity}"))
            .unwrap()
            .value
            .merge_identity("wren", &mut known);
        known.distinct.join(" ")
    };
    assert_eq!(merged("distinct = ['New']"), "old new");
    assert_eq!(merged("distinct = ['new']\nreplace = true"), "new");
    assert_eq!(merged("replace = true"), "wren");
}
