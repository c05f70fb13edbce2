//! The job that hive exists for, over and over.

use rustix::process::Signal;

use crate::approvals::{id, request};
use crate::lab::{Agent, Lab};
use crate::support::{signal, wait_until_gone};

const ROUNDS: usize = 10;

/// Each round has a new agent, and kills the daemon as soon as the agent waits.
fn runs_without_a_miss(agent: &'static str, answer: impl Fn(&Lab, &str)) {
    let lab = Lab::new(Agent { id: agent, ..Agent::USUAL });
    for round in 1..=ROUNDS {
        let command = format!("touch made-{round}");
        lab.spawn("rev", &["--prompt", &format!("run: {command}")]);
        let daemon = lab.daemon_pid();
        lab.wait("rev", "blocked");
        signal(daemon, Signal::KILL);
        wait_until_gone(daemon);
        answer(&lab, &command);
        assert_eq!(lab.read("rev"), "The tool finished.", "round {round}");
        assert!(lab.path(&format!("project/made-{round}")).exists(), "round {round}");
        lab.ok(&["ctl", "close", "rev"]);
    }
}

fn approve(lab: &Lab, command: &str) {
    let question = lab.explain("rev")["question"].take();
    assert!(question["text"].as_str().unwrap().contains(command), "{question}");
    let asked = request(lab, "rev");
    assert!(asked["text"].as_str().unwrap().contains(command), "{asked}");
    lab.ok(&["ctl", "approve", id(&asked), "allow"]);
}

fn press_enter(lab: &Lab, _: &str) {
    lab.keys("rev", "Enter");
}

macro_rules! jobs {
    ($($name:ident: $agent:literal, $answer:ident;)*) => {$(
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $name() {
            runs_without_a_miss($agent, $answer);
        }
    )*};
}

jobs! {
    claude_answered_by_approve: "claude", approve;
    claude_answered_by_keys: "claude", press_enter;
    codex_answered_by_approve: "codex", approve;
    codex_answered_by_keys: "codex", press_enter;
}
