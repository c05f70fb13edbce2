use super::{await_bytes, command, open, open_at_shell};
use crate::support::{Hive, UserTerminal, eventually};

const SIZE: &str = "clear; stty size\r";

#[test]
fn splits_zoom_and_borders_set_the_size_and_keys_follow_the_focus_at_once() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    terminal.press(SIZE);
    terminal.see("22 55");
    command(&mut terminal, &format!("v{SIZE}"));
    terminal.see("21 26");
    assert!(!hive.screen("sh").contains("21 26"));
    // The border is dragged from column 54 to 44.
    terminal.press(&format!("\x1b[<0;54;9M\x1b[<32;44;9M\x1b[<0;44;9m{SIZE}"));
    terminal.see("21 36");
    command(&mut terminal, &format!("L{SIZE}"));
    terminal.see("21 34");
    command(&mut terminal, &format!("z{SIZE}"));
    assert!(terminal.see("zoomed").contains("sh"));
    terminal.until(|screen| screen.contents().contains("22 55") && !screen.contents().contains("21 34"));
    command(&mut terminal, ":close the pane\ry");
    terminal.until(|screen| !screen.contents().contains("zoomed"));
    assert_eq!(hive.tiles().len(), 1);
}

#[test]
fn two_clients_show_one_pane_at_the_size_of_the_one_that_typed_last() {
    let hive = Hive::empty();
    let mut small = open_at_shell(&hive);
    let mut large = open(&hive);
    large.resize(120, 30);
    large.until(|screen| screen.cell(28, 30).is_some_and(|cell| cell.contents() == "│"));
    large.press(SIZE);
    small.see("28 89");
    small.press(SIZE);
    large.see("22 55");
}

#[test]
fn typing_gives_the_whole_tab_the_size_of_that_client() {
    let hive = Hive::empty();
    let mut small = open_at_shell(&hive);
    command(&mut small, &format!("v{SIZE}"));
    small.see("21 26");
    let large = open(&hive);
    large.resize(120, 30);
    // The pane without the focus, whose size is what matters here.
    let await_rows = |rows: &str, small: &mut UserTerminal, keys: &str| {
        eventually(|| {
            small.press(keys);
            hive.keys("sh", "stty size,enter");
            let screen = hive.screen("sh");
            let latest = screen.lines().rfind(|line| line.starts_with(|it: char| it.is_ascii_digit()));
            if latest.is_some_and(|line| line.starts_with(rows)) { Ok(()) } else { Err(screen) }
        })
    };
    await_rows("27 ", &mut small, "");
    await_rows("21 ", &mut small, " ");
}

#[test]
fn the_scrollback_is_searched_and_copied_also_from_before_the_client_came() {
    let hive = Hive::empty();
    hive.shell("sh");
    hive.keys("sh", "seq -f row%g. 60000,enter");
    hive.see("sh", "row60000.");
    let mut terminal = open(&hive);
    command(&mut terminal, "/row55555\r");
    terminal.see("match 1 of 1");
    terminal.press("y");
    await_bytes(&terminal, "\x1b]52;c;cm93NTU1NTUu\x07");
    terminal.see("row60000.");
}

#[test]
fn a_drag_copies_and_a_flood_ends_on_its_last_line() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    terminal.press("\x1b[<0;26;2M\x1b[<32;30;2M\x1b[<0;30;2m");
    await_bytes(&terminal, "\x1b]52;c;cmVhZHk=\x07");
    terminal.press("seq -f row%g. 200000\r");
    terminal.until(|screen| screen.contents().contains("row200000.") && screen.contents().contains("ready>"));
}
