use hive_plugin_copilot::Copilot;
use hive_sdk::{
    Bond, Denial, Files, Outcome, Place, WaitKind,
    testing::{FakeAgent, Home, Transcript},
};
use serde_json::{Value, json};

const ROOT: &str = "copilot";

fn home() -> Home {
    Home::from_manifest(include_str!("../agent.yaml"))
}

fn record(second: u32, kind: &str, data: Value) -> String {
    let timestamp = format!("1970-01-01T00:00:{second:02}Z");
    format!("{}\n", json!({"type": kind, "id": second.to_string(), "timestamp": timestamp, "data": data}))
}

fn read(records: &[String]) -> Transcript {
    home().write(ROOT, "session-state/s/events.jsonl", records.concat()).session::<Copilot>("s").unwrap()
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// Sub-agents are no sessions here, and the labels count their usage as the parent's.
#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let home = home().with_folder(ROOT, "../../fixtures/homes/copilot/home/.copilot");
    let expected: Value =
        serde_json::from_str(include_str!("../../../fixtures/homes/copilot/expected.json")).unwrap();
    let history = home.history::<Copilot>().unwrap();
    assert_eq!(history.len(), each(&expected["sessions"], "id").len());
    for session in expected["sessions"].as_array().unwrap() {
        let id = session["id"].as_str().unwrap();
        let listed = history.iter().find(|summary| summary.id == id).unwrap();
        assert_eq!((&json!(listed.cwd), listed.title.is_some()), (&session["cwd"], true));

        let read = home.session::<Copilot>(id).unwrap();
        assert_eq!(home.session_in_batches::<Copilot>(id, 1).unwrap().own, read.own);
        let all: Vec<_> = read.children.values().chain([&read.own]).collect();
        let sum = |count: fn(&hive_sdk::Tokens) -> u64| {
            all.iter().flat_map(|it| it.requests.values()).map(count).sum::<u64>()
        };
        let subagents =
            read.children.values().map(|it| json!({"prompt": it.prompts()[0], "replies": it.replies()}));
        let found = json!({
            "cwd": read.cwd,
            "model": read.model,
            "prompts": read.prompts(),
            "replies": read.replies(),
            "forked_from": read.forked_from,
            "subagents": subagents.collect::<Vec<_>>(),
            "usage": {
                "requests": sum(|_| 1),
                "input": sum(|it| it.input + it.cached),
                "cached": sum(|it| it.cached),
                "output": sum(|it| it.output),
            },
        });
        for (field, value) in found.as_object().unwrap() {
            assert_eq!(value, &session[field], "{field} of {id}");
        }
        assert_eq!(
            &json!(read.inherited.replies()),
            session["inherited"].get("replies").unwrap_or(&json!([]))
        );

        let calls = session["tool_calls"].as_array().unwrap();
        assert_eq!(read.tools().len(), calls.len());
        for (tool, call) in read.tools().into_iter().zip(calls) {
            let input: Value = serde_json::from_str(&tool.input).unwrap();
            assert_eq!(
                json!([tool.id, tool.name, input]),
                json!([call["id"], call["name"], call["arguments"]])
            );
            assert!(tool.outcome.is_some_and(|it| call["denied"] != true || it == Outcome::Interrupted));
        }
        let unfinished =
            each(&session["unfinished"], "how").into_iter().map(|how| match how.as_str().unwrap() {
                "killed" => None,
                "failed" => Some(Outcome::Failed),
                _ => Some(Outcome::Interrupted),
            });
        let unanswered =
            read.turns.iter().filter(|it| it.outcome != Some(Outcome::Finished) || it.reply.is_none());
        assert!(unanswered.map(|turn| turn.outcome).eq(unfinished), "{id}");
        assert!(all.iter().all(|it| it.stray_ends == 0 && it.waits.iter().all(|wait| wait.ended)));
        assert!(read.subagents.keys().eq(read.children.keys()) && read.unreadable.is_none());
        assert!(read.subagents.values().all(|&outcome| outcome == Some(Outcome::Finished)));
    }
}

#[test]
fn a_question_waits_until_the_agent_is_killed_and_resumed() {
    let form = json!({"message": "Which?", "requestedSchema": {"properties": {"it": {"enum": ["a", "b"]}}}});
    let mut records = vec![
        record(1, "user.message", json!({"content": "hi"})),
        record(
            2,
            "tool.execution_start",
            json!({"toolCallId": "c", "toolName": "ask_user", "arguments": form}),
        ),
    ];
    let wait = read(&records).own.waits.remove(0);
    assert_eq!(
        (wait.kind, &*wait.text, wait.choices.len(), wait.ended),
        (WaitKind::Question, "Which?", 2, false)
    );
    records.extend([
        record(3, "session.resume", json!({})),
        record(4, "user.message", json!({"content": "again"})),
    ]);
    let read = read(&records);
    assert_eq!((read.waits[0].ended, read.outcomes()), (true, vec![None, None]));
}

#[test]
fn an_unknown_version_is_unreadable_and_not_zero() {
    let usage = record(2, "session.usage_record", json!({"usage": {"in": 5}}));
    let read = read(&[record(1, "session.start", json!({"version": 2})), usage]);
    assert!(read.unreadable.as_ref().unwrap().contains("version 2") && read.requests.is_empty());
}

fn bound(home: &Home, agent: &FakeAgent) -> Option<String> {
    match home.bind::<Copilot>(agent).unwrap().0 {
        Bond::Exact { session, .. } => Some(session),
        _ => None,
    }
}

#[test]
fn of_several_locks_the_one_opened_or_prompted_last_binds() {
    let (mut home, mut agent) = (home(), FakeAgent::new(7, &["node", "copilot"]).child(7, 8, &["copilot"]));
    assert_eq!(bound(home.write(ROOT, "session-state/killed/inuse.8.hold", ""), &agent), None);
    for session in ["old", "new"] {
        let path = format!("session-state/{session}/inuse.8.hold");
        agent = agent.holding(8, ROOT, &path);
        assert_eq!(bound(home.write(ROOT, &path, ""), &agent).unwrap(), session);
    }
    for (kind, session) in [("assistant.message", "new"), ("user.message", "old")] {
        home.append(ROOT, "session-state/old/events.jsonl", record(9, kind, json!({})));
        assert_eq!(bound(&home, &agent).unwrap(), session);
    }
}

#[test]
fn a_resumed_session_binds_before_it_has_a_lock_but_not_after_it_closed() {
    let (mut home, mut agent) = (home(), FakeAgent::new(7, &["copilot", "--resume=s"]));
    agent.processes[0].started = 5000;
    for (second, expected) in [(1, Some("s")), (9, None)] {
        home.append(ROOT, "session-state/s/events.jsonl", record(second, "session.shutdown", json!({})));
        assert_eq!(bound(&home, &agent).as_deref(), expected);
    }
}

#[test]
fn tokens_are_not_granted_and_an_id_is_never_a_pattern() {
    assert!(matches!(home().read(&Place::new(ROOT, "config.json"), 0, 1), Err(Denial::NotGranted(_))));
    assert!(home().session::<Copilot>("*").is_err());
}

#[test]
fn a_replacement_is_an_edit() {
    let input = json!({"path": "a", "old_str": "1", "new_str": "2"});
    let call = json!({"toolCallId": "c", "name": "edit", "arguments": input});
    let read = read(&[record(1, "assistant.message", json!({"toolRequests": [call]}))]);
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.path, &edit.old, &edit.new], ["a", "1", "2"]);
}

#[test]
fn each_recorded_failure_has_its_cause() {
    use hive_sdk::Cause::{Auth, ContextFull, Network, Overloaded, UsageLimit};
    let read = read(&[include_str!("../../../fixtures/failures/copilot.jsonl").into()]);
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(causes, [UsageLimit, Auth, ContextFull, Network, Overloaded]);
    assert!(words[4].ends_with("503 The server is overloaded."));
    assert_eq!(read.context, Some((1000, 128_000)));
}

/// The records of one run of an older release: its replies, and an exit whose totals are those of `total` requests.
fn old_run(second: u32, replies: u32, total: Option<u64>) -> String {
    let reply = json!({"content": "Done.", "toolRequests": [], "outputTokens": 60});
    let mut run = record(second, "session.resume", json!({}));
    run.extend((1..=replies).map(|it| record(second + it, "assistant.message", reply.clone())));
    run.extend(total.map(|count| {
        let usage = json!({"inputTokens": 9000 * count, "outputTokens": 60 * count,
            "cacheReadTokens": 7000 * count, "cacheWriteTokens": 500 * count});
        let metrics = json!({"lark": {"requests": {"count": count}, "usage": usage}});
        record(second + 9, "session.shutdown", json!({"modelMetrics": metrics}))
    }));
    run
}

#[test]
fn the_totals_of_older_releases_count_each_request_once() {
    for runs in [
        [(1, 1), (2, 2), (1, 1)],
        [(1, 1), (2, 3), (1, 4)],
        [(2, 2), (0, 2), (2, 4)],
        [(1, 1), (1, 1), (2, 2)],
    ] {
        let journal =
            (0..).zip(runs).map(|(index, (replies, total))| old_run(10 * index, replies, Some(total)));
        let read = read(&Vec::from_iter(journal));
        let tokens = hive_sdk::Tokens { input: 6000, cached: 28_000, cache_write: 2000, output: 240 };
        assert_eq!((read.tokens(), &read.incomplete), (tokens, &None), "{runs:?}");
        assert!(read.models.values().all(|model| model == "lark"));
    }
    let itemized = record(15, "session.usage_record", json!({"usage": {"outputTokens": 60}}));
    let newer = old_run(10, 1, Some(2)).replacen('\n', &format!("\n{itemized}"), 1);
    assert_eq!(read(&[old_run(0, 1, Some(1)), newer]).tokens().output, 120);
}

#[test]
fn an_older_run_that_was_killed_gives_its_output_and_says_so() {
    let read = read(&[old_run(0, 2, None), old_run(10, 1, Some(1))]);
    assert_eq!((read.tokens().output, read.tokens().cached, read.incomplete.is_some()), (180, 7000, true));
}

#[test]
fn a_journal_without_a_folder_is_read_and_a_document_is_named() {
    let mut home = home();
    home.write(ROOT, "session-state/s.jsonl", old_run(0, 1, Some(1)));
    home.write(ROOT, "history-session-state/session_s_1758.json", "{}");
    assert_eq!(
        (home.history::<Copilot>().unwrap().len(), home.session::<Copilot>("s").unwrap().tokens().output),
        (1, 60)
    );
    assert!(
        home.write(ROOT, "history-session-state/session_t_1758.json", "{}").history::<Copilot>().is_err()
    );
}
