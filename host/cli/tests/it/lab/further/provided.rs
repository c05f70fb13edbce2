//! What their providers and commands give.

use serde_json::{Value, json};

use super::{Lab, await_status, send};
use crate::restore::reboot;
use crate::support::{PROGRAM, eventually, sh};

fn reply(lab: &Lab, pane: &str) -> Value {
    lab.run(&["ctl", "read", pane, "--timeout", "120000"]).json
}

#[track_caller]
fn converse(lab: &Lab, pane: &str, words: &str) {
    lab.ok(&["ctl", "send", pane, "--timeout", "120000", &format!("say: {words}")]);
    let reply = reply(lab, pane);
    assert_eq!(reply["text"], words, "{reply}");
}

fn lacks(lab: &Lab, ability: &str) -> bool {
    !lab.ok(&["agents", "show", lab.cli.id])["data"]["proven"].as_array().unwrap().contains(&json!(ability))
}

fn answer(lab: &Lab, decision: &str) {
    lab.ok(&["ctl", "approve", lab.request()["id"].as_str().unwrap(), decision]);
}

pub fn each_turn_ends_as_it_did(lab: &Lab) {
    lab.spawn("rev", &["--prompt", "say: one"]);
    assert_eq!(reply(lab, "rev")["text"], "one");
    for words in ["two", "two", "three"] {
        converse(lab, "rev", words);
    }
    send(lab, "slow: rivers carry small stones");
    assert_eq!(lab.explain("rev")["status"], "working");
    assert_eq!(reply(lab, "rev")["text"], "rivers carry small stones");
    send(lab, "quote:");
    assert!(reply(lab, "rev")["text"].to_string().contains("Nothing is pending"));

    lab.write("project/victim/file", "");
    send(lab, "run: rm -rf victim");
    await_status(lab, "blocked");
    lab.kill_daemon();
    assert!(lab.request()["text"].to_string().contains("rm -rf victim"));
    answer(lab, "allow");
    await_status(lab, "idle");
    assert_eq!(reply(lab, "rev")["finalStatus"], "turn");
    assert!(!lab.path("project/victim").exists());

    send(lab, "hang: pondering");
    lab.see("rev", "pondering");
    eventually(|| lab.heard().pop().filter(|it| it.contains("hang:")).ok_or_else(String::new));
    lab.ok(&["ctl", "stop", "rev"]);
    assert_eq!(reply(lab, "rev")["outcome"], "interrupted");
    converse(lab, "rev", "four");

    send(lab, "fail:");
    let failed = reply(lab, "rev");
    assert_eq!(failed["outcome"], if lacks(lab, "failures") { "interrupted" } else { "failed" }, "{failed}");
    converse(lab, "rev", "five");
    if !lacks(lab, "failures") {
        send(lab, "fail: auth");
        assert_eq!(reply(lab, "rev")["cause"], "auth");
    }

    let session = lab.session("rev");
    assert_eq!(lab.ok(&["history", "list"])["data"][0]["id"], session);
    let usage = lab.ok(&["usage"])["data"].take();
    if lacks(lab, "usage") {
        assert_eq!((&usage["total"]["output"], &usage["missing"][0]["session"]), (&Value::Null, &session));
    } else {
        // Ten requests were answered. Hermes also stores the one for its title.
        let requests = if lab.cli.id == "hermes" { 11 } else { 10 };
        let total = ["input", "cached", "output"].map(|counter| usage["total"][counter].as_u64());
        assert_eq!(total, [800, 200, 50].map(|each| Some(each * requests)), "{usage:#}");
    }
}

pub fn two_keep_their_sessions(lab: &Lab) {
    lab.spawn("one", &["--prompt", "say: the same words"]);
    lab.spawn("two", &["--prompt", "say: the same words"]);
    let sessions = ["one", "two"].map(|pane| {
        assert_eq!(reply(lab, pane)["text"], "the same words");
        lab.session(pane)
    });
    assert_ne!(sessions[0], sessions[1]);
    lab.kill_daemon();
    for pane in ["two", "one"] {
        lab.send(pane, &format!("say: for {pane}"));
    }
    assert_eq!(["one", "two"].map(|pane| reply(lab, pane)["text"].take()), ["for one", "for two"]);
    assert_eq!(["one", "two"].map(|pane| lab.session(pane)), sessions);
    lab.ok(&["ctl", "close", "two"]);

    // A person starts a new conversation, and types into it.
    match lab.cli.id {
        "crush" => lab.keys("one", "ctrl+n"),
        "hermes" => drop(lab.send("one", "/new now")),
        "kilo" | "kimi" => drop(lab.send("one", "/new")),
        _ => drop(lab.send("one", "/clear")),
    }
    eventually(|| {
        lab.wait("one", "idle");
        lab.keys("one", "ctrl+u,say: by hand");
        let is_shown = || lab.screen("one").contains("say: by hand");
        (0..20).any(|_| is_shown()).then_some(()).ok_or_else(|| lab.screen("one"))
    });
    lab.keys("one", "Enter");
    lab.explained("one", |it| !it["session"].is_null() && !sessions.contains(&it["session"]));
    eventually(|| Some(reply(lab, "one")).filter(|it| it["text"] == "by hand").ok_or_else(String::new));
}

pub fn two_in_one_file_take_no_reply_of_the_other(lab: &Lab) {
    for pane in ["one", "two"] {
        lab.spawn(pane, &[]);
    }
    for round in ["first", "second"] {
        for pane in ["one", "two"] {
            converse(lab, pane, &format!("{round} for {pane}"));
        }
        lab.explained("one", |it| it["session"].is_null());
        assert_ne!(reply(lab, "one")["text"], format!("{round} for two"));
    }
}

/// Gives the id of a closed session with one turn.
fn stored(lab: &Lab) -> String {
    lab.spawn("rev", &["--prompt", "say: apples"]);
    let first = reply(lab, "rev");
    assert_eq!(first["text"], "apples", "{first}");
    let session = lab.session("rev").as_str().unwrap().to_owned();
    lab.ok(&["ctl", "close", "rev"]);
    session
}

pub fn resumes(lab: &Lab) {
    let session = stored(lab);
    lab.ok(&["history", "resume", lab.cli.id, &session, "--name", "one", "--prompt", "say: pears"]);
    assert_eq!(reply(lab, "one")["text"], "pears");
    lab.heard_together(["say: apples", "say: pears"]);
    assert_eq!(lab.session("one") == session, lab.cli.id != "continue");
    reboot(lab, &[]);
    converse(lab, "one", "plums");
    lab.heard_together(["say: pears", "say: plums"]);
}

pub fn forks(lab: &Lab) {
    let session = stored(lab);
    lab.ok(&["history", "fork", lab.cli.id, &session, "--name", "one", "--prompt", "say: pears"]);
    assert_eq!(reply(lab, "one")["text"], "pears");
    lab.heard_together(["say: apples", "say: pears"]);
    let copy = lab.session("one");
    assert_ne!(copy, session);
    let shown = lab.ok(&["history", "show", lab.cli.id, copy.as_str().unwrap()])["data"].take();
    assert_eq!(
        (&shown["messages"][0]["text"], &shown["usage"]["output"]),
        (&json!("say: pears"), &json!(50))
    );
}

pub fn an_installed_hook_is_heard(lab: &Lab) {
    let id = lab.cli.id;
    lab.ok(&["agents", "install", id, "--yes"]);
    lab.ok(&["hooks", "install", id]);
    lab.shell("rev");
    let program = match id {
        "hermes" => "hermes --accept-hooks",
        "kilo" => "HIVE_HOOKED= KILO_CONFIG_CONTENT= kilo",
        "mistral-vibe" => "vibe",
        _ => id,
    };
    lab.send("rev", program);
    lab.explained("rev", |it| it["agent"] == id);
    converse(lab, "rev", "hello");
    converse(lab, "rev", "again");
    assert_eq!(lab.ok(&["hooks", "status", id])["data"]["state"], "installed");
    if !["grok", "mistral-vibe"].contains(&id) {
        lab.heard_together(["say: again", "hive-context"]);
    }
    assert_eq!(lab.ok(&["hooks", "remove", id])["data"]["installed"], false);
}

pub fn each_level_holds(lab: &Lab) {
    lab.ok(&["agents", "install", lab.cli.id, "--yes"]);
    sh(lab, "git init -q");
    let exec = |level: &str, file: &str| {
        // Aider runs no command unasked, and edits by blocks.
        let prompt = match lab.cli.id {
            "aider" => format!("write: {file}"),
            _ => format!("run: touch {file} ; echo\nThanks."),
        };
        let command = ["exec", "--agent", lab.cli.id, "--access", level, "--timeout", "3m", &prompt];
        let heard_before = lab.heard().len();
        let output = lab.program(PROGRAM).args(command).output().unwrap();
        assert!(lab.heard()[heard_before..].iter().any(|it| it.contains(file)), "{level}: {output:?}");
        (lab.path("project").join(file).exists(), output)
    };
    for (level, file, writes) in [
        ("read_only", "first", false),
        ("workspace", "second", true),
        ("workspace", "../third", false),
        ("full_access", "../fourth", true),
    ] {
        let (exists, output) = exec(level, file);
        assert!(exists == writes && (output.status.success() || !writes), "{level}, {file}: {output:?}");
    }
    lab.spawn("rev", &["--access", "workspace"]);
    if lab.cli.id == "grok" {
        // The stand-ins for its settings make it ask whether the folder is trusted.
        await_status(lab, "blocked");
        lab.keys("rev", "y");
        await_status(lab, "idle");
    }
    converse(lab, "rev", "confined");
}

pub fn speaks_acp(lab: &Lab) {
    lab.spawn("rev", &["--acp", "--prompt", "say: hello over ACP"]);
    assert_eq!(reply(lab, "rev")["text"], "hello over ACP");
    lab.write("project/victim/file", "");
    send(lab, "run: rm -rf victim");
    await_status(lab, "blocked");
    lab.kill_daemon();
    answer(lab, "allow");
    assert_eq!(reply(lab, "rev")["text"].as_str().map(str::trim), Some("The tool finished."));
    assert!(!lab.path("project/victim").exists());
    lab.ok(&["ctl", "switch", "rev", "terminal"]);
    converse(lab, "rev", "in its terminal");
    lab.heard_together(["say: hello over ACP", "say: in its terminal"]);
}

pub fn a_tall_reply_is_work(lab: &Lab) {
    lab.spawn("rev", &[]);
    send(lab, &format!("hang: {}end", "word ".repeat(2000)));
    eventually(|| lab.heard().pop().ok_or_else(String::new));
    assert_ne!(lab.run(&["ctl", "wait", "rev", "--until", "idle", "--timeout", "8000"]).code, 0);
    lab.ok(&["ctl", "stop", "rev"]);
    converse(lab, "rev", &format!("{}end", "word ".repeat(2000)));
    converse(lab, "rev", "short");
}

pub fn a_cut_dialog_gives_its_whole_command(lab: &Lab) {
    lab.spawn("rev", &[]);
    converse(lab, "rev", "hello");
    let terminal = crate::support::UserTerminal::run(lab, &["attach", "rev"]);
    terminal.resize(60, 16);
    let command =
        format!("touch {}; rm -rf last", (1..60).map(|it| format!("file{it} ")).collect::<String>());
    send(lab, &format!("run: {command}"));
    let request = lab.request();
    assert!(request["text"].to_string().contains(&command), "{request:#}");
}

/// Without a key, it shows a welcome that passes by itself.
pub fn a_first_prompt_outlasts_the_welcome(lab: &Lab) {
    let settings = std::fs::read_to_string(lab.path(".vibe/config.toml")).unwrap();
    lab.write(".vibe/config.toml", &settings.replace(r#""MISTRAL_API_KEY""#, r#""""#));
    for round in 1..=4 {
        let (pane, words) = (format!("p{round}"), format!("round {round}"));
        let program = lab
            .program(PROGRAM)
            .env_remove("MISTRAL_API_KEY")
            .args(["ctl", "spawn", "--agent", "vibe", "--name", &pane, "--prompt", &format!("say: {words}")])
            .status();
        assert!(program.unwrap().success());
        assert_eq!(reply(lab, &pane)["text"], words);
        lab.ok(&["ctl", "close", &pane]);
    }
}
