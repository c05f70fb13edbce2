use std::fs;
use std::io::Write;

use serde_json::json;

use super::{converse, is_isolated, mount, pid_of};
use crate::support::Hive;

fn fill(hive: &Hive) {
    let mut filler = fs::File::options().create(true).append(true).open(hive.path("disk/filler")).unwrap();
    while filler.write_all(&[0; 4096]).is_ok() {}
}

fn on_a_small_disk() -> Hive {
    let mut hive = Hive::empty();
    fs::create_dir(hive.path("disk")).unwrap();
    mount(&["-t", "tmpfs", "-o", "size=8m", "tmpfs", hive.path("disk").to_str().unwrap()]);
    fs::rename(hive.path("hive/cache"), hive.path("cache")).unwrap();
    std::os::unix::fs::symlink(hive.path("cache"), hive.path("disk/cache")).unwrap();
    hive.set("HIVE_HOME", hive.path("disk").display());
    hive.install_stand_in();
    hive
}

fn set_theme(hive: &Hive, theme: &str) -> Result<(), String> {
    hive.try_call("config.patch", json!({"patch": {"theme": theme}})).map(drop).map_err(|error| error.message)
}

fn theme(hive: &Hive) -> serde_json::Value {
    hive.call("config.get", json!({}))["config"]["theme"].take()
}

#[test]
fn a_full_disk_refuses_what_it_cannot_keep_and_loses_nothing() {
    if !is_isolated("disk::a_full_disk_refuses_what_it_cannot_keep_and_loses_nothing") {
        return;
    }
    let hive = on_a_small_disk();
    hive.agent("a");
    set_theme(&hive, "kept").unwrap();
    hive.send("a", "run: true");
    hive.wait("a", "blocked");
    let agent = pid_of(&hive, "a");

    fill(&hive);
    assert!(set_theme(&hive, "refused").unwrap_err().contains("No space left"));
    hive.keys("a", "1");
    assert_eq!(hive.read("a"), "The command succeeded.");
    assert!(hive.refused(&["ctl", "send", "a", "say: refused"], "PERSISTENCE_FAILED").contains("full"));
    hive.kill_daemon();
    hive.wait("a", "idle");
    // A stop gives back the room of the write-ahead log.
    hive.ok(&["server", "stop"]);
    fill(&hive);
    hive.wait("a", "idle");

    fs::remove_file(hive.path("disk/filler")).unwrap();
    converse(&hive, "a", "room");
    hive.kill_daemon();
    assert_eq!((pid_of(&hive, "a"), theme(&hive)), (agent, json!("kept")));
    assert_eq!(hive.prompts(), ["run: true", "say: room"]);
}

#[test]
fn a_read_only_config_folder_refuses_changes_and_runs_agents() {
    if !is_isolated("disk::a_read_only_config_folder_refuses_changes_and_runs_agents") {
        return;
    }
    let hive = Hive::new();
    set_theme(&hive, "kept").unwrap();
    hive.ok(&["server", "stop"]);
    let config = hive.path("hive/config").display().to_string();
    mount(&["--bind", "-o", "ro", &config, &config]);

    hive.agent("a");
    converse(&hive, "a", "hello");
    let removal = hive.run(&["agents", "remove", "acme"]).json["error"].to_string();
    for refusal in [set_theme(&hive, "refused").unwrap_err(), removal] {
        assert!(refusal.contains(&config) && refusal.contains("Read-only"), "{refusal}");
    }
    assert_eq!(theme(&hive), "kept");
    hive.agent("b");
}

#[test]
fn what_a_full_disk_cannot_keep_is_not_acknowledged() {
    if !is_isolated("disk::what_a_full_disk_cannot_keep_is_not_acknowledged") {
        return;
    }
    let hive = on_a_small_disk();
    hive.agent("a");
    hive.shell("sh");
    hive.send("a", "hang:");
    hive.send("a", "say: queued");
    let queue = || hive.call("queue.list", json!({}))["prompts"].take();
    let (before, id) = (queue(), queue()[0]["id"].as_str().unwrap().to_owned());
    let automation = ["automation", "create", "n", "--every", "2h", "--pane", "a", "--prompt", "say: hi"];
    hive.ok(&automation);

    fill(&hive);
    hive.refused(&["ctl", "queue", "cancel", &id], "PERSISTENCE_FAILED");
    hive.refused(&["ctl", "close", "sh"], "PERSISTENCE_FAILED");
    assert_eq!((queue(), hive.tiles().len()), (before, 2));
    assert!(hive.refused(&["automation", "delete", "a1"], "PERSISTENCE_FAILED").contains("took effect"));

    // What took effect is written as soon as anything can be.
    fs::remove_file(hive.path("disk/filler")).unwrap();
    hive.ok(&["ctl", "queue", "cancel", &id]);
    hive.kill_daemon();
    assert_eq!(hive.ok(&["automation", "list"])["automations"], json!([]));
    assert_eq!(queue(), json!([]));
}
