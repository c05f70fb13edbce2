//! What holds for every way to start an agent: its restrictions stay, it is limited, and it starts once.

use std::fs;

use hive_os::process;
use serde_json::json;

use crate::restore::reboot;
use crate::support::{Hive, PROGRAM, in_workspace};

/// The stand-in with an option that restricts it, and with ACP as a command that takes no flags.
fn with_modes() -> Hive {
    let hive = Hive::empty();
    std::os::unix::fs::symlink(PROGRAM, hive.path("bin/acme")).unwrap();
    let manifest = fs::read_to_string(in_workspace("plugins/acme/agent.yaml")).unwrap();
    let option = "options:\n  - {id: mode, label: Mode, flag: --hook}\n";
    hive.write(
        "acme/agent.yaml",
        &manifest.replace("options:\n", option).replace("[--acp]", "[serve, --acp]"),
    );
    fs::copy(in_workspace("plugins/acme/provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    hive
}

fn command_line(hive: &Hive, pane: &str) -> String {
    hive.wait(pane, "idle");
    process::facts(hive.explain(pane)["pid"].as_u64().unwrap() as u32).unwrap().argv.join(" ")
}

#[test]
fn a_restriction_that_acp_cannot_take_refuses_the_start_and_the_move() {
    let hive = with_modes();
    let spawn = ["ctl", "spawn", "--agent", "acme", "--name", "a"];
    for restriction in [&["--mode", "true"][..], &["--", "--unheard-of"]] {
        let refusal = hive.refused(&[&spawn[..], &["--acp"], restriction].concat(), "UNSUPPORTED");
        assert!(refusal.contains("would run without --"), "{refusal}");
    }
    hive.ok(&[&spawn[..], &["--mode", "true"]].concat());
    let before = command_line(&hive, "a");
    assert!(hive.refused(&["ctl", "switch", "a", "acp"], "UNSUPPORTED").contains("--hook"));
    assert_eq!(command_line(&hive, "a"), before);
}

#[test]
fn a_stored_option_holds_for_a_resumed_session() {
    let hive = with_modes();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "a", "--prompt", "say: hi"]);
    hive.read("a");
    let session = hive.explain("a")["session"].as_str().unwrap().to_owned();
    hive.ok(&["ctl", "close", "a"]);
    hive.write("hive/config/settings.toml", "version = 1\n[options.acme]\nmode = \"true\"\n");
    for verb in ["resume", "fork"] {
        hive.ok(&["history", verb, "acme", &session, "--name", verb]);
        assert!(command_line(&hive, verb).contains("--hook true"));
    }
}

#[test]
fn a_flag_that_cannot_be_repeated_stops_a_restore_until_it_is_brought() {
    let hive = Hive::new();
    hive.ok(&[
        "ctl", "spawn", "--agent", "acme", "--name", "a", "--prompt", "say: hi", "--", "--hook", "true",
    ]);
    hive.read("a");
    reboot(&hive, &[]);
    assert!(hive.explain("a")["note"].as_str().unwrap().contains("it ran with --hook"));
    hive.refused(&["ctl", "restart", "a"], "CONFLICT");
    hive.ok(&["ctl", "restart", "a", "--", "--hook", "true"]);
    assert!(command_line(&hive, "a").ends_with("--hook true"));
}

#[test]
fn an_agent_meets_one_limit_whichever_method_it_starts_panes_with() {
    let hive = Hive::new();
    hive.shell("free");
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "old", "--prompt", "say: hi"]);
    hive.read("old");
    let session = hive.explain("old")["session"].clone();
    hive.ok(&["ctl", "close", "old"]);
    hive.agent("a");
    let cwd = hive.path("project");
    let create = json!({"cwd": cwd, "command": ["true"], "placement": {"kind": "workspace"}, "focus": false});
    let calls = [
        ("agent.fork", json!({"target": "a"})),
        ("agent.resume", json!({"session_id": session})),
        ("agent.start", json!({"name": "b", "kind": "acme", "anchor": "a"})),
        ("agent.start", json!({"name": "c", "kind": "acme", "pane": "free"})),
        ("agent.spawn", json!({"agent": "acme", "origin": {"cwd": cwd}})),
        ("terminal.backend.create", create),
        ("pane.split", json!({})),
        ("tab.new", json!({})),
    ];
    let call = |(method, params): &(&str, _)| {
        let request = json!({"id": "1", "method": method, "params": params});
        format!("echo '{request}' | '{PROGRAM}' uhp proxy 2>&1")
    };
    let use_up = format!(
        "for n in $(seq 16); do {} >/dev/null; done",
        call(&("pane.launch", json!({"argv": ["true"], "origin": {"cwd": cwd}})))
    );
    // Without its pane's variables, it is known by its parents.
    hive.script(
        "runaway",
        &format!("unset HIVE_PANE_ID\n{use_up}\n{}", calls.each_ref().map(call).join("\n")),
    );
    hive.send("a", "run: runaway > said; true");
    hive.ok(&["ctl", "approve", hive.request()["id"].as_str().unwrap(), "allow"]);
    hive.read("a");
    let said = fs::read_to_string(hive.path("project/said")).unwrap();
    assert_eq!(said.matches("may start 16 panes a minute").count(), calls.len(), "{said}");
}

#[test]
fn a_spawn_that_is_repeated_after_a_crash_starts_one_agent() {
    let hive = Hive::new();
    let env: serde_json::Map<_, _> =
        hive.env.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let origin = json!({"cwd": hive.path("project"), "env": env});
    let request = json!({"agent": "acme", "name": "a", "prompt": "say: once", "idempotency_key": "k", "origin": origin});
    let first = hive.call("agent.spawn", request.clone());
    hive.kill_daemon();
    let second = hive.call("agent.spawn", request);
    assert_eq!([&second["pane"], &second["prompt_id"]], [&first["pane"], &first["prompt_id"]]);
    assert_eq!(hive.read("a"), "once");

    // The agent's start is what kills the daemon, so that dies during the spawn.
    fs::create_dir(hive.path("real")).unwrap();
    std::os::unix::fs::symlink(PROGRAM, hive.path("real/acme")).unwrap();
    hive.script(
        "acme",
        &format!("echo started >> starts; kill -9 {}; exec ~/real/acme \"$@\"", hive.daemon_pid()),
    );
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "b", "--prompt", "say: twice?"]);
    assert_eq!(hive.read("b"), "twice?");
    assert_eq!(fs::read_to_string(hive.path("project/starts")).unwrap(), "started\n");
    assert_eq!((hive.tiles().len(), hive.prompts().len()), (2, 2));
}
