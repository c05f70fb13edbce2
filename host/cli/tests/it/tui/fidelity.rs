use std::fs;

use hive_term::{Pen, Size, Terminal};
use serde_json::{Value, json};

use super::{await_bytes, command, open, open_at_shell};
use crate::support::{Hive, eventually, in_workspace};

/// Runs a program that sets `modes`, and keeps what it is sent in the file `typed`.
fn listen(hive: &Hive, modes: &str) {
    hive.script("listen", &format!("stty raw -echo; printf '{modes}listening'; exec cat > typed"));
    hive.ok(&["ctl", "run", "--", "listen"]);
}

fn await_typed(hive: &Hive, expected: &str) {
    eventually(|| {
        let typed = fs::read_to_string(hive.path("project/typed")).unwrap_or_default();
        if typed == expected { Ok(()) } else { Err(format!("{typed:?}")) }
    });
}

#[test]
fn keys_pastes_the_mouse_and_the_focus_arrive_as_from_a_bare_terminal() {
    let hive = Hive::empty();
    listen(&hive, r"\033[>1u\033[?2004h\033[?1004h\033[?1000h\033[?1006h");
    let mut terminal = open(&hive);
    terminal.see("listening");
    terminal.press("\x1b[?0u");
    await_bytes(&terminal, "\x1b[=1;1u");
    let plain = "界\x1b[13;2u\x1b[200~a\r\x1dq\x1b[201~";
    terminal.press(&format!("{plain}\x1b[93;5u\x1b[93;5u\x1b[<0;28;4M\x1b[<32;29;4M\x1b[<0;29;4m\x1b[O"));
    await_typed(&hive, &format!("\x1b[I{plain}\x1b[93;5u\x1b[<0;3;3M\x1b[<0;4;3m\x1b[O"));
}

#[test]
fn shift_enter_reaches_a_program_that_wants_keys_which_the_terminal_lacks() {
    let hive = Hive::empty();
    listen(&hive, r"\033[>1u");
    let mut terminal = open(&hive);
    await_bytes(&terminal, "\x1b[>4;1m");
    terminal.press("\x1b[27;2;13~\x1b[200~bare\x1b[201~");
    await_typed(&hive, "\x1b[13;2ubare");
}

fn cells(terminal: &Terminal, rows: std::ops::Range<u16>) -> Vec<Vec<(String, Pen)>> {
    // The second half of a wide character has no looks of its own.
    let row = |row| {
        let mut follows_wide = false;
        let cells =
            terminal.cells(row).filter(|(_, _, is_wide)| !std::mem::replace(&mut follows_wide, *is_wide));
        cells.map(|(text, pen, _)| (text.trim().to_owned(), pen)).collect()
    };
    rows.map(row).collect()
}

#[test]
fn every_recording_looks_as_it_does_in_a_bare_emulator() {
    let hive = Hive::empty();
    let mut terminal = open_at_shell(&hive);
    command(&mut terminal, "b");
    hive.script("play", r#"tty > tty; stty raw -echo; printf '\033c'; while cat feed; do :; done"#);
    assert!(hive.program("mkfifo").arg(hive.path("project/feed")).status().unwrap().success());
    hive.call("pane.run", json!({"pane": "sh", "command": "play"}));
    let agents = fs::read_dir(in_workspace("fixtures/screens")).unwrap();
    let casts = agents.filter_map(|agent| fs::read_dir(agent.unwrap().path()).ok()).flatten();
    let (mut outer, mut fed, mut count) = (Terminal::new(Size::default()), 0, 0);
    for cast in
        casts.map(|cast| cast.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "cast"))
    {
        let text = fs::read_to_string(&cast).unwrap();
        let events: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let [columns, rows] = ["width", "height"].map(|side| events[0][side].as_u64().unwrap() as u16);
        if outer.size() != Size::new(columns, rows + 2) {
            outer.resize(Size::new(columns, rows + 2));
            terminal.resize(columns, rows + 2);
            eventually(|| {
                let asked = hive.program("sh").args(["-c", "stty size < $(cat tty)"]).output();
                let size = String::from_utf8(asked.unwrap().stdout).unwrap();
                if size.trim() == format!("{rows} {columns}") { Ok(()) } else { Err(size) }
            });
        }
        let (mut bare, mut output) = (Terminal::new(Size::new(columns, rows)), String::from("\x1bc"));
        // The screens are compared at each change of the true status.
        for event in &events[1..] {
            if event[1] == "o" {
                output.push_str(event[2].as_str().unwrap());
            } else if event[1] == "m" && !output.is_empty() {
                bare.feed(output.as_bytes(), 0);
                fs::write(hive.path("project/feed"), std::mem::take(&mut output)).unwrap();
                let expected = cells(&bare, 0..rows);
                eventually(|| {
                    let news = terminal.raw_from(fed);
                    fed += news.len();
                    outer.feed(&news, 0);
                    let shown = cells(&outer, 1..rows + 1);
                    let wrong = shown.iter().zip(&expected).position(|(shown, expected)| shown != expected);
                    wrong.map_or(Ok(()), |row| {
                        Err(format!("{cast:?} {event}: {:?} is not {:?}", shown[row], expected[row]))
                    })
                });
                count += 1;
            }
        }
    }
    assert!(count > 100, "only {count} screens were compared");
}
