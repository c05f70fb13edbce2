//! Review, undo and landing, the views of what is under way, and worktrees in the sidebar.

use serde_json::json;

use super::{await_bytes, command, open, open_at_shell};
use crate::support::{Hive, eventually, sh};
use crate::work::{repository, turn, worker};

#[test]
fn work_is_reviewed_undone_brought_back_and_landed() {
    let hive = repository();
    let folder = worker(&hive, "rev");
    turn(&hive, "rev", "rm a.txt; git commit -qam gone; echo 'fn main() {}' > 0.rs");
    let mut terminal = open(&hive);
    terminal.see("+1 -1 in 2 files");
    command(&mut terminal, "e");
    assert!(terminal.see("+ fn main() {}").contains("D a.txt"));
    let colours = |screen: &vt100::Screen| {
        let row = screen.rows(0, 80).position(|row| row.contains("+ fn main"))? as u16;
        Some([8, 11].map(|column| screen.cell(row, column + 1).unwrap().fgcolor()))
    };
    terminal.until(|screen| colours(screen).is_some_and(|[keyword, name]| keyword != name));
    terminal.press("csay: noted\r");
    terminal.see("┃ say: noted");
    terminal.press("s\r");
    terminal.see("(sent) say: noted");
    assert_eq!(hive.read("rev"), "noted");

    terminal.press("Uju");
    terminal.see("undone");
    assert_eq!(sh(&hive, &format!("ls '{folder}'")), "a.txt");
    terminal.press("R");
    terminal.until(|screen| !screen.contents().contains("undone"));
    terminal.press("qLfalse\r");
    terminal.see("send it to the agent");
    terminal.press("\x03L\r");
    terminal.see("rev is on main");
    terminal.press("x");
    eventually(|| {
        Some(sh(&hive, "ls; git worktree list | wc -l")).filter(|it| it == "0.rs\n1").ok_or("it stays".into())
    });
}

#[test]
fn the_queue_requests_tasks_and_schedules_are_shown_and_worked() {
    let hive = Hive::new();
    hive.agent("rev");
    hive.send("rev", "hang:");
    hive.send("rev", "say: later");
    let mut terminal = open(&hive);
    command(&mut terminal, "Q");
    terminal.see("say: later");
    terminal.press("e on\r");
    terminal.see("say: later on");
    terminal.press("xy");
    terminal.see("No prompt waits");

    hive.agent("asker");
    hive.send("asker", "run: touch allowed");
    terminal.press("q");
    command(&mut terminal, "y");
    terminal.see("touch allowed");
    terminal.press("\ry");
    terminal.see("asker asks");
    assert_eq!(hive.wait("asker", "blocked"), "blocked", "a key that was typed ahead answers nothing");
    eventually(|| {
        terminal.press("y");
        hive.path("project/allowed").exists().then_some(()).ok_or("it is not allowed".into())
    });

    hive.ok(&["task", "add", "Parse dates", "--gate", "echo not yet; false"]);
    terminal.see("No agent asks anything");
    terminal.press("q");
    command(&mut terminal, "B");
    terminal.see("Parse dates");
    terminal.press("d");
    assert!(terminal.see("Output: the gate failed").contains("review"));

    let create = "automation create nightly --agent acme --every 9d --access read_only --prompt fail:";
    hive.ok(&create.split(' ').collect::<Vec<_>>());
    terminal.press("q");
    command(&mut terminal, "S");
    terminal.see("nightly");
    terminal.press("R ");
    terminal.until(|screen| screen.rows(0, 80).any(|row| row.contains("failed") && row.contains(" off ")));
    assert!(hive.text(&["automation", "list"]).contains("failed"));
}

#[test]
fn worktrees_are_grouped_and_their_panes_stand_side_by_side() {
    let hive = repository();
    worker(&hive, "one");
    hive.call("workspace.open", json!({"path": hive.path("bin")}));
    worker(&hive, "two");
    hive.call("pane.focus", json!({"pane": "one"}));
    let mut terminal = open(&hive);
    let screen = terminal.see("⎇ two");
    let sidebar: Vec<_> = screen.lines().filter_map(|row| row.split('│').next()).map(str::trim).collect();
    let headings: Vec<_> =
        sidebar.into_iter().filter(|it| ["project", "bin"].contains(it) || it.starts_with('⎇')).collect();
    assert_eq!(headings, ["project", "⎇ one", "⎇ two", "bin"]);
    command(&mut terminal, "mtwo\r");
    terminal.until(|screen| screen.rows(25, 55).any(|row| row.contains("○ one") && row.contains("○ two")));
}

#[test]
fn links_are_passed_on_and_a_double_click_copies_a_word() {
    let hive = Hive::empty();
    hive.script(
        "show",
        r"printf '\033[H\033[2Jsee src/cart.rs. \033]8;;https://example.test/a\007here\033]8;;\007\n'",
    );
    hive.shell("early");
    hive.keys("early", "show,enter");
    hive.see("early", "here");
    let mut terminal = open(&hive);
    await_bytes(&terminal, "\x1b]8;;https://example.test/a\x1b\\here");
    terminal.press(&"\x1b[<0;33;2M\x1b[<0;33;2m".repeat(2));
    await_bytes(&terminal, "\x1b]52;c;c3JjL2NhcnQucnM=\x07");
}

#[test]
fn a_paste_of_several_lines_reaches_a_new_agent_as_it_is() {
    let hive = Hive::new();
    let mut terminal = open_at_shell(&hive);
    command(&mut terminal, "aacme\r\x1b[200~first\r\tsay: second\x1b[201~\r");
    terminal.see("● second");
    assert_eq!(hive.prompts(), ["first\n\tsay: second"]);
}
