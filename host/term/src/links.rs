//! Which cells are part of a link (`OSC 8`).
//!
//! `vt100` has no place for that. So while a link shows, a second grid gets the same output, and its colours say which
//! link a cell belongs to. Whatever moves or erases a cell then does the same to its link.

use std::fmt::Write;
use std::sync::Arc;

use vt100::Color;

use crate::Terminal;
use crate::grid::Grid;
use crate::pen::Pen;

const LONGEST_ADDRESS: usize = 2048;
const MOST_ADDRESSES: usize = 1024;
/// The background of a cell whose foreground is the number of an address.
const MARK: (u8, u8, u8) = (1, 254, 3);
/// After this many writes it looks whether any link is left.
const WRITES_BETWEEN_LOOKS: u32 = 4096;

pub(crate) struct Links {
    pub grid: Grid,
    /// Each has its number, modulo their count. The oldest give way.
    addresses: Vec<(u16, Arc<str>)>,
    next: u16,
    open: Option<u16>,
    writes: u32,
}

impl Links {
    pub fn over(grid: Grid) -> Links {
        Links { grid, addresses: Vec::new(), next: 0, open: None, writes: 0 }
    }

    /// What follows is part of that link. An empty address ends it.
    pub fn switch(&mut self, address: &str) {
        self.grid.write(b"\x1b[m");
        let is_plain = (1..=LONGEST_ADDRESS).contains(&address.len()) && !address.contains(char::is_control);
        self.open = is_plain.then(|| self.number_of(address));
    }

    fn number_of(&mut self, address: &str) -> u16 {
        if let Some((number, _)) = self.addresses.iter().find(|(_, known)| **known == *address) {
            return *number;
        }
        let number = self.next;
        self.next = number.wrapping_add(1);
        match self.addresses.get_mut(usize::from(number) % MOST_ADDRESSES) {
            Some(oldest) => *oldest = (number, address.into()),
            None => self.addresses.push((number, address.into())),
        }
        number
    }

    /// False once it is of no more use.
    pub fn follow(&mut self, bytes: &[u8]) -> bool {
        if let Some([high, low]) = self.open.map(u16::to_be_bytes) {
            self.grid
                .write(format!("\x1b[38;2;0;{high};{low};48;2;{};{};{}m", MARK.0, MARK.1, MARK.2).as_bytes());
        }
        self.grid.write(bytes);
        self.writes = (self.writes + 1) % WRITES_BETWEEN_LOOKS;
        *self.grid.scrollback_mut() = Default::default();
        self.writes > 0 || self.open.is_some() || self.cells().next().is_some()
    }

    fn cells(&self) -> impl Iterator<Item = ((u16, u16), &Arc<str>)> {
        let size = self.grid.size();
        let places = (0..size.rows).flat_map(move |row| (0..size.columns).map(move |column| (row, column)));
        places.filter_map(|(row, column)| {
            let cell = self.grid.screen().cell(row, column).filter(|cell| cell.has_contents())?;
            let Color::Rgb(0, high, low) = cell.fgcolor() else { return None };
            let number = u16::from_be_bytes([high, low]);
            let (known, address) = self.addresses.get(usize::from(number) % MOST_ADDRESSES)?;
            (*known == number && cell.bgcolor() == Color::Rgb(MARK.0, MARK.1, MARK.2))
                .then_some(((row, column), address))
        })
    }
}

impl Terminal {
    /// The row and column of each cell that is part of a link, with its address.
    pub fn links(&self) -> impl Iterator<Item = ((u16, u16), &Arc<str>)> {
        self.grid.links().into_iter().flat_map(Links::cells)
    }

    /// Writes those cells again, as links. It moves the cursor and changes the pen.
    pub(crate) fn repaint_links(&self, out: &mut String) {
        let mut open = "";
        for ((row, column), address) in self.links() {
            let Some(cell) = self.grid.screen().cell(row, column) else { continue };
            if std::mem::replace(&mut open, address) != &**address {
                let _ = write!(out, "\x1b]8;;{address}\x1b\\");
            }
            let _ = write!(out, "\x1b[{};{}H", row + 1, column + 1);
            Pen::of_cell(cell).write(out);
            out.push_str(cell.contents());
        }
        out.push_str(if open.is_empty() { "" } else { "\x1b]8;;\x1b\\" });
    }
}

#[cfg(test)]
mod tests {
    use crate::{Size, Terminal};

    fn linked(terminal: &Terminal) -> Vec<(u16, u16, String)> {
        terminal.links().map(|((row, column), address)| (row, column, address.to_string())).collect()
    }

    #[test]
    fn a_link_moves_with_its_text_survives_a_restore_and_goes_with_it() {
        let mut terminal = Terminal::new(Size::new(20, 3));
        terminal.feed(b"ab\r\nab \x1b]8;id=1;https://x.test/\x07a\x1b[1;31mb\x1b]8;;\x07 ab\r\n\r\n", 0);
        let expected = [3, 4].map(|column| (0, column, "https://x.test/".to_owned()));
        assert_eq!(linked(&terminal), expected);

        let mut copy = Terminal::new(terminal.size());
        copy.feed(&terminal.restore_bytes(), 0);
        assert_eq!((linked(&copy), copy.snapshot().text()), (expected.to_vec(), terminal.snapshot().text()));

        terminal.feed(b"\x1b[1;4Hz", 0);
        assert_eq!(linked(&terminal), expected[1..]);
    }
}
