//! The real CLIs, and the adapters of those that need one, over ACP.

use super::harness::{Agent, Lab};

fn asks_outlives_the_daemon_and_moves_both_ways(id: &'static str) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.spawn("rev", &["--acp", "--prompt", "say: hello over ACP"]);
    assert_eq!(lab.read("rev"), "hello over ACP");
    let session = lab.session("rev");
    lab.send("rev", "run: touch a.txt");
    lab.wait("rev", "blocked");
    lab.kill_daemon();
    lab.wait("rev", "blocked");
    lab.ok(&["ctl", "approve", lab.request()["id"].as_str().unwrap(), "allow"]);
    assert_eq!(lab.read("rev"), "The tool finished.");
    lab.await_file("project/a.txt");
    lab.send("rev", "hang:");
    lab.keys("rev", "Escape");
    lab.recovers_from("rev", "interrupted");
    for mode in ["terminal", "acp"] {
        lab.wait("rev", "idle");
        lab.ok(&["ctl", "switch", "rev", mode]);
        lab.converse("rev", &format!("now in {mode}"));
        assert_eq!(lab.session("rev"), session);
        lab.heard_together(["say: hello over ACP", &format!("say: now in {mode}")]);
    }
}

macro_rules! over_acp {
    ($($id:ident)*) => {$(
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $id() {
            asks_outlives_the_daemon_and_moves_both_ways(stringify!($id));
        }
    )*};
}

over_acp!(claude codex copilot gemini opencode qwen);

fn asks_a_question_and_lists_the_session(id: &'static str) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.spawn("rev", &["--acp", "--prompt", "ask: Which one?"]);
    let card = lab.request();
    assert!(card["kind"] == "question" && card["text"].as_str().unwrap().contains("Which one?"), "{card}");
    lab.call("approval.answer", serde_json::json!({"id": card["id"], "text": "the purple one"}));
    assert_eq!(lab.read("rev"), "The tool finished.");
    lab.heard_together(["Which one?", "the purple one"]);
    assert_eq!(lab.ok(&["history", "list", "--agent", id, "--acp"])["data"][0]["id"], lab.session("rev"));
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_asks_in_a_form() {
    asks_a_question_and_lists_the_session("claude");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn qwen_asks_in_a_permission_request() {
    asks_a_question_and_lists_the_session("qwen");
}
