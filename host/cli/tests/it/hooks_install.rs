//! `hive hooks`: edits of an agent's own config, and what the installed entries then do.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use hive_agents::hooks::take_out;
use hive_catalog::{Registry, sha256};
use hive_config::Paths;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, in_workspace};

const SETTINGS: &str = ".claude/settings.json";
const OWN: &str =
    "{\n    \"model\": \"m\",\n    \"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}]}\n}";

/// A home, and the path of the settings in it.
fn with_settings(text: &str) -> (Hive, std::path::PathBuf) {
    let mut hive = Hive::empty();
    hive.set("HOME", hive.path("user").display());
    let file = hive.write(&format!("user/{SETTINGS}"), text);
    (hive, file)
}

fn hooks(hive: &Hive, words: &str) -> Value {
    hive.ok(&[&["hooks"][..], &words.split(' ').collect::<Vec<_>>()].concat())["data"].clone()
}

fn text(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

#[test]
fn two_installs_add_one_entry_and_removal_restores_the_bytes() {
    let (hive, file) = with_settings(OWN);
    assert_eq!(hooks(&hive, "install claude")["files"], json!([file]));
    let once = text(&file);
    let again = hooks(&hive, "install claude-code");
    assert_eq!((&again["installed"], &again["changed"], text(&file)), (&json!(true), &json!(false), once));
    let stop = serde_json::from_str::<Value>(&text(&file)).unwrap()["hooks"]["Stop"].take();
    assert_eq!((stop.as_array().unwrap().len(), &stop[0]["hooks"][0]["command"]), (2, &json!("mine")));
    assert_eq!(text(Path::new(again["backup"].as_str().unwrap())), OWN);

    assert_eq!(hooks(&hive, "remove claude")["installed"], false);
    assert_eq!((text(&file), file.parent().unwrap().read_dir().unwrap().count()), (OWN.into(), 1));
    assert_eq!(hooks(&hive, "remove claude")["changed"], false);
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let (hive, file) = with_settings(OWN);
    let diff = hive.text(&["hooks", "install", "claude", "--dry-run"]);
    assert!(diff.lines().any(|line| line.starts_with('+') && line.contains("hook Stop")), "{diff}");
    assert_eq!((text(&file), file.parent().unwrap().read_dir().unwrap().count()), (OWN.into(), 1));
    hooks(&hive, "install claude");
    let planned = hooks(&hive, "remove claude --dry-run");
    assert!(planned["installed"] == true && planned["diff"].as_str().unwrap().contains("\n-"), "{planned}");
}

#[test]
fn comments_line_ends_and_later_edits_survive() {
    let original = "\u{feff}{\r\n  // why\r\n  \"model\": \"m\",\r\n}\r\n";
    let (hive, file) = with_settings(original);
    hooks(&hive, "install claude");
    let installed = text(&file);
    assert!(
        installed.starts_with("\u{feff}{\r\n  // why\r\n") && !installed.replace("\r\n", "").contains('\n')
    );
    fs::write(&file, installed.replace("\"m\"", "\"other\"")).unwrap();
    let removed = hooks(&hive, "remove claude");
    assert_eq!(text(&file), original.replace("\"m\"", "\"other\""));
    assert_eq!(text(Path::new(removed["backup"].as_str().unwrap())), original);
}

#[test]
fn a_broken_file_is_named_and_left_alone() {
    let (hive, file) = with_settings("{\"model\": ");
    for verb in ["install", "status", "remove"] {
        let answer = hive.run(&["hooks", verb, "claude"]);
        assert!(answer.code == 1 && answer.json["error"].as_str().unwrap().contains(SETTINGS), "{answer:?}");
    }
    assert_eq!((text(&file), file.parent().unwrap().read_dir().unwrap().count()), ("{\"model\": ".into(), 1));
}

#[test]
fn a_link_and_its_targets_mode_survive() {
    for mode in [0o600, 0o644] {
        let (hive, file) = with_settings("");
        let target = hive.write("user/dotfiles/claude.json", OWN);
        fs::set_permissions(&target, Permissions::from_mode(mode)).unwrap();
        fs::remove_file(&file).unwrap();
        symlink("../dotfiles/claude.json", &file).unwrap();
        for (words, is_edited) in [("install claude", true), ("remove claude", false)] {
            hooks(&hive, words);
            assert!(file.is_symlink() && (text(&target) != OWN) == is_edited);
            assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
    }
}

#[test]
fn every_agent_installs_where_its_variable_points_and_leaves_nothing_behind() {
    let mut hive = Hive::empty();
    let registry = Registry::load(&Paths::under(&hive.path("hive")), None);
    let installs =
        registry.entries().iter().filter_map(|it| Some((it.id(), it.agent.integration.clone()?.install?)));
    let installs: Vec<_> = installs.collect();
    assert_eq!(installs.len(), 7);
    for (id, install) in installs {
        let elsewhere = hive.path(&format!("elsewhere-{id}"));
        hive.set(&install.paths[0].split('/').next().unwrap()[1..], elsewhere.join("home").display());
        assert_eq!(hooks(&hive, &format!("status {id}"))["state"], "not installed");
        let file = hooks(&hive, &format!("install {id}"))["files"][0].as_str().unwrap().to_owned();
        assert!(
            Path::new(&file).starts_with(&elsewhere)
                && text(file.as_ref()).contains(&format!("--installed={id}"))
        );
        assert_eq!(hooks(&hive, &format!("status {id}"))["state"], "installed but not heard from");
        hooks(&hive, &format!("remove {id}"));
        assert!(!elsewhere.exists(), "{id}");
    }
}

#[test]
fn a_file_of_the_users_with_the_scripts_name_is_never_touched() {
    let (hive, _) = with_settings("");
    let file = hive.write("user/.pi/agent/extensions/hive.ts", "mine");
    assert!(hive.run(&["hooks", "install", "pi"]).json["error"].as_str().unwrap().contains("not hive's"));
    hooks(&hive, "remove pi");
    assert_eq!(text(&file), "mine");
}

#[test]
fn a_moved_binary_replaces_its_entries_and_they_can_be_taken_out_from_anywhere() {
    let (hive, file) = with_settings(OWN);
    hooks(&hive, "install claude");
    fs::write(&file, text(&file).replace(PROGRAM, "/old/hive")).unwrap();
    assert_eq!(hooks(&hive, "status claude")["outdated"], true);
    hooks(&hive, "install claude");
    assert!(!text(&file).contains("/old/hive") && text(&file).matches("hook Stop ").count() == 1);
    assert_eq!(take_out(&Paths::under(&hive.path("hive")), "claude").unwrap(), [file.as_path()]);
    assert_eq!(
        serde_json::from_str::<Value>(&text(&file)).unwrap(),
        serde_json::from_str::<Value>(OWN).unwrap()
    );
}

#[test]
fn switching_an_agent_off_takes_its_hook_out() {
    let (hive, file) = with_settings(OWN);
    hooks(&hive, "install claude");
    hive.ok(&["agents", "disable", "claude"]);
    assert_eq!(text(&file), OWN);
    assert_eq!(hive.run(&["hooks", "install", "claude"]).code, 1);

    hive.ok(&["agents", "enable", "claude"]);
    hooks(&hive, "install claude");
    hive.shell("starts-the-daemon");
    hive.call("registry.configure", json!({"agent": "claude", "enabled": false}));
    assert_eq!(text(&file), OWN);
}

#[test]
fn an_installed_hook_is_heard_in_a_pane_and_gives_way_to_that_of_the_launch() {
    for (launch, is_sent) in [("", true), ("args: [--hook, 'true'], ", false)] {
        let hive = Hive::empty();
        let plugin = in_workspace("plugins/acme");
        let block = format!(
            "integration: {{{launch}events: [{{name: session}}], install: {{paths: [~/acme.json]}}}}"
        );
        let manifest = text(&plugin.join("agent.yaml"));
        hive.write("acme/agent.yaml", &format!("{manifest}\n{block}\n"));
        fs::copy(plugin.join("provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
        hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
        symlink(PROGRAM, hive.path("bin/acme")).unwrap();
        let config = text(hooks(&hive, "install acme")["files"][0].as_str().unwrap().as_ref());
        let entry = serde_json::from_str::<Value>(&config).unwrap()["hooks"]["session"][0]["hooks"][0].take();
        hive.script(
            "fire",
            &format!("echo '{{\"session\":\"by-hook\"}}' | {}", entry["command"].as_str().unwrap()),
        );

        assert!(hive.program(hive.path("bin/fire")).status().unwrap().success());
        hive.agent("a");
        assert_eq!(hooks(&hive, "status acme")["heard"], false);
        hive.send("a", if is_sent { "run: while fire; do sleep 0.1; done" } else { "run: fire" });
        hive.wait("a", "blocked");
        hive.keys("a", "Enter");
        if !is_sent {
            hive.read("a");
        }
        hive.explained("a", |it| it["session"].to_string().contains("by-hook") == is_sent);
        assert_eq!(hooks(&hive, "status acme")["state"], "installed");

        assert!(hive.text(&["agents", "show", "acme"]).contains("~/acme.json, once you run"));
        hive.ok(&["agents", "remove", "acme"]);
        assert!(!hive.path("acme.json").exists());
    }
}

#[test]
fn codex_is_given_the_hash_of_each_hook_that_it_is_passed() {
    let registry = Registry::load(&Paths::under(&Hive::empty().path("hive")), None);
    let integration = registry.get("codex").unwrap().agent.integration.as_ref().unwrap();
    let args = integration.args.join(" ");
    for (event, entry) in integration.table.entries("", None) {
        let (command, timeout) = (format!("\"$HIVE_BIN_PATH\" hook {event}"), &entry["hooks"][0]["timeout"]);
        assert!(args.contains(&format!("command='{command}',timeout={timeout}}}")), "{event}");
        let snake = event
            .chars()
            .map(|it| format!("{}{}", if it.is_uppercase() { "_" } else { "" }, it.to_lowercase()));
        let name = &snake.collect::<String>()[1..];
        let hook = json!({"async": false, "command": command, "timeout": timeout, "type": "command"});
        let hash = sha256(json!({"event_name": name, "hooks": [hook]}).to_string().as_bytes());
        assert!(args.contains(&format!("{name}:0:0'={{trusted_hash='sha256:{hash}'")), "{event}: {hash}");
    }
}
