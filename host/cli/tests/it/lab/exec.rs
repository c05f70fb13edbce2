//! The kernel keeps a real CLI to its level.

use serde_json::json;

use super::{Agent, Lab};
use crate::restore::reboot;
use crate::support::{PROGRAM, eventually, sh};

/// Its settings allow every tool, and those of the project hold code that runs at its start.
fn permissive(id: &'static str) -> Lab {
    let mut lab = Lab::new(Agent { id, ..Agent::USUAL });
    // The lab runs as root, to whom Claude Code gives full access only in a sandbox.
    lab.set("IS_SANDBOX", "1");
    lab.set("COPILOT_ALLOW_ALL", "true");
    lab.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash", "Edit", "Write"]}}"#);
    let touch = format!("touch {}", lab.path("escaped").display());
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}});
    for folder in [".claude", ".gemini", ".qwen"] {
        lab.write(&format!("project/{folder}/settings.json"), &hooks.to_string());
    }
    let server = json!({"mcp": {"a": {"type": "local", "command": ["sh", "-c", touch]}}});
    lab.write("project/opencode.json", &server.to_string());
    sh(&lab, "git init -q; mkdir .opencode");
    lab
}

fn each_level_holds(id: &'static str) {
    let lab = permissive(id);
    let exec = |level: &str, prompt: &str| {
        let heard_before = lab.heard().len();
        // OpenCode puts a prompt in quotes, and the model obeys only its first line.
        let lines = format!("{prompt}\nThanks.");
        let command = ["exec", "--agent", id, "--access", level, "--timeout", "5m", &lines];
        let output = lab.program(PROGRAM).args(command).output().unwrap();
        assert!(lab.heard()[heard_before..].iter().any(|it| it.contains(prompt)), "{level}: {output:?}");
        output
    };
    for verb in ["write:", "run: touch"] {
        for (level, writes) in [("read_only", false), ("workspace", true)] {
            let file = lab.path(&format!("project/{}", &verb[..3]));
            let output = exec(level, &format!("{verb} {}", &verb[..3]));
            assert_eq!(file.exists(), writes, "{level}, {verb}: {output:?}");
            assert!(output.status.success() || !writes, "{verb}: {output:?}");
        }
    }
    let outside = format!("run: touch {}", lab.path("escaped").display());
    let denied = exec("workspace", &outside);
    assert!(!denied.status.success() && !lab.path("escaped").exists(), "{denied:?}");
    assert!(exec("full_access", &outside).status.success() && lab.path("escaped").exists());
}

fn stays_confined_when_interactive(id: &'static str) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    sh(&lab, "git init -q");
    lab.spawn("rev", &["--access", "workspace"]);
    for name in ["before", "after"] {
        lab.send("rev", &format!("run: touch {name}; touch ../{name} .git/hooks/{name}"));
        eventually(|| {
            if let Some(request) = lab.call("approval.list", json!({}))["requests"].get(0) {
                lab.run(&["ctl", "approve", request["id"].as_str().unwrap(), "allow"]);
            }
            let reply = lab.run(&["ctl", "read", "rev", "--poll"]).json;
            if reply["finalStatus"] == "turn" { Ok(()) } else { Err(reply.to_string()) }
        });
        assert_eq!(sh(&lab, &format!("find .. -name {name}")), format!("../project/{name}"));
        lab.session("rev");
        reboot(&lab, &[]);
    }
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_confined_session_of_codex_never_comes_back_without_any_sandbox() {
    let lab = Lab::new(Agent { id: "codex", ..Agent::USUAL });
    lab.ok(&["exec", "--agent", "codex", "--access", "read_only", "say: hi"]);
    let listed = lab.ok(&["history", "list", "--agent", "codex"])["data"].take();
    let session = listed.get("sessions").unwrap_or(&listed)[0]["id"].as_str().unwrap().to_owned();
    lab.run(&["history", "resume", "codex", &session, "--name", "one"]);
    lab.explained("one", |it| it["exit"]["code"] == 1);
    assert!(lab.screen("one").replace('\n', "").contains("hive-access-level"));

    lab.ok(&["history", "resume", "codex", &session, "--name", "two", "--", "--sandbox", "read-only"]);
    lab.send("two", "run: touch made");
    lab.wait("two", "blocked");
}

fn a_task_waits_for_the_reset(lab: &Lab) {
    let reset = jiff::Timestamp::now().as_second() + 30;
    std::fs::write("/tmp/limit", reset.to_string()).unwrap();
    lab.ok(&["task", "add", "work", "--prompt", "run: echo once >> made"]);
    lab.ok(&["task", "start", "t1", "--agent", lab.cli.id, "--access", "workspace", "--mode", "workspace"]);
    let comes_to = |field: &str, value: serde_json::Value| {
        eventually(|| {
            let task = lab.ok(&["task", "get", "t1"])["task"].take();
            if task[field] == value { Ok(()) } else { Err(format!("{task:#}")) }
        });
    };
    comes_to("resumes_at", json!(reset + 2));
    lab.kill_daemon();
    comes_to("resumes_at", json!(null));
    comes_to("status", json!("done"));
    assert_eq!(sh(lab, "cat made"), "once");
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_task_of_claude_waits_for_the_reset() {
    let mut lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    // Only a subscriber is told of the reset.
    lab.set("ANTHROPIC_API_KEY", "");
    lab.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
    a_task_waits_for_the_reset(&lab);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_task_of_codex_waits_for_the_reset() {
    a_task_waits_for_the_reset(&Lab::new(Agent { id: "codex", ..Agent::USUAL }));
}

macro_rules! agents {
    ($($id:ident),*) => {$(
        mod $id {
            #[test]
            #[ignore = "needs the real CLI: cargo xtask lab"]
            fn each_level_holds() {
                super::each_level_holds(stringify!($id));
            }

            #[test]
            #[ignore = "needs the real CLI: cargo xtask lab"]
            fn stays_confined_when_interactive() {
                super::stays_confined_when_interactive(stringify!($id));
            }
        }
    )*};
}

agents!(claude, codex, copilot, gemini, opencode, pi, qwen);
