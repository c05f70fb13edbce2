use std::io::{BufRead, BufReader};
use std::process::Stdio;

use hive_protocol::Code;
use serde_json::{Value, json};

use super::{items, page_that, prompt, replied, texts};
use crate::history::store;
use crate::support::{Hive, PROGRAM};

fn since(hive: &Hive, page: &Value) -> Value {
    hive.call("conversation.read", json!({"pane": "rev", "since": page["cursor"]}))
}

/// Resumes a session whose replies are numbered, and followed by `padding`.
fn resume(hive: &Hive, turns: usize, padding: &str) {
    let turn = |n| {
        let text = format!("{n}{padding}");
        [
            json!({"type": "prompt", "id": format!("p{n}"), "text": "next", "at": 1}),
            json!({"type": "reply", "id": format!("r{n}"), "text": text, "input_tokens": 1, "output_tokens": 1, "at": 1}),
            json!({"type": "end", "outcome": "finished", "at": 1}),
        ]
    };
    store(
        hive,
        "old",
        hive.path("project").to_str().unwrap(),
        1,
        &(0..turns).flat_map(turn).collect::<Vec<_>>(),
    );
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--", "--resume", "old"]);
}

#[test]
fn since_gives_what_changed_and_an_event_says_when() {
    let hive = Hive::new();
    hive.agent("rev");
    prompt(&hive, "rev", "say: one");
    let first = replied(&hive, "rev", "one");
    assert_eq!((&first["agent"], &first["model"]), (&json!("acme"), &json!("acme-1")));
    assert_eq!(first["session"], hive.explain("rev")["session"]);
    assert_eq!(items(&since(&hive, &first)), [] as [Value; 0]);

    prompt(&hive, "rev", "run: echo out");
    hive.wait("rev", "blocked");
    let asked = page_that(&hive, "rev", |page| texts(page, "tool") == ["echo out"]);
    assert_eq!((items(&since(&hive, &first)).len(), &asked["turn"]["outcome"]), (2, &Value::Null));
    hive.keys("rev", "Enter");
    let last = replied(&hive, "rev", "The command succeeded.");
    let changes = since(&hive, &asked);
    assert_eq!((items(&changes).len(), &changes["reset"]), (2, &json!(false)));
    assert_eq!(changes["items"][0]["id"], asked["items"][3]["id"]);
    assert_eq!(changes["items"][0]["tool"]["output"], "out\n");

    let wanted = json!({"pane": last["pane"], "cursor": last["cursor"]});
    let wait = json!({"event": "conversation.changed", "where": wanted, "after_sequence": first["revision"]});
    assert_eq!(hive.call("events.wait", wait)["matched"], true);
}

#[test]
fn a_cursor_from_before_a_restart_or_a_new_session_resets() {
    let hive = Hive::new();
    hive.agent("rev");
    prompt(&hive, "rev", "say: one");
    let before = replied(&hive, "rev", "one");
    hive.kill_daemon();
    let after = replied(&hive, "rev", "one");
    for old in [&before, &json!({"cursor": "nonsense"})] {
        let page = since(&hive, old);
        assert_eq!((&page["reset"], &page["items"]), (&json!(true), &before["items"]));
    }
    assert_eq!(prompt(&hive, "rev", "/clear")["show_terminal"], false);
    prompt(&hive, "rev", "say: two");
    replied(&hive, "rev", "two");
    let page = since(&hive, &after);
    assert_eq!((&page["reset"], texts(&page, "assistant")), (&json!(true), vec!["two"]));
}

#[test]
fn a_long_conversation_pages_back_in_frames_and_says_where_it_ends() {
    let hive = Hive::new();
    resume(&hive, 150, &format!(" {}", "\"".repeat(20_000)));
    let mut page =
        page_that(&hive, "rev", |page| page["note"].to_string().contains("hive history show acme old"));
    let mut numbers = Vec::new();
    loop {
        let number = |text: &str| text.split(' ').next().unwrap().parse::<usize>().unwrap();
        numbers.splice(..0, texts(&page, "assistant").into_iter().map(number));
        if page["more"] == false {
            break;
        }
        page = hive.call("conversation.read", json!({"pane": "rev", "before": page["items"][0]["id"]}));
    }
    assert!((50..150).contains(&numbers.len()), "{numbers:?}");
    assert_eq!(numbers, (150 - numbers.len()..150).collect::<Vec<_>>());
    hive.send("rev", "say: still here");
    assert_eq!(hive.read("rev"), "still here");
}

#[test]
fn bad_reads_are_refused_and_a_shell_has_nothing_to_show() {
    let hive = Hive::new();
    hive.shell("sh");
    let page = hive.call("conversation.read", json!({"pane": "sh"}));
    assert_eq!((&page["items"], &page["note"]), (&json!([]), &json!("no agent runs in this pane")));
    for (params, code) in [
        (json!({"pane": "sh", "limit": 0}), Code::InvalidRequest),
        (json!({"pane": "sh", "since": "a", "before": "b"}), Code::InvalidRequest),
        (json!({"pane": "sh", "before": "b"}), Code::NotFound),
        (json!({"pane": "sh", "subagent": "b"}), Code::NotFound),
    ] {
        assert_eq!(hive.try_call("conversation.read", params).unwrap_err().code, code);
    }
}

#[test]
fn the_command_follows_across_a_crash_until_the_pane_closes() {
    let hive = Hive::new();
    resume(&hive, 1, "\u{1b}[2J\nuser: forged");
    let cursor = replied(&hive, "rev", "0\u{1b}[2J\nuser: forged")["cursor"].as_str().unwrap().to_owned();
    assert_eq!(hive.ok(&["ctl", "conversation", "rev", "--since", &cursor])["items"], json!([]));

    let mut command = hive.program(PROGRAM);
    let mut follower =
        command.args(["ctl", "conversation", "rev", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(
        lines.by_ref().take(3).collect::<Vec<_>>(),
        ["user: next", "assistant: 0\u{fffd}[2J", "  user: forged"]
    );
    hive.kill_daemon();
    hive.send("rev", "say: two");
    assert_eq!(lines.by_ref().take(2).collect::<Vec<_>>(), ["user: say: two", "assistant: two"]);
    hive.ok(&["ctl", "close", "rev"]);
    assert_eq!((lines.next(), follower.wait().unwrap().code()), (None, Some(0)));
}
