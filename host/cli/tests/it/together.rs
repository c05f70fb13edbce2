//! Agents as callers: replies to a parent, connections, limits, frames and streams.

use std::io::{BufRead, BufReader};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Answer, Hive, PROGRAM, eventually, finish, signal};

/// Runs a command with the variables that it would have inside `pane`.
pub fn inside(hive: &Hive, pane: &str, args: &[&str]) -> Answer {
    let mut command = hive.program(PROGRAM);
    command.env("HIVE_PANE_ID", id_of(hive, pane)).env("HIVE_SOCKET_PATH", hive.socket());
    finish(command.arg("--json").args(args).stdout(std::process::Stdio::piped()).spawn().unwrap())
}

pub fn id_of(hive: &Hive, pane: &str) -> String {
    hive.explain(pane)["tileId"].as_str().unwrap().to_owned()
}

#[track_caller]
fn spawn_from(hive: &Hive, parent: &str, name: &str, flags: &[&str]) {
    let answer =
        inside(hive, parent, &[&["ctl", "spawn", "--agent", "acme", "--name", name], flags].concat());
    assert_eq!(answer.code, 0, "{answer:?}");
}

fn relayed(hive: &Hive) -> Vec<String> {
    hive.prompts().into_iter().filter(|prompt| prompt.starts_with("[hive]")).collect()
}

#[track_caller]
fn await_relayed(hive: &Hive, expected: &[&str]) {
    eventually(|| if relayed(hive) == expected { Ok(()) } else { Err(format!("{:?}", relayed(hive))) });
}

/// Keeps an agent busy until it is set free.
fn occupy(hive: &Hive, pane: &str) {
    hive.send(pane, "hang:");
    hive.wait(pane, "working");
}

/// The interruption holds its queue, which no reply jumps.
fn set_free(hive: &Hive, pane: &str) {
    hive.keys(pane, "Escape");
    hive.explained(pane, |it| it["status"] != "working");
    hive.ok(&["ctl", "queue", "resume", pane]);
}

#[test]
fn each_reply_reaches_the_parent_once_across_crashes() {
    let hive = Hive::new();
    hive.agent("boss");
    occupy(&hive, "boss");
    spawn_from(&hive, "boss", "kid", &["--prompt", "say: /one"]);
    hive.explained("boss", |it| it["queued"] == 1);
    hive.kill_daemon();
    hive.send("kid", "slow: two");
    hive.kill_daemon();
    hive.explained("boss", |it| it["queued"] == 2);
    hive.kill_daemon();
    set_free(&hive, "boss");
    hive.send("kid", "/clear");
    hive.send("kid", "say: three");
    let replies = ["/one", "two", "three"].map(|text| format!("[hive] Reply from pane 2 \"kid\":\n{text}"));
    await_relayed(&hive, &replies.each_ref().map(String::as_str));
}

#[test]
fn a_reply_that_the_parent_has_read_or_declined_is_not_sent() {
    let hive = Hive::new();
    hive.agent("boss");
    spawn_from(&hive, "boss", "quiet", &["--no-report", "--prompt", "say: declined"]);
    assert_eq!(hive.read("quiet"), "declined");
    occupy(&hive, "boss");
    spawn_from(&hive, "boss", "kid", &["--prompt", "say: read late"]);
    hive.explained("boss", |it| it["queued"] == 1);
    assert_eq!(inside(&hive, "boss", &["ctl", "read", "kid"]).json["text"], "read late");
    assert_eq!(hive.explain("boss")["queued"], 0);
    set_free(&hive, "boss");
    hive.send("kid", "say: read by a person");
    assert_eq!(hive.read("kid"), "read by a person");
    await_relayed(&hive, &["[hive] Reply from pane 3 \"kid\":\nread by a person"]);
}

#[test]
fn a_report_replaces_the_reply_of_its_turn_and_a_failure_is_reported() {
    let hive = Hive::new();
    hive.agent("boss");
    spawn_from(&hive, "boss", "kid", &["--prompt", &format!("run: '{PROGRAM}' ctl report halfway")]);
    hive.wait("kid", "blocked");
    hive.keys("kid", "Enter");
    hive.read("kid");
    hive.send("kid", "fail:");
    let told = eventually(|| Some(relayed(&hive)).filter(|told| told.len() > 1).ok_or("too few".into()));
    assert_eq!(told[0], "[hive] Report from pane 2 \"kid\":\nhalfway");
    assert!(told[1].starts_with("[hive] The turn of pane 2 \"kid\" failed:\n"), "{told:?}");

    assert_eq!(hive.ok(&["ctl", "report", "x", "--tile", "kid"]), json!({"delivered": true, "parent": "1"}));
    assert_eq!(hive.run(&["ctl", "report", "x", "--tile", "boss"]).code, 5);
    hive.refused(&["ctl", "report", "x"], "TILE_NOT_FOUND");
    hive.refused(&["ctl", "report", " ", "--tile", "kid"], "BAD_REQUEST");
}

#[test]
fn a_parent_hears_that_its_child_crashed_in_a_turn() {
    let hive = Hive::new();
    hive.agent("boss");
    spawn_from(&hive, "boss", "kid", &["--prompt", "say: up"]);
    hive.read("kid");
    occupy(&hive, "kid");
    eventually(|| {
        let page = hive.call("conversation.read", json!({"pane": "kid"})).to_string();
        if page.contains("hang:") { Ok(()) } else { Err(page) }
    });
    signal(hive.explain("kid")["pid"].as_u64().unwrap(), Signal::KILL);
    let told = eventually(|| Some(relayed(&hive)).filter(|told| told.len() > 1).ok_or("too few".into()));
    assert!(told[1].starts_with("[hive] No reply will come from pane 2 \"kid\":\n"), "{told:?}");
}

#[test]
fn each_reply_of_an_acp_tab_reaches_the_parent_once_across_a_restart_and_a_switch() {
    let hive = Hive::new();
    hive.agent("boss");
    let replies = ["one", "two", "three"].map(|text| format!("[hive] Reply from pane 2 \"kid\":\n{text}"));
    let replies = replies.each_ref().map(String::as_str);
    spawn_from(&hive, "boss", "kid", &["--acp", "--prompt", "say: one"]);
    await_relayed(&hive, &replies[..1]);
    hive.keys("kid", "C-d");
    eventually(|| {
        let answer = hive.run(&["ctl", "restart", "kid"]);
        if answer.code == 0 { Ok(()) } else { Err(format!("{answer:?}")) }
    });
    hive.send("kid", "say: two");
    await_relayed(&hive, &replies[..2]);
    hive.ok(&["ctl", "switch", "kid", "terminal"]);
    hive.send("kid", "say: three");
    await_relayed(&hive, &replies);
}

#[test]
fn nothing_is_typed_into_a_parent_that_is_a_shell() {
    let hive = Hive::new();
    hive.shell("sh");
    spawn_from(&hive, "sh", "kid", &["--prompt", "say: words"]);
    hive.read("kid");
    hive.refused(&["ctl", "report", "words", "--tile", "kid"], "AGENT_NOT_RUNNING");
    assert!(hive.ok(&["ctl", "connect", "kid", "sh"])["note"].is_string());
    hive.send("kid", "say: words");
    hive.read("kid");
    hive.send("sh", "echo the$((1))end");
    assert!(!hive.see("sh", "the1end").contains("words"));
}

#[test]
fn a_connection_passes_on_new_replies_until_it_ends_and_refuses_a_cycle() {
    let hive = Hive::new();
    ["a", "b", "c"].into_iter().for_each(|name| hive.agent(name));
    hive.send("a", "say: earlier");
    hive.read("a");
    assert_eq!(hive.ok(&["ctl", "connect", "a", "b"]), json!({"ok": true}));
    hive.ok(&["ctl", "connect", "a", "b"]);
    hive.ok(&["ctl", "connect", "b", "c"]);
    hive.kill_daemon();
    assert!(hive.refused(&["ctl", "connect", "c", "a"], "BAD_REQUEST").contains("cycle"));
    hive.refused(&["ctl", "connect", "a", "a"], "BAD_REQUEST");
    hive.refused(&["ctl", "connect", "a", "nobody"], "TILE_NOT_FOUND");

    hive.send("a", "say: say: say: passed twice");
    hive.see("c", "passed twice");
    assert_eq!(hive.read("c"), "passed twice");
    hive.ok(&["ctl", "disconnect", "a"]);
    hive.send("a", "say: kept");
    hive.read("a");
    hive.send("b", "say: say: last");
    hive.see("c", "last");
    assert_eq!(hive.read("c"), "last");
    assert_eq!(relayed(&hive).len(), 3, "{:?}", relayed(&hive));

    hive.ok(&["ctl", "connect", "c", "a"]);
    hive.ok(&["ctl", "close", "c"]);
    hive.ok(&["ctl", "connect", "a", "b"]);
}

#[test]
fn agents_go_three_levels_deep_whatever_closes_above_them() {
    let hive = Hive::new();
    hive.agent("top");
    spawn_from(&hive, "top", "one", &[]);
    assert_eq!(inside(&hive, "one", &["ctl", "run", "--name", "two"]).code, 0);
    spawn_from(&hive, "two", "three", &[]);
    hive.ok(&["ctl", "close", "two"]);
    hive.kill_daemon();
    for args in [&["ctl", "spawn", "--agent", "acme"][..], &["ctl", "run"]] {
        let answer = inside(&hive, "three", args);
        assert_eq!((answer.code, &answer.json["code"]), (7, &json!("DEPTH_EXCEEDED")), "{answer:?}");
    }
}

#[test]
fn an_agent_is_held_to_a_rate_and_a_script_in_a_shell_is_not() {
    let hive = Hive::new();
    hive.agent("agent");
    hive.shell("sh");
    let start_many = |parent: &str| {
        let (client, origin) = (hive.client(), json!({"cwd": "/", "parent": parent}));
        let start =
            || client.request::<Value>("pane.launch", &json!({"argv": ["/usr/bin/true"], "origin": origin}));
        (0..40).take_while(|_| start().is_ok()).count()
    };
    assert_eq!(start_many("2"), 40);
    assert_eq!(start_many("1"), 16);
    let answer = inside(&hive, "agent", &["ctl", "spawn", "--agent", "acme"]);
    assert_eq!((answer.code, &answer.json["code"]), (7, &json!("RATE_LIMITED")), "{answer:?}");
}

#[test]
fn frames_are_listed_spawned_into_and_focused() {
    let hive = Hive::new();
    let other = hive.write("the-api/file", "").parent().unwrap().to_owned();
    hive.shell("sh");
    hive.ok(&["ctl", "run", "--cwd", other.to_str().unwrap()]);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "in", "--frame", "API"]);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--frame", "the-api", "--cwd", "."]);
    hive.refused(&["ctl", "spawn", "--agent", "acme", "--frame", "none-such"], "NOT_FOUND");
    let frames = hive.ok(&["ctl", "frames"])["frames"].clone();
    let counts: Vec<_> =
        frames.as_array().unwrap().iter().map(|it| json!([it["title"], it["tiles"]])).collect();
    assert_eq!(counts, [json!(["project", 1]), json!(["the-api", 3])]);
    assert_eq!(hive.tiles().iter().find(|it| it["name"] == "in").unwrap()["cwd"], json!(other));

    assert_eq!(hive.ok(&["ctl", "focus", "in"]), json!({"ok": true}));
    assert_eq!(hive.call("pane.current", json!({}))["pane"], "3");
    hive.refused(&["ctl", "focus", "nobody"], "TILE_NOT_FOUND");
}

#[test]
fn a_stream_is_plain_text_that_resumes_at_an_offset_and_ends_with_its_pane() {
    let hive = Hive::empty();
    let script = r"printf '\033[31mred\033[0m\n'; stty -echo; read x; seq 3000; read x; echo bye";
    hive.ok(&["ctl", "run", "--name", "job", "--", "sh", "-c", script]);
    hive.see("job", "red");
    let snapshot = hive.text(&["--json", "ctl", "stream", "job", "--snapshot"]);
    let lines: Vec<Value> = snapshot.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let chunk = json!({"seq": 1, "chunk": "red", "offset": 3, "replay": true});
    assert_eq!(lines, [chunk, json!({"end": true, "offset": 3})]);
    assert_eq!(hive.ok(&["ctl", "stream", "job", "--timeout", "0"]), lines[1]);
    hive.refused(&["ctl", "stream", "job", "--since", "4"], "BAD_REQUEST");

    hive.keys("job", "Enter");
    hive.see("job", "3000");
    assert_eq!(hive.text(&["ctl", "stream", "job", "--lines", "2", "--snapshot"]), "2999\n3000\n");
    let mut stream = hive.start(&["ctl", "stream", "job", "--since", "3"]);
    let lines = BufReader::new(stream.stdout.take().unwrap()).lines();
    let mut lines = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let replay = lines.next().unwrap();
    let words = |line: &Value| line["chunk"].as_str().unwrap().trim().to_owned();
    assert_eq!(words(&replay), (1..=3000).map(|n| n.to_string()).collect::<Vec<_>>().join("\n"));
    hive.keys("job", "Enter");
    let rest: Vec<Value> = lines.collect();
    assert_eq!(
        (words(&rest[0]), &rest[0]["replay"], &rest[1]["end"]),
        ("bye".into(), &json!(false), &json!(true))
    );
    assert!(stream.wait().unwrap().success());
}
