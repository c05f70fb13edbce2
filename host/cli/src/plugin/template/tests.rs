use hive_sdk::Bond;
use hive_sdk::testing::{FakeAgent, Home};
use provider::Provider;

#[test]
fn a_session_is_read() {
    let mut home = Home::from_manifest(include_str!("../agent.yaml"));
    home.write("store", "sessions/s1.jsonl", include_str!("../fixtures/home/.{ID}/sessions/s1.jsonl"));
    let session = home.session::<Provider>("s1").unwrap();
    assert_eq!(session.prompts(), ["What is 6 times 7?"]);
    assert_eq!(session.replies(), ["42."]);
}

#[test]
fn a_pid_file_binds_its_process() {
    let mut home = Home::from_manifest(include_str!("../agent.yaml"));
    home.write("store", "running/41.json", r#"{"session":"s1"}"#);
    let (bond, _) = home.bind::<Provider>(&FakeAgent::new(41, &["{ID}"])).unwrap();
    assert!(matches!(bond, Bond::Exact { session, .. } if session == "s1"));
}
