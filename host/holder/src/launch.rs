//! Starting a holder, as its caller sees it.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use hive_term::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::wire::{self, Decoder};

const START_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Its folder must exist.
    pub socket: PathBuf,
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    /// All of the child's environment. Only `TERM` is added, if it is missing.
    pub env: Vec<(String, String)>,
    pub size: Size,
    /// Handed back in every hello and never read.
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Started {
    pub holder_pid: u32,
    pub child_pid: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum LaunchError {
    #[error("the folder {0:?} does not exist")]
    MissingCwd(PathBuf),
    #[error("the command {0:?} was not found")]
    MissingCommand(String),
    #[error("the command {command:?} could not be started: {reason}")]
    Exec { command: String, reason: String },
    #[error("the socket {path:?} could not be opened: {reason}")]
    Socket { path: PathBuf, reason: String },
    #[error("the holder could not start: {0}")]
    Holder(String),
}

impl LaunchError {
    pub(crate) fn holder(error: impl std::fmt::Display) -> Self {
        Self::Holder(error.to_string())
    }
}

/// Runs `command`, which must call [`crate::run`], and blocks until the child runs and the socket listens.
/// The holder is no child of the caller, so there is nothing to reap.
pub fn launch(mut command: Command, launch: &Launch) -> Result<Started, LaunchError> {
    // The binary on disk may be newer than the caller, so the version goes first.
    let request = wire::encode(&(wire::VERSION, launch)).map_err(LaunchError::holder)?;
    let mut exchange = move || -> io::Result<_> {
        let (mut ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(START_TIMEOUT))?;
        ours.set_write_timeout(Some(START_TIMEOUT))?;
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).stderr(Stdio::null());
        let spawned = command.spawn();
        // Our copies of its end would hide its death.
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let mut starter = spawned?;
        let answer = ours.write_all(&request).and_then(|()| read_message(&mut ours));
        if answer.is_err() {
            let _ = starter.kill();
        }
        let _ = starter.wait();
        answer
    };
    exchange().map_err(LaunchError::holder)?
}

pub(crate) fn read_message<T: DeserializeOwned>(source: &mut impl Read) -> io::Result<T> {
    let mut decoder = Decoder::default();
    let mut buffer = [0; 1024];
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Err(io::Error::other("the other process ended without a message")),
            Ok(count) => decoder.push(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        if let Some(message) = decoder.pop().map_err(io::Error::other)? {
            return Ok(message);
        }
    }
}
