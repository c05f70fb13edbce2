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
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).map(|at| at..at);
        let message = format!("this is not {}; save the file as UTF-8", encoding.name());
        return Err(Mistake::new(file, &text, at, &message));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
