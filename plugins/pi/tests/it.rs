#[path = "../../../fixtures/homes/expected.rs"]
mod expected;

use hive_plugin_pi::Pi;
use hive_sdk::{
    Bond, Denial, Files, Outcome, Place,
    testing::{FakeAgent, Home, Transcript},
};
use serde_json::{Value, json};

const TIME: &str = "1970-01-01T00:00:01Z";

fn home() -> Home {
    Home::from_manifest(include_str!("../agent.yaml"))
}

fn header(version: u32, cwd: &str) -> String {
    format!("{}\n", json!({"type": "session", "version": version, "timestamp": TIME, "cwd": cwd}))
}

fn record(id: &str, parent: Option<&str>, message: Value) -> String {
    format!(
        "{}\n",
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": TIME, "message": message})
    )
}

fn prompt(id: &str, parent: Option<&str>, typed: u64) -> String {
    record(id, parent, json!({"role": "user", "content": id, "timestamp": typed}))
}

fn reply(id: &str, parent: &str) -> String {
    let usage = json!({"output": 5, "cost": {"total": 0.25}});
    let content = json!([{"type": "text", "text": id}]);
    record(
        id,
        Some(parent),
        json!({"role": "assistant", "content": content, "stopReason": "stop", "usage": usage}),
    )
}

fn read(version: u32, records: &[String]) -> Transcript {
    let journal = header(version, "/p") + &records.concat();
    home().write("pi", "sessions/--p--/t_s.jsonl", journal).session_in_batches::<Pi>("s", 1).unwrap()
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let mut expected: Value =
        serde_json::from_str(include_str!("../../../fixtures/homes/pi/expected.json")).unwrap();
    for session in expected["sessions"].as_array_mut().unwrap() {
        // A compaction's requests are stored as one sum.
        let summed = session["usage_by_kind"]["compaction"]["requests"].as_u64().unwrap_or(1) - 1;
        session["usage"]["requests"] = json!(session["usage"]["requests"].as_u64().unwrap() - summed);
        // An extension's denial is stored like any other error.
        session["tool_calls"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|call| call["denied"] = Value::Null);
    }
    let home = home().with_folder("pi", "../../fixtures/homes/pi/home/.pi/agent");
    expected::check_every_session::<Pi>(&home, &expected.to_string());
}

#[test]
fn an_abandoned_branch_leaves_the_conversation_and_stays_in_the_usage() {
    let trunk = [prompt("a", None, 0), reply("A", "a"), prompt("b", Some("A"), 0), reply("B", "b")];
    let branched = read(3, &[trunk.concat(), prompt("c", Some("A"), 0), reply("C", "c")]);
    assert_eq!((branched.prompts(), branched.replies()), (vec!["a", "c"], vec!["A", "C"]));
    assert_eq!((branched.tokens().output, branched.costs.values().sum::<f64>()), (15, 0.75));
    assert_eq!(read(3, &[trunk.concat(), prompt("c", None, 0)]).prompts(), ["c"]);
}

#[test]
fn a_steering_prompt_joins_the_turn_and_a_killed_turn_has_no_end() {
    let outcomes =
        |typed| read(3, &[prompt("a", None, 0), prompt("b", Some("a"), typed), reply("B", "b")]).outcomes();
    assert_eq!(outcomes(500), [Some(Outcome::Finished)]);
    assert_eq!(outcomes(5000), [None, Some(Outcome::Finished)]);
}

#[test]
fn an_unknown_version_is_unreadable_and_not_zero() {
    let read = read(4, &[prompt("a", None, 0), reply("A", "a")]);
    assert!(read.unreadable.as_ref().unwrap().contains("version 4") && read.requests.is_empty());
}

#[test]
fn the_id_from_the_launch_is_exact_until_another_journal_may_have_replaced_it() {
    let new = "01a2ac54-2095-7729-bd32-34d3e94ed71e";
    let mut agent = FakeAgent::new(7, &["pi"]);
    (agent.processes[0].cwd, agent.launch_session) = (Some("/a/[b]".into()), Some("own".into()));
    let mut home = home();
    let mut after_writing = |id: &str, cwd: &str, agent: &FakeAgent| {
        home.write("pi", &format!("sessions/--a-[b]--/t_{id}.jsonl"), header(3, cwd))
            .bind::<Pi>(agent)
            .unwrap()
            .0
    };
    let is_own = |bond| matches!(bond, Bond::Exact { session, .. } if session == "own");
    assert!(is_own(after_writing("launched-elsewhere", "/a/[b]", &agent)));
    assert!(is_own(after_writing(new, "/a-[b]", &agent)));
    assert!(matches!(after_writing(new, "/a/[b]", &agent), Bond::Guess { session, .. } if session == new));
    assert!(is_own(after_writing("own", "/a/[b]", &agent)));
    agent.launch_session = None;
    assert!(matches!(after_writing(new, "/a/[b]", &agent), Bond::NotBound(_)));
    agent.announced_session = Some("own".into());
    assert!(is_own(after_writing(new, "/a/[b]", &agent)));
}

#[test]
fn keys_are_not_granted_and_an_id_is_never_a_pattern() {
    for path in ["auth.json", "models.json"] {
        assert!(matches!(home().read(&Place::new("pi", path), 0, 1), Err(Denial::NotGranted(_))));
    }
    assert!(home().session::<Pi>("*").is_err());
}

#[test]
fn a_turn_fails_with_its_cause_only_once_the_retries_are_spent() {
    use hive_sdk::Cause::{Auth, Network, Overloaded, UsageLimit};
    let journal = include_str!("../../../fixtures/failures/pi.jsonl");
    let mut read =
        home().write("pi", "sessions/--p--/t_s.jsonl", journal).session_in_batches::<Pi>("s", 1).unwrap();
    assert_eq!(
        (read.turns.len(), read.turns[3].outcome, read.turns[5].outcome),
        (6, Some(Outcome::Finished), None)
    );
    let payload = r#"{"error":"503: {\"message\":\"The server is overloaded.\"}"}"#.into();
    let heard = read.hear::<Pi>(&hive_sdk::Hook { event: "agent_settled".into(), payload, session: None });
    assert_eq!(heard.unwrap().moment, hive_sdk::Moment::Other);
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(causes, [UsageLimit, Auth, Network, Overloaded]);
    assert_eq!(words[3], "The server is overloaded.");
}

#[test]
fn journals_in_a_chosen_folder_or_under_any_name_are_listed() {
    let journal =
        |id: &str| header(3, "/a").replacen('{', &format!("{{\"id\":\"{id}\","), 1) + &prompt("hi", None, 0);
    let mut home = home();
    home.write("chosen", "2026_moved.jsonl", journal("moved"));
    home.write("pi", "sessions/--a--/2026_parent/run-0/my_session.jsonl", journal("child"));
    assert_eq!(Vec::from_iter(home.history::<Pi>().unwrap().into_iter().map(|it| it.id)), ["child", "moved"]);
    assert_eq!(home.session::<Pi>("moved").unwrap().prompts(), ["hi"]);
}
