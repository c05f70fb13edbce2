//! Origins, pairing and revoking. A real Caddy stands in front in host/web/page/tests/phone.spec.ts.

use std::fs;

use hive_protocol::condition::now_ms;
use hive_protocol::registry::{Access, CONTRACTS};
use serde_json::{Value, json};

use super::{PNG, UPGRADE, Web};
use crate::support::{Hive, PROGRAM, eventually};

const ORIGIN: &str = "https://box.example";

fn behind_a_proxy(hive: &Hive) -> Web {
    Web::with(hive, &["--port", "0", "--origin", "https://Box.example:443/"])
}

fn invitation(hive: &Hive, flags: &[&str]) -> String {
    hive.ok(&[&["web", "pair"], flags].concat())["data"]["url"].as_str().unwrap().to_owned()
}

fn devices(hive: &Hive) -> Value {
    hive.ok(&["web", "devices"])["data"].take()
}

#[test]
fn an_origin_admits_its_own_host_and_pages_and_no_other() {
    let hive = Hive::empty();
    for bad in ["http://box.example", "box.example", "https://box.example/hive"] {
        let refusal = hive.run(&["web", "--origin", bad]);
        assert!(
            refusal.code != 0 && refusal.json["error"].as_str().unwrap().contains("https"),
            "{refusal:?}"
        );
    }
    let mut web = behind_a_proxy(&hive);
    assert_eq!(
        web.visit(&format!("{ORIGIN}{}", web.entrance)).status,
        401,
        "the printed secret is for loopback"
    );
    web.enter(&invitation(&hive, &[]));
    let (socket, cookie) = (format!("/api/socket?key={}", web.key), &web.cookie);
    for (host, origin, status) in [
        ("box.example", ORIGIN, 101),
        ("box.example", "http://box.example", 403),
        ("box.example", "https://box.example:8443", 403),
        ("box.example", "https://other.example", 403),
        ("other.example", "https://other.example", 403),
        ("box.example.org", ORIGIN, 403),
        (&web.host, ORIGIN, 403),
    ] {
        let headers = format!("Host: {host}\r\nOrigin: {origin}\r\nCookie: {cookie}\r\n{UPGRADE}");
        assert_eq!(web.get(&socket, &headers).status, status, "{origin} at {host}");
    }
}

#[test]
fn a_code_pairs_one_device_whose_credential_is_stored_hashed_and_outlives_the_server() {
    let hive = Hive::empty();
    assert_eq!(hive.run(&["web", "pair"]).json["code"], "unavailable");
    let mut web = behind_a_proxy(&hive);
    let (before, paired, after) = (now_ms(), hive.ok(&["web", "pair"])["data"].take(), now_ms());
    assert!((before..=after).contains(&(paired["expiresAt"].as_u64().unwrap() - 300_000)));
    let url = paired["url"].as_str().unwrap();
    let code = url.strip_prefix("https://box.example/?pair=").unwrap();
    assert_eq!(
        web.get(&format!("/?pair={code}"), "Host: box.example\r\nSec-Purpose: prefetch\r\n").status,
        403
    );
    let stored = || fs::read_to_string(hive.path("hive/state/web/devices.json")).unwrap();
    assert!(!stored().contains(code));

    let set = web.enter(url).header("set-cookie").to_owned();
    assert!(
        set.starts_with("__Host-") && set.contains("; Secure; HttpOnly") && set.contains("Max-Age"),
        "{set}"
    );
    assert_eq!(web.visit(url).status, 401);
    assert!(!stored().contains(&web.key) && !stored().contains(web.cookie.split_once('=').unwrap().1));
    let listed = devices(&hive);
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["name"]), (1, &json!("Chrome on Android")));

    let (cookie, key) = (web.cookie.clone(), web.key.clone());
    drop(web);
    assert_eq!(hive.run(&["web", "pair"]).json["code"], "unavailable", "a killed server serves nothing");
    let mut web = behind_a_proxy(&hive);
    (web.origin, web.cookie, web.key) = (ORIGIN.into(), cookie, key);
    assert_eq!(web.connect(false).1["hello"]["watch_only"], false);
    eventually(|| {
        (devices(&hive)[0]["lastSeen"] != listed[0]["lastSeen"]).then_some(()).ok_or("not seen".into())
    });
    let drawn = hive.program(PROGRAM).args(["web", "pair"]).output().unwrap().stdout;
    assert!(String::from_utf8(drawn).unwrap().lines().filter(|line| line.starts_with("████")).count() > 15);
}

#[test]
fn revoking_closes_the_sockets_of_that_device_alone() {
    let hive = Hive::empty();
    hive.shell("sh");
    let mut web = behind_a_proxy(&hive);
    web.enter(&invitation(&hive, &["--name", "kept"]));
    let (mut kept, _) = web.connect(false);
    web.enter(&invitation(&hive, &["--name", "lost"]));
    let (mut calls, _) = web.connect(false);
    let attach = format!("/api/terminal?pane=sh&columns=80&rows=24&key={}", web.key);
    let mut terminal = web.get(&attach, &(web.own() + UPGRADE));
    assert!(terminal.take(2).is_some());

    let id = devices(&hive)[1]["id"].take();
    assert_eq!(hive.ok(&["web", "revoke", id.as_str().unwrap()])["data"], json!({"id": id}));
    assert_eq!(calls.try_call("pane.close", json!({"pane": "sh"})), None);
    std::io::copy(&mut terminal.rest, &mut std::io::sink()).expect("the terminal's socket is closed");
    assert_eq!(web.get("/", &web.own()).status, 401);
    assert!(kept.call("pane.read", json!({"pane": "sh"}))["result"].is_object());
    assert_eq!(hive.run(&["web", "revoke", "lost"]).json["code"], "not_found");
    hive.ok(&["web", "revoke", "kept"]);
    assert_eq!(devices(&hive), json!([]));
}

#[test]
fn a_device_that_only_watches_is_refused_all_but_reads() {
    let hive = Hive::empty();
    hive.shell("sh");
    let mut web = behind_a_proxy(&hive);
    web.enter(&invitation(&hive, &["--watch-only"]));
    let (mut socket, _) = web.connect(false);
    for contract in CONTRACTS.iter().filter(|contract| contract.access != Access::Read) {
        let answer = socket.call(contract.method, json!({"pane": "sh"}));
        assert_eq!(answer["error"]["code"], "forbidden", "{}", contract.method);
    }
    for method in ["history.list", "registry.offers", "registry.probe", "registry.review"] {
        assert_eq!(socket.call(method, json!({}))["error"]["code"], "forbidden", "{method}");
    }
    assert!(socket.call("registry.list", json!({}))["result"].is_object());
    assert!(socket.call("pane.read", json!({"pane": "sh"})).to_string().contains("ready>"));
    let attach = format!("/api/terminal?pane=sh&columns=20&rows=5&key={}", web.key);
    assert_eq!(web.get(&attach, &(web.own() + UPGRADE)).receive().unwrap()["error"]["code"], "forbidden");
    assert_eq!(web.upload(PNG).status, 403);
    hive.ok(&["server", "stop"]);
    assert_eq!(web.connect(true).1["error"]["stopped"], true);
}

#[test]
fn guesses_are_limited_and_a_strangers_lock_nobody_out() {
    let hive = Hive::empty();
    let mut web = behind_a_proxy(&hive);
    let (besieged, other) = (invitation(&hive, &[]), invitation(&hive, &[]));
    for wrong in [format!("{ORIGIN}/?pair=0123456789"), format!("{besieged}0")] {
        let statuses = Vec::from_iter((0..11).map(|_| web.visit(&wrong).status));
        assert_eq!(statuses, [[401; 10].as_slice(), &[429]].concat());
    }
    let refused = web.visit(&besieged);
    assert!(refused.status == 429 && refused.header("retry-after").parse::<u8>().unwrap() <= 61);
    assert_eq!(web.enter(&other).status, 303);
    assert_eq!(web.get("/", &web.own()).status, 200);
}

#[test]
fn the_approvals_log_names_the_device() {
    let hive = Hive::new();
    hive.agent("one");
    let mut web = behind_a_proxy(&hive);
    web.enter(&invitation(&hive, &["--name", "Ann's phone"]));
    hive.send("one", "run: true");
    let answer = json!({"id": hive.request()["id"], "decision": "allow", "device": "another"});
    web.connect(false).0.call("approval.answer", answer);
    let by = hive.call("approval.log", json!({}))["decisions"][0]["by"].take();
    let named = format!("device Ann's phone ({}) through process", devices(&hive)[0]["id"].as_str().unwrap());
    assert!(by.as_str().unwrap().starts_with(&named), "{by}");
}
