//! One daemon under steady churn: what it holds must not grow.

use std::fs;
use std::time::{Duration, Instant};

use hive_protocol::PaneRef;
use hive_protocol::methods::{EventsSubscribe, TerminalAttach};

use super::{Dice, Rig, size};
use crate::support::{eventually, sh};

const RESIDENTS: [&str; 3] = ["a", "b", "c"];
const WARM_UP_ROUNDS: usize = 3;
const FEWEST_ROUNDS: usize = 3;
/// Room for the allocator. A short run also has the agents that stay fill what is kept of them.
const SPARE_KIB: usize = 512;
const SPARE_KIB_IN_SHORT_RUN: usize = 4096;
/// Each adds this much to a conversation, so that what is kept of one is full within the first third of a long run.
const REPLY_BYTES: usize = 12_000;

#[derive(Clone, Copy, Debug)]
struct Sample {
    second: u64,
    /// Resident and anonymous, so that it does not depend on what the kernel keeps of the binary.
    memory_kib: usize,
    descriptors: usize,
    threads: usize,
    /// The daemon's children, dead or alive, and all that run the binary.
    processes: usize,
}

#[test]
fn memory_descriptors_threads_and_processes_stay_flat() {
    let mut rig = Rig::new();
    rig.hive.set("ACME_SPINNER", 0);
    rig.hive.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
    sh(&rig.hive, "git init -q; git commit -q --allow-empty -m first");
    for name in RESIDENTS {
        rig.agent(name, name != "b");
    }
    let (daemon, mut dice) = (rig.daemon().unwrap(), Dice::new("churn"));
    (0..WARM_UP_ROUNDS).for_each(|round| churn(&rig, round, &mut dice));

    let (began, length) = (Instant::now(), Duration::from_secs(size("SECONDS", 0)));
    let mut samples = Vec::new();
    while samples.len() < FEWEST_ROUNDS || began.elapsed() < length {
        churn(&rig, samples.len(), &mut dice);
        samples.push(sample(&rig, daemon, began));
    }
    println!("{} rounds\nsecond  memory KiB  descriptors  threads  processes", samples.len());
    for it in samples.iter().step_by(samples.len().div_ceil(15)).chain(samples.last()) {
        let Sample { second, memory_kib, descriptors, threads, processes } = it;
        println!("{second:>6}  {memory_kib:>10}  {descriptors:>11}  {threads:>7}  {processes:>9}");
    }

    assert_eq!(rig.daemon(), Some(daemon), "the daemon was replaced");
    // What is kept of each agent is bounded, and has to be full before memory can be level.
    let early = &samples[..samples.len() * 2 / 3];
    let spare = if length.is_zero() { SPARE_KIB_IN_SHORT_RUN } else { SPARE_KIB };
    let most = |of: fn(&Sample) -> usize| early.iter().map(of).max().unwrap();
    eventually(|| {
        let last = sample(&rig, daemon, began);
        let is_flat = last.memory_kib <= most(|it| it.memory_kib) + spare
            && last.descriptors <= most(|it| it.descriptors)
            && last.threads <= most(|it| it.threads)
            && last.processes <= most(|it| it.processes);
        is_flat.then_some(()).ok_or(format!("{last:?} after {:?}", early.last()))
    });
}

/// Ends with the panes and clients that it began with.
fn churn(rig: &Rig, round: usize, dice: &mut Dice) {
    let (client, resident) = (rig.client(), RESIDENTS[dice.below(RESIDENTS.len() as u64) as usize]);
    let _subscriber = client.open(&EventsSubscribe { after_sequence: None }).unwrap();
    rig.agent("visitor", dice.below(2) == 0);
    rig.ok(&["ctl", "run", "--name", "flood", "--", "sh", "-c", "seq 2000; exec cat"]);
    let _attached = [resident, "visitor", "flood"].map(|name| {
        client.open(&TerminalAttach { pane: PaneRef(name.into()), size: None, mirror: false }).unwrap()
    });
    for name in [resident, "visitor"] {
        let words = format!("{round}{}", " and so on".repeat(REPLY_BYTES / 10));
        rig.ok(&["ctl", "send", name, &format!("say: {words}")]);
        assert_eq!(rig.ok(&["ctl", "read", name])["text"], words);
    }
    rig.ok(&["ctl", "send", resident, "run: true"]);
    eventually(|| rig.allow(resident).ok_or_else(|| rig.describe(resident)));
    rig.wait(resident, "idle");
    for name in ["visitor", "flood"] {
        rig.ok(&["ctl", "close", name]);
    }
    // One never sleeps, since that reads its conversation anew.
    match round % 3 {
        0 => drop(rig.ok(&["ctl", "sleep", RESIDENTS[1 + dice.below(2) as usize]])),
        1 => meet_a_limit(rig, resident),
        _ => land(rig, round),
    }
}

fn meet_a_limit(rig: &Rig, name: &str) {
    rig.hive.limit_usage();
    rig.ok(&["ctl", "send", name, "say: too much"]);
    assert_eq!(rig.run(&["ctl", "read", name]).json["cause"], "usage_limit", "{}", rig.describe(name));
    fs::remove_file(rig.hive.path(".acme/limit")).unwrap();
    rig.ok(&["ctl", "queue", "resume", name]);
    eventually(|| {
        let explanation = rig.ok(&["ctl", "explain", name]);
        (explanation["outcome"] == "finished").then_some(()).ok_or_else(|| rig.describe(name))
    });
}

fn land(rig: &Rig, round: usize) {
    let branch = format!("topic-{round}-{}", hive_protocol::condition::now_ms());
    let prompt = format!("run: echo {branch} > work.txt");
    rig.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "lander",
        "--worktree",
        &branch,
        "--prompt",
        &prompt,
    ]);
    eventually(|| rig.allow("lander").ok_or_else(|| rig.describe("lander")));
    rig.wait("lander", "idle");
    rig.ok(&["land", "lander", "--gate", "true"]);
    rig.ok(&["ctl", "close", "lander"]);
    rig.ok(&["worktree", "remove", &branch]);
    assert_eq!(sh(&rig.hive, "cat work.txt"), branch);
}

fn sample(rig: &Rig, daemon: u64, began: Instant) -> Sample {
    let field = |pid: u64, name: &str| -> Option<usize> {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
    };
    let pids = fs::read_dir("/proc").unwrap().filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
    Sample {
        second: began.elapsed().as_secs(),
        memory_kib: field(daemon, "RssAnon:").unwrap(),
        descriptors: fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().count(),
        threads: field(daemon, "Threads:").unwrap(),
        processes: pids
            .filter(|pid| rig.runs_here(*pid) || field(*pid, "PPid:") == Some(daemon as usize))
            .count(),
    }
}
