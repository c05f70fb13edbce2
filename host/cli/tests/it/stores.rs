//! The providers of the bundled agents, on what the real programs stored.

use std::fs;

use serde_json::{Value, json};

use crate::history::said;
use crate::support::{Hive, PROGRAM, in_workspace, sh};

fn recorded(agent: &str) -> Hive {
    let hive = Hive::empty();
    sh(&hive, &format!("cp -R '{}/.' ..", in_workspace(&format!("fixtures/stores/{agent}")).display()));
    // A file that has just changed may be in the middle of a write, and is judged otherwise.
    sh(&hive, "find .. -type f -exec touch -d '1 minute ago' {} +");
    hive.ok(&["agents", "install", agent, "--yes"]);
    hive
}

fn sessions(hive: &Hive, agent: &str) -> Vec<Value> {
    let listed = hive.ok(&["history", "list", "--all"]);
    assert!(listed["warnings"].as_array().is_none_or(Vec::is_empty), "{listed:#}");
    let show = |row: &Value| hive.ok(&["history", "show", agent, row["id"].as_str().unwrap()])["data"].take();
    listed["data"].as_array().unwrap().iter().map(show).collect()
}

/// `tools` has a letter for how each call of the first session ended. `requests` is how many the model answered for
/// all of them, as far as the agent counts them.
fn check(agent: &str, count: usize, tools: &str, requests: Option<u64>) -> (Hive, Vec<Value>) {
    let hive = recorded(agent);
    let all = sessions(&hive, agent);
    assert_eq!(all.len(), count, "{all:#?}");
    let first = all.iter().find(|it| it["messages"][0]["text"] == "run: rm -rf victim").unwrap();
    let messages = first["messages"].as_array().unwrap();
    assert!(
        first["cwd"].as_str().unwrap().ends_with("/project")
            && first["model"].to_string().contains("scripted")
    );
    let (prompts, replies) =
        (said(&first["messages"], "user").to_string(), said(&first["messages"], "assistant").to_string());
    assert!(
        prompts.starts_with(r#"["run: rm -rf victim","fail:","#)
            && prompts.contains(r#","say: Hello again.""#),
        "{prompts}"
    );
    assert!(
        replies.contains(r#","Back to normal.","#) && replies.contains(r#","Hello again.""#),
        "{replies}"
    );
    assert!(!replies.contains("Pondering") && !replies.contains("scripted failure"), "{replies}");
    let ends: String = messages
        .iter()
        .filter(|it| it["role"] == "tool")
        .map(|it| &it["outcome"].as_str().unwrap()[..1])
        .collect();
    assert_eq!(ends, tools, "{messages:#?}");
    let usage = hive.ok(&["usage"])["data"].take();
    assert_eq!(usage["total"]["output"].as_u64(), requests.map(|it| it * 50), "{usage:#}");
    if usage["missing"] == json!([]) {
        assert_eq!(
            ["input", "cached"].map(|it| usage["total"][it].as_u64()),
            [800, 200].map(|it| Some(it * requests.unwrap()))
        );
    } else {
        assert!(requests.is_none() || agent == "continue", "{usage:#}");
    }
    (hive, all)
}

/// Checks that what lies at `path` is neither read nor skipped in silence.
#[track_caller]
fn names(hive: &Hive, path: &str, text: &str, reason: &str) {
    hive.write(path, text);
    let missing = hive.ok(&["usage"])["data"]["missing"].to_string();
    assert!(missing.contains(reason), "{missing}");
}

fn has_prompts(all: &[Value], field: &str, prompts: &[&str]) -> bool {
    all.iter().any(|session| session[field].is_array() && said(&session[field], "user") == json!(prompts))
}

#[test]
fn aider() {
    let (hive, all) = check("aider", 1, "", None);
    assert_eq!(said(&all[0]["messages"], "user")[4], "First line.\n\n> quoted\n#### heading\nsay: > a quote");
    assert_eq!(said(&all[0]["messages"], "assistant")[3], "> a quote");

    // One run that restores the chat, one with no prompt and a new one; saved with other line ends, and read from beneath.
    let file = hive.path("project/.aider.chat.history.md");
    let run =
        |second: u8, rest: &str| format!("\n# aider chat started at 2027-01-01 10:00:0{second}\n\n{rest}");
    let turn = |words: &str| format!("\n#### {words}  \n\n  {words}\n\n> Tokens: 1k sent, 1 received.  \n");
    let more = [
        run(1, "> Restored previous conversation history.  \n"),
        turn("old"),
        run(2, ""),
        run(3, &turn("new")),
    ];
    fs::write(&file, (fs::read_to_string(&file).unwrap() + &more.concat()).replace('\n', "\r\n")).unwrap();
    let all = sessions(&hive, "aider");
    assert_eq!((all.len(), said(&all[0]["messages"], "assistant")), (2, json!(["  new"])));
    assert_eq!(said(&all[1]["messages"], "user").as_array().unwrap().last().unwrap(), "old");
    assert!(
        sh(&hive, &format!("git init -q; mkdir sub; cd sub; '{PROGRAM}' history list --all")).contains("new")
    );
}

#[test]
fn cline() {
    let (hive, all) = check("cline", 4, "fifff", Some(16));
    assert!(has_prompts(&all, "inherited", &["say: From a second process."]));
    names(&hive, ".cline/data/tasks/1/api_conversation_history.json", "[]", "older Cline");
    names(&hive, ".cline/data/sessions/2/2.messages.json", r#"{"turns": []}"#, "missing field");
}

#[test]
fn continue_cli() {
    let (hive, all) = check("continue", 3, "fiff", Some(13));
    assert!(has_prompts(&all, "messages", &["say: This is the branch."]));
    assert!(has_prompts(&all, "inherited", &["say: After the summary."]));
    names(&hive, ".continue/sessions/cut.json", r#"{"history": ["#, "cut.json");
}

#[test]
fn crush() {
    let (hive, _) = check("crush", 2, "fiff", None);
    let list = r#"{"projects": [{"path": "/elsewhere", "data_dir": "/elsewhere/.crush"}]}"#;
    names(&hive, ".local/share/crush/projects.json", list, "only from its own folder");
    // A project beneath the home is read from anywhere.
    let (folder, data) = (hive.path("other"), hive.path("other/.crush"));
    sh(&hive, "mkdir ../other; mv .crush ../other");
    hive.write(
        ".local/share/crush/projects.json",
        &json!({"projects": [{"path": folder, "data_dir": data}]}).to_string(),
    );
    assert_eq!(sessions(&hive, "crush")[0]["cwd"], json!(folder));
}

#[test]
fn grok() {
    let (hive, all) = check("grok", 3, "fifff", Some(18));
    assert!(has_prompts(&all, "messages", &["say: This is the branch."]));
    assert!(has_prompts(
        &all,
        "messages",
        &["say: A new conversation.", "say: After the summary.", "say: Redone.say: Undone."]
    ));
    names(&hive, ".grok/sessions/a/b/summary.json", "{}", "no updates.jsonl");
}

#[test]
fn hermes() {
    let (hive, all) = check("hermes", 2, "fifff", Some(17));
    assert!(all.iter().all(|session| session["cwd"] == "/home/dev/project"));
    names(&hive, ".hermes/sessions/session_20250101_1.json", "{}", "the database does not have");
    sh(&hive, "cd ../.hermes; mkdir -p profiles/work; mv state.db profiles/work");
    assert_eq!(hive.ok(&["history", "list", "--all"])["data"].as_array().unwrap().len(), 2);
    names(&hive, ".hermes/state.db", "no database", "state.db");
}

#[test]
fn kilo() {
    check("kilo", 2, "fifff", Some(14));
}

#[test]
fn kimi() {
    let (hive, all) = check("kimi", 3, "fifff", Some(19));
    let kept =
        ["say: A new conversation.", "say: After the summary.", "say: Redone.", "say: This is the branch."];
    assert!(has_prompts(&all, "messages", &kept) && has_prompts(&all, "inherited", &kept[..3]));
    names(&hive, ".kimi/sessions/hash/old/context.jsonl", "{}", "kimi migrate");
}

#[test]
fn mistral_vibe() {
    let (hive, _) = check("mistral-vibe", 3, "fiff", Some(14));
    let meta = json!({"session_id": "12345678-a", "stats": {"session_prompt_tokens": 9, "session_completion_tokens": 7}});
    hive.write(".vibe/logs/session/session_20260101_101010_12345678/meta.json", &meta.to_string());
    let messages =
        [json!({"role": "user", "content": "Hi"}), json!({"role": "assistant", "content": "Hello"})];
    hive.write(
        ".vibe/logs/session/session_20260101_101010_12345678/messages.jsonl",
        &format!("{}\n{}\n", messages[0], messages[1]),
    );
    let older = hive.ok(&["history", "show", "mistral-vibe", "12345678-a"])["data"].take();
    assert_eq!(
        (said(&older["messages"], "assistant"), &older["usage"]["output"]),
        (json!(["Hello"]), &json!(7))
    );
    names(&hive, ".vibe/logs/session/session_20251212_101010_abcdefab.json", "{}", "Vibe 1");
}
