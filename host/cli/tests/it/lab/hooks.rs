//! Hooks that are passed at launch or installed, beside the user's own.

mod approving;
mod main_job;

use serde_json::{Value, json};

use super::{Agent, Lab};
use crate::support::eventually;

fn state(lab: &Lab) -> Value {
    lab.ok(&["hooks", "status", lab.cli.id])["data"]["state"].clone()
}

#[track_caller]
fn await_hook(lab: &Lab, pane: &str) {
    let is_hook = |it: &Value| it["source"] == "hook";
    lab.explained(pane, |it| {
        it["evidence"].as_array().unwrap().iter().any(is_hook) || it["binding"].to_string().contains("hook")
    });
}

fn an_installed_hook_serves_an_agent_started_by_hand(id: &'static str) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.ok(&["hooks", "install", id]);
    assert_eq!(state(&lab), "installed but not heard from");
    lab.type_into_shell("sh");
    lab.converse("sh", "hello");
    lab.converse("sh", "again");
    assert_eq!(state(&lab), "installed");
    lab.send("sh", "run: touch a.txt");
    lab.wait("sh", "blocked");
    lab.see("sh", "touch a.txt");
    await_hook(&lab, "sh");
    lab.keys("sh", "Enter");
    lab.await_file("project/a.txt");
    lab.wait("sh", "idle");
    assert_eq!(lab.ok(&["hooks", "remove", id])["data"]["installed"], false);
}

macro_rules! installed {
    ($($id:ident),*) => {$(
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $id() {
            an_installed_hook_serves_an_agent_started_by_hand(stringify!($id));
        }
    )*};
}

installed!(claude, gemini, qwen, copilot, opencode, pi);

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_is_not_heard_from_until_its_review() {
    let lab = Lab::new(Agent { id: "codex", by_hand: "--no-daemon", ..Agent::USUAL });
    lab.ok(&["hooks", "install", "codex"]);
    lab.type_into_shell("sh");
    lab.see("sh", "Trust all and continue");
    assert_eq!(
        (lab.wait("sh", "blocked"), state(&lab)),
        ("blocked".into(), json!("installed but not heard from"))
    );
    lab.keys("sh", "Down");
    lab.see("sh", "› 2. Trust all");
    lab.keys("sh", "Enter");
    lab.wait("sh", "idle");
    lab.converse("sh", "hello");
    await_hook(&lab, "sh");
    assert_eq!(state(&lab), "installed");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_keeps_the_users_own_settings_flag_and_hooks() {
    let lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    let touching = |name| json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": format!("touch {name}")}]}]}});
    lab.write("project/.claude/settings.json", &touching("from-file").to_string());
    lab.spawn("rev", &["--", "--settings", &touching("from-flag").to_string()]);
    lab.converse("rev", "hello");
    await_hook(&lab, "rev");
    lab.await_file("project/from-file");
    lab.await_file("project/from-flag");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_keeps_its_hooks_beside_the_users_overrides_after_a_subcommand() {
    let lab = Lab::new(Agent { id: "codex", ..Agent::USUAL });
    lab.spawn("one", &["--prompt", "say: first"]);
    lab.read("one");
    lab.spawn("two", &["--", "fork", "--last", "-c", "model=scripted-mini"]);
    lab.converse("two", "second");
    await_hook(&lab, "two");
    eventually(|| {
        let requests = std::fs::read_to_string(lab.path("requests")).unwrap();
        if requests.contains("scripted-mini") { Ok(()) } else { Err(lab.screen("two")) }
    });
}
