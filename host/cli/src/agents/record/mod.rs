//! `hive agents record`: a program runs as if hive were not there, and its output is kept.

mod cast;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use clap::Args;
use hive_holder::{Launch, Pty};
use hive_os::wait::{PollFd, PollFlags, Timespec, poll};
use hive_term::Size;
use hive_term::marks::{MarkFilter, Sorted};
use hive_term::mask::Mask;
use rustix::io::{Errno, retry_on_intr};
use serde_json::json;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};

use self::cast::Cast;
use crate::failure::Failure;
use crate::output::{Outcome, Output};
use crate::raw::{lend, show, signal_pipe, terminal_size};

const MARKS: [(char, &str); 3] = [('i', "idle"), ('w', "working"), ('b', "blocked")];
const HINT: &str = "Recording. Ctrl+] then i, w or b marks idle, working or blocked.";
/// How long a lone Esc waits for the rest of a sequence.
const PATIENCE: Duration = Duration::from_millis(50);
/// More than a PTY holds. A process that the program left behind may print for ever.
const LAST_READS: usize = 64;

#[derive(Args)]
pub struct Arguments {
    /// A new file; recording-N.cast by default
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Mask the words, for a recording that others will see
    #[arg(long)]
    mask: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(Failure::new("USAGE", "recording needs a terminal"));
        }
        let numbered = |number: u64| PathBuf::from(format!("recording-{number}.cast"));
        let free = || (1..).map(numbered).find(|path| path.symlink_metadata().is_err());
        let path = self.out.or_else(free).unwrap_or_default();
        let name = path.display().to_string();
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => failure(format!("{name} exists already; give another --out")),
            _ => failure(format!("{name}: {error}")),
        };
        let file = File::create_new(&path).map_err(failed)?;
        let mut session = Session::start(self.command, file, self.mask.then(Mask::default))
            .inspect_err(|_| _ = fs::remove_file(&path))?;
        // A replay starts on an empty screen, so what is there now is scrolled away.
        let scroll = "\n".repeat(current_size().rows.into());
        let raw = lend(format!("\x1b[22;0t\x1b[999H{scroll}\x1b[H{HINT}\r\n").as_bytes())?;
        session.cast.output(b"\r\n");
        let ended = session.relay();
        drop(raw);
        ended?;
        let markers = session.cast.finish().map_err(failed)?;
        output.data(json!({"file": name, "markers": markers}), || {
            format!("recorded {name}; markers: {markers}")
        })
    }
}

fn failure(message: impl ToString) -> Failure {
    Failure::new("RECORD_FAILED", message)
}

fn current_size() -> Size {
    let usual = Size::new(80, 24);
    terminal_size().map_or(usual, |size| Size::new(size.columns, size.rows).clamped_or(usual))
}

/// Dropping it hangs up on the program, as closing a terminal does.
struct Session {
    pty: Pty,
    child: Child,
    cast: Cast,
    filter: MarkFilter,
    last_key: Instant,
    /// Keys that the program has not taken yet.
    unsent: Vec<u8>,
    told_to_end: UnixStream,
    resized: UnixStream,
    child_changed: UnixStream,
}

impl Session {
    fn start(argv: Vec<String>, file: File, mask: Option<Mask>) -> Result<Session, Failure> {
        let told_to_end = signal_pipe(&[SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let (resized, child_changed) = (signal_pipe(&[SIGWINCH])?, signal_pipe(&[SIGCHLD])?);
        let size = current_size();
        let pty = Pty::open(size)?;
        let env = hive_daemon::own_environment().into_iter().collect();
        let cwd = std::env::current_dir()?;
        let launch = Launch { argv, cwd, env, size, socket: PathBuf::new(), label: String::new() };
        Ok(Session {
            child: pty.spawn(&launch).map_err(failure)?,
            pty,
            cast: Cast::new(file, size, mask),
            filter: MarkFilter::new(MARKS.map(|(letter, _)| letter)),
            last_key: Instant::now(),
            unsent: Vec::new(),
            told_to_end,
            resized,
            child_changed,
        })
    }

    fn relay(&mut self) -> io::Result<()> {
        let mut buffer = [0; 16 << 10];
        loop {
            let [told_to_end, resized, child_changed, keys, _] = self.await_any()?;
            if told_to_end {
                return Ok(());
            }
            if resized && self.resized.read(&mut buffer)? > 0 {
                let size = current_size();
                self.cast.resize(size);
                self.pty.resize(size);
            }
            if child_changed && self.child_changed.read(&mut buffer)? > 0 && self.child.try_wait()?.is_some()
            {
                return (0..LAST_READS).try_for_each(|_| self.pass_output(&mut buffer));
            }
            if keys {
                // Anything else means that the terminal has closed.
                let Ok(length @ 1..) = retry_on_intr(|| rustix::io::read(io::stdin(), &mut buffer)) else {
                    return Ok(());
                };
                self.last_key = Instant::now();
                let sorted = self.filter.feed(&buffer[..length]);
                self.accept(sorted);
            } else if self.patience_left() == Some(Duration::ZERO) {
                let sorted = self.filter.flush();
                self.accept(sorted);
            }
            self.pass_output(&mut buffer)?;
            if !self.unsent.is_empty() {
                let written = or_nothing(rustix::io::write(&self.pty.master, &self.unsent))?;
                self.unsent.drain(..written);
            }
        }
    }

    fn await_any(&self) -> io::Result<[bool; 5]> {
        let stdin = io::stdin();
        let room = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        let mut sources = [
            PollFd::new(&self.told_to_end, PollFlags::IN),
            PollFd::new(&self.resized, PollFlags::IN),
            PollFd::new(&self.child_changed, PollFlags::IN),
            PollFd::new(&stdin, PollFlags::IN),
            PollFd::new(&self.pty.master, PollFlags::IN | room),
        ];
        let timeout = self.patience_left().and_then(|timeout| Timespec::try_from(timeout).ok());
        retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
        Ok(sources.map(|source| !source.revents().is_empty()))
    }

    fn patience_left(&self) -> Option<Duration> {
        self.filter.is_holding().then(|| PATIENCE.saturating_sub(self.last_key.elapsed()))
    }

    fn accept(&mut self, sorted: Sorted) {
        self.unsent.extend(sorted.bytes);
        for mark in sorted.marks {
            MARKS.iter().filter(|(letter, _)| *letter == mark).for_each(|(_, state)| self.cast.mark(state));
        }
    }

    fn pass_output(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let length = or_nothing(rustix::io::read(&self.pty.master, &mut *buffer))?;
        self.cast.output(&buffer[..length]);
        show(&buffer[..length])
    }
}

/// The PTY never blocks.
fn or_nothing(moved: Result<usize, Errno>) -> io::Result<usize> {
    match moved {
        Err(Errno::AGAIN | Errno::INTR) => Ok(0),
        moved => Ok(moved?),
    }
}
