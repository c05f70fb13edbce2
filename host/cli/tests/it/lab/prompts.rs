//! How prompts reach the model.

use super::Lab;
use crate::support::eventually;

pub fn instant_replies_in_a_row_are_all_collected(lab: &Lab) {
    lab.spawn("rev", &[]);
    for round in 0..15 {
        lab.converse("rev", &format!("reply {round}"));
    }
    assert_eq!(lab.heard(), (0..15).map(|round| format!("say: reply {round}")).collect::<Vec<_>>());
}

pub fn a_first_prompt_waits_behind_a_trust_dialog(lab: &Lab) {
    let folder = lab.path("my.work dir_2");
    assert!(lab.program("git").args(["init", "--quiet"]).arg(&folder).status().unwrap().success());
    lab.spawn("rev", &["--cwd", folder.to_str().unwrap(), "--prompt", "say: 1 2 yes"]);
    if !lab.cli.trust.is_empty() {
        trust_folder(lab);
    }
    assert_eq!(lab.read("rev"), "1 2 yes");
    assert_eq!(lab.heard(), ["say: 1 2 yes"]);
}

fn trust_folder(lab: &Lab) {
    assert_eq!(lab.wait("rev", "idle,blocked"), "blocked");
    let answer = lab.run(&["ctl", "read", "rev", "--timeout", "2000"]);
    assert_eq!((answer.code, answer.json["status"].as_str()), (4, Some("blocked")), "{answer:?}");
    assert!(answer.json["question"].as_str().unwrap().to_lowercase().contains("trust"), "{answer:?}");
    assert_eq!(lab.heard().len(), 0);
    for key in lab.cli.trust {
        let before = lab.screen("rev");
        lab.keys("rev", key);
        eventually(|| if lab.screen("rev") == before { Err(before.clone()) } else { Ok(()) });
    }
}

pub fn prompts_queue_behind_a_slow_turn(lab: &Lab) {
    let prompts = ["slow: rivers carry small stones to the sea", "say: one", "say: two"];
    lab.spawn("rev", &[]);
    assert_eq!(lab.send("rev", prompts[0])["delivery"], "started");
    assert_eq!(lab.send("rev", prompts[1])["delivery"], "queued");
    lab.send("rev", prompts[2]);
    assert_eq!(lab.read("rev"), "two");
    assert_eq!(lab.heard(), prompts);
    // The reply in flight was not dropped for them.
    assert_eq!(lab.screen("rev").matches("stones to the sea").count(), 2);
}

pub fn long_prompts_arrive_whole(lab: &Lab) {
    let prompts = [
        "'single' \"double\" $(date) `id` \\ é ".repeat(200) + "\nsay: long",
        "A != B\n\n  an indented line\nsay: short".to_owned(),
        (1..=120).map(|line| format!("line {line}\n")).collect::<String>() + "say: tall",
    ];
    lab.spawn("rev", &["--prompt", &prompts[0]]);
    assert_eq!(lab.read("rev"), "long");
    for (prompt, reply) in prompts[1..].iter().zip(["short", "tall"]) {
        lab.send("rev", prompt);
        assert_eq!(lab.read("rev"), reply);
    }
    let heard = lab.heard();
    assert_eq!(heard.len(), prompts.len());
    // An agent may wrap a paste in tags.
    for (heard, sent) in heard.iter().zip(&prompts) {
        assert!(heard.contains(sent), "{heard}");
    }
}

pub fn a_draft_is_never_merged(lab: &Lab) {
    lab.spawn("rev", &[]);
    lab.converse("rev", "first");
    // The screen can lag behind the journal, and while it shows work a prompt is queued, not refused.
    eventually(|| {
        let screen = lab.screen("rev");
        let is_drawn = screen.matches("first").count() > 1 && !screen.contains("Working");
        if is_drawn { Ok(()) } else { Err(screen) }
    });
    for draft in ["unfinished", "/hel"] {
        lab.keys("rev", draft);
        let why = lab.refused(&["ctl", "send", "rev", "say: mine"], "AGENT_NOT_READY");
        assert!(why.contains(draft), "{why}");
        lab.keys("rev", "ctrl+u");
    }
    lab.converse("rev", "later");
    assert_eq!(lab.heard(), ["say: first", "say: later"]);
}
