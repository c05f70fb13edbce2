//! Busy agents under a daemon that is killed again and again, and upgraded once.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Dice, Rig, size};
use crate::support::{eventually, is_alive, signal, wait_until_gone};

/// How long an agent may take over a few short turns, however often the daemon dies meanwhile.
const STUCK: Duration = Duration::from_secs(180);

struct Sent {
    text: String,
    is_acknowledged: bool,
}

/// Ends the other threads even if the one that holds it panics.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

#[test]
fn crashes_and_an_upgrade_cost_no_agent_prompt_setting_or_status() {
    let (rig, kills) = (Rig::new(), size("KILLS", 8));
    let names: Vec<String> = (0..size("AGENTS", 4)).map(|number| format!("a{number}")).collect();
    let pids: Vec<u64> = names.iter().enumerate().map(|(at, name)| rig.agent(name, at % 2 == 0)).collect();

    let over = AtomicBool::new(false);
    let (sent, profiles) = thread::scope(|scope| {
        let ending = Ending(&over);
        let users: Vec<_> = names.iter().map(|name| scope.spawn(|| prompt(&rig, name, &over))).collect();
        let settings = scope.spawn(|| add_profiles(&rig, &over));
        let mut dice = Dice::new("kills");
        for kill in (0..kills).take_while(|_| !over.load(SeqCst)) {
            if kill == kills / 2 {
                upgrade(&rig);
            }
            // One in four is killed while it may still be finding its panes.
            let is_early = dice.below(4) == 0;
            if !is_early {
                rig.run(&["ctl", "list"]);
            }
            dice.pause(if is_early { 150 } else { 2000 });
            kill_daemon(&rig);
        }
        drop(ending);
        (users.into_iter().map(|user| user.join().unwrap()).collect::<Vec<_>>(), settings.join().unwrap())
    });

    let inode = |path: &str| fs::metadata(path).unwrap().ino();
    let daemon = format!("/proc/{}/exe", rig.daemon().unwrap());
    assert_eq!(inode(&daemon), inode(rig.program.to_str().unwrap()), "the daemon is the newer binary");
    let in_doubt = check_prompts(&rig, &sent);
    let (config, _) = rig.client().request::<Value>("config.get", &json!({})).unwrap();
    let lost: Vec<_> = profiles.iter().filter(|name| config["config"]["profiles"][name].is_null()).collect();
    assert!(!profiles.is_empty() && lost.is_empty(), "lost settings: {lost:?}");
    check_statuses(&rig, &names, &pids);

    let (all, acknowledged) = (sent.iter().flatten(), |it: &&Sent| it.is_acknowledged);
    println!(
        "seed {}: {} agents outlived {kills} kills and an upgrade; {} prompts sent, {} acknowledged, \
         {in_doubt} shown as in doubt, none lost or repeated; {} settings kept",
        size("SEED", 1),
        names.len(),
        all.clone().count(),
        all.filter(acknowledged).count(),
        profiles.len(),
    );
}

fn kill_daemon(rig: &Rig) {
    let pid = eventually(|| rig.daemon().ok_or_else(|| rig.run(&["ctl", "list"]).json.to_string()));
    signal(pid, Signal::KILL);
    wait_until_gone(pid);
}

/// Sends short bursts of prompts and waits for each, as a script does.
fn prompt(rig: &Rig, name: &str, over: &AtomicBool) -> Vec<Sent> {
    let (mut dice, mut sent, _ending) = (Dice::new(name), Vec::<Sent>::new(), Ending(over));
    while !over.load(SeqCst) {
        for left in (0..=dice.below(3)).rev() {
            let verb = match dice.below(8) {
                // A failure holds what is queued behind it, and nothing is accepted behind a dialog.
                0 if left == 0 => "fail:",
                1 | 2 if left == 0 => "run: echo",
                1..=4 => "slow:",
                _ => "say:",
            };
            let text = format!("{verb} {name}-{}", sent.len());
            sent.push(Sent { is_acknowledged: rig.run(&["ctl", "send", name, &text]).code == 0, text });
        }
        settle(rig, name);
        let last = sent.last().unwrap();
        let reply = rig.run(&["ctl", "read", name, "--timeout", "60000"]);
        if let Some(said) =
            last.text.strip_prefix("say: ").filter(|_| last.is_acknowledged && reply.code == 0)
        {
            assert_eq!(reply.json["text"], said, "{}", rig.describe(name));
        }
        dice.pause(1500);
    }
    sent
}

fn settle(rig: &Rig, name: &str) {
    let began = Instant::now();
    loop {
        let waited = rig.run(&["ctl", "wait", name, "--timeout", "20000"]).json;
        match waited["status"].as_str() {
            Some("idle" | "done") => return,
            Some("blocked") => drop(rig.allow(name)),
            _ => {}
        }
        assert!(began.elapsed() < STUCK, "{name} is stuck: {waited}\n{}", rig.describe(name));
    }
}

/// Gives the names of those that were acknowledged.
fn add_profiles(rig: &Rig, over: &AtomicBool) -> Vec<String> {
    let (client, mut dice) = (rig.client(), Dice::new("settings"));
    let names = (0..).take_while(|_| !over.load(SeqCst)).map(|number| format!("p{number}"));
    let is_added = |name: &String| {
        dice.pause(1500);
        let patch = json!({"patch": {"profiles": {name.as_str(): {"agent": "acme"}}}});
        client.request::<Value>("config.patch", &patch).is_ok()
    };
    names.filter(is_added).collect()
}

/// Replaces the binary under a running daemon, which must still open a pane and hear its hooks.
fn upgrade(rig: &Rig) {
    rig.ok(&["ctl", "list"]);
    rig.install();
    rig.agent("upgraded", false);
    rig.ok(&["ctl", "send", "upgraded", "say: up"]);
    assert_eq!(rig.ok(&["ctl", "read", "upgraded"])["text"], "up");
    eventually(|| {
        let evidence = rig.ok(&["ctl", "explain", "upgraded"])["evidence"].clone();
        let is_heard = evidence.as_array().unwrap().iter().any(|it| it["source"] == "hook");
        is_heard.then_some(()).ok_or(evidence.to_string())
    });
}

/// Compares what was sent with the agents' own journals. Gives the number of prompts in doubt.
fn check_prompts(rig: &Rig, sent: &[Vec<Sent>]) -> usize {
    let queue = rig.ok(&["ctl", "queue", "list"])["prompts"].as_array().unwrap().clone();
    let journalled = rig.hive.prompts();
    let doubts: Vec<&Value> = queue.iter().filter(|it| it["state"] == "in_doubt").collect();
    for doubt in &doubts {
        let arrived = journalled.iter().any(|text| doubt["text"] == *text);
        println!("in doubt, and {} the journal: {doubt}", if arrived { "in" } else { "not in" });
    }
    for sent in sent {
        assert!(sent.iter().any(|prompt| prompt.is_acknowledged), "an agent took no prompt");
        let mut last = None;
        for Sent { text, is_acknowledged } in sent {
            let places: Vec<usize> = (0..journalled.len()).filter(|at| journalled[*at] == *text).collect();
            assert!(places.len() <= 1, "{text:?} was repeated");
            let is_owed = *is_acknowledged && !doubts.iter().any(|doubt| doubt["text"] == *text);
            assert!(!is_owed || !places.is_empty(), "{text:?} was lost; the queue holds {queue:#?}");
            if let Some(place) = places.first() {
                assert!(last.replace(*place) < Some(*place), "{text:?} overtook an earlier prompt");
            }
        }
    }
    let is_known = |text: &&String| *text == "say: up" || sent.iter().flatten().any(|it| it.text == **text);
    assert_eq!(journalled.iter().find(|text| !is_known(text)), None, "nobody sent this");
    doubts.len()
}

/// Brings each agent into a known state, and asks a daemon that has just started.
fn check_statuses(rig: &Rig, names: &[String], pids: &[u64]) {
    let states = [("hang:", "working"), ("run: true", "blocked"), ("say: last", "done")];
    for (name, (prompt, status)) in names.iter().zip(states.iter().cycle()) {
        rig.wait(name, "idle");
        rig.ok(&["ctl", "send", name, prompt]);
        rig.wait(name, status);
    }
    kill_daemon(rig);
    for ((name, pid), (_, status)) in names.iter().zip(pids).zip(states.iter().cycle()) {
        let found = rig.ok(&["ctl", "explain", name]);
        assert!(is_alive(*pid), "{name} died");
        assert_eq!((&found["pid"], &found["status"]), (&json!(pid), &json!(status)), "{found:#}");
    }
}
