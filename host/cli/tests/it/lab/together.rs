//! Queued prompts and approvals.

use std::fs;

use serde_json::Value;

use super::Lab;
use crate::approvals::{id, log, request};
use crate::support::eventually;

fn answer(lab: &Lab, prompt: &str, words: &[&str]) -> Value {
    lab.send("rev", prompt);
    let asked = request(lab, "rev");
    lab.ok(&[&["ctl", "approve", id(&asked)], words].concat());
    lab.wait("rev", "idle");
    asked
}

fn three_prompts_arrive_once_each_across_a_crash(lab: &Lab) {
    let prompts = ["say: one", "say: two", "say: three"];
    lab.write("project/wait", "until [ -e go ]; do sleep 1; done");
    lab.spawn("rev", &["--prompt", "run: sh wait"]);
    lab.ok(&["ctl", "approve", id(&request(lab, "rev")), "allow"]);
    lab.wait("rev", "working");
    prompts.iter().for_each(|prompt| assert_eq!(lab.send("rev", prompt)["delivery"], "queued"));
    lab.kill_daemon();
    lab.explain("rev");
    lab.write("project/go", "");
    assert_eq!(lab.read("rev"), "three");
    let heard: Vec<String> = lab.heard().into_iter().filter(|prompt| prompt.contains("say: ")).collect();
    assert_eq!(heard, prompts);
    assert_eq!(lab.ok(&["ctl", "queue", "list"])["prompts"], Value::Array(Vec::new()));
}

fn a_command_is_allowed_and_another_denied(lab: &Lab) {
    lab.spawn("rev", &[]);
    let asked = answer(lab, "run: touch yes.txt", &["allow"]);
    assert!(asked["kind"] == "permission" && asked["tool"].is_string(), "{asked}");
    assert!(asked["text"].as_str().unwrap().contains("touch yes.txt"), "{asked}");
    answer(lab, "run: touch no.txt", &["deny"]);
    lab.converse("rev", "still here");
    assert!(lab.path("project/yes.txt").exists() && !lab.path("project/no.txt").exists());
    assert_eq!(log(lab).iter().map(|entry| entry["outcome"].clone()).collect::<Vec<_>>(), ["allow", "deny"]);
}

fn a_question_takes_a_choice_or_words(lab: &Lab) {
    lab.spawn("rev", &[]);
    let asked = answer(lab, "ask: Which colour?", &["--choice", "2"]);
    assert_eq!(asked["kind"], "question");
    answer(lab, "ask: Which shade?", &["--text", "a dark teal"]);
    lab.heard_together(["Which shade?", "a dark teal"]);
}

/// The supervisor's own command needs a permission too, which a person gives.
fn one_agent_approves_anothers_command(lab: &Lab) {
    // An agent may run commands in a login shell, which has a PATH of its own.
    let path = format!("PATH={}", std::env::var("PATH").unwrap());
    lab.write(
        "project/start",
        &format!("{path} hive ctl spawn --agent {} --name one --supervise all", lab.cli.id),
    );
    lab.spawn("rev", &[]);
    answer(lab, "run: sh start", &["allow"]);
    lab.send("one", "run: touch built.txt");
    let asked = request(lab, "one");
    let command = format!("hive ctl approve {} allow", id(&asked));
    let is_told = || fs::read_to_string(lab.path("requests")).unwrap().contains(&command);
    eventually(|| is_told().then_some(()).ok_or_else(|| lab.screen("rev")));
    lab.wait("rev", "idle");
    answer(lab, &format!("run: {}", command.replacen("hive", "$HIVE_BIN_PATH", 1)), &["allow"]);
    assert_eq!(lab.read("one"), "The tool finished.");
    assert!(lab.path("project/built.txt").exists());
    let entry = log(lab).into_iter().find(|entry| entry["id"] == asked["id"]).unwrap();
    assert_eq!([&entry["by"], &entry["via"]], ["pane 1", "hook"]);
}

/// Makes a test of each of these scenarios for one agent.
macro_rules! agent {
    ($id:ident: $($name:ident),*) => {
        mod $id {
            use crate::lab::{Agent, Lab};
            $(
                #[test]
                #[ignore = "needs the real CLI: cargo xtask lab"]
                fn $name() {
                    super::$name(&Lab::new(Agent { id: stringify!($id), ..Agent::USUAL }));
                }
            )*
        }
    };
    ($id:ident $(+ $more:ident)*) => {
        agent!($id: three_prompts_arrive_once_each_across_a_crash, a_command_is_allowed_and_another_denied $(, $more)*);
    };
}

agent!(claude + a_question_takes_a_choice_or_words + one_agent_approves_anothers_command);
// Its question tool waits only in plan mode.
agent!(codex + one_agent_approves_anothers_command);
agent!(copilot + a_question_takes_a_choice_or_words);
agent!(gemini + a_question_takes_a_choice_or_words);
agent!(opencode + a_question_takes_a_choice_or_words);
agent!(pi + a_question_takes_a_choice_or_words);
agent!(qwen + a_question_takes_a_choice_or_words);
