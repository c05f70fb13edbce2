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
