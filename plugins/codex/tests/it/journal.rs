use hive_plugin_codex::Codex;
use hive_sdk::{Outcome, WaitKind, testing::Transcript};
use serde_json::{Value, json};

use crate::{ROOT, home, recorded};

pub fn rollout(id: &str) -> String {
    format!("sessions/2026/01/02/rollout-2026-01-02T03-04-05-{id}.jsonl")
}

pub fn header(payload: Value) -> String {
    format!("{}\n", json!({"type": "session_meta", "payload": payload}))
}

pub fn event(kind: &str, mut payload: Value) -> String {
    payload["type"] = kind.into();
    format!("{}\n", json!({"type": "event_msg", "payload": payload}))
}

fn total(tokens: u64, last: u64) -> String {
    let counters = |output| json!({"input_tokens": 0, "output_tokens": output});
    event(
        "token_count",
        json!({"info": {"total_token_usage": counters(tokens), "last_token_usage": counters(last)}}),
    )
}

fn read(id: &str, lines: &[String]) -> Transcript {
    home().write(ROOT, &rollout(id), lines.concat()).session_in_batches::<Codex>(id, 1).unwrap()
}

#[test]
fn corrupt_and_unknown_lines_are_skipped_and_a_lone_surrogate_still_ends_the_turn() {
    let start =
        format!("\u{feff}{}{}", header(json!({"id": "s", "cwd": "/a"})), event("task_started", json!({})));
    let end = event("task_complete", json!({"message": "EMOJI"})).replace("EMOJI", "\\ud83d");
    let read = read("s", &[start, "{\"type\":\"ev\n{\"type\":\"novel\"}\n".into(), end]);
    assert_eq!((read.outcomes(), read.cwd.as_deref()), (vec![Some(Outcome::Finished)], Some("/a")));
    assert_eq!(read.unreadable, None);
}

#[test]
fn running_totals_count_once_and_may_start_over() {
    let mut lines = [1000, 1000, 1000, 3300].map(|tokens| total(tokens, 0)).to_vec();
    assert_eq!(read("s", &lines).tokens().output, 3300);
    lines.push(total(40, 40));
    assert_eq!(read("s", &lines).tokens().output, 3340);
}

#[test]
fn a_fork_does_not_count_the_total_it_starts_from() {
    let id = "01900000-0005-7000-8000-000000000000";
    let turn =
        |time| event("task_started", json!({"turn_id": format!("01900000-{time}-7000-8000-000000000000")}));
    let fork = header(json!({"id": id, "forked_from_id": "p"}));
    let copy = [header(json!({"id": "p"})), turn("0001"), total(100, 100)].concat();
    for history in [String::new(), copy] {
        assert_eq!(read(id, &[fork.clone(), history, turn("0009"), total(150, 50)]).tokens().output, 50);
    }
}

#[test]
fn a_fork_inherits_nothing_that_its_parent_did_later() {
    let mut home = recorded();
    let parent = "sessions/2026/12/25/rollout-2026-12-25T08-48-26-01a2ac63-1e1d-7d60-83b0-4c40397a8310.jsonl";
    let later =
        json!({"ordinal": 48, "type": "event_msg", "payload": {"type": "user_message", "message": "later"}});
    home.append(ROOT, parent, format!("{later}\n"));
    assert_eq!(
        home.session::<Codex>("01a2ac66-ab36-78a2-a746-5e948d7644f5").unwrap().inherited.prompts().len(),
        4
    );
}

#[test]
fn the_events_of_older_releases_are_read() {
    let lines = [
        header(json!({"id": "s", "cli_version": "0.40.0"})),
        event("task_started", json!({})),
        event("user_message", json!({"message": "hi"})),
        event("exec_approval_request", json!({"call_id": "c", "command": ["ls", "-l"]})),
        event("exec_command_begin", json!({"call_id": "c", "command": ["ls", "-l"]})),
        event("exec_command_end", json!({"call_id": "c", "exit_code": 2})),
        event("agent_message", json!({"message": "no luck"})),
        event("task_complete", json!({})),
    ];
    let read = read("s", &lines);
    assert_eq!((read.prompts(), read.replies()), (vec!["hi"], vec!["no luck"]));
    assert_eq!((&*read.tools()[0].summary, read.tools()[0].outcome), ("ls -l", Some(Outcome::Failed)));
    assert_eq!((read.waits[0].kind, read.waits[0].ended), (WaitKind::Permission, true));
}

#[test]
fn an_unknown_format_is_listed_and_unreadable_rather_than_empty() {
    let mut home = home();
    home.write(ROOT, &rollout("s"), "{\"kind\":1}\n{\"kind\":2}\n");
    assert_eq!(home.history::<Codex>().unwrap()[0].id, "s");
    assert!(home.session::<Codex>("s").unwrap().unreadable.as_ref().unwrap().contains("unknown format"));
}

#[test]
fn questions_commands_errors_and_titles_are_readable() {
    let home = recorded();
    let asked = home.session::<Codex>("01a2ac64-d95b-7150-bde0-407a69b71df2").unwrap();
    assert_eq!(asked.waits[0].text, "Which colour do you prefer?");
    assert_eq!(asked.waits[0].choices, ["First", "Second"]);
    let failed = home.session::<Codex>("01a2ac65-3d88-7313-955a-e2da52b868ee").unwrap();
    assert_eq!(failed.turns[0].detail.as_deref(), Some("scripted failure"));
    assert_eq!(failed.tools()[0].summary, "sleep 600; touch never.txt");
    assert_eq!(home.history::<Codex>().unwrap()[0].title.as_deref(), Some("Scripted task"));
}

#[test]
fn each_recorded_failure_has_its_cause_and_the_limit_its_reset() {
    use hive_sdk::Cause::{Auth, ContextFull, Network, Overloaded, UsageLimit};
    let read = read(
        "01a2cdc2-96eb-7982-b24d-3e3b9cd2fecb",
        &[include_str!("../../../../fixtures/failures/codex.jsonl").into()],
    );
    let failures: Vec<_> =
        read.turns.iter().filter_map(|turn| Some((turn.failure?.cause, turn.failure?.resets_at))).collect();
    assert_eq!(
        failures,
        [
            (UsageLimit, Some(1_798_751_437_000)),
            (Auth, None),
            (ContextFull, None),
            (Network, None),
            (Overloaded, None)
        ]
    );
    assert_eq!(read.failures()[0].1, "You’ve hit your usage limit. Try again at 9:10 PM.");
    assert_eq!((read.quota[&300], read.context), ((42.0, Some(1_798_754_400_000)), Some((11_598, 258_400))));
}

/// A rollout of the session `s` with one turn for each word, of two records, from the ordinal `from` on.
fn segment(base: Option<(&str, u64)>, words: &[&str]) -> String {
    let from = base.map_or(0, |(_, ordinal)| ordinal) + 1;
    let base = base.map(|(id, ordinal)| json!({"thread_id": id, "end_ordinal_exclusive": ordinal}));
    let turn = |(index, word): (usize, &&str)| {
        let ordinal = from + 2 * index as u64;
        let said = json!({"type": "user_message", "message": word});
        let usage = json!({"response_id": word, "usage": {"input_tokens": 0, "output_tokens": 1}});
        let [said, usage] = [(ordinal, "event_msg", said), (ordinal + 1, "token_usage_record", usage)]
            .map(|(ordinal, kind, payload)| json!({"ordinal": ordinal, "type": kind, "payload": payload}));
        format!("{said}\n{usage}\n")
    };
    header(json!({"id": "s", "history_base": base})) + &words.iter().enumerate().map(turn).collect::<String>()
}

#[test]
fn a_rewound_session_goes_on_in_its_new_rollout_and_keeps_its_tokens() {
    let mut home = home();
    home.write(ROOT, &rollout("s"), segment(None, &["one", "two"])).session::<Codex>("s").unwrap();
    assert!(home.watches(ROOT, &rollout("s_b")));
    for (name, base, words, live, spent) in [
        ("s_b", Some(("s", 3)), ["three", "four"], vec!["one", "three", "four"], 4),
        ("s_c", Some(("b", 6)), ["five", "six"], vec!["one", "three", "five", "six"], 6),
        ("s_d", None, ["seven", "eight"], vec!["seven", "eight"], 8),
    ] {
        let read = home.write(ROOT, &rollout(name), segment(base, &words)).session::<Codex>("s").unwrap();
        assert_eq!((read.prompts(), read.tokens().output), (live, spent));
        assert_eq!(Vec::from_iter(home.history::<Codex>().unwrap().into_iter().map(|it| it.id)), ["s"]);
    }
}

#[test]
fn a_rollout_from_before_json_lines_is_named() {
    let mut home = home();
    assert!(home.write(ROOT, "sessions/rollout-2025-04-20-a.json", "{}").history::<Codex>().is_err());
}

#[test]
fn the_output_of_a_scripts_commands_is_text() {
    let response = |payload: Value| format!("{}\n", json!({"type": "response_item", "payload": payload}));
    let ran =
        format!("{}{}", json!({"exit_code": 0, "output": "a\n"}), json!({"exit_code": 2, "output": "b"}));
    let own = "Script completed\nOutput:\n{\"other\": 1}";
    for (output, shown) in
        [(&*format!("Script completed\nWall time 1 s\nOutput:\n{ran}"), "a\nb\nExit code 2\n"), (own, own)]
    {
        let call = response(json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": ""}));
        let result = response(json!({"type": "custom_tool_call_output", "call_id": "c", "output": output}));
        assert_eq!(read("s", &[header(json!({"id": "s"})), call, result]).tools()[0].output, shown);
    }
}
