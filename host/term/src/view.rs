//! For a client that draws a terminal's cells itself.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::Terminal;
use crate::modes::SHOW_CURSOR;
use crate::pen::Pen;

/// What a client needs besides the cells and the input modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// Row and column from 0.
    pub cursor: (u16, u16),
    pub shows_cursor: bool,
    /// As `DECSCUSR` numbers it.
    pub cursor_style: u32,
    pub application_keypad: bool,
}

pub(crate) const ALL_ROWS: Range<u16> = 0..u16::MAX;

impl Terminal {
    /// Each cell of a row: its text, its pen, and whether it is wide. The second half of a wide one has no text.
    pub fn cells(&self, row: u16) -> impl Iterator<Item = (&str, Pen, bool)> {
        let screen = self.grid.screen();
        let cells = (0..).map_while(move |column| screen.cell(row, column));
        cells.map(|cell| (cell.contents(), Pen::of_cell(cell), cell.is_wide()))
    }

    pub fn look(&self) -> Look {
        Look {
            cursor: self.grid.cursor(),
            shows_cursor: self.modes.is_set(SHOW_CURSOR),
            cursor_style: self.modes.cursor_style,
            application_keypad: self.grid.screen().application_keypad(),
        }
    }

    /// The rows outside this range are as they were at the last call.
    pub fn take_damage(&mut self) -> Range<u16> {
        let damage = std::mem::take(&mut self.damage);
        damage.start..damage.end.min(self.size().rows)
    }

    /// What the program last put on the clipboard, in base64.
    pub fn take_clipboard(&mut self) -> Option<String> {
        self.clipboard.take()
    }

    pub(crate) fn damage_cursor_row(&mut self) {
        let row = self.grid.cursor().0;
        let Range { start, end } = self.damage;
        self.damage = if start == end { row..row + 1 } else { start.min(row)..end.max(row + 1) };
    }

    /// To be called before `text` is printed, which ends in a line feed if `feeds_line`.
    pub(crate) fn damage_by_text(&mut self, text: &[u8], feeds_line: bool) {
        if self.damage == ALL_ROWS {
            return;
        }
        let ((row, column), size) = (self.grid.screen().cursor_position(), self.size());
        let may_leave_row =
            most_columns(text).is_none_or(|width| usize::from(column) + width > usize::from(size.columns));
        let may_scroll = feeds_line && (row + 1 == size.rows || self.modes.screen().scroll_region.is_some());
        if may_leave_row || may_scroll {
            self.damage = ALL_ROWS;
        } else {
            self.damage_cursor_row();
        }
    }
}

/// How far `text` can move the cursor to the right. None if it may also change another row, as a mark can.
fn most_columns(text: &[u8]) -> Option<usize> {
    let width = |character: char| match character {
        '\r' | '\x08' | '\x07' => Some(0),
        _ => character.width().filter(|width| *width > 0),
    };
    std::str::from_utf8(text).ok()?.chars().map(width).sum()
}
