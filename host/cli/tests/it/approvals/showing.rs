//! A request shows all that it is about, and `allow` grants no more than that.

use std::fs;

use super::standing::writer;
use super::{approve, ask, holding, id, request, started};
use crate::support::{Hive, in_workspace};

fn tall_command() -> String {
    format!("touch first {} last", (0..1200).map(|number| format!("w{number}")).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_command_that_is_taller_than_the_screen_is_shown_whole_from_the_hook_or_the_journal() {
    for hive in [holding(), Hive::new()] {
        let hive = started(hive);
        let asked = ask(&hive, "a", &format!("run: {}", tall_command()));
        assert!(!hive.screen("a").contains("touch first"));
        assert!(asked["text"].as_str().unwrap().contains(&tall_command()), "{asked}");
        assert_eq!(asked["cut"], false);
    }
}

#[test]
fn a_command_that_only_the_screen_tells_of_says_when_it_is_cut() {
    let hive = Hive::new();
    let manifest = fs::read_to_string(in_workspace("plugins/acme/agent.yaml")).unwrap();
    let rules = &manifest[manifest.find("\ndetect:").unwrap()..];
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: true}";
    hive.write(
        "plain/agent.yaml",
        &format!("manifestVersion: 1\nid: acme\nlabel: Acme\nbin: acme\nenabled: true\ncaps: {caps}{rules}"),
    );
    hive.ok(&["agents", "remove", "acme"]);
    hive.ok(&["agents", "install", hive.path("plain").to_str().unwrap()]);
    hive.agent("a");
    for (command, is_cut) in [("true", false), (&tall_command()[..2000], true), (&tall_command(), true)] {
        let asked = ask(&hive, "a", &format!("run: {command}"));
        assert_eq!(asked["cut"], is_cut, "{asked}");
        assert_eq!(hive.text(&["ctl", "approvals"]).contains("hive attach"), is_cut);
        approve(&hive, &asked, &["deny"]);
        hive.wait("a", "idle");
    }
}

/// Draws a dialog with the given choices, and writes down the number of the one that is entered.
const CHOOSER: &str = r#"
import os, sys, tty
tty.setraw(0)
labels, at = sys.argv[1].split("|"), 0
while True:
    rows = [f"{'❯' if index == at else ' '} {index + 1}. {label}" for index, label in enumerate(labels)]
    print("\x1b[2J\x1b[H" + "\r\n".join(["─" * 20, "Allow this command?", "ls", *rows, "Enter to choose · Esc to cancel"]), flush=True)
    key = os.read(0, 8)
    if key == b"\r":
        open("chosen", "w").write(str(at + 1))
        print("\x1b[2J", flush=True)
        os.read(0, 8)
    at += {b"\x1b[B": 1, b"\x1b[A": -1}.get(key, 0)
"#;

#[test]
fn allow_takes_the_narrowest_yes_and_none_that_widens() {
    let with_choices = |labels: &str| {
        let hive = Hive::new();
        hive.script("acme", &format!("python3 {} '{labels}'", hive.write("chooser.py", CHOOSER).display()));
        hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "a"]);
        hive
    };
    let hive = with_choices("Yes, and use auto mode|Allow always|Yes, manually approve edits|No");
    approve(&hive, &request(&hive, "a"), &["allow"]);
    assert_eq!(fs::read_to_string(hive.path("project/chosen")).unwrap(), "3");

    let tab = writer();
    tab.send("a", "plan: notes.txt");
    for hive in [with_choices("Yes, and use auto mode|No"), tab] {
        let asked = request(&hive, "a");
        assert!(
            hive.refused(&["ctl", "approve", id(&asked), "allow"], "BAD_REQUEST").contains("so name one")
        );
        assert_eq!(request(&hive, "a")["id"], asked["id"]);
        approve(&hive, &asked, &["--choice", "1"]);
    }
}
