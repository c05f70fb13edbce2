//! Real agents, driven from the web page in Chromium. The steps are in host/web/page/tests/*.lab.ts.

use std::path::Path;

use serde_json::json;

use super::{Agent, Lab};
use crate::support::sh;
use crate::web::Web;

const PLAYWRIGHT: &str = "/opt/page/node_modules/.bin/playwright";

fn chatting(id: &'static str) -> Lab {
    assert!(Path::new(PLAYWRIGHT).exists(), "run `npm ci` in host/web/page first");
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.call("registry.configure", json!({"agent": id, "open_in": "chat"}));
    lab
}

fn play(lab: &Lab, steps: &str, variables: [(&str, &str); 3]) {
    let shots = concat!(env!("CARGO_TARGET_TMPDIR"), "/screenshots");
    let mut playwright = lab.program(PLAYWRIGHT);
    playwright.args([
        "test",
        steps,
        "--config=/opt/page",
        &format!("--output={shots}/{}-failure", lab.cli.id),
    ]);
    assert!(playwright.envs(variables).env("PAGE_SHOTS", shots).status().unwrap().success());
}

fn drive(id: &'static str, label: &str, mode: &str) {
    let lab = chatting(id);
    let web = Web::start(&lab);
    play(&lab, "agent.lab", [("PAGE_URL", &web.url), ("PAGE_AGENT", label), ("PAGE_MODE", mode)]);
    assert!(lab.path("project/notes.txt").exists() && lab.path("project/allowed.txt").exists());
}

fn land_from_a_phone(id: &'static str, label: &str) {
    let lab = chatting(id);
    // Agents trust `project`, so that is the linked worktree.
    sh(
        &lab,
        "git config --global user.name Dev; git config --global user.email dev@example.org; git init -qb main ../main; \
         git -C ../main commit -q --allow-empty -m Begin; git -C ../main worktree add -qb work ../project",
    );
    let _web = Web::start(&lab);
    let url = lab.ok(&["web", "pair"])["data"]["url"].take();
    play(
        &lab,
        "phone.lab",
        [("PAGE_URL", url.as_str().unwrap()), ("PAGE_AGENT", label), ("PAGE_FOLDER", "~/project")],
    );
    assert_eq!(sh(&lab, "git show main:notes.txt"), "by phone");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_lands_its_work_from_a_phone() {
    land_from_a_phone("claude", "Claude Code");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_lands_its_work_from_a_phone() {
    land_from_a_phone("codex", "Codex");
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
