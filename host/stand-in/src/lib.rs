//! `acme`, a stand-in for a coding agent. It has no model: the words of a prompt decide the turn.
//!
//! It knows nothing of hive. Like the real ones, it draws a screen, reports its state and keeps a journal.

mod account;
mod acp;
mod agent;
mod hooks;
mod input;
mod once;
mod options;
mod process;
mod store;
#[cfg(test)]
mod tests;
mod turn;
mod view;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result};
use base64::Engine;
use hive_os::wait::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::stdio::stdin;
use rustix::termios::{self, OptionalActions, Termios};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGWINCH};

use agent::Agent;
use options::{Invocation, Knobs, Options};
use store::Outcome;
use turn::Phase;

/// The name of the link through which the hive binary becomes this program.
pub const NAME: &str = "acme";
/// Its variables start with this.
pub const VARIABLE_PREFIX: &str = "ACME_";

pub fn run() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let result = Invocation::parse(arguments).and_then(|invocation| match invocation {
        Invocation::Print(text) => Ok(writeln!(io::stdout(), "{text}").map(|()| ExitCode::SUCCESS)?),
        Invocation::Run(options) if options.acp => acp::serve(options),
        Invocation::Run(options) if options.once.is_some() => {
            once::answer(&Knobs::from_environment()?.home, &options)
        }
        Invocation::Run(options) => converse(options),
    });
    result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "acme: {error:#}");
        ExitCode::FAILURE
    })
}

fn converse(options: Options) -> Result<ExitCode> {
    let (mut signals, sender) = UnixStream::pair()?;
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    for signal in [SIGHUP, SIGINT, SIGTERM, SIGCHLD, SIGWINCH] {
        signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
    }
    let mut agent = Agent::new(options, Knobs::from_environment()?)?;
    let mut display = Display::open()?;
    let mut decoder = input::Decoder::default();
    let mut buffer = [0; 4096];
    while !stop.load(Ordering::Relaxed) {
        if let Some(code) = agent.exit {
            return Ok(code);
        }
        display.show(&agent)?;
        let timeout = agent.deadline().map(|due| due.saturating_duration_since(Instant::now()));
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut sources =
            [PollFd::from_borrowed_fd(stdin(), PollFlags::IN), PollFd::new(&signals, PollFlags::IN)];
        match hive_os::wait::poll(&mut sources, timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [typed, signalled] = sources.map(|source| !source.revents().is_empty());
        if signalled {
            let _ = signals.read(&mut buffer);
        }
        if typed {
            let Ok(count @ 1..) = rustix::io::read(stdin(), &mut buffer) else { break };
            agent.keys.extend(decoder.feed(&buffer[..count]));
        }
        agent.advance()?;
    }
    Ok(ExitCode::FAILURE)
}

/// The terminal, in raw mode until this is dropped.
struct Display {
    saved: Termios,
    size: (u16, u16),
    frame: view::Frame,
    report: String,
    status: &'static str,
}

impl Display {
    fn open() -> Result<Self> {
        let saved = termios::tcgetattr(stdin()).context("it needs a terminal")?;
        let mut raw = saved.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self { saved, size: (0, 0), frame: view::Frame::default(), report: String::new(), status: "" })
    }

    fn show(&mut self, agent: &Agent) -> Result<()> {
        if agent.lagging.is_some() {
            return Ok(());
        }
        let window =
            termios::tcgetwinsize(stdin()).ok().filter(|window| window.ws_col > 3 && window.ws_row > 0);
        let size = window.map_or((80, 24), |window| (window.ws_col, window.ws_row));
        let mut out = String::new();
        if std::mem::replace(&mut self.size, size) != size {
            self.frame = view::Frame::default();
            out.push_str("\x1b[?2004h\x1b[H\x1b[J");
        }
        let frame = view::draw(agent, size.0.into(), size.1.into());
        frame.write_changes(&self.frame, &mut out);
        self.frame = frame;

        if let Some((status, report)) = describe(agent) {
            if agent.knobs.reports && report != self.report {
                out.push_str(&format!("\x1b]7501;state={report}:app=acme\x1b\\"));
                self.report = report;
            }
            if let Some(path) = agent.knobs.stamps.as_ref().filter(|_| status != self.status) {
                let mut file = File::options().append(true).create(true).open(path).context("ACME_STAMPS")?;
                file.write_all(
                    format!("{} {status}\n", SystemTime::UNIX_EPOCH.elapsed()?.as_micros()).as_bytes(),
                )?;
                self.status = status;
            }
        }
        if !out.is_empty() {
            write_out(&format!("\x1b[?2026h{out}\x1b[?2026l"))?;
        }
        Ok(())
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = write_out(&format!("\x1b[?2004l\x1b[?25h\x1b[{}H\r\n", self.frame.rows.len()));
        let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.saved);
    }
}

fn write_out(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
}

/// The status and the fields of its report; nothing during the splash.
fn describe(agent: &Agent) -> Option<(&'static str, String)> {
    Some(match &agent.phase {
        Phase::Splash(_) => return None,
        Phase::Ready(None | Some(Outcome::Interrupted)) => ("idle", "idle".into()),
        Phase::Ready(Some(Outcome::Finished)) => ("idle", "done".into()),
        Phase::Ready(Some(Outcome::Failed)) => ("idle", "error".into()),
        Phase::Working(_) => ("working", "working".into()),
        Phase::Asking(dialog) => {
            let (title, detail) = dialog.wording();
            let message =
                base64::engine::general_purpose::STANDARD.encode(format!("{title} {detail}").trim());
            ("blocked", format!("blocked:kind={}:msg={message}", dialog.kind()))
        }
    })
}
