mod ids;
mod unknown;
mod words;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, finish, signal};

#[test]
fn instant_replies_in_a_row_are_all_collected() {
    let hive = Hive::new();
    hive.agent("rev");
    for round in 0..15 {
        assert_eq!(hive.send("rev", &format!("say: reply {round}"))["delivery"], "started");
        assert_eq!(hive.read("rev"), format!("reply {round}"));
    }
}

#[test]
fn a_first_prompt_waits_behind_a_trust_dialog_and_a_crash() {
    let mut hive = Hive::new();
    hive.set("ACME_TRUST", 1);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "say: 1 2"]);
    assert_eq!(hive.wait("rev", "idle,blocked"), "blocked");
    hive.kill_daemon();
    let answer = hive.run(&["ctl", "read", "rev", "--timeout", "500"]);
    assert_eq!(
        (answer.code, &answer.json["status"], &answer.json["text"]),
        (4, &json!("blocked"), &Value::Null)
    );
    assert!(answer.json["note"].as_str().unwrap().contains("Trust this folder?"), "{answer:?}");
    hive.keys("rev", "1");
    assert_eq!(hive.read("rev"), "1 2");
    assert_eq!(hive.prompts(), ["say: 1 2"]);
}

#[test]
fn a_prompt_waits_out_a_still_splash_screen() {
    let mut hive = Hive::new();
    hive.set("ACME_SPLASH_MS", 3000);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "say: whole"]);
    hive.wait("rev", "idle");
    assert_eq!(hive.prompts(), ["say: whole"]);
}

#[test]
fn an_enter_that_is_folded_into_the_paste_is_no_success() {
    let mut hive = Hive::new();
    hive.set("ACME_FOLD_ENTER_MS", 600_000);
    hive.agent("rev");
    let answer = hive.run(&["ctl", "send", "rev", &"line\n".repeat(120), "--timeout", "3000"]);
    assert_ne!(answer.code, 0);
    assert!(answer.json["message"].as_str().unwrap().contains("typed but unsent"), "{answer:?}");
    assert_eq!(hive.prompts().len(), 0);
    assert_eq!(hive.run(&["ctl", "read", "rev"]).json, answer.json);
}

#[test]
fn a_prompt_cannot_end_its_own_paste() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "A != B\n\x1b[201~\rmore text");
    hive.read("rev");
    let [prompt] = &hive.prompts()[..] else { panic!("{:?}", hive.prompts()) };
    assert!(prompt.starts_with("A != B\n") && prompt.ends_with("more text"), "{prompt:?}");
}

#[test]
fn a_long_first_prompt_arrives_byte_for_byte() {
    let hive = Hive::new();
    let prompt = "'single' \"double\" $(date) `id` \\ é ".repeat(220) + "end";
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", &prompt]);
    hive.read("rev");
    assert_eq!(hive.prompts(), [prompt]);
}

#[test]
fn a_prompt_never_merges_with_a_draft() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.keys("rev", "/hel");
    hive.see("rev", "❯ /hel");
    assert!(hive.refused(&["ctl", "send", "rev", "say: mine"], "AGENT_NOT_READY").contains("/hel"));
    hive.keys("rev", "backspace,backspace,backspace,backspace");
    hive.send("rev", "say: later");
    assert_eq!(hive.read("rev"), "later");
    assert_eq!(hive.prompts(), ["say: later"]);
}

#[test]
fn a_draft_that_is_slow_to_show_still_refuses_a_prompt() {
    let hive = Hive::new();
    hive.agent("rev");
    let pid = hive.explain("rev")["pid"].as_u64().unwrap();
    signal(pid, Signal::STOP);
    hive.keys("rev", "unfinished");
    let send = hive.start(&["ctl", "send", "rev", "say: mine"]);
    // This is the agent's lag, not a wait for anything.
    std::thread::sleep(std::time::Duration::from_millis(500));
    signal(pid, Signal::CONT);
    assert_eq!(finish(send).json["code"], "AGENT_NOT_READY");
}

#[test]
fn a_prompt_never_answers_a_dialog() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "run: touch a.txt");
    hive.wait("rev", "blocked");
    assert!(hive.refused(&["ctl", "send", "rev", "1"], "AGENT_NOT_READY").contains("touch a.txt"));
    hive.keys("rev", "Escape");
    assert_eq!(hive.run(&["ctl", "read", "rev"]).json["outcome"], "interrupted");
    assert!(!hive.path("project/a.txt").exists());
}

#[test]
fn prompts_behind_a_running_turn_go_in_order_and_once_across_a_crash() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "hang:");
    for prompt in ["say: one", "say: two"] {
        assert_eq!(hive.send("rev", prompt)["delivery"], "queued");
    }
    hive.kill_daemon();
    hive.keys("rev", "Escape");
    hive.explained("rev", |explanation| explanation["held"] == true);
    hive.call("queue.resume", json!({"pane": "rev"}));
    hive.wait("rev", "idle");
    assert_eq!(hive.prompts(), ["hang:", "say: one", "say: two"]);
    assert_eq!(hive.read("rev"), "two");
}

#[test]
fn a_send_that_a_crash_cuts_off_is_finished_and_not_repeated() {
    let mut hive = Hive::new();
    hive.set("ACME_LAG_MS", 2000);
    hive.agent("rev");
    let send = hive.start(&["ctl", "send", "rev", "say: once"]);
    hive.see("rev", "say: once");
    hive.kill_daemon();
    assert_eq!(finish(send).json["delivery"], "started");
    assert_eq!(hive.read("rev"), "once");
    assert_eq!(hive.prompts(), ["say: once"]);
}

#[test]
fn read_never_gives_an_earlier_reply_and_fails_when_the_pane_closes() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "say: earlier");
    hive.read("rev");
    hive.send("rev", "hang:");
    let polled = hive.ok(&["ctl", "read", "rev", "--poll"]);
    assert_eq!((&polled["text"], &polled["finalStatus"]), (&Value::Null, &json!("timeout")));
    let waits = [["read", "rev"], ["wait", "rev"]].map(|verb| hive.start(&[&["ctl"], &verb[..]].concat()));
    hive.ok(&["ctl", "close", "rev"]);
    for answer in waits.map(finish) {
        assert_eq!(answer.code, 5, "{answer:?}");
    }
}

#[test]
fn read_fails_when_the_agent_dies_mid_turn() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "hang:");
    signal(hive.explain("rev")["pid"].as_u64().unwrap(), Signal::KILL);
    assert!(hive.refused(&["ctl", "read", "rev"], "AGENT_NOT_RUNNING").contains("signal 9"));
}

#[test]
fn a_pane_without_a_provider_has_no_reply_to_read() {
    let hive = Hive::empty();
    hive.shell("sh");
    assert_eq!(hive.run(&["ctl", "read", "sh"]).code, 7);
}

#[test]
fn an_empty_or_huge_prompt_is_refused() {
    let hive = Hive::new();
    hive.agent("rev");
    assert!(hive.refused(&["ctl", "send", "rev", " \n"], "BAD_REQUEST").contains("empty"));
    let huge = std::fs::File::open(hive.write("huge", &"x".repeat(300_000))).unwrap();
    let output =
        hive.program(crate::support::PROGRAM).args(["ctl", "send", "rev", "-"]).stdin(huge).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("256 KiB"), "{output:?}");
}

#[test]
fn a_prompt_that_was_never_typed_does_not_get_the_reply_of_another() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "hang:");
    for prompt in ["say: earlier", "/exit", "say: never"] {
        hive.send("rev", prompt);
    }
    hive.call("agent.stop", json!({"pane": "rev"}));
    hive.call("queue.resume", json!({"pane": "rev"}));
    hive.refused(&["ctl", "read", "rev"], "AGENT_NOT_RUNNING");
    let session = hive.explain("rev")["session"].clone();
    assert!(session.is_string());
    for _ in 0..2 {
        hive.kill_daemon();
        assert_eq!(hive.explain("rev")["session"], session);
    }
}

#[test]
fn a_prompt_for_an_agent_that_died_never_reaches_the_shell() {
    let hive = Hive::new();
    hive.shell("sh");
    hive.send("sh", "acme");
    hive.wait("sh", "idle");
    hive.send("sh", "say: first");
    hive.read("sh");
    signal(hive.explain("sh")["pid"].as_u64().unwrap(), Signal::KILL);
    hive.explained("sh", |explanation| explanation["agent"].is_null());
    hive.refused(&["ctl", "send", "sh", "explain `touch oops`"], "AGENT_NOT_RUNNING");
    assert!(!hive.screen("sh").contains("oops"));
}

#[test]
fn a_send_that_runs_out_of_time_says_that_the_prompt_may_yet_start() {
    let mut hive = Hive::new();
    hive.set("ACME_LAG_MS", 6000);
    hive.agent("rev");
    assert!(
        hive.refused(&["ctl", "send", "rev", "say: late", "--timeout", "0"], "TIMEOUT").contains("may yet")
    );
    hive.wait("rev", "done");
    assert_eq!(hive.read("rev"), "late");
}

#[test]
fn a_prompt_waits_for_a_command_that_shows_no_work() {
    let mut hive = Hive::new();
    hive.set("ACME_CLEAR_MS", 2000);
    hive.agent("rev");
    hive.send("rev", "/clear");
    hive.send("rev", "say: kept");
    assert_eq!(hive.read("rev"), "kept");
}

#[test]
fn a_paste_that_is_lost_with_the_input_box_is_pasted_again() {
    let mut hive = Hive::new();
    hive.set("ACME_RELOAD_MS", 1000);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "say: once"]);
    assert_eq!(hive.read("rev"), "once");
    assert_eq!(hive.prompts(), ["say: once"]);
}

#[test]
fn a_prompt_in_doubt_leaves_the_box_empty_and_holds_no_other_up() {
    let mut hive = Hive::new();
    hive.set("ACME_FOLD_ENTER_MS", 600_000);
    hive.agent("rev");
    hive.refused(&["ctl", "send", "rev", "say: first"], "SEND_FAILED");
    assert!(!hive.screen("rev").contains("say: first"));
    hive.refused(&["ctl", "send", "rev", "say: second"], "SEND_FAILED");
    let queue = hive.ok(&["ctl", "queue", "list"])["prompts"].clone();
    assert_eq!([&queue[0]["state"], &queue[1]["state"]], ["in_doubt", "in_doubt"]);
}

#[test]
fn a_line_that_a_terminal_method_enters_answers_no_dialog() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "run: touch a.txt");
    hive.wait("rev", "blocked");
    let inventory = hive.call("terminal.backend.inventory", json!({}));
    let terminal = &inventory["terminals"][0];
    let submitted = json!({
        "server_generation": inventory["server_generation"],
        "terminal_id": terminal["terminal_id"],
        "pane_id": terminal["pane_id"],
        "text": "say: hello",
    });
    let run = json!({"pane": "rev", "command": "say: hello"});
    for (method, params) in [("terminal.backend.submit_text", &submitted), ("pane.run", &run)] {
        let refusal = hive.try_call(method, params.clone()).unwrap_err();
        assert!(refusal.message.contains("blocked on a dialog"), "{method}: {refusal:?}");
    }
    hive.keys("rev", "Escape");
    hive.call("terminal.backend.submit_text", submitted);
    assert_eq!(hive.read("rev"), "hello");
    assert!(!hive.path("project/a.txt").exists());
}

/// Installs a user's own manifest for a script, with `more` keys.
fn own_agent(hive: &Hive, more: &str, script: &str) {
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}";
    let manifest =
        format!("manifestVersion: 1\nid: wren\nlabel: Wren\nbin: wren\nenabled: true\ncaps: {caps}\n{more}");
    hive.write("hive/config/agents/wren/agent.yaml", &manifest);
    hive.script("wren", script);
}

/// Waits until the file `got` in the project ends so, and gives all of it.
#[track_caller]
fn got(hive: &Hive, end: &str) -> String {
    crate::support::eventually(|| {
        let text = std::fs::read_to_string(hive.path("project/got")).unwrap_or_default();
        if text.ends_with(end) { Ok(text) } else { Err(text) }
    })
}
