//! The screens about agents, driven through a terminal.

use serde_json::Value;

use super::Shop;
use crate::support::{Hive, UserTerminal, eventually};

const PREFIX: &str = "\x1d";
const DOWN: &str = "\x1b[B";

fn settings(hive: &Hive) -> UserTerminal {
    let terminal = UserTerminal::run(hive, &["settings"]);
    terminal.see("Not found");
    terminal
}

/// Clicks where `text` first shows.
#[track_caller]
fn click(terminal: &mut UserTerminal, text: &str) {
    let place = std::cell::Cell::new(None);
    terminal.until(|screen| {
        let mut rows = screen.rows(0, 80).enumerate();
        place.set(rows.find_map(|(y, row)| Some((row[..row.find(text)?].chars().count() + 1, y + 1))));
        place.get().is_some()
    });
    let (x, y) = place.get().unwrap();
    terminal.press(&format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"));
}

#[track_caller]
fn until_gone(terminal: &UserTerminal, text: &str) {
    terminal.until(|screen| !screen.contents().contains(text));
}

#[test]
fn an_agent_is_given_an_option_made_the_default_and_switched_off() {
    let hive = Hive::new();
    let mut terminal = settings(&hive);
    terminal.see("Model: the agent decides");
    terminal.press("d");
    terminal.see("The default agent.");
    assert_eq!(hive.ok(&["agents", "default"])["data"]["stored"], true);

    terminal.press("\r\rhuge\r");
    until_gone(&terminal, "choose or type");
    click(&mut terminal, "Esc back");
    terminal.see("Model: huge");
    assert_eq!(hive.ok(&["agents", "show", "acme"])["data"]["options"][0]["stored"], "huge");

    click(&mut terminal, "switch off");
    terminal.see("Switched off 1");
    assert_ne!(hive.run(&["ctl", "spawn", "--agent", "acme"]).code, 0);
    terminal.press(" ");
    terminal.see("On this machine");
    terminal.press("a");
    eventually(|| match hive.call("registry.list", serde_json::json!({}))["auto_add"] {
        Value::Bool(false) => Ok(()),
        _ => Err("auto-add is on".to_owned()),
    });
}

#[test]
fn a_manifest_that_breaks_shows_with_its_reason_without_colour() {
    let mut hive = Hive::empty();
    hive.set("NO_COLOR", "1");
    let mut terminal = settings(&hive);
    hive.write(
        "hive/config/agents/crow/agent.yaml",
        "manifestVersion: 1\nid: crow\nlabel: Crow\nbin: /bin/crow\n",
    );
    terminal.see("Failed to load 1");
    click(&mut terminal, "✗ crow");
    terminal.see("crow failed to load");
    terminal.press("\r");
    terminal.see("c copy");
    terminal.see("bin: /bin/crow");
    terminal.until(|screen| {
        let mut cells = (0..24).flat_map(|y| (0..80).filter_map(move |x| screen.cell(y, x)));
        cells.all(|cell| cell.fgcolor() == vt100::Color::Default)
    });
}

#[test]
fn agents_are_installed_from_a_signed_catalog_and_by_consent() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.release("finch", "");
    shop.add("out");
    shop.fails("agents install finch", "consent_needed");
    let mut terminal = settings(&shop);
    terminal.see("finch waits for your consent");
    terminal.press("\r");
    terminal.see("y install");
    terminal.see(&shop.key);
    assert_eq!(shop.version("finch"), None);
    terminal.press("y");
    until_gone(&terminal, "Install finch?");
    until_gone(&terminal, "Waiting for consent");
    assert_eq!(shop.version("finch").as_deref(), Some("0.1.0"));

    terminal.press("c");
    terminal.see("wren · shop");
    terminal.press("wren\r");
    terminal.see("y install");
    terminal.press("y");
    terminal.see("✓ installed · wren");
    assert_eq!(shop.version("wren").as_deref(), Some("0.1.0"));
}

#[test]
fn an_agent_is_started_explained_counted_and_resumed() {
    let hive = Hive::new();
    hive.shell("shell");
    let mut terminal = UserTerminal::run(&hive, &[]);
    terminal.see("ready>");
    terminal.press(&format!("{PREFIX}a"));
    terminal.see("default · acme");
    terminal.press(&format!("\rsay: good morning{DOWN}{DOWN}{DOWN}one\r"));
    terminal.see("acme · ready");
    assert_eq!(hive.read("one"), "good morning");
    let session = hive.explain("one")["session"].take();

    terminal.press(&format!("{PREFIX}w"));
    terminal.see("Recent changes");
    terminal.press("q");
    until_gone(&terminal, "Recent changes");
    terminal.press(&format!("{PREFIX}u"));
    terminal.see("all agents");
    terminal.press("q");
    until_gone(&terminal, "all agents");

    hive.ok(&["ctl", "close", "one"]);
    terminal.press(&format!("{PREFIX}h"));
    terminal.see("Enter resume");
    terminal.see("● good morning");
    terminal.press("\r");
    until_gone(&terminal, "History of");
    terminal.see("acme · ready");
    let pane = hive.tiles().last().unwrap()["tileId"].as_str().unwrap().to_owned();
    hive.explained(&pane, |it| it["session"] == session);
}
