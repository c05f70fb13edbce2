//! One-shot runs, schedules, tasks, turns and landings, with the stand-in.

mod automations;
mod exec;
mod gates;
mod keeping;
mod landing;
mod proposals;
mod resets;
mod runs;
mod tasks;
mod turns;

use serde_json::Value;

use crate::support::{Hive, eventually, sh};

/// A home whose project is a repository with one commit.
pub fn repository() -> Hive {
    let hive = Hive::new();
    hive.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    sh(&hive, "git init -q; echo one > a.txt; echo '*.log' > .gitignore; git add .; git commit -qm first");
    hive
}

/// The words of a command line, and then arguments that hold spaces.
fn line<'a>(words: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
    words.split(' ').chain(rest.iter().copied()).collect()
}

#[track_caller]
fn ok(hive: &Hive, words: &str) -> Value {
    hive.ok(&line(words, &[]))
}

#[track_caller]
fn refused(hive: &Hive, words: &str, code: &str) -> String {
    hive.refused(&line(words, &[]), code)
}

/// Repeats a command until what it has at `pointer` has this status.
#[track_caller]
fn reaches(hive: &Hive, words: &str, pointer: &str, status: &str) -> Value {
    eventually(|| {
        let reply = ok(hive, words);
        reply
            .pointer(pointer)
            .filter(|it| it["status"] == status)
            .cloned()
            .ok_or_else(|| format!("{reply:#}"))
    })
}

fn await_file(hive: &Hive, relative: &str) -> String {
    eventually(|| {
        let text = std::fs::read_to_string(hive.path(relative)).ok();
        text.filter(|text| text.ends_with('\n')).ok_or_else(|| format!("no {relative}"))
    })
}

/// Starts the stand-in on a new branch of its name, and gives that one's worktree.
pub fn worker(hive: &Hive, name: &str) -> String {
    ok(hive, &format!("ctl spawn --agent acme --name {name} --worktree {name}"));
    hive.wait(name, "idle");
    hive.tile(name, |_| true)["cwd"].as_str().unwrap().to_owned()
}

/// Has the stand-in start a script, in a turn of its own.
#[track_caller]
fn begin_turn(hive: &Hive, pane: &str, script: &str) {
    hive.send(pane, &format!("run: {script}"));
    allow(hive, pane);
}

#[track_caller]
fn allow(hive: &Hive, pane: &str) {
    hive.wait(pane, "blocked");
    hive.keys(pane, "enter");
}

#[track_caller]
pub fn turn(hive: &Hive, pane: &str, script: &str) {
    begin_turn(hive, pane, script);
    hive.wait(pane, "idle");
}

#[track_caller]
fn within(hive: &Hive, folder: &str, script: &str) -> String {
    sh(hive, &format!("cd '{folder}'; {script}"))
}

/// The `data` of a command that succeeds.
#[track_caller]
fn data(hive: &Hive, words: &str) -> Value {
    ok(hive, words)["data"].take()
}

/// The `error` of one that fails with this code.
#[track_caller]
fn error(hive: &Hive, args: &[&str], code: &str) -> String {
    let answer = hive.run(args);
    let exit = match code {
        "usage" | "bad_request" => 2,
        "not_found" | "tile_not_found" => 5,
        "unsupported" => 7,
        _ => 1,
    };
    assert_eq!((answer.code, answer.json["code"].as_str()), (exit, Some(code)), "{}", answer.json);
    answer.json["error"].as_str().unwrap().to_owned()
}

/// A command that waits for the file `go` in the home.
const UNTIL_GO: &str = "until [ -e ~/go ] || [ ! -e ~ ]; do sleep 0.05; done";
