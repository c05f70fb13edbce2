//! Named keys and pasted text, as the bytes that a terminal in given modes would send.

use crate::InputModes;
use crate::lexer::{self, Sequence};

pub const FOCUS_IN: &[u8] = b"\x1b[I";
pub(crate) const PASTE_START: &[u8] = b"\x1b[200~";
pub const PASTE_END: &[u8] = b"\x1b[201~";

const KITTY_DISAMBIGUATE: u8 = 1;
const KITTY_ALL_KEYS: u8 = 8;
const KITTY_TEXT: u8 = 16;
const ALT: u8 = 2;
const MODIFIERS: [(&str, u8); 5] = [("shift", 1), ("alt", ALT), ("meta", ALT), ("option", ALT), ("ctrl", 4)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Enter,
    /// With the bits of Shift, Alt and Ctrl.
    EnterWith(u8),
    Escape,
    Tab,
    BackTab,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    /// With a lower-case letter, a space or one of `\]^_`.
    Ctrl(char),
    Alt(char),
    Character(char),
}

impl Key {
    /// A name in any letter case, such as `Enter`, `pgdn`, `ctrl+c`, `c-c` or `digit-1`, or one character.
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(character) = only_character(name) {
            return (!character.is_control()).then_some(Self::Character(character));
        }
        let name = name.to_ascii_lowercase();
        if let Some(key) = Self::modified(&name) {
            return Some(key);
        }
        if let Some(key) = ["ctrl+", "ctrl-", "c-", "^"].iter().find_map(|prefix| name.strip_prefix(prefix)) {
            let key = if key == "space" { ' ' } else { only_character(key)? };
            return matches!(key, 'a'..='z' | ' ' | '\\'..='_').then_some(Self::Ctrl(key));
        }
        Some(match name.as_str() {
            "enter" | "return" | "cr" => Self::Enter,
            "esc" | "escape" => Self::Escape,
            "tab" => Self::Tab,
            "backtab" | "shift+tab" => Self::BackTab,
            "space" => Self::Character(' '),
            "backspace" | "bs" => Self::Backspace,
            "delete" | "del" => Self::Delete,
            "up" => Self::Up,
            "down" => Self::Down,
            "left" => Self::Left,
            "right" => Self::Right,
            "home" => Self::Home,
            "end" => Self::End,
            "pageup" | "pgup" => Self::PageUp,
            "pagedown" | "pgdn" => Self::PageDown,
            _ => Self::Character(only_character(name.strip_prefix("digit-")?).filter(char::is_ascii_digit)?),
        })
    }

    fn modified(name: &str) -> Option<Self> {
        let (held, key) = name.rsplit_once(['+', '-'])?;
        let bit = |name| MODIFIERS.iter().find(|(known, _)| *known == name).map(|(_, bit)| *bit);
        match (held.split(['+', '-']).try_fold(0, |bits, name| Some(bits | bit(name)?))?, key) {
            (bits, "enter" | "return") => Some(Self::EnterWith(bits)),
            (ALT, _) => only_character(key).filter(char::is_ascii_alphanumeric).map(Self::Alt),
            _ => None,
        }
    }

    pub fn encode(self, modes: &InputModes) -> Vec<u8> {
        let all_keys = modes.kitty_flags & KITTY_ALL_KEYS != 0;
        let kitty = all_keys || modes.kitty_flags & KITTY_DISAMBIGUATE != 0;
        let cursor =
            |letter| format!("\x1b{}{letter}", if modes.application_cursor && !kitty { 'O' } else { '[' });
        let simple = |key: char| if all_keys { format!("\x1b[{}u", u32::from(key)) } else { key.into() };
        match self {
            Self::Enter => simple('\r'),
            Self::EnterWith(ALT) if !kitty => "\x1b\r".into(),
            // No older form tells these from Enter, so programs that bind them read this one.
            Self::EnterWith(bits) => format!("\x1b[13;{}u", 1 + bits),
            Self::Alt(key) if kitty => format!("\x1b[{};{}u", u32::from(key), 1 + ALT),
            Self::Alt(key) => format!("\x1b{key}"),
            Self::Tab => simple('\t'),
            Self::Backspace => simple('\x7f'),
            Self::Escape => if kitty { "\x1b[27u" } else { "\x1b" }.into(),
            Self::BackTab => if kitty { "\x1b[9;2u" } else { "\x1b[Z" }.into(),
            Self::Delete => "\x1b[3~".into(),
            Self::PageUp => "\x1b[5~".into(),
            Self::PageDown => "\x1b[6~".into(),
            Self::Up => cursor('A'),
            Self::Down => cursor('B'),
            Self::Right => cursor('C'),
            Self::Left => cursor('D'),
            Self::Home => cursor('H'),
            Self::End => cursor('F'),
            Self::Ctrl(key) if kitty => format!("\x1b[{};5u", u32::from(key)),
            Self::Ctrl(key) => char::from(control_byte(key)).into(),
            Self::Character(key) if all_keys => {
                let (code, modifiers) =
                    (u32::from(key.to_ascii_lowercase()), 1 + u8::from(key.is_ascii_uppercase()));
                match modes.kitty_flags & KITTY_TEXT {
                    0 => format!("\x1b[{code};{modifiers}u"),
                    _ => format!("\x1b[{code};{modifiers};{}u", u32::from(key)),
                }
            }
            Self::Character(key) => key.into(),
        }
        .into_bytes()
    }
}

pub(crate) fn control_byte(key: char) -> u8 {
    key as u8 & 0x1f
}

fn only_character(text: &str) -> Option<char> {
    let mut characters = text.chars();
    characters.next().filter(|_| characters.next().is_none())
}

/// The text that [`paste`] delivers: line ends become `\n`, tabs stay, and all other controls go.
pub fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match character {
            '\x1b' if rest.starts_with("\x1b[") => {
                if let Some((Sequence::Csi(_), whole)) = lexer::sequence(rest.as_bytes()) {
                    length = whole;
                }
            }
            '\r' if rest.starts_with("\r\n") => {}
            '\r' => cleaned.push('\n'),
            _ if character.is_control() && !matches!(character, '\n' | '\t') => {}
            _ => cleaned.push(character),
        }
        rest = &rest[length..];
    }
    cleaned
}

/// Text as one paste, without Enter. Nothing in it can end the paste or act as a control sequence.
/// A program without bracketed paste takes each line end as Enter.
pub fn paste(text: &str, modes: &InputModes) -> Vec<u8> {
    let text = clean(text).into_bytes();
    if modes.bracketed_paste { [PASTE_START, &text, PASTE_END].concat() } else { text }
}
