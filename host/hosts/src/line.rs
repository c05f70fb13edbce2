//! A line of the relay: a connection's number, a space, and `open`, `close` or one frame.

use hive_protocol::frame;

/// With room for the number.
pub const LONGEST: usize = frame::MAX_BYTES + 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message<'a> {
    Open,
    Close,
    /// With its line feed.
    Frame(&'a [u8]),
}

const OPEN: &[u8] = b"open\n";
const CLOSE: &[u8] = b"close\n";

pub fn encode(number: u64, message: Message) -> Vec<u8> {
    let rest = match message {
        Message::Open => OPEN,
        Message::Close => CLOSE,
        Message::Frame(frame) => frame,
    };
    [format!("{number} ").as_bytes(), rest].concat()
}

/// The line for what came from a connection. `None` if the other end would take it for the relay's own word, or would
/// refuse its length and with it every connection.
pub fn carrying(number: u64, frame: &[u8]) -> Option<Vec<u8>> {
    let line = encode(number, Message::Frame(frame));
    (![OPEN, CLOSE].contains(&frame) && line.len() <= LONGEST).then_some(line)
}

/// A frame may hold any bytes. It is for the daemon to refuse them.
pub fn decode(line: &[u8]) -> Option<(u64, Message<'_>)> {
    let space = line.iter().position(|&byte| byte == b' ')?;
    let message = match &line[space + 1..] {
        OPEN => Message::Open,
        CLOSE => Message::Close,
        frame => Message::Frame(frame),
    };
    Some((str::from_utf8(&line[..space]).ok()?.parse().ok()?, message))
}
