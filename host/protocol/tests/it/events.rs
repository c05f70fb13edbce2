use hive_protocol::{Event, frame};
use serde_json::json;

#[test]
fn an_event_is_written_as_it_was_read() {
    let terminal = r#""server_generation":"g","terminal_id":"t","pane_id":"7","content_revision":3,"workspace":1,"tab":null"#;
    let tabs = r#""workspace":"0","from":"1","to":"2","active":"2""#;
    for (name, data) in [
        ("ui.changed", String::new()),
        ("pane.renamed", r#""pane":"7","name":null"#.into()),
        ("lease.released", r#""id":"l1""#.into()),
        ("lease.released", r#""pane":"7","leases":["l1"]"#.into()),
        ("tab.moved", tabs.into()),
        ("tab.moved", format!(r#"{tabs},"mode":"swap""#)),
        ("terminal.moved", format!(r#"{terminal},"detail":{{}}"#)),
        ("terminal.metadata_changed", format!(r#"{terminal},"detail":{{"label":null}}"#)),
    ] {
        let line = format!("{{\"event\":\"{name}\",\"sequence\":9,\"data\":{{{data}}}}}\n");
        let event: Event = serde_json::from_str(&line).unwrap();
        assert_eq!(String::from_utf8(frame::encode(&event.to_frame(9))).unwrap(), line);
        assert_eq!(Event::from_frame(&event.to_frame(9)), Some(event));
    }
}

#[test]
fn a_newer_daemon_may_add_events_and_fields() {
    let read = |name: &str| {
        let data = json!({"pane": "7", "novel": true});
        Event::from_frame(&frame::Event { event: name.into(), sequence: 1, data }).map(|event| event.name())
    };
    assert_eq!((read("pane.closed"), read("pane.novel")), (Some("pane.closed"), None));
}
