//! A raw terminal stream. Each has a connection of its own to the holder, so a slow client is the holder's
//! to skip ahead, and costs the daemon no memory.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_holder::wire::{Event, Request};
use hive_protocol::methods::{AttachInput, AttachOutput, Attached, Exit, TerminalAttach, TerminalSize};
use hive_protocol::{Code, Error, frame};
use hive_term::{CaptureRange, CaptureRequest, Palette, Size};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::pane::Pane;
use crate::pane::link::{HolderEvents, HolderRequests};
use crate::server::connection::{Call, Connection, FrameReader, Incoming};
use crate::server::dispatch::Serve;

/// In base64 this stays well within a frame.
const BYTES_PER_FRAME: usize = 256 * 1024;
/// In JSON, an escape character takes six bytes.
const HISTORY_BYTES_PER_FRAME: usize = 128 * 1024;
const HISTORY: CaptureRequest = CaptureRequest { range: CaptureRange::Recent, lines: u32::MAX, styled: true };
/// A mirror gets this much output in each period. The screen stands in for the rest.
const MIRRORED_BYTES: usize = 24 * 1024;
const PERIOD: Duration = Duration::from_millis(33);

impl Serve for TerminalAttach {
    async fn serve(self, call: &Call<'_>) -> Result<Attached, Error> {
        let pane = call.fleet.find(&self.pane)?;
        let connect = async {
            let (events, mut requests) = call.fleet.connect(pane.id).await?;
            for request in [Some(Request::Screens(false)), self.size.map(resize), Some(Request::Watch(true))]
                .iter()
                .flatten()
            {
                requests.send(request).await?;
            }
            io::Result::Ok((events, requests))
        };
        let (events, requests) = connect.await.map_err(|error| match pane.state().exit() {
            Some(_) => pane.state().not_running(),
            None => Code::Unavailable.error(format!("the pane's holder takes no more clients: {error}")),
        })?;
        let attached = Attached { pane: pane.id };
        call.after_reply(move |Connection { reader, writer }| async move {
            let (mut watcher, holder) =
                (Watcher { pane: pane.clone(), is_looking: false }, Mutex::new(requests));
            watcher.look(!self.mirror);
            let pace = self.mirror.then(Pace::new);
            tokio::select! {
                _ = show(&pane, events, &holder, writer, pace) => {}
                _ = take_input(&mut watcher, reader, &holder) => {}
            }
            watcher.look(false);
        });
        Ok(attached)
    }
}

struct Watcher {
    pane: Rc<Pane>,
    is_looking: bool,
}

impl Watcher {
    fn look(&mut self, is_looking: bool) {
        if std::mem::replace(&mut self.is_looking, is_looking) != is_looking {
            self.pane.watch(is_looking);
        }
    }
}

/// Keeps a flood from costing the daemon and a mirror more than its screens do.
struct Pace {
    period_end: Instant,
    bytes: usize,
    /// The holder was told to send nothing until the period ends.
    is_paused: bool,
    /// The screen is arriving, maybe in parts.
    is_in_screen: bool,
}

impl Pace {
    fn new() -> Pace {
        Pace { period_end: Instant::now(), bytes: 0, is_paused: false, is_in_screen: false }
    }

    /// True if the holder is to pause. What it has already sent still counts, since it may be half a screen.
    fn count(&mut self, output: &[u8]) -> bool {
        if !self.is_paused && self.period_end <= Instant::now() {
            (self.period_end, self.bytes) = (Instant::now() + PERIOD, 0);
        }
        // Or a large screen would be a flood by itself, for ever.
        if hive_term::restored_size(output).is_some() {
            self.is_in_screen = true;
        }
        if !self.is_in_screen {
            self.bytes += output.len();
        }
        self.is_in_screen &= !output.ends_with(b"\x1b[?2026l");
        self.bytes > MIRRORED_BYTES && !std::mem::replace(&mut self.is_paused, true)
    }
}

/// A mirror's stream outlasts the program, whose scrollback can still be asked for.
async fn show(
    pane: &Pane,
    mut events: HolderEvents,
    holder: &Mutex<HolderRequests>,
    mut client: OwnedWriteHalf,
    mut pace: Option<Pace>,
) -> io::Result<()> {
    let (mut has_shown, mut ending) = (false, None);
    // The holder of a program that has already ended says so before it sends the last screen.
    while !(has_shown && ending.is_some() && pace.is_none()) {
        let event = match pace.as_mut().filter(|pace| pace.is_paused) {
            None => events.next().await,
            Some(pace) => tokio::select! {
                event = events.next() => event,
                () = sleep_until(pace.period_end) => {
                    *pace = Pace::new();
                    holder.lock().await.send(&Request::Watch(true)).await?;
                    continue;
                }
            },
        };
        match event {
            Some(Event::Output(bytes)) => {
                if pace.as_mut().is_some_and(|pace| pace.count(&bytes)) {
                    holder.lock().await.send(&Request::Watch(false)).await?;
                }
                for chunk in bytes.chunks(BYTES_PER_FRAME) {
                    client.write_all(&frame::encode(&AttachOutput::Output(STANDARD.encode(chunk)))).await?;
                }
                has_shown = true;
            }
            Some(Event::Captured { capture, .. }) => send_history(&capture.text, &mut client).await?,
            Some(Event::Exited(exit)) => {
                ending = Some(AttachOutput::Exited(Exit { code: exit.code, signal: exit.signal }))
            }
            Some(_) => {}
            None => break,
        }
    }
    let ending = ending.filter(|_| !pane.state().is_closed());
    client.write_all(&frame::encode(&ending.unwrap_or(AttachOutput::Closed {}))).await
}

async fn send_history(mut rest: &str, client: &mut OwnedWriteHalf) -> io::Result<()> {
    loop {
        let text;
        (text, rest) = rest.split_at(rest.floor_char_boundary(HISTORY_BYTES_PER_FRAME));
        let part = AttachOutput::History { text: text.to_owned(), more: !rest.is_empty() };
        client.write_all(&frame::encode(&part)).await?;
        if rest.is_empty() {
            return Ok(());
        }
    }
}

async fn take_input(
    watcher: &mut Watcher,
    mut client: FrameReader,
    holder: &Mutex<HolderRequests>,
) -> Option<()> {
    while let Incoming::Frame(line) = client.next().await {
        let request = match serde_json::from_slice(&line).ok()? {
            AttachInput::Input(text) => {
                let bytes = STANDARD.decode(text).ok()?;
                if !watcher.pane.admit_keys(&bytes).await {
                    continue;
                }
                Request::Input { token: None, bytes }
            }
            AttachInput::Resize(size) => resize(size),
            AttachInput::Palette { foreground, background, ansi } => {
                Request::Palette(Palette { foreground, background, ansi })
            }
            AttachInput::History {} => Request::Capture { id: 0, request: HISTORY },
            AttachInput::Watching(is_looking) => {
                watcher.look(is_looking);
                continue;
            }
        };
        // A holder that is gone ends the stream from the other side, with the reason.
        let _ = holder.lock().await.send(&request).await;
    }
    None
}

fn resize(size: TerminalSize) -> Request {
    Request::Resize(Size::new(size.columns, size.rows))
}
