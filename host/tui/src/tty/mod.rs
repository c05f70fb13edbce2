//! The user's terminal: what it sends, what it shows, and putting it back.

pub mod input;
mod modes;
pub mod painter;

use std::io::{self, Read};
use std::os::unix::net::UnixStream;

pub use modes::{Modes, Wanted};
use ratatui::layout::Rect;
use rustix::termios::{self, OptionalActions, Termios};

/// The alternate screen, pastes, focus and theme reports, and the question whether it has kitty's keys.
const OPENING: &[u8] = b"\x1b[?1049h\x1b[?2004h\x1b[?1004h\x1b[?2031h\x1b[?1002h\x1b[?1006h\x1b[?u";

/// Puts the terminal back when dropped, so also after an error or a panic.
pub struct RawTerminal {
    before: Termios,
    closing: Vec<u8>,
}

impl RawTerminal {
    pub fn enter(opening: &[u8], closing: Vec<u8>) -> io::Result<RawTerminal> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let terminal = RawTerminal { before, closing };
        write(opening)?;
        Ok(terminal)
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        let _ = write(&self.closing);
        // Unread input is dropped, or a late reply from the terminal would land at the shell's prompt.
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Flush, &self.before);
    }
}

pub fn take() -> io::Result<RawTerminal> {
    RawTerminal::enter(&[&hive_term::attach::enter(), OPENING].concat(), hive_term::attach::leave_screen())
}

/// Unbuffered, so that a frame is one write.
pub fn write(mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[rustix::io::retry_on_intr(|| rustix::io::write(rustix::stdio::stdout(), bytes))?..];
    }
    Ok(())
}

pub fn area() -> Rect {
    let size = termios::tcgetwinsize(io::stdout()).map(|size| hive_term::Size::new(size.ws_col, size.ws_row));
    let size = size.ok().filter(|size| size.columns > 0 && size.rows > 0).unwrap_or_default();
    Rect::new(0, 0, size.columns.min(hive_term::Size::MAX.columns), size.rows.min(hive_term::Size::MAX.rows))
}

/// Becomes readable at each of these signals.
pub fn signal_pipe(signals: &[i32]) -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    for signal in signals {
        signal_hook::low_level::pipe::register(*signal, writer.try_clone()?)?;
    }
    Ok(reader)
}

/// Stops this process until it is continued in the foreground. False if it was told to end meanwhile.
pub fn suspend(mut told_to_end: &UnixStream) -> io::Result<bool> {
    signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)?;
    told_to_end.set_nonblocking(true)?;
    if matches!(told_to_end.read(&mut [0]), Ok(1)) {
        return Ok(false);
    }
    // This stops a job in the background again. There it would take the modes of the shell's editor for the user's.
    rustix::io::retry_on_intr(|| termios::tcdrain(io::stdin()))?;
    Ok(true)
}
