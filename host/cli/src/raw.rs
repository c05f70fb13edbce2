//! Lending the user's terminal to another program.

use std::io::{self, Write};

use hive_protocol::methods::TerminalSize;
use hive_term::attach;
use hive_tui::RawTerminal;
pub use hive_tui::{signal_pipe, suspend};
use rustix::termios;

/// `opening` must save the title, which leaving restores.
pub fn lend(opening: &[u8]) -> io::Result<RawTerminal> {
    RawTerminal::enter(opening, attach::leave())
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
