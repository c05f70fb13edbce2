use hive_plugin_claude::Claude;
use hive_sdk::{Outcome, testing::Transcript};
use serde_json::{Value, json};

use crate::{ROOT, home, recorded};

fn prompt(text: &str) -> Value {
    json!({"type": "user", "uuid": text, "sessionId": "s", "message": {"content": text}})
}

fn reply(id: &str, block: Value, output: u64) -> Value {
    let usage = json!({"input_tokens": 0, "output_tokens": output});
    let message =
        json!({"id": id, "model": "m", "content": [block], "stop_reason": "end_turn", "usage": usage});
    json!({"type": "assistant", "sessionId": "s", "message": message})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn read(journal: &str, batch: usize) -> Transcript {
    home().write(ROOT, "projects/p/s.jsonl", journal).session_in_batches::<Claude>("s", batch).unwrap()
}

#[test]
fn corrupt_and_unknown_lines_are_skipped_and_a_lone_surrogate_still_ends_the_turn() {
    let end = lines(&[reply("a", text("cut EMOJI"), 1)]).replace("EMOJI", "\\ud83d");
    let journal = format!("\u{feff}{}{{\"type\":\"us\n{{\"type\":\"novel\"}}\n{end}", lines(&[prompt("hi")]));
    let read = read(&journal, 1);
    assert_eq!((read.prompts(), read.replies()), (vec!["hi"], vec!["cut \u{fffd}"]));
    assert_eq!((read.outcomes(), &read.unreadable), (vec![Some(Outcome::Finished)], &None));
}

#[test]
fn records_that_share_a_message_id_are_one_message_with_the_last_usage() {
    let records = [1, 1, 384].map(|output| reply("a", text("done"), output));
    let read = read(&lines(&records), 1);
    assert_eq!((read.replies(), read.tokens().output, read.turns.len()), (vec!["done"], 384, 1));
}

#[test]
fn a_turn_ends_once_and_after_the_last_block_of_its_reply() {
    let thinking = reply("a", json!({"type": "thinking", "thinking": "hm"}), 1);
    let duration = json!({"type": "system", "subtype": "turn_duration"});
    let journal =
        lines(&[prompt("hi"), thinking, reply("a", text("one"), 1), reply("a", text("two"), 1), duration]);
    let read = read(&journal, 2);
    assert_eq!((read.replies(), read.turns[0].reply.as_deref()), (vec!["one", "two"], Some("two")));
    assert_eq!((read.outcomes(), read.stray_ends), (vec![Some(Outcome::Finished)], 0));
}

#[test]
fn a_typed_prompt_that_looks_like_a_marker_is_a_prompt() {
    let mut typed = prompt("[Request interrupted by user]");
    typed["promptSource"] = "typed".into();
    assert_eq!(read(&lines(&[typed]), 1).prompts(), ["[Request interrupted by user]"]);
}

#[test]
fn a_fork_does_not_count_what_it_copied() {
    let (copied, mut own) = (reply("a", text("old"), 100), reply("b", text("new"), 50));
    let mut copy = copied.clone();
    (copy["session_id"], own["session_id"]) = ("parent".into(), "s".into());
    let (parent, fork) = (read(&lines(&[copied]), 1), read(&lines(&[copy, prompt("more"), own]), 1));
    assert_eq!(parent.tokens().output + fork.tokens().output, 150);
    assert_eq!((fork.forked_from.as_deref(), fork.prompts()), (Some("parent"), vec!["more"]));
}

#[test]
fn projects_that_share_a_folder_name_keep_their_own_sessions() {
    let mut home = home();
    for (id, cwd) in [("s1", "/a.b"), ("s2", "/a b"), ("s3", "/a-b")] {
        let mut record = prompt(id);
        record["cwd"] = cwd.into();
        home.write(ROOT, &format!("projects/-a-b/{id}.jsonl"), lines(&[record]));
    }
    let folders: Vec<_> =
        home.history::<Claude>().unwrap().into_iter().filter_map(|found| found.cwd).collect();
    assert_eq!(folders, ["/a.b", "/a b", "/a-b"]);
    assert_eq!(home.session::<Claude>("s2").unwrap().cwd.as_deref(), Some("/a b"));
}

#[test]
fn an_unknown_format_is_unreadable_rather_than_empty() {
    let moved = json!({"type": "assistant", "sessionId": "s", "body": {"tokens": 5}});
    for journal in ["{\n  \"turns\": []\n}\n".into(), "{\"kind\":1}\n{\"kind\":2}\n".into(), lines(&[moved])]
    {
        assert!(read(&journal, 1).unreadable.as_ref().unwrap().contains("unknown format"), "{journal}");
    }
}

#[test]
fn queues_questions_errors_and_background_work_are_reported() {
    let queue = recorded().session::<Claude>("5e551011-0000-4000-8000-000000000120").unwrap();
    assert_eq!((&queue.queued[..], queue.compactions), (&["say: The queued prompt ran.".into()][..], 1));
    let mixed = recorded().session::<Claude>("3b7efec0-7a24-4692-91ee-4346d2523365").unwrap();
    assert_eq!((&mixed.background[..], mixed.queued.len()), (&[1, 0][..], 0));
    assert_eq!(mixed.waits[0].text, "Which colour do you prefer?");
    assert_eq!(mixed.waits[0].choices, ["First", "Second"]);
    assert_eq!(mixed.turns[2].detail.as_deref(), Some("API Error: 400 scripted failure"));
}

#[test]
fn a_prompt_queued_during_a_tool_call_joins_the_turn() {
    let attachment = json!({"type": "queued_command", "prompt": "also this"});
    let queued = json!({"type": "attachment", "uuid": "q", "attachment": attachment});
    let read = read(&lines(&[prompt("hi"), queued, reply("a", text("both"), 1)]), 1);
    assert_eq!((read.prompts(), read.turns.len()), (vec!["hi", "also this"], 1));
}

#[test]
fn a_journal_and_then_its_sub_agents_are_awaited() {
    let mut home = home();
    home.session::<Claude>("s").unwrap();
    assert!(home.watches(ROOT, "projects/p/s.jsonl"));
    home.write(ROOT, "projects/p/s.jsonl", "").session::<Claude>("s").unwrap();
    assert!(home.watches(ROOT, "projects/p/s/subagents/agent-a1.jsonl"));
}

#[test]
fn the_state_does_not_grow_with_the_journal() {
    let state = |turns: u32| {
        let ask = |n| json!({"type": "tool_use", "id": n, "name": "AskUserQuestion", "input": {"questions": [{"question": "?"}]}});
        let records: Vec<_> =
            (0..turns).map(|n| format!("{n:04}")).map(|n| reply(&n, ask(n.clone()), 1)).collect();
        read(&lines(&records), 50).state_size
    };
    assert_eq!(state(100), state(1000));
}

#[test]
fn a_branch_marks_its_copies_and_its_own_replies_still_name_the_parent() {
    let mut records =
        [prompt("old"), reply("a", text("then"), 100), prompt("new"), reply("b", text("now"), 50)];
    for (index, record) in records.iter_mut().enumerate() {
        if index < 2 {
            record["forkedFrom"] = json!({"sessionId": "parent"});
        }
        if record["type"] == "user" {
            (record["promptId"], record["turnPromptId"]) = ("p".into(), "p".into());
        } else {
            record["session_id"] = "parent".into();
        }
    }
    let read = read(&lines(&records), 1);
    assert_eq!((read.prompts(), read.inherited.prompts()), (vec!["new"], vec!["old"]));
    assert_eq!((read.tokens().output, read.outcomes()), (50, vec![Some(Outcome::Finished)]));
}

#[test]
fn a_name_given_late_in_a_long_session_is_listed() {
    let title = |kind: &str, field: &str, name: &str| json!({"type": kind, field: name, "sessionId": "s"});
    let names = [title("custom-title", "customTitle", "Mine"), title("ai-title", "aiTitle", "Generated")];
    let journal = lines(&[prompt("hi"), reply("a", text(&"x".repeat(1 << 20)), 1)]) + &lines(&names);
    let listed = home().write(ROOT, "projects/p/s.jsonl", &journal).history::<Claude>().unwrap();
    assert_eq!(
        (listed[0].title.as_deref(), read(&journal, 9).title.as_deref()),
        (Some("Mine"), Some("Mine"))
    );
}

#[test]
fn a_replacement_is_an_edit() {
    let input = json!({"file_path": "a", "old_string": "1", "new_string": "2"});
    let call = json!({"type": "tool_use", "id": "c", "name": "Edit", "input": input});
    let read = read(&lines(&[reply("r", call, 1)]), 1);
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.path, &edit.old, &edit.new], ["a", "1", "2"]);
}
