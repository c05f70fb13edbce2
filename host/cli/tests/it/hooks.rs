//! Hooks: how they are passed to an agent, whose are believed, and what they change.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Stdio;
use std::time::SystemTime;

use hive_catalog::Registry;
use hive_config::Paths;
use hive_protocol::methods::AgentHook;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually, in_workspace};

pub const HOOKED: &str = r#"{args: [--hook, "{hook}"]}"#;
/// That of "abc".
const DIGEST: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// The stand-in with this `integration` block, and without its terminal reports.
pub fn integrated(block: &str) -> Hive {
    let mut hive = Hive::empty();
    let plugin = in_workspace("plugins/acme");
    let manifest = fs::read_to_string(plugin.join("agent.yaml")).unwrap();
    hive.write("acme/agent.yaml", &format!("{manifest}\nintegration: {block}\n"));
    hive.write("acme/script.ts", "abc");
    fs::copy(plugin.join("provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    symlink(PROGRAM, hive.path("bin/acme")).unwrap();
    hive.set("ACME_REPORTS", 0);
    hive
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// Delivers a hook as if the pane's agent had started it at `at`.
fn fire(hive: &Hive, event: &str, payload: Value, at: u64) {
    let pane = serde_json::from_value(hive.tiles()[0]["tileId"].clone()).unwrap();
    let ancestry = vec![hive.explain("a")["pid"].as_u64().unwrap() as u32];
    let hook = AgentHook { pane, event: event.into(), payload: payload.to_string(), at, ancestry };
    hive.client().call(&hook).unwrap();
}

/// Hooks are taken in order, so all earlier ones have been weighed once this one has rebound the pane.
fn announce(hive: &Hive, session: &str) -> Value {
    fire(hive, "session", json!({ "session": session }), now());
    hive.explained("a", |explanation| explanation["session"].to_string().contains(session))
}

fn hook_says(explanation: &Value) -> &str {
    let evidence = explanation["evidence"].as_array().unwrap();
    evidence.iter().find(|it| it["source"] == "hook").map_or("", |it| it["says"].as_str().unwrap())
}

fn run_approved(hive: &Hive, command: &str) {
    hive.send("a", &format!("run: {command}"));
    hive.wait("a", "blocked");
    hive.keys("a", "Enter");
}

#[test]
fn an_agent_with_hooks_and_no_journal_has_a_chat_and_gives_replies() {
    let mut hive = Hive::empty();
    let manifest = fs::read_to_string(in_workspace("plugins/acme/agent.yaml")).unwrap();
    let manifest = manifest
        .replace("[binding, journal, history, hooks]", "[hooks]")
        .replace("resume: tile", "resume: none");
    hive.write("acme/agent.yaml", &format!("{manifest}\nintegration: {HOOKED}\n"));
    fs::copy(in_workspace("fixtures/guests/hooked/provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    symlink(PROGRAM, hive.path("bin/acme")).unwrap();
    hive.set("ACME_REPORTS", 0);
    hive.agent("a");
    for words in ["one", "two"] {
        hive.send("a", &format!("say: {words}"));
        assert_eq!(hive.read("a"), words);
    }
    let chat = hive.ok(&["ctl", "conversation", "a"]);
    let texts: Vec<_> = chat["items"].as_array().unwrap().iter().map(|item| &item["text"]).collect();
    assert_eq!(texts, ["say: one", "one", "say: two", "two"]);
    assert_eq!(hive.explain("a")["binding"], "known from a hook");
}

#[test]
fn a_turn_that_ends_with_no_hook_still_ends() {
    let hive = integrated(HOOKED);
    hive.agent("a");
    hive.send("a", "hang:");
    hive.explained("a", |explanation| hook_says(explanation).starts_with("working"));
    hive.keys("a", "Escape");
    hive.wait("a", "idle");
    assert_eq!(hive.explain("a")["outcome"], "interrupted");
}

#[test]
fn a_hook_reaches_the_daemon_of_a_named_session() {
    let mut hive = integrated(HOOKED);
    hive.set("HIVE_SESSION", "work");
    hive.agent("a");
    hive.send("a", "hang:");
    hive.explained("a", |explanation| hook_says(explanation).starts_with("working"));
    assert_eq!(hive.ok(&["--session", "default", "server", "status"])["running"], false);
}

#[test]
fn late_and_overtaken_hooks_leave_an_idle_agent_idle() {
    let hive = integrated("{}");
    hive.agent("a");
    let start = now();
    hive.send("a", "say: done");
    hive.read("a");
    let session = hive.explain("a")["session"].clone();
    let own = json!({ "session": session.get("id").unwrap_or(&session), "id": "1" });
    fire(&hive, "end", own.clone(), now());
    fire(&hive, "tool", own.clone(), start);
    fire(&hive, "prompt", own.clone(), start);
    fire(&hive, "reminder", own, now());
    fire(&hive, "end", json!({ "session": "child", "subagent": "child", "outcome": "failed" }), now());
    fire(&hive, "end", json!("no payload of this agent"), now());
    let explanation = announce(&hive, "next");
    assert!(hook_says(&explanation).starts_with("idle"), "{explanation:#}");
    assert_eq!((&explanation["status"], &explanation["outcome"]), (&json!("done"), &json!("finished")));
}

#[test]
fn the_newest_announced_session_outlives_the_daemon() {
    let hive = integrated("{}");
    hive.agent("a");
    let earlier = now() - 1;
    announce(&hive, "newest");
    fire(&hive, "session", json!({ "session": "child", "subagent": "child" }), now());
    fire(&hive, "end", json!({ "session": "overtaken" }), earlier);
    hive.explained("a", |explanation| !hook_says(explanation).is_empty());
    hive.kill_daemon();
    let explanation = hive.explained("a", |explanation| explanation["binding"] == "known from its hook");
    assert!(explanation["session"].to_string().contains("newest"), "{explanation:#}");
}

#[test]
fn hooks_of_an_inner_copy_or_of_a_stray_process_change_nothing() {
    let hive = integrated("{}");
    hive.agent("a");
    let session = hive.explained("a", |it| !it["session"].is_null())["session"].clone();
    let hook = r#"echo "{\"session\":\"$1\"}" | "$HIVE_BIN_PATH" hook "$2""#;
    hive.script("fire", hook);
    // A shell under the agent's name stands for a copy of it.
    fs::create_dir(hive.path("inner")).unwrap();
    symlink("/bin/sh", hive.path("inner/acme")).unwrap();
    hive.write("project/copy", "fire inner end; true");
    hive.write("project/stray", "until [ -e orphaned ]; do sleep 0.05; done; fire stray end; touch fired");
    let wait = "touch orphaned; until [ -e fired ]; do sleep 0.05; done";
    run_approved(&hive, &format!("../inner/acme copy; (sh stray &); {wait}"));
    assert_eq!(hive.read("a"), "The command succeeded.");
    assert_eq!(hive.explain("a")["session"], session);

    run_approved(&hive, "while sleep 0.1; do fire own session; done");
    let explanation = hive.explained("a", |explanation| explanation["session"].to_string().contains("own"));
    assert_eq!(hook_says(&explanation), "");
}

#[test]
fn a_payload_of_megabytes_arrives() {
    let hive = integrated("{}");
    hive.agent("a");
    hive.write(
        "project/big",
        &json!({ "output": "é\"line\n".repeat(300_000), "session": "big" }).to_string(),
    );
    run_approved(&hive, r#"while sleep 0.1; do "$HIVE_BIN_PATH" hook --old session < big; done"#);
    hive.explained("a", |explanation| explanation["session"].to_string().contains("big"));
}

#[test]
fn the_command_is_silent_and_succeeds_whatever_is_wrong() {
    let hive = Hive::empty();
    let _frozen = UnixListener::bind(hive.path("frozen")).unwrap();
    for socket in [None, Some("down"), Some("frozen")] {
        for args in [&["stop"][..], &["--gone", "stop", "--also=1"], &["--help"], &[]] {
            let mut command = hive.program(PROGRAM);
            if let Some(socket) = socket {
                command.env("HIVE_PANE_ID", "1").env("HIVE_SOCKET_PATH", hive.path(socket));
            }
            command
                .arg("hook")
                .args(args)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            let mut input = child.stdin.take();
            let _ = input.as_mut().unwrap().write_all(b"{}");
            // Without an event, its input is never closed either.
            input.take_if(|_| !args.is_empty());
            let output = child.wait_with_output().unwrap();
            assert!(
                output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
                "{output:?}"
            );
        }
    }
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn the_hook_runs_the_daemons_own_binary_wherever_it_lives() {
    let hive = integrated(HOOKED);
    hive.script("hive", "touch \"$HOME/wrong\"");
    let program = hive.write("My Tools/it's $here/keep", "").with_file_name("hive");
    if fs::hard_link(PROGRAM, &program).is_err() {
        assert!(hive.program("cp").arg(PROGRAM).arg(&program).status().unwrap().success());
    }
    hive.ok(&["server", "stop"]);
    let spawned = hive.program(&program).args(["ctl", "spawn", "--agent", "acme", "--name", "a"]).output();
    assert!(spawned.unwrap().status.success());
    hive.send("a", "say: hello");
    let explanation = hive.explained("a", |explanation| explanation["binding"] == "known from its hook");
    let argv = hive_os::process::facts(explanation["pid"].as_u64().unwrap() as u32).unwrap().argv;
    assert!(argv[2].contains("My Tools"), "{argv:?}");
    assert!(!hive.path("wrong").exists());
}

#[test]
fn files_are_pinned_and_a_users_variable_is_never_replaced() {
    let env = r#"{CONFIG: '{"load":["{folder}/script.ts"]}'}"#;
    let mut hive = integrated(&format!("{{shells: true, env: {env}, files: {{script.ts: {DIGEST}}}}}"));
    let config = |hive: &Hive, pane: &str| {
        let pid = eventually(|| hive.explain(pane)["pid"].as_u64().ok_or(String::new()));
        hive_os::process::environment(pid as u32)["CONFIG"].clone()
    };
    hive.set("CONFIG", r#"{"load": ["mine"]}"#);
    hive.shell("shell");
    let merged: Value = serde_json::from_str(&config(&hive, "shell")).unwrap();
    let script = Path::new(merged["load"][1].as_str().unwrap());
    assert_eq!((&merged["load"][0], fs::read_to_string(script).unwrap()), (&json!("mine"), "abc".into()));
    assert_eq!(script.parent().unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);

    hive.set("CONFIG", "mine.toml");
    hive.agent("a");
    assert_eq!(config(&hive, "a"), "mine.toml");
    assert!(hive.explain("a")["binding"].as_str().unwrap().contains("CONFIG is set already"));

    fs::write(Paths::under(&hive.path("hive")).agents().join("acme/script.ts"), "changed").unwrap();
    let refusal = hive.run(&["ctl", "spawn", "--agent", "acme"]).json;
    assert!(refusal["message"].as_str().unwrap().contains("script.ts has the SHA-256"), "{refusal}");
}

#[test]
fn every_built_in_integration_matches_its_pins() {
    let hive = Hive::empty();
    let registry = Registry::load(&Paths::under(&hive.path("hive")), None);
    let agents: Vec<_> = registry.entries().iter().filter(|it| it.agent.integration.is_some()).collect();
    assert!(!agents.is_empty());
    for entry in agents {
        hive.script(&entry.agent.bin, "exit 0");
        hive.ok(&["ctl", "spawn", "--agent", entry.id()]);
    }
}

#[test]
fn a_hook_runs_the_users_own_command_from_the_first_file_that_has_one() {
    let hive = Hive::empty();
    hive.write("project/broken.json", "{");
    hive.write("project/silent.json", "{}");
    hive.write("project/near.json", r#"{"line": {"command": "tr a-z A-Z; exit 3"}}"#);
    hive.write("project/far.json", r#"{"line": {"command": "echo far"}}"#);
    let run = |files: &str| {
        let script = format!("printf input | '{PROGRAM}' hook Line --then /line/command {files}");
        let output = hive.program("sh").args(["-c", &script]).output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), output.status.code())
    };
    assert_eq!(run("missing.json broken.json silent.json near.json far.json"), ("INPUT".into(), Some(3)));
    assert_eq!(run("missing.json silent.json"), (String::new(), Some(0)));
}
