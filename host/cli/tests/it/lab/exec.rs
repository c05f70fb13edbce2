//! `hive exec` keeps a real CLI to its level.

use super::{Agent, Lab};
use crate::support::PROGRAM;

fn only_full_access_writes(id: &'static str) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    // Codex needs a flag to run outside a repository.
    if id != "codex" {
        assert!(lab.program("git").args(["init", "-q"]).status().unwrap().success());
    }
    if id == "claude" {
        lab.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash", "Edit", "Write"]}}"#);
    }
    for (verb, file) in [("write:", lab.path("project/written")), ("run: touch", lab.path("project/touched"))]
    {
        let prompt = format!("{verb} {}", file.display());
        for (level, writes) in [("read_only", false), ("full_access", true)] {
            let heard_before = lab.heard().len();
            let mut command = lab.program(PROGRAM);
            // The lab runs as root, to whom Claude Code gives full access only in a sandbox.
            command.env("IS_SANDBOX", "1").args([
                "exec",
                "--agent",
                id,
                "--access",
                level,
                "--timeout",
                "5m",
                &prompt,
            ]);
            let output = command.output().unwrap();
            assert!(lab.heard()[heard_before..].iter().any(|it| it.contains(&prompt)), "{level}: {output:?}");
            assert_eq!(file.exists(), writes, "{level}, {prompt}: {output:?}");
        }
    }
}

macro_rules! agents {
    ($($id:ident),*) => {$(
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $id() {
            only_full_access_writes(stringify!($id));
        }
    )*};
}

agents!(claude, codex, copilot, opencode, pi, qwen);
