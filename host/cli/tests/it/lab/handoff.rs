//! One real agent takes over from another.

use std::fs;

use super::{Agent, Lab};
use crate::handoff::{in_seconds, tile};

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn work_goes_from_claude_to_codex_and_back() {
    let mut lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    lab.add("codex");
    // Only a subscriber is told of a reset, and goes on by itself.
    lab.env.retain(|(name, _)| name != "ANTHROPIC_API_KEY");
    lab.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
    let meet_limit = |pane: &str, [cut_off, waiting]: [&str; 2]| {
        fs::write("/tmp/limit", in_seconds(3600)).unwrap();
        lab.send(pane, cut_off);
        lab.explained(pane, |it| it["resumesAt"].is_u64());
        assert_eq!(lab.send(pane, waiting)["delivery"], "queued");
        fs::remove_file("/tmp/limit").unwrap();
    };
    let hand_over = |from: &str, agent: &str, to: &str| {
        let brief = lab.ok(&["ctl", "handoff", from, "--agent", agent, "--name", to])["promptId"].clone();
        assert!(tile(&lab, from)["resumesAt"].is_null());
        let first = lab.ok(&["ctl", "read", to, "--prompt", brief.as_str().unwrap()])["text"].clone();
        [first.as_str().unwrap().to_owned(), lab.read(to)]
    };
    lab.spawn("rev", &[]);
    lab.converse("rev", "the beginning");
    meet_limit("rev", ["say: first", "say: second"]);
    lab.see("rev", "Continuing automatically");
    assert_eq!(hand_over("rev", "codex", "one"), ["first", "second"]);
    lab.see("rev", "continue cancelled");

    meet_limit("one", ["say: third", "say: fourth"]);
    assert_eq!(hand_over("one", "claude", "two"), ["third", "fourth"]);
    let heard = lab.heard();
    let brief = heard.iter().rfind(|it| it.contains("[hive]")).unwrap();
    assert!(brief.contains("> say: the beginning\n\n> say: first\n\n> say: second\n"), "{brief}");
    assert_eq!(brief.matches("[hive]").count(), 1, "{brief}");
    for queued in ["say: second", "say: fourth"] {
        assert_eq!(heard.iter().filter(|it| *it == queued).count(), 1, "{heard:#?}");
    }
}
