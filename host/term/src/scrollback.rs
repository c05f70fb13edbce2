//! Rows that left the screen, kept as text with SGR sequences: a twentieth of the size of cells.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Limit on terminals: rows of scrollback. The oldest go.
pub const MAX_ROWS: usize = 10_000;
const CHUNK_BYTES: usize = 16 * 1024;
/// Limit on terminals: bytes of scrollback. The oldest rows go.
const MAX_BYTES: usize = 4 * 1024 * 1024;

/// Every row starts with the default pen and ends with one of these.
pub const LINE_END: char = '\n';
pub const SOFT_WRAP: char = '\r';

#[derive(Default)]
pub struct Scrollback {
    chunks: VecDeque<Chunk>,
    rows: usize,
    bytes: usize,
    scratch: String,
}

/// How much of the scrollback is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistorySize {
    pub rows: u64,
    pub bytes: u64,
    pub budget_bytes: u64,
}

struct Chunk {
    text: String,
    rows: usize,
}

impl Scrollback {
    pub fn push(&mut self, row: &str, wrapped: bool) {
        if self.chunks.back().is_none_or(|chunk| chunk.text.len() + row.len() >= chunk.text.capacity()) {
            self.drop_oldest();
            let text = String::with_capacity(CHUNK_BYTES.max(row.len() + 1));
            self.chunks.push_back(Chunk { text, rows: 0 });
        }
        if let Some(chunk) = self.chunks.back_mut() {
            chunk.text.push_str(row);
            chunk.text.push(if wrapped { SOFT_WRAP } else { LINE_END });
            chunk.rows += 1;
            self.rows += 1;
            self.bytes += row.len() + 1;
        }
    }

    pub fn size(&self) -> HistorySize {
        HistorySize {
            rows: self.rows.min(MAX_ROWS) as u64,
            bytes: self.bytes as u64,
            budget_bytes: MAX_BYTES as u64,
        }
    }

    fn drop_oldest(&mut self) {
        while let Some(oldest) =
            self.chunks.pop_front_if(|oldest| self.rows - oldest.rows >= MAX_ROWS || self.bytes > MAX_BYTES)
        {
            self.rows -= oldest.rows;
            self.bytes -= oldest.text.len();
        }
    }

    /// Each row with its ending, the newest first.
    pub fn newest_first(&self) -> impl Iterator<Item = &str> {
        let chunks = self.chunks.iter().rev();
        chunks.flat_map(|chunk| chunk.text.split_inclusive([LINE_END, SOFT_WRAP]).rev()).take(MAX_ROWS)
    }
}

impl vt100::Callbacks for Scrollback {
    fn on_scroll(&mut self, row: vt100::capture::RowContents<'_>, alternate_screen: bool) {
        if alternate_screen {
            return;
        }
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        let mut state = vt100::capture::BasicFormattedCaptureState::new();
        let _ = row.write_formatted_basic(&mut text, &mut state);
        // The only sign that a row was not wrapped is that whatever is written next starts with a newline.
        let mut probe = StartsWithNewline(false);
        let _ = row.write_formatted_basic(&mut probe, &mut state);
        self.push(&text, !probe.0);
        self.scratch = text;
    }
}

struct StartsWithNewline(bool);

impl fmt::Write for StartsWithNewline {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.starts_with('\n');
        Err(fmt::Error)
    }
}
