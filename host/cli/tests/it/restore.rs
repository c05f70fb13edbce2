use std::fs;

use hive_os::process;
use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Hive, eventually, parent_of, signal, wait_until_gone};

/// The first process of each running pane, with its holder.
fn processes(hive: &Hive) -> Vec<(u64, u64)> {
    let is_holder =
        |pid: u64| process::facts(pid as u32).unwrap().argv.get(1).is_some_and(|word| word == "holder");
    let root_of = |pid: u64| {
        std::iter::successors(Some(pid), |pid| Some(parent_of(*pid))).find(|pid| is_holder(parent_of(*pid)))
    };
    hive.tiles()
        .iter()
        .filter_map(|tile| root_of(tile["pid"].as_u64()?))
        .map(|root| (root, parent_of(root)))
        .collect()
}

fn kill_all(pids: impl IntoIterator<Item = u64>) {
    let family: Vec<u64> =
        pids.into_iter().flat_map(|pid| process::descendants(&[pid as u32])).map(u64::from).collect();
    for pid in &family {
        let _ =
            rustix::process::kill_process(rustix::process::Pid::from_raw(*pid as i32).unwrap(), Signal::KILL);
    }
    family.into_iter().for_each(wait_until_gone);
}

/// A power cut. `holders` are those of panes that have already ended.
pub fn reboot(hive: &Hive, holders: &[u64]) {
    let running = processes(hive);
    hive.kill_daemon();
    kill_all(running.iter().map(|(_, holder)| *holder).chain(holders.iter().copied()));
}

/// Starts an agent with one finished turn, and gives its session.
fn converse(hive: &Hive, name: &str, more: &[&str]) -> Value {
    hive.ok(&[
        &["ctl", "spawn", "--agent", "acme", "--name", name, "--prompt", &format!("say: {name}")],
        more,
    ]
    .concat());
    hive.read(name);
    hive.explain(name)["session"].clone()
}

fn facts(hive: &Hive, pane: &str) -> process::Facts {
    hive.wait(pane, "idle");
    process::facts(hive.explain(pane)["pid"].as_u64().unwrap() as u32).unwrap()
}

/// The session as the agent itself has it.
fn own_session(hive: &Hive, pane: &str, store: &str) -> Value {
    let file = hive.path(&format!("{store}/running/{}.json", facts(hive, pane).pid));
    serde_json::from_str::<Value>(&fs::read_to_string(file).unwrap()).unwrap()["session"].clone()
}

fn note(hive: &Hive, pane: &str) -> String {
    hive.explain(pane)["note"].as_str().unwrap().to_owned()
}

#[test]
fn two_agents_in_one_folder_each_resume_their_own_session_with_their_flags() {
    let hive = Hive::new();
    let sessions = [converse(&hive, "left", &["--model", "big"]), converse(&hive, "right", &[])];
    let layout =
        || hive.tiles().iter().map(|tile| (tile["tileId"].clone(), tile["name"].clone())).collect::<Vec<_>>();
    let before = layout();
    for _ in 0..2 {
        reboot(&hive, &[]);
        assert_eq!(layout(), before);
        assert_eq!(["left", "right"].map(|pane| own_session(&hive, pane, ".acme")), sessions);
        assert!(facts(&hive, "left").argv.join(" ").contains("--model big"));
    }
    hive.send("left", "say: again");
    assert_eq!(hive.read("left"), "again");
    assert_eq!(hive.prompts().len(), 3);
}

#[test]
fn an_agent_typed_into_a_shell_comes_back_in_its_folder_and_account_without_its_prompt() {
    let hive = Hive::new();
    hive.write("project/a/file", "");
    hive.shell("sh");
    hive.send("sh", "cd a; ACME_HOME=$HOME/second acme --model big 'say: build'");
    hive.explained("sh", |explanation| {
        explanation["outcome"] == "finished" && explanation["session"].is_string()
    });
    let session = hive.explain("sh")["session"].clone();
    for _ in 0..2 {
        reboot(&hive, &[]);
        assert_eq!(own_session(&hive, "sh", "second"), session);
        let agent = facts(&hive, "sh");
        assert_eq!(agent.cwd, Some(hive.path("project/a")));
        assert!(agent.argv.join(" ").ends_with("--model big"), "{:?}", agent.argv);
        hive.explained("sh", |explanation| explanation["session"] == session);
    }
    hive.send("sh", "/exit");
    hive.see("sh", "ready>");
    reboot(&hive, &[]);
    assert_eq!(hive.see("sh", "ready>"), "ready>");
    assert_eq!(hive.explain("sh")["agent"], Value::Null);
}

#[test]
fn the_session_after_a_clear_is_the_one_restored_and_queued_prompts_follow_it() {
    let hive = Hive::new();
    let first = converse(&hive, "rev", &[]);
    hive.send("rev", "/clear");
    let second = hive.explained("rev", |explanation| explanation["session"] != first)["session"].clone();
    hive.send("rev", "hang:");
    hive.send("rev", "say: queued");
    reboot(&hive, &[]);
    assert_eq!(hive.read("rev"), "queued");
    assert_eq!(own_session(&hive, "rev", ".acme"), second);
}

#[test]
fn a_session_is_forgotten_if_its_agent_runs_on_unbound_and_kept_if_it_leaves() {
    let hive = Hive::new();
    let unbind = |pane: &str| {
        hive.ok(&["ctl", "run", "--name", pane, "--", "acme", "say: hello"]);
        let bound = hive.explained(pane, |it| it["outcome"] == "finished" && it["session"].is_string());
        fs::remove_file(hive.path(&format!(".acme/running/{}.json", bound["pid"]))).unwrap();
        bound["session"].clone()
    };
    let session = unbind("leaves");
    hive.send("leaves", "/exit");
    unbind("stays");
    hive.explained("stays", |explanation| explanation["session"].is_null());
    hive.ok(&["ctl", "restart", "leaves"]);
    assert_eq!(own_session(&hive, "leaves", ".acme"), session);
    hive.ok(&["ctl", "close", "leaves"]);
    reboot(&hive, &[]);
    assert_eq!(hive.tiles()[0]["status"], "exited");
}

#[test]
fn a_session_that_is_gone_is_named_and_a_fresh_start_is_offered() {
    let hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--model", "big"]);
    let old = hive.explained("rev", |explanation| explanation["session"].is_string())["session"].clone();
    reboot(&hive, &[]);
    assert_eq!(hive.tiles()[0]["status"], "exited");
    assert!(note(&hive, "rev").contains("is gone") && note(&hive, "rev").contains("--fresh"));
    hive.refused(&["ctl", "restart", "rev"], "SESSION_UNKNOWN");
    assert_eq!(hive.ok(&["ctl", "restart", "rev", "--fresh"])["tileId"], "1");
    assert_ne!(own_session(&hive, "rev", ".acme"), old);
    assert!(facts(&hive, "rev").argv.join(" ").contains("--model big"));
    assert_eq!(hive.explain("rev")["note"], Value::Null);
    hive.refused(&["ctl", "restart", "rev"], "BAD_REQUEST");
}

#[test]
fn a_folder_that_is_gone_is_named_and_nothing_starts_elsewhere() {
    let hive = Hive::new();
    hive.write("doomed/file", "");
    let session = converse(&hive, "rev", &["--cwd", "../doomed"]);
    reboot(&hive, &[]);
    fs::remove_dir_all(hive.path("doomed")).unwrap();
    assert!(note(&hive, "rev").contains("doomed"));
    assert_eq!(hive.tiles()[0]["status"], "exited");
    let answer = hive.run(&["history", "resume", "acme", session.as_str().unwrap()]);
    assert!(answer.json["error"].as_str().unwrap().contains("doomed"), "{answer:?}");
}

#[test]
fn agents_that_a_shutdown_ended_come_back_and_one_that_was_quit_does_not() {
    let hive = Hive::new();
    let sessions = ["hung-up", "terminated", "quit"].map(|name| converse(&hive, name, &[]));
    hive.shell("sh");
    let running = processes(&hive);
    hive.send("quit", "/exit");
    for (name, (pid, _), blow) in [
        ("hung-up", running[0], Signal::HUP),
        ("terminated", running[1], Signal::TERM),
        ("sh", running[3], Signal::HUP),
    ] {
        signal(pid, blow);
        hive.explained(name, |explanation| !explanation["exit"].is_null());
    }
    hive.explained("quit", |explanation| !explanation["exit"].is_null());
    let daemon = hive.daemon_pid();
    signal(daemon, Signal::TERM);
    wait_until_gone(daemon);
    kill_all(running.iter().map(|(_, holder)| *holder));

    assert_eq!(["hung-up", "terminated"].map(|pane| own_session(&hive, pane, ".acme")), sessions[..2]);
    hive.see("sh", "ready>");
    assert_eq!(hive.explain("quit")["status"], Value::Null);
    hive.ok(&["ctl", "restart", "quit"]);
    assert_eq!(own_session(&hive, "quit", ".acme"), sessions[2]);
}

#[test]
fn commands_and_wrapped_agents_are_not_run_again_unasked() {
    let hive = Hive::new();
    hive.ok(&["ctl", "run", "--name", "job", "--", "sh", "-c", "echo run >> runs; echo started; exec cat"]);
    hive.see("job", "started");
    hive.script("jail", "acme 'say: inside'; true");
    hive.ok(&["ctl", "run", "--name", "jailed", "--", "jail"]);
    hive.explained("jailed", |explanation| {
        explanation["outcome"] == "finished" && explanation["session"].is_string()
    });
    reboot(&hive, &[]);
    assert!(hive.tiles().iter().all(|tile| tile["status"] == "exited"));
    assert!(note(&hive, "jailed").contains("inside another program"));
    hive.ok(&["ctl", "restart", "job"]);
    hive.see("job", "started");
    assert_eq!(fs::read_to_string(hive.path("project/runs")).unwrap(), "run\nrun\n");
}

#[test]
fn restoring_can_be_switched_off() {
    let hive = Hive::new();
    let session = converse(&hive, "rev", &[]);
    hive.write("hive/config/settings.toml", "restore = false\n");
    reboot(&hive, &[]);
    assert_eq!(hive.tiles()[0]["status"], "exited");
    hive.ok(&["ctl", "restart", "rev"]);
    assert_eq!(own_session(&hive, "rev", ".acme"), session);
}

#[test]
fn no_secret_of_the_environment_is_stored() {
    let mut hive = Hive::new();
    hive.set("ACME_API_KEY", "hunter2-hunter2");
    converse(&hive, "rev", &[]);
    hive.ok(&["server", "stop"]);
    assert!(
        !String::from_utf8_lossy(&fs::read(hive.path("hive/state/default.db")).unwrap()).contains("hunter2")
    );
}

#[test]
fn a_stored_session_is_resumed_or_forked_in_its_own_folder() {
    let hive = Hive::new();
    hive.write("elsewhere/file", "");
    let session = converse(&hive, "first", &["--cwd", "../elsewhere"]);
    let id = session.as_str().unwrap();
    assert_eq!(hive.run(&["history", "resume", "acme", id]).json["code"], "conflict");
    hive.ok(&["history", "fork", "acme", &id[..8], "--name", "fork", "--prompt", "say: forked"]);
    assert_eq!(hive.read("fork"), "forked");
    assert_ne!(own_session(&hive, "fork", ".acme"), session);
    let fork = hive.ok(&["history", "show", "acme", own_session(&hive, "fork", ".acme").as_str().unwrap()]);
    assert_eq!(fork["data"]["messages"][0]["text"], "say: forked");
    hive.ok(&["ctl", "close", "first"]);
    hive.ok(&["history", "resume", "acme", id, "--name", "again"]);
    assert_eq!(own_session(&hive, "again", ".acme"), session);
    assert_eq!(facts(&hive, "again").cwd, Some(hive.path("elsewhere")));
    hive.ok(&["ctl", "close", "again"]);
    std::fs::remove_dir_all(hive.path("elsewhere")).unwrap();
    assert!(hive.run(&["history", "resume", "acme", id]).json.to_string().contains("another with --cwd"));
    assert!(hive.text(&["history", "fork", "--help"]).contains("the session's own"));
    for hostile in ["../../etc/passwd", "*", "$(touch oops)", ""] {
        assert_eq!(hive.run(&["history", "resume", "acme", hostile]).code, 1, "{hostile:?}");
    }
}

#[test]
fn reading_a_restarted_agent_points_to_its_earlier_turns() {
    let hive = Hive::new();
    converse(&hive, "rev", &[]);
    hive.ok(&["ctl", "keys", "rev", "/exit", "Enter"]);
    hive.explained("rev", |explanation| explanation["exit"].is_object());
    hive.ok(&["ctl", "restart", "rev"]);
    let note = eventually(|| {
        let reply = hive.ok(&["ctl", "read", "rev", "--poll"]);
        let note = reply["note"].as_str().filter(|note| note.contains("`hive ctl conversation 1`"));
        note.map(str::to_owned).ok_or_else(|| reply.to_string())
    });
    assert!(note.starts_with("the agent has had no turn since it started"), "{note}");
    hive.send("rev", "say: again");
    assert_eq!(hive.read("rev"), "again");
}
