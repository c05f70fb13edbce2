#[path = "../../../../fixtures/homes/gemini/served.rs"]
mod served;

use hive_plugin_gemini::Gemini;
use hive_sdk::{
    Bond, Denial, Files,
    Outcome::{Failed, Finished, Interrupted},
    Place,
    testing::{FakeAgent, Home, Transcript},
};
use serde_json::{Value, json};

const ROOT: &str = "gemini";

fn home() -> Home {
    Home::from_manifest(include_str!("../../agent.yaml"))
}

fn recorded() -> Home {
    home().with_folder(ROOT, "../../fixtures/homes/gemini/home/.gemini")
}

fn exact(home: &Home, agent: &FakeAgent) -> Option<String> {
    match home.bind::<Gemini>(agent).unwrap().0 {
        Bond::Exact { session, .. } => Some(session),
        _ => None,
    }
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let expected = include_str!("../../../../fixtures/homes/gemini/expected.json");
    served::check_every_session::<Gemini>(&recorded(), expected);
}

#[test]
fn turns_end_as_they_went() {
    let outcomes = recorded().session::<Gemini>("b2292f73-b951-4fb8-8731-fb0a8be6c1f0").unwrap().outcomes();
    assert_eq!(outcomes, [Finished, Interrupted, Failed].map(Some));
}

#[test]
fn secrets_and_settings_are_not_granted() {
    for path in ["oauth_creds.json", "settings.json", ".env", "tmp/p/shell_history"] {
        assert!(matches!(home().read(&Place::new(ROOT, path), 0, 1), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_session_id_is_never_a_pattern_or_a_path() {
    for id in ["*", "../x", "a/b", "{a,b}", ""] {
        assert!(home().session::<Gemini>(id).unwrap_err().to_string().contains("not a session id"));
    }
}

#[test]
fn an_unknown_format_is_unreadable_not_empty() {
    let mut home = home();
    home.write(ROOT, JOURNAL, "{\"v\":9}\n{\"event\":\"said\"}\n");
    assert!(home.session::<Gemini>("s1").unwrap().unreadable.is_some());
    assert_eq!(home.history::<Gemini>().unwrap()[0].id, "s1");
}

const JOURNAL: &str = "tmp/p/chats/session-1-s1.jsonl";

fn prompt(id: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": id}]})
}

fn reply(id: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": id, "model": "m", "tokens": {"input": 9, "output": 2, "thoughts": 1}})
}

fn read(records: &[Value]) -> Transcript {
    let mut home = home();
    home.write(ROOT, JOURNAL, "{\"sessionId\":\"s1\",\"startTime\":\"2026-01-01T00:00:00Z\"}\n");
    for record in records {
        home.append(ROOT, JOURNAL, format!("{record}\n"));
    }
    home.session::<Gemini>("s1").unwrap()
}

#[test]
fn words_before_a_tool_call_do_not_end_the_turn() {
    let mut copy = reply("looking");
    copy["toolCalls"] = json!([{"id": "c", "name": "glob", "status": "success"}]);
    let read =
        read(&[prompt("go"), reply("looking"), json!({"$set": {"lastUpdated": "x"}}), copy, reply("found")]);
    assert_eq!((read.outcomes(), read.turns[0].reply.as_deref()), (vec![Some(Finished)], Some("found")));
    assert_eq!(read.tokens().output, 6);
}

#[test]
fn a_rewind_takes_messages_away_and_keeps_their_usage() {
    let read = read(&[prompt("a"), reply("A"), prompt("b"), reply("B"), json!({"$rewindTo": "b"})]);
    assert_eq!((read.prompts(), read.replies(), read.requests.len()), (vec!["a"], vec!["A"], 2));
}

#[test]
fn a_compression_is_reported_once() {
    assert_eq!(recorded().session::<Gemini>("64380c5e-e128-4238-bfb5-deb96e83cbe4").unwrap().compactions, 1);
}

#[test]
fn a_session_kept_as_one_document_is_read_or_reported() {
    let (mut home, path) = (home(), "tmp/p/chats/session-1-s1.json");
    home.write(
        ROOT,
        path,
        format!("{:#}", json!({"sessionId": "s1", "messages": [prompt("a"), reply("A")]})),
    );
    let read = home.session::<Gemini>("s1").unwrap();
    assert_eq!((read.replies(), read.outcomes(), read.tokens().input), (vec!["A"], vec![Some(Finished)], 9));
    assert_eq!(home.history::<Gemini>().unwrap()[0].title.as_deref(), Some("a"));
    home.write(ROOT, path, r#"{"sessionId":"s1","turns":[]}"#);
    assert!(home.session::<Gemini>("s1").unwrap().unreadable.is_some());
}

#[test]
fn only_a_whole_id_binds_and_a_hook_outranks_it() {
    for (line, session) in [
        ("--resume s1", Some("s1")),
        ("--session-id=s1", Some("s1")),
        ("-r latest", None),
        ("-r 2", None),
        ("-y", None),
    ] {
        let mut agent =
            FakeAgent::new(7, &["node", "gemini"].into_iter().chain(line.split(' ')).collect::<Vec<_>>());
        assert_eq!(exact(&home(), &agent).as_deref(), session, "{line}");
        agent.announced_session = Some("s2".into());
        assert_eq!(exact(&home(), &agent).as_deref(), Some("s2"));
    }
}

#[test]
fn clear_outdates_the_launch_id_and_the_next_prompt_names_its_successor() {
    let first = "f366aa7b-66e7-43f8-add7-be018ee2b13e";
    let (mut home, mut agent) = (recorded(), FakeAgent::new(7, &["node", "gemini", "--session-id", first]));
    assert_eq!(exact(&home, &agent).as_deref(), Some("41d07e16-dd84-423f-8f04-ca3edc83c666"));

    let cleared = json!([{"sessionId": first, "message": "/clear", "timestamp": "2026-12-25T08:53:09.426Z"}]);
    home.write(ROOT, "tmp/project/logs.json", format!("{cleared:#}"));
    assert_eq!(exact(&home, &agent), None);
    assert!(home.watches(ROOT, "tmp/project/logs.json"));

    // A later process that resumes it was not cleared.
    agent.processes[0].started = hive_sdk::rfc3339("2026-12-25T09:00:00Z").unwrap();
    assert_eq!(exact(&home, &agent).as_deref(), Some(first));
}

#[test]
fn a_replacement_is_an_edit() {
    let input = json!({"file_path": "a", "old_string": "1", "new_string": "2"});
    let mut reply = reply("r");
    reply["toolCalls"] = json!([{"id": "c", "name": "replace", "status": "success", "args": input}]);
    let read = read(&[reply]);
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.path, &edit.old, &edit.new], ["a", "1", "2"]);
}

#[test]
fn each_recorded_failure_has_its_cause() {
    use hive_sdk::Cause::{Auth, ContextFull, Network, UsageLimit};
    let read = home()
        .write(
            ROOT,
            JOURNAL,
            include_str!("../../../../fixtures/failures/gemini.jsonl")
                .replace("b4ed8f23-b537-4b8f-91c6-7a067e57004c", "s1"),
        )
        .session::<Gemini>("s1")
        .unwrap();
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(causes, [UsageLimit, Auth, ContextFull, Network]);
    assert_eq!(words[1], "Request had invalid authentication credentials.");
}

#[test]
fn a_session_that_went_on_in_another_file_is_read_whole() {
    let mut home = home();
    for (time, session, word) in
        [("01", "abcdefgh-1", "one"), ("02", "abcdefgh-2", "other"), ("03", "abcdefgh-1", "two")]
    {
        let tokens = json!({"input": 0, "output": 5});
        let messages = json!([{"id": word, "type": "user", "content": word},
            {"id": format!("to {word}"), "type": "gemini", "content": "ok", "model": "m", "tokens": tokens}]);
        let document =
            json!({"sessionId": session, "startTime": "2026-01-01T00:00:00Z", "messages": messages});
        home.write(ROOT, &format!("tmp/p/chats/session-{time}-abcdefgh.json"), document.to_string());
    }
    let read = home.session::<Gemini>("abcdefgh-1").unwrap();
    assert_eq!((read.prompts(), read.tokens().output), (vec!["one", "two"], 10));
}
