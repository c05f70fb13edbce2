//! Real agents, driven from the web page in Chromium. The steps are in host/web/page/tests/agent.lab.ts.

use std::path::Path;

use serde_json::json;

use super::{Agent, Lab};
use crate::web::Web;

const PLAYWRIGHT: &str = "/opt/page/node_modules/.bin/playwright";

fn drive(id: &'static str, label: &str, mode: &str) {
    assert!(Path::new(PLAYWRIGHT).exists(), "run `npm ci` in host/web/page first");
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.call("registry.configure", json!({"agent": id, "open_in": "chat"}));
    let web = Web::start(&lab);
    let shots = concat!(env!("CARGO_TARGET_TMPDIR"), "/screenshots");
    let mut playwright = lab.program(PLAYWRIGHT);
    playwright.args(["test", "--config=/opt/page", &format!("--output={shots}/{mode}-failure")]);
    playwright.envs([
        ("PAGE_URL", &*web.url),
        ("PAGE_AGENT", label),
        ("PAGE_MODE", mode),
        ("PAGE_SHOTS", shots),
    ]);
    assert!(playwright.status().unwrap().success());
    assert!(lab.path("project/notes.txt").exists() && lab.path("project/allowed.txt").exists());
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_is_driven_from_the_chat_through_a_permission_card() {
    drive("claude", "Claude Code", "terminal");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn gemini_is_driven_over_acp_through_a_permission_card() {
    drive("gemini", "Gemini", "acp");
}
