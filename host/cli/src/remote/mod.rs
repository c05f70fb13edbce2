//! Other machines. hive knows no key, port or password: the user's own ssh does.

pub mod hosts;
pub mod live;
mod ssh;
pub mod survey;
mod words;

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use crate::failure::Failure;
use crate::output::{Outcome, Output};
use crate::raw::signal_pipe;
use ssh::{Call, Manner, Remote};

/// For this long, what ssh says is shown as it comes, since it may be a link that it waits on.
const SIGNING_IN: Duration = Duration::from_secs(120);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// This machine, among the hosts.
const LOCAL: &str = "local";

/// A command line, read only as far as the command's name.
pub struct Line<'a> {
    hosts: Vec<String>,
    pub command: Option<&'a OsStr>,
    /// Every word but `--host NAME`.
    rest: Vec<OsString>,
}

impl Line<'_> {
    pub fn of(words: &[OsString]) -> Line<'_> {
        let mut line = Line { hosts: Vec::new(), command: None, rest: Vec::new() };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text == "--host" {
                line.hosts.push(words.next().map(|name| name.to_string_lossy().into()).unwrap_or_default());
            } else if let Some(name) = text.strip_prefix("--host=") {
                line.hosts.push(name.to_owned());
            } else {
                line.rest.push(word.clone());
                if text == "--session" {
                    line.rest.extend(words.next().cloned());
                } else if !text.starts_with('-') {
                    line.command = Some(word);
                    break;
                }
            }
        }
        line.rest.extend(words.cloned());
        line
    }
}

/// Runs a command line that is for another machine, or has come from one.
pub fn intercept() -> Option<ExitCode> {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let (line, output) = (Line::of(&words), Output { json });
    let outcome = match line.hosts.as_slice() {
        _ if words.first()? == words::ARGUMENT => {
            words::decode(&words[1..]).and_then(|words| run_here(&words))
        }
        [] => return None,
        [name] if name == LOCAL => run_here(&line.rest),
        [name] => run_there(name, &line),
        _ => Err(Failure::new("USAGE", "`--host` can be given only once")),
    };
    Some(output.finish(outcome))
}

fn run_here(words: &[OsString]) -> Outcome {
    Err(Command::new(hive_os::own::own_program()?).arg0("hive").args(words).exec().into())
}

fn run_there(name: &str, line: &Line) -> Outcome {
    let remote = Remote::new(name, hosts::configured()?.remove(name).unwrap_or_default())?;
    // A remote terminal merges standard error into standard output.
    let may_merge = io::stderr().is_terminal() || line.command.is_some_and(|command| command == "attach");
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal() && may_merge;
    let mut call =
        Call::new(remote, &line.rest, if has_terminal { Manner::Terminal } else { Manner::Piped })?;
    let (status, signal) = run_passing_signals_on(&mut call)?;
    if let Some(signal) = signal.or(status.signal()) {
        return Ok(ExitCode::from(128 + signal as u8));
    }
    let code = call.exit_code(status)?;
    call.show_up_to(call.said());
    Ok(ExitCode::from(code))
}

/// Whoever ends this process means to end ssh too. Also gives the signal that did so.
fn run_passing_signals_on(call: &mut Call) -> Result<(ExitStatus, Option<i32>), Failure> {
    let latest = Arc::new(AtomicUsize::new(0));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, latest.clone(), signal as usize)?;
    }
    let mut signalled = signal_pipe(&[SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    let (mut ssh, began, mut said) = (call.start()?, Instant::now(), 0);
    loop {
        let status = ssh.try_wait()?;
        let signal = Some(latest.load(Ordering::SeqCst) as i32).filter(|signal| *signal != 0);
        if let Some(status) = status {
            return Ok((status, signal));
        }
        if signal.is_some() {
            let _ = kill_process(Pid::from_child(&ssh), Signal::TERM);
        }
        // What it says just before it fails is the reason, which is told once, as the error.
        call.show_up_to(said);
        said = call.said();
        signalled.set_read_timeout((began.elapsed() < SIGNING_IN).then_some(BETWEEN_LOOKS))?;
        match signalled.read_exact(&mut [0]) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            other => other?,
        }
    }
}
