//! Observe and control streams: a whole capture for each change, and nothing in between.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::future::pending;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::event::ResyncReason;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, Method, frame};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};

use super::read::View;
use super::write::{give_input, not_started, rejected};
use super::{bad_params, check_range, locate};
use crate::base::events::Subscriber;
use crate::base::invalid;
use crate::fleet::Fleet;
use crate::pane::{Pane, PaneState};
use crate::server::connection::{Call, Connection, FrameReader, Incoming};
use crate::server::dispatch::Serve;
use crate::server::methods::events;

/// Limit on terminals over UHP: streams, on both sockets together. More are refused.
pub const MAX_STREAMS: usize = 8;
pub const QUEUE_CAPACITY: usize = 2;
/// Limit on terminals over UHP: bytes of a stream's frame. The rest is cut.
pub const MAX_FRAME_TEXT: usize = 64 * 1024;
/// Limit on terminals over UHP: lines of a stream's frame. More are refused.
pub const MAX_LINES: u64 = 200;
const DEFAULT_LINES: u32 = 80;
/// Limit on terminals over UHP: the least time between two frames of a stream. A reader that lags gets the
/// newest screen.
const BETWEEN_FRAMES: Duration = Duration::from_millis(25);
/// Limit on terminals over UHP: how long a reader may leave its queue full. Then it gets
/// `terminal.resync_required`, and its stream ends.
const READER_PATIENCE: Duration = Duration::from_secs(2);
const LAST_WORD_PATIENCE: Duration = Duration::from_secs(30);

const RESYNC: Event = Event::TerminalResyncRequired { reason: ResyncReason::SubscriberOverflow };

type Queue = mpsc::Sender<Vec<u8>>;

#[derive(Default)]
pub struct Streams {
    open: Cell<usize>,
    /// Terminals that have a control stream.
    controlled: RefCell<HashSet<String>>,
}

impl Streams {
    pub fn open(&self) -> usize {
        self.open.get()
    }
}

/// Holds its place among the streams until it is dropped.
struct Stream {
    fleet: Rc<Fleet>,
    streams: Rc<Streams>,
    pane: Rc<Pane>,
    locator: Locator,
    view: View,
    controls: bool,
    /// UHP counts a stream among the subscribers.
    _place: Subscriber,
}

impl Serve for BackendSubscribe {
    async fn serve(self, call: &Call<'_>) -> Result<Subscription, Error> {
        events::stream(call, self.after_sequence, "terminal.", RESYNC)
    }
}

impl Serve for BackendObserve {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalStream, Error> {
        Stream::open(call, self.locator(), view(self.mode, self.lines, self.ansi)?, false)
    }
}

impl Serve for BackendControl {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalStream, Error> {
        let view = view(self.mode, self.lines, self.ansi).map_err(not_started)?;
        Stream::open(call, self.locator(), view, true).map_err(rejected)
    }
}

fn view(mode: Option<CaptureMode>, lines: Option<u32>, ansi: Option<bool>) -> Result<View, Error> {
    let (mode, lines) = (mode.unwrap_or(CaptureMode::Visible), lines.unwrap_or(DEFAULT_LINES));
    if mode == CaptureMode::Detection {
        return Err(bad_params("a stream's `mode` is `visible` or `recent_unwrapped`"));
    }
    check_range("`lines`", lines.into(), 1..=MAX_LINES)?;
    Ok(View { mode, lines, ansi: ansi.unwrap_or(true), bytes: MAX_FRAME_TEXT })
}

impl Stream {
    fn open(call: &Call<'_>, locator: Locator, view: View, controls: bool) -> Result<TerminalStream, Error> {
        let (pane, streams) = (locate(call.fleet, &locator)?, &call.daemon.streams);
        if streams.open() == MAX_STREAMS {
            return Err(Code::LimitExceeded.error(format!("{MAX_STREAMS} terminal streams are open already")));
        }
        let _place = call.subscribe(None, |_| false)?;
        if controls && !streams.controlled.borrow_mut().insert(locator.terminal_id.clone()) {
            return Err(Code::ControlConflict.error("another client controls this terminal"));
        }
        streams.open.set(streams.open() + 1);
        let reply = TerminalStream {
            mode: if controls { "control" } else { "observe" }.to_owned(),
            identity: pane.terminal_identity(),
            sequence: call.fleet.events.sequence(),
            content_revision: pane.state().screen_revision(),
            ansi: view.ansi,
            capture_mode: view.mode,
            lines: view.lines,
            frame_bytes: MAX_FRAME_TEXT,
            queue_capacity: QUEUE_CAPACITY,
            loss_behavior: "resync_required_then_close".to_owned(),
        };
        let stream = Stream {
            fleet: call.fleet.clone(),
            streams: streams.clone(),
            pane,
            locator,
            view,
            controls,
            _place,
        };
        call.after_reply(|connection| stream.run(connection));
        Ok(reply)
    }

    async fn run(self, connection: Connection) {
        let hung_up = connection.hung_up();
        let Connection { mut reader, mut writer, .. } = connection;
        let (queue, mut outbox) = mpsc::channel::<Vec<u8>>(QUEUE_CAPACITY);
        let mut writing = pin!(async {
            while let Some(frame) = outbox.recv().await
                && writer.write_all(&frame).await.is_ok()
            {}
        });
        let answering = Mutex::new(());
        // Input that ends the program still gets its answer.
        let showing = async { (self.show(&queue).await, answering.lock().await).0 };
        let last_word = tokio::select! {
            last_word = showing => last_word,
            last_word = self.listen(&mut reader, &queue, &answering) => last_word,
            () = &mut writing => return,
            () = hung_up => return,
        };
        drop(self);
        let farewell = async move { queue.send(last_word).await };
        let _ = timeout(LAST_WORD_PATIENCE, async { tokio::join!(farewell, writing) }).await;
    }

    /// Gives the frame that ends the stream.
    async fn show(&self, queue: &Queue) -> Vec<u8> {
        let pane = &self.pane;
        loop {
            // Room first, so that a reader that lags gets the newest screen and never a backlog.
            let Ok(Ok(room)) = timeout(READER_PATIENCE, queue.reserve()).await else {
                return self.event(&RESYNC);
            };
            let Ok(capture) = self.view.capture(pane).await else { break };
            let shown = capture.content_revision;
            let frame = TerminalFrame { identity: pane.terminal_identity(), capture };
            room.send(self.event(&Event::TerminalFrame(frame)));
            sleep(BETWEEN_FRAMES).await;
            let has_changed = |state: &PaneState| {
                let is_newer = state.screen_revision() > shown;
                (is_newer || state.exit().is_some()).then_some(is_newer)
            };
            if pane.until_drawn(None, has_changed).await != Ok(Some(true)) {
                break;
            }
        }
        self.event(&pane.terminal_ending().unwrap_or(RESYNC))
    }

    /// Gives the frame that ends the stream, which may be empty. A client that only stops writing ends nothing.
    async fn listen(&self, reader: &mut FrameReader, queue: &Queue, answering: &Mutex<()>) -> Vec<u8> {
        if !self.controls {
            return if reader.has_more().await { Vec::new() } else { pending().await };
        }
        loop {
            let (_answering, reply) = match reader.next().await {
                Incoming::Frame(line) => (answering.lock().await, self.answer(&line).await),
                Incoming::TooLarge => {
                    let error = rejected(Code::FrameTooLarge.error("a frame is 1 MiB at most"));
                    return frame::encode_error(frame::NO_ID, &error);
                }
                Incoming::End => pending().await,
            };
            if timeout(READER_PATIENCE, queue.send(reply)).await.is_err() {
                return self.event(&RESYNC);
            }
        }
    }

    async fn answer(&self, line: &[u8]) -> Vec<u8> {
        let refuse = |id: &str, error: Error| frame::encode_error(id, &not_started(error));
        let mut fields = match frame::parse_object(line) {
            Ok(fields) => fields,
            Err(error) => return refuse(frame::NO_ID, error),
        };
        let id = match fields.remove("id") {
            Some(Value::String(id)) if frame::is_valid_id(&id) => id,
            _ => return refuse(frame::NO_ID, invalid("`id` is missing or malformed")),
        };
        let input = match serde_json::from_value(Value::Object(fields)) {
            Ok(input) => input,
            Err(error) => return refuse(&id, bad_params(error.to_string())),
        };
        match give_input(&self.fleet, &self.locator, input).await {
            Ok(action) => frame::encode_result(&id, BackendTypeLiteral::CONTRACT.result, &action, None),
            Err(error) => frame::encode_error(&id, &error),
        }
    }

    fn event(&self, event: &Event) -> Vec<u8> {
        frame::encode(&event.to_frame(self.fleet.events.sequence()))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let streams = &self.streams;
        streams.open.set(streams.open() - 1);
        if self.controls {
            streams.controlled.borrow_mut().remove(&self.locator.terminal_id);
        }
    }
}
