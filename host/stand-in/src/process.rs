//! Running the shell commands of tools and hooks.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use anyhow::Result;
use rustix::process::{Pid, Signal};

const MAX_OUTPUT_BYTES: u64 = 16 * 1024;

/// A shell command, which is killed if it still runs when this is dropped.
pub struct Process {
    child: Child,
    output: File,
}

impl Process {
    pub fn spawn(command: &str) -> Result<Self> {
        Self::with_input(command, "")
    }

    pub fn with_input(command: &str, text: &str) -> Result<Self> {
        let (mut input, output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).process_group(0);
        shell.stdin(input).stdout(output.try_clone()?).stderr(output.try_clone()?);
        Ok(Self { child: shell.spawn()?, output })
    }

    pub fn wait(&mut self) -> Result<()> {
        Ok(self.child.wait().map(drop)?)
    }

    /// Once it has ended: whether it succeeded, and what it printed.
    pub fn result(&mut self) -> Result<Option<(bool, String)>> {
        let Some(status) = self.child.try_wait()? else { return Ok(None) };
        let mut output = Vec::new();
        self.output.rewind()?;
        (&self.output).take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
        Ok(Some((status.success(), String::from_utf8_lossy(&output).into_owned())))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
