#[path = "../../../../fixtures/homes/gemini/served.rs"]
mod served;

use hive_plugin_qwen::Qwen;
use hive_sdk::{
    Bond, Denial, Files,
    Outcome::{Failed, Finished, Interrupted},
    Place,
    testing::{FakeAgent, Home, Transcript},
};
use serde_json::{Value, json};

const ROOT: &str = "qwen";

fn home() -> Home {
    Home::from_manifest(include_str!("../../agent.yaml"))
}

fn recorded() -> Home {
    home().with_folder(ROOT, "../../fixtures/homes/qwen/home/.qwen")
}

fn exact(home: &Home, agent: &FakeAgent) -> Option<String> {
    match home.bind::<Qwen>(agent).unwrap().0 {
        Bond::Exact { session, .. } => Some(session),
        _ => None,
    }
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let expected = include_str!("../../../../fixtures/homes/qwen/expected.json");
    served::check_every_session::<Qwen>(&recorded(), expected);
}

#[test]
fn turns_end_as_they_went() {
    let outcomes = recorded().session::<Qwen>("89333cf2-a98f-462e-99d9-a42ad6c70194").unwrap().outcomes();
    assert_eq!(outcomes, [Finished, Interrupted, Failed].map(Some));
}

#[test]
fn secrets_and_settings_are_not_granted() {
    for path in ["oauth_creds.json", "settings.json", ".env", "sessions/41.json"] {
        assert!(matches!(home().read(&Place::new(ROOT, path), 0, 1), Err(Denial::NotGranted(_))), "{path}");
    }
}

#[test]
fn a_session_id_is_never_a_pattern_or_a_path() {
    for id in ["*", "../x", "a/b", "{a,b}", ""] {
        assert!(home().session::<Qwen>(id).unwrap_err().to_string().contains("not a session id"));
    }
}

#[test]
fn an_unknown_format_is_unreadable_not_empty() {
    let mut home = home();
    home.write(ROOT, JOURNAL, "{\"v\":9}\n{\"event\":\"said\"}\n");
    assert!(home.session::<Qwen>("s1").unwrap().unreadable.is_some());
    assert_eq!(home.history::<Qwen>().unwrap()[0].id, "s1");
}

const JOURNAL: &str = "projects/p/chats/s1.jsonl";

fn said(kind: &str, text: &str) -> Value {
    json!({"type": kind, "message": {"parts": [{"text": text}]}, "usageMetadata": {"promptTokenCount": 9}})
}

fn telemetry(name: &str, status: u16) -> Value {
    let event = json!({"event.name": name, "prompt_id": "s1########0", "status_code": status});
    json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
}

fn read(records: &[Value]) -> Transcript {
    let mut home = home();
    for (index, mut record) in records.iter().cloned().enumerate() {
        (record["uuid"], record["sessionId"]) = (json!(format!("r{}", index + 1)), json!("s1"));
        record.as_object_mut().unwrap().entry("parentUuid").or_insert(json!(format!("r{index}")));
        home.append(ROOT, JOURNAL, format!("{record}\n"));
    }
    home.session_in_batches::<Qwen>("s1", 1).unwrap()
}

#[test]
fn a_request_that_is_tried_again_ends_no_turn() {
    let read = read(&[said("user", "a"), telemetry("qwen-code.api_error", 429), said("assistant", "A")]);
    assert_eq!(read.outcomes(), [Some(Finished)]);
}

#[test]
fn a_model_that_reports_no_usage_still_finishes_its_replies() {
    let reply = json!({"type": "assistant", "message": {"parts": [{"text": "A"}]}});
    let read = read(&[said("user", "a"), telemetry("qwen-code.api_response", 200), reply]);
    assert_eq!((read.replies(), read.outcomes()), (vec!["A"], vec![Some(Finished)]));
}

#[test]
fn a_rewind_takes_messages_away_and_a_compression_does_not() {
    let rewind = json!({"type": "system", "subtype": "rewind", "parentUuid": "r2"});
    let compression = json!({"type": "system", "subtype": "chat_compression"});
    let read = read(&[
        said("user", "a"),
        said("assistant", "A"),
        said("user", "b"),
        said("assistant", "B"),
        rewind,
        compression,
    ]);
    assert_eq!((read.prompts(), read.requests.len(), read.compactions), (vec!["a"], 2, 1));
}

#[test]
fn the_runtime_file_of_this_very_process_binds() {
    let mut agent = FakeAgent::new(7, &["node", "bin/qwen"])
        .child(7, 8, &["node", "qwen-code/cli.js"])
        .child(8, 9, &["node", "bin/qwen"]);
    for process in &mut agent.processes {
        (process.started, process.cwd) = (50_000, Some("/my.é".into()));
    }
    let mut home = home();
    home.set_time(60_000);
    for (session, pid, started, bound) in [
        ("earlier", 8, 10, None),
        ("other", 3, 51, None),
        ("own", 8, 51, Some("own")),
        ("nested", 9, 55, Some("own")),
        ("cleared", 8, 58, Some("cleared")),
    ] {
        let path = format!("projects/-my--/chats/{session}.runtime.json");
        home.write(
            ROOT,
            &path,
            json!({"pid": pid, "session_id": session, "started_at": started}).to_string(),
        );
        assert_eq!(exact(&home, &agent).as_deref(), bound, "{session}");
        assert!(home.watches(ROOT, &path));
    }
}

#[test]
fn a_replacement_is_an_edit() {
    let input = json!({"file_path": "a", "old_string": "1", "new_string": "2"});
    let call = json!({"functionCall": {"id": "c", "name": "edit", "args": input}});
    let read = read(&[json!({"type": "assistant", "message": {"parts": [call]}})]);
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.path, &edit.old, &edit.new], ["a", "1", "2"]);
}

#[test]
fn each_recorded_failure_has_its_cause() {
    use hive_sdk::Cause::{ContextFull, UsageLimit};
    let records = include_str!("../../../../fixtures/failures/qwen.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let read = read(&records.collect::<Vec<_>>());
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(causes, [UsageLimit, ContextFull]);
    assert!(words[0].starts_with("429 You exceeded your current quota"));
    assert_eq!((read.turns.len(), read.stray_ends), (4, 0));
}

#[test]
fn an_archived_session_is_read_a_ledger_is_none_and_an_early_document_is_named() {
    let prompt = json!({"uuid": "u", "type": "user", "sessionId": "s", "cwd": "/a", "provenance": "real_user",
        "message": {"parts": [{"text": "hi"}]}});
    let mut home = home();
    home.write(ROOT, "projects/p/chats/archive/s.jsonl", format!("{prompt}\n"));
    home.write(ROOT, "projects/p/chats/archive/s.ledger.jsonl", "{}\n");
    assert_eq!(home.history::<Qwen>().unwrap().len(), 1);
    assert_eq!(home.session::<Qwen>("s").unwrap().prompts(), ["hi"]);
    assert!(home.write(ROOT, "tmp/hash/chats/session-1.json", "{}").history::<Qwen>().is_err());
}
