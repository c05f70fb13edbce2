//! Handing an agent's work and its queue to another.

mod permissions;

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::approvals::{request, run_in};
use crate::restore::reboot;
use crate::support::{Hive, eventually, sh};

const WORK: [&str; 3] = ["say: one", "say: two", "say: three"];

/// The profile `spare` is a second account of the stand-in's.
fn with_spare(more: &[&str]) -> Hive {
    let hive = Hive::new();
    let home = format!("ACME_HOME={}", hive.path("spare").display());
    hive.ok(&[&["agents", "profile", "add", "spare", "--agent", "acme", "--env", &home], more].concat());
    hive
}

pub fn in_seconds(seconds: u64) -> String {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds).to_string()
}

pub fn tile(hive: &Hive, pane: &str) -> Value {
    hive.tiles().into_iter().find(|it| it["name"] == pane || it["tileId"] == pane).unwrap_or_default()
}

#[track_caller]
fn noted(hive: &Hive, pane: &str, words: &str) -> Value {
    eventually(|| {
        let tile = tile(hive, pane);
        if tile["note"].as_str().is_some_and(|it| it.contains(words)) {
            Ok(tile)
        } else {
            Err(tile.to_string())
        }
    })
}

/// Has `old` meet a limit with the first prompt of the work, and gives the ids of those that wait.
fn meet_limit(hive: &Hive) -> Vec<String> {
    hive.write(".acme/limit", &in_seconds(3600));
    hive.send("old", WORK[0]);
    hive.explained("old", |it| it["resumesAt"].is_u64());
    WORK[1..].iter().map(|text| hive.send("old", text)["promptId"].as_str().unwrap().to_owned()).collect()
}

/// Leaves `old` stopped, with all of the work queued and its account at the limit.
fn queue_into_limit(hive: &Hive) {
    hive.send("old", "hang:");
    hive.wait("old", "working");
    WORK.iter().for_each(|text| assert_eq!(hive.send("old", text)["delivery"], "queued"));
    hive.ok(&["ctl", "stop", "old"]);
    hive.write(".acme/limit", &in_seconds(3600));
}

fn heard_by_spare(hive: &Hive) -> Vec<String> {
    let records = sh(hive, "cat ../spare/sessions/*.jsonl");
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|it| it["type"] == "prompt").map(|it| it["text"].as_str().unwrap().to_owned()).collect()
}

/// Checks that pane 2 has done all of the work once, and that `old` will do none. Gives the brief.
#[track_caller]
fn is_handed_over(hive: &Hive) -> String {
    let old = noted(hive, "old", "handed over to pane 2");
    assert_eq!(hive.read("2"), "three");
    let heard = heard_by_spare(hive);
    assert!(heard[0].trim_end().ends_with("\n> say: one") && heard[1..] == WORK[1..], "{heard:#?}");
    assert_eq!((&old["resumesAt"], &old["held"]), (&Value::Null, &json!(false)), "{old}");
    assert_eq!(hive.ok(&["ctl", "queue", "list"])["prompts"], json!([]));
    assert_eq!(hive.tiles().len(), 2);
    assert!(
        !hive.prompts().iter().any(|it| it == WORK[1] || it.starts_with("[hive]")),
        "{:?}",
        hive.prompts()
    );
    heard[0].clone()
}

#[test]
fn the_cut_off_request_and_the_queue_go_to_another_account_and_back() {
    let hive = with_spare(&[]);
    sh(&hive, "git init -q; touch draft.txt");
    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "old",
        "--model",
        "big",
        "--prompt",
        "say: earlier",
    ]);
    hive.read("old");
    let waiting = meet_limit(&hive);
    let handed = hive.ok(&["ctl", "handoff", "old", "--profile", "spare", "--name", "new"]);
    let brief = is_handed_over(&hive);
    assert!(
        ["> say: earlier\n", "> earlier\n", "draft.txt\n"].iter().all(|it| brief.contains(it)),
        "{brief}"
    );
    assert_eq!(
        hive.ok(&["ctl", "read", "new", "--prompt", handed["promptId"].as_str().unwrap()])["text"],
        "one"
    );
    let argv = hive_os::process::facts(tile(&hive, "new")["pid"].as_u64().unwrap() as u32).unwrap().argv;
    assert!(argv.join(" ").contains("--model big"), "{argv:?}");

    let moved = hive.refused(&["ctl", "read", "old", "--prompt", &waiting[0]], "CONFLICT");
    let advice: Vec<_> = moved.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    assert_eq!(hive.ok(&advice)["text"], "two");

    fs::remove_file(hive.path(".acme/limit")).unwrap();
    hive.wait("new", "idle");
    hive.ok(&["ctl", "handoff", "new", "--agent", "acme", "--name", "back"]);
    assert_eq!(hive.read("back"), "ready");
    let second = hive.prompts().into_iter().find(|it| it.starts_with("[hive]")).unwrap();
    assert_eq!(second.matches("[hive]").count(), 1, "{second}");
    assert!(second.contains("> say: earlier\n\n> say: one\n\n> say: two\n"), "{second}");
    assert_eq!(hive.ok(&["ctl", "send", "old", "say: again", "--wait"])["text"], "again");
}

#[test]
fn a_handoff_that_cannot_be_changes_nothing() {
    let hive = with_spare(&["--command", "false"]);
    hive.agent("old");
    hive.shell("sh");
    hive.refused(&["ctl", "handoff", "sh", "--agent", "acme"], "AGENT_NOT_RUNNING");
    hive.refused(&["ctl", "handoff", "old", "--agent", "nobody"], "BAD_REQUEST");
    hive.send("old", "hang:");
    hive.wait("old", "working");
    assert!(
        hive.refused(&["ctl", "handoff", "old", "--agent", "acme"], "AGENT_NOT_READY").contains("hive stop")
    );
    hive.ok(&["ctl", "stop", "old"]);
    meet_limit(&hive);
    hive.refused(&["ctl", "handoff", "old", "--agent", "acme", "--name", "sh"], "BAD_REQUEST");
    hive.refused(&["ctl", "handoff", "old", "--profile", "spare"], "SPAWN_FAILED");
    assert!(tile(&hive, "old")["resumesAt"].is_u64() && hive.tiles().len() == 2, "{:?}", hive.tiles());
    fs::remove_file(hive.path(".acme/limit")).unwrap();
    hive.ok(&["ctl", "queue", "resume", "old"]);
    assert_eq!(hive.read("old"), "three");
}

/// A pattern for its arguments, since checkpoints run Git too.
pub const GIT_FOR_A_BRIEF: &str = "*--untracked-files=normal*";

#[test]
fn a_handoff_is_finished_once_by_the_next_daemon() {
    // Git runs before the new agent starts, and the profile's command before the queue moves.
    for program in ["git", "second-acme"] {
        let hive = with_spare(&["--command", "second-acme"]);
        hive.script("second-acme", r#"exec acme "$@""#);
        hive.agent("old");
        sh(&hive, "git init -q");
        meet_limit(&hive);
        let daemon = hive.daemon_pid();
        let (words, then) = if program == "git" { (GIT_FOR_A_BRIEF, "/usr/bin/git") } else { ("*", "acme") };
        let strike = format!(r#"mkdir "$HOME/struck" 2>/dev/null && kill -9 {daemon}"#);
        hive.script(program, &format!(r#"case "$*" in {words}) {strike};; esac; exec {then} "$@""#));
        hive.refused(&["ctl", "handoff", "old", "--profile", "spare"], "UNAVAILABLE");
        is_handed_over(&hive);
        hive.kill_daemon();
        noted(&hive, "old", "handed over to pane 2");
    }
}

#[test]
fn the_parent_its_supervision_and_its_reports_carry_over() {
    let hive = Hive::new();
    hive.agent("boss");
    run_in(&hive, "boss", "$HIVE_BIN_PATH ctl spawn --agent acme --name old --supervise all");
    hive.wait("old", "idle");
    hive.ok(&["ctl", "handoff", "old", "--agent", "acme", "--name", "new"]);
    let heard = |words: &str| {
        eventually(|| hive.prompts().into_iter().find(|it| it.contains(words)).ok_or(hive.screen("boss")))
    };
    heard("Reply from pane 3");
    hive.send("new", "run: touch built");
    heard(&format!("hive ctl approve {} allow", request(&hive, "new")["id"].as_str().unwrap()));
}

#[test]
fn agents_cannot_go_deeper_by_handing_over() {
    let hive = Hive::new();
    hive.agent("idle");
    hive.agent("level0");
    let hand_over = |level: u32| {
        let command = format!("$HIVE_BIN_PATH ctl handoff idle --agent acme --name level{}", level + 1);
        run_in(&hive, &format!("level{level}"), &command)
    };
    for level in 0..3 {
        assert!(hand_over(level).contains("started pane"));
        hive.read(&format!("level{}", level + 1));
    }
    assert!(hand_over(3).contains("3 levels deep"));
}

#[test]
fn at_a_limit_the_work_is_handed_over_also_after_a_reboot() {
    let mut hive = with_spare(&[]);
    let spawn = |hive: &Hive, whom: &str| {
        hive.run(&["ctl", "spawn", "--agent", "acme", "--name", "old", "--on-limit", whom])
    };
    for wrong in ["acme", "handoff:", "handoff:nobody", "handoff:acme@nobody", "handoff:acme"] {
        assert_eq!(spawn(&hive, wrong).json["code"], "BAD_REQUEST", "{wrong}");
    }
    hive.set("EDITOR", "of-the-spawn");
    assert_eq!(spawn(&hive, "handoff:acme@spare").code, 0);
    hive.set("EDITOR", "later");
    queue_into_limit(&hive);
    reboot(&hive, &[]);
    hive.explained("old", |it| it["status"] == "idle" || it["status"] == "done");
    hive.ok(&["ctl", "queue", "resume", "old"]);
    is_handed_over(&hive);
    let pid = tile(&hive, "2")["pid"].as_u64().unwrap();
    assert_eq!(hive_os::process::environment(pid as u32)["EDITOR"], "of-the-spawn");

    reboot(&hive, &[]);
    hive.wait("old", "idle");
    assert_eq!(hive.ok(&["ctl", "send", "2", "say: alone", "--wait"])["text"], "alone");
    assert!(tile(&hive, "old")["resumesAt"].is_null() && hive.tiles().len() == 2, "{:?}", hive.tiles());
}

#[test]
fn a_pane_hands_over_once_and_its_cut_off_prompt_names_the_heir() {
    let hive = with_spare(&[]);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "old", "--on-limit", "handoff:acme@spare"]);
    hive.wait("old", "idle");
    hive.write(".acme/limit", &in_seconds(3600));
    let id = hive.send("old", "say: one")["promptId"].take();
    noted(&hive, "old", "handed over to pane 2");
    let moved = hive.refused(&["ctl", "read", "old", "--prompt", id.as_str().unwrap()], "CONFLICT");
    let advice: Vec<_> = moved.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    assert_eq!(hive.ok(&advice)["text"], "one");

    hive.send("old", "say: two");
    hive.explained("old", |it| it["resumesAt"].is_u64());
    fs::remove_file(hive.path(".acme/limit")).unwrap();
    hive.ok(&["ctl", "queue", "resume", "old"]);
    assert_eq!((hive.read("old").as_str(), hive.tiles().len()), ("two", 2));
}

#[test]
fn two_accounts_at_their_limits_both_wait() {
    let hive = with_spare(&[]);
    hive.write("spare/limit", &in_seconds(3600));
    let spawn = ["ctl", "spawn", "--agent", "acme", "--on-limit", "handoff:acme@spare", "--name"];
    hive.ok(&[&spawn[..], &["old"]].concat());
    queue_into_limit(&hive);
    hive.ok(&["ctl", "queue", "resume", "old"]);
    noted(&hive, "old", "handed over to pane 2");
    assert_eq!(hive.explained("2", |it| it["resumesAt"].is_u64())["queued"], 2);

    hive.ok(&[&spawn[..], &["next", "--prompt", "say: more"]].concat());
    assert!(noted(&hive, "next", "at its limit too")["resumesAt"].is_u64());
    assert!(hive.text(&["ctl", "list"]).contains("at its limit too, in pane 2; usage limit"));
    assert_eq!(hive.tiles().len(), 3);
}

#[test]
fn a_pane_whose_handoff_fails_goes_on_at_its_reset() {
    let hive = with_spare(&["--command", "false"]);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "old", "--on-limit", "handoff:acme@spare"]);
    hive.wait("old", "idle");
    hive.write(".acme/limit", &in_seconds(10));
    let id = hive.send("old", "say: one")["promptId"].clone();
    assert!(noted(&hive, "old", "not handed over to acme")["resumesAt"].is_u64());
    let wait = json!({"pane": "old", "prompt_id": id, "timeout_ms": 60_000, "through_reset": true});
    assert_eq!(hive.call("agent.reply", wait)["text"], "one");
    assert!(tile(&hive, "old")["note"].is_null() && hive.tiles().len() == 1, "{:?}", hive.tiles());
}
