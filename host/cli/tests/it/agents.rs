//! `hive agents`, and what a running daemon makes of its changes.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, UserTerminal, in_workspace, wait_until_gone};

const INSTALLED: &str = "hive/config/agents/wren/agent.yaml";
const ECHO: &str = "echo \"up [$*] $ACCOUNT\"; while read line; do :; done";

/// An agent that is in `state` while its screen says `up`.
fn manifest(id: &str, state: &str) -> String {
    format!(
        "manifestVersion: 1
id: {id}
label: Wren
bin: {id}
enabled: true
caps: {{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: true}}
options:
  - {{id: model, label: Model, flag: --model, list: {{args: [models]}}}}
  - {{id: mode, label: Mode, flag: --mode, unattended: yolo}}
detect:
  default: idle
  rules:
    - {{when: {{contains: up}}, then: {state}}}
"
    )
}

fn with_wren() -> Hive {
    let hive = Hive::empty();
    hive.script("wren", ECHO);
    hive.write("project/source/agent.yaml", &manifest("wren", "idle"));
    assert_eq!(agents(&hive, "install source")["rescanned"], false);
    hive
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[track_caller]
fn agents(hive: &Hive, line: &str) -> Value {
    hive.ok(&words(&format!("agents {line}")))["data"].clone()
}

#[track_caller]
fn error(hive: &Hive, line: &str, code: &str) -> String {
    let answer = hive.run(&words(&format!("agents {line}")));
    assert_eq!((answer.code, answer.json["code"].as_str()), (1, Some(code)), "{}", answer.json);
    answer.json["error"].as_str().unwrap().to_owned()
}

fn rows(hive: &Hive, id: &str) -> Vec<Value> {
    agents(hive, "list").as_array().unwrap().iter().filter(|row| row["id"] == id).cloned().collect()
}

/// Spawns, and waits for the agent to print `expected`.
#[track_caller]
fn spawn(hive: &Hive, flags: &str, expected: &str) -> String {
    let pane = hive.ok(&words(format!("ctl spawn {flags}").trim()))["tileId"].as_str().unwrap().to_owned();
    hive.see(&pane, expected);
    pane
}

#[test]
fn a_running_pane_follows_hand_edits_and_outlives_broken_ones() {
    let hive = with_wren();
    let pane = spawn(&hive, "--agent wren", "up []");
    let pid = hive.explained(&pane, |it| it["status"] == "idle")["pid"].clone();
    hive.write(INSTALLED, &manifest("wren", "blocked"));
    hive.wait(&pane, "blocked");

    hive.write(INSTALLED, &manifest("wren", "blokked"));
    hive.kill_daemon();
    let listed = rows(&hive, "wren");
    assert_eq!((&listed[0]["lastGood"], &listed[1]["line"]), (&json!(true), &json!(13)), "{listed:?}");
    assert_eq!(hive.explained(&pane, |it| it["status"] == "blocked")["pid"], pid);

    hive.write(INSTALLED, &manifest("wren", "working"));
    hive.wait(&pane, "working");
    assert_eq!(agents(&hive, "remove wren")["rescanned"], true);
    assert!(rows(&hive, "wren").is_empty());
    hive.write(INSTALLED, "broken: [");
    assert_eq!(rows(&hive, "wren").len(), 1, "a removed agent does not come back");
}

#[test]
fn a_new_detection_file_names_a_running_program_but_gives_a_shell_no_status() {
    let hive = Hive::empty();
    hive.script("finch", ECHO);
    hive.ok(&words("ctl run --name shell --size 80x10"));
    hive.see("shell", "ready>");
    hive.ok(&words("ctl run --name bird --size 80x10 finch"));
    hive.see("bird", "up");
    hive.write("hive/config/manifests/all.toml", "[[rule]]\nstate = 'blocked'\nany = ['up', 'ready']\n");
    let real = hive.write("dotfiles/finch.toml", "agent = 'finch'\n[identity]\n");
    symlink(real, hive.path("hive/config/manifests/finch.toml")).unwrap();
    hive.explained("bird", |it| it["status"] == "blocked");
    assert_eq!(hive.explain("shell")["status"], Value::Null);

    let rule = "[[rule]]\nstate = 'working'\npriority = 900\nany = ['up']\n";
    hive.write("dotfiles/finch.toml", &format!("agent = 'finch'\n[identity]\n{rule}"));
    hive.wait("bird", "working");
    agents(&hive, "remove finch");
    assert_eq!(hive.explain("bird")["agent"], Value::Null);
}

#[test]
fn a_running_agent_gains_a_provider_that_is_installed_later() {
    let hive = Hive::new();
    hive.agent("one");
    agents(&hive, "remove acme");
    hive.write("hive/config/agents/acme/agent.yaml", &manifest("acme", "idle"));
    hive.explained("one", |it| it["binding"].as_str().is_some_and(|it| it.contains("no provider")));
    fs::remove_file(hive.path("bin/acme")).unwrap();
    hive.install_stand_in();
    hive.explained("one", |it| it["session"].is_string());

    hive.write("hive/config/agents/acme/agent.yaml", "broken: [");
    assert!(agents(&hive, "show acme")["provider"]["grants"]["roots"][0].is_object());
}

#[test]
fn a_repository_agent_stays_in_its_repository_and_is_never_probed() {
    let hive = Hive::empty();
    hive.script("lark", &format!("touch \"$HOME/ran\"; {ECHO}"));
    hive.write("project/.hivemind/agents/lark/agent.yaml", &manifest("lark", "idle"));
    assert_eq!(agents(&hive, "show lark")["source"], "repo");
    hive.refused(&words("ctl spawn"), "UNSUPPORTED");
    hive.refused(&words("ctl spawn --agent lark --cwd .."), "BAD_REQUEST");
    assert!(!hive.path("ran").exists());

    let pane = spawn(&hive, "--agent lark", "up []");
    hive.ok(&words("ctl run --name outside --cwd .. lark"));
    hive.see("outside", "up");
    hive.write("project/.hivemind/agents/lark/agent.yaml", &manifest("lark", "blocked"));
    hive.wait(&pane, "blocked");
    assert_eq!(hive.explain("outside")["agent"], Value::Null);
}

#[test]
fn choices_come_from_flags_then_the_profile_then_the_settings() {
    let hive = with_wren();
    spawn(&hive, "", "up []");
    agents(&hive, "set wren model=small mode=ask");
    spawn(&hive, "--unattended", "up [--model small --mode yolo]");
    hive.script("wrapper", "shift; exec wren \"$@\" wrapped");
    agents(
        &hive,
        "profile add work --agent wren --command wrapper --command -x --env ACCOUNT=two --model big -- -v",
    );
    spawn(&hive, "--profile work --option mode=plan", "up [--model big --mode plan -v wrapped] two");
    assert_eq!(agents(&hive, "profile list")[0]["env"], json!(["ACCOUNT"]));
    error(&hive, "profile add work --agent wren", "bad_request");

    assert!(hive.refused(&words("ctl spawn --model=--evil"), "BAD_REQUEST").contains("dash"));
    assert!(hive.refused(&words("ctl spawn --option speed=1"), "BAD_REQUEST").contains("model, mode"));
    error(&hive, "set wren speed=1", "bad_request");
    agents(&hive, "profile remove work");
    hive.refused(&words("ctl spawn --profile work"), "BAD_REQUEST");
    assert_eq!(agents(&hive, "set wren model=")["options"], json!({"mode": "ask"}));

    agents(&hive, "default wren");
    agents(&hive, "disable wren");
    assert_eq!(agents(&hive, "list --found"), json!([]));
    hive.write("hive/config/settings.toml", "disabled = [");
    assert!(hive.refused(&words("ctl spawn"), "BAD_REQUEST").contains("switched off"));
    assert_eq!(agents(&hive, "show wren")["disabled"], true);
    error(&hive, "enable wren", "settings_failed");
}

#[test]
fn option_values_are_probed_once_for_each_version_of_the_program() {
    let hive = with_wren();
    let program = |version: &str, modes: &str| {
        let answers = format!(
            "--version) echo '{version}';; --help) echo '  --mode  how ({modes})' >&2;; models) echo big;;"
        );
        hive.script("wren", &format!("echo \"$1 $TERM\" >> \"$HOME/calls\"; case $1 in {answers} esac"));
    };
    let values = |index: usize| agents(&hive, "show wren")["options"][index]["values"].clone();
    let calls = || fs::read_to_string(hive.path("calls")).unwrap();
    program("wren 1.2", "ask, yolo");
    assert_eq!((values(0), values(1)), (json!(["big"]), json!(["ask", "yolo"])));
    assert_eq!(calls(), "--version dumb\nmodels dumb\n--help dumb\n");
    program("wren 1.30", "a, b");
    assert_eq!(values(1), json!(["a", "b"]));
    program("Welcome", "a, b");
    assert_eq!(values(1), json!([]));
    assert!(calls().ends_with("--version dumb\n"));

    hive.script("wren", "yes");
    assert!(agents(&hive, "show wren")["probeError"].as_str().unwrap().contains("more than"));
    hive.script("wren", "sleep 600 & echo $! > \"$HOME/child\"; wait");
    assert!(agents(&hive, "show wren")["probeError"].as_str().unwrap().contains("took more than 5 s"));
    wait_until_gone(fs::read_to_string(hive.path("child")).unwrap().trim().parse().unwrap());
}

#[test]
fn validate_and_install_show_every_problem_with_its_line() {
    let hive = Hive::empty();
    hive.write("project/bad/Agent.yml", &manifest("wren", "blokked").replace("bin: wren", "bin: /bin/sh"));
    for (line, code) in [("validate bad", "invalid_manifest"), ("install bad", "install_failed")] {
        let said = error(&hive, line, code);
        assert!(said.contains("bin: /bin/sh") && said.contains("then: blokked"), "{said}");
    }
    hive.write("project/wren.toml", "\u{feff}agent = 'Wren'\r\n[[rule]]\r\nstate = 'idle'\r\n");
    let checked = agents(&hive, "validate wren.toml");
    assert_eq!((&checked["id"], checked["warnings"].as_array().unwrap().len()), (&json!("wren"), 1));
    assert!(serde_json::from_str::<Value>(&hive.text(&["agents", "schema"])).unwrap()["$schema"].is_string());

    hive.write("project/mine/agent.yaml", &manifest("claude", "idle"));
    error(&hive, "install mine", "install_refused");
    agents(&hive, "install mine --yes");
    let shadowed: Vec<Value> = rows(&hive, "claude").iter().map(|row| row["shadowed"].clone()).collect();
    assert_eq!(shadowed, [false, true]);
}

#[test]
fn trust_is_asked_for_on_a_terminal() {
    let hive = Hive::empty();
    let plugin = in_workspace("plugins/acme");
    for (answer, code) in [("\r", 1), ("y\r", 0)] {
        assert!(rows(&hive, "acme").is_empty());
        let mut terminal =
            UserTerminal::run(&hive, &["agents", "install", "--trust", plugin.to_str().unwrap()]);
        assert!(terminal.see("Install it?").contains("may read"));
        terminal.press(answer);
        assert_eq!(terminal.exit_code(), code);
    }
    assert_eq!(rows(&hive, "acme")[0]["unsigned"], true);
}

#[test]
fn import_reports_each_file_and_overwrites_only_when_told() {
    let hive = with_wren();
    hive.write(".config/hivemind/agents/bad/agent.yaml", "id: [");
    hive.write(".config/hivemind/agents/lark/agent.yaml", &manifest("lark", "idle"));
    hive.write(".config/hivemind/agents/wren/agent.yaml", &manifest("wren", "blocked"));
    hive.write(".config/hivemind/settings.json", r#"{"agents": {"disabled": ["lark"]}}"#);
    hive.write(".luvus/manifests/managed/finch.toml", "agent = 'finch'\n[identity]\n");
    let results = |line: &str| -> Vec<Value> {
        agents(&hive, line)["files"].as_array().unwrap().iter().map(|file| file["result"].clone()).collect()
    };
    assert_eq!(results("import"), ["failed", "imported", "skipped", "imported", "imported"]);
    assert_eq!(fs::read_to_string(hive.path(INSTALLED)).unwrap(), manifest("wren", "idle"));
    assert_eq!((&rows(&hive, "lark")[0]["disabled"], rows(&hive, "finch").len()), (&json!(true), 1));
    assert_eq!(results("import --replace"), ["failed", "unchanged", "imported", "unchanged", "unchanged"]);
}

#[cfg(target_os = "linux")]
#[test]
fn watching_wakes_nothing_while_nothing_changes() {
    let hive = with_wren();
    hive.ok(&["ctl", "list"]);
    agents(&hive, "disable wren");
    let threads = format!("/proc/{}/task", hive.daemon_pid());
    let switches = || -> Vec<String> {
        let statuses = fs::read_dir(&threads)
            .unwrap()
            .flat_map(|it| fs::read_to_string(it.unwrap().path().join("status")));
        statuses
            .collect::<String>()
            .lines()
            .filter(|line| line.contains("ctxt_switches"))
            .map(String::from)
            .collect()
    };
    crate::support::eventually(|| {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_secs(2));
        if switches() == before { Ok(()) } else { Err("the daemon keeps waking".into()) }
    });
}

/// What a person sees on standard error.
fn remarks(hive: &Hive, line: &str) -> String {
    String::from_utf8(hive.program(PROGRAM).args(words(line)).output().unwrap().stderr).unwrap()
}

#[test]
fn an_install_says_what_it_replaced_and_keeps_it() {
    let hive = Hive::new();
    hive.write("hive/config/agents/acme/notes.md", "mine");
    agents(&hive, "new acme");
    let kept = hive.path("hive/config/agents/.replaced/acme").display().to_string();
    let said = remarks(&hive, "agents install ./acme");
    assert!(
        said.contains("replaced the earlier acme (a folder that you trusted") && said.contains(&kept),
        "{said}"
    );
    assert_eq!(agents(&hive, "install ./acme")["kept"], Value::Null, "a repeat leaves the kept copy alone");

    let back = hive.ok(&["agents", "install", "--trust", &kept])["data"].clone();
    assert_eq!((&back["replaced"], &back["kept"]), (&json!("a manifest that you installed"), &json!(kept)));
    assert_eq!(rows(&hive, "acme")[0]["unsigned"], true);
    assert_eq!(fs::read_to_string(hive.path("hive/config/agents/acme/notes.md")).unwrap(), "mine");
}

#[test]
fn a_replaced_detection_file_is_kept() {
    let hive = Hive::empty();
    let (first, second) = ("agent = 'finch'\n[identity]\n", "agent = 'lark'\n[identity]\n");
    hive.write("project/bird.toml", first);
    assert_eq!(agents(&hive, "install bird.toml")["replaced"], Value::Null);
    hive.write("project/bird.toml", second);
    let installed = agents(&hive, "install bird.toml");
    assert_eq!(fs::read_to_string(installed["kept"].as_str().unwrap()).unwrap(), first);
}

#[test]
fn finding_no_agent_is_said_beside_the_empty_list() {
    let mut hive = Hive::empty();
    hive.set("PATH", hive.path("bin").display());
    assert!(remarks(&hive, "agents list --found").contains("`hive agents list` shows"));
    assert_eq!(hive.text(&words("agents list --found")), "");
}
