use hive_protocol::Code;
use serde_json::{Value, json};

use super::{page_that, prompt, replied, send, texts};
use crate::support::{Hive, eventually};

#[track_caller]
fn refusal(hive: &Hive, pane: &str, command: Value) -> Code {
    hive.try_call("conversation.send", json!({"pane": pane, "command": command})).unwrap_err().code
}

/// The stand-in, with another `chat` block.
fn with_chat(block: &str) -> Hive {
    let (hive, plugin) = (Hive::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugins/acme"));
    let manifest = std::fs::read_to_string(format!("{plugin}/agent.yaml")).unwrap();
    hive.write("acme/agent.yaml", &manifest.replace("\nchat:\n", &format!("\nchat: {block}\nunused:\n")));
    std::fs::copy(format!("{plugin}/provider.wasm"), hive.path("acme/provider.wasm")).unwrap();
    hive.ok(&["agents", "install", "--trust", hive.path("acme").to_str().unwrap()]);
    hive.agent("rev");
    hive
}

#[test]
fn a_turn_is_stopped_and_continued() {
    let hive = Hive::new();
    hive.agent("rev");
    send(&hive, "rev", json!({"type": "stop"}));
    assert_eq!(refusal(&hive, "rev", json!({"type": "continue"})), Code::Conflict);
    assert_eq!(prompt(&hive, "rev", "hang:")["delivery"], "started");
    send(&hive, "rev", json!({"type": "stop"}));
    page_that(&hive, "rev", |page| page["turn"]["outcome"] == "interrupted");
    send(&hive, "rev", json!({"type": "continue"}));
    let page = page_that(&hive, "rev", |page| page["turn"]["outcome"] == "finished");
    assert_eq!(texts(&page, "user"), ["hang:", "Continue."]);

    prompt(&hive, "rev", "hang: again");
    assert_eq!(prompt(&hive, "rev", "say: queued")["delivery"], "queued");
    send(&hive, "rev", json!({"type": "stop"}));
    assert_eq!(hive.explain("rev")["held"], true);
    send(&hive, "rev", json!({"type": "continue"}));
    replied(&hive, "rev", "queued");
}

#[test]
fn nothing_is_typed_into_a_shell_or_over_a_persons_text() {
    let hive = Hive::new();
    hive.shell("sh");
    let command = json!({"type": "prompt", "text": "touch ran"});
    assert_eq!(refusal(&hive, "sh", command.clone()), Code::AgentNotRunning);
    hive.agent("rev");
    prompt(&hive, "rev", "say: mine");
    replied(&hive, "rev", "mine");
    hive.keys("rev", "mine too");
    hive.see("rev", "mine too");
    assert_eq!(refusal(&hive, "rev", command), Code::AgentNotReady);
    assert!(hive.screen("rev").contains("mine too") && !hive.screen("sh").contains("touch"));
    assert_eq!(refusal(&hive, "rev", json!({"type": "model", "model": "m"})), Code::UnsupportedCapability);
    assert_eq!(
        refusal(&hive, "rev", json!({"type": "edit", "item": "x", "text": "y"})),
        Code::UnsupportedCapability
    );
}

#[test]
fn drafts_and_history_outlive_the_daemon() {
    let hive = Hive::new();
    hive.agent("rev");
    let draft = |text: &str, images: Value| {
        hive.try_call("conversation.set_draft", json!({"pane": "rev", "text": text, "images": images}))
    };
    let stored = || {
        let draft = hive.call("conversation.draft", json!({"pane": "rev"}));
        json!([draft["text"], draft["images"], draft["history"]])
    };
    draft("say: one", json!([])).unwrap();
    prompt(&hive, "rev", "say: one");
    assert_eq!(stored(), json!(["", [], ["say: one"]]));
    draft("half a\nthought", json!(["/a.png"])).unwrap();
    assert_eq!(draft(&"x".repeat(300_000), json!([])).unwrap_err().code, Code::InputTooLarge);
    assert_eq!(draft("x", json!(["a.png"])).unwrap_err().code, Code::InvalidRequest);
    hive.kill_daemon();
    assert_eq!(stored(), json!(["half a\nthought", ["/a.png"], ["say: one"]]));
}

#[test]
fn files_are_ranked_and_ignored_ones_left_out() {
    let hive = Hive::empty();
    for path in ["src/domain.rs", "src/main.rs", "target/main.rs", ".git/main", "README"] {
        hive.write(&format!("project/{path}"), "");
    }
    hive.write("project/.gitignore", "target\n");
    hive.shell("sh");
    let find =
        |query: &str| hive.call("conversation.files", json!({"pane": "sh", "query": query}))["files"].clone();
    assert_eq!(find("MAIN"), json!(["src/main.rs", "src/domain.rs"]));
    assert_eq!(find(""), json!(["README", "src/main.rs", "src/domain.rs", ".gitignore"]));
}

#[test]
fn commands_skills_models_and_pictures_follow_the_manifest() {
    let hive = with_chat(
        r#"{commands: {clear: Anew}, screens: {pick: Choose}, home: [$UNSET, ~/.acme], nesting: ":",
  commandFolders: ["{home}/commands"], skillFolders: [.skills], runSkill: "use {name}", pictures: mention,
  models: {big: Big}, switchModel: "switch to {model}", rewindCommand: /back}"#,
    );
    hive.write(".acme/commands/git/ship.md", "\u{feff}---\r\ndescription: Ship it\r\n---\r\n");
    hive.write(".acme/commands/notes.txt", "no command");
    hive.write("project/.skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\n");
    let options = hive.call("conversation.options", json!({"pane": "rev"}));
    let row = |it: &Value| json!([it["name"], it["description"], it["kind"], it["opens_screen"]]);
    assert_eq!(
        options["commands"].as_array().unwrap().iter().map(row).collect::<Value>(),
        json!([
            ["clear", "Anew", "command", false],
            ["git:ship", "Ship it", "command", false],
            ["pick", "Choose", "command", true],
            ["tidy", "Tidies", "skill", false]
        ])
    );
    assert_eq!(
        (&options["models"], &options["can_edit"]),
        (&json!([{"id": "big", "name": "Big"}]), &json!(true))
    );

    let heard = |count: usize| {
        eventually(|| Some(hive.prompts()).filter(|it| it.len() == count).ok_or_else(|| hive.screen("rev")));
        hive.wait("rev", "idle");
    };
    let picture = hive.write("a.png", "");
    let missing = json!({"type": "prompt", "text": "see", "images": [hive.path("b.png")]});
    assert_eq!(refusal(&hive, "rev", missing), Code::NotFound);
    assert_eq!(refusal(&hive, "rev", json!({"type": "model", "model": "a\nb"})), Code::InvalidRequest);
    send(&hive, "rev", json!({"type": "prompt", "text": "/tidy this", "images": [picture]}));
    send(&hive, "rev", json!({"type": "model", "model": "big"}));
    heard(2);
    assert_eq!(prompt(&hive, "rev", "/pick")["show_terminal"], true);
    heard(3);
    let first = page_that(&hive, "rev", |page| !texts(page, "user").is_empty())["items"][0]["id"].clone();
    assert_eq!(
        send(&hive, "rev", json!({"type": "edit", "item": first, "text": "better"}))["show_terminal"],
        true
    );
    heard(4);
    assert_eq!(
        hive.prompts(),
        [&format!("use tidy this\n@{} ", picture.display()), "switch to big", "/pick", "/back"]
    );
    assert_eq!(hive.call("conversation.draft", json!({"pane": "rev"}))["text"], "better");
}
