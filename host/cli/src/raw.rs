//! Lending the user's terminal to another program.

use std::io::{self, Write};

use hive_protocol::methods::TerminalSize;
use hive_term::attach;
pub use hive_tui::{signal_pipe, suspend};
use rustix::termios::{self, OptionalActions, Termios};

/// Puts the terminal back when dropped, so also after an error or a panic.
pub struct RawTerminal(Termios);

impl RawTerminal {
    /// `opening` must save the title, which leaving restores.
    pub fn enter(opening: &[u8]) -> io::Result<RawTerminal> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let terminal = RawTerminal(before);
        show(opening)?;
        Ok(terminal)
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = show(&attach::leave());
        // Unread input is dropped, or a late reply from the terminal would land at the shell's prompt.
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Flush, &self.0);
    }
}

pub fn show(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

pub fn terminal_size() -> Option<TerminalSize> {
    termios::tcgetwinsize(io::stdout())
        .ok()
        .map(|size| TerminalSize { columns: size.ws_col, rows: size.ws_row })
}
