use hive_term::InputModes;
use hive_term::attach::{self, DetachKey, InputFilter};

use crate::fed;

const MODES: &str = "\x1b[>1u\x1b[?1049h\x1b[?2004h\x1b[?1002;1006;1004;1h\x1b[>7u\x1b[>4;2m\x1b[?25l";

/// The outcome must be the same wherever the input is cut.
fn check(key: DetachKey, input: &str, passed: &str, detach: bool) {
    for cut in 0..input.len() {
        let mut filter = InputFilter::new(key);
        let (first, second) = input.as_bytes().split_at(cut);
        let mut outcome = filter.feed(first);
        if !outcome.detach {
            let rest = filter.feed(second);
            outcome.bytes.extend(rest.bytes);
            outcome.detach = rest.detach;
        }
        assert_eq!((&outcome.bytes[..], outcome.detach), (passed.as_bytes(), detach), "{input:?} at {cut}");
    }
}

#[test]
fn a_late_client_gets_the_screen_and_every_mode() {
    let pane = fed(80, 24, &format!("shell{MODES}{}last", "filler\r\n".repeat(130_000)));
    let mut client = fed(80, 24, "");
    client.feed(&pane.restore_bytes(), 0);
    assert_eq!(client.snapshot(), pane.snapshot());
    let modes = client.input_modes();
    assert_eq!((modes.bracketed_paste, modes.mouse_tracking, modes.kitty_flags), (true, Some(1002), 7));
    client.feed(b"\x1b[?1049l", 0);
    assert_eq!(client.snapshot().text(), "shell");
}

#[test]
fn leaving_puts_the_terminal_back() {
    let mut user = fed(80, 24, "\x1b]0;mine\x07");
    user.feed(&attach::enter(), 0);
    user.feed(&fed(80, 24, &format!("{MODES}\x1b]0;pane\x07\x1b[2;5r")).restore_bytes(), 0);
    user.feed(&attach::leave(), 0);
    let after = user.snapshot();
    assert_eq!((after.modes, after.title.as_str()), (InputModes::default(), "mine"));
    assert_eq!((after.cursor.visible, after.cursor.row), (true, 23));
}

#[test]
fn the_detach_key_is_found_in_every_encoding_but_not_in_a_paste() {
    let key = DetachKey::default();
    for pressed in ["\x1d", "\x1b[93;5u", "\x1b[93;69:1u", "\x1b[1098::93;5u", "\x1b[27;5;93~"] {
        check(key, &format!("a{pressed}b"), "a", true);
        let pasted = format!("\x1b[200~{pressed}\x1b[?1c\x1b[201~");
        check(key, &format!("{pasted}\x1d"), &pasted, true);
    }
    for other in
        ["\x1b[93;5:3u", "\x1b[93;7u", "\x1b[A", "\x1b[<0;1;1M", "\x1b[I", "\x1b]x", "\x1b[1;2R", "é"]
    {
        check(key, other, other, false);
    }
    check("Ctrl+B".parse().unwrap(), "\x1d\x1b[98;5u", "\x1d", true);
    assert!("b".parse::<DetachKey>().is_err() && "ctrl+m".parse::<DetachKey>().is_err());
}

#[test]
fn stray_replies_are_dropped_wherever_they_are_split() {
    for reply in ["\x1b]11;rgb:0/0/0\x1b\\", "\x1b[?62;4c", "\x1b[12;40R", "\x1bP>|x\x1b\\", "\x1b[?7;1$y"] {
        check(DetachKey::default(), &format!("a{reply}b"), "ab", false);
    }
}

#[test]
fn a_lone_escape_gets_through_and_a_late_reply_still_does_not() {
    let mut filter = InputFilter::default();
    assert_eq!(filter.feed(b"\x1b").bytes, b"");
    assert!(filter.timeout().is_some());
    assert_eq!(filter.flush(), b"\x1b");
    assert_eq!(filter.feed(b"]11;rgb:ffff/8080/00\x07").bytes, b"");
    assert_eq!(filter.take_palette().unwrap().background, [255, 128, 0]);
    assert_eq!(filter.timeout(), None);
}
