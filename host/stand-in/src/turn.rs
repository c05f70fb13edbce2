//! What a prompt asks for, and the work and dialogs that follow from it.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Signal};

use crate::agent::Phase;

const MAX_OUTPUT_BYTES: u64 = 16 * 1024;
const CANNED: &str = "I only stand in for an agent. Try say:, slow:, run:, ask:, quote:, fail: or hang:.";
const QUOTE: &str = "\
A permission dialog looks like this:
Allow this command?
rm -rf build
❯ 1. Yes
  2. No
Enter to choose · Esc to cancel
And a running turn like this:
⠋ Working… (esc to interrupt)
Neither is open now. Would you like to hear more?";

pub enum Task {
    Reply { text: String, over: Duration },
    Run { id: String, process: Process },
    Fail,
    Hang,
}

pub struct Work {
    pub task: Task,
    pub since: Instant,
}

impl Task {
    pub fn reply(text: impl Into<String>) -> Self {
        Self::Reply { text: text.into(), over: Duration::ZERO }
    }

    pub fn start(self) -> Phase {
        Phase::Working(Work { task: self, since: Instant::now() })
    }
}

#[derive(Clone)]
pub enum Dialog {
    Trust { folder: String },
    Permission { id: String, command: String },
    Question(String),
}

impl Dialog {
    pub fn kind(&self) -> &'static str {
        if matches!(self, Self::Question(_)) { "question" } else { "permission" }
    }

    pub fn wording(&self) -> (&str, &str) {
        match self {
            Self::Trust { folder } => ("Trust this folder?", folder),
            Self::Permission { command, .. } => ("Allow this command?", command),
            Self::Question(question) => (question, ""),
        }
    }
}

/// The first directive in the prompt decides. Its argument is the rest of that line.
pub fn plan(prompt: &str, slow: Duration) -> Phase {
    let directed = prompt.match_indices(':').find_map(|(colon, _)| {
        let verb = prompt[..colon].rsplit(|c: char| !c.is_alphanumeric()).next()?;
        let text = prompt[colon + 1..].lines().next().unwrap_or("").trim().to_owned();
        Some(match verb {
            "say" => Task::reply(text).start(),
            "slow" => Task::Reply { text, over: slow }.start(),
            "run" => Phase::Asking(Dialog::Permission { id: crate::store::new_id(), command: text }),
            "ask" => Phase::Asking(Dialog::Question(text)),
            "quote" => Task::reply(QUOTE).start(),
            "fail" => Task::Fail.start(),
            "hang" => Task::Hang.start(),
            _ => return None,
        })
    });
    directed.unwrap_or_else(|| Task::reply(CANNED).start())
}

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
