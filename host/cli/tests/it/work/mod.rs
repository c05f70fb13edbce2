//! One-shot runs, schedules and tasks, with the stand-in.

mod automations;
mod exec;
mod gates;
mod resets;
mod tasks;

use serde_json::Value;

use crate::support::{Hive, eventually, sh};

/// A home whose project is a repository with one commit.
fn repository() -> Hive {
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
