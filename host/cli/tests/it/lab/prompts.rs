//! How prompts reach the model.

use serde_json::json;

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
    lab.refused(&["ctl", "send", "rev", "1", "--force"], "AGENT_NOT_READY");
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

pub fn no_prompt_answers_a_dialog(lab: &Lab) {
    lab.spawn("rev", &[]);
    lab.converse("rev", "up");
    lab.send("rev", "run: touch a.txt");
    // This one races the dialog, and is either queued or refused.
    let raced = lab.run(&["ctl", "send", "rev", "y say: raced"]);
    lab.wait("rev", "blocked");
    for force in [&[][..], &["--force"]] {
        let why = lab.refused(&[&["ctl", "send", "rev", "1"], force].concat(), "AGENT_NOT_READY");
        assert!(why.contains("dialog"), "{why}");
    }
    lab.kill_daemon();
    for (method, params) in [
        ("agent.prompt", json!({"target": "rev", "text": "y"})),
        ("pane.run", json!({"pane": "rev", "command": "1"})),
        ("conversation.send", json!({"pane": "rev", "command": {"type": "prompt", "text": "yes"}})),
    ] {
        let refusal = lab.try_call(method, params).unwrap_err();
        assert!(refusal.message.contains("dialog"), "{method}: {refusal:?}");
    }
    assert_eq!(lab.explain("rev")["status"], "blocked");
    assert!(!lab.path("project/a.txt").exists());
    lab.keys("rev", "Enter");
    lab.await_file("project/a.txt");
    if let Some(id) = raced.json["promptId"].as_str() {
        assert_eq!(lab.ok(&["ctl", "read", "rev", "--prompt", id])["text"], "raced");
    }
}

pub fn prefixes_and_endings_reach_the_model_as_text(lab: &Lab) {
    lab.write("project/README.md", "A file that a completion would name.\n");
    lab.write("project/main.py", "");
    lab.spawn("rev", &["--prompt", "!touch x\nsay: first"]);
    assert_eq!(lab.read("rev"), "first");
    let said = || {
        let items = lab.ok(&["ctl", "conversation", "rev"])["items"].as_array().unwrap().clone();
        items.iter().rfind(|item| item["kind"] == "user").unwrap()["text"].as_str().unwrap().to_owned()
    };
    for text in ["!touch x", " \u{200b}!touch x", "\u{200b}/help", "exit", ":q"] {
        lab.ok(&["ctl", "send", "rev", text, "--wait"]);
        assert!(said().ends_with(text.trim_start_matches([' ', '\u{200b}'])), "{text:?} became {:?}", said());
    }
    for text in ["see @READ", "see @ma", "fine :smi", "in C:\\", "# and $im", "& then #1", "/tmp/x or /he"] {
        lab.ok(&["ctl", "send", "rev", text, "--wait"]);
        assert_eq!(said(), text);
    }
    lab.send("rev", "slow: rivers carry small stones");
    lab.send("rev", "!touch x\nsay: queued");
    assert_eq!(lab.read("rev"), "queued");
    assert!(!lab.path("project/x").exists());
}

pub fn each_queued_prompt_has_its_own_reply(lab: &Lab) {
    lab.spawn("rev", &[]);
    lab.converse("rev", "up");
    let prompts = ["slow: rivers carry small stones", "say: one", "say: two"];
    let ids = prompts.map(|prompt| lab.send("rev", prompt)["promptId"].as_str().unwrap().to_owned());
    lab.kill_daemon();
    assert_eq!(lab.ok(&["ctl", "send", "rev", "say: three", "--wait"])["text"], "three");
    let replies = ids.map(|id| lab.ok(&["ctl", "read", "rev", "--prompt", &id])["text"].clone());
    assert_eq!(replies, ["rivers carry small stones", "one", "two"]);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_command_that_codex_rejects_holds_no_later_prompt_up() {
    let lab = Lab::new(super::Agent { id: "codex", ..super::Agent::USUAL });
    lab.spawn("rev", &[]);
    lab.wait("rev", "idle");
    lab.refused(&["ctl", "send", "rev", "/nosuch thing"], "SEND_FAILED");
    lab.converse("rev", "next");
}
