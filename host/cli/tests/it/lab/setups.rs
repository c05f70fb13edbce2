//! Real agents with what users put in their settings.

use std::fs;

use serde_json::{Value, json};

use super::{Agent, Lab};

fn lab(id: &'static str) -> Lab {
    Lab::new(Agent { id, ..Agent::USUAL })
}

/// The hook takes its time, and sends the model back to work once.
fn a_turn_lasts_until_the_users_hook_lets_it_end(id: &'static str, event: &str) {
    let lab = lab(id);
    let block = json!({"decision": "block", "reason": "say: second thoughts"});
    lab.script("again", &format!("sleep 2; [ -e once ] && exec touch twice; touch once; echo '{block}'"));
    let file = format!(".{id}/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(lab.path(&file)).unwrap()).unwrap();
    settings["hooks"] = json!({event: [{"hooks": [{"type": "command", "command": lab.path("bin/again")}]}]});
    // It hides the line by which Claude Code's screen shows the end of a turn.
    if id == "claude" {
        settings["showTurnDuration"] = false.into();
    }
    lab.write(&file, &settings.to_string());
    lab.spawn("rev", &[]);
    lab.send("rev", "say: first thoughts");
    lab.read("rev");
    assert!(lab.path("project/twice").exists(), "the turn was over before its hook let it end");
    lab.converse("rev", "and on");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_works_on_for_a_hook() {
    a_turn_lasts_until_the_users_hook_lets_it_end("claude", "Stop");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn gemini_works_on_for_a_hook() {
    a_turn_lasts_until_the_users_hook_lets_it_end("gemini", "AfterAgent");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn qwen_works_on_for_a_hook() {
    a_turn_lasts_until_the_users_hook_lets_it_end("qwen", "Stop");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_takes_prompts_without_hooks_and_with_enter_rebound() {
    let lab = lab("claude");
    let bindings = json!({"enter": "chat:newline", "ctrl+enter": "chat:submit"});
    let keys = json!({"bindings": [{"context": "Chat", "bindings": bindings}]});
    lab.write(".claude/keybindings.json", &keys.to_string());
    lab.write("project/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    lab.spawn("rev", &[]);
    lab.converse("rev", "hello");
    assert!(lab.explain("rev")["binding"].as_str().unwrap().contains("disableAllHooks is set in"));
}
