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

/// The records as an interactive session writes them, each beneath the one before unless it names its parent.
fn chained(records: &[Value]) -> String {
    let (mut records, mut last) = (records.to_vec(), Value::Null);
    for (index, record) in records.iter_mut().enumerate() {
        let fields = record.as_object_mut().unwrap();
        let id = fields.entry("uuid").or_insert(format!("r{index}").into()).clone();
        fields.entry("parentUuid").or_insert(std::mem::replace(&mut last, id));
        fields.extend([("entrypoint".into(), "cli".into()), ("version".into(), "2.1.358".into())]);
    }
    lines(&records)
}

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

fn end_of_turn() -> Value {
    json!({"type": "system", "subtype": "turn_duration", "sessionId": "s"})
}

#[test]
fn a_stop_hook_that_sends_the_model_back_prolongs_the_turn() {
    let feedback = with(prompt("Stop hook feedback:\nlint it"), "isMeta", true);
    let records =
        [prompt("hi"), reply("a", text("finished"), 1), feedback, reply("b", text("ok"), 1), end_of_turn()];
    for written in 2..records.len() {
        assert_eq!(read(&chained(&records[..written]), 1).outcomes(), [None]);
    }
    for read in [read(&chained(&records), 1), read(&lines(&records), 9)] {
        assert_eq!((read.outcomes(), read.prompts()), (vec![Some(Outcome::Finished)], vec!["hi"]));
        assert_eq!(read.turns[0].reply.as_deref(), Some("ok"));
    }
}

#[test]
fn a_command_that_reaches_the_model_is_a_prompt_as_it_was_typed() {
    let [message, name] = ["<command-message>audit</command-message>", "<command-name>/audit</command-name>"];
    let records = [
        with(prompt(&format!("{name}\n{message}\n<command-args></command-args>")), "rowSource", "local"),
        prompt(&format!("{name}\n{message}")),
        with(
            prompt(&format!("{message}\n{name}\n<command-args>the ledger</command-args>")),
            "origin",
            json!({}),
        ),
        with(prompt("The body"), "isMeta", true),
        prompt(&format!("{message}\n{name}")),
    ];
    let mut home = home();
    let read = home.write(ROOT, "projects/p/s.jsonl", lines(&records)).session::<Claude>("s").unwrap();
    assert_eq!((read.prompts(), read.turns.len()), (vec!["/audit the ledger", "/audit"], 2));
    assert_eq!(home.history::<Claude>().unwrap()[0].title.as_deref(), Some("/audit the ledger"));
}

#[test]
fn a_rewind_leaves_its_messages_behind_and_not_their_tokens() {
    let turn = |word: &str| {
        let answer = with(reply(&format!("to {word}"), text(word), 1), "uuid", format!("{word}!"));
        [prompt(word), answer, end_of_turn()]
    };
    for (parent, left) in [
        (json!("r2"), vec!["one", "new"]),
        (json!("one!"), vec!["one", "new"]),
        (json!("r5"), vec!["one", "two", "new"]),
        (json!("r8"), vec!["one", "two", "three", "new"]),
        (Value::Null, vec!["new"]),
    ] {
        let mut records = ["one", "two", "three", "new"].map(turn).concat();
        records[9]["parentUuid"] = parent;
        let read = read(&chained(&records), 1);
        assert_eq!((read.prompts(), read.replies(), read.tokens().output), (left.clone(), left, 4));
    }
}

#[test]
fn the_results_of_parallel_calls_and_a_compaction_are_no_rewind() {
    let call =
        |id: &str| with(reply("a", json!({"type": "tool_use", "id": id, "name": "Read"}), 1), "uuid", id);
    let result =
        json!({"type": "user", "parentUuid": "c1", "message": {"content": [{"type": "tool_result"}]}});
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null});
    let read = read(&chained(&[prompt("hi"), call("c1"), call("c2"), result, boundary, prompt("more")]), 1);
    assert_eq!((read.prompts(), read.tools().len()), (vec!["hi", "more"], 2));
}

#[test]
fn an_advisor_an_hour_of_cache_and_the_agents_of_a_workflow_are_counted() {
    let mut advised = reply("a", text("done"), 7);
    let step = |kind: &str, output: u64| json!({"type": kind, "output_tokens": output});
    let advisor = with(step("advisor_message", 80), "model", "major");
    advised["message"]["usage"] = json!({"output_tokens": 7, "cache_creation_input_tokens": 9,
        "cache_creation": {"ephemeral_1h_input_tokens": 6}, "iterations": [step("message", 3), advisor, step("message", 4)]});
    let mut home = home();
    home.write(ROOT, "projects/p/s.jsonl", lines(&[prompt("hi"), advised.clone(), advised]));
    let worker = lines(&[prompt("task"), reply("w", text("done"), 40)]);
    home.write(ROOT, "projects/p/s/subagents/workflows/wf_1/agent-a1.jsonl", &worker);
    home.write(ROOT, "projects/p/s/subagents/workflows/wf_1/journal.jsonl", &worker);

    let read = home.session::<Claude>("s").unwrap();
    assert_eq!((read.tokens().output, read.children["a1"].tokens().output), (87, 40));
    assert_eq!(
        (Vec::from_iter(read.models.values()), read.cached_for_an_hour["a"]),
        (vec![&"m".into(), &"major".into()], 6)
    );
    let parents: Vec<_> = home.history::<Claude>().unwrap().into_iter().map(|it| it.parent).collect();
    assert_eq!(parents, [None, Some("s".into())]);
}

#[test]
fn a_local_command_shows_with_its_output_and_may_switch_the_model() {
    let system = |subtype: &str, text: &str| json!({"type": "system", "subtype": subtype, "uuid": text, "sessionId": "s", "content": text});
    let records = [
        system("local_command", "<command-name>/rename</command-name>\n<command-args>a b</command-args>"),
        system(
            "local_command",
            "<local-command-stdout>Renamed to \u{1b}[1ma b\u{1b}[22m</local-command-stdout>",
        ),
        system("informational", "Unknown command: /nosuch"),
        prompt("<command-name>/model</command-name>\n<command-args></command-args>"),
        prompt("<local-command-stdout>Set model to `Haiku` for this session only</local-command-stdout>"),
    ];
    let read = read(&lines(&records), 1);
    let switched = "Set model to `Haiku` for this session only";
    let shown = ["/rename a b", "Renamed to a b", "/nosuch", "Unknown command: /nosuch", "/model", switched];
    assert_eq!(read.texts(hive_sdk::Role::Notice), shown);
    assert_eq!((read.model.as_deref(), read.turns.len()), (Some("Haiku"), 0));
}

#[test]
fn a_write_over_a_file_is_its_true_diff() {
    let [old, new] = ["old", "new"].map(|line| format!("1\n2\n3\n4\n{line}\n5\n6\n7\n8\n"));
    let call =
        json!({"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": "a", "content": new}});
    let mut result = json!({"type": "user", "sessionId": "s", "message": {"content": [{"type": "tool_result", "tool_use_id": "t"}]}});
    result["toolUseResult"] = json!({"type": "update", "filePath": "a", "content": new, "originalFile": old});
    let read = read(&lines(&[reply("a", call, 1), result]), 1);
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.old, &edit.new], ["2\n3\n4\nold\n5\n6\n7\n", "2\n3\n4\nnew\n5\n6\n7\n"]);
}
