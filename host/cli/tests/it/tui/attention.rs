use serde_json::json;

use super::{command, open, open_at_shell};
use crate::support::{Hive, UserTerminal};

#[test]
fn one_key_leads_to_the_blocked_agent_and_then_to_the_finished_one() {
    let hive = Hive::new();
    hive.agent("writer");
    hive.agent("runner");
    let mut terminal = open_at_shell_beside(&hive);
    hive.send("writer", "say: all written");
    hive.send("runner", "run: touch a.txt");
    terminal.see("✓ writer");
    let text = terminal.see("▲ runner");
    let sidebar: String = text.lines().flat_map(|line| line.split('│').next()).collect();
    assert!(sidebar.find("runner").unwrap() < sidebar.find("writer").unwrap(), "{text}");

    command(&mut terminal, " ");
    terminal.see("1. Yes");
    terminal.press("1");
    terminal.see("○ runner");
    assert!(hive.path("project/a.txt").exists());
    command(&mut terminal, " ");
    terminal.see("all written");
    terminal.see("○ writer");
}

#[test]
fn a_turn_that_ends_in_an_unfocused_terminal_stays_unseen() {
    let hive = Hive::new();
    hive.agent("rev");
    let mut terminal = open(&hive);
    hive.send("rev", "run: true");
    terminal.see("1. Yes");
    // Once the new size shows, the report before it has been dealt with.
    terminal.press("\x1b[O");
    terminal.resize(100, 24);
    terminal.until(|screen| screen.cell(0, 25).is_some_and(|cell| cell.contents() == "│"));
    hive.keys("rev", "1");
    terminal.see("✓ rev");
    terminal.press("\x1b[I");
    terminal.see("○ rev");
}

#[test]
fn a_name_cannot_carry_a_sequence_to_the_terminal() {
    let hive = Hive::empty();
    let terminal = open_at_shell(&hive);
    let folder = hive.path("evil\x1b]52;c;AAAA\x07");
    std::fs::create_dir(&folder).unwrap();
    hive.ok(&["ctl", "run", "--cwd", folder.to_str().unwrap()]);
    terminal.see("evil");
    assert!(!terminal.raw().contains("\x1b]52"));
}

#[test]
fn a_standing_answer_is_listed_and_withdrawn() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "run: touch a.txt");
    hive.ok(&["ctl", "approve", hive.request()["id"].as_str().unwrap(), "always"]);
    hive.wait("rev", "idle");
    let mut terminal = open(&hive);
    command(&mut terminal, "A");
    terminal.see("Allow the command touch a.txt");
    terminal.press("\ry");
    terminal.see("No answer stands");
    assert_eq!(hive.call("approval.standing", json!({}))["answers"], json!([]));
}

#[test]
fn a_usage_limit_is_red_and_sought_although_seen_until_its_queue_is_resumed() {
    let hive = Hive::new();
    hive.agent("rev");
    let mut terminal = open_at_shell_beside(&hive);
    hive.limit_usage();
    hive.send("rev", "say: one");
    terminal.see("rev failed");
    terminal.see("✗ rev");
    terminal.see("  goes on at ");
    terminal.until(|screen| {
        let cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        let marks = Vec::from_iter(cells.filter(|cell| matches!(cell.contents(), "✗" | "✓")));
        marks.iter().all(|cell| cell.contents() == "✗" && cell.fgcolor() == vt100::Color::Idx(1))
    });

    hive.call("pane.seen", json!({"pane": "rev"}));
    hive.tile("rev", |tile| tile["status"] == "idle");
    command(&mut terminal, " ");
    terminal.see("say: one");
    std::fs::remove_file(hive.path(".acme/limit")).unwrap();
    command(&mut terminal, "C");
    terminal.see("○ rev");
    terminal.until(|screen| {
        screen.contents().lines().any(|line| line.contains("○ rev  ") && line.contains("% "))
    });
}

#[test]
fn one_key_hands_the_work_and_its_queue_to_a_profile() {
    let hive = Hive::new();
    hive.ok(&["agents", "profile", "add", "spare", "--agent", "acme"]);
    hive.agent("rev");
    hive.limit_usage();
    hive.run(&["ctl", "send", "rev", "say: one", "--wait"]);
    hive.send("rev", "say: carried on");
    std::fs::remove_file(hive.path(".acme/limit")).unwrap();
    let mut terminal = open(&hive);
    terminal.see("✗ rev");
    command(&mut terminal, "T");
    terminal.see("as spare");
    terminal.press("\r");
    terminal.see("● carried on");
    assert_eq!(hive.tiles().len(), 2);
}

fn open_at_shell_beside(hive: &Hive) -> UserTerminal {
    hive.shell("sh");
    hive.call("pane.focus", json!({"pane": "sh"}));
    open(hive)
}
