//! `acme --once LEVEL PROMPT`: one answer on standard output, with no screen and no dialog.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, bail};

use crate::account::Error;
use crate::options::Options;
use crate::store::{Outcome, Store};
use crate::turn;

/// It has no sandbox, so it runs a command only with `full`, and offers no level between the two.
pub fn answer(home: &Path, options: &Options) -> Result<ExitCode> {
    let [level, prompt] = [&options.once, &options.prompt].map(|it| it.as_deref().unwrap_or_default());
    if !["read-only", "full"].contains(&level) {
        bail!("--once takes read-only or full");
    }
    if let Some(limit) = Error::limit(home) {
        return fail(home, options, limit);
    }
    match turn::directive(prompt)
        .map(|(verb, rest)| (verb, rest.split("\n\n").next().unwrap_or_default().trim()))
    {
        Some(("run", command)) if level == "full" => {
            let status = Command::new("/bin/sh").args(["-c", command]).status()?;
            return Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)));
        }
        Some(("run", _)) => bail!("it may not run commands at this level"),
        Some(("fail", cause)) => return fail(home, options, Error::named(cause)),
        Some(("say", text)) => println!("{text}"),
        _ => println!("{prompt}"),
    }
    Ok(ExitCode::SUCCESS)
}

/// Only a run that fails leaves a journal, since nothing else tells its cause.
fn fail(home: &Path, options: &Options, error: Error) -> Result<ExitCode> {
    let mut store = Store::open(home.to_owned(), options)?;
    store.append_prompt(options.prompt.clone().unwrap_or_default())?;
    store.append_end(Outcome::Failed, Some(error))?;
    bail!("the turn failed")
}
