//! Driving an agent as a chat does.

use serde_json::json;

use super::Lab;
use crate::conversation::{items, page_that, prompt, replied, send, texts};
use crate::support::eventually;

pub fn a_chat_reads_sends_stops_and_continues(lab: &Lab) {
    lab.spawn("rev", &[]);
    prompt(lab, "rev", "say: hello");
    assert_eq!(texts(&replied(lab, "rev", "hello"), "user"), ["say: hello"]);

    let heard = |count: usize| {
        eventually(|| {
            let requests = std::fs::read_to_string(lab.path("requests")).unwrap();
            let hangs = lab.heard().iter().filter(|it| it.ends_with("pondering")).count();
            let prompts = hangs + usize::from(requests.contains("Continue."));
            if prompts >= count { Ok(()) } else { Err(format!("{:?}", lab.heard())) }
        });
    };
    prompt(lab, "rev", "hang: pondering");
    heard(1);
    lab.wait("rev", "working");
    send(lab, "rev", json!({"type": "stop"}));
    page_that(lab, "rev", |page| page["turn"]["outcome"] == "interrupted");
    send(lab, "rev", json!({"type": "continue"}));
    heard(2);
    // The model hangs again if it hears the stopped prompt again.
    send(lab, "rev", json!({"type": "stop"}));
    lab.wait("rev", "idle");

    prompt(lab, "rev", "write: notes.txt");
    lab.wait("rev", "blocked");
    lab.keys("rev", "Enter");
    let page = replied(lab, "rev", "The tool finished.");
    let diff = &items(&page).iter().rfind(|item| item["kind"] == "tool").unwrap()["tool"]["diffs"][0];
    assert!(diff["path"].as_str().unwrap().ends_with("notes.txt"), "{page:#}");
    assert_eq!(diff["new"], std::fs::read_to_string(lab.path("project/notes.txt")).unwrap());
}

pub fn a_chat_uses_a_skill_a_picture_a_model_and_the_rewind_screen(lab: &Lab) {
    const PICTURE: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    let requested = |text: &str| {
        let requests = || std::fs::read_to_string(lab.path("requests")).unwrap_or_default();
        eventually(|| if requests().contains(text) { Ok(()) } else { Err(format!("no request has {text}")) });
        lab.wait("rev", "idle");
    };
    for folder in [".agents", ".claude"] {
        lab.write(
            &format!("{folder}/skills/tidy/SKILL.md"),
            "---\nname: tidy\ndescription: Tidies\n---\nSWEEP\n",
        );
    }
    let picture = lab.path(if lab.cli.id == "copilot" { "project/dot.png" } else { "project/red dot.png" });
    std::fs::write(&picture, base64::Engine::decode(&base64::prelude::BASE64_STANDARD, PICTURE).unwrap())
        .unwrap();
    lab.spawn("rev", &["--prompt", "say: hello"]);
    let first = replied(lab, "rev", "hello")["items"].clone();
    let first = first.as_array().unwrap().iter().find(|item| item["kind"] == "user").unwrap();
    let options = lab.call("conversation.options", json!({"pane": "rev"}));
    assert!(options["commands"].as_array().unwrap().iter().any(|it| it["name"] == "tidy"), "{options}");

    if lab.cli.id == "copilot" {
        let command = json!({"type": "prompt", "text": "", "images": [lab.write("project/a b.png", "")]});
        let refusal = lab.try_call("conversation.send", json!({"pane": "rev", "command": command}));
        assert!(refusal.unwrap_err().message.contains("holds a space"));
    }
    send(lab, "rev", json!({"type": "prompt", "text": "say: seen", "images": [picture]}));
    replied(lab, "rev", "seen");
    // The others are set up with a model that takes no pictures, open them with a tool, or skip them.
    let takes_pictures = ["claude", "codex", "copilot"].contains(&lab.cli.id);
    requested(if takes_pictures { "iVBORw0KGgo" } else { "dot.png" });

    // Gemini CLI leaves the loading of a skill to a tool call, which it asks about.
    if lab.cli.id != "gemini" {
        prompt(lab, "rev", "/tidy");
        requested("SWEEP");
    }
    if let Some(model) = options["models"].as_array().unwrap().last().and_then(|model| model["id"].as_str()) {
        if send(lab, "rev", json!({"type": "model", "model": model}))["show_terminal"] == true {
            lab.keys("rev", "Enter");
        }
        prompt(lab, "rev", "say: switched");
        let page = replied(lab, "rev", "switched");
        assert!(page["model"].as_str().unwrap().contains(model.rsplit('/').next().unwrap()), "{page:#}");
    }

    lab.wait("rev", "idle");
    let edit = json!({"type": "edit", "item": first["id"], "text": "say: edited"});
    assert_eq!(send(lab, "rev", edit)["show_terminal"], true);
    let titles = ["Rewind", "rewind", "Timeline", "Session Tree"];
    eventually(|| {
        Some(lab.screen("rev"))
            .filter(|it| titles.iter().any(|title| it.contains(title)))
            .ok_or(lab.screen("rev"))
    });
}
