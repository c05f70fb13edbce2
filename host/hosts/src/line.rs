//! A line of the relay: a connection's number, a space, and `open`, `close` or one frame.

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

pub fn decode(line: &[u8]) -> Option<(u64, Message<'_>)> {
    let (number, rest) = str::from_utf8(line).ok()?.split_once(' ')?;
    let message = match rest.as_bytes() {
        OPEN => Message::Open,
        CLOSE => Message::Close,
        frame => Message::Frame(frame),
    };
    Some((number.parse().ok()?, message))
}
