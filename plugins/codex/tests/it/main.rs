mod binding;
#[path = "../../../../fixtures/homes/expected.rs"]
mod expected;
mod hooks;
mod journal;

use hive_plugin_codex::Codex;
use hive_sdk::{Denial, Files, Place, testing::Home};

const ROOT: &str = "codex";

fn home() -> Home {
    Home::from_manifest(include_str!("../../agent.yaml"))
}

fn recorded() -> Home {
    home().with_folder(ROOT, "../../fixtures/homes/codex/home/.codex")
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let expected = include_str!("../../../../fixtures/homes/codex/expected.json");
    expected::check_every_session::<Codex>(&recorded(), expected);
}

#[test]
fn secrets_and_settings_are_not_granted() {
    for path in ["auth.json", "config.toml", "state_5.sqlite", "shell_snapshots/a.sh"] {
        assert!(matches!(home().read(&Place::new(ROOT, path), 0, 1), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_session_id_is_never_a_pattern_or_a_path() {
    for id in ["*", "../x", "a/b", "{a,b}", ""] {
        assert!(recorded().session::<Codex>(id).unwrap_err().to_string().contains("not a session id"));
    }
}

#[test]
fn counting_gives_the_requests_that_reading_gives() {
    let home = recorded();
    for session in home.history::<Codex>().unwrap() {
        let [read, counted] =
            [home.session::<Codex>(&session.id), home.counted::<Codex>(&session.id)].map(Result::unwrap);
        assert!(!read.requests.is_empty());
        assert_eq!((&counted.requests, &counted.models), (&read.requests, &read.models), "{}", session.id);
    }
}
