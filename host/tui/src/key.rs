//! Keys and the mouse, however the terminal encoded them.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use ratatui::layout::Position;

/// Shift is part of the character: `Char('A')`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Alt(char),
    Enter,
    Esc,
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
    F(u8),
}

const NAMES: [(&str, Key); 15] = [
    ("Space", Key::Char(' ')),
    ("Enter", Key::Enter),
    ("Esc", Key::Esc),
    ("Tab", Key::Tab),
    ("Shift+Tab", Key::BackTab),
    ("Backspace", Key::Backspace),
    ("Delete", Key::Delete),
    ("Up", Key::Up),
    ("Down", Key::Down),
    ("Left", Key::Left),
    ("Right", Key::Right),
    ("Home", Key::Home),
    ("End", Key::End),
    ("PageUp", Key::PageUp),
    ("PageDown", Key::PageDown),
];

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Key, String> {
        let single = |text: &str| if text == "space" { Some(' ') } else { text.parse::<char>().ok() };
        let lower = name.to_ascii_lowercase();
        let named = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, key)| *key);
        // A terminal sends the others as Tab, Enter and Esc, or not at all.
        let has_byte =
            |key: &char| matches!(key, 'a'..='z' | '\\' | ']' | '^' | '_' | ' ') && !"im".contains(*key);
        named
            .or_else(|| single(name).map(Key::Char))
            .or_else(|| single(lower.strip_prefix("ctrl+")?).filter(has_byte).map(Key::Ctrl))
            .or_else(|| lower.starts_with("alt+").then(|| single(&name[4..]).map(Key::Alt))?)
            .or_else(|| lower.strip_prefix('f')?.parse().ok().filter(|it| (1..=12).contains(it)).map(Key::F))
            .ok_or_else(|| {
                format!("{name:?} is no key; write one like \"x\", \"ctrl+b\", \"alt+n\" or \"f2\"")
            })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMES.iter().find(|(_, key)| key == self), *self) {
            (Some((name, _)), _) => formatter.write_str(name),
            (_, Key::Ctrl(key)) => write!(formatter, "Ctrl+{}", Key::Char(key.to_ascii_uppercase())),
            (_, Key::Alt(key)) => write!(formatter, "Alt+{}", Key::Char(key)),
            (_, Key::F(number)) => write!(formatter, "F{number}"),
            (_, Key::Char(key)) => write!(formatter, "{key}"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouse {
    pub kind: MouseKind,
    pub position: Position,
    /// The button and modifiers, as xterm numbers them.
    pub code: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseKind {
    /// Of the left button, as `Drag` is.
    Press,
    Drag,
    /// Of any button.
    Release,
    WheelUp,
    WheelDown,
    Other,
}

/// Terminals report each click by itself.
#[derive(Default)]
pub struct Clicks(Option<(Position, Instant)>);

impl Clicks {
    /// For each press of the button.
    pub fn is_double(&mut self, position: Position) -> bool {
        let earlier = self.0.replace((position, Instant::now()));
        earlier.is_some_and(|(place, at)| place == position && at.elapsed() < Duration::from_millis(500))
    }
}
