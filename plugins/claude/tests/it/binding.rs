use hive_plugin_claude::Claude;
use hive_sdk::{
    Bond, Obstacle,
    testing::{FakeAgent, Home},
};
use serde_json::{Value, json};

use crate::{ROOT, home};

fn agent() -> FakeAgent {
    let mut agent = FakeAgent::new(41, &["claude"]);
    (agent.processes[0].start_marker, agent.processes[0].started) = ("900".into(), 50_000);
    agent
}

fn with_pid_file(fields: Value) -> Home {
    let mut file = json!({"pid": 41, "sessionId": "one", "procStart": "900", "startedAt": 51_000});
    file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let mut home = home();
    home.write(ROOT, &format!("sessions/{}.json", file["pid"]), file.to_string());
    home
}

fn session(home: &Home, agent: &FakeAgent) -> Option<String> {
    match home.bind::<Claude>(agent).unwrap().0 {
        Bond::Exact { session, .. } => Some(session),
        Bond::NotBound(_) => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_pid_file_is_awaited_and_outranks_the_id_from_the_launch() {
    let agent = FakeAgent { launch_session: Some("one".into()), ..agent() };
    let empty = home();
    assert_eq!(session(&empty, &agent), None);
    assert!(empty.watches(ROOT, "sessions/41.json") && !empty.watches(ROOT, "sessions/42.json"));
    assert_eq!(session(&with_pid_file(json!({"sessionId": "cleared"})), &agent).unwrap(), "cleared");
}

#[test]
fn a_file_left_by_an_earlier_owner_of_the_pid_binds_nothing() {
    assert_eq!(session(&with_pid_file(json!({"procStart": "7"})), &agent()), None);
    assert_eq!(session(&with_pid_file(json!({"procStart": null, "startedAt": 9})), &agent()), None);
    assert_eq!(session(&with_pid_file(json!({"procStart": null})), &agent()).unwrap(), "one");
}

#[test]
fn a_launchers_child_is_the_agent_but_a_tools_copy_is_not() {
    let home = with_pid_file(json!({"pid": 42}));
    let launched = FakeAgent::new(41, &["node", "cli-wrapper.cjs"]).child(41, 42, &["claude"]);
    assert_eq!(session(&home, &launched).unwrap(), "one");
    assert_eq!(session(&home, &agent().child(41, 42, &["claude", "-p", "hi"])), None);
}

#[test]
fn the_status_is_reported_with_its_time_and_a_picker_blocks_nothing() {
    for (status, waiting_for, expected) in [
        ("idle", None, Some("idle")),
        ("busy", None, Some("working")),
        ("waiting", Some("permission prompt"), Some("permission")),
        ("waiting", Some("input needed"), Some("question")),
        ("waiting", Some("dialog open"), None),
    ] {
        let home = with_pid_file(json!({"status": status, "waitingFor": waiting_for, "statusUpdatedAt": 77}));
        let told = home.bind::<Claude>(&agent()).unwrap().1;
        assert_eq!((told.status, told.status_at), (expected, expected.and(Some(77))));
    }
}

#[test]
fn a_broken_pid_file_is_named() {
    let mut cut = home();
    cut.write(ROOT, "sessions/41.json", "{\"pid\":");
    for home in [cut, with_pid_file(json!({"sessionId": "--help"}))] {
        let bond = home.bind::<Claude>(&agent()).unwrap().0;
        assert!(
            matches!(bond, Bond::Unavailable(Obstacle::Malformed, why) if why.contains("sessions/41.json"))
        );
    }
}
