//! Real agents as callers, and what their models are told.

use std::fs;

use super::harness::{Agent, Lab};
use crate::support::eventually;

const GUIDE: &str = "You work in a pane of hive";

macro_rules! agents {
    ($($id:ident $compact:literal,)*) => {$(
        mod $id {
            const AGENT: super::Agent = super::Agent { id: stringify!($id), ..super::Agent::USUAL };

            #[test]
            #[ignore = "needs the real CLI: cargo xtask lab"]
            fn the_model_hears_of_the_skill() {
                super::the_model_hears_of_the_skill(&super::Lab::new(AGENT));
            }

            #[test]
            #[ignore = "needs the real CLI: cargo xtask lab"]
            fn the_model_hears_its_context() {
                super::the_model_hears_its_context(&super::Lab::new(AGENT), $compact);
            }
        }
    )*};
}

agents! {
    claude "/compact",
    codex "/compact",
    copilot "/compact",
    gemini "/compress",
    opencode "/compact",
    pi "/compact",
    qwen "/compress",
}

/// Has a turn, and gives the request of it. Requests for titles and the like are shorter.
#[track_caller]
fn request_of_turn(lab: &Lab, words: &str) -> String {
    let log = || fs::read_to_string(lab.path("requests")).unwrap_or_default();
    let earlier = log().lines().count();
    lab.converse("rev", words);
    let requests = log();
    let its_own = requests.lines().skip(earlier).filter(|request| request.contains(&format!("say: {words}")));
    its_own.max_by_key(|request| request.len()).unwrap().to_owned()
}

fn the_model_hears_of_the_skill(lab: &Lab) {
    lab.ok(&["skill", "install", lab.cli.id]);
    lab.spawn("rev", &[]);
    let request = request_of_turn(lab, "hello");
    // Codex lists its skills without their descriptions to the scripted model.
    assert!(
        request.contains("Start, prompt and read other coding agents") || request.contains("- hive: (file:")
    );
}

fn the_model_hears_its_context(lab: &Lab, compact: &str) {
    if lab.cli.id == "gemini" {
        lab.ok(&["hooks", "install", "gemini"]);
    }
    lab.shell("early-bird");
    lab.spawn("rev", &[]);
    let counts = |request: String| [GUIDE, "early-bird", "late-comer"].map(|it| request.matches(it).count());
    assert_eq!(counts(request_of_turn(lab, "first")), [1, 1, 0]);
    lab.shell("late-comer say: wrong");
    assert_eq!(counts(request_of_turn(lab, "second")), [1, 1, 1]);
    assert_eq!(counts(request_of_turn(lab, "third")), [1, 1, 1]);

    let session = lab.session("rev");
    let shown = lab.ok(&["history", "show", lab.cli.id, session.as_str().unwrap()]);
    let texts: Vec<_> = shown["data"]["messages"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(texts, ["say: first", "first", "say: second", "second", "say: third", "third"]);

    let asked = fs::metadata(lab.path("requests")).unwrap().len();
    lab.send("rev", compact);
    let has_asked = || fs::metadata(lab.path("requests")).unwrap().len() > asked;
    eventually(|| has_asked().then_some(()).ok_or("no request for a summary".into()));
    lab.wait("rev", "idle");
    let request = request_of_turn(lab, "fourth");
    let last_map = request.rsplit_once(GUIDE).expect("the guide").1.split("/hive-context").next().unwrap();
    assert!(last_map.contains("early-bird") && last_map.contains("late-comer"), "{last_map}");
}

fn claude_and_codex() -> Lab {
    let mut lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    lab.add("codex");
    lab
}

#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn a_pipeline_from_claude_to_codex_returns_the_last_reply() {
    let lab = claude_and_codex();
    let stages = "say: {input} planned || say: {input} and checked";
    let flags = ["--shape", "pipeline", "--agent", "claude,codex", "--input", "cache", "--stages", stages];
    let result = lab.ok(&[&["ctl", "workflow"], &flags[..]].concat());
    assert_eq!(result["output"], "cache planned and checked", "{result:#}");
    let agents =
        [0, 1].map(|step| lab.explain(result["steps"][step]["tileId"].as_str().unwrap())["agent"].clone());
    assert_eq!(agents, ["claude", "codex"]);
}

#[test]
#[ignore = "needs the real CLIs: cargo xtask lab"]
fn claude_starts_codex_and_is_sent_its_reply() {
    let lab = claude_and_codex();
    // The scripted model would obey a directive that stood in the command itself.
    lab.write("project/task", "say: from the child");
    lab.spawn("rev", &["--prompt", "run: hive ctl spawn --agent codex --name one --prompt \"$(cat task)\""]);
    lab.wait("rev", "blocked");
    lab.keys("rev", "Enter");
    let message = r#"[hive] Reply from pane 2 \"one\":\nfrom the child"#;
    let is_heard = || fs::read_to_string(lab.path("requests")).unwrap().contains(message);
    eventually(|| is_heard().then_some(()).ok_or_else(|| lab.screen("rev")));
}
