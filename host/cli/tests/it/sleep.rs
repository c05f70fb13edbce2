//! Agents that are put to sleep, and woken.

use std::fs;

use hive_os::process;
use serde_json::{Value, json};

use crate::support::{Hive, UserTerminal, eventually, is_alive, parent_of};

/// Starts an agent with one finished turn, and gives its tile.
pub fn rested(hive: &Hive, name: &str, more: &[&str]) -> Value {
    hive.ok(&[&["ctl", "spawn", "--agent", "acme", "--name", name, "--prompt", "say: first"], more].concat());
    assert_eq!(hive.read(name), "first");
    hive.tile(name, |tile| tile["status"] == "done")
}

#[track_caller]
pub fn sleep(hive: &Hive, name: &str) -> Value {
    let pid = hive.tile(name, |_| true)["pid"].as_u64().unwrap();
    assert_eq!(hive.ok(&["ctl", "sleep", name]), json!({"ok": true}));
    assert!(!is_alive(pid));
    hive.tile(name, |tile| tile["asleep"] == true && tile["pid"].is_null() && tile["memory"].is_null())
}

fn said(hive: &Hive, name: &str) -> String {
    hive.call("conversation.read", json!({"pane": name}))["items"].to_string()
}

#[test]
fn it_keeps_its_row_screen_and_chat_through_a_crash_and_a_prompt_wakes_it_as_it_was() {
    let mut hive = Hive::new();
    let plain = hive.env.clone();
    hive.set("A_SECRET", "hush");
    let awake = rested(&hive, "rev", &["--model", "acme-mini"]);
    assert!(awake["memory"].as_u64().unwrap() > 1 << 20 && awake["asleep"] == false, "{awake}");
    let screen = hive.screen("rev");
    sleep(&hive, "rev");
    hive.env = plain;
    for _ in 0..2 {
        let tile = hive.tile("rev", |tile| tile["asleep"] == true);
        for field in ["tileId", "status", "session", "agent", "outcome", "exit"] {
            assert_eq!(tile[field], awake[field], "{field}");
        }
        assert_eq!((hive.screen("rev"), hive.read("rev")), (screen.clone(), "first".into()));
        assert!(said(&hive, "rev").contains("say: first"));
        hive.ok(&["ctl", "sleep", "rev"]);
        hive.kill_daemon();
    }
    hive.call("pane.seen", json!({"pane": "rev"}));
    assert!(hive.text(&["ctl", "list"]).contains("asleep"));

    let ids = ["second", "third"].map(|words| hive.send("rev", &format!("say: {words}"))["promptId"].take());
    assert_eq!(hive.read("rev"), "third");
    assert_eq!(hive.ok(&["ctl", "read", "rev", "--prompt", ids[0].as_str().unwrap()])["text"], "second");
    assert_eq!(hive.prompts(), ["say: first", "say: second", "say: third"]);
    let woken = hive.tile("rev", |tile| tile["asleep"] == false);
    let pid = woken["pid"].as_u64().unwrap() as u32;
    assert_eq!((&woken["session"], &*process::environment(pid)["A_SECRET"]), (&awake["session"], "hush"));
    assert!(process::facts(pid).unwrap().argv.contains(&"acme-mini".to_owned()));
}

#[test]
fn keys_wake_it_and_all_arrive_but_a_look_does_not() {
    let mut hive = Hive::new();
    hive.set("ACME_SPLASH_MS", 700);
    rested(&hive, "rev", &[]);
    let mut terminal = UserTerminal::run(&hive, &["attach", "rev"]);
    terminal.see("first");
    sleep(&hive, "rev");
    hive.call("pane.send_input", json!({"pane": "rev", "text": "\x1b[I"}));
    hive.ok(&["ctl", "stop", "rev"]);
    assert_eq!(hive.explain("rev")["asleep"], true);

    terminal.press("\x1b[<35;5;5Msay: \x1b[Ityped");
    hive.tile("rev", |tile| tile["asleep"] == false);
    terminal.press(" on");
    terminal.see("say: typed on");
    terminal.press("\r");
    hive.wait("rev", "idle");
    eventually(|| if hive.prompts().len() == 2 { Ok(()) } else { Err(hive.screen("rev")) });

    sleep(&hive, "rev");
    hive.keys("rev", "say: kept,Enter");
    hive.kill_daemon();
    hive.see("rev", "kept");
    eventually(|| if hive.prompts().len() == 3 { Ok(()) } else { Err(hive.screen("rev")) });
    assert_eq!(hive.prompts(), ["say: first", "say: typed on", "say: kept"]);
}

#[test]
fn it_is_refused_where_something_would_be_lost() {
    let hive = Hive::new();
    let pid = rested(&hive, "rev", &[])["pid"].clone();
    let refusal = |code: &str| hive.refused(&["ctl", "sleep", "rev"], code);
    hive.keys("rev", "half a thought");
    assert!(refusal("AGENT_NOT_READY").contains("draft"));
    hive.keys("rev", "ctrl+u");
    hive.send("rev", "run: sleep 600 >/dev/null 2>&1 & echo $! > ../job");
    hive.wait("rev", "blocked");
    assert!(refusal("AGENT_NOT_READY").contains("dialog"));
    hive.keys("rev", "Enter");
    hive.wait("rev", "idle");
    assert!(refusal("AGENT_NOT_READY").contains("background: sleep 600"));
    let session = hive.explain("rev")["session"].take();
    hive.send("rev", "/clear");
    hive.tile("rev", |tile| tile["session"].is_string() && tile["session"] != session);
    hive.send("rev", "say: anew");
    hive.read("rev");
    hive.kill_daemon();
    assert!(refusal("AGENT_NOT_READY").contains("background: sleep 600"));
    crate::support::sh(&hive, "kill $(cat ../job)");
    hive.send("rev", "hang:");
    assert!(refusal("AGENT_NOT_READY").contains("working"));
    hive.ok(&["ctl", "stop", "rev"]);
    assert_eq!(hive.tile("rev", |_| true)["pid"], pid);
    fs::remove_dir_all(hive.path(".acme/sessions")).unwrap();
    refusal("SESSION_UNKNOWN");

    hive.shell("sh");
    assert!(hive.refused(&["ctl", "sleep", "sh"], "AGENT_NOT_READY").contains("no agent"));
    for (start, lost) in [("nice acme", "priority"), ("(umask 077; exec acme)", "umask")] {
        hive.send("sh", start);
        hive.wait("sh", "idle");
        hive.send("sh", "say: first");
        hive.read("sh");
        assert!(hive.refused(&["ctl", "sleep", "sh"], "AGENT_NOT_READY").contains(lost));
        hive.send("sh", "/exit");
        hive.tile("sh", |tile| tile["agent"].is_null());
    }
}

#[test]
fn a_held_queue_stays_held_and_wakes_it_when_it_goes_on() {
    let hive = Hive::new();
    rested(&hive, "rev", &[]);
    hive.send("rev", "hang:");
    hive.send("rev", "say: later");
    hive.ok(&["ctl", "stop", "rev"]);
    assert_eq!(sleep(&hive, "rev")["held"], true);
    hive.kill_daemon();
    assert_eq!(hive.tile("rev", |tile| tile["asleep"] == true)["held"], true);
    hive.keys("rev", "End");
    hive.see("rev", "ready");
    hive.tile("rev", |tile| tile["asleep"] == false && tile["held"] == true);
    sleep(&hive, "rev");
    hive.ok(&["ctl", "queue", "resume", "rev"]);
    assert_eq!(hive.read("rev"), "later");
}

#[test]
fn it_wakes_in_a_shell_over_acp_and_under_an_access_level() {
    let hive = Hive::new();
    rested(&hive, "tab", &["--acp"]);
    hive.shell("sh");
    hive.send("sh", "acme");
    hive.wait("sh", "idle");
    hive.send("sh", "say: first");
    hive.read("sh");
    rested(&hive, "kept", &["--access", "read_only"]);
    for name in ["tab", "sh", "kept"] {
        for round in ["second", "third"] {
            let asleep = sleep(&hive, name);
            assert!(said(&hive, name).contains("say: first"), "{name}");
            hive.send(name, &format!("say: {round}"));
            assert_eq!(hive.read(name), round, "{name}");
            let woken = hive.tile(name, |_| true);
            assert_eq!((&woken["session"], &woken["access"]), (&asleep["session"], &asleep["access"]));
        }
    }
    crate::work::turn(&hive, "kept", "touch escaped");
    assert!(!hive.path("project/escaped").exists());
    hive.send("sh", "/exit");
    hive.see("sh", "ready>");
}

#[test]
fn what_was_meant_for_an_agent_that_does_not_wake_is_kept() {
    let hive = Hive::new();
    rested(&hive, "rev", &[]);
    rested(&hive, "other", &[]);
    for name in ["rev", "other"] {
        sleep(&hive, name);
    }
    fs::remove_file(hive.path("bin/acme")).unwrap();
    hive.keys("rev", "precious words");
    hive.tile("rev", |tile| tile["note"].as_str().is_some_and(|note| note.contains("precious words")));
    assert!(hive.screen("rev").contains("was not found"));
    hive.run(&["ctl", "send", "other", "say: more"]);
    let listed = || hive.ok(&["ctl", "queue", "list", "other"])["prompts"][0].take();
    eventually(|| {
        Some(listed()).filter(|it| it["state"] == "failed" && it["text"] == "say: more").ok_or("waits".into())
    });
}

#[test]
fn it_comes_back_in_its_session_after_a_reboot() {
    let hive = Hive::new();
    let awake = rested(&hive, "rev", &[]);
    let holder = parent_of(awake["pid"].as_u64().unwrap());
    sleep(&hive, "rev");
    crate::restore::reboot(&hive, &[holder]);
    hive.send("rev", "say: again");
    assert_eq!((hive.read("rev"), &hive.explain("rev")["session"]), ("again".into(), &awake["session"]));
}

#[test]
fn the_setting_puts_to_sleep_those_that_nobody_uses() {
    let hive = Hive::new();
    for name in ["watched", "drafted", "left"] {
        rested(&hive, name, &[]);
    }
    let terminal = UserTerminal::run(&hive, &["attach", "watched"]);
    terminal.see("first");
    hive.keys("drafted", "half a thought");
    for wrong in ["30", "0s", "1:30", "soon"] {
        assert!(hive.run(&["config", "set", "sleep-after", wrong]).json.to_string().contains("such as 30s"));
    }
    hive.ok(&["config", "set", "sleep-after", "300ms"]);
    for round in ["one", "two"] {
        hive.tile("left", |tile| tile["asleep"] == true);
        hive.send("left", &format!("say: {round}"));
        assert_eq!(hive.read("left"), round);
    }
    assert_eq!(
        hive.tiles().iter().filter(|tile| tile["name"] != "left" && tile["asleep"] == false).count(),
        2
    );
}
