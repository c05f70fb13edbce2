//! Finds where escape sequences end, and reads their parameters.

pub const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;

/// Limit on terminals: bytes of a control sequence. A longer one is dropped.
pub const MAX_CSI: usize = 256;
/// Limit on terminals: bytes of an OSC, DCS or APC string. A longer one is dropped.
///
/// Clipboard writes are the longest in honest use.
pub const MAX_STRING: usize = 128 * 1024;

#[derive(Clone, Copy, Debug)]
pub enum Sequence<'a> {
    /// What follows `ESC`, for a sequence that is neither CSI nor a string.
    Escape(&'a [u8]),
    Csi(Csi<'a>),
    /// The byte after `ESC` (`]` for OSC, `P` for DCS) and the body without its terminator.
    String(u8, &'a [u8]),
    /// Cancelled, malformed or too long.
    Broken,
}

pub fn opens_string(byte: u8) -> bool {
    matches!(byte, b']' | b'P' | b'_' | b'^' | b'X')
}

/// The sequence that `bytes` starts with and its length, or `None` if more must come.
pub fn sequence(bytes: &[u8]) -> Option<(Sequence<'_>, usize)> {
    let kind = *bytes.get(1)?;
    if opens_string(kind) {
        return string(bytes);
    }
    let (start, first_final) = if kind == b'[' { (2, 0x40) } else { (1, 0x30) };
    let end = start + bytes[start..].iter().position(|byte| !(0x20..first_final).contains(byte))?;
    Some(match bytes[end] {
        ..0x20 | 0x7f.. => (Sequence::Broken, end),
        _ if end >= MAX_CSI => (Sequence::Broken, end + 1),
        action if kind == b'[' => (Sequence::Csi(Csi::new(&bytes[2..end], action)), end + 1),
        _ => (Sequence::Escape(&bytes[1..=end]), end + 1),
    })
}

fn string(bytes: &[u8]) -> Option<(Sequence<'_>, usize)> {
    let end = 2 + bytes[2..].iter().position(|byte| matches!(*byte, BEL | ESC | CAN | SUB))?;
    let length = match bytes[end] {
        BEL => end + 1,
        ESC if *bytes.get(end + 1)? == b'\\' => end + 2,
        _ => return Some((Sequence::Broken, end)),
    };
    let whole = Sequence::String(bytes[1], &bytes[2..end]);
    Some((if end >= MAX_STRING { Sequence::Broken } else { whole }, length))
}

/// Bounds an unfinished sequence. What is left is still too long, so it is dropped when it ends.
pub fn bound_unfinished(bytes: &mut Vec<u8>) {
    let limit = if bytes.get(1).copied().is_some_and(opens_string) { MAX_STRING } else { MAX_CSI };
    if bytes.len() > limit + 1 {
        bytes.drain(limit..bytes.len() - 1);
    }
}

/// How many bytes at the end of `text` are the start of a character that has yet to arrive.
pub fn unfinished_character(text: &[u8]) -> usize {
    (1..=text.len().min(3))
        .find(|count| {
            std::str::from_utf8(&text[text.len() - count..])
                .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
        })
        .unwrap_or(0)
}

#[derive(Clone, Copy, Debug)]
pub struct Csi<'a> {
    /// One of `<=>?`.
    pub prefix: Option<u8>,
    pub parameters: &'a [u8],
    pub intermediate: Option<u8>,
    pub action: u8,
}

impl<'a> Csi<'a> {
    fn new(body: &'a [u8], action: u8) -> Self {
        let (prefix, body) = match body {
            [prefix @ b'<'..=b'?', rest @ ..] => (Some(*prefix), rest),
            _ => (None, body),
        };
        let (intermediate, parameters) = match body {
            [rest @ .., last @ b' '..=b'/'] => (Some(*last), rest),
            _ => (None, body),
        };
        Self { prefix, parameters, intermediate, action }
    }

    /// Each parameter without its sub-parameters. An empty one is 0.
    pub fn numbers(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.parameters.split(|byte| *byte == b';').map(number)
    }

    pub fn number(&self, index: usize) -> u32 {
        self.numbers().nth(index).unwrap_or(0)
    }
}

/// The value of the leading digits.
pub fn number(bytes: &[u8]) -> u32 {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0, |value: u32, digit| value.saturating_mul(10).saturating_add(u32::from(digit - b'0')))
}

/// Text that is safe to show or to put inside another sequence.
pub fn printable(bytes: &[u8], max_characters: usize) -> String {
    String::from_utf8_lossy(bytes).chars().filter(|c| !c.is_control()).take(max_characters).collect()
}
