//! The terminal takes on the focused pane's modes, so that its keys need no translation.

use std::fmt::Write;

use hive_term::{InputModes, Look};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Wanted {
    pub input: InputModes,
    pub look: Look,
}

#[derive(Default)]
pub struct Modes {
    /// Whether the terminal has kitty's keyboard protocol.
    pub has_kitty: bool,
    current: Wanted,
}

impl Modes {
    /// A pane that asks for kitty's keys from a terminal without them, such as tmux, gets them by way of xterm's.
    pub fn translates(&self, pane: &InputModes) -> bool {
        !self.has_kitty && pane.kitty_flags != 0 && pane.modify_other_keys == 0
    }

    pub fn change(&mut self, mut new: Wanted, out: &mut String) {
        new.input.modify_other_keys |= u8::from(self.translates(&new.input));
        new.input.kitty_flags *= u8::from(self.has_kitty);
        let old = std::mem::replace(&mut self.current, new);
        let reports_motion = |modes: Wanted| modes.input.mouse_tracking == Some(1003);
        if reports_motion(old) != reports_motion(new) {
            out.push_str(if reports_motion(new) { "\x1b[?1003h" } else { "\x1b[?1003l\x1b[?1002h" });
        }
        if old.input.application_cursor != new.input.application_cursor {
            out.push_str(if new.input.application_cursor { "\x1b[?1h" } else { "\x1b[?1l" });
        }
        if old.look.application_keypad != new.look.application_keypad {
            out.push_str(if new.look.application_keypad { "\x1b=" } else { "\x1b>" });
        }
        if old.input.kitty_flags != new.input.kitty_flags {
            let _ = write!(out, "\x1b[={};1u", new.input.kitty_flags);
        }
        if old.input.modify_other_keys != new.input.modify_other_keys {
            let _ = write!(out, "\x1b[>4;{}m", new.input.modify_other_keys);
        }
        if old.look.cursor_style != new.look.cursor_style {
            let _ = write!(out, "\x1b[{} q", new.look.cursor_style);
        }
    }
}
