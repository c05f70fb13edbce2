//! The fast path: lines that would scroll off before anyone could see them go straight to the scrollback.

use crate::Terminal;
use crate::lexer::ESC;
use crate::pen::Pen;

/// A line of printable ASCII and SGR sequences.
#[derive(Clone, Copy)]
struct Line {
    /// Past its CR LF.
    end: usize,
    columns: usize,
    /// The one in use at its end.
    pen: Pen,
}

impl Line {
    /// The line after this one, if that is as simple.
    fn next(self, bytes: &[u8]) -> Option<Line> {
        let end = self.end + memchr::memchr(b'\n', &bytes[self.end..])?;
        let mut rest = bytes[self.end..end].strip_suffix(b"\r")?;
        let mut line = Line { end: end + 1, columns: 0, pen: self.pen };
        loop {
            let text = memchr::memchr(ESC, rest).unwrap_or(rest.len());
            // A fold, unlike `all`, has no early exit and so is vectorised.
            if !rest[..text].iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
                return None;
            }
            line.columns += text;
            if text == rest.len() {
                return Some(line);
            }
            rest = &rest[text + line.pen.read(&rest[text..])?..];
        }
    }
}

impl Terminal {
    /// Takes the simple lines that `bytes` starts with and returns their length.
    /// It must follow a line feed that scrolled the whole main screen, so that the cursor's row is blank.
    pub(crate) fn feed_simple_lines(&mut self, bytes: &[u8]) -> usize {
        let start = Line { end: 0, columns: 0, pen: Pen::of(self.grid.screen()) };
        let lines: Vec<Line> = std::iter::successors(Some(start), |line| line.next(bytes)).collect();
        let above_cursor = usize::from(self.size().rows) - 1;
        let last_unseen = (lines.len() - 1).saturating_sub(above_cursor);
        let (unseen, length) = (lines[last_unseen].end, lines[lines.len() - 1].end);
        if let Ok(text) = std::str::from_utf8(&bytes[..unseen])
            && unseen > 0
        {
            self.grid.write(format!("\x1b[{above_cursor}S\x1b[H").as_bytes());
            let mut row = String::new();
            for (before, line) in lines.iter().zip(&lines[1..=last_unseen]) {
                self.store_line(&text[before.end..line.end - 2], line.columns, before.pen, &mut row);
            }
            row.clear();
            lines[last_unseen].pen.write(&mut row);
            self.grid.write(row.as_bytes());
        }
        self.grid.write(&bytes[unseen..length]);
        self.pass(&bytes[..length]);
        length
    }

    fn store_line(&mut self, mut line: &str, width: usize, mut pen: Pen, row: &mut String) {
        let columns = usize::from(self.size().columns);
        loop {
            row.clear();
            if pen != Pen::default() {
                pen.write(row);
            }
            let end = if width <= columns { line.len() } else { row_end(line.as_bytes(), columns, &mut pen) };
            row.push_str(&line[..end]);
            line = &line[end..];
            self.grid.scrollback_mut().push(row, !line.is_empty());
            if line.is_empty() {
                return;
            }
        }
    }
}

/// How much of a simple line fits in one row. `pen` becomes the one in use there.
fn row_end(line: &[u8], mut room: usize, pen: &mut Pen) -> usize {
    let mut end = 0;
    loop {
        let text = memchr::memchr(ESC, &line[end..]).unwrap_or(line.len() - end);
        if text > room {
            return end + room;
        }
        room -= text;
        end += text;
        match pen.read(&line[end..]) {
            Some(length) => end += length,
            None => return end,
        }
    }
}
