//! For a client that lends the user's own terminal to a pane.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::keys::{Key, PASTE_END, PASTE_START, control_byte};
use crate::lexer::{self, Csi, ESC, Sequence};
use crate::{Palette, modes};

/// To write before a pane's output: saves the title and asks for the colours, which
/// [`InputFilter::take_palette`] then gives.
pub fn enter() -> Vec<u8> {
    [b"\x1b[22;0t".to_vec(), ask_colours()].concat()
}

pub fn ask_colours() -> Vec<u8> {
    let ansi: String = (0..16).map(|index| format!("\x1b]4;{index};?\x1b\\")).collect();
    format!("\x1b]10;?\x1b\\\x1b]11;?\x1b\\{ansi}").into_bytes()
}

/// To write when letting go: undoes every mode that a pane can set and moves to a new line at the bottom.
pub fn leave() -> Vec<u8> {
    [&leave_screen()[..], b"\x1b[?6l\x1b[999H\r\n"].concat()
}

/// As [`leave`], for a client that kept to the alternate screen: the cursor returns to where it was.
pub fn leave_screen() -> Vec<u8> {
    // CAN ends a sequence that was cut short.
    let mut out = String::from("\x18\x1b[?2026l");
    modes::write_defaults(&mut out);
    out.push_str("\x1b[23;0t");
    out.into_bytes()
}

/// Ctrl with one key: `]` unless chosen otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DetachKey(char);

impl Default for DetachKey {
    fn default() -> Self {
        Self(']')
    }
}

impl FromStr for DetachKey {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match Key::parse(name) {
            Some(Key::Ctrl('i' | 'm')) => Err(format!("a terminal cannot tell {name:?} from Tab or Enter")),
            Some(Key::Ctrl(key)) => Ok(Self(key)),
            _ => Err(format!(
                "{name:?} is not Ctrl with a letter, space or one of \\ ] ^ _, such as \"ctrl+]\""
            )),
        }
    }
}

impl fmt::Display for DetachKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ' ' => write!(formatter, "Ctrl+Space"),
            key => write!(formatter, "Ctrl+{}", key.to_ascii_uppercase()),
        }
    }
}

impl DetachKey {
    pub(crate) fn is_pressed_in(self, csi: Csi<'_>) -> bool {
        const SHIFT: u32 = 1;
        const CTRL: u32 = 4;
        const LOCKS: u32 = 64 | 128;
        let mut fields = csi.parameters.split(|byte| *byte == b';');
        let codes = match (csi.prefix, csi.action) {
            (None, b'u') if !fields.clone().nth(1).is_some_and(|event| event.ends_with(b":3")) => {
                fields.next()
            }
            (None, b'~') if csi.number(0) == 27 => fields.nth(2),
            _ => None,
        };
        let modifiers = csi.number(1).saturating_sub(1) & !LOCKS;
        let needs_shift = matches!(self.0, '^' | '_');
        // After the key itself, kitty gives its shifted form and its place on a US keyboard.
        let mut codes = codes.unwrap_or_default().split(|byte| *byte == b':').map(lexer::number);
        (modifiers == CTRL || needs_shift && modifiers == CTRL | SHIFT)
            && codes.any(|code| code == u32::from(self.0))
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Filtered {
    /// For the pane.
    pub bytes: Vec<u8>,
    /// The detach key came after `bytes`.
    pub detach: bool,
}

/// Sorts what the user's terminal sends into input for the pane, the detach key, and replies, which it drops.
#[derive(Default)]
pub struct InputFilter {
    key: DetachKey,
    held: Vec<u8>,
    in_paste: bool,
    /// The last thing passed on was an Esc whose wait ran out.
    after_escape: bool,
    palette: Palette,
    palette_changed: bool,
}

impl InputFilter {
    pub fn new(key: DetachKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Filtered {
        let mut input = std::mem::take(&mut self.held);
        if std::mem::take(&mut self.after_escape)
            && matches!(bytes, [b']', b'0'..=b'9', ..] | [b'[', b'?', ..])
        {
            input.push(ESC);
        }
        input.extend_from_slice(bytes);
        let mut filtered = Filtered::default();
        let mut rest = &input[..];
        while !rest.is_empty() && !filtered.detach {
            let Some(length) = self.step(rest, &mut filtered) else {
                self.held = rest.to_vec();
                lexer::bound_unfinished(&mut self.held);
                break;
            };
            rest = &rest[length..];
        }
        filtered
    }

    /// While bytes are held back: how long to wait for more input before calling [`Self::flush`].
    pub fn timeout(&self) -> Option<Duration> {
        match self.held.len() {
            _ if self.in_paste => None,
            0 => None,
            1 | 2 => Some(Duration::from_millis(50)),
            _ => Some(Duration::from_secs(1)),
        }
    }

    /// Gives up waiting. Esc, or Alt with a key, is returned for the pane; half a sequence is dropped.
    pub fn flush(&mut self) -> Vec<u8> {
        let held = std::mem::take(&mut self.held);
        self.after_escape = held == [ESC];
        if held.len() <= 2 { held } else { Vec::new() }
    }

    /// The user's colours, if replies have told more of them since the last call.
    pub fn take_palette(&mut self) -> Option<Palette> {
        std::mem::take(&mut self.palette_changed).then_some(self.palette)
    }

    /// Deals with the first key or sequence and returns its length, or `None` if it is unfinished.
    fn step(&mut self, input: &[u8], filtered: &mut Filtered) -> Option<usize> {
        let length = match input {
            _ if self.in_paste && input.starts_with(PASTE_END) => {
                self.in_paste = false;
                PASTE_END.len()
            }
            _ if self.in_paste && PASTE_END.starts_with(input) => return None,
            _ if self.in_paste => 1,
            [byte, ..] if *byte == control_byte(self.key.0) => {
                filtered.detach = true;
                return Some(1);
            }
            [ESC] | [ESC, b']' | b'P' | b'_'] => return None,
            [ESC, b'[', ..]
            | [ESC, b']', b'0'..=b'9', ..]
            | [ESC, b'P', b'0' | b'1' | b'>' | b'!', ..]
            | [ESC, b'_', b'G', ..] => {
                let (sequence, length) = lexer::sequence(input)?;
                match sequence {
                    Sequence::String(_, body) => self.palette_changed |= self.palette.learn(body),
                    Sequence::Csi(csi) if self.key.is_pressed_in(csi) => filtered.detach = true,
                    Sequence::Csi(csi) if is_reply(csi) => {}
                    Sequence::Broken if input[1] != b'[' => {}
                    _ => {
                        self.in_paste = input.starts_with(PASTE_START);
                        filtered.bytes.extend_from_slice(&input[..length]);
                    }
                }
                return Some(length);
            }
            _ => 1,
        };
        filtered.bytes.extend_from_slice(&input[..length]);
        Some(length)
    }
}

fn is_reply(csi: Csi<'_>) -> bool {
    match (csi.prefix, csi.action) {
        // A change of theme, which the pane subscribed to.
        (Some(b'?'), b'n') if csi.number(0) == 997 => false,
        (Some(b'?' | b'>' | b'='), _) | (None, b'n' | b't' | b'y') => true,
        // F3 with a modifier looks like a cursor position in the first row.
        (None, b'R') => !(csi.number(0) <= 1 && matches!(csi.number(1), 0 | 2..=8)),
        _ => false,
    }
}
