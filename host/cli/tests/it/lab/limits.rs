//! Usage limits, quota and context.

use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use serde_json::{Value, json};

use super::{Agent, Lab};
use crate::support::eventually;

/// Claude Code continues some minutes after the reset.
const PATIENCE: Duration = Duration::from_secs(8 * 60);

fn subscriber() -> Lab {
    let mut lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    lab.set("ANTHROPIC_API_KEY", "");
    lab.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
    lab
}

/// Gives the reset, in Unix milliseconds.
fn limit_for(seconds: u64) -> u64 {
    let reset = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds;
    fs::write("/tmp/limit", reset.to_string()).unwrap();
    reset * 1000
}

#[track_caller]
fn tile_with(lab: &Lab, test: impl Fn(&Value) -> bool) -> Value {
    eventually(|| {
        let tile = lab.tiles().remove(0);
        if test(&tile) { Ok(tile) } else { Err(format!("{tile:#}")) }
    })
}

fn queued_work_outlasts_a_limit_and_a_crash(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "say: hello"]);
    assert_eq!(lab.read("rev"), "hello");
    tile_with(lab, |tile| tile["context"]["used"].as_u64() >= Some(1000));
    eventually(|| match lab.ok(&["quota"]) {
        quota if quota["data"][0]["windows"][0]["usedPercent"] == 42.0 => Ok(()),
        quota => Err(quota.to_string()),
    });

    lab.send("rev", "slow: busy");
    eventually(|| if lab.heard().len() == 2 { Ok(()) } else { Err(format!("{:?}", lab.heard())) });
    let reset = limit_for(60);
    let words = ["one", "two", "three"];
    let ids = words.map(|word| lab.send("rev", &format!("say: {word}"))["promptId"].clone());
    let waiting = tile_with(lab, |tile| tile["cause"] == "usage_limit" && !tile["resumesAt"].is_null());
    assert!((reset..reset + 10_000).contains(&waiting["resumesAt"].as_u64().unwrap()), "{waiting:#}");
    assert!(waiting["held"] == true && waiting["detail"].as_str().unwrap().contains("limit"), "{waiting:#}");

    lab.kill_daemon();
    tile_with(lab, |tile| tile["resumesAt"] == waiting["resumesAt"]);
    let deadline = Instant::now() + PATIENCE;
    while lab.heard().last().is_none_or(|last| last != "say: three") {
        assert!(Instant::now() < deadline, "the work did not go on: {:#}", lab.tiles()[0]);
        thread::sleep(Duration::from_millis(250));
    }
    for (id, word) in ids.iter().zip(words).rev() {
        assert_eq!(lab.ok(&["ctl", "read", "rev", "--prompt", id.as_str().unwrap()])["text"], word);
    }
    // The first is heard at the limit, and again as its turn is continued.
    let heard = lab.heard();
    let requests: Vec<_> = heard[2..].iter().filter_map(|prompt| prompt.lines().next_back()).collect();
    assert_eq!(requests, ["say: one", "say: one", "say: two", "say: three"]);
    tile_with(lab, |tile| tile["outcome"] == "finished" && tile["held"] == false);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_as_a_subscriber_finishes_its_queue_after_a_reset() {
    queued_work_outlasts_a_limit_and_a_crash(&subscriber());
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_finishes_its_queue_after_a_reset() {
    queued_work_outlasts_a_limit_and_a_crash(&Lab::new(Agent { id: "codex", ..Agent::USUAL }));
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_has_its_menu_at_a_distant_reset_closed_when_the_work_goes_on() {
    let lab = subscriber();
    limit_for(3 * 24 * 3600);
    lab.spawn("rev", &["--prompt", "say: one"]);
    lab.see("rev", "Stop and wait");
    tile_with(&lab, |tile| tile["cause"] == "usage_limit" && !tile["resumesAt"].is_null());
    lab.send("rev", "say: two");
    limit_for(0);
    lab.ok(&["ctl", "queue", "resume", "rev"]);
    assert_eq!(lab.read("rev"), "two");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_keeps_the_users_status_line_with_and_without_an_access_level() {
    let lab = subscriber();
    let line = |command: &str| json!({"statusLine": {"type": "command", "command": command}}).to_string();
    lab.write(".claude/settings.json", &line("grep -o context_window_size"));
    lab.spawn("one", &["--prompt", "say: hello", "--access", "workspace"]);
    lab.see("one", "context_window_size");
    tile_with(&lab, |tile| tile["context"]["used"] == 1000);
    lab.ok(&["ctl", "close", "one"]);

    lab.write("project/.claude/settings.json", &line("echo shared line"));
    lab.write("project/.claude/settings.local.json", &line("echo local line"));
    lab.spawn("two", &["--prompt", "say: hello"]);
    lab.see("two", "local line");
    tile_with(&lab, |tile| tile["context"]["used"] == 1000);
}
