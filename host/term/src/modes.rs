//! The modes that a program has set, including those that `vt100` forgets.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

pub const APPLICATION_CURSOR: u32 = 1;
pub const ORIGIN: u32 = 6;
pub const AUTOWRAP: u32 = 7;
pub const SHOW_CURSOR: u32 = 25;
pub const BRACKETED_PASTE: u32 = 2004;
pub const SYNCHRONIZED: u32 = 2026;

const MOUSE_TRACKING: [u32; 4] = [9, 1000, 1002, 1003];
/// Besides the above: cursor blink, focus reports, mouse encodings, wheel as arrows and theme reports.
const SWITCHES: [u32; 17] =
    [1, 6, 7, 9, 12, 25, 1000, 1002, 1003, 1004, 1005, 1006, 1007, 1015, 1016, 2004, 2031];
const KITTY_STACK_DEPTH: usize = 16;

/// What decides how keys, pastes and the mouse must be encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InputModes {
    pub bracketed_paste: bool,
    pub application_cursor: bool,
    pub alternate_screen: bool,
    pub kitty_flags: u8,
    pub modify_other_keys: u8,
    pub focus_reports: bool,
    /// The private mode that is on: 9, 1000, 1002 or 1003.
    pub mouse_tracking: Option<u16>,
    pub sgr_mouse: bool,
}

/// What the main and the alternate screen each have their own of.
#[derive(Clone, Debug, Default)]
pub struct ScreenModes {
    /// First and last row from 1, unless the whole screen scrolls.
    pub scroll_region: Option<(u16, u16)>,
    pub kitty_flags: u8,
    kitty_stack: Vec<u8>,
}

impl ScreenModes {
    pub fn push_kitty(&mut self, flags: u8) {
        if self.kitty_stack.len() == KITTY_STACK_DEPTH {
            self.kitty_stack.remove(0);
        }
        self.kitty_stack.push(std::mem::replace(&mut self.kitty_flags, flags));
    }

    pub fn pop_kitty(&mut self, count: u32) {
        for _ in 0..(count as usize).min(KITTY_STACK_DEPTH + 1) {
            self.kitty_flags = self.kitty_stack.pop().unwrap_or(0);
        }
    }

    pub fn write(&self, out: &mut String) {
        for (depth, flags) in self.kitty_stack.iter().chain([&self.kitty_flags]).enumerate() {
            let _ = match (depth, flags) {
                (0, 0) => Ok(()),
                (0, _) => write!(out, "\x1b[={flags}u"),
                _ => write!(out, "\x1b[>{flags}u"),
            };
        }
        if let Some((top, bottom)) = self.scroll_region {
            let _ = write!(out, "\x1b[{top};{bottom}r");
        }
    }
}

#[derive(Clone, Debug)]
pub struct Modes {
    switches: [bool; SWITCHES.len()],
    pub alternate_screen: bool,
    pub main: ScreenModes,
    pub alternate: ScreenModes,
    pub modify_other_keys: u8,
    pub cursor_style: u32,
    pub insert: bool,
    pub line_drawing: bool,
}

fn on_by_default(mode: u32) -> bool {
    matches!(mode, AUTOWRAP | SHOW_CURSOR)
}

impl Default for Modes {
    fn default() -> Self {
        Self {
            switches: SWITCHES.map(on_by_default),
            alternate_screen: false,
            main: ScreenModes::default(),
            alternate: ScreenModes::default(),
            modify_other_keys: 0,
            cursor_style: 0,
            insert: false,
            line_drawing: false,
        }
    }
}

impl Modes {
    /// `None` for a mode that is not supported.
    pub fn get(&self, mode: u32) -> Option<bool> {
        SWITCHES.iter().position(|known| *known == mode).map(|index| self.switches[index])
    }

    pub fn is_set(&self, mode: u32) -> bool {
        self.get(mode) == Some(true)
    }

    pub fn set(&mut self, mode: u32, on: bool) {
        for (known, switch) in SWITCHES.iter().zip(&mut self.switches) {
            if *known == mode {
                *switch = on;
            } else if MOUSE_TRACKING.contains(&mode) && MOUSE_TRACKING.contains(known) {
                *switch = false;
            }
        }
    }

    pub fn screen(&self) -> &ScreenModes {
        if self.alternate_screen { &self.alternate } else { &self.main }
    }

    pub fn screen_mut(&mut self) -> &mut ScreenModes {
        if self.alternate_screen { &mut self.alternate } else { &mut self.main }
    }

    pub fn prints_plainly(&self) -> bool {
        self.is_set(AUTOWRAP) && !self.insert && !self.line_drawing
    }

    /// How far down the screen the row that the program calls the first is.
    pub fn origin_row(&self) -> u16 {
        self.screen().scroll_region.filter(|_| self.is_set(ORIGIN)).map_or(0, |(top, _)| top - 1)
    }

    pub fn input(&self) -> InputModes {
        InputModes {
            bracketed_paste: self.is_set(BRACKETED_PASTE),
            application_cursor: self.is_set(APPLICATION_CURSOR),
            alternate_screen: self.alternate_screen,
            kitty_flags: self.screen().kitty_flags,
            modify_other_keys: self.modify_other_keys,
            focus_reports: self.is_set(1004),
            mouse_tracking: MOUSE_TRACKING
                .into_iter()
                .find(|mode| self.is_set(*mode))
                .map(|mode| mode as u16),
            sgr_mouse: self.is_set(1006),
        }
    }

    /// Sets, on a terminal with default modes, those that do not move the cursor.
    pub fn write(&self, out: &mut String) {
        for (mode, on) in SWITCHES.into_iter().zip(self.switches) {
            if mode != ORIGIN && on != on_by_default(mode) {
                write_switch(out, mode, on);
            }
        }
        if self.modify_other_keys != 0 {
            let _ = write!(out, "\x1b[>4;{}m", self.modify_other_keys);
        }
        if self.cursor_style != 0 {
            let _ = write!(out, "\x1b[{} q", self.cursor_style);
        }
        out.push_str(if self.insert { "\x1b[4h" } else { "" });
        out.push_str(if self.line_drawing { "\x1b(0" } else { "" });
    }
}

pub fn write_switch(out: &mut String, mode: u32, on: bool) {
    let _ = write!(out, "\x1b[?{mode}{}", if on { 'h' } else { 'l' });
}

/// Leaving the alternate screen restores the saved cursor even where that screen was not in use.
pub const DEFAULTS_START: &str = "\x1b[<99u\x1b7\x1b[?1049l\x1b[<99u\x1b7\x1b[r\x1b8";

/// Brings a terminal in any state to the main screen and default modes, keeping its text and cursor.
pub fn write_defaults(out: &mut String) {
    out.push_str(DEFAULTS_START);
    for mode in SWITCHES.into_iter().filter(|mode| *mode != ORIGIN) {
        write_switch(out, mode, on_by_default(mode));
    }
    out.push_str("\x1b[>4m\x1b[0 q\x1b[4l\x1b(B\x0f\x1b>\x1b[m\x1b]8;;\x1b\\");
}
