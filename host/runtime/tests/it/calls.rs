use std::fs;
use std::path::Path;
use std::time::Duration;

use hive_broker::Place;
use hive_runtime::event::{Bond, EventKind, Role};
use hive_runtime::{Capability, Fault, Format, Limits, Millis, Sandbox, Source, Subject};
use serde_json::json;

use crate::support::{component, files, load, no_files};

const HEADER: &str = "{\"at\":7,\"type\":\"session\",\"id\":\"s1\",\"cwd\":\"/project\",\"model\":\"m1\"}\n";

fn write(folder: &Path, path: &str, text: &str) {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn acme_in(home: &Path, limits: Limits) -> Sandbox {
    let files = files("acme", home, &["running/*.json", "sessions/*.jsonl"]);
    Sandbox::with_limits(load(&component("acme")).unwrap(), files, limits)
}

fn acme(limits: Limits) -> Sandbox {
    Sandbox::with_limits(load(&component("acme")).unwrap(), no_files(), limits)
}

fn source() -> Source {
    let place = Place { root: "acme".into(), path: "sessions/s1.jsonl".into() };
    Source {
        session: "s1".into(),
        subagent: None,
        place,
        format: Format::Lines,
        inherited: false,
        note: String::new(),
    }
}

fn prompt(id: &str, text: &str) -> Vec<u8> {
    format!("{{\"type\":\"prompt\",\"id\":\"{id}\",\"text\":\"{text}\"}}\n").into_bytes()
}

fn this_process() -> Subject {
    Subject { pid: std::process::id(), ..Subject::default() }
}

#[test]
fn every_built_in_provider_loads_and_scans() {
    let home = tempfile::tempdir().unwrap();
    for agent in ["acme", "claude", "codex"] {
        let provider = load(&component(agent)).unwrap();
        assert!(provider.exports().starts_with(&[
            Capability::Binding,
            Capability::Journal,
            Capability::History
        ]));
        assert_eq!(Sandbox::new(provider, files(agent, home.path(), &["**"])).scan().unwrap().value, []);
    }
}

#[test]
fn binding_watches_for_its_evidence_and_then_finds_it() {
    let home = tempfile::tempdir().unwrap();
    let mut sandbox = acme_in(home.path(), Limits::default());
    let pid_file = format!("running/{}.json", std::process::id());
    assert!(matches!(sandbox.bind(&this_process()).unwrap().value, Bond::NotBound { .. }));

    write(home.path(), &pid_file, r#"{"session":"s1"}"#);
    let answer = sandbox.bind(&this_process()).unwrap();
    assert!(matches!(answer.value, Bond::Exact(tie) if tie.session == "s1"));
    assert_eq!(answer.watches, [("acme".into(), pid_file)]);
}

#[test]
fn a_stored_session_is_found_described_and_located() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "sessions/s1.jsonl", HEADER);
    let mut sandbox = acme_in(home.path(), Limits::default());
    let key = sandbox.scan().unwrap().value.remove(0).key;
    let summary = sandbox.describe(&key).unwrap().value.unwrap();
    assert_eq!((summary.id.as_str(), summary.cwd.as_deref()), ("s1", Some("/project")));
    assert_eq!(sandbox.sources("s1", Some(&key)).unwrap().value, [source()]);
}

#[test]
fn a_denial_is_logged() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "secret.jsonl", HEADER);
    let mut sandbox = acme_in(home.path(), Limits::default());
    assert!(matches!(sandbox.describe("secret.jsonl"), Err(Fault::Declined(_))));
    let log = sandbox.take_log();
    assert!(log.iter().any(|line| line.contains("denied") && line.contains("secret.jsonl")), "{log:?}");
}

#[test]
fn state_lets_another_sandbox_go_on() {
    let first = acme(Limits::default()).map_lines(&source(), &[], HEADER.as_bytes()).unwrap();
    assert_eq!(
        (first.events[0].at, &first.events[0].kind),
        (Some(Millis(7)), &EventKind::Cwd("/project".into()))
    );

    let reply = json!({"type": "reply", "id": "r", "text": "hi", "input_tokens": 1, "output_tokens": 2});
    let second =
        acme(Limits::default()).map_lines(&source(), &first.value, format!("{reply}\n").as_bytes()).unwrap();
    assert!(matches!(&second.events[1].kind, EventKind::Usage { model: Some(model), .. } if model == "m1"));
}

#[test]
fn events_take_after_their_source_for_one_call() {
    let mut sandbox = acme(Limits::default());
    for source in [Source { subagent: Some("child".into()), inherited: true, ..source() }, source()] {
        let events = sandbox.map_lines(&source, &[], &prompt("p", "hi")).unwrap().events;
        assert_eq!(events.len(), 2);
        assert!(
            events
                .iter()
                .all(|event| event.subagent == source.subagent && event.inherited == source.inherited)
        );
    }
}

#[test]
fn a_full_batch_and_a_huge_record_pass() {
    let mut sandbox = acme(Limits { time: Duration::from_secs(60), ..Limits::default() });
    let count = (256 << 10) / prompt("p", "").len();
    assert_eq!(
        sandbox.map_lines(&source(), &[], &prompt("p", "").repeat(count)).unwrap().events.len(),
        2 * count
    );

    let events = sandbox.map_lines(&source(), &[], &prompt("p", &"é".repeat(4 << 20))).unwrap().events;
    let EventKind::Message { role: Role::User, text, .. } = &events[1].kind else { panic!("no message") };
    assert!(text.len() <= Limits::default().text && text.ends_with("é…"));
}

#[test]
fn a_cut_tool_input_is_still_json() {
    let line = format!("{}\n", json!({"type": "tool", "id": "t", "command": "echo \"a\" ".repeat(20)}));
    let answer =
        acme(Limits { text: 32, ..Limits::default() }).map_lines(&source(), &[], line.as_bytes()).unwrap();
    let EventKind::ToolStarted { input, .. } = &answer.events[0].kind else { panic!("no tool call") };
    assert!(serde_json::from_str::<String>(input).unwrap().ends_with('…'));
}

#[test]
fn an_edit_arrives_after_its_call_and_a_huge_one_is_cut() {
    let mut sandbox = Sandbox::new(load(&component("pi")).unwrap(), no_files());
    let arguments = json!({"path": "a", "oldText": "é".repeat(1 << 20), "newText": "short"});
    let content = json!([{"type": "toolCall", "id": "t", "name": "edit", "arguments": arguments}]);
    let message = json!({"role": "assistant", "content": content});
    let record = json!({"type": "message", "timestamp": "2026-01-01T00:00:00Z", "message": message});
    let events = sandbox.map_lines(&source(), &[], format!("{record}\n").as_bytes()).unwrap().events;
    let kinds: Vec<_> = events.iter().map(|event| &event.kind).collect();
    let [.., EventKind::ToolStarted { .. }, EventKind::ToolEdits { id, edits }] = kinds[..] else {
        panic!("no edit")
    };
    assert_eq!([id, &edits[0].path, &edits[0].new], ["t", "a", "short"]);
    assert_eq!(edits[0].old.len(), 128 << 10);
}

#[test]
fn an_overlong_id_is_refused_and_the_next_record_is_mapped() {
    let mut sandbox = acme(Limits::default());
    let refused = sandbox.map_lines(&source(), &[], &prompt(&"a".repeat(257), "hi"));
    assert_eq!(refused, Err(Fault::OverLimit("an id of more than 256 characters".into())));
    assert_eq!(sandbox.map_lines(&source(), &[], &prompt(&"é".repeat(256), "hi")).unwrap().events.len(), 2);
}

#[test]
fn each_limit_on_output_is_named() {
    let (home, default) = (tempfile::tempdir().unwrap(), Limits::default());
    let lines = [HEADER.as_bytes(), &prompt("p", &"a".repeat(600)).repeat(2)].concat();
    for (limits, name) in [
        (Limits { events: 3, ..default }, "3 events"),
        (Limits { emitted_bytes: 1000, ..default }, "1000 bytes emitted"),
        (Limits { emitted_bytes: 500, ..default }, "500 bytes emitted"),
        (Limits { state: 1, ..default }, "1 bytes of state"),
    ] {
        let fault = acme(limits).map_lines(&source(), &[], &lines).unwrap_err();
        assert!(matches!(&fault, Fault::OverLimit(why) if why.contains(name)), "{fault}");
    }
    let bond = acme_in(home.path(), Limits { watches: 0, ..default }).bind(&this_process());
    assert!(matches!(bond, Err(Fault::OverLimit(why)) if why.contains("watches")));
}

#[test]
fn calls_work_on_the_blocking_pool_of_an_event_loop() {
    let mut sandbox = acme(Limits::default());
    let event_loop = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let call = event_loop.spawn_blocking(move || sandbox.map_lines(&source(), &[], HEADER.as_bytes()));
    assert_eq!(event_loop.block_on(call).unwrap().unwrap().events.len(), 2);
}
