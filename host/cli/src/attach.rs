//! `hive attach`: the user's terminal becomes a pane's, and is put back afterwards.

use std::io::{self, IsTerminal, Read};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::Args;
use hive_os::wait::{PollFd, PollFlags, Timespec, poll};
use hive_protocol::PaneRef;
use hive_protocol::client::Stream;
use hive_protocol::methods::{AgentExplain, AttachInput, AttachOutput, Exit, TerminalAttach};
use hive_term::attach::{self, DetachKey, InputFilter};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};
use crate::raw::{lend, show, signal_pipe, suspend, terminal_size};

#[derive(Args)]
pub struct Arguments {
    /// A pane's id or name
    pane: String,
    /// The key that leaves the pane running and gives you your terminal back
    #[arg(long, value_name = "KEY", env = "HIVE_DETACH_KEY", default_value = "ctrl+]")]
    detach_key: DetachKey,
}

enum Ending {
    Detached,
    Suspended,
    Exited(Exit),
    Closed,
    DaemonLost,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let host = Host::find()?;
    let request = |pane| TerminalAttach { pane, size: terminal_size(), mirror: false };
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Failure::new(
            "USAGE",
            "attaching needs a terminal; `hive ctl screen` prints a pane without one",
        ));
    }
    let pane = PaneRef(arguments.pane.clone());
    if let Some(own) = host.own_pane() {
        let explained = host.call(&AgentExplain { target: Some(pane.clone()), pane: None })?;
        if explained.pane == own {
            return Err(Failure::new("USAGE", "this is that pane; it cannot show itself"));
        }
    }
    let mut relay = Relay::new(arguments.detach_key)?;
    let (attached, mut stream) = host.open(&request(pane))?;
    let mut raw = Some(lend(&attach::enter())?);
    let ending = loop {
        match relay.run(&mut stream)? {
            Ending::DaemonLost if host.crashed() => stream = host.open(&request(attached.pane.into()))?.1,
            Ending::Suspended => {
                drop((stream, raw.take()));
                if !suspend(&relay.told_to_end)? {
                    break Ending::Suspended;
                }
                stream = host.open(&request(attached.pane.into()))?.1;
                raw = Some(lend(&attach::enter())?);
            }
            ending => break ending,
        }
    };
    drop(raw);
    let pane = &arguments.pane;
    Output { json: false }.remark(&match ending {
        Ending::Detached | Ending::Suspended => format!("detached from {pane}, which keeps running"),
        Ending::Exited(exit) => format!("{pane} {exit}"),
        Ending::Closed => format!("{pane} was closed"),
        Ending::DaemonLost => format!("the daemon was stopped; `hive attach {pane}` returns to the pane"),
    });
    Ok(ExitCode::SUCCESS)
}

struct Relay {
    filter: InputFilter,
    last_key: Instant,
    resized: UnixStream,
    told_to_end: UnixStream,
    told_to_stop: UnixStream,
}

impl Relay {
    fn new(detach_key: DetachKey) -> io::Result<Relay> {
        Ok(Relay {
            filter: InputFilter::new(detach_key),
            last_key: Instant::now(),
            resized: signal_pipe(&[SIGWINCH])?,
            told_to_end: signal_pipe(&[SIGHUP, SIGINT, SIGQUIT, SIGTERM])?,
            told_to_stop: signal_pipe(&[SIGTSTP])?,
        })
    }

    fn run(&mut self, stream: &mut Stream) -> io::Result<Ending> {
        loop {
            let [told_to_end, told_to_stop, resized, keys, output] = self.await_any(stream)?;
            if told_to_end {
                return Ok(Ending::Detached);
            }
            if told_to_stop && self.told_to_stop.read(&mut [0; 64])? > 0 {
                return Ok(Ending::Suspended);
            }
            if output && let Some(ending) = show_next(stream)? {
                return Ok(ending);
            }
            let mut inputs = Vec::new();
            if resized && self.resized.read(&mut [0; 64])? > 0 {
                inputs.extend(terminal_size().map(AttachInput::Resize));
            }
            let (bytes, detach) = if keys { self.read_keys() } else { (self.overdue_keys(), false) };
            inputs.extend((!bytes.is_empty()).then(|| AttachInput::Input(STANDARD.encode(bytes))));
            inputs.extend(self.filter.take_palette().map(|palette| AttachInput::Palette {
                foreground: palette.foreground,
                background: palette.background,
                ansi: palette.ansi,
            }));
            // If the daemon is gone, the next read says so.
            let _ = inputs.iter().try_for_each(|input| stream.send(input));
            if detach {
                return Ok(Ending::Detached);
            }
        }
    }

    fn await_any(&self, stream: &Stream) -> io::Result<[bool; 5]> {
        let stdin = io::stdin();
        let mut sources = [
            PollFd::new(&self.told_to_end, PollFlags::IN),
            PollFd::new(&self.told_to_stop, PollFlags::IN),
            PollFd::new(&self.resized, PollFlags::IN),
            PollFd::new(&stdin, PollFlags::IN),
            PollFd::new(stream.socket(), PollFlags::IN),
        ];
        let timeout = if stream.has_buffered() { Some(Duration::ZERO) } else { self.patience_left() };
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        rustix::io::retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
        let mut ready = sources.map(|source| !source.revents().is_empty());
        ready[4] |= stream.has_buffered();
        Ok(ready)
    }

    /// How much longer the filter waits for the rest of a sequence, however much output comes meanwhile.
    fn patience_left(&self) -> Option<Duration> {
        self.filter.timeout().map(|timeout| timeout.saturating_sub(self.last_key.elapsed()))
    }

    fn overdue_keys(&mut self) -> Vec<u8> {
        if self.patience_left() == Some(Duration::ZERO) { self.filter.flush() } else { Vec::new() }
    }

    /// The bytes for the pane, and whether to detach after them.
    fn read_keys(&mut self) -> (Vec<u8>, bool) {
        let mut buffer = [0; 4096];
        match rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut buffer)) {
            Ok(length @ 1..) => {
                self.last_key = Instant::now();
                let filtered = self.filter.feed(&buffer[..length]);
                (filtered.bytes, filtered.detach)
            }
            // The terminal has closed.
            _ => (Vec::new(), true),
        }
    }
}

fn show_next(stream: &mut Stream) -> io::Result<Option<Ending>> {
    let Ok(Some(frame)) = stream.receive_frame() else { return Ok(Some(Ending::DaemonLost)) };
    match serde_json::from_slice(&frame) {
        Ok(AttachOutput::Output(text)) => {
            show(&STANDARD.decode(text).map_err(io::Error::other)?).map(|()| None)
        }
        Ok(AttachOutput::Exited(exit)) => Ok(Some(Ending::Exited(exit))),
        Ok(AttachOutput::Closed {}) => Ok(Some(Ending::Closed)),
        // From a newer daemon.
        Ok(_) | Err(_) => Ok(None),
    }
}
