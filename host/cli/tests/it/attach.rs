use rustix::process::Signal;
use vt100::MouseProtocolMode;

use crate::support::{Hive, UserTerminal, signal};

const DETACH: &str = "\x1d";
const MODES_THEN_FLOOD: &str = r"printf '\033[?2004h\033[?1002h\033[?1006h\033[>1u'
    head -c 1000000 /dev/zero | tr '\0' x; printf '\nflooded\n'; exec cat";

fn has_modes(screen: &vt100::Screen) -> bool {
    screen.bracketed_paste() && screen.mouse_protocol_mode() == MouseProtocolMode::ButtonMotion
}

fn is_put_back(screen: &vt100::Screen) -> bool {
    !screen.bracketed_paste()
        && screen.mouse_protocol_mode() == MouseProtocolMode::None
        && !screen.alternate_screen()
        && !screen.hide_cursor()
}

#[test]
fn a_person_answers_a_dialog_and_detaches() {
    let hive = Hive::new();
    hive.ok(&["ctl", "spawn", "--agent", "acme", "--name", "rev", "--prompt", "run: touch a.txt"]);
    hive.wait("rev", "blocked");
    let mut terminal = UserTerminal::run(&hive, &["attach", "rev"]);
    terminal.see("Allow this command?");
    terminal.press("1");
    // The person saw the turn end, so it is not `done`.
    assert_eq!(hive.wait("rev", "idle"), "idle");
    assert!(hive.path("project/a.txt").exists());
    terminal.press(DETACH);
    assert_eq!(terminal.exit_code(), 0);
    hive.send("rev", "say: unseen");
    assert_eq!(hive.wait("rev", "idle"), "done");
}

#[test]
fn modes_set_long_ago_are_restored_and_put_back_on_detach_and_on_a_signal() {
    let hive = Hive::empty();
    hive.ok(&["ctl", "run", "--name", "modes", "--", "sh", "-c", MODES_THEN_FLOOD]);
    hive.see("modes", "flooded");
    for by_signal in [false, true] {
        let mut terminal = UserTerminal::run(&hive, &["attach", "modes"]);
        terminal.until(|screen| has_modes(screen) && screen.contents().contains("flooded"));
        assert!(terminal.raw().contains("1u"), "extended keys are restored");
        assert!(!terminal.is_cooked());
        if by_signal {
            signal(terminal.pid(), Signal::TERM)
        } else {
            terminal.press(DETACH)
        }
        terminal.exit_code();
        terminal.until(is_put_back);
        assert!(terminal.is_cooked());
    }
}

#[test]
fn the_pane_takes_the_size_of_the_terminal_and_follows_it() {
    let hive = Hive::empty();
    hive.ok(&["ctl", "run", "--name", "size", "--", "sh", "-c", "while :; do stty size; sleep 0.1; done"]);
    let terminal = UserTerminal::run(&hive, &["attach", "size"]);
    terminal.see("24 80");
    terminal.resize(100, 30);
    terminal.see("30 100");
}

#[test]
fn queries_never_reach_an_attached_terminal() {
    let hive = Hive::empty();
    let ask =
        r"stty -echo -icanon; echo waiting; head -c 1 >/dev/null; printf '\033[5;7H\033[6n'; exec cat -v";
    hive.ok(&["ctl", "run", "--name", "ask", "--", "sh", "-c", ask]);
    let mut terminals = [(); 2].map(|()| UserTerminal::run(&hive, &["attach", "ask"]));
    terminals.iter().for_each(|terminal| drop(terminal.see("waiting")));
    terminals[0].press("x");
    terminals[0].see("^[[5;7R");
    terminals[1].press("end");
    for terminal in &terminals {
        terminal.see("^[[5;7Rend");
        assert!(!terminal.raw().contains("\x1b[6n"));
    }
}

#[test]
fn a_draft_is_untouched_by_a_detach_and_a_crash() {
    let hive = Hive::new();
    hive.agent("rev");
    let mut terminal = UserTerminal::run(&hive, &["attach", "rev"]);
    terminal.see("acme · ready");
    terminal.press("say: half");
    terminal.see("❯ say: half");
    hive.kill_daemon();
    // The client starts a new daemon, and goes on where it was.
    crate::support::eventually(|| {
        (hive.ok(&["server", "status"])["running"] == true).then_some(()).ok_or("down".into())
    });
    terminal.press(" way");
    terminal.see("❯ say: half way");
    terminal.press(DETACH);
    assert_eq!(terminal.exit_code(), 0);
    hive.keys("rev", " there,Enter");
    assert_eq!(hive.read("rev"), "half way there");
    assert_eq!(hive.prompts(), ["say: half way there"]);
}

#[test]
fn attaching_ends_with_the_program_and_says_how() {
    let hive = Hive::empty();
    hive.ok(&["ctl", "run", "--name", "short", "--", "sh", "-c", "echo up; read line; exit 3"]);
    let mut terminal = UserTerminal::run(&hive, &["attach", "short"]);
    terminal.see("up");
    terminal.press("\r");
    terminal.see("exited with status 3");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn attaching_needs_a_terminal() {
    let hive = Hive::empty();
    hive.shell("sh");
    assert!(hive.refused(&["attach", "sh"], "USAGE").contains("terminal"));
}

#[test]
fn the_terminal_is_put_back_while_it_is_suspended() {
    let hive = Hive::empty();
    hive.ok(&["ctl", "run", "--name", "modes", "--", "sh", "-c", MODES_THEN_FLOOD]);
    hive.see("modes", "flooded");
    let mut terminal = UserTerminal::run(&hive, &["attach", "modes"]);
    terminal.until(has_modes);
    terminal.suspend();
    terminal.until(is_put_back);
    assert!(terminal.is_cooked());

    signal(terminal.pid(), Signal::CONT);
    terminal.until(|screen| has_modes(screen) && screen.contents().contains("flooded"));
    terminal.press(DETACH);
    assert_eq!(terminal.exit_code(), 0);
}
