//! The screen and its history as text for people and scripts.

use serde::{Deserialize, Serialize};

use crate::Terminal;
use crate::pen::Pen;
use crate::scrollback::{HistorySize, LINE_END, SOFT_WRAP};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CaptureRange {
    /// A line for each row of the screen.
    Visible,
    /// The scrollback and the screen, with soft wraps joined.
    Recent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaptureRequest {
    pub range: CaptureRange,
    /// At most this many lines, counted back from the last that is not blank.
    pub lines: u32,
    /// Keeps colours and styles as SGR sequences. Every line starts and ends with the default ones.
    pub styled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    pub text: String,
    pub lines: u32,
    /// Earlier lines were left out.
    pub truncated: bool,
}

impl Terminal {
    pub fn history_size(&self) -> HistorySize {
        self.grid.scrollback().size()
    }

    pub fn capture(&self, request: CaptureRequest) -> Capture {
        let screen = self.grid.screen();
        let recent = request.range == CaptureRange::Recent;
        let visible: Vec<String> = (0..self.size().rows).map(|row| stored_row(screen, row, recent)).collect();
        let history =
            self.grid.scrollback().newest_first().take_while(|_| recent && !screen.alternate_screen());
        let mut rows = visible.iter().rev().map(String::as_str).chain(history).peekable();

        let mut lines = Vec::new();
        while lines.len() < request.lines as usize
            && let Some(last) = rows.next()
        {
            let mut parts = vec![last];
            parts.extend(std::iter::from_fn(|| rows.next_if(|row| row.ends_with(SOFT_WRAP))));
            let line = render(parts.into_iter().rev(), request.styled);
            if !(lines.is_empty() && line.is_empty()) {
                lines.push(line);
            }
        }
        lines.reverse();
        Capture { text: lines.join("\n"), lines: lines.len() as u32, truncated: rows.peek().is_some() }
    }
}

/// A row of the screen in the form that the scrollback keeps.
fn stored_row(screen: &vt100::Screen, row: u16, join_wraps: bool) -> String {
    let mut text = String::new();
    let mut pen = Pen::default();
    let cells = (0..screen.size().1.get()).filter_map(|column| screen.cell(row, column));
    for cell in cells.filter(|cell| !cell.is_wide_continuation()) {
        if pen != Pen::of_cell(cell) {
            pen = Pen::of_cell(cell);
            pen.write(&mut text);
        }
        text.push_str(if cell.has_contents() { cell.contents() } else { " " });
    }
    text.push(if join_wraps && screen.row_wrapped(row) { SOFT_WRAP } else { LINE_END });
    text
}

/// Joins stored rows into one line without trailing spaces.
fn render<'a>(rows: impl Iterator<Item = &'a str>, styled: bool) -> String {
    let mut line = String::new();
    let mut written = Pen::default();
    let (mut end, mut pen_at_end) = (0, written);
    for row in rows {
        let mut rest = row.trim_end_matches([LINE_END, SOFT_WRAP]);
        let mut pen = Pen::default();
        while let Some(character) = rest.chars().next() {
            if character == '\x1b' {
                rest = &rest[pen.read(rest.as_bytes()).unwrap_or(1)..];
                continue;
            }
            if styled && pen != written {
                pen.write(&mut line);
                written = pen;
            }
            line.push(character);
            rest = &rest[character.len_utf8()..];
            if character != ' ' {
                (end, pen_at_end) = (line.len(), written);
            }
        }
    }
    line.truncate(end);
    if pen_at_end != Pen::default() {
        Pen::default().write(&mut line);
    }
    line
}
