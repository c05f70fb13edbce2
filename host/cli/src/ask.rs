//! Asking the person at the terminal.

use std::io::{self, IsTerminal, Read, Write};

use rustix::termios::{self, LocalModes, OptionalActions};

use crate::output::printable;

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn agrees(question: &str) -> io::Result<bool> {
    write!(io::stderr(), "{} [y/N] ", printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// One key, with no Enter. What was typed before the question does not count.
pub fn key(question: &str) -> io::Result<char> {
    let before = termios::tcgetattr(io::stdin())?;
    let mut at_once = before.clone();
    at_once.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
    termios::tcsetattr(io::stdin(), OptionalActions::Flush, &at_once)?;
    let mut byte = [0];
    let read =
        write!(io::stderr(), "{} ", printable(question)).and_then(|()| io::stdin().read_exact(&mut byte));
    termios::tcsetattr(io::stdin(), OptionalActions::Flush, &before)?;
    writeln!(io::stderr())?;
    read.map(|()| byte[0].into())
}
