//! The text of a file. No method gives it, so it is read here, on the daemon's machine.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::list::List;
use super::{code, explain};
use crate::screen::Canvas;

/// Limit on the interfaces: bytes of a file's preview. The rest is cut.
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Preview {
    pub lines: Vec<String>,
    /// Why there are no lines.
    reason: String,
    pub list: List,
    pub column: usize,
}

impl Preview {
    pub fn of(file: &Path) -> Preview {
        match read(file) {
            Ok(lines) => Preview { lines, reason: "The file is empty".to_owned(), ..Preview::default() },
            Err(error) => Preview { reason: error.to_string(), ..Preview::default() },
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool) {
        if self.lines.is_empty() {
            return explain(canvas, area, &self.reason);
        }
        let digits = self.lines.len().to_string().len();
        for index in self.list.fit(area, self.lines.len()) {
            let text =
                code(&self.lines[index], self.column, usize::from(area.width).saturating_sub(digits + 1));
            let number = Span::styled(format!("{:>digits$} ", index + 1), canvas.theme.muted);
            canvas.render(
                Line::from(vec![number, Span::styled(text, canvas.theme.text)]),
                self.list.row(index),
            );
        }
        if has_focus {
            self.list.highlight(canvas);
        }
    }
}

fn read(file: &Path) -> std::io::Result<Vec<String>> {
    // Opening a FIFO would wait for ever.
    if !fs::metadata(file)?.is_file() {
        return Err(std::io::Error::other("This is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(file)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.contains(&0) {
        return Err(std::io::Error::other("This is a binary file"));
    }
    let text = String::from_utf8_lossy(&bytes);
    let rest = (bytes.len() > MOST_BYTES).then_some("… only the first 1 MiB is shown");
    Ok(text.trim_start_matches('\u{feff}').lines().chain(rest).map(str::to_owned).collect())
}
