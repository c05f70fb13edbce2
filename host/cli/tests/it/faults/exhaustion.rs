use std::fs;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::json;

use super::{converse, is_isolated, pid_of};
use crate::support::{Hive, eventually, finish, skip};

/// Gives the limit that it had.
fn limit_descriptors(pid: u64, current: Option<u64>) -> Option<u64> {
    let limit = Rlimit { current, ..getrlimit(Resource::Nofile) };
    prlimit(Pid::from_raw(pid as i32), Resource::Nofile, limit).unwrap().current
}

/// How often its main thread has gone to sleep, which one that spins never does.
fn naps(pid: u64) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let count = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
    count.unwrap().trim().parse().unwrap()
}

#[test]
fn a_daemon_without_descriptors_pauses_and_then_serves_those_who_waited() {
    let hive = Hive::new();
    hive.shell("a");
    hive.send("a", "acme");
    hive.explained("a", |it| it["session"].is_string());
    hive.send("a", r"run: until [ -e go ]; do for w in ab cd; do printf '\033]0;%s\007' $w >/dev/tty; sleep 0.05; done; done");
    hive.wait("a", "blocked");
    hive.keys("a", "1");
    hive.wait("a", "working");
    assert_eq!(hive.send("a", "say: queued")["delivery"], "queued");
    let (daemon, agent) = (hive.daemon_pid(), pid_of(&hive, "a"));

    let usual = limit_descriptors(daemon, Some(3));
    let waiting = hive.start(&["ctl", "list"]);
    let failures = || {
        fs::read_to_string(hive.path("hive/state/default.log")).unwrap().matches("accepting a client").count()
    };
    eventually(|| (failures() > 0).then_some(()).ok_or("no failure is logged".into()));
    // The changing title makes the daemon look at processes, which it cannot do now.
    let before = naps(daemon);
    eventually(|| (naps(daemon) > before + 60).then_some(()).ok_or("it never sleeps".into()));
    assert_eq!(failures(), 1);

    limit_descriptors(daemon, usual);
    assert_eq!(finish(waiting).code, 0);
    hive.write("project/go", "");
    assert_eq!(hive.read("a"), "queued");
    assert_eq!((hive.daemon_pid(), pid_of(&hive, "a")), (daemon, agent));
}

#[test]
fn without_file_watches_status_and_replies_work_and_explain_says_what_is_lost() {
    if !is_isolated("exhaustion::without_file_watches_status_and_replies_work_and_explain_says_what_is_lost")
    {
        return;
    }
    // Each user namespace has this limit to itself.
    let limit = |watches: &str| fs::write("/proc/sys/user/max_inotify_watches", watches);
    if let Err(error) = limit("0") {
        return skip(&format!("file watches cannot be limited: {error}"));
    }
    let hive = Hive::new();
    hive.agent("a");
    converse(&hive, "a", "unwatched");
    hive.send("a", "run: true");
    hive.wait("a", "blocked");
    hive.keys("a", "1");
    hive.wait("a", "idle");
    let explanation = hive.text(&["ctl", "explain", "a"]);
    assert!(explanation.contains("once a second") && explanation.contains("exhausted"), "{explanation}");

    let daemon = hive.daemon_pid();
    fs::remove_file(hive.socket()).unwrap();
    converse(&hive, "a", "reachable");
    assert_eq!(hive.daemon_pid(), daemon);

    limit("1000").unwrap();
    eventually(|| {
        let fault = hive.call("agent.explain", json!({"pane": "a"}))["provider_fault"].take();
        fault.is_null().then_some(()).ok_or(fault.to_string())
    });
}
