//! The loop: it sleeps until the PTY, a client, the child's exit or a pending deadline needs it.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant, SystemTime};

use hive_os::wait::{PollFd, PollFlags, Timespec};
use hive_term::{Size, Terminal};
use rustix::io::Errno;

use crate::child::Pty;
use crate::connection::{Connection, Watch};
use crate::launch::{Launch, LaunchError, Started};
use crate::long_lines::LongLines;
use crate::queue::Queue;
use crate::state::State;
use crate::wire::{self, Event, Exit, Hello, InputOutcome, Report, Request};

/// Floods are fed in large batches, which is what lets the emulator skip lines.
const BATCH_BYTES: usize = 64 * 1024;
/// How long a batch of a flood may take to fill.
const GATHERING: Duration = Duration::from_millis(2);
/// An echo or a spinner's frame is shorter. A second read would only find nothing.
const SHORT_READ_BYTES: usize = 256;
/// More than a PTY can hold, so all that the child wrote; a grandchild may go on for ever.
const BATCHES_AFTER_EXIT: usize = 4;
/// Limit on panes: connections to a holder. A further one is closed.
const MAX_CONNECTIONS: usize = 64;
const MAX_SOURCES: usize = MAX_CONNECTIONS + 3;
/// Accepting fails when descriptors run out, and would fail again at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(20);
/// Ends any sequence that was cut short, and resets the terminal.
const RESET: &[u8] = b"\x18\x1bc";
/// As a shell's, for a command that cannot be run.
const NOT_STARTED: i32 = 127;
const FRAME_START: &[u8] = b"\x1b[?2026h";

pub struct Holder {
    listener: UnixListener,
    socket: PathBuf,
    label: String,
    /// `None` once it can no longer be read.
    pty: Option<Pty>,
    child: Child,
    /// While it sleeps: what it starts when it wakes.
    next_launch: Option<Box<Launch>>,
    child_signals: UnixStream,
    input: Queue,
    input_tokens: VecDeque<String>,
    long_lines: LongLines,
    connections: Vec<Connection>,
    state: State,
    batch: Vec<u8>,
    started: Instant,
    closing: bool,
}

fn wall_clock_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}

fn child_signals() -> io::Result<UnixStream> {
    let (receiver, sender) = UnixStream::pair()?;
    receiver.set_nonblocking(true)?;
    // This one asks to listen again.
    signal_hook::low_level::pipe::register(libc::SIGURG, sender.try_clone()?)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, sender)?;
    Ok(receiver)
}

impl Holder {
    pub fn new(listener: UnixListener, launch: Launch) -> Result<Self, LaunchError> {
        let size = launch.size.clamped_or(Size::default());
        let child_signals = child_signals().map_err(LaunchError::holder)?;
        let pty = Pty::open(size).map_err(LaunchError::holder)?;
        let child = pty.spawn(&launch)?;
        Ok(Self {
            listener,
            socket: launch.socket,
            label: launch.label,
            state: State::new(Terminal::new(size), pty.foreground(), wall_clock_ms()),
            pty: Some(pty),
            child,
            next_launch: None,
            child_signals,
            input: Queue::default(),
            input_tokens: VecDeque::new(),
            long_lines: LongLines::default(),
            connections: Vec::new(),
            batch: Vec::with_capacity(BATCH_BYTES),
            started: Instant::now(),
            closing: false,
        })
    }

    pub fn started(&self) -> Started {
        Started { holder_pid: std::process::id(), child_pid: self.child.id() }
    }

    pub fn serve(mut self) -> io::Result<()> {
        hive_os::own::release_spare_memory();
        while !self.closing {
            self.turn()?;
        }
        if !self.state.is_asleep {
            crate::session::end(&mut self.child, || self.pty = None);
        }
        self.check_exit();
        let removed = std::fs::remove_file(&self.socket);
        self.publish();
        removed
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    fn turn(&mut self) -> io::Result<()> {
        let ready = self.wait()?;
        let (listener, child, pty) = (ready[0], ready[1], ready[2 + self.connections.len()]);
        if pty {
            self.read_output(SHORT_READ_BYTES);
        }
        if child {
            let _ = self.child_signals.read(&mut [0; 64]);
            self.check_exit();
            if !self.socket.exists()
                && let Ok(listener) = crate::socket::bind(&self.socket)
            {
                self.listener = listener;
            }
        }
        for (index, ready) in ready[2..2 + self.connections.len()].iter().enumerate() {
            if *ready {
                self.connections[index].read();
            }
            self.serve_requests(index);
        }
        self.connections.retain(|connection| !connection.ended);
        if listener {
            self.accept();
        }
        self.flush_input();
        self.publish();
        Ok(())
    }

    /// Whether each is ready: the listener, the child's signal, every connection, and last the PTY.
    /// This runs for each frame of a spinner, so it allocates nothing.
    fn wait(&self) -> io::Result<[bool; MAX_SOURCES]> {
        let writable = if self.input.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        let mut sources: [PollFd<'_>; MAX_SOURCES] =
            std::array::from_fn(|_| PollFd::new(&self.listener, PollFlags::IN));
        let others = std::iter::once(PollFd::new(&self.child_signals, PollFlags::IN))
            .chain(self.connections.iter().map(|client| PollFd::new(&client.stream, client.interest())))
            .chain(self.pty.iter().map(|pty| PollFd::new(&pty.master, PollFlags::IN | writable)));
        let mut count = 1;
        for source in others {
            sources[count] = source;
            count += 1;
        }

        let deadline = [self.screen_due(), self.state.hint_due(), self.state.report_pace.due]
            .into_iter()
            .flatten()
            .min();
        let timeout = deadline.map(|due| Duration::from_millis(due).saturating_sub(self.started.elapsed()));
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        match hive_os::wait::poll(&mut sources[..count], timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR | Errno::NOMEM) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(sources.map(|source| !source.revents().is_empty()))
    }

    /// Screens are taken only while somebody wants them.
    fn screen_due(&self) -> Option<u64> {
        self.state.screen_due().filter(|_| self.connections.iter().any(|client| client.wants_screens))
    }

    fn take_due_screen(&mut self) {
        let now = self.now();
        if self.screen_due().is_some_and(|due| due <= now) {
            self.state.take_screen(now);
        }
    }

    fn publish(&mut self) {
        self.take_due_screen();
        let now = self.now();
        if self.state.report_pace.due.is_some_and(|due| due <= now) {
            self.state.release_reports();
        }
        if self.state.hint_due().is_some_and(|due| due <= now) {
            self.state.take_hint(now);
            self.check_foreground();
        }
        self.connections.iter_mut().for_each(|connection| connection.catch_up(&self.state));
    }

    fn check_foreground(&mut self) {
        self.state.note_foreground(self.pty.as_ref().and_then(Pty::foreground), self.now());
    }

    /// Reads one batch, or no more than a first read of under `short` bytes. True if the batch was full.
    fn read_output(&mut self, short: usize) -> bool {
        let mut batch = std::mem::take(&mut self.batch);
        batch.clear();
        // A PTY gives a flood a few lines at a time, too few for the emulator to skip any.
        let gathered_by = self.state.pace.is_flooded.then(|| Instant::now() + GATHERING);
        while let Some(pty) = self.pty.as_ref().filter(|_| batch.len() < batch.capacity()) {
            match rustix::io::read(&pty.master, rustix::buffer::spare_capacity(&mut batch)) {
                Ok(1..) if batch.len() < short && gathered_by.is_none() => break,
                Ok(1..) | Err(Errno::INTR) => {}
                Err(Errno::AGAIN) if gathered_by.is_some_and(|deadline| pty.has_output_by(deadline)) => {}
                Err(Errno::AGAIN) => break,
                _ => self.pty = None,
            }
        }
        if !batch.is_empty() {
            let (frames, rest) = hive_term::split_after_last_frame(&batch);
            if !frames.is_empty() && !rest.is_empty() {
                self.feed(frames);
                // If the rest opens another frame, this is the only moment when the screen is whole.
                if rest.windows(FRAME_START.len()).any(|window| window == FRAME_START) {
                    self.take_due_screen();
                }
                self.feed(rest);
            } else {
                self.feed(&batch);
            }
        }
        self.batch = batch;
        self.batch.len() == self.batch.capacity()
    }

    fn feed(&mut self, bytes: &[u8]) {
        let (now, at_ms) = (self.now(), wall_clock_ms());
        let terminal = &mut self.state.terminal;
        terminal.set_pass_through(self.connections.iter().any(|client| client.watch == Watch::Live));
        terminal.feed(bytes, now);
        let (replies, output, reports) =
            (terminal.take_replies(), terminal.take_pass_through(), terminal.take_reports());
        self.state.note_output(bytes, now, at_ms);
        // Whoever hears of a report will want the screen that goes with it.
        self.state.pace.has_news |= !reports.is_empty();
        if self.input.len() < wire::MAX_QUEUED_INPUT {
            self.input.push(&replies);
        }
        // An echo does not wait for the screen to be taken.
        for watcher in self.connections.iter_mut().filter(|client| client.watch == Watch::Live) {
            watcher.send_output(&output);
            watcher.flush();
        }
        if self.state.pace.has_news {
            self.check_foreground();
        }
        for report in reports {
            self.state.add_report(Report { report, at_ms, foreground: self.state.foreground }, now);
            self.connections.iter_mut().for_each(|connection| connection.send_reports(&self.state));
        }
    }

    fn flush_input(&mut self) {
        if let Some(pty) = &self.pty {
            self.input.flush(&pty.master);
        }
    }

    fn check_exit(&mut self) {
        if self.state.exit.is_none()
            && !self.state.is_asleep
            && let Ok(Some(status)) = self.child.try_wait()
        {
            let _drained = (0..BATCHES_AFTER_EXIT).any(|_| !self.read_output(0));
            self.input = Queue::default();
            self.state.release_reports();
            self.state.take_screen(self.now());
            self.state.exit =
                Some(Exit { code: status.code(), signal: status.signal(), at_ms: wall_clock_ms() });
        }
    }

    fn accept(&mut self) {
        let Ok((stream, _)) = self.listener.accept() else { return std::thread::sleep(PAUSE_AFTER_FAILURE) };
        if self.connections.len() >= MAX_CONNECTIONS || stream.set_nonblocking(true).is_err() {
            return;
        }
        self.check_foreground();
        self.refresh_screen();
        self.state.release_reports();
        self.connections.push(Connection::new(stream, &self.hello(), &self.state));
    }

    fn hello(&self) -> Event {
        let Started { holder_pid, child_pid } = self.started();
        Event::Hello(Hello {
            version: wire::VERSION,
            holder_pid,
            child_pid,
            label: self.label.clone(),
            size: self.state.terminal.size(),
            input_tokens: self.input_tokens.iter().cloned().collect(),
        })
    }

    fn sleep(&mut self, launch: Box<Launch>) {
        self.check_exit();
        if self.state.exit.is_none() && !self.state.is_asleep {
            // What a program prints as it leaves is never read, so the screen stays as it was.
            crate::session::end(&mut self.child, || self.pty = None);
            (self.input, self.state.is_asleep, self.next_launch) = (Queue::default(), true, Some(launch));
            (self.state.reports, self.state.foreground) = (Vec::new(), None);
        }
    }

    fn wake(&mut self) {
        let Some(launch) = self.next_launch.take() else { return };
        let pty = Pty::open(self.state.terminal.size()).map_err(LaunchError::holder);
        self.state.is_asleep = false;
        self.feed(RESET);
        match pty.and_then(|pty| Ok((pty.spawn(&launch)?, pty))) {
            Ok((child, pty)) => {
                (self.child, self.pty, self.label) = (child, Some(pty), launch.label);
                self.check_foreground();
            }
            Err(error) => {
                self.feed(format!("hive: {error}\r\n").as_bytes());
                self.state.exit =
                    Some(Exit { code: Some(NOT_STARTED), signal: None, at_ms: wall_clock_ms() });
            }
        }
        self.state.take_screen(self.now());
        let hello = self.hello();
        self.connections.iter_mut().for_each(|connection| connection.greet_anew(&hello));
    }

    /// Brings the screen up to date ahead of its time, unless that would show half a frame.
    fn refresh_screen(&mut self) {
        if !self.state.terminal.is_mid_frame(self.now()) {
            self.state.take_screen(self.now());
        }
    }

    fn serve_requests(&mut self, index: usize) {
        while let Some(request) = self.connections[index].next_request() {
            match request {
                Request::Input { token, bytes } => {
                    let outcome = self.accept_input(token.as_ref(), &bytes);
                    self.connections[index].send(&Event::InputAck { token, outcome });
                }
                Request::Resize(size) => self.resize(size),
                Request::Watch(on) => {
                    self.connections[index].watch = if on { Watch::NeedsRestore } else { Watch::Off }
                }
                Request::Screens(on) => self.connections[index].wants_screens = on,
                Request::Capture { id, request } => {
                    self.refresh_screen();
                    let (revision, capture) = (self.state.revision, self.state.terminal.capture(request));
                    self.connections[index].send(&Event::Captured { id, revision, capture });
                }
                Request::Measure { id } => {
                    let history = self.state.terminal.history_size();
                    self.connections[index].send(&Event::Measured { id, history });
                }
                Request::Palette(palette) => self.state.terminal.set_palette(palette),
                Request::Sleep(launch) => self.sleep(launch),
                Request::Wake => self.wake(),
                Request::Close => self.closing = true,
                Request::Unknown => {}
            }
        }
    }

    fn accept_input(&mut self, token: Option<&String>, bytes: &[u8]) -> InputOutcome {
        if token.is_some_and(|token| self.input_tokens.contains(token)) {
            return InputOutcome::Repeated;
        }
        if self.state.exit.is_some() || self.pty.is_none() {
            return InputOutcome::Exited;
        }
        if self.input.len() + bytes.len() > wire::MAX_QUEUED_INPUT {
            return InputOutcome::QueueFull;
        }
        self.input.push(&self.long_lines.in_pieces(bytes, self.pty.as_ref().and_then(Pty::end_of_file)));
        self.state.pace.note_key(self.now());
        self.flush_input();
        self.input_tokens.extend(token.cloned());
        if self.input_tokens.len() > wire::REMEMBERED_TOKENS {
            self.input_tokens.pop_front();
        }
        if bytes.iter().any(|byte| matches!(byte, b'\r' | b'\n')) {
            self.state.restart_hints(self.now());
        }
        InputOutcome::Accepted
    }

    fn resize(&mut self, size: Size) {
        let before = self.state.terminal.size();
        let size = self.state.terminal.resize(size);
        if size != before {
            self.pty.iter().for_each(|pty| pty.resize(size));
            self.state.note_resize(wall_clock_ms());
            // Terminals differ in how they move text when resized.
            for watcher in self.connections.iter_mut().filter(|client| client.watch == Watch::Live) {
                watcher.watch = Watch::NeedsRestore;
            }
        }
    }
}
