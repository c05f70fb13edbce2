//! Real agents that sleep.

use std::fs;

use hive_os::process;
use serde_json::Value;

use super::{Agent, Lab};
use crate::support::{eventually, parent_of};

pub fn a_prompt_or_a_key_wakes_it_in_its_session(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "run: touch a.txt"]);
    lab.wait("rev", "blocked");
    lab.ok(&["ctl", "approve", lab.request()["id"].as_str().unwrap(), "allow"]);
    lab.read("rev");
    let (session, family) =
        (lab.session("rev"), process::descendants(&[lab.explain("rev")["pid"].as_u64().unwrap() as u32]));
    lab.ok(&["ctl", "sleep", "rev"]);
    assert!(family.iter().all(|pid| process::facts(*pid).is_none()));
    lab.kill_daemon();
    lab.converse("rev", "woken");
    lab.heard_together(["run: touch a.txt", "say: woken"]);

    lab.ok(&["ctl", "sleep", "rev"]);
    lab.keys("rev", "s,ay: typ,ed,Enter");
    eventually(|| if lab.heard().contains(&"say: typed".into()) { Ok(()) } else { Err(lab.screen("rev")) });
    lab.heard_together(["say: woken", "say: typed"]);
    assert_eq!(lab.session("rev"), session);
}

/// Each of `footers` is what the agent shows after one more Shift+Tab.
fn wakes_in_each_mode(id: &'static str, options: &[&str], footers: &[&str]) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.spawn("rev", options);
    lab.converse("rev", "ready");
    for (round, footer) in footers.iter().enumerate() {
        lab.keys("rev", "shift+tab");
        let see_footer = || {
            eventually(|| {
                let screen = lab.screen("rev");
                if screen.trim_end().lines().rev().take(7).any(|line| line.contains(footer)) {
                    Ok(())
                } else {
                    Err(screen)
                }
            })
        };
        see_footer();
        lab.ok(&["ctl", "sleep", "rev"]);
        lab.converse("rev", &format!("round {round}"));
        see_footer();
    }
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_wakes_in_its_mode() {
    let footers = ["plan mode on", "auto mode on", "manual mode on", "accept edits on"];
    wakes_in_each_mode("claude", &["--mode", "acceptEdits"], &footers);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_wakes_in_its_mode() {
    wakes_in_each_mode("codex", &[], &["Plan mode"]);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn gemini_wakes_in_its_mode() {
    let footers = ["auto-accept edits", "plan Shift+Tab", "Shift+Tab to accept edits"];
    wakes_in_each_mode("gemini", &["--", "--yolo"], &footers);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn qwen_wakes_in_its_mode() {
    wakes_in_each_mode("qwen", &["--", "--yolo"], &["plan mode", "Ask permissions", "auto-accept edits"]);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn opencode_wakes_in_its_mode() {
    wakes_in_each_mode("opencode", &["--unattended"], &["┃  Plan", "┃  Build"]);
}

/// Each step is keys, and what the screen shows after them.
fn wakes_with_the_chosen_model(id: &'static str, [first, chosen]: [&str; 2], steps: &[[&str; 2]]) {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    lab.spawn("rev", &["--model", first]);
    lab.converse("rev", "ready");
    for [keys, shown] in steps {
        lab.keys("rev", keys);
        lab.see("rev", shown);
    }
    assert!(lab.refused(&["ctl", "sleep", "rev"], "AGENT_NOT_READY").contains("its model"));
    lab.converse("rev", "switched");
    lab.ok(&["ctl", "sleep", "rev"]);
    lab.converse("rev", "woken");
    let requests = fs::read_to_string(lab.path("requests")).unwrap();
    let request: Value =
        serde_json::from_str(requests.lines().find(|it| it.contains("say: woken")).unwrap()).unwrap();
    assert!(request["model"].as_str().unwrap().contains(chosen), "{}", request["model"]);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_wakes_with_its_model() {
    let steps = [
        ["/model", "❯ /model"],
        ["Enter", "Haiku"],
        ["Down,Down", "Sonnet"],
        ["s", "Yes, switch"],
        ["Enter", "Set model to"],
    ];
    wakes_with_the_chosen_model("claude", ["opus", "sonnet"], &steps);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_wakes_with_its_model() {
    let steps = [
        ["/model", "› /model"],
        ["Enter", "Select Model"],
        ["Down,Enter", "Reasoning"],
        ["Enter", "Model changed"],
    ];
    wakes_with_the_chosen_model("codex", ["gpt-6-sol", "gpt-6-luna"], &steps);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn pi_wakes_with_its_model() {
    wakes_with_the_chosen_model("pi", ["lab/scripted", "scripted-mini"], &[["ctrl+p", "scripted-mini"]]);
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_keeps_the_permissions_that_were_chosen_in_its_session() {
    for flags in
        [&["--unattended"][..], &["--", "--yolo"], &["--", "-s", "danger-full-access", "-a", "never"]]
    {
        codex_stays_narrowed(flags);
    }
}

fn codex_stays_narrowed(flags: &[&str]) {
    let lab = Lab::new(Agent { id: "codex", ..Agent::USUAL });
    lab.spawn("rev", flags);
    lab.converse("rev", "ready");
    for [keys, shown] in [
        ["/permissions", "› /permissions"],
        ["Enter", "Full Access (current)"],
        ["Up,Up,Enter", "requested: Ask for approval"],
    ] {
        lab.keys("rev", keys);
        lab.see("rev", shown);
    }
    lab.converse("rev", "narrowed");
    let check = |round: &str| {
        lab.converse("rev", round);
        lab.keys("rev", "/permissions");
        lab.see("rev", "› /permissions");
        lab.keys("rev", "Enter");
        lab.see("rev", "Ask for approval (current)");
        lab.keys("rev", "Escape");
        lab.wait("rev", "idle");
    };
    crate::restore::reboot(&lab, &[]);
    check("restored");
    lab.converse("rev", "again");
    lab.ok(&["ctl", "sleep", "rev"]);
    check("woken");
}

/// It prints the figures of docs/performance.md.
#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn twenty_agents_of_which_eighteen_sleep() {
    const AGENTS: [&str; 5] = ["claude", "codex", "gemini", "opencode", "qwen"];
    let mut lab = Lab::new(Agent { id: AGENTS[0], ..Agent::USUAL });
    AGENTS[1..].iter().for_each(|id| lab.add(id));
    let names: Vec<String> = (0..20).map(|number| format!("agent{number}")).collect();
    lab.ok(&["ctl", "list"]);
    let mut roots = vec![lab.daemon_pid()];
    // The two that stay awake come last, and are a heavy one and a light one.
    for (name, id) in names.iter().rev().zip(["gemini", "codex"].iter().chain(AGENTS.iter().cycle())) {
        lab.ok(&["ctl", "spawn", "--agent", id, "--name", name, "--prompt", "say: ready"]);
        assert_eq!(lab.read(name), "ready");
        let line = std::iter::successors(lab.explain(name)["pid"].as_u64(), |pid| Some(parent_of(*pid)));
        let is_holder =
            |pid: &u64| process::facts(*pid as u32).unwrap().argv.get(1).is_some_and(|it| it == "holder");
        roots.extend(line.into_iter().find(is_holder));
    }
    let mebibytes = || {
        let share = |pid: u32| {
            let sums = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
            sums.split_once("\nPss:")?.1.split_whitespace().next()?.parse::<f64>().ok()
        };
        let all = roots.iter().flat_map(|root| process::descendants(&[*root as u32]));
        all.filter_map(share).sum::<f64>() / 1024.0
    };
    let awake = mebibytes();
    for name in &names[..18] {
        lab.ok(&["ctl", "sleep", name]);
    }
    let asleep = mebibytes();
    println!("figure: {asleep:.0} MiB with 18 asleep, {awake:.0} MiB with all awake: {:.3}", asleep / awake);
    assert_eq!(lab.tiles().iter().filter(|tile| tile["asleep"] == true).count(), 18);
    names[13..18].iter().for_each(|name| lab.converse(name, "again"));
}
