//! ACP tabs, with the stand-in as the agent.

use std::fs;

use serde_json::json;

use crate::support::{Hive, eventually, signal};

fn with_tab() -> Hive {
    let hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "tab", "--prompt", "say: one two"]);
    assert_eq!(hive.read("tab"), "one two");
    hive
}

fn mode(hive: &Hive) -> serde_json::Value {
    hive.call("pane.overview", json!({}))["workspaces"][0]["panes"][0]["mode"].clone()
}

#[test]
fn a_tab_and_its_open_request_outlive_the_daemon() {
    let hive = with_tab();
    hive.send("tab", "run: touch made");
    hive.wait("tab", "blocked");
    let before = hive.explain("tab");
    hive.kill_daemon();
    hive.see("tab", "1. Yes");
    let after = hive.explained("tab", |it| it["session"] == before["session"]);
    assert_eq!((&after["status"], &after["pid"]), (&json!("blocked"), &before["pid"]));
    assert_eq!(after["question"]["text"], "touch made");
    hive.keys("tab", "1,Enter");
    assert_eq!(hive.read("tab"), "Done.");
    assert!(hive.path("project/made").exists());
}

#[test]
fn a_request_is_a_card_and_the_chat_offers_the_agents_models_and_commands() {
    let hive = with_tab();
    for (decision, file) in [("deny", "refused"), ("allow", "made")] {
        hive.send("tab", &format!("run: touch {file}"));
        let card = hive.request();
        assert_eq!(
            (&card["tool"], &card["input"]["command"]),
            (&json!("execute"), &json!(format!("touch {file}")))
        );
        hive.ok(&["ctl", "approve", card["id"].as_str().unwrap(), decision]);
        hive.wait("tab", "idle");
        assert_eq!(hive.path(&format!("project/{file}")).exists(), decision == "allow");
    }
    let options = hive.call("conversation.options", json!({"pane": "tab"}));
    assert_eq!(
        (&options["models"][1]["id"], &options["commands"][0]["name"]),
        (&json!("acme-mini"), &json!("review"))
    );
    hive.call(
        "conversation.send",
        json!({"pane": "tab", "command": {"type": "model", "model": "acme-mini"}}),
    );
    eventually(|| {
        let page = hive.call("conversation.read", json!({"pane": "tab"}));
        if page["model"] == "acme-mini" { Ok(()) } else { Err(page.to_string()) }
    });
}

#[test]
fn a_reply_grows_word_by_word() {
    let mut hive = Hive::new();
    hive.set("ACME_SLOW_MS", 2_000_000);
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--acp", "--name", "tab"]);
    hive.send("tab", &format!("slow: {}", "word ".repeat(20_000)));
    eventually(|| {
        let page = hive.call("conversation.read", json!({"pane": "tab"}));
        let is_begun = page["items"][1]["text"].as_str().is_some_and(|text| text.starts_with("word word "));
        if is_begun { Ok(()) } else { Err("no reply yet".into()) }
    });
    assert_eq!(hive.explain("tab")["status"], "working");
    hive.call("conversation.send", json!({"pane": "tab", "command": {"type": "stop"}}));
    assert_eq!(hive.run(&["ctl", "read", "tab"]).json["outcome"], "interrupted");
}

#[test]
fn stopped_and_failed_turns_say_so_and_queued_prompts_follow() {
    let hive = with_tab();
    hive.send("tab", "fail:");
    let failed = hive.run(&["ctl", "read", "tab"]).json;
    assert_eq!(failed["note"], "the turn failed: the model refused the request");
    hive.send("tab", "hang:");
    hive.keys("tab", "Escape");
    assert_eq!(hive.run(&["ctl", "read", "tab"]).json["outcome"], "interrupted");
    hive.send("tab", "hang:");
    assert_eq!(hive.send("tab", "first line\nsay: next")["delivery"], "queued");
    hive.keys("tab", "Escape");
    hive.explained("tab", |it| it["held"] == true);
    hive.ok(&["ctl", "queue", "resume", "tab"]);
    assert_eq!(hive.read("tab"), "next");
    assert_eq!(hive.prompts().last().unwrap(), "first line\nsay: next");
}

#[test]
fn a_session_moves_to_the_terminal_and_back_but_not_during_a_turn() {
    let hive = with_tab();
    let session = hive.explain("tab")["session"].clone();
    for (to, word) in [("terminal", "three"), ("acp", "four")] {
        hive.send("tab", "hang:");
        assert!(hive.refused(&["ctl", "switch", "tab", to], "AGENT_NOT_READY").contains("still working"));
        hive.keys("tab", "Escape");
        hive.wait("tab", "idle");
        hive.ok(&["ctl", "switch", "tab", to]);
        assert_eq!(mode(&hive), to);
        hive.see("tab", "one two");
        hive.send("tab", &format!("say: {word}"));
        assert_eq!((hive.read("tab"), &hive.explain("tab")["session"]), (word.to_owned(), &session));
    }
}

#[test]
fn an_agent_without_a_prompt_yet_can_be_switched() {
    let hive = Hive::new();
    hive.agent("tab");
    hive.wait("tab", "idle");
    hive.ok(&["ctl", "switch", "tab", "acp"]);
    hive.send("tab", "say: hello");
    assert_eq!((hive.read("tab"), mode(&hive)), ("hello".to_owned(), json!("acp")));
}

#[test]
fn a_tab_whose_bridge_was_killed_restarts_in_its_session() {
    let hive = with_tab();
    let before = hive.explain("tab");
    signal(before["pid"].as_u64().unwrap(), rustix::process::Signal::KILL);
    hive.explained("tab", |it| !it["exit"].is_null());
    hive.ok(&["ctl", "restart", "tab"]);
    hive.send("tab", "say: again");
    assert_eq!((hive.read("tab"), mode(&hive)), ("again".to_owned(), json!("acp")));
    assert_eq!(hive.explain("tab")["session"], before["session"]);
}

fn install_wren(hive: &Hive, commands: &str) {
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: none, blockedDetection: false}";
    let manifest = format!(
        "manifestVersion: 1\nid: wren\nlabel: Wren\nbin: wren\nenabled: true\ncaps: {caps}\n{commands}"
    );
    hive.ok(&["agents", "install", "--yes", hive.write("wren/agent.yaml", &manifest).to_str().unwrap()]);
}

#[test]
fn an_adapter_is_fetched_once_and_only_with_consent() {
    let hive = Hive::new();
    install_wren(
        &hive,
        "commands: {acpAdapter: {npm: '@w/acp', version: 1.2.3, bin: w-acp, programVariable: W}}",
    );
    hive.script("wren", "exit 1");
    hive.script("adapter", r#"echo "$W" > ~/told; exec acme --acp"#);
    hive.script(
        "npm",
        r#"echo "$@" >> ~/fetched; mkdir -p node_modules/.bin; cp ~/bin/adapter node_modules/.bin/w-acp"#,
    );
    let spawn = ["ctl", "spawn", "--agent", "wren", "--acp"];
    assert!(hive.refused(&spawn, "CONSENT_REQUIRED").contains("@w/acp@1.2.3"));
    assert!(!hive.path("fetched").exists() && hive.tiles().is_empty());
    hive.ok(&[&spawn[..], &["--fetch-adapter"]].concat());
    hive.ok(&[&spawn[..], &["--name", "tab", "--prompt", "say: adapted"]].concat());
    assert_eq!(hive.read("tab"), "adapted");
    let fetched = fs::read_to_string(hive.path("fetched")).unwrap();
    assert!(
        fetched.lines().count() == 1
            && fetched.contains("--ignore-scripts")
            && fetched.ends_with(" @w/acp@1.2.3\n")
    );
    assert_eq!(
        fs::read_to_string(hive.path("told")).unwrap().trim(),
        hive.path("bin/wren").to_str().unwrap()
    );
}

#[test]
fn an_agent_that_cannot_speak_it_says_why() {
    let hive = Hive::new();
    let spawn = ["ctl", "spawn", "--agent", "wren", "--acp", "--name", "tab"];
    install_wren(&hive, "");
    assert!(hive.refused(&spawn, "UNSUPPORTED").contains("Wren has no ACP mode"));
    install_wren(&hive, "commands: {acp: {args: [--acp]}}");
    assert!(hive.refused(&spawn, "UNSUPPORTED").contains("not found"));
    hive.script("wren", "echo not json; echo sign in first >&2; exit 3");
    hive.run(&spawn);
    assert!(hive.see("tab", "Wren ended: exit status: 3").contains("sign in first"));
}

#[test]
fn a_question_is_answered_with_a_choice_with_words_or_in_the_tab() {
    let hive = with_tab();
    let asked = || {
        hive.send("tab", "ask: Ship it?");
        let card = hive.request();
        assert_eq!((&card["kind"], &card["choices"][1]["label"]), (&json!("question"), &json!("No")));
        card["id"].clone()
    };
    hive.call("approval.answer", json!({"id": asked(), "choices": ["No"]}));
    assert_eq!(hive.read("tab"), "You chose No.");
    hive.call("approval.answer", json!({"id": asked(), "text": "tomorrow"}));
    assert_eq!(hive.read("tab"), "You chose tomorrow.");
    asked();
    hive.keys("tab", "1,Enter");
    assert_eq!(hive.read("tab"), "You chose Yes.");
    hive.call("approval.answer", json!({"id": asked(), "decision": "deny"}));
    assert_eq!(hive.run(&["ctl", "read", "tab"]).json["outcome"], "interrupted");
}

#[test]
fn an_agent_without_a_provider_lists_and_resumes_its_own_sessions() {
    let hive = Hive::new();
    let manifest = "manifestVersion: 1\nid: wren\nlabel: Wren\nbin: wren\nenabled: true\n\
        caps: {promptDelivery: argv, turnSignal: false, resume: none, supervise: human, blockedDetection: false}\n\
        commands: {acp: {args: [--acp]}, acpUntried: true}";
    hive.write("wren/agent.yaml", manifest);
    hive.script("wren", r#"exec acme "$@""#);
    hive.ok(&["agents", "install", "--trust", hive.path("wren").to_str().unwrap()]);
    let mut sessions = ["first", "second"].map(|word| {
        hive.ok(&[
            "ctl",
            "spawn",
            "--agent",
            "wren",
            "--acp",
            "--name",
            word,
            "--prompt",
            &format!("say: {word}"),
        ]);
        assert_eq!(hive.read(word), word);
        hive.see(word, "not tried with Wren");
        let session = hive.explain(word)["session"].as_str().unwrap().to_owned();
        hive.ok(&["ctl", "close", word]);
        session
    });
    hive.ok(&["history", "resume", "wren", &sessions[0][..8], "--name", "again"]);
    hive.see("again", "say: first");
    // Without times, they are in the falling order of their ids.
    sessions.sort_by(|left, right| right.cmp(left));
    let listed = hive.ok(&["history", "list", "--agent", "wren"]);
    let ids = listed["data"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
    assert_eq!(ids.collect::<Vec<_>>(), sessions);
}
