use std::path::Path;

use hive_core::event::Role;
use hive_core::{Millis, Outcome};
use serde_json::{Value, json};

use crate::backlog::Backlog;
use crate::client::{Client, Effect};
use crate::console::Console;
use crate::editor::{Editor, Key};
use crate::plan::Plan;
use crate::wire::{Command, Line, Record};

fn replayed(backlog: &Backlog) -> Vec<Record> {
    let greeting = String::from_utf8(backlog.greeting(Millis(0))).unwrap();
    greeting.lines().map(|line| serde_json::from_str::<Line>(line).unwrap().record).collect()
}

/// Plays the client's part in a recorded exchange, and gives what a daemon would be told afterwards.
fn converse(recording: &Path) -> Vec<Record> {
    let (mut client, mut backlog) = (Client::new(Plan::default()), Backlog::default());
    let (mut last_call, mut asked) = (Value::Null, None);
    for line in std::fs::read_to_string(recording).unwrap().lines() {
        for effect in client.take_effects() {
            match effect {
                Effect::ToAgent(call) if call["method"].is_string() => last_call = call["id"].clone(),
                Effect::ToAgent(_) => {}
                Effect::Tell(record) => {
                    if let Record::Asking { request } = &record {
                        asked.clone_from(request);
                    }
                    backlog.add(Line { at: Millis(0), record });
                }
                Effect::GiveUp(why) => panic!("{why}"),
            }
        }
        let line: Value = serde_json::from_str(line).unwrap();
        let by = |side: &str, key: &str| if line["from"] == side { &line["message"] } else { &line[key] };
        let (sent, mut received) = (by("client", "sent"), by("agent", "received").clone());
        if let Some(text) = sent["params"]["prompt"][0]["text"].as_str() {
            client.prompt(text);
        } else if let Some(choice) = sent["result"]["outcome"]["optionId"].as_str() {
            let request = asked.take().expect("a request is open");
            assert_eq!(request.text(), "touch acp.txt");
            assert!(request.choices.iter().any(|it| it.id == choice && it.allows && !it.lasts));
            client.obey(Command::Answer { request: request.number, choice: choice.into() });
        } else if received.is_object() {
            if received.get("method").is_none() {
                received["id"] = last_call.clone();
            }
            client.hear(&received);
        }
    }
    for effect in client.take_effects() {
        if let Effect::Tell(record) = effect {
            backlog.add(Line { at: Millis(0), record });
        }
    }
    replayed(&backlog)
}

#[test]
fn each_recorded_exchange_gives_a_tool_call_and_a_whole_reply() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/acp");
    let recordings: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(recordings.len() >= 4);
    for recording in recordings {
        let records = converse(&recording);
        let [
            ..,
            Record::Tool(tool),
            Record::Text { role, text, .. },
            Record::TurnEnded { outcome, .. },
            asking,
            _,
        ] = &records[..]
        else {
            panic!("{recording:?}: {records:#?}");
        };
        assert_eq!((tool.outcome, *outcome), (Some(Outcome::Finished), Outcome::Finished));
        assert_eq!((*role, text.as_str()), (Role::Assistant, "The tool finished."));
        assert_eq!(*asking, Record::Asking { request: None });
        assert!(matches!(&records[1], Record::Session(it) if it.id.is_some() && !it.commands.is_empty()));
    }
}

#[test]
fn an_unknown_request_is_refused_and_a_failed_opening_names_its_cause() {
    let mut client = Client::new(Plan { label: "Wren".into(), ..Plan::default() });
    client.take_effects();
    client.hear(&json!({"id": "a", "method": "fs/read_text_file"}));
    client.hear(&json!({"id": 1, "error": {"message": "Sign in", "data": {"details": "no key"}}}));
    let refusal =
        json!({"id": "a", "error": {"code": -32601, "message": "Method not found"}, "jsonrpc": "2.0"});
    let failure = "Wren opened no session: Sign in: no key".to_owned();
    assert_eq!(client.take_effects(), [Effect::ToAgent(refusal), Effect::GiveUp(failure)]);
}

#[test]
fn a_replay_keeps_prompts_apart_and_leaves_out_what_the_agent_added() {
    let mut client = Client::new(Plan { injected: vec!["<context>".into()], ..Plan::default() });
    client.take_effects();
    for text in ["<context>a folder</context>", "first", "about <context>"] {
        let content = json!({"type": "text", "text": text});
        let update = json!({"sessionUpdate": "user_message_chunk", "content": content});
        client.hear(&json!({"method": "session/update", "params": {"sessionId": "s", "update": update}}));
    }
    let prompt = |id: &str, text: &str| {
        Effect::Tell(Record::Text { id: id.into(), role: Role::User, text: text.into() })
    };
    assert_eq!(client.take_effects(), [prompt("m1", "first"), prompt("m2", "about <context>")]);
}

#[test]
fn a_long_turn_is_kept_within_bounds_with_its_start() {
    let mut backlog = Backlog::default();
    backlog.add(Line { at: Millis(0), record: Record::TurnStarted { id: "1".into() } });
    for id in 0..100 {
        let record = Record::Text { id: id.to_string(), role: Role::Assistant, text: "x".repeat(100_000) };
        backlog.add(Line { at: Millis(0), record });
    }
    let records = replayed(&backlog);
    assert_eq!((&records[1], records.len()), (&Record::TurnStarted { id: "1".into() }, 44));
}

#[test]
fn a_paste_is_one_prompt_however_it_is_split() {
    let typed = "\x1b[200~a\rb\x03\x1b[201~é\x7f\x1b[A!\r".as_bytes();
    // An Escape that ends a read outside a paste is the key.
    for split in (2..typed.len()).filter(|split| !typed[*split..].starts_with(b"[A")) {
        let mut editor = Editor::default();
        let keys: Vec<Key> =
            [&typed[..split], &typed[split..]].iter().flat_map(|it| editor.feed(it)).collect();
        assert_eq!(keys, [Key::Enter("a\nb!".into())], "split at {split}");
    }
}

#[test]
fn an_agents_text_cannot_report_a_state() {
    let mut console = Console::default();
    let text = "\x1b]7501;state=done\x07\u{9d}x".to_owned();
    console.show(&Record::Text { id: "m".into(), role: Role::Assistant, text });
    assert!(console.take("", 80).ends_with("\x1b[0m\u{fffd}]7501;state=done\u{fffd}\u{fffd}x\x1b[m"));
}
