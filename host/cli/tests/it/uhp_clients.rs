//! What existing clients count on, beyond the shapes of replies.

use std::fs::{self, DirBuilder};
use std::io::{Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, eventually, parent_of, signal};
use crate::uhp_terminal::{Terminal, Wire, backend, merged, started};

fn cat(hive: &Hive) -> Terminal<'_> {
    Terminal::create(hive, json!({"command": ["/bin/sh", "-c", "cat"]}))
}

#[test]
fn a_silent_terminal_announces_nothing_and_keeps_its_revision() {
    let hive = started();
    let (mut events, _) = backend(&hive, "events.subscribe", json!({}));
    let terminal = cat(&hive);
    let first = events.event("terminal.created")["content_revision"].clone();
    let wait = terminal.call("wait_change", json!({"after_revision": first, "timeout_ms": 1200}));
    assert_eq!(wait["code"], "timeout");
    terminal.call("close", json!({}));
    assert_eq!(events.next().unwrap()["event"], "terminal.closed");
}

#[test]
fn the_first_output_event_waits_for_the_answer_to_an_echo() {
    let hive = started();
    // A loaded machine may hold back any one answer, but never hastens an event.
    eventually(|| {
        let terminal = Terminal::running(&hive, "read line; sleep 0.005; echo answer; cat");
        let (mut events, _) = backend(&hive, "events.subscribe", json!({}));
        let began = Instant::now();
        terminal.call("submit_text", json!({"text": "question"}));
        let announced = events.event("terminal.output_ready")["content_revision"].clone();
        assert!(began.elapsed() >= Duration::from_millis(50));
        let answered = terminal.see("answer");
        terminal.call("close", json!({}));
        (announced == answered).then_some(()).ok_or(format!("{announced} is not {answered}"))
    });
}

#[test]
fn a_report_of_an_unknown_agent_shows_in_explanations_and_ends_waits() {
    let hive = started();
    let pane = json!({"pane": cat(&hive).locator["pane_id"]});
    let mut wait = Wire::ask(&hive, "agent.wait", merged(&pane, json!({"status": "blocked"})));
    hive.call("agent.report", merged(&pane, json!({"source": "a/b", "agent": "novel", "status": "blocked"})));
    assert_eq!(wait.reply()["matched"], true);
    let said = hive.call("agent.explain", pane);
    assert_eq!(
        [&said["agent"], &said["status"], &said["identity"]["source"], &said["authority"]["source"]],
        ["novel", "blocked", "integration_report", "a/b"]
    );
}

#[test]
fn closing_a_terminal_ends_a_parked_wait_and_rejects_later_writes() {
    let hive = started();
    let terminal = cat(&hive);
    let far = merged(&terminal.locator, json!({"after_revision": 999, "timeout_ms": 50_000}));
    let mut wait = Wire::ask(&hive, "terminal.backend.wait_change", far);
    assert_eq!(terminal.call("validate", json!({}))["state"], "alive");
    terminal.call("close", json!({}));
    assert_eq!(wait.reply()["code"], "terminal_gone");
    for (method, params) in [
        ("type_literal", json!({"text": "a"})),
        ("submit_text", json!({"text": "a"})),
        ("send_key", json!({"key": "up"})),
        ("set_title", json!({"title": "a"})),
        ("notify", json!({"title": "a", "body": "b"})),
        ("control", json!({})),
        ("close", json!({})),
    ] {
        let error = terminal.call(method, params);
        assert_eq!([&error["code"], &error["dispatch"]], ["stale_terminal", "rejected"], "{method}");
    }
}

#[test]
fn a_write_takes_effect_although_its_client_leaves_at_once() {
    let hive = Hive::new();
    hive.agent("rev");
    let terminal = cat(&hive);
    let text = merged(&terminal.locator, json!({"text": "unread"}));
    drop(Wire::ask(&hive, "terminal.backend.submit_text", text));
    terminal.see("unread");
    for (method, word) in [("agent.send", "first"), ("agent.prompt", "second")] {
        // A prompt has to wait for the echo of a key.
        hive.call("pane.send_input", json!({"pane": "rev", "text": "\u{15}"}));
        drop(Wire::ask(&hive, method, json!({"target": "rev", "text": format!("say: {word}")})));
        hive.see("rev", word);
        assert_eq!(hive.read("rev"), word);
    }
}

#[test]
fn sixty_four_subscribers_fit_and_their_places_are_free_when_they_hang_up() {
    let hive = started();
    for method in ["events.subscribe", "terminal.backend.events.subscribe", "events.subscribe"] {
        let subscribe = || Wire::open(&hive, method, json!({}));
        let held: Vec<_> = (0..64).map(|_| subscribe()).collect();
        assert!(held.iter().all(|(_, reply)| reply["type"] == "subscription_started"));
        assert_eq!(subscribe().1["code"], "unavailable");
    }
}

#[test]
fn the_token_socket_leaves_the_owner_half_of_the_subscriptions() {
    let hive = Hive::empty();
    let socket = hive.path("door/hive.sock");
    hive.ok(&["config", "set", "token-socket", socket.to_str().unwrap()]);
    let token = hive.call("uhp.token.create", json!({"scopes": ["read"]}))["token"].clone();
    let subscribe = || crate::uhp::Wire::request(&socket, token.as_str(), "events.subscribe", json!({}));
    let mut held: Vec<_> = (0..32).map(|_| subscribe()).collect();
    assert!(held.iter_mut().all(|wire| wire.frame()["result"].is_object()));
    assert_eq!(subscribe().frame()["error"]["code"], "unavailable");
    assert_eq!(Wire::open(&hive, "events.subscribe", json!({})).1["type"], "subscription_started");
}

#[test]
fn a_read_token_cannot_make_the_daemon_run_git_through_the_token_socket() {
    let hive = Hive::empty();
    let socket = hive.path("door/hive.sock");
    hive.ok(&["config", "set", "token-socket", socket.to_str().unwrap()]);
    for (scope, is_refused) in [("read", true), ("workspace", false)] {
        let token = hive.call("uhp.token.create", json!({"scopes": [scope]}))["token"].clone();
        for method in ["git.status", "diff.list", "files.tree", "worktree.list", "search.query"] {
            let reply = crate::uhp::Wire::request(&socket, token.as_str(), method, json!({})).frame();
            assert_eq!(reply["error"]["code"] == "forbidden", is_refused, "{method} with {scope}");
        }
    }
}

#[test]
fn input_does_not_pile_up_for_a_holder_that_is_stuck() {
    let hive = started();
    let terminal = cat(&hive);
    let holder = parent_of(terminal.call("processes", json!({}))["root_process"]["pid"].as_u64().unwrap());
    let submit = |text: &str| terminal.call("submit_text", json!({"text": text}));
    signal(holder, Signal::STOP);
    let replies = ["first", "second"].map(submit);
    signal(holder, Signal::CONT);
    assert!(replies.iter().all(|reply| reply["code"] == "send_failed"));
    terminal.see("first");
    eventually(|| (submit("third")["state"] == "succeeded").then_some(()).ok_or("refused".to_owned()));
    terminal.see("third");
    assert!(!hive.screen("1").contains("second"));
}

#[test]
fn a_second_frame_is_ignored_and_the_connection_ends_cleanly() {
    let hive = started();
    for padding in [0, 20_000, 900_000] {
        let first = json!({"id": "first", "method": "ping", "params": {}});
        let second = json!({"id": "second", "method": "ping", "params": {"x": "x".repeat(padding)}});
        let mut socket = UnixStream::connect(hive.socket()).unwrap();
        socket.write_all(format!("{first}\n{second}\n").as_bytes()).unwrap();
        let mut replies = String::new();
        socket.read_to_string(&mut replies).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&replies).unwrap()["id"], "first");
    }
}

#[test]
fn a_socket_in_a_private_folder_is_ready_when_it_appears_and_is_new_each_time() {
    let hive = Hive::empty();
    let (folder, socket) = (hive.path("private"), hive.path("private/uhp.sock"));
    DirBuilder::new().mode(0o700).create(&folder).unwrap();
    let mut last_inode = None;
    for _ in 0..4 {
        let mut server = hive.start(&["server", "--socket", socket.to_str().unwrap()]);
        let deadline = Instant::now() + Duration::from_secs(60);
        while !socket.exists() && Instant::now() < deadline {
            std::thread::yield_now();
        }
        let (file, connected) = (fs::metadata(&socket), UnixStream::connect(&socket));
        signal(server.id().into(), Signal::TERM);
        assert!(server.wait().unwrap().success());
        let (file, _) = (file.unwrap(), connected.unwrap());
        assert_eq!(file.mode() & 0o777, 0o600);
        assert_ne!(last_inode.replace(file.ino()), Some(file.ino()));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}

#[test]
fn verbs_call_the_method_of_their_name_and_print_its_whole_reply() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.shell("sh");
    let result = |line: &str| {
        let printed = hive.text(&line.split(' ').collect::<Vec<_>>());
        serde_json::from_str::<Value>(&printed).unwrap()["result"].clone()
    };
    assert_eq!(result("agent list")["agents"][0]["name"], "rev");
    assert_eq!(result("agent explain 1")["agent"], "acme");
    assert_eq!(result("agent get rev")["pane"], "1");
    assert_eq!(result("pane focus 2")["type"], "ok");
    assert_eq!(result("pane list")["panes"][0]["pane"], "2");
    result("tab rename 1 name=one");
    assert_eq!(result("tab list")["tabs"][0]["name"], "one");
    assert_eq!(result("workspace report-metadata 0 ahead=3")["ahead"], 3);
    assert_eq!(hive.run(&["pane", "focus", "9"]).code, 5);
    assert!(hive.refused(&["tab", "frob"], "USAGE").contains("list, get, new"));
    assert!(hive.refused(&["agent", "list", "1"], "USAGE").contains("not KEY=VALUE"));
}
