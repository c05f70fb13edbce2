//! The screen as plain data.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthChar;
use vt100::Color;

use crate::{InputModes, Palette, Size, Terminal};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Snapshot {
    /// Every row from the top, without trailing spaces.
    pub rows: Vec<Row>,
    pub columns: u16,
    pub title: String,
    pub cursor: Cursor,
    pub modes: InputModes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    pub text: String,
    /// The terminal, not the program, continued this row on the next.
    pub wrapped: bool,
    /// Byte ranges of `text` that are drawn dim or grey. One spans the spaces between faint words.
    pub faint: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cursor {
    pub row: u16,
    pub column: u16,
    pub visible: bool,
}

impl Snapshot {
    /// The rows as lines, without the blank ones at the end.
    pub fn text(&self) -> String {
        let rows: Vec<&str> = self.rows.iter().map(|row| row.text.as_str()).collect();
        rows.join("\n").trim_end_matches('\n').to_owned()
    }

    /// The rows as lines, as far as the cursor.
    pub fn text_before_cursor(&self) -> String {
        let mut rows = self.rows.iter().map(|row| row.text.as_str()).take(usize::from(self.cursor.row) + 1);
        let last = rows.next_back().unwrap_or_default();
        // A cursor that has filled the last column stays in it.
        let mut room = usize::from(self.cursor.column + u16::from(self.cursor.column + 1 >= self.columns));
        let fits = |it: &char| room.checked_sub(it.width().unwrap_or(0)).map(|left| room = left).is_some();
        rows.flat_map(|row| row.chars().chain(['\n'])).chain(last.chars().take_while(fits)).collect()
    }

    /// Whether the title and every row have the same letters as in `other`.
    pub fn reads_like(&self, other: &Snapshot) -> bool {
        let is_alike = |one: &str, other: &str| {
            one == other || one.matches(char::is_alphabetic).eq(other.matches(char::is_alphabetic))
        };
        is_alike(&self.title, &other.title)
            && self.rows.len() == other.rows.len()
            && self.rows.iter().zip(&other.rows).all(|(one, other)| is_alike(&one.text, &other.text))
    }
}

impl Terminal {
    pub fn snapshot(&self) -> Snapshot {
        let Size { columns, rows } = self.size();
        let (row, column) = self.grid.cursor();
        Snapshot {
            rows: (0..rows).map(|row| read_row(self.grid.screen(), row, columns)).collect(),
            columns,
            title: self.title.clone(),
            cursor: Cursor { row, column, visible: !self.grid.screen().hide_cursor() },
            modes: self.modes.input(),
        }
    }
}

fn read_row(screen: &vt100::Screen, index: u16, columns: u16) -> Row {
    let mut row = Row { wrapped: screen.row_wrapped(index), ..Row::default() };
    let (mut spaces, mut in_faint, mut after_wide) = (0, false, false);
    for cell in (0..columns).filter_map(|column| screen.cell(index, column)) {
        if std::mem::replace(&mut after_wide, cell.is_wide()) {
            continue;
        }
        if !cell.has_contents() || cell.contents() == " " {
            spaces += 1;
            continue;
        }
        row.text.extend(std::iter::repeat_n(' ', std::mem::take(&mut spaces)));
        let start = row.text.len();
        row.text.push_str(cell.contents());
        let faint = cell.dim() || is_grey(cell.fgcolor());
        match row.faint.last_mut() {
            Some(range) if faint && in_faint => range.end = row.text.len(),
            _ if faint => row.faint.push(start..row.text.len()),
            _ => {}
        }
        in_faint = faint;
    }
    row
}

/// Mid-tones with little hue: neither the near-white nor the near-black of ordinary text.
fn is_grey(colour: Color) -> bool {
    let [red, green, blue] = match colour {
        Color::Default => return false,
        Color::Idx(index @ ..16) => return index == 8,
        Color::Idx(index) => Palette::default().indexed(index),
        Color::Rgb(red, green, blue) => [red, green, blue],
    };
    let (low, high) = (red.min(green).min(blue), red.max(green).max(blue));
    high - low <= 32 && (72..=184).contains(&low.midpoint(high))
}
