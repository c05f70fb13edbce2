//! Delegated access: scopes, expiry, panes and the socket that demands a token.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hive_protocol::Code;
use serde_json::{Value, json};

use crate::support::Hive;
use crate::uhp::{Wire, ask, wait_for_stat};

fn mint(hive: &Hive, params: Value) -> String {
    hive.call("uhp.token.create", params)["token"].as_str().unwrap().to_owned()
}

fn is_forbidden(socket: &Path, token: &str, method: &str, params: Value) -> bool {
    Wire::request(socket, Some(token), method, params).frame()["error"]["code"] == "forbidden"
}

/// The scope that UHP gives a method, by its name alone.
fn scope_of(method: &str) -> &'static str {
    match method.split('.').next().unwrap() {
        _ if ["uhp.capabilities", "uhp.stats", "session.snapshot"].contains(&method) => "read",
        _ if method.starts_with("pane.report_") => "agent",
        _ if method == "pane.land" => "orchestration",
        "ping" | "events" | "wait" => "read",
        "terminal" => "terminal",
        "module" => "extensions",
        "agent" | "conversation" | "quota" | "turn" => "agent",
        "queue" | "approval" if method != "approval.answer" => "agent",
        "task" | "race" | "lease" | "automation" => "orchestration",
        "workspace" | "node" | "tab" | "pane" | "layout" | "search" | "files" | "git" | "mission"
        | "diff" | "worktree" => "workspace",
        _ => "admin",
    }
}

#[test]
fn every_method_refuses_a_token_without_its_scope() {
    let hive = Hive::empty();
    let scopes = ["read", "terminal", "agent", "orchestration", "extensions", "workspace", "admin", "all"];
    let tokens = scopes.map(|scope| (scope, mint(&hive, json!({"scopes": [scope]}))));
    let socket = hive.socket();
    for contract in hive.call("uhp.capabilities", json!({}))["method_contracts"].as_array().unwrap() {
        let method = contract["method"].as_str().unwrap();
        let scope = scope_of(method);
        assert_eq!(contract["scope"], scope, "{method}");
        assert!(is_forbidden(&socket, "luv_tok_unknown", method, json!({})), "{method}");
        for (held, token) in &tokens {
            let reads = *held == "read" && contract["access"] == "read" && scope != "admin";
            // The bad revision keeps an admitted call from running.
            let refused = is_forbidden(&socket, token, method, json!({"if_revision": "none"}));
            assert_eq!(refused, !(reads || ["all", scope].contains(held)), "{method} with {held}");
        }
    }
}

#[test]
fn a_token_grants_no_more_scope_or_time_than_it_has() {
    let hive = Hive::empty();
    let parent = hive.call("uhp.token.create", json!({"scopes": ["admin", "read"], "ttl_s": 600}));
    let (socket, secret) = (hive.socket(), parent["token"].as_str().unwrap());
    for scope in ["all", "agent"] {
        assert!(is_forbidden(&socket, secret, "uhp.token.create", json!({"scopes": [scope]})));
    }
    let child = Wire::request(&socket, Some(secret), "uhp.token.create", json!({"scopes": ["read"]})).frame();
    assert!(child["result"]["expires_at"].as_u64().unwrap() <= parent["expires_at"].as_u64().unwrap() + 1);

    (2..64).for_each(|_| drop(ask(&socket, "uhp.token.create", json!({"scopes": ["read"]}))));
    assert_eq!(
        hive.try_call("uhp.token.create", json!({"scopes": ["read"]})).unwrap_err().code,
        Code::LimitExceeded
    );
    let log = fs::read_to_string(hive.path("hive/state/default.log")).unwrap();
    assert!(!format!("{log}{}", hive.ok(&["uhp", "token", "list"])).contains("luv_tok_"));
}

#[test]
fn revoking_a_token_ends_its_streams_and_waits() {
    let hive = Hive::empty();
    hive.shell("one");
    let created = hive.ok(&["uhp", "token", "create", "--scope", "read,terminal"]);
    let (socket, secret) = (hive.socket(), created["token"].as_str());
    let mut wait =
        Wire::request(&socket, secret, "events.wait", json!({"event": "never", "timeout_s": 3600}));
    let mut streams = [("events.subscribe", json!({})), ("terminal.attach", json!({"pane": "one"}))]
        .map(|(method, params)| Wire::request(&socket, secret, method, params));
    streams.iter_mut().for_each(|stream| assert!(stream.frame()["result"].is_object()));
    hive.ok(&["uhp", "token", "revoke", created["id"].as_str().unwrap()]);
    assert_eq!(wait.frame()["error"]["code"], "forbidden");
    streams.iter_mut().for_each(|stream| while !stream.frame().is_null() {});
    wait_for_stat(&socket, "/connections/active", 1);
    assert!(is_forbidden(&socket, secret.unwrap(), "ping", json!({})));
    assert_eq!(hive.call("uhp.token.revoke", json!({"id": created["id"]}))["revoked"], false);
}

#[test]
fn expiry_ends_a_wait_and_the_token() {
    let hive = Hive::empty();
    let token = mint(&hive, json!({"scopes": ["read"], "ttl_s": 2}));
    assert!(is_forbidden(
        &hive.socket(),
        &token,
        "events.wait",
        json!({"event": "never", "timeout_s": 3600})
    ));
    assert_eq!(hive.call("uhp.token.list", json!({}))["tokens"], json!([]));
}

#[test]
fn a_pane_token_reaches_only_its_own_named_panes() {
    let hive = Hive::empty();
    hive.shell("mine");
    hive.shell("other");
    hive.call("pane.focus", json!({"pane": "mine"}));
    let (socket, token) = (hive.socket(), mint(&hive, json!({"scopes": ["all"], "panes": ["mine"]})));
    let open =
        ["ping", "uhp.capabilities", "events.subscribe", "events.wait", "terminal.backend.events.subscribe"];
    let methods = hive.call("uhp.capabilities", json!({}))["methods"].clone();
    for method in methods.as_array().unwrap().iter().filter_map(Value::as_str).filter(|it| !open.contains(it))
    {
        assert!(is_forbidden(&socket, &token, method, json!({})), "{method}");
        for key in ["pane", "target", "pane_id"] {
            let mut params = json!({"pane": "mine", "target": "mine", "pane_id": "mine"});
            params[key] = "other".into();
            assert!(is_forbidden(&socket, &token, method, params), "{method} {key}");
        }
    }
    for method in
        ["pane.split", "pane.restart", "pane.launch", "agent.spawn", "agent.handoff", "uhp.token.create"]
    {
        assert!(is_forbidden(&socket, &token, method, json!({"pane": "mine"})), "{method}");
    }
    assert!(is_forbidden(&socket, &token, "pane.read", json!({"target": "mine"})));
    let read = Wire::request(&socket, Some(&token), "pane.read", json!({"pane": "mine"})).frame();
    assert!(read["result"]["text"].as_str().unwrap().contains("ready>"));

    let mut events = Wire::request(&socket, Some(&token), "events.subscribe", json!({"after_sequence": 0}));
    events.frame();
    hive.call("pane.rename", json!({"pane": "other", "name": "hidden"}));
    let mine = hive.call("pane.rename", json!({"pane": "mine", "name": "shown"}))["pane"].clone();
    loop {
        let Value::Object(event) = events.frame() else { panic!("the stream ended") };
        assert!(event["data"]["pane"] == mine || event["data"]["pane_id"] == mine, "{event:?}");
        if event["event"] == "pane.renamed" {
            break;
        }
    }
}

#[test]
fn the_token_socket_demands_a_token_and_has_seats_of_its_own() {
    let mut hive = Hive::empty();
    hive.ok(&["config", "set", "token-socket", "true"]);
    let second =
        PathBuf::from(hive.ok(&["capabilities"])["result"]["hive"]["token_socket"].as_str().unwrap());
    let folder = second.parent().unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&second), mode(folder), fs::read_dir(folder).unwrap().count()), (0o666, 0o755, 1));
    assert_eq!(ask(&second, "ping", json!({}))["error"]["code"], "forbidden");

    let socket = hive.socket();
    let idle: Vec<_> = (0..80).map(|_| Wire::send(&second, b"")).collect();
    assert_eq!(Wire::send(&second, b"").frame()["error"]["code"], "server_busy");
    assert_eq!(ask(&socket, "ping", json!({}))["result"]["type"], "pong");
    drop(idle);

    let (token, owner) = (mint(&hive, json!({"scopes": ["read"]})), hive.env.clone());
    hive.set("HIVE_SOCKET_PATH", second.display());
    hive.set("HIVE_TOKEN", token);
    let codes = [hive.run(&["ctl", "list"]).code, hive.run(&["ctl", "run"]).code];
    hive.env = owner;
    assert_eq!(codes, [0, 6]);
}

#[test]
fn the_token_socket_cannot_share_the_owners_folder() {
    let hive = Hive::empty();
    let answer = hive.run(&["server", "--socket", "owner.sock", "--token-socket", "token.sock"]);
    assert!(answer.json["message"].as_str().unwrap().contains("a folder of its own"), "{answer:?}");
}

#[test]
fn revoking_a_token_ends_those_that_it_made() {
    let hive = Hive::empty();
    let (scopes, socket) = (json!({"scopes": ["admin", "read"]}), hive.socket());
    let maker = hive.call("uhp.token.create", scopes.clone());
    let made = Wire::request(&socket, maker["token"].as_str(), "uhp.token.create", scopes).frame();
    let made = made["result"]["token"].as_str().unwrap();
    assert!(!is_forbidden(&socket, made, "ping", json!({})));
    hive.call("uhp.token.revoke", json!({"id": maker["id"]}));
    assert!(is_forbidden(&socket, made, "ping", json!({})));
}
