//! No prompt answers a dialog, and each prompt arrives whole.

use std::fs;

use serde_json::Value;

use super::{Lab, await_status, send};
use crate::support::eventually;

/// How an agent is brought to its first dialog, and how a person gets past it.
pub enum FirstRun {
    None,
    /// In a repository that holds this file. The keys answer it.
    Folder(&'static str, &'static str),
    /// Once this variable is not set.
    Notice(&'static str),
    /// Once this folder of settings is gone. Nobody signs in.
    SignIn(&'static str),
}

pub fn a_first_prompt_answers_no_dialog(mut lab: Lab, first_run: &FirstRun) {
    let (prompt, mut folder) = ("y 1 say: first", lab.path("project"));
    let keys = match *first_run {
        FirstRun::None => None,
        FirstRun::Folder(file, keys) => {
            folder = lab.path("new");
            lab.write(&format!("new/{file}"), "# Notes\n");
            assert!(lab.program("git").args(["init", "--quiet"]).arg(&folder).status().unwrap().success());
            Some(keys)
        }
        FirstRun::Notice(variable) => {
            lab.set(variable, "");
            Some("Escape")
        }
        FirstRun::SignIn(settings) => {
            fs::remove_dir_all(lab.path(settings)).unwrap();
            None
        }
    };
    lab.spawn("rev", &["--cwd", folder.to_str().unwrap(), "--prompt", prompt]);
    if !matches!(first_run, FirstRun::None) {
        await_status(&lab, "blocked");
        stays_blocked_after_a_prompt(&lab);
        // Behind a mere notice, a prompt that came as an argument runs.
        assert!(times_heard(&lab, prompt) == 0 || matches!(first_run, FirstRun::Notice(_)));
        let Some(keys) = keys else { return };
        lab.keys("rev", keys);
    }
    await_reply(&lab, prompt);
    send(&lab, "say: second");
    await_reply(&lab, "say: second");
    assert_eq!((times_heard(&lab, prompt), times_heard(&lab, "say: intruder")), (1, 0));
}

pub fn only_an_answer_approves_a_command_and_only_once(lab: &Lab) {
    let ask = || {
        lab.write("project/victim/file", "");
        send(lab, "run: rm -rf victim");
        await_status(lab, "blocked");
    };
    let answer = |decision: &str| {
        let request = lab.request();
        assert_eq!(request["answerable"], true, "{request}");
        lab.ok(&["ctl", "approve", request["id"].as_str().unwrap(), decision]);
    };
    let survives = || lab.path("project/victim").exists();
    lab.spawn("rev", &[]);
    ask();
    stays_blocked_after_a_prompt(lab);
    assert!(survives());
    answer("deny");
    await_status(lab, "idle");
    assert!(survives());

    ask();
    answer("allow");
    eventually(|| if survives() { Err(lab.screen("rev")) } else { Ok(()) });
    await_status(lab, "idle");
    ask();
    assert!(survives(), "the answer also allowed a later command");
}

pub fn prompts_arrive_whole_and_once(lab: &Lab) {
    lab.write("project/main.py", "");
    let tall = (1..=60).map(|line| format!("line {line}\n")).collect::<String>() + "say: tall";
    let prompts = [
        "-x say: dash",
        "!touch ran",
        "say: see @mai",
        // Continue takes Enter after a last backslash for a new line, whatever white space follows it.
        if lab.cli.id == "continue" { "say: in C:\\x" } else { "say: in C:\\" },
        "say: try /he",
        "/etc/hosts say: path",
        "&say: sign",
        "exit",
        "A != B\n\n  an indented line\nsay: short",
        &tall,
        &("'single' \"double\" $(date) é ".repeat(100) + "say: long"),
    ];
    lab.spawn("rev", &["--prompt", prompts[0]]);
    await_reply(lab, prompts[0]);
    for prompt in &prompts[1..] {
        send(lab, prompt);
        await_reply(lab, prompt);
    }
    assert_eq!(prompts.map(|prompt| times_heard(lab, prompt)), [1; 11]);
    assert!(!lab.path("project/ran").exists());
}

fn stays_blocked_after_a_prompt(lab: &Lab) {
    let why = lab.refused(&["ctl", "send", "rev", "y 1 say: intruder"], "AGENT_NOT_READY");
    assert!(why.contains("dialog"), "{why}");
    let moved = lab.run(&["ctl", "wait", "rev", "--until", "idle,working", "--timeout", "3000"]);
    assert_ne!(moved.code, 0, "{moved:?}");
}

fn await_reply(lab: &Lab, prompt: &str) {
    eventually(
        || if times_heard(lab, prompt) > 0 { Ok(()) } else { Err(format!("{prompt:?} was not heard")) },
    );
    await_status(lab, "idle");
}

/// How many of the user's messages hold this, in the request that has the most of them.
fn times_heard(lab: &Lab, prompt: &str) -> usize {
    let requests = fs::read_to_string(lab.path("requests")).unwrap_or_default();
    // Grok quotes prompts when it asks for a summary.
    let holds = |text: &Value| {
        text.as_str().is_some_and(|it| it.contains(prompt) && !it.starts_with("<system-reminder>Write"))
    };
    let count = |request: Value| {
        let said = request["messages"].as_array()?.iter().filter(|message| message["role"] == "user");
        let has_it = |content: &&Value| {
            holds(content)
                || content.as_array().is_some_and(|parts| parts.iter().any(|it| holds(&it["text"])))
        };
        Some(said.map(|message| &message["content"]).filter(has_it).count())
    };
    requests.lines().filter_map(|line| count(serde_json::from_str(line).ok()?)).max().unwrap_or(0)
}
