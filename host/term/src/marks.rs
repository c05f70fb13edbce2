//! Picking marks out of what a user types: Ctrl+] followed by one letter.

use crate::attach::DetachKey;
use crate::keys::{PASTE_END, PASTE_START, control_byte};
use crate::lexer::{self, Csi, ESC, Sequence};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sorted {
    /// For the program.
    pub bytes: Vec<u8>,
    pub marks: Vec<char>,
}

/// Passes on everything but marks, the terminal's replies included. Ctrl+] twice sends it once.
pub struct MarkFilter {
    letters: Vec<char>,
    held: Vec<u8>,
    /// Ctrl+] as the terminal spelt it, while its letter is awaited.
    prefix: Option<Vec<u8>>,
    in_paste: bool,
}

enum Input {
    Prefix,
    Key(Option<char>),
    /// A reply, a release or a modifier alone, none of which ends the wait for a letter.
    Aside,
}

impl MarkFilter {
    pub fn new(letters: impl IntoIterator<Item = char>) -> Self {
        Self { letters: letters.into_iter().collect(), held: Vec::new(), prefix: None, in_paste: false }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Sorted {
        let input = [&std::mem::take(&mut self.held), bytes].concat();
        let mut sorted = Sorted::default();
        let mut rest = &input[..];
        while !rest.is_empty() {
            let Some((kind, length)) = first_input(rest) else { break };
            self.take(kind, &rest[..length], &mut sorted);
            rest = &rest[length..];
        }
        self.held = rest.to_vec();
        sorted
    }

    /// Whether the start of a sequence is held back. If no more comes soon, call [`Self::flush`].
    pub fn is_holding(&self) -> bool {
        !self.held.is_empty() && !self.in_paste
    }

    pub fn flush(&mut self) -> Sorted {
        let (held, mut sorted) = (std::mem::take(&mut self.held), Sorted::default());
        self.take(Input::Key(None), &held, &mut sorted);
        sorted
    }

    fn take(&mut self, kind: Input, bytes: &[u8], sorted: &mut Sorted) {
        match if self.in_paste { Input::Aside } else { kind } {
            Input::Aside => {}
            Input::Prefix if self.prefix.is_none() => return self.prefix = Some(bytes.to_vec()),
            Input::Prefix => self.prefix = None,
            Input::Key(Some(letter)) if self.prefix.is_some() && self.letters.contains(&letter) => {
                self.prefix = None;
                return sorted.marks.push(letter);
            }
            Input::Key(_) => sorted.bytes.extend(self.prefix.take().unwrap_or_default()),
        }
        self.in_paste = bytes == PASTE_START || (self.in_paste && bytes != PASTE_END);
        sorted.bytes.extend_from_slice(bytes);
    }
}

/// With its length, or `None` if it is unfinished.
fn first_input(input: &[u8]) -> Option<(Input, usize)> {
    match input {
        [] | [ESC] => None,
        [ESC, b'[', ..] => match lexer::sequence(input) {
            Some((Sequence::Csi(csi), length)) => Some((classify(csi), length)),
            None if input.len() < lexer::MAX_CSI => None,
            _ => Some((Input::Key(None), 1)),
        },
        [byte, ..] if *byte == control_byte(']') => Some((Input::Prefix, 1)),
        [byte, ..] => Some((Input::Key(Some(char::from(byte.to_ascii_lowercase()))), 1)),
    }
}

fn classify(csi: Csi<'_>) -> Input {
    // In kitty's numbering: the locks, then Shift, Ctrl, Alt and their kin.
    let is_modifier = |code| matches!(code, 57358..=57360 | 57441..=57454);
    let key = |code| Input::Key(char::from_u32(code).map(|letter| letter.to_ascii_lowercase()));
    let event = csi.parameters.split(|byte| *byte == b';').nth(1).unwrap_or_default();
    match (csi.prefix, csi.action) {
        _ if DetachKey::default().is_pressed_in(csi) => Input::Prefix,
        _ if event.ends_with(b":3") => Input::Aside,
        (Some(_), _) | (None, b'R' | b'I' | b'O' | b'n' | b't' | b'y') => Input::Aside,
        (None, b'u') if is_modifier(csi.number(0)) => Input::Aside,
        (None, b'u') => key(csi.number(0)),
        (None, b'~') if csi.number(0) == 27 => key(csi.number(2)),
        _ => Input::Key(None),
    }
}

#[cfg(test)]
mod tests {
    use super::MarkFilter;

    #[test]
    fn marks_are_found_in_every_encoding_however_the_input_is_cut() {
        for (typed, passed, marks) in [
            ("a\x1diw\x1dW", "aw", "iw"),
            ("\x1b[93;5u\x1b[119u", "", "w"),
            ("\x1b[93;5:1u\x1b[93;5:3u\x1b[57442;1u\x1b[105;1:1;105u", "\x1b[93;5:3u\x1b[57442;1u", "i"),
            ("\x1b[27;5;93~i\x1b[27;5;93~\x1b[27;2;87~", "", "iw"),
            ("\x1d\x1di\x1dx", "\x1di\x1dx", ""),
            (
                "\x1d\x1b[?62c\x1b[3;1Rw\x1b]11;rgb:0/0/0\x1b\\",
                "\x1b[?62c\x1b[3;1R\x1b]11;rgb:0/0/0\x1b\\",
                "w",
            ),
            ("\x1b[200~\x1di\x1b[201~\x1dw", "\x1b[200~\x1di\x1b[201~", "w"),
        ] {
            for size in 1..=typed.len() {
                let mut filter = MarkFilter::new(['i', 'w']);
                let sorted: Vec<_> = typed.as_bytes().chunks(size).map(|chunk| filter.feed(chunk)).collect();
                let bytes: Vec<u8> = sorted.iter().flat_map(|part| part.bytes.clone()).collect();
                let found: String = sorted.iter().flat_map(|part| &part.marks).collect();
                assert_eq!((&bytes[..], &*found), (passed.as_bytes(), marks), "{typed:?} by {size}");
            }
        }
    }
}
