//! One run of ssh, and what its ending means.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use hive_config::RemoteHost;
use tempfile::NamedTempFile;

use super::words;
use crate::failure::Failure;
use crate::output::{join_words, printable};

/// Starts `$0`. It has no character that some shell treats specially between single quotes.
/// A command that ssh runs gets no login profile, so the usual folders of a user's programs are added.
const LAUNCHER: &str = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin"; command -v "$0" >/dev/null || exit 127; exec "$0" "$@""#;
const SSH_FAILED: i32 = 255;
const LONGEST_COMPLAINT: u64 = 4096;

/// A host whose parts are safe on a command line.
pub struct Remote {
    pub name: String,
    pub destination: String,
    pub program: String,
}

impl Remote {
    pub fn new(name: &str, host: RemoteHost) -> Result<Remote, Failure> {
        let destination = host.ssh.unwrap_or_else(|| name.to_owned());
        // ssh would take a leading `-` for an option, and puts the name in a ProxyCommand's shell.
        let is_allowed = |c: char| c.is_alphanumeric() || "._-@:/%[]+".contains(c);
        let is_bad = |word: &&str| word.is_empty() || word.starts_with('-') || !word.chars().all(is_allowed);
        if let Some(bad) = [name, &destination].into_iter().find(is_bad) {
            let rule = "use letters, digits and `._-@:/%[]+`, and do not start with `-`";
            return Err(Failure::new("USAGE", format!("{bad:?} cannot name a host: {rule}")));
        }
        let program = host.program.unwrap_or_else(|| "hive".to_owned());
        let is_special = |c: char| c.is_control() || "'\\!".contains(c);
        if program.is_empty() || program.starts_with('-') || program.contains(is_special) {
            let rule = "it must not start with `-`, or hold `'`, `\\`, `!` or a control character";
            return Err(Failure::new(
                "USAGE",
                format!("{program:?} cannot be the program of {name}: {rule}"),
            ));
        }
        Ok(Remote { name: name.to_owned(), destination, program })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Terminal,
    Piped,
    /// Nobody is asked anything, the output is captured, and ssh leads a process group.
    Unattended(Duration),
}

pub struct Call {
    remote: Remote,
    command: Command,
    /// ssh's own messages, apart from the remote command's.
    log: NamedTempFile,
    /// How many bytes of it have been shown.
    shown: u64,
}

impl Call {
    pub fn new(remote: Remote, arguments: &[OsString], manner: Manner) -> Result<Call, Failure> {
        let log = NamedTempFile::with_prefix("hive-ssh-")?;
        let mut command = Command::new("ssh");
        command.arg("-E").arg(log.path()).arg(if manner == Manner::Terminal { "-t" } else { "-T" });
        // Below INFO, ssh keeps banners and a server's instructions for signing in to itself.
        let level =
            if matches!(manner, Manner::Unattended(_)) { "-oLogLevel=ERROR" } else { "-oLogLevel=INFO" };
        command.args(["-e", "none", level, "-oRemoteCommand=none"]);
        if manner == Manner::Terminal {
            command.stderr(File::options().append(true).open(log.path())?);
        }
        if let Manner::Unattended(patience) = manner {
            // ssh gives up by itself a little later, should this process be killed first.
            let seconds = patience.as_secs() + 2;
            command.args(["-oBatchMode=yes", "-oClearAllForwardings=yes"]);
            command.args([format!("-oConnectTimeout={seconds}"), format!("-oServerAliveInterval={seconds}")]);
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            // The ssh of a jump host does not inherit BatchMode, but cannot ask without a terminal or a dialog.
            command.env("SSH_ASKPASS_REQUIRE", "never");
            // SAFETY: `setsid` is one system call, which neither allocates nor takes a lock.
            unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        }
        let program = match remote.program.strip_prefix("~/") {
            // The remote command starts in the home folder.
            Some(relative) => format!("./{relative}"),
            None => remote.program.clone(),
        };
        let line = format!("sh -c '{LAUNCHER}' '{program}' {}", words::encode(arguments)?);
        command.args(["--", &remote.destination, &line]);
        Ok(Call { remote, command, log, shown: 0 })
    }

    pub fn start(&mut self) -> Result<Child, Failure> {
        self.command.spawn().map_err(|error| {
            Failure::new("UNAVAILABLE", format!("ssh cannot be started ({error}); install OpenSSH's client"))
        })
    }

    /// For a caller that starts ssh itself.
    pub fn take_command(&mut self) -> Command {
        std::mem::replace(&mut self.command, Command::new("ssh"))
    }

    /// The remote hive's, if it ran.
    pub fn exit_code(&self, status: ExitStatus) -> Result<u8, Failure> {
        let Remote { name, destination, program } = &self.remote;
        let message = match status.code() {
            Some(126 | 127) => {
                let ssh = if destination == name { String::new() } else { format!(" --ssh {destination}") };
                format!(
                    "{name} has no `{program}` to run; install hive there, or say where it is with \
                     `hive hosts add {name}{ssh} --program PATH`"
                )
            }
            Some(SSH_FAILED) | None => {
                let reason = self.complaint().unwrap_or_else(|| "the connection ended".to_owned());
                format!("ssh to {name} failed: {reason}")
            }
            Some(code) => return Ok(code as u8),
        };
        Err(Failure::new("UNAVAILABLE", message))
    }

    /// How many bytes ssh has said so far.
    pub fn said(&self) -> u64 {
        self.log.as_file().metadata().map_or(0, |log| log.len())
    }

    /// Shows what ssh has said, up to that many bytes, and was not shown yet.
    pub fn show_up_to(&mut self, end: u64) {
        let said = self.between(self.shown, end).unwrap_or_default();
        self.shown = self.shown.max(end);
        let is_farewell = |line: &&str| line.contains("onnection to ") && line.ends_with(" closed.");
        for line in said.lines().map(str::trim_end).filter(|line| !is_farewell(line)) {
            // The terminal may be raw by now.
            let _ = write!(io::stderr(), "{}\r\n", printable(line));
        }
    }

    pub fn complaint(&self) -> Option<String> {
        let end = self.said();
        let start = if self.shown < end { self.shown } else { 0 };
        let said = self.between(start.max(end.saturating_sub(LONGEST_COMPLAINT)), end).ok()?;
        Some(join_words(&said)).filter(|said| !said.is_empty())
    }

    fn between(&self, start: u64, end: u64) -> io::Result<String> {
        let (mut log, mut said) = (self.log.reopen()?, Vec::new());
        log.seek(SeekFrom::Start(start))?;
        log.take(end.saturating_sub(start)).read_to_end(&mut said)?;
        Ok(String::from_utf8_lossy(&said).into_owned())
    }
}
