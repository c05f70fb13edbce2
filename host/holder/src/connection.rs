//! One client. It is sent what it has not yet seen when it has room, so a slow one costs bounded memory.

use std::io::{ErrorKind, Read};
use std::os::unix::net::UnixStream;

use hive_os::wait::PollFlags;

use crate::queue::Queue;
use crate::state::State;
use crate::wire::{self, Decoder, Event, Request};

/// Limit on panes: bytes of output that a watcher has not read. It gets no news until it has caught up, and
/// then the screen.
const LAGGING_BYTES: usize = 256 * 1024;
/// With more than this unsent, its requests wait too. Below it, a lagging watcher can still type.
const STALLED_BYTES: usize = 2 * 1024 * 1024;
const OUTPUT_CHUNK_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Off,
    NeedsRestore,
    Live,
}

pub struct Connection {
    pub stream: UnixStream,
    pub watch: Watch,
    pub wants_screens: bool,
    pub ended: bool,
    stalled: bool,
    decoder: Decoder,
    outbox: Queue,
    seen_revision: u64,
    seen_report: u64,
    seen_hints: u64,
    seen_exit: bool,
    seen_asleep: bool,
}

impl Connection {
    /// Queues `hello` and the current screen. The rest of the state follows with the first `catch_up`.
    pub fn new(stream: UnixStream, hello: &Event, state: &State) -> Self {
        let mut connection = Self {
            stream,
            watch: Watch::Off,
            wants_screens: true,
            ended: false,
            stalled: false,
            decoder: Decoder::default(),
            outbox: Queue::default(),
            seen_revision: state.revision,
            seen_report: 0,
            seen_hints: 0,
            seen_exit: false,
            seen_asleep: false,
        };
        connection.send(hello);
        connection.outbox.push(&state.screen_frame);
        connection
    }

    /// For another child, whose screen follows.
    pub fn greet_anew(&mut self, hello: &Event) {
        self.send(hello);
        self.seen_asleep = false;
        if self.watch == Watch::Live {
            self.watch = Watch::NeedsRestore;
        }
    }

    pub fn interest(&self) -> PollFlags {
        if self.stalled {
            PollFlags::OUT
        } else if self.outbox.is_empty() {
            PollFlags::IN
        } else {
            PollFlags::IN | PollFlags::OUT
        }
    }

    pub fn send(&mut self, event: &Event) {
        match wire::encode(event) {
            Ok(frame) => self.outbox.push(&frame),
            Err(_) => self.ended = true,
        }
    }

    pub fn flush(&mut self) {
        self.outbox.flush(&self.stream);
    }

    pub fn read(&mut self) {
        if self.stalled {
            return;
        }
        let mut buffer = [0; 4096];
        match self.stream.read(&mut buffer) {
            Ok(count @ 1..) => self.decoder.push(&buffer[..count]),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => self.ended = true,
        }
    }

    pub fn next_request(&mut self) -> Option<Request> {
        self.stalled = self.outbox.len() > STALLED_BYTES;
        if self.stalled {
            return None;
        }
        self.decoder.pop().inspect_err(|_| self.ended = true).ok()?
    }

    pub fn send_output(&mut self, bytes: &[u8]) {
        if self.watch == Watch::Live && self.outbox.len() > LAGGING_BYTES {
            self.watch = Watch::NeedsRestore;
        }
        if self.watch == Watch::Live {
            bytes.chunks(OUTPUT_CHUNK_BYTES).for_each(|chunk| self.send(&Event::Output(chunk.to_vec())));
        }
    }

    pub fn send_reports(&mut self, state: &State) {
        for (serial, report) in
            state.reports.iter().take_while(|(serial, _)| *serial <= state.released_report)
        {
            if *serial > self.seen_report && self.outbox.len() <= LAGGING_BYTES {
                self.seen_report = *serial;
                self.send(&Event::Report(report.clone()));
            }
        }
    }

    /// Afterwards the client either has all the news or has unsent bytes, whose leaving wakes the holder.
    pub fn catch_up(&mut self, state: &State) {
        loop {
            self.flush();
            if !self.outbox.is_empty() {
                return;
            }
            self.queue_news(state);
            if self.outbox.is_empty() {
                return;
            }
        }
    }

    fn queue_news(&mut self, state: &State) {
        self.send_reports(state);
        if self.watch == Watch::NeedsRestore && self.outbox.len() <= LAGGING_BYTES {
            self.watch = Watch::Live;
            self.send_output(&state.terminal.restore_bytes());
        }
        if self.wants_screens && self.seen_revision != state.revision {
            self.seen_revision = state.revision;
            self.outbox.push(&state.screen_frame);
        }
        // After the screen, whose own foreground group may be older.
        if std::mem::replace(&mut self.seen_hints, state.hints) != state.hints && state.exit.is_none() {
            self.send(&Event::Foreground { pgid: state.foreground });
        }
        if state.is_asleep && !std::mem::replace(&mut self.seen_asleep, true) {
            self.send(&Event::Asleep);
        }
        if let Some(exit) = state.exit.filter(|_| !self.seen_exit) {
            self.seen_exit = true;
            self.send(&Event::Exited(exit));
        }
    }
}
