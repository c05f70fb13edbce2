//! The text of a file that a person has written, and the place of a mistake in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) const MAX_BYTES: usize = 256 << 10;
const LONGEST_MESSAGE: usize = 400;

/// It keeps the file's text, so that a caller can show the line.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Mistake {
    pub file: PathBuf,
    pub text: String,
    /// In bytes of `text`.
    pub offset: usize,
    pub message: String,
}

impl Mistake {
    pub(crate) fn new(file: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> Mistake {
        Mistake {
            file: file.to_owned(),
            text: text.to_owned(),
            offset: text.floor_char_boundary(span.map_or(0, |span| span.start)),
            message: on_one_line(&message[..message.floor_char_boundary(LONGEST_MESSAGE)]),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.text[..self.offset].split('\n');
        let (line, column) =
            (lines.clone().count(), lines.next_back().unwrap_or_default().chars().count() + 1);
        write!(formatter, "{}:{line}:{column}: {}", on_one_line(&self.file.to_string_lossy()), self.message)
    }
}

/// So that a name cannot pass for a second message. Whoever shows the line deals with what else may hide in it.
pub(crate) fn on_one_line(text: &str) -> String {
    text.replace(['\n', '\t'], " ").replace(char::is_control, "\u{fffd}")
}

/// Takes UTF-8 or UTF-16, and gives it without a BOM and with line feeds alone.
pub(crate) fn decode(bytes: &[u8], file: &Path) -> Result<String, Mistake> {
    let text = match bytes.split_first_chunk() {
        Some((mark @ ([0xff, 0xfe] | [0xfe, 0xff]), rest)) => {
            let unit = if mark[0] == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
            let decoded: Result<String, _> =
                char::decode_utf16(rest.as_chunks().0.iter().copied().map(unit)).collect();
            decoded
                .map_err(|_| Mistake::new(file, "", None, "the file is not valid UTF-16; save it as UTF-8"))?
        }
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let (text, span) = (String::from_utf8_lossy(bytes), error.valid_up_to()..bytes.len());
            Mistake::new(file, &text, Some(span), "this is not UTF-8; save the file as UTF-8")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
