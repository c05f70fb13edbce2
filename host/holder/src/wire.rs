//! What a holder and its clients say to each other.
//!
//! A frame is a little-endian `u32` length and that many bytes of `postcard`. A new daemon meets old
//! holders, so released messages never change: a new one goes just before `Unknown` and raises [`VERSION`].

use hive_term::{Capture, CaptureRequest, HistorySize, Palette, Size, Snapshot, StatusReport};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Launch;

/// Since 3, a holder passes a line of any length on whole. Since 4, it can sleep.
pub const VERSION: u32 = 4;
/// Limit on panes: bytes of a message to or from a holder. The connection is closed.
pub const MAX_FRAME_BYTES: usize = 16 * 1024 * 1024;
/// Limit on panes: bytes of input that the program has not read. New input is refused whole.
pub const MAX_QUEUED_INPUT: usize = 4 * 1024 * 1024;
/// How many tokens of accepted input a holder remembers.
pub const REMEMBERED_TOKENS: usize = 16;
const HEADER_BYTES: usize = 4;

/// From a client to the holder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Answered, in order, by [`Event::InputAck`]. Input with a remembered token is not typed again.
    Input {
        token: Option<String>,
        bytes: Vec<u8>,
    },
    Resize(Size),
    /// Starts or stops [`Event::Output`]. Each start begins with the bytes that restore the screen.
    Watch(bool),
    /// Starts or stops [`Event::Screen`], which is on at first.
    Screens(bool),
    /// Answered by [`Event::Captured`] with the same id.
    Capture {
        id: u64,
        request: CaptureRequest,
    },
    Palette(Palette),
    /// Ends the child and all that it started, removes the socket, and last closes every connection.
    Close,
    /// Since version 2. Answered by [`Event::Measured`] with the same id.
    Measure {
        id: u64,
    },
    /// Since version 4. Ends the child and all that it started, keeps the screen as it is, and answers
    /// [`Event::Asleep`]. The launch is for [`Request::Wake`]; its socket and size play no part.
    Sleep(Box<Launch>),
    /// Since version 4. Starts that launch on a blank screen, and greets every client anew.
    Wake,
    /// From a newer version; holders skip it.
    #[serde(other)]
    Unknown,
}

/// From the holder to a client: first `Hello`, then at once `Screen`, the latest `Report` of each id and,
/// if the child is gone, `Exited` or `Asleep`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Hello(Hello),
    Screen(Screen),
    Report(Report),
    /// The foreground process group changed, or it may be running another program by now.
    Foreground {
        pgid: Option<u32>,
    },
    /// Follows the child's last screen.
    Exited(Exit),
    /// Output for a watcher's terminal. One that lags gets the restoring bytes again instead.
    Output(Vec<u8>),
    Captured {
        id: u64,
        revision: u64,
        capture: Capture,
    },
    InputAck {
        token: Option<String>,
        outcome: InputOutcome,
    },
    Measured {
        id: u64,
        history: HistorySize,
    },
    /// There is no child, until the next `Hello`.
    Asleep,
    /// From a newer version; to be ignored.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub holder_pid: u32,
    pub child_pid: u32,
    pub label: String,
    pub size: Size,
    /// Of the last accepted inputs, oldest first.
    pub input_tokens: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Screen {
    pub snapshot: Snapshot,
    /// Rises whenever the snapshot differs from the one before.
    pub revision: u64,
    /// When the holder read the output that drew it, in milliseconds since the epoch.
    pub at_ms: u64,
    /// The foreground process group at that time. A later change comes as [`Event::Foreground`].
    pub foreground: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub report: StatusReport,
    pub at_ms: u64,
    /// The foreground process group when the report was read.
    pub foreground: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    pub code: Option<i32>,
    pub signal: Option<i32>,
    pub at_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputOutcome {
    /// The child gets all of it, in order, as it reads.
    Accepted,
    /// Input with this token was accepted before.
    Repeated,
    /// None of it was taken: see [`MAX_QUEUED_INPUT`].
    QueueFull,
    Exited,
}

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    #[error("a holder message of {0} bytes is over the limit of {MAX_FRAME_BYTES}")]
    TooLarge(usize),
    #[error("a holder message is malformed: {0}")]
    Malformed(#[from] postcard::Error),
}

/// One whole frame.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, WireError> {
    let mut frame = postcard::to_extend(message, vec![0; HEADER_BYTES])?;
    let length = checked(frame.len() - HEADER_BYTES)? as u32;
    frame[..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// The message that `bytes` starts with and the length of its frame, or `None` if more must come.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<(T, usize)>, WireError> {
    let Some((header, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let length = checked(u32::from_le_bytes(*header) as usize)?;
    let Some(body) = rest.get(..length) else { return Ok(None) };
    Ok(Some((postcard::from_bytes(body)?, HEADER_BYTES + length)))
}

fn checked(length: usize) -> Result<usize, WireError> {
    if length > MAX_FRAME_BYTES { Err(WireError::TooLarge(length)) } else { Ok(length) }
}

/// Collects bytes as they are read and yields messages. After an error, close the connection.
#[derive(Debug, Default)]
pub struct Decoder {
    buffer: Vec<u8>,
    used: usize,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.used));
        self.buffer.extend_from_slice(bytes);
    }

    pub fn pop<T: DeserializeOwned>(&mut self) -> Result<Option<T>, WireError> {
        let Some((message, length)) = decode(&self.buffer[self.used..])? else { return Ok(None) };
        self.used += length;
        if self.used == self.buffer.len() {
            *self = Self::default();
        }
        Ok(Some(message))
    }
}
