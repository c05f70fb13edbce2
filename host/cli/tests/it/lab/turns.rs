//! How turns go and end.

use super::Lab;
use crate::support::{UserTerminal, eventually, is_alive};

pub fn a_dialog_outlives_the_daemon_and_a_person_answers_it(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "say: hello"]);
    assert_eq!(lab.read("rev"), "hello");
    assert_eq!(lab.send("rev", "run: touch a.txt")["delivery"], "started");
    lab.wait("rev", "blocked");
    let asks = |question: &serde_json::Value| question.to_string().contains("touch a.txt");
    let before = lab.explained("rev", |explanation| asks(&explanation["question"]));
    let evidence = before["evidence"].as_array().unwrap();
    for won in [true, false] {
        assert!(evidence.iter().any(|piece| piece["won"] == won), "{before:#}");
    }

    lab.kill_daemon();
    assert_eq!(lab.tiles()[0]["status"], "blocked");
    let after = lab.explain("rev");
    assert_eq!(after["pid"], before["pid"]);
    assert!(asks(&after["question"]), "{after:#}");
    assert_eq!(lab.session("rev"), before["session"]);

    let mut terminal = UserTerminal::run(lab, &["attach", "rev"]);
    terminal.see(lab.cli.approval);
    assert!(!lab.path("project/a.txt").exists());
    // Like a person, it presses again when a dialog that is too fresh takes no notice.
    eventually(|| {
        terminal.press("\r");
        let answer = lab.run(&["ctl", "wait", "rev", "--until", "idle,working", "--timeout", "1000"]);
        if answer.code == 0 { Ok(()) } else { Err(lab.screen("rev")) }
    });
    terminal.see("The tool finished.");
    terminal.press("\x1d");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(lab.read("rev"), "The tool finished.");
    assert!(lab.path("project/a.txt").exists());
    assert!(is_alive(before["pid"].as_u64().unwrap()));
    lab.converse("rev", "still here");
}

pub fn a_quoted_dialog_reads_idle(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "quote:"]);
    assert_eq!(lab.wait("rev", "idle,blocked"), "done");
    assert!(lab.read("rev").contains("Do you want to proceed?"));
    lab.see("rev", "Nothing is pending now.");
    assert_eq!(lab.explain("rev")["status"], "done");
    lab.converse("rev", "next");
}

pub fn escape_interrupts_a_reply(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "hang: pondering"]);
    eventually(|| lab.heard().pop().ok_or_else(|| "no request".to_owned()));
    lab.wait("rev", "working");
    lab.keys("rev", lab.cli.interrupt);
    lab.wait("rev", "idle");
    let answer = lab.run(&["ctl", "read", "rev"]);
    assert_eq!((answer.code, answer.json["outcome"].as_str()), (1, Some("interrupted")), "{answer:?}");

    // An agent may put a prompt that got no reply back into its input box.
    let next = lab.run(&["ctl", "send", "rev", "say: recovered"]);
    if next.code != 0 {
        assert!(next.json["message"].as_str().unwrap().contains("draft: \"hang: pondering\""), "{next:?}");
        lab.keys("rev", "ctrl+u");
        lab.send("rev", "say: recovered");
    }
    assert_eq!(lab.read("rev"), "recovered");
    // Where the cut reply is left out of the context, the model hears both prompts in a row.
    let heard = lab.heard();
    let last_lines: Vec<_> = heard.iter().filter_map(|prompt| prompt.lines().last()).collect();
    assert_eq!(last_lines, ["hang: pondering", "say: recovered"]);
}

pub fn escape_interrupts_a_command(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "run: touch started; sleep 600"]);
    lab.wait("rev", "blocked");
    lab.keys("rev", "Enter");
    lab.await_file("project/started");
    lab.wait("rev", "working");
    lab.keys("rev", lab.cli.interrupt);
    lab.recovers_from("rev", "interrupted");
}

pub fn a_denial_ends_the_turn(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "run: touch a.txt"]);
    lab.wait("rev", "blocked");
    assert!(lab.refused(&["ctl", "send", "rev", "1"], "AGENT_NOT_READY").contains("touch a.txt"));
    lab.keys("rev", lab.cli.deny);
    lab.recovers_from("rev", "interrupted");
    assert!(!lab.path("project/a.txt").exists());
}

pub fn an_api_error_fails_the_turn(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "fail:"]);
    let reply = lab.recovers_from("rev", "failed");
    assert!(reply["note"].as_str().unwrap().to_lowercase().contains("scripted"), "{reply}");
    assert_eq!(reply["cause"], "other");

    lab.send("rev", "fail: auth");
    let reply = lab.run(&["ctl", "read", "rev"]).json;
    assert_eq!(reply["cause"], "auth", "{reply}");
    let detail = reply["detail"].as_str().unwrap().to_lowercase();
    assert!(detail.contains("api key") || detail.contains("authentication"), "{reply}");
}
