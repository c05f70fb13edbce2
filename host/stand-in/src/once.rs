//! `acme --once LEVEL PROMPT`: one answer on standard output, with no screen and no dialog.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, bail};

use crate::account::Error;
use crate::turn;

/// It has no sandbox, so it runs a command only with `full`, and offers no level between the two.
pub fn answer(home: &Path, level: &str, prompt: &str) -> Result<ExitCode> {
    if !["read-only", "full"].contains(&level) {
        bail!("--once takes read-only or full");
    }
    if let Some(limit) = Error::limit(home) {
        bail!(limit.message);
    }
    match turn::directive(prompt).map(|(verb, rest)| (verb, rest.trim())) {
        Some(("run", command)) if level == "full" => {
            let status = Command::new("/bin/sh").args(["-c", command]).status()?;
            return Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)));
        }
        Some(("run", _)) => bail!("it may not run commands at this level"),
        Some(("fail", cause)) => bail!("the turn failed: {}", Error::named(cause).message),
        Some(("say", text)) => println!("{text}"),
        _ => println!("{prompt}"),
    }
    Ok(ExitCode::SUCCESS)
}
