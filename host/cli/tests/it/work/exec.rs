use rustix::process::Signal;

use super::{await_file, line, refused};
use crate::support::{Hive, PROGRAM, finish, sh, signal, wait_until_gone};

#[test]
fn a_run_keeps_its_level_and_passes_on_its_output_and_exit_code() {
    let hive = Hive::new();
    assert_eq!(
        hive.text(&line("exec --agent acme --access read_only", &["say: it's $(here)"])),
        "it's $(here)\n"
    );
    assert_eq!(hive.run(&line("exec --agent acme --access read_only", &["run: touch made"])).code, 1);
    let refusal =
        hive.refused(&line("exec --agent acme --access workspace", &["run: touch made"]), "UNSUPPORTED");
    assert_eq!(refusal, "acme has no one-shot command for workspace; it offers read_only, full_access");
    assert!(!hive.path("project/made").exists());

    let answer = hive.run(&line(
        "exec --agent acme --access full_access --cwd ..",
        &["run: touch made; echo no >&2; exit 9"],
    ));
    assert_eq!((answer.code, answer.json["stderr"].as_str()), (9, Some("no\n")));
    assert!(hive.path("made").exists());
    assert_eq!(
        sh(&hive, &format!("echo 'say: piped' | '{PROGRAM}' exec --agent acme --access read_only -")),
        "piped"
    );
    assert!(refused(&hive, "exec --agent acme --access read_only -", "BAD_REQUEST").contains("empty"));
    refused(&hive, "exec --agent nobody --access read_only hi", "BAD_REQUEST");
    assert!(hive.run(&["server", "status"]).json["pid"].is_null());
}

#[test]
fn a_run_that_is_stopped_takes_its_children_along() {
    let hive = Hive::new();
    let late = hive.run(&line("exec --agent acme --access full_access --timeout 1s", &["run: sleep 600"]));
    assert_eq!((late.code, late.json["timed_out"].as_bool()), (4, Some(true)));

    let run = hive
        .start(&line("exec --agent acme --access full_access", &["run: sleep 600 & echo $! > pid; wait"]));
    let sleeper = await_file(&hive, "project/pid").trim().parse().unwrap();
    signal(run.id().into(), Signal::TERM);
    assert_eq!(finish(run).code, 143);
    wait_until_gone(sleeper);
}

#[test]
fn a_missing_program_is_refused_as_a_spawn_refuses_it() {
    let mut hive = Hive::empty();
    hive.set("PATH", hive.path("bin").display());
    let message = refused(&hive, "exec --agent codex --access read_only What", "UNSUPPORTED");
    assert!(message.contains("was not found; to install"), "{message}");
    assert_eq!(message, refused(&hive, "ctl spawn --agent codex", "UNSUPPORTED"));
    assert_eq!(
        refused(&hive, "exec --access read_only What", "UNSUPPORTED"),
        refused(&hive, "ctl spawn", "UNSUPPORTED")
    );
}
