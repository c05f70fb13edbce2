//! What an answer grants, and for how long.

use std::time::Duration;
use std::{fs, thread};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::approvals::{id, log, request};
use crate::lab::{Agent, Lab};
use crate::support::{eventually, finish, signal};

#[track_caller]
fn ask(lab: &Lab, prompt: &str) -> Value {
    lab.send("rev", prompt);
    request(lab, "rev")
}

#[track_caller]
fn answer(lab: &Lab, asked: &Value, words: &[&str]) -> Value {
    let answered = lab.ok(&[&["ctl", "approve", id(asked)], words].concat());
    lab.wait("rev", "idle");
    answered
}

/// What a standing answer made of it, or `asked` if none did. Then it is denied.
#[track_caller]
fn fate(lab: &Lab, prompt: &str) -> String {
    let before = log(lab).len();
    lab.send("rev", prompt);
    let fate = eventually(|| {
        if let Some(asked) = lab.ok(&["ctl", "approvals"])["requests"].get(0) {
            lab.ok(&["ctl", "approve", id(asked), "deny"]);
            return Ok("asked".to_owned());
        }
        let ruled = log(lab).into_iter().skip(before).find(|entry| entry["by"] == "rule");
        ruled.map(|entry| entry["outcome"].as_str().unwrap().to_owned()).ok_or_else(|| lab.screen("rev"))
    });
    lab.wait("rev", "idle");
    fate
}

fn always_covers_one_command_and_never_the_tool(lab: &Lab) {
    lab.write("project/b/work", "");
    assert_eq!(answer(lab, &ask(lab, "run: touch a"), &["always"])["remembered"], true);
    fs::remove_file(lab.path("project/a")).unwrap();
    assert_eq!([fate(lab, "run: touch a"), fate(lab, "run: touch a; rm -r b")], ["allow", "asked"]);
    assert!(lab.path("project/a").exists());
    // The new daemon has the request from the journal, and the next one from the hook.
    ask(lab, "run: rm -r b");
    lab.kill_daemon();
    let asked =
        eventually(|| Some(request(lab, "rev")).filter(|it| it["tool"].is_string()).ok_or(lab.screen("rev")));
    answer(lab, &asked, &["never"]);
    assert_eq!(fate(lab, "run: rm -r b"), "deny");
    assert!(lab.path("project/b/work").exists());
}

fn always_covers_the_folder_for_a_file_tool(lab: &Lab) {
    let asked = ask(lab, "write: one.txt");
    assert_eq!(asked["always"], json!({"kind": "folder", "value": lab.path("project")}), "{asked}");
    answer(lab, &asked, &["always"]);
    assert_eq!([fate(lab, "write: two.txt"), fate(lab, "write: .hidden.txt")], ["allow", "asked"]);
    assert!(lab.path("project/two.txt").exists() && !lab.path("project/.hidden.txt").exists());
}

fn a_tall_command_is_shown_whole(lab: &Lab) {
    let command = (0..1100).fold("touch first".to_owned(), |command, number| format!("{command} w{number}"));
    let is_whole =
        |asked: &Value| asked["text"].as_str().unwrap().contains(&command) && asked["cut"] == false;
    let asked = ask(lab, &format!("run: {command}"));
    assert!(is_whole(&asked), "{asked}");
    // Then only the journal is left to tell of it.
    lab.kill_daemon();
    eventually(|| Some(request(lab, "rev")).filter(is_whole).ok_or(request(lab, "rev").to_string()));
}

/// Adds a rule that asks about `touch secret`, in the agent's own form.
fn add_ask_rule(lab: &Lab) {
    let change = |file: &str, change: &dyn Fn(&mut Value)| {
        let mut settings = serde_json::from_slice(&fs::read(lab.path(file)).unwrap()).unwrap();
        change(&mut settings);
        lab.write(file, &settings.to_string())
    };
    let listed = |settings: &mut Value| settings["permissions"]["ask"] = json!(["Bash(touch secret *)"]);
    match lab.cli.id {
        "claude" => change(".claude/settings.json", &listed),
        "qwen" => change(".qwen/settings.json", &listed),
        "codex" => lab.write(".codex/rules/mine.rules", "prefix_rule(pattern=['touch', 'secret'], decision='prompt')"),
        "gemini" => lab.write(
            ".gemini/policies/mine.toml",
            "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch secret'\ndecision = 'ask_user'\npriority = 9",
        ),
        _ => change(".config/opencode/opencode.json", &|settings| {
            settings["permission"]["bash"] = json!({"*": "ask", "touch secret *": "ask"})
        }),
    };
}

fn a_prefix_does_not_beat_an_ask_rule(lab: &Lab) {
    answer(lab, &ask(lab, "run: touch a"), &["always", "--prefix", "touch"]);
    assert_eq!([fate(lab, "run: touch b"), fate(lab, "run: touch secret c")], ["allow", "asked"]);
}

fn a_reason_follows_the_first_denial(lab: &Lab) {
    answer(lab, &ask(lab, "run: touch a"), &["deny", "--reason", "say: not today"]);
    let is_heard = || fs::read_to_string(lab.path("requests")).unwrap().contains("say: not today");
    eventually(|| is_heard().then_some(()).ok_or_else(|| lab.screen("rev")));
}

fn started(id: &'static str, prepare: fn(&Lab), flags: &[&str]) -> Lab {
    let lab = Lab::new(Agent { id, ..Agent::USUAL });
    prepare(&lab);
    lab.spawn("rev", flags);
    lab
}

macro_rules! test {
    ($name:ident, $scenario:ident, $id:ident, $prepare:expr, $flags:expr) => {
        #[test]
        #[ignore = "needs the real CLI: cargo xtask lab"]
        fn $name() {
            use crate::lab::hooks::approving::{started, $scenario};
            $scenario(&started(stringify!($id), $prepare, $flags));
        }
    };
}

macro_rules! agents {
    ($($id:ident $(+ $ruled:ident)? $(, $acp:ident)?;)*) => {$(
        mod $id {
            test!(commands, always_covers_one_command_and_never_the_tool, $id, |_| (), &[]);
            test!(files, always_covers_the_folder_for_a_file_tool, $id, |_| (), &[]);
            test!(tall_command, a_tall_command_is_shown_whole, $id, |_| (), &[]);
            test!(reason, a_reason_follows_the_first_denial, $id, |_| (), &[]);
            $(test!($ruled, a_prefix_does_not_beat_an_ask_rule, $id, super::add_ask_rule, &[]);)?
            $(mod $acp {
                test!(commands, always_covers_one_command_and_never_the_tool, $id, |_| (), &["--acp"]);
                test!(files, always_covers_the_folder_for_a_file_tool, $id, |_| (), &["--acp"]);
            })?
        }
    )*};
}

agents! {
    claude + ask_rule, over_acp;
    codex + ask_rule, over_acp;
    copilot, over_acp;
    gemini + ask_rule, over_acp;
    opencode + ask_rule, over_acp;
    pi;
    qwen + ask_rule, over_acp;
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn one_allow_takes_claudes_plan_into_manual_mode_by_hook_or_by_keys() {
    let lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    for via in ["hook", "keys"] {
        lab.spawn("rev", &["--mode", "plan"]);
        lab.converse("rev", "up");
        assert!(ask(&lab, "plan: Round the prices")["text"].as_str().unwrap().contains("Round the prices"));
        if via == "keys" {
            lab.kill_daemon();
        }
        let asked = request(&lab, "rev");
        assert!(asked["choices"].to_string().contains("manually approve"), "{asked}");
        assert_eq!(answer(&lab, &asked, &["allow"])["via"], via);
        assert_eq!(lab.ok(&["ctl", "approvals"])["requests"], json!([]));
        lab.see("rev", "manual mode on");
        lab.ok(&["ctl", "close", "rev"]);
    }
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn claude_still_asks_when_a_hook_of_the_users_says_so() {
    let prepare = |lab: &Lab| {
        let asks =
            json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}});
        let hook = json!({"type": "command", "command": format!("grep -q secret && echo '{asks}'; true")});
        lab.write(
            "project/.claude/settings.json",
            &json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string(),
        );
    };
    a_prefix_does_not_beat_an_ask_rule(&started("claude", prepare, &[]));
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn codex_still_asks_for_a_patch_that_starts_from_another_folder() {
    let lab = started("codex", |_| (), &[]);
    answer(&lab, &ask(&lab, "write: one.txt"), &["always"]);
    let command = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: two.txt\n+a\n*** End Patch\nEOF";
    // The scripted model ends a directive at `<`.
    let call = json!({"cmd": command, "workdir": lab.root}).to_string().replace('<', "\\u003c");
    assert_eq!(fate(&lab, &format!("call: exec_command {call}")), "asked");
}

/// Gemini CLI can stall after a denial, and takes no Enter that comes right after it has read a paste.
#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn gemini_is_sent_what_it_reads_late_after_a_denial() {
    let lab = started("gemini", |_| (), &[]);
    answer(&lab, &ask(&lab, "run: touch a"), &["deny"]);
    for words in ["one", "two", "three"] {
        let pid = lab.explain("rev")["pid"].as_u64().unwrap();
        signal(pid, Signal::STOP);
        let sending = lab.start(&["ctl", "send", "rev", &format!("say: {words}")]);
        let is_sending = || lab.ok(&["ctl", "queue", "list"])["prompts"][0]["state"] == "sending";
        eventually(|| is_sending().then_some(()).ok_or("it is not being sent".into()));
        // The stall itself, which must outlast the pause before Enter.
        thread::sleep(Duration::from_millis(500));
        signal(pid, Signal::CONT);
        assert_eq!(finish(sending).code, 0);
        assert_eq!(lab.read("rev"), words);
    }
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_confined_claude_has_standing_answers_too() {
    always_covers_the_folder_for_a_file_tool(&started("claude", |_| (), &["--access", "workspace"]));
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn one_allow_takes_qwens_and_copilots_plan_into_a_mode_that_asks() {
    for (id, flags, field) in [("qwen", ["--mode", "plan"], "plan"), ("copilot", ["--", "--plan"], "summary")]
    {
        let lab = started(id, |_| (), &flags);
        answer(
            &lab,
            &ask(&lab, &format!("call: exit_plan_mode {}", json!({field: "Round the prices"}))),
            &["allow"],
        );
        assert_eq!(fate(&lab, "write: one.txt"), "asked");
    }
}

#[test]
#[ignore = "needs the real CLI: cargo xtask lab"]
fn a_supervisors_allow_of_claudes_write_stands_for_the_folder_alone() {
    let lab = Lab::new(Agent { id: "claude", ..Agent::USUAL });
    // The supervisor's own command needs a permission too, which a person gives.
    let supervisor_runs = |command: &str| {
        lab.send("one", &format!("run: $HIVE_BIN_PATH ctl {command}"));
        lab.ok(&["ctl", "approve", id(&request(&lab, "one")), "allow"]);
        lab.wait("one", "idle");
    };
    lab.spawn("one", &[]);
    supervisor_runs("spawn --agent claude --name rev --supervise Write");
    let asked = ask(&lab, "write: one.txt");
    let is_told = || fs::read_to_string(lab.path("requests")).unwrap().contains(id(&asked));
    eventually(|| is_told().then_some(()).ok_or_else(|| lab.screen("one")));
    lab.wait("one", "idle");
    supervisor_runs(&format!("approve {} allow", id(&asked)));
    lab.wait("rev", "idle");
    let fates =
        ["two.txt", "../out.txt", ".git/hooks/pre-commit"].map(|path| fate(&lab, &format!("write: {path}")));
    assert_eq!(fates, ["allow", "asked", "asked"]);
}
