//! What people type into a pane, as far as it bears on typing a prompt there.

use std::time::Duration;

use hive_core::Millis;

use crate::base::clock::{is_ahead, is_since};

/// How long a key may take to show on the screen.
const ECHO: Duration = Duration::from_millis(300);
/// Text is given longer, since a prompt would merge with it.
const TEXT_ECHO: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Typing {
    last_key: Millis,
    /// Text went in and no Enter followed. This stands in for rules that cannot see an input box.
    unsent: bool,
    /// Keys that wait for the Enter of a prompt, so as not to become part of it.
    pub(super) held: Vec<u8>,
}

impl Typing {
    pub fn note(&mut self, bytes: &[u8], now: Millis) {
        // Focus, mouse and cursor keys write no text.
        if bytes.starts_with(b"\x1b") && !bytes.starts_with(b"\x1b[200~") {
            return;
        }
        self.last_key = now;
        for byte in bytes {
            match byte {
                // Enter, Ctrl+C and Ctrl+U.
                b'\r' | 0x03 | 0x15 => self.unsent = false,
                b' '..=b'~' | 0x80.. => self.unsent = true,
                _ => {}
            }
        }
    }

    /// Keys before a change of status answered a dialog or became a prompt.
    pub fn forget_before(&mut self, change: Millis) {
        self.unsent &= self.last_key > change;
    }

    pub fn has_key_since(&self, moment: Millis) -> bool {
        self.last_key != Millis::default() && is_since(self.last_key, moment)
    }

    pub fn is_unsent(&self) -> bool {
        self.unsent
    }

    /// Until then, the screen may not show all that was typed.
    pub fn echoed_by(&self) -> Millis {
        if is_ahead(self.last_key) {
            return Millis::default();
        }
        self.last_key + if self.unsent { TEXT_ECHO } else { ECHO }
    }
}
