//! Cuts what the terminal sends into keys, pastes, mouse reports and replies.

use std::time::Duration;

use hive_term::keys::PASTE_END;
use hive_term::lexer::{self, Csi, ESC, Sequence};
use ratatui::layout::Position;

use crate::key::{Key, Mouse, MouseKind};

/// Limit on the interfaces: bytes of a paste in the terminal interface. A longer one is refused.
pub const MAX_PASTE_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug, PartialEq)]
pub enum Input {
    /// `key` is None for one that only a pane can use, such as Shift+Enter.
    Key {
        key: Option<Key>,
        bytes: Vec<u8>,
    },
    /// A release, or a modifier by itself.
    KeyAside(Vec<u8>),
    Paste(String),
    PasteTooLong,
    Mouse(Mouse),
    Focus(bool),
    /// The body of an OSC reply.
    Colour(Vec<u8>),
    HasKitty,
    ThemeChanged,
}

#[derive(Default)]
pub struct Reader {
    held: Vec<u8>,
    paste: Option<Vec<u8>>,
}

impl Reader {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        let mut input = std::mem::take(&mut self.held);
        input.extend_from_slice(bytes);
        let (mut found, mut used) = (Vec::new(), 0);
        while let Some((next, length)) = self.next(&input[used..]) {
            found.extend(next);
            used += length;
        }
        self.held = input.split_off(used);
        lexer::bound_unfinished(&mut self.held);
        found
    }

    /// While bytes are held back: how long to wait for the rest before [`Reader::flush`].
    pub fn patience(&self) -> Option<Duration> {
        match (&self.paste, &self.held[..]) {
            (Some(_), _) => Some(Duration::from_secs(5)),
            (_, []) => None,
            (_, [ESC] | [ESC, _]) => Some(Duration::from_millis(25)),
            _ => Some(Duration::from_secs(1)),
        }
    }

    /// What was held is Esc, Alt with a key, a paste that lost its end, or else dropped.
    pub fn flush(&mut self) -> Option<Input> {
        let bytes = std::mem::take(&mut self.held);
        let key = match (self.paste.take(), &bytes[..]) {
            (Some(paste), _) => return Some(finish_paste(&paste)),
            (_, [ESC]) => Key::Esc,
            (_, [ESC, byte]) => Key::Alt(char::from(*byte)),
            _ => return None,
        };
        Some(Input::Key { key: Some(key), bytes })
    }

    /// The first input, if it is of any use, and its length. None if more must come.
    fn next(&mut self, input: &[u8]) -> Option<(Option<Input>, usize)> {
        if let Some(paste) = &mut self.paste {
            if input.starts_with(PASTE_END) {
                return Some((self.paste.take().as_deref().map(finish_paste), PASTE_END.len()));
            }
            if PASTE_END.starts_with(input) {
                return None;
            }
            let length = 1 + input[1..].iter().take_while(|byte| **byte != ESC).count();
            paste.extend(input[..length].iter().take(MAX_PASTE_BYTES + 1 - paste.len()));
            return Some((None, length));
        }
        let (key, length) = match input {
            [] | [ESC] | [ESC, b']' | b'O'] => return None,
            [ESC, b'[', ..] | [ESC, b']', b'0'..=b'9', ..] => {
                let (sequence, length) = lexer::sequence(input)?;
                let found = match sequence {
                    Sequence::Csi(csi) => self.csi(csi, &input[..length]),
                    Sequence::String(_, body) => Some(Input::Colour(body.to_vec())),
                    _ => None,
                };
                return Some((found, length));
            }
            [ESC, b'O', letter @ b'@'..=b'~', ..] => (lettered(*letter), 3),
            [ESC, ESC, ..] => (Some(Key::Esc), 1),
            [ESC, rest @ ..] => match character(rest)? {
                (Some(Key::Char(character)), length) => (Some(Key::Alt(character)), 1 + length),
                (_, length) => (None, 1 + length),
            },
            _ => character(input)?,
        };
        Some((Some(Input::Key { key, bytes: input[..length].to_vec() }), length))
    }

    fn csi(&mut self, csi: Csi<'_>, bytes: &[u8]) -> Option<Input> {
        let is_release =
            csi.parameters.split(|byte| *byte == b';').nth(1).is_some_and(|it| it.ends_with(b":3"));
        Some(match (csi.prefix, csi.number(0), csi.action) {
            (None, 200, b'~') => {
                self.paste = Some(Vec::new());
                return None;
            }
            (Some(b'<'), _, b'M' | b'm') => Input::Mouse(mouse(csi)),
            (Some(b'?'), _, b'u') => Input::HasKitty,
            (Some(b'?'), 997, b'n') => Input::ThemeChanged,
            (Some(_), ..) | (None, _, b'n' | b't' | b'y') | (None, 201, b'~') => return None,
            (None, 0, b'I' | b'O') => Input::Focus(csi.action == b'I'),
            (None, 57358..=57360 | 57441..=57454, b'u') => Input::KeyAside(bytes.to_vec()),
            _ if is_release => Input::KeyAside(bytes.to_vec()),
            _ => Input::Key { key: decode(csi), bytes: bytes.to_vec() },
        })
    }
}

fn finish_paste(bytes: &[u8]) -> Input {
    match bytes.len() > MAX_PASTE_BYTES {
        true => Input::PasteTooLong,
        false => Input::Paste(String::from_utf8_lossy(bytes).into_owned()),
    }
}

fn character(input: &[u8]) -> Option<(Option<Key>, usize)> {
    let start = &input[..input.len().min(4)];
    let chunk = start.utf8_chunks().next()?;
    match chunk.valid().chars().next() {
        Some(character) => Some((Some(plain(character)), character.len_utf8())),
        None if lexer::unfinished_character(start) == input.len() => None,
        None => Some((None, chunk.invalid().len())),
    }
}

fn plain(character: char) -> Key {
    match character {
        '\r' => Key::Enter,
        '\t' => Key::Tab,
        '\x1b' => Key::Esc,
        '\x7f' => Key::Backspace,
        '\0' => Key::Ctrl(' '),
        ..' ' => Key::Ctrl(char::from(character as u8 + 64).to_ascii_lowercase()),
        _ => Key::Char(character),
    }
}

fn lettered(letter: u8) -> Option<Key> {
    Some(match letter {
        b'A' => Key::Up,
        b'B' => Key::Down,
        b'C' => Key::Right,
        b'D' => Key::Left,
        b'F' => Key::End,
        b'H' => Key::Home,
        b'M' => Key::Enter,
        b'P'..=b'S' => Key::F(letter - b'O'),
        _ => return None,
    })
}

fn decode(csi: Csi<'_>) -> Option<Key> {
    const SHIFT: u32 = 1;
    const ALT: u32 = 2;
    const CTRL: u32 = 4;
    const LOCKS: u32 = 64 | 128;
    let modifiers = csi.number(1).saturating_sub(1) & !LOCKS;
    // After the key itself, kitty may give its shifted form and its place on a US keyboard.
    let variant = |index| {
        let codes = csi.parameters.split(|byte| *byte == b';').next()?;
        char::from_u32(codes.split(|byte| *byte == b':').nth(index).map(lexer::number).filter(|it| *it > 0)?)
    };
    let base = match (csi.action, csi.number(0)) {
        (b'u', code) => char::from_u32(code)?,
        (b'~', 27) => char::from_u32(csi.number(2))?,
        (b'Z', _) => return Some(Key::BackTab),
        _ if modifiers != 0 => return None,
        (b'~', 1 | 7) => return Some(Key::Home),
        (b'~', 3) => return Some(Key::Delete),
        (b'~', 4 | 8) => return Some(Key::End),
        (b'~', 5) => return Some(Key::PageUp),
        (b'~', 6) => return Some(Key::PageDown),
        (b'~', code @ 11..=24) => {
            return Some(Key::F((code - 10 - u32::from(code > 16) - u32::from(code > 22)) as u8));
        }
        (letter, _) => return lettered(letter),
    };
    let shifted = if modifiers & SHIFT == 0 { base } else { variant(1).unwrap_or(base.to_ascii_uppercase()) };
    match (plain(shifted), modifiers) {
        (key, 0) | (key @ Key::Char(_), SHIFT) => Some(key),
        (Key::Tab, SHIFT) => Some(Key::BackTab),
        (Key::Char(character), _) if modifiers & !SHIFT == ALT => Some(Key::Alt(character)),
        (Key::Char(_), CTRL) => Some(Key::Ctrl(variant(2).filter(|_| !base.is_ascii()).unwrap_or(base))),
        (Key::Char(character @ ('^' | '_')), _) if modifiers == CTRL | SHIFT => Some(Key::Ctrl(character)),
        _ => None,
    }
}

fn mouse(csi: Csi<'_>) -> Mouse {
    const MODIFIERS: u32 = 4 | 8 | 16;
    let code = csi.number(0);
    let kind = match code & !MODIFIERS {
        _ if csi.action == b'm' => MouseKind::Release,
        0 => MouseKind::Press,
        32 => MouseKind::Drag,
        64 => MouseKind::WheelUp,
        65 => MouseKind::WheelDown,
        _ => MouseKind::Other,
    };
    let [x, y] = [1, 2].map(|index| csi.number(index).saturating_sub(1).min(9999) as u16);
    Mouse { kind, position: Position::new(x, y), code }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_the_same_in_every_encoding_and_keeps_its_bytes() {
        let cases: [(Option<Key>, &[&str]); 6] = [
            (
                Some(Key::Ctrl(']')),
                &["\x1d", "\x1b[93;5u", "\x1b[93;69:1u", "\x1b[27;5;93~", "\x1b[1098::93;5u"],
            ),
            (Some(Key::Char('?')), &["?", "\x1b[47:63;2u", "\x1b[27;2;63~"]),
            (Some(Key::Alt('é')), &["\x1bé", "\x1b[233;3u"]),
            (Some(Key::Up), &["\x1b[A", "\x1bOA", "\x1b[1;1:1A"]),
            (Some(Key::F(12)), &["\x1b[24~"]),
            (None, &["\x1b[13;2u", "\x1b[27;2;13~", "\x1b\r", "\x1b[1;5C"]),
        ];
        for (key, encodings) in cases {
            for text in encodings {
                let mut reader = Reader::default();
                let found: Vec<_> = text.bytes().flat_map(|byte| reader.feed(&[byte])).collect();
                assert_eq!(found, [Input::Key { key, bytes: text.as_bytes().to_vec() }]);
            }
        }
    }

    #[test]
    fn a_paste_holds_no_keys_however_it_is_cut() {
        let bytes = b"\x1b[200~a\x1dq\x1b[A\x1b[201~\x1b[O";
        for size in 1..bytes.len() {
            let mut reader = Reader::default();
            let found: Vec<_> = bytes.chunks(size).flat_map(|chunk| reader.feed(chunk)).collect();
            assert_eq!(found, [Input::Paste("a\x1dq\x1b[A".to_owned()), Input::Focus(false)]);
        }
        let long = [b"\x1b[200~", &vec![b'a'; MAX_PASTE_BYTES + 1][..], PASTE_END].concat();
        assert_eq!(Reader::default().feed(&long), [Input::PasteTooLong]);
    }
}
