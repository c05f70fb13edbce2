use std::fs;

use super::{converse, pid_of};
use crate::support::{Hive, eventually, wait_until_gone};

/// Asks with a command that starts nothing.
fn await_daemon(hive: &Hive, pid: u64) {
    eventually(|| {
        let status = hive.ok(&["server", "status"]);
        (status["pid"] == pid).then_some(()).ok_or(status.to_string())
    });
}

fn await_files(hive: &Hive, paths: &[&str]) {
    eventually(|| {
        paths.iter().find(|it| !hive.path(it).exists()).map_or(Ok(()), |it| Err(format!("no {it}")))
    });
}

/// In one step, so that nothing can come back halfway.
fn delete_folder(hive: &Hive, folder: &str) {
    fs::rename(hive.path(folder), hive.path("doomed")).unwrap();
    fs::remove_dir_all(hive.path("doomed")).unwrap();
}

/// An agent in a terminal and one over ACP, with their pids.
fn with_agents() -> (Hive, [u64; 2]) {
    let hive = Hive::new();
    hive.agent("a");
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "tab"]);
    ["a", "tab"].iter().for_each(|name| converse(&hive, name, "before"));
    let pids = ["a", "tab"].map(|name| pid_of(&hive, name));
    (hive, pids)
}

fn check_agents(hive: &Hive, pids: [u64; 2]) {
    assert_eq!(["a", "tab"].map(|name| pid_of(hive, name)), pids);
    ["a", "tab"].iter().for_each(|name| converse(hive, name, "after"));
}

#[test]
fn deleted_sockets_come_back_by_themselves() {
    let (hive, pids) = with_agents();
    let (daemon, socket) = (hive.daemon_pid(), hive.socket());
    let holders = ["hive/run/panes/1", "hive/run/panes/2", "hive/run/panes/2.acp"];
    fs::remove_file(&socket).unwrap();
    await_daemon(&hive, daemon);
    fs::remove_file(hive.path(holders[0])).unwrap();
    await_files(&hive, &holders);
    for _ in 0..2 {
        delete_folder(&hive, "hive/run");
        await_daemon(&hive, daemon);
        await_files(&hive, &holders);
    }
    hive.kill_daemon();
    check_agents(&hive, pids);
}

#[test]
fn holders_whose_sockets_went_while_no_daemon_ran_are_found_and_not_started_twice() {
    let (hive, pids) = with_agents();
    hive.kill_daemon();
    delete_folder(&hive, "hive/run");
    check_agents(&hive, pids);
}

#[test]
fn a_daemon_that_lost_its_state_folder_too_leaves_the_panes_to_the_next() {
    let (hive, pids) = with_agents();
    let (daemon, socket) = (hive.daemon_pid(), hive.socket());
    delete_folder(&hive, "hive/state");
    fs::remove_file(socket).unwrap();
    wait_until_gone(daemon);
    check_agents(&hive, pids);
}
