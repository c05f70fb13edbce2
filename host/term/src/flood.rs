//! The fast path: lines that would scroll off before anyone could see them go straight to the scrollback.

use crate::Terminal;
use crate::lexer::ESC;
use crate::pen::Pen;

/// The length, with its CR LF, of the line of printable ASCII and SGR sequences that `bytes` starts with.
fn simple_line(bytes: &[u8]) -> Option<usize> {
    let end = memchr::memchr(b'\n', bytes)?;
    let mut rest = bytes[..end].strip_suffix(b"\r")?;
    loop {
        let text = memchr::memchr(ESC, rest).unwrap_or(rest.len());
        // A fold, unlike `all`, has no early exit and so is vectorised.
        if !rest[..text].iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
            return None;
        }
        if text == rest.len() {
            return Some(end + 1);
        }
        rest = &rest[text + Pen::default().read(&rest[text..])?..];
    }
}

impl Terminal {
    /// Takes the simple lines that `bytes` starts with and returns their length.
    /// It must follow a line feed that scrolled the whole main screen, so that the cursor's row is blank.
    pub(crate) fn feed_simple_lines(&mut self, bytes: &[u8]) -> usize {
        let mut ends = vec![0];
        let mut length = 0;
        while let Some(line) = simple_line(&bytes[length..]) {
            length += line;
            ends.push(length);
        }
        let above_cursor = usize::from(self.size().rows) - 1;
        let unseen = ends[(ends.len() - 1).saturating_sub(above_cursor)];
        if let Ok(text) = std::str::from_utf8(&bytes[..unseen])
            && unseen > 0
        {
            self.grid.write(format!("\x1b[{above_cursor}S\x1b[H").as_bytes());
            let mut pen = Pen::of(self.grid.screen());
            let mut row = String::new();
            for line in ends.windows(2).take_while(|line| line[1] <= unseen) {
                self.store_line(&text[line[0]..line[1] - 2], &mut pen, &mut row);
            }
            row.clear();
            pen.write(&mut row);
            self.grid.write(row.as_bytes());
        }
        self.grid.write(&bytes[unseen..length]);
        self.pass(&bytes[..length]);
        length
    }

    fn store_line(&mut self, mut line: &str, pen: &mut Pen, row: &mut String) {
        let columns = usize::from(self.size().columns);
        loop {
            row.clear();
            if *pen != Pen::default() {
                pen.write(row);
            }
            let end = row_end(line.as_bytes(), columns, pen);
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
