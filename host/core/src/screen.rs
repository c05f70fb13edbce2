//! The live screen of a terminal, as rules see it.

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// Every row from the top, without trailing spaces.
    pub rows: Vec<Row>,
    pub columns: u16,
    pub title: String,
    pub cursor: Cursor,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub text: String,
    /// The terminal, not the program, continued this row on the next.
    pub wrapped: bool,
    /// Byte ranges of `text` that are drawn dim or grey, as placeholders are.
    pub faint: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub row: u16,
    pub column: u16,
    pub visible: bool,
}
