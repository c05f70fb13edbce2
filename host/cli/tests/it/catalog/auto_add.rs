use std::fs;
use std::os::unix::fs::symlink;

use hive_protocol::frame::Event;
use hive_protocol::methods::EventsSubscribe;
use serde_json::{Value, json};

use super::server::Server;
use super::{Shop, flip_last_byte};
use crate::support::PROGRAM;

/// What `catalog add` does for wren, whose program answers, after one change to that.
fn after(change: impl FnOnce(&Shop)) -> (Shop, Value) {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.cli("wren");
    change(&shop);
    let data = shop.add("out");
    (shop, data)
}

#[track_caller]
fn is_not_added(reason: &str, change: impl FnOnce(&Shop)) -> Shop {
    let (shop, data) = after(change);
    assert_eq!(data["added"], json!([]), "{data}");
    assert!(data["skipped"].to_string().contains(reason), "{data}");
    assert_eq!(shop.version("wren"), None);
    shop
}

#[test]
fn an_agent_is_spawned_whose_provider_came_from_a_served_catalog() {
    let shop = Shop::new();
    shop.release_stand_in("", "");
    symlink(PROGRAM, shop.path("bin/acme")).unwrap();
    assert_eq!(shop.add(&Server::start(shop.file("out")).url)["added"], json!(["acme"]));
    assert_eq!(shop.rows("acme")[0]["signedBy"], shop.key);
    shop.agent("worker");
    // Only a provider can give a reply.
    shop.send("worker", "say: hello");
    assert_eq!(shop.read("worker"), "hello");
}

#[test]
fn what_is_removed_stays_removed_until_it_is_installed_by_name() {
    let (shop, data) = after(|_| {});
    assert_eq!(data["added"], json!(["wren"]));
    shop.data("agents remove wren");
    assert_eq!(shop.data("catalog sync")["added"], json!([]));
    shop.data("agents install wren --yes");
}

#[test]
fn the_checksums_must_match() {
    let shop =
        is_not_added("checksum", |shop| flip_last_byte(&shop.file("out/plugins/wren/0.1.0/agent.yaml")));
    assert!(shop.errors("wren").contains("checksum"));
}

#[test]
fn the_manifest_must_name_the_program_that_was_found() {
    is_not_added("disagree about its program", |shop| {
        shop.release("wren", "bin: another");
        shop.sign_edited(|index| index["plugins"]["wren"][1]["bin"] = json!("wren"));
    });
}

#[test]
fn the_program_must_be_on_the_path_and_answer_with_a_version() {
    is_not_added("[]", |shop| fs::remove_file(shop.path("bin/wren")).unwrap());
    is_not_added("no version number", |shop| shop.script("wren", "echo hello"));
    is_not_added("no version number", |shop| shop.script("wren", "echo 1.2.3; exit 1"));
}

#[test]
fn the_program_must_not_be_a_general_runtime_or_a_link_to_one() {
    is_not_added("general runtime", |shop| {
        shop.cli("node");
        shop.release("wren", "bin: node");
    });
    is_not_added("general runtime", |shop| {
        fs::rename(shop.path("bin/wren"), shop.path("bin/python3")).unwrap();
        symlink("python3", shop.path("bin/wren")).unwrap();
    });
}

#[test]
fn no_agent_is_replaced_whether_installed_broken_or_built_in() {
    is_not_added("[]", |shop| drop(shop.data("agents install sources/wren")));
    is_not_added("[]", |shop| drop(shop.write("hive/config/agents/wren/agent.yaml", "broken: [")));
    let (shop, data) = after(|shop| {
        shop.cli("claude");
        shop.release("claude", "");
    });
    assert_eq!((&data["added"], &shop.rows("claude")[0]["source"]), (&json!(["wren"]), &json!("builtin")));
    shop.fails("agents install claude", "install_refused");
}

#[test]
fn one_setting_turns_it_off_and_so_do_unreadable_settings() {
    is_not_added("[]", |shop| drop(shop.write("hive/config/settings.toml", "auto-add = false")));
    is_not_added("[]", |shop| drop(shop.write("hive/config/settings.toml", "auto-add = no")));
}

#[test]
fn a_bundled_agent_is_added_when_found_unless_its_program_is_ambiguous() {
    let shop = Shop::new();
    assert!(shop.rows("aider").is_empty());
    shop.cli("aider");
    shop.script("goose", "touch \"$HOME/ran\"; echo 3.1.0");
    let data = shop.data("catalog sync");
    assert_eq!((&data["added"], &data["skipped"][0]["id"]), (&json!(["aider"]), &json!("goose")));
    assert!(!shop.path("ran").exists());
    // With no copy of the manifest on disk, a newer hive brings its own.
    assert_eq!(shop.rows("aider")[0]["file"], "plugins/aider/agent.yaml");
    assert!(!shop.path("hive/config/agents/aider/agent.yaml").exists());
}

#[test]
fn a_command_that_needs_no_daemon_adds_the_bundled_agents_and_edits_no_config_of_theirs() {
    for line in
        ["agents list", "agents disable kimi", "history list", "usage --agent kimi", "hooks status kimi"]
    {
        let shop = Shop::new();
        shop.cli("kimi");
        shop.data(line);
        assert!(shop.path("hive/config/agents/kimi").exists(), "{line}");
        assert!(!shop.path(".kimi-code").exists(), "{line}");
    }
}

#[test]
fn doctor_names_a_bundled_agent_that_it_finds_and_adds_none() {
    let shop = Shop::new();
    shop.cli("kimi");
    assert!(shop.run(&["doctor"]).json.to_string().contains("found kimi (not added)"));
    assert!(!shop.path("hive/config/agents/kimi").exists());
}

#[test]
fn a_bundled_agent_is_found_by_search_and_installed_by_name() {
    let shop = Shop::new();
    assert_eq!(shop.data("catalog search GOOSE")[0]["catalog"], "bundled");
    let refusal = shop.run(&["ctl", "spawn", "--agent", "goose"]).json;
    assert!(refusal["message"].as_str().unwrap().contains("hive agents install goose"), "{refusal}");
    shop.data("agents install goose");
    shop.script("goose", "echo honk; exec cat");
    shop.ok(&["ctl", "spawn", "--agent", "goose", "--name", "bird"]);
    shop.see("bird", "honk");
    shop.fails("agents install nobody", "not_found");
}

#[test]
fn the_daemon_adds_in_the_background_and_says_so() {
    let shop = Shop::new();
    let gate = shop.path("gate");
    let wait = format!("until [ -e {} ]; do sleep 0.05; done; echo 1.2.3", gate.display());
    shop.script("aider", &wait);
    let (_, mut events) = shop.client().open(&EventsSubscribe { after_sequence: None }).unwrap();
    assert!(!shop.path("hive/config/agents/aider").exists());
    fs::write(gate, "").unwrap();
    let event =
        std::iter::from_fn(|| events.receive::<Event>().unwrap()).find(|it| it.event == "agents.added");
    assert_eq!(event.unwrap().data["agents"], json!(["aider"]));
    let remark = || {
        String::from_utf8(shop.program(PROGRAM).args(["agents", "list"]).output().unwrap().stderr).unwrap()
    };
    assert!(remark().contains("added aider"));
    assert_eq!(remark(), "");
}

#[test]
fn a_spawn_adds_the_bundled_agent_that_it_names_unless_the_user_said_no() {
    let shop = Shop::new();
    let spawn = || shop.run(&["ctl", "spawn", "--agent", "aider"]);
    let is_refused = || spawn().json["message"].as_str().unwrap().contains("hive agents install aider");
    assert!(is_refused());
    shop.write("hive/config/settings.toml", "auto-add = false");
    shop.script("aider", "echo 1.2.3; [ \"$1\" = --version ] || exec cat");
    assert!(is_refused());
    shop.write("hive/config/settings.toml", "");
    assert_eq!(spawn().code, 0);
    shop.data("agents remove aider");
    assert!(is_refused());
}

#[test]
fn the_program_of_a_revoked_agent_is_not_run() {
    let shop = is_not_added("revoked", |shop| {
        shop.script("wren", "touch \"$HOME/ran\"; echo 1.2.3");
        shop.publish("--revoke wren --reason unsafe");
    });
    assert!(!shop.path("ran").exists());
}

#[test]
fn an_index_cannot_overrule_a_manifest_that_asks_not_to_be_added() {
    is_not_added("disagree about its autoAdd", |shop| {
        shop.release("wren", "autoAdd: false");
        shop.sign_edited(|index| index["plugins"]["wren"][1]["autoAdd"] = json!(true));
    });
}

#[test]
fn a_bundled_agent_is_shown_validated_and_replayed_without_an_install() {
    let shop = Shop::new();
    let shown = shop.data("agents show aider");
    assert_eq!((&shown["bin"], &shown["installed"]), (&json!("aider"), &json!(false)));
    assert_eq!(shop.data("agents validate aider")["id"], "aider");
    shop.write("project/a.cast", "{\"version\": 2, \"width\": 80, \"height\": 24}\n[0.1, \"o\", \"hi\"]\n");
    assert!(shop.data("agents replay aider a.cast")["changes"].is_array());
    assert!(shop.rows("aider").is_empty());
}
