mod binding;
#[path = "../../../../fixtures/homes/expected.rs"]
mod expected;
mod hooks;
mod journal;
mod limits;

use hive_plugin_claude::Claude;
use hive_sdk::{Denial, Files, Place, testing::Home};

const ROOT: &str = "claude";

fn home() -> Home {
    Home::from_manifest(include_str!("../../agent.yaml"))
}

fn recorded() -> Home {
    home().with_folder(ROOT, "../../fixtures/homes/claude/home/.claude")
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let expected = include_str!("../../../../fixtures/homes/claude/expected.json");
    expected::check_every_session::<Claude>(&recorded(), expected);
}

#[test]
fn secrets_and_settings_are_not_granted() {
    for path in [".credentials.json", "settings.json", "sessions/41.abc.key", "projects/p/memory/notes.md"] {
        assert!(matches!(home().read(&Place::new(ROOT, path), 0, 1), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_session_id_is_never_a_pattern_or_a_path() {
    for id in ["*", "../x", "a/b", "{a,b}", ""] {
        assert!(recorded().session::<Claude>(id).unwrap_err().to_string().contains("not a session id"));
    }
}

#[test]
fn counting_gives_the_requests_that_reading_gives() {
    let home = recorded();
    for session in home.history::<Claude>().unwrap() {
        let [read, counted] =
            [home.session::<Claude>(&session.id), home.counted::<Claude>(&session.id)].map(Result::unwrap);
        assert!(!read.requests.is_empty());
        assert_eq!((&counted.requests, &counted.models), (&read.requests, &read.models), "{}", session.id);
    }
}
