//! The protocol as a client meets it: frames, limits, events, revisions and discovery.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use hive_protocol::Code;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually};

/// A connection that shares no type with the daemon.
pub struct Wire(BufReader<UnixStream>);

impl Wire {
    pub fn send(socket: &Path, bytes: &[u8]) -> Wire {
        let mut stream = UnixStream::connect(socket).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(bytes).unwrap();
        Wire(BufReader::new(stream))
    }

    pub fn request(socket: &Path, token: Option<&str>, method: &str, params: Value) -> Wire {
        let mut request = json!({"id": "a", "method": method, "params": params});
        if let Some(token) = token {
            request["auth"] = token.into();
        }
        Wire::send(socket, format!("{request}\n").as_bytes())
    }

    /// Null at the end of the stream.
    pub fn frame(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        if line.ends_with('\n') { serde_json::from_str(&line).unwrap() } else { Value::Null }
    }
}

pub fn ask(socket: &Path, method: &str, params: Value) -> Value {
    Wire::request(socket, None, method, params).frame()
}

pub fn wait_for_stat(socket: &Path, stat: &str, expected: u64) {
    eventually(|| {
        let stats = &ask(socket, "uhp.stats", json!({}))["result"];
        if stats.pointer(stat) == Some(&json!(expected)) { Ok(()) } else { Err(stats.to_string()) }
    });
}

/// Publishes at least `count` events.
fn churn(socket: &Path, count: usize) {
    for _ in 0..count {
        assert!(
            ask(socket, "workspace.report_metadata", json!({"workspace": 0, "ahead": 1}))["error"].is_null()
        );
    }
}

#[test]
fn bad_frames_get_an_error_or_a_close_and_the_daemon_goes_on() {
    let hive = Hive::empty();
    let socket = hive.client().socket().to_owned();
    let oversized = [vec![b' '; 1 << 20], b"{}\n".to_vec()].concat();
    for (frame, code) in [
        (&b"{\"id\":\n"[..], "invalid_request"),
        (b"{\"id\":\"a\",\"method\":\"ping\",\"params\":{\"x\":1,\"x\":2}}\n", "invalid_request"),
        (b"{\"id\":\"a\",\"method\":\"\xff\"}\n", "invalid_request"),
        (&oversized, "frame_too_large"),
    ] {
        let reply = Wire::send(&socket, frame).frame();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!("0"), &json!(code)));
    }
    let half = br#"{"id":"a","method":"ping"}"#;
    let (mut ended, mut stalled) = (Wire::send(&socket, half), Wire::send(&socket, half));
    ended.0.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_eq!((ended.frame(), stalled.frame()), (Value::Null, Value::Null));
    wait_for_stat(&socket, "/connections/initial_frame_timeouts", 1);
}

#[test]
fn the_eighty_first_connection_is_told_to_retry() {
    let hive = Hive::empty();
    let socket = hive.client().socket().to_owned();
    let idle: Vec<_> = (0..80).map(|_| Wire::send(&socket, b"")).collect();
    let reply = ask(&socket, "ping", json!({}));
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!("0"), &json!("server_busy")));
    assert_eq!(reply["error"]["retryable"], true);
    drop(idle);
    wait_for_stat(&socket, "/connections/active", 1);
}

#[test]
fn bad_parameters_get_their_methods_code_and_name_the_field() {
    let hive = Hive::empty();
    for (method, params, code, reason) in [
        ("events.subscribe", json!({"since": 1}), Code::InvalidParams, "since"),
        ("pane.read", json!({"lines": "x"}), Code::InvalidRequest, "lines"),
        ("ping", json!({"if_revision": 0}), Code::InvalidRequest, "if_revision"),
        ("tab.new", json!({"if_revision": "0"}), Code::InvalidRequest, "if_revision"),
        ("uhp.token.revoke", json!({"id": "x", "if_revision": 0}), Code::InvalidRequest, "if_revision"),
        ("events.wait", json!({"event": "x", "timeout_s": 3601}), Code::InvalidRequest, "timeout_s"),
        ("events.wait", json!({"event": "x", "where": {"a": []}}), Code::InvalidRequest, "where"),
    ] {
        let error = hive.try_call(method, params).unwrap_err();
        assert!(error.code == code && error.message.contains(reason), "{method}: {error:?}");
    }
}

#[test]
fn a_write_with_a_stale_revision_does_not_run() {
    let hive = Hive::empty();
    let patch = |restore, revision| json!({"patch": {"restore": restore}, "if_revision": revision});
    let before = hive.call("ping", json!({}))["revision"].clone();
    let after = hive.call("config.patch", patch(false, &before))["revision"].clone();
    let error = hive.try_call("config.patch", patch(true, &before)).unwrap_err();
    assert_eq!(
        (error.code, &error.details["expected"], &error.details["actual"]),
        (Code::RevisionConflict, &before, &after)
    );
    assert_eq!(hive.call("config.get", json!({}))["config"]["restore"], false);
}

#[test]
fn retained_events_are_replayed_and_older_ones_need_a_resync() {
    let hive = Hive::empty();
    hive.shell("one");
    let socket = hive.socket();
    churn(&socket, 300);
    let now = ask(&socket, "ping", json!({}))["result"]["revision"].as_u64().unwrap();
    let subscribe =
        |after: u64| Wire::request(&socket, None, "events.subscribe", json!({"after_sequence": after}));
    let mut stream = subscribe(now - 200);
    let started = &stream.frame()["result"];
    assert_eq!(started["replayed"], started["sequence"].as_u64().unwrap() - (now - 200));
    churn(&socket, 5);
    (now - 199..=now + 5).for_each(|sequence| assert_eq!(stream.frame()["sequence"], sequence));
    for (after, code) in [(0, "resync_required"), (now + 1000, "invalid_params")] {
        let error = &subscribe(after).frame()["error"];
        assert!(error["code"] == code && error["sequence"].is_u64(), "{error}");
    }
}

#[test]
fn a_slow_subscriber_is_told_to_resync_and_a_stalled_one_is_freed() {
    let hive = Hive::empty();
    hive.shell("one");
    let socket = hive.socket();
    let [mut slow, _stalled] = [(); 2].map(|()| Wire::request(&socket, None, "events.subscribe", json!({})));
    wait_for_stat(&socket, "/events/subscribers", 2);
    while ask(&socket, "uhp.stats", json!({}))["result"]["events"]["subscribers"] != 0 {
        churn(&socket, 20);
    }
    let mut sequence = slow.frame()["result"]["sequence"].as_u64().unwrap();
    let last = loop {
        let frame = slow.frame();
        sequence += 1;
        assert_eq!(frame["sequence"], sequence);
        if frame["event"] == "events.resync_required" {
            break frame;
        }
    };
    assert_eq!((&last["data"], slow.frame()), (&json!({"reason": "subscriber_overflow"}), Value::Null));
    wait_for_stat(&socket, "/connections/active", 1);
}

#[test]
fn a_wait_gives_the_event_that_matches_or_times_out() {
    let hive = Hive::empty();
    hive.shell("one");
    let socket = hive.socket();
    let wanted = json!({"event": "pane.renamed", "where": {"name": "three"}, "timeout_s": 60});
    let mut wait = Wire::request(&socket, None, "events.wait", wanted);
    wait_for_stat(&socket, "/events/subscribers", 1);
    hive.ok(&["call", "pane.rename", "pane=one", "name=two"]);
    hive.ok(&["call", "pane.rename", "pane=two", "name=three"]);
    assert_eq!(wait.frame()["result"]["event"]["data"]["name"], "three");
    let missed = hive.ok(&["call", "events.wait", "event=pane.renamed", "timeout_s=0"]);
    assert_eq!((&missed["matched"], &missed["event"]), (&json!(false), &Value::Null));
    let past = hive.ok(&["call", "events.wait", "event=pane.renamed", "timeout_s=0", "after_sequence=0"]);
    assert_eq!(past["event"]["data"]["name"], "two");
}

#[test]
fn the_schema_needs_no_daemon_and_lists_what_capabilities_does() {
    let hive = Hive::empty();
    let schema = hive.ok(&["uhp", "schema"]);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
    let capabilities = &hive.ok(&["uhp", "capabilities"])["result"];
    assert_eq!(
        capabilities["methods"],
        json!(schema["methods"].as_object().unwrap().keys().collect::<Vec<_>>())
    );
    assert_eq!(capabilities["protocol"], json!({"name": "luvus-uhp", "major": 1, "minor": 0}));
    assert_eq!(hive.ok(&["snapshot"])["result"]["server_generation"], capabilities["server_generation"]);
}

#[test]
fn the_proxy_bridges_one_frame_and_events_keep_printing() {
    let hive = Hive::empty();
    let mut events = hive.start(&["events"]);
    let mut lines = BufReader::new(events.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("subscription_started"));
    let mut proxy = hive
        .program(PROGRAM)
        .args(["uhp", "proxy"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    proxy.stdin.take().unwrap().write_all(br#"{"id":"mine","method":"server.reload_config"}"#).unwrap();
    let reply = crate::support::finish(proxy).json;
    assert_eq!((&reply["id"], &reply["result"]["type"]), (&json!("mine"), &json!("config_reloaded")));
    assert!(lines.next().unwrap().unwrap().contains("config.changed"));
    hive.ok(&["server", "stop"]);
    assert_eq!(events.wait().unwrap().code(), Some(3));
}

#[test]
fn settings_merge_deeply_and_an_unknown_field_refuses_all() {
    let hive = Hive::empty();
    let file = hive.write("hive/config/settings.toml", "# mine\nrestore = true\n");
    hive.ok(&["config", "set", "profiles.work.agent", "acme"]);
    hive.ok(&["config", "set", "profiles.work.env.DEBUG", "1"]);
    hive.ok(&["config", "set", "restore", "false"]);
    assert_eq!(hive.run(&["config", "set", "restore", "maybe"]).json["code"], "bad_request");
    assert_eq!(hive.text(&["config", "get", "restore"]), "false\n");
    assert_eq!(hive.ok(&["server", "status"])["running"], false);

    let patch = |patch: Value| hive.try_call("config.patch", json!({"patch": patch}));
    let config =
        &patch(json!({"restore": null, "profiles": {"work": {"env": {"A": "b"}}}})).unwrap()["config"];
    assert_eq!(config["profiles"]["work"], json!({"agent": "acme", "env": {"A": "b", "DEBUG": "1"}}));
    assert!(config["restore"].is_null());
    let text = fs::read_to_string(&file).unwrap();
    for bad in [
        json!({"restore": true, "typo": 1}),
        json!({"typo": null}),
        json!({"profiles": {"work": {"typo": []}}}),
    ] {
        assert!(patch(bad).unwrap_err().message.contains("typo"));
    }
    assert_eq!(fs::read_to_string(file).unwrap(), text);
}
