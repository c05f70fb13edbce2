//! Views, modules and notifications in the real interface.

use serde_json::json;

use crate::modules::{ended, with_module};
use crate::support::{Hive, UserTerminal, eventually};

const PREFIX: &str = "\x1d";

#[test]
fn a_note_on_a_changed_line_reaches_the_agent() {
    let hive = Hive::new();
    assert!(hive.program("git").args(["init", "-q"]).status().unwrap().success());
    hive.write("project/cart.txt", "apples\npears\n");
    hive.agent("rev");
    let mut terminal = UserTerminal::run(&hive, &[]);
    terminal.see("rev");
    terminal.press(&format!("{PREFIX}D"));
    terminal.see("+ pears");
    terminal.press("jjcsay: more pears\r");
    terminal.see("┃ say: more pears");
    terminal.press("s\r");
    terminal.see("(sent)");
    assert_eq!(hive.read("rev"), "more pears");
    assert!(hive.prompts()[0].contains("cart.txt"));

    hive.call("files.open", json!({"path": "cart.txt"}));
    assert!(!terminal.see("2 pears").contains("Changes"));
}

#[test]
fn a_module_is_drawn_and_its_action_is_in_the_palette() {
    let hive = with_module();
    let mut terminal = UserTerminal::run(&hive, &[]);
    terminal.see("✓ passing");
    terminal.see("✓ build 7");
    hive.call("ui.toast", json!({"text": "All green"}));
    terminal.see("All green");
    terminal.press(&format!("{PREFIX}:build 7\r"));
    assert!(ended(&hive, "action:tell")["out"].as_str().unwrap().starts_with("20 7 "));
    terminal.see("tell failed");
    hive.call("ui.notification.push", json!({"text": "For a moment", "ttl_ms": 60000}));
    terminal.see("For a moment");
    hive.call("ui.notification.clear", json!({}));
    hive.call("module.disable", json!({"id": "you.ci"}));
    terminal.until(|screen| ["passing", "For a moment"].iter().all(|text| !screen.contents().contains(text)));
}

#[test]
fn an_agent_out_of_view_notifies_the_terminal_once() {
    let hive = Hive::new();
    hive.shell("sh");
    hive.agent("rev");
    hive.call("pane.focus", json!({"pane": "sh"}));
    hive.call("config.patch", json!({"patch": {"notify": "osc777", "theme": "nord"}}));
    let terminal = UserTerminal::run(&hive, &[]);
    terminal.see("ready>");
    let sent = |bytes: &str| {
        eventually(|| Some(terminal.raw()).filter(|raw| raw.contains(bytes)).ok_or(bytes.into()))
    };
    sent("38;2;136;192;208");
    hive.send("rev", "run: true");
    sent("\x1b]777;notify;rev needs you;");
    hive.keys("rev", "Enter");
    let raw = sent("\x1b]777;notify;rev finished;");
    let titles: Vec<_> = raw.split("]777;notify;").skip(1).filter_map(|it| it.split(';').next()).collect();
    assert_eq!(titles, ["rev needs you", "rev finished"]);
}
