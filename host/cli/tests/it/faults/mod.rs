//! What each fault of the machine costs. docs/troubleshooting.md says the same in words.
#![cfg(target_os = "linux")]

mod clock;
mod disk;
mod exhaustion;
mod sockets;

use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Hive, PROGRAM, parent_of, signal, skip, wait_until_gone};

/// Holds the user namespace that a test has left.
const OUTER_NAMESPACE: &str = "HIVE_TEST_OUTER_NAMESPACE";

/// True inside a user and mount namespace of the test's own. Outside, it runs the test there and gives false.
fn is_isolated(test: &str) -> bool {
    let namespace = fs::read_link("/proc/self/ns/user").unwrap_or_default();
    if let Some(outer) = env::var_os(OUTER_NAMESPACE) {
        assert_ne!(outer, namespace);
        replace_tmp();
        return true;
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]);
        command
    };
    let probe = unshare().args(["mount", "-t", "tmpfs", "tmpfs", "/tmp"]).output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        skip("it needs `unshare` and leave to create namespaces");
    } else {
        let mut inner = unshare();
        inner.arg(env::current_exe().unwrap()).args(["--exact", &format!("faults::{test}")]);
        let output = inner.env(OUTER_NAMESPACE, namespace).env_remove("TMPDIR").output().unwrap();
        let said = [output.stdout, output.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        assert!(said.contains("ok. 1 passed"), "{said}");
        said.lines()
            .filter_map(|line| line.strip_prefix(&format!("skipped: faults::{test}: ")))
            .for_each(skip);
    }
    false
}

/// Every user is root in the namespace, and must not leave root's folders in the real `/tmp`. The checkout and the
/// build stay where they are, even beneath it.
fn replace_tmp() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).parent();
    let kept = [checkout, build].map(Option::unwrap).map(|folder| (folder, fs::File::open(folder).unwrap()));
    mount(&["-t", "tmpfs", "tmpfs", "/tmp"]);
    for (folder, opened) in kept {
        fs::create_dir_all(folder).unwrap();
        let source = format!("/proc/{}/fd/{}", std::process::id(), opened.as_raw_fd());
        mount(&["--no-canonicalize", "--rbind", &source, folder.to_str().unwrap()]);
    }
}

fn mount(args: &[&str]) {
    assert!(Command::new("mount").args(args).status().unwrap().success(), "mount {args:?}");
}

fn pid_of(hive: &Hive, pane: &str) -> u64 {
    hive.explain(pane)["pid"].as_u64().unwrap()
}

#[track_caller]
fn converse(hive: &Hive, pane: &str, word: &str) {
    hive.send(pane, &format!("say: {word}"));
    assert_eq!(hive.read(pane), word);
}

#[test]
fn a_killed_holder_costs_its_own_pane_and_a_restart_resumes_the_session() {
    let hive = Hive::new();
    for name in ["struck", "bystander"] {
        hive.agent(name);
        converse(&hive, name, name);
    }
    hive.send("struck", "hang:");
    assert_eq!(hive.send("struck", "say: waiting")["delivery"], "queued");
    let (agent, session) = (pid_of(&hive, "struck"), hive.explain("struck")["session"].clone());
    signal(parent_of(agent), Signal::KILL);
    wait_until_gone(agent);
    hive.explained("struck", |it| it["exit"] == json!({"code": null, "signal": null}));
    assert_eq!(hive.ok(&["ctl", "queue", "list"])["prompts"][0]["text"], "say: waiting");
    converse(&hive, "bystander", "unharmed");

    hive.ok(&["ctl", "restart", "struck"]);
    hive.wait("struck", "idle");
    converse(&hive, "struck", "back");
    assert_eq!(hive.explain("struck")["session"], session);
}

#[test]
fn a_state_file_that_is_damaged_inside_costs_no_agent_or_status() {
    let hive = Hive::new();
    hive.agent("a");
    hive.send("a", "run: true");
    hive.wait("a", "blocked");
    let agent = pid_of(&hive, "a");
    hive.ok(&["server", "stop"]);
    let path = hive.path("hive/state/default.db");
    let mut bytes = fs::read(&path).unwrap();
    let first_page = 4096;
    bytes[first_page..].fill(0xa5);
    fs::write(&path, &bytes).unwrap();

    hive.wait("a", "blocked");
    assert_eq!(fs::read(hive.path("hive/state/default.db.damaged-1")).unwrap(), bytes);
    assert_eq!(pid_of(&hive, "a"), agent);
    hive.keys("a", "1");
    hive.wait("a", "idle");
    converse(&hive, "a", "on");
}

#[test]
fn a_daemon_that_starts_from_a_replaced_binary_gives_panes_the_new_one() {
    let hive = Hive::empty();
    let script = r#"cp "$0" hive && exec 3<hive && cp "$0" new && mv new hive &&
        /proc/self/fd/3 ctl run --name p -- sh -c '"$HIVE_BIN_PATH" server status; exec cat'"#;
    let output = hive.program("sh").args(["-c", script, PROGRAM]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    hive.see("p", "runs as process");
    assert_eq!(fs::read_link(format!("/proc/{}/exe", hive.daemon_pid())).unwrap(), hive.path("project/hive"));
}

#[test]
fn the_cache_keeps_the_components_that_were_used_last() {
    let hive = Hive::empty();
    fs::remove_file(hive.path("hive/cache")).unwrap();
    let entry = |number: u64| format!("hive/cache/{number:064x}-0.v1");
    for number in 0..40 {
        let used = std::time::UNIX_EPOCH + std::time::Duration::from_secs(number);
        let file = fs::File::open(hive.write(&entry(number), "old")).unwrap();
        file.set_times(fs::FileTimes::new().set_accessed(used)).unwrap();
    }
    let other = hive.write("hive/cache/not-an-entry", "");
    hive.install_stand_in();
    hive.ok(&["history", "list", "--agent", "acme", "--all"]);
    let kept: Vec<u64> = (0..40).filter(|number| hive.path(&entry(*number)).exists()).collect();
    assert_eq!((kept, other.exists()), ((9..40).collect(), true));
}
