use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{converse, pid_of};
use crate::hooks::{HOOKED, integrated};
use crate::support::{Hive, eventually, parent_of, skip};
use crate::together::inside;

const HOUR: i64 = 3600;

/// A home in which every process reads the clock that [`set_clock`] moves.
fn with_own_clock() -> Option<Hive> {
    let mut hive = integrated(HOOKED);
    let (source, library) = (hive.write("clock.c", include_str!("clock.c")), hive.path("clock.so"));
    let mut compiler = Command::new("cc");
    compiler.args([format!("-DOFFSET={:?}", hive.path("offset")), format!("-DLIBRARY={library:?}")]);
    let Ok(compiled) = compiler.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(source).status() else {
        skip("moving the clock needs `cc`");
        return None;
    };
    assert!(compiled.success());
    hive.set("LD_PRELOAD", library.display());
    Some(hive)
}

fn set_clock(hive: &Hive, offset: i64) {
    symlink(offset.to_string(), hive.path("next")).unwrap();
    fs::rename(hive.path("next"), hive.path("offset")).unwrap();
}

fn outlasts_a_jump_of(step: i64) {
    let Some(mut hive) = with_own_clock() else { return };
    // The stand-in's provider takes whatever is older than its session for the history of a fork.
    set_clock(&hive, -10 * HOUR);
    hive.agent("boss");
    hive.set("ACME_REPORTS", 1);
    hive.agent("a");
    let holder = fs::read_to_string(format!("/proc/{}/maps", parent_of(pid_of(&hive, "a")))).unwrap();
    if cfg!(target_feature = "crt-static") {
        return skip("this binary takes no preloaded library");
    }
    assert!(holder.contains("clock.so"), "the holder runs on the real clock");
    inside(&hive, "boss", &["ctl", "spawn", "--agent", "acme", "--name", "kid", "--prompt", "say: early"]);
    let await_relayed = |word: &str| {
        let is_it = |prompt: &String| prompt.starts_with("[hive]") && prompt.ends_with(word);
        eventually(|| hive.prompts().iter().any(is_it).then_some(()).ok_or(format!("{:?}", hive.prompts())));
        hive.wait("boss", "idle");
    };
    await_relayed("early");
    converse(&hive, "a", "first");
    set_clock(&hive, 0);
    hive.send("kid", "say: timely");
    await_relayed("timely");
    converse(&hive, "a", "before");
    hive.send("a", "run: true");
    hive.wait("a", "blocked");

    set_clock(&hive, step);
    hive.ok(&["ctl", "approve", hive.request()["id"].as_str().unwrap(), "allow"]);
    assert_eq!(hive.read("a"), "The command succeeded.");
    hive.send("kid", "say: late");
    await_relayed("late");
    for name in ["a", "boss"] {
        hive.send(name, "hang:");
        hive.wait(name, "working");
        assert_eq!(hive.send(name, "say: queued")["delivery"], "queued");
    }
    assert_eq!(hive.run(&["ctl", "wait", "a", "--timeout", "200"]).code, 4);
    hive.keys("a", "x,Backspace");

    set_clock(&hive, 2 * step);
    for name in ["a", "boss"] {
        hive.keys(name, "Escape");
        hive.explained(name, |it| it["held"] == true);
        hive.ok(&["ctl", "queue", "resume", name]);
        assert_eq!(hive.read(name), "queued");
    }

    hive.kill_daemon();
    set_clock(&hive, 3 * step);
    for name in ["a", "boss"] {
        hive.wait(name, "idle");
        assert_eq!(hive.read(name), "queued");
        converse(&hive, name, "after");
        hive.wait(name, "done");
    }
    assert_eq!(hive.prompts().iter().filter(|prompt| prompt.starts_with("[hive]")).count(), 3);
    assert_eq!(hive.ok(&["ctl", "queue", "list"])["prompts"], serde_json::json!([]));
}

#[test]
fn statuses_prompts_and_replies_outlast_a_clock_that_jumps_ahead() {
    outlasts_a_jump_of(HOUR);
}

#[test]
fn statuses_prompts_and_replies_outlast_a_clock_that_jumps_back() {
    outlasts_a_jump_of(-HOUR);
}
