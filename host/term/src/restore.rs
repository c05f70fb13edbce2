//! The bytes that make another terminal look and behave like this one.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::grid::Grid;
use crate::lexer::{self, Sequence};
use crate::modes::{self, ORIGIN, ScreenModes};
use crate::pen::Pen;
use crate::{Size, Terminal};

impl Terminal {
    /// Redraws both screens and sets every mode on a terminal of the same size, fresh or not.
    /// The pass-through stream goes on from there.
    pub fn restore_bytes(&self) -> Vec<u8> {
        // To any other terminal, the move that tells the size means nothing.
        let Size { columns, rows } = self.size();
        let mut out = format!("\x1b[?2026h\x1b[{rows};{columns}H");
        modes::write_defaults(&mut out);
        // The alternate screen keeps its keyboard flags while it is hidden.
        out.push_str("\x1b[?6l\x1b[?1049h\x1b[<99u");
        if !self.modes.alternate_screen {
            self.modes.alternate.write(&mut out);
        }
        out.push_str("\x1b[r\x1b[?1049l");
        let mut main = self.grid.duplicate();
        main.write(b"\x1b[?47l");
        paint(main, &self.modes.main, &mut out);
        if self.modes.alternate_screen {
            out.push_str("\x1b[?1049h\x1b[r");
            paint(self.grid.duplicate(), &self.modes.alternate, &mut out);
        }

        self.repaint_links(&mut out);

        let screen = self.grid.screen();
        out.push_str(if self.modes.is_set(ORIGIN) { "\x1b[?6h" } else { "" });
        out.push_str(&place_cursor(&self.grid, self.modes.origin_row()));
        out.push_str(if screen.application_keypad() { "\x1b=" } else { "" });
        self.modes.write(&mut out);
        let _ = write!(out, "\x1b]0;{}\x07\x1b[?2026l", self.title);
        out.into_bytes()
    }
}

/// If `bytes` start as [`Terminal::restore_bytes`] do, the size of the terminal that they restore.
pub fn restored_size(bytes: &[u8]) -> Option<Size> {
    let rest = bytes.strip_prefix(b"\x1b[?2026h").filter(|rest| rest.starts_with(b"\x1b["))?;
    let (Sequence::Csi(csi), length) = lexer::sequence(rest)? else { return None };
    let [rows, columns] = [0, 1].map(|index| u16::try_from(csi.number(index)).ok());
    let is_restore = csi.action == b'H' && rest[length..].starts_with(modes::DEFAULTS_START.as_bytes());
    is_restore.then_some(Size::new(columns?, rows?))
}

/// Writes one screen's cells, modes and saved cursor, and leaves the cursor at the saved one.
fn paint(mut grid: Grid, modes: &ScreenModes, out: &mut String) {
    grid.write(b"\x1b8");
    let saved = place_cursor(&grid, 0);
    grid.write(b"\x1b[?25h\x1b[H");
    let cells = catch_unwind(AssertUnwindSafe(|| grid.screen().contents_formatted()));
    out.push_str(cells.as_deref().unwrap_or("\x1b[m\x1b[H\x1b[J"));
    modes.write(out);
    out.extend([&saved, "\x1b7"]);
}

/// Moves the cursor to where the grid's is, and selects its pen.
fn place_cursor(grid: &Grid, origin_row: u16) -> String {
    let screen = grid.screen();
    let (row, column) = grid.cursor();
    let mut out = format!("\x1b[{};{}H", row.saturating_sub(origin_row) + 1, column + 1);
    if screen.cursor_position().1 > column {
        // Only printing in the last column leaves a cursor waiting to wrap.
        let wide = screen.cell(row, column).is_some_and(vt100::Cell::is_wide_continuation);
        if let Some(cell) = screen.cell(row, column - u16::from(wide)) {
            out.push_str(if wide { "\x08" } else { "" });
            Pen::of_cell(cell).write(&mut out);
            out.push_str(if cell.has_contents() { cell.contents() } else { " " });
        }
    }
    out + &screen.attributes_formatted()
}
