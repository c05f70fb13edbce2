//! The terminal interface, as the real binary in a PTY.

mod ahead;
mod attention;
mod fidelity;
mod layout;
mod work;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Hive, UserTerminal, eventually, signal};

const PREFIX: &str = "\x1d";

fn open(hive: &Hive) -> UserTerminal {
    let terminal = UserTerminal::run(hive, &[]);
    terminal.see("Ctrl+]");
    terminal
}

/// With a shell named `sh` in view.
fn open_at_shell(hive: &Hive) -> UserTerminal {
    hive.shell("sh");
    let terminal = open(hive);
    terminal.see("ready>");
    terminal
}

fn command(terminal: &mut UserTerminal, keys: &str) {
    terminal.press(&format!("{PREFIX}{keys}"));
}

fn await_bytes(terminal: &UserTerminal, bytes: &str) {
    eventually(|| if terminal.raw().contains(bytes) { Ok(()) } else { Err(terminal.raw()) });
}

#[test]
fn without_a_terminal_it_prints_help_and_starts_nothing() {
    let hive = Hive::empty();
    assert!(hive.text(&[]).contains("Usage: hive"));
    assert_eq!(hive.ok(&["server", "status"])["running"], false);
}

#[test]
fn the_first_run_says_what_to_install_and_offers_the_demo_and_a_shell() {
    let mut hive = Hive::empty();
    hive.set("PATH", hive.path("bin").display());
    let mut terminal = open(&hive);
    assert!(terminal.see("No coding agent is on your PATH").contains("Watch the demo"));
    terminal.press("cecho $((6 * 7))\r");
    terminal.see("42");
    terminal.press("exit\r");
    terminal.until(|screen| !screen.contents().contains("42"));
}

#[test]
fn the_terminal_is_put_back_after_a_key_and_after_a_signal() {
    let hive = Hive::empty();
    hive.shell("sh");
    for by_signal in [false, true] {
        let mut terminal = open(&hive);
        terminal.until(|screen| screen.alternate_screen() && screen.bracketed_paste());
        if by_signal {
            signal(terminal.pid(), Signal::TERM)
        } else {
            command(&mut terminal, "q")
        }
        assert_eq!(terminal.exit_code(), 0);
        terminal.until(|screen| {
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor() || has_mouse)
        });
        assert!(terminal.is_cooked());
    }
    assert_eq!(hive.tiles().len(), 1);
}

#[test]
fn the_terminal_is_put_back_while_it_is_suspended() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    terminal.suspend();
    terminal.until(|screen| !screen.alternate_screen() && !screen.bracketed_paste());
    assert!(terminal.is_cooked());

    signal(terminal.pid(), Signal::CONT);
    terminal.until(|screen| screen.alternate_screen() && screen.contents().contains("ready>"));
    assert!(!terminal.is_cooked());
    terminal.press("echo $((6 * 7))\r");
    terminal.see("42");

    terminal.suspend();
    signal(terminal.pid(), Signal::TERM);
    signal(terminal.pid(), Signal::CONT);
    assert_eq!(terminal.exit_code(), 0);
    assert!(terminal.is_cooked());
}

#[test]
fn it_outlasts_a_crashed_daemon_and_waits_for_a_stopped_one() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    hive.kill_daemon();
    eventually(|| {
        let status = hive.ok(&["server", "status"]);
        if status["running"] == true { Ok(()) } else { Err(status.to_string()) }
    });
    hive.keys("sh", "echo $((6 * 7)),enter");
    terminal.see("42");

    hive.ok(&["server", "stop"]);
    terminal.see("The daemon is gone");
    terminal.press("\r");
    terminal.until(|screen| !screen.contents().contains("The daemon is gone"));
    terminal.press("echo $((7 * 8))\r");
    terminal.see("56");
}

#[test]
fn enter_starts_a_stopped_daemon_also_from_a_dialog() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    command(&mut terminal, "r");
    terminal.see("Name of the pane");
    hive.ok(&["server", "stop"]);
    terminal.see("The daemon is gone");
    terminal.press("\r");
    let screen = terminal.until(|screen| !screen.contents().contains("The daemon is gone"));
    assert!(screen.contains("Name of the pane"), "{screen}");
    assert_eq!(hive.ok(&["server", "status"])["running"], true);
}

#[test]
fn a_choice_of_the_first_screen_can_be_clicked() {
    let mut hive = Hive::empty();
    hive.set("PATH", hive.path("bin").display());
    let mut terminal = open(&hive);
    let screen = terminal.until(|screen| {
        let text = screen.contents();
        text.contains("No coding agent") && text.contains("Show the keys") && !text.contains("Start an agent")
    });
    let row = screen.lines().position(|line| line.contains("Show the keys")).unwrap() + 1;
    terminal.press(&format!("\x1b[<0;12;{row}M\x1b[<0;12;{row}m"));
    terminal.see("then a key");
}

#[test]
fn keys_are_rebound_while_it_runs_and_a_bad_binding_is_named() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    hive.call("config.patch", json!({"patch": {"keys": {"prefix": "ctrl+b", "zom": "z"}}}));
    terminal.see("keys.zom");
    terminal.press("\x02?");
    terminal.see("Press Ctrl+B, then a key");
}

#[test]
fn no_color_leaves_only_shapes() {
    let mut hive = Hive::new();
    hive.set("NO_COLOR", 1);
    hive.shell("sh");
    hive.agent("rev");
    hive.call("pane.focus", json!({"pane": "sh"}));
    let terminal = open(&hive);
    terminal.see("○ rev");
    terminal.until(|screen| {
        let mut cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        cells.all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2])
    });
}

#[test]
fn a_new_agent_starts_in_a_folder_whose_name_holds_control_characters() {
    let hive = Hive::new();
    let folder = hive.path("project/odd\x1b[7m\tname\n");
    std::fs::create_dir(&folder).unwrap();
    let mut terminal = open(&hive);
    command(&mut terminal, "aacme\rsay: arrived\t\x15odd\t");
    terminal.see("[7m");
    terminal.press("\r");
    terminal.see("● arrived");
    assert_eq!(hive.tiles()[0]["cwd"], folder.to_str().unwrap());
}
