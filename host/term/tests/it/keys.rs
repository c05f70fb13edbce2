use hive_term::keys::{Key, paste};

use crate::fed;

#[test]
fn named_keys_follow_the_modes() {
    for (setup, name, bytes) in [
        ("", "ENTER", "\r"),
        ("", "pgdn", "\x1b[6~"),
        ("", "C-c", "\x03"),
        ("", "ctrl-w", "\x17"),
        ("", "digit-7", "7"),
        ("", "É", "É"),
        ("", "up", "\x1b[A"),
        ("\x1b[?1h", "home", "\x1bOH"),
        ("\x1b[>7u", "esc", "\x1b[27u"),
        ("\x1b[>7u", "ctrl+c", "\x1b[99;5u"),
        ("\x1b[>7u", "return", "\r"),
        ("\x1b[>31u", "A", "\x1b[97;2;65u"),
    ] {
        let modes = fed(80, 24, setup).input_modes();
        assert_eq!(Key::parse(name).unwrap().encode(&modes), bytes.as_bytes(), "{name}");
    }
    for name in ["", "hello", "ctrl+", "ctrl+é", "digit-x", "\x1b"] {
        assert_eq!(Key::parse(name), None);
    }
}

#[test]
fn text_cannot_end_its_paste_or_switch_a_mode() {
    let modes = fed(80, 24, "\x1b[?2004h").input_modes();
    let pasted = paste("A != B\r\n\x1b[201~more\x1b\x1b[201~[201~\u{9b}\x03\tend", &modes);
    assert_eq!(pasted, b"\x1b[200~A != B\nmore[201~\tend\x1b[201~");
}
