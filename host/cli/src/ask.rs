//! Asking the person at the terminal.

use std::io::{self, IsTerminal, Read, Write};

use rustix::termios::{self, LocalModes, OptionalActions, QueueSelector};

use crate::output::printable;

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn agrees(question: &str) -> io::Result<bool> {
    Ok(matches!(line(&format!("{question} [y/N]"))?.to_lowercase().as_str(), "y" | "yes"))
}

/// Empty at the end of the input.
pub fn line(question: &str) -> io::Result<String> {
    write!(io::stderr(), "{} ", printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}

/// Drops what was typed so far, which cannot answer a question that is yet to be shown.
pub fn forget_typed() -> io::Result<()> {
    Ok(termios::tcflush(io::stdin(), QueueSelector::IFlush)?)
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
