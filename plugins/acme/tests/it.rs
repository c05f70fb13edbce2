use hive_plugin_acme::Acme;
use hive_sdk::{
    Bond, Outcome,
    testing::{FakeAgent, Home},
};

const JOURNAL: &str = include_str!("../fixtures/home/.acme/sessions/s1.jsonl");

fn home() -> Home {
    Home::from_manifest(include_str!("../agent.yaml"))
}

#[test]
fn the_pid_file_binds_once_it_appears() {
    let (mut home, agent) = (home(), FakeAgent::new(41, &["acme"]));
    assert!(matches!(home.bind::<Acme>(&agent).unwrap().0, Bond::NotBound(_)));
    assert!(home.watches("acme", "running/41.json"));

    home.write("acme", "running/41.json", r#"{"pid":41,"session":"s1"}"#);
    assert!(matches!(home.bind::<Acme>(&agent).unwrap().0, Bond::Exact { session, .. } if session == "s1"));
}

#[test]
fn a_session_is_listed_and_read() {
    let mut home = home();
    home.write("acme", "sessions/s1.jsonl", JOURNAL);
    assert_eq!(home.history::<Acme>().unwrap()[0].cwd.as_deref(), Some("/project"));

    let session = home.session::<Acme>("s1").unwrap();
    assert_eq!((session.prompts(), session.replies()), (vec!["list the files"], vec!["I could not."]));
    assert_eq!(session.tools()[0].outcome, Some(Outcome::Failed));
    assert_eq!((session.outcomes(), session.tokens().output), (vec![Some(Outcome::Finished)], 4));
}
