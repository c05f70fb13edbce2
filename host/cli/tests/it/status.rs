use serde_json::json;

use crate::support::Hive;

/// Runs `test` with every source of evidence, and again with no terminal reports.
fn with_and_without_reports(test: impl Fn(&Hive)) {
    for reports in [1, 0] {
        let mut hive = Hive::new();
        hive.set("ACME_REPORTS", reports);
        hive.agent("rev");
        test(&hive);
    }
}

#[test]
fn explain_gives_the_question_and_the_evidence_that_won_and_lost() {
    with_and_without_reports(|hive| {
        hive.send("rev", "run: touch a.txt");
        hive.wait("rev", "blocked");
        let lost = |evidence: &serde_json::Value| evidence["won"] == false && evidence["source"] == "journal";
        let explanation = hive.explained("rev", |it| it["evidence"].as_array().unwrap().iter().any(lost));
        assert_eq!((&explanation["agent"], &explanation["status"]), (&json!("acme"), &json!("blocked")));
        assert!(explanation["question"]["text"].as_str().unwrap().contains("touch a.txt"), "{explanation:#}");
        let won =
            explanation["evidence"].as_array().unwrap().iter().filter(|evidence| evidence["won"] == true);
        assert_eq!(won.count(), 1, "{explanation:#}");
        assert!(hive.text(&["ctl", "explain", "rev"]).contains("touch a.txt"));
    });
}

#[test]
fn a_reply_that_quotes_a_dialog_is_idle_and_takes_a_prompt() {
    with_and_without_reports(|hive| {
        hive.send("rev", "quote:");
        assert!(hive.read("rev").contains("1. Yes"));
        assert_eq!(hive.wait("rev", "idle,blocked"), "done");
        hive.send("rev", "say: on");
        assert_eq!(hive.read("rev"), "on");
    });
}

#[test]
fn an_interrupt_a_denial_and_a_failure_end_the_turn_and_fail_the_read() {
    with_and_without_reports(|hive| {
        for (prompt, status, outcome) in [
            ("hang:", "working", "interrupted"),
            ("run: true", "blocked", "interrupted"),
            ("fail:", "", "failed"),
        ] {
            hive.send("rev", prompt);
            if !status.is_empty() {
                hive.wait("rev", status);
                hive.keys("rev", "Escape");
            }
            let answer = hive.run(&["ctl", "read", "rev"]);
            assert_eq!((answer.code, &answer.json["outcome"]), (1, &json!(outcome)), "{prompt}");
            hive.wait("rev", "idle");
        }
    });
}

#[test]
fn an_open_turn_is_working_although_the_screen_shows_nothing_of_it() {
    let mut hive = Hive::new();
    hive.set("ACME_REPORTS", 0);
    hive.set("ACME_SPINNER", 0);
    hive.agent("rev");
    hive.send("rev", "hang:");
    assert_eq!(hive.run(&["ctl", "wait", "rev", "--until", "idle", "--timeout", "1500"]).code, 4);
    assert_eq!(hive.explain("rev")["status"], "working");
}

#[test]
fn a_dialog_in_a_narrow_pane_is_blocked() {
    let mut hive = Hive::new();
    hive.set("ACME_REPORTS", 0);
    hive.ok(&[
        "ctl",
        "spawn",
        "--agent",
        "acme",
        "--name",
        "rev",
        "--size",
        "26x14",
        "--prompt",
        "run: true",
    ]);
    assert_eq!(hive.wait("rev", "idle,blocked"), "blocked");
}

#[test]
fn an_approved_command_is_working_while_it_runs() {
    with_and_without_reports(|hive| {
        hive.send("rev", "run: sleep 600");
        hive.wait("rev", "blocked");
        hive.keys("rev", "Enter");
        assert_eq!(hive.wait("rev", "idle,working"), "working");
    });
}

#[test]
fn a_wait_for_a_status_that_already_holds_needs_no_time() {
    let hive = Hive::new();
    hive.agent("rev");
    assert_eq!(
        hive.ok(&["ctl", "wait", "rev", "--until", "Idle", "--timeout", "0"]),
        json!({"status": "idle"})
    );
}

#[test]
fn replay_prints_the_changes_of_a_recording() {
    let hive = Hive::empty();
    let cast = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/screens/claude/dialogs.cast");
    let changes =
        hive.ok(&["agents", "replay", "claude", cast])["data"]["changes"].as_array().unwrap().clone();
    let blocked = changes.iter().find(|change| change["status"] == "blocked").unwrap();
    assert!(blocked["t"].is_f64() && blocked["why"].is_string(), "{blocked}");
    let answer = hive.run(&["agents", "replay", "claude", "missing.cast"]);
    assert_eq!((answer.code, &answer.json["ok"]), (1, &json!(false)));
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}
