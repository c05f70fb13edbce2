//! A list of tasks, given to real agents with one command.

use serde_json::json;

use super::{Agent, Lab};
use crate::support::{eventually, finish, sh};

const PLAN: &str = "\
- [ ] Six
  run: cat four five > six
  - [ ] Four
    run: cat one two > four
    gate: `echo >> gating; until [ -e ~/go ]; do sleep 0.1; done; rm gating`
    - [ ] One
      run: echo 1 > one
    - [ ] Two
      run: echo 2 > two
      gate: `test -e mended || { printf 'run%s touch mended' :; false; }`
  - [ ] Five
    run: cat three > five
    - [ ] Three
      run: echo 3 > three
";

fn both() -> Lab {
    let mut lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    lab.add("codex");
    lab.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
    sh(&lab, "git init -qb main; git add -A; git commit -q --allow-empty -m first");
    lab
}

#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn claude_and_codex_land_six_tasks_through_a_failed_gate_and_two_crashes() {
    let lab = both();
    lab.write("plan.md", PLAN);
    lab.ok(&["task", "add", "--from", "../plan.md"]);
    let run = lab.start(&["task", "run", "--agent", "claude,codex", "--access", "workspace", "--wait"]);
    let until = |script: &str| {
        eventually(|| if sh(&lab, script).is_empty() { Err(lab.text(&["task", "list"])) } else { Ok(()) });
    };
    until("hive task list | grep running || true");
    lab.kill_daemon();
    for file in ["one", "mended", "gating"] {
        until(&format!("find ~/hive/state/worktrees -name {file}"));
    }
    lab.kill_daemon();
    lab.write("go", "");
    let answer = finish(run);
    assert_eq!(
        answer.json["data"]["merged"],
        json!(["t1", "t2", "t3", "t4", "t5", "t6"]),
        "{}",
        lab.text(&["task", "list"])
    );
    assert_eq!(sh(&lab, "git show main:six | xargs; git status --porcelain"), "1 2 3");
    let kinds: Vec<_> =
        lab.ok(&["history", "list", "--all"])["data"].to_string().split('"').map(str::to_owned).collect();
    assert!(["claude", "codex"].iter().all(|agent| kinds.iter().any(|it| it == agent)));
}

#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn claude_and_codex_race_with_a_cost_each() {
    let lab = both();
    let race = [
        "race",
        "--agent",
        "claude,codex",
        "--access",
        "workspace",
        "--prompt",
        "run: echo 1 > one",
        "--gate",
        "test -e one",
    ];
    for it in lab.ok(&race)["data"]["tries"].as_array().unwrap() {
        assert!(it["gate_passed"] == true && it["changes"]["added"] == 1 && it["tokens"].is_u64(), "{it:#}");
    }
}

#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn claude_and_codex_have_a_turn_undone_and_hear_of_it() {
    let lab = both();
    for agent in ["claude", "codex"] {
        lab.ok(&[
            "ctl",
            "spawn",
            "--agent",
            agent,
            "--name",
            agent,
            "--prompt",
            &format!("run: touch {agent}"),
        ]);
        lab.ok(&["ctl", "approve", lab.request()["id"].as_str().unwrap(), "allow"]);
        lab.wait(agent, "idle");
        assert_eq!(lab.ok(&["undo", agent])["data"]["files"], json!([agent]));
        lab.keys(agent, "say: by hand");
        lab.see(agent, "say: by hand");
        lab.keys(agent, "enter");
        eventually(|| {
            let turns = lab.ok(&["turns", agent])["data"].take();
            let is_there = turns[1]["prompt"] == "say: by hand"
                && turns[1]["outcome"] == "finished"
                && turns[2].is_null();
            is_there.then_some(()).ok_or(format!("{turns:#}"))
        });
        assert!(sh(&lab, "cat ~/requests").contains(&format!("of your turns in {agent}.")), "{agent}");
    }
}
