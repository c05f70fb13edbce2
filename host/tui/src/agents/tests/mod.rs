mod launching;
mod reports;
mod settings;

use ratatui::layout::Position;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::key::{Mouse, MouseKind};
use crate::testing::Harness;

const HOSTILE: &str = "a\x1b]0;title\x07\x1b[2J\u{202e}b";

fn agent(id: &str, label: &str, state: &str) -> Value {
    json!({
        "id": id, "label": label, "icon": "", "state": state, "command": id,
        "found": (state != "not_found").then(|| format!("/usr/bin/{id}")),
        "install": {"url": format!("https://example.com/{id}"), "command": format!("npm install -g {id}")},
        "source": "the catalog shop, version 1.2.0", "signer": "RWQf6LRCGA9i53mlYecO4IzT51TGPpvWucNSCh1CBM0QTaLn73Y7GFO3",
        "grants": [format!("runs: {id}"), "may read: sessions/*.jsonl in ~/.acme", "may read: the variable ACME_HOME"],
        "provider": {"healthy": true, "detail": "journal"}, "open_in": "terminal", "warnings": [],
        "options": [
            {"id": "model", "label": "Model", "choices": ["small"], "free_text": true},
            {"id": "mode", "label": "Approval", "choices": ["ask", "plan"], "free_text": false, "value": "plan"},
        ],
        "can": {"spawn": true, "resume": true, "fork": true, "acp": false, "chat": true, "remove": true},
    })
}

fn known() -> Value {
    let reason: String =
        (1..=40).map(|line| format!("problem {line}: `caps` lacks the key `resume`\n")).collect();
    json!({
        "default": "acme", "default_is_chosen": true, "auto_add": true,
        "agents": [
            agent("wren", "Wren", "found"), agent("acme", "Acme", "found"), agent("lark", "Lark Coder", "not_found"),
            agent("kite", "Kite", "off"),
        ],
        "failures": [{"id": "broken", "path": "/config/agents/broken/agent.yaml", "reason": reason}],
        "pending": [{"id": "finch", "catalog": "shop", "what": "its install needs consent"}],
        "profiles": [{"name": "work", "agent": "acme", "options": {"model": "large"}}],
    })
}

fn probed() -> Value {
    let model = json!({"id": "model", "label": "Model", "choices": ["large", "small"], "free_text": true});
    json!({"agent": "acme", "version": "acme 1.2.3", "options": [model]})
}

/// Clicks where `text` first shows.
#[track_caller]
fn click(harness: &mut Harness, text: &str) {
    let screen = harness.text();
    let found = screen.lines().enumerate().find_map(|(y, line)| Some((line[..line.find(text)?].width(), y)));
    let (x, y) = found.unwrap_or_else(|| panic!("no {text:?} in\n{screen}"));
    harness.mouse(Mouse { kind: MouseKind::Press, position: Position::new(x as u16, y as u16), code: 0 });
}

/// It draws at any size, and nothing that it draws acts on a terminal.
fn survives(harness: &mut Harness) {
    for (width, height) in [(1, 1), (5, 3), (12, 6), (40, 10), (200, 60), (80, 24)] {
        let text = harness.text_at(width, height);
        assert!(!text.contains(['\x1b', '\x07', '\u{202e}']), "{text:?}");
    }
}
