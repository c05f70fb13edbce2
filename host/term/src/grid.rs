//! The cells, kept by `vt100`, behind a guard against its panics.

use std::num::NonZeroU16;
use std::panic::{AssertUnwindSafe, catch_unwind};

use unicode_width::UnicodeWidthChar;

use crate::Size;
use crate::links::Links;
use crate::modes::{AUTOWRAP, Modes};
use crate::scrollback::Scrollback;

const EMOJI_SELECTOR: char = '\u{fe0f}';
/// What `` ` `` to `~` stand for in the DEC special graphics set.
const LINE_DRAWING: &str = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

pub struct Grid {
    parser: vt100::Parser<Scrollback>,
    links: Option<Box<Links>>,
}

fn dimensions(size: Size) -> (NonZeroU16, NonZeroU16) {
    let at_least_one = |count| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN);
    (at_least_one(size.rows), at_least_one(size.columns))
}

impl Grid {
    pub fn new(size: Size) -> Self {
        let (rows, columns) = dimensions(size);
        Self {
            parser: vt100::Parser::new_with_callbacks(rows, columns, 0, Scrollback::default()),
            links: None,
        }
    }

    /// The same cells without the scrollback, to try sequences on.
    pub fn duplicate(&self) -> Self {
        let mut copy = Self::new(Size::MIN);
        *copy.parser.screen_mut() = self.screen().clone();
        copy
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn scrollback(&self) -> &Scrollback {
        self.parser.callbacks()
    }

    pub fn scrollback_mut(&mut self) -> &mut Scrollback {
        self.parser.callbacks_mut()
    }

    pub fn size(&self) -> Size {
        let (rows, columns) = self.screen().size();
        Size::new(columns.get(), rows.get())
    }

    /// Row and column from 0. A cursor that waits to wrap is on the last column.
    pub fn cursor(&self) -> (u16, u16) {
        let (row, column) = self.screen().cursor_position();
        (row, column.min(self.size().columns - 1))
    }

    /// `bytes` must hold whole sequences and characters. A panic costs the rest of them, no more.
    pub fn write(&mut self, bytes: &[u8]) {
        self.guarded(|parser| parser.process(bytes));
        self.links.take_if(|links| !links.follow(bytes));
    }

    pub fn links(&self) -> Option<&Links> {
        self.links.as_deref()
    }

    pub fn switch_link(&mut self, address: &str) {
        if self.links.is_none() && !address.is_empty() {
            self.links = Some(Box::new(Links::over(self.duplicate())));
        }
        self.links.iter_mut().for_each(|links| links.switch(address));
    }

    fn guarded(&mut self, change: impl FnOnce(&mut vt100::Parser<Scrollback>)) {
        if catch_unwind(AssertUnwindSafe(|| change(&mut self.parser))).is_err() {
            // The parser may have stopped inside a sequence, so the cells move to a new one.
            let mut fresh = Self::new(Size::MIN);
            std::mem::swap(fresh.parser.screen_mut(), self.parser.screen_mut());
            std::mem::swap(fresh.scrollback_mut(), self.scrollback_mut());
            *self = fresh;
        }
    }

    /// Writes text and C0 controls, honouring the modes that `vt100` lacks.
    pub fn print(&mut self, text: &[u8], modes: &Modes) {
        if modes.prints_plainly() && (text.is_ascii() || is_ordinary(text)) {
            return self.write(text);
        }
        let columns = self.size().columns;
        for mut character in String::from_utf8_lossy(text).chars() {
            if modes.line_drawing && ('`'..='~').contains(&character) {
                character = LINE_DRAWING.chars().nth(character as usize - '`' as usize).unwrap_or(character);
            }
            let width = character.width().unwrap_or(0).min(2) as u16;
            let column = self.screen().cursor_position().1;
            // Widening the last cell of a row leaves `vt100` with half a character, which it later trips on.
            if character == EMOJI_SELECTOR && column >= columns {
                continue;
            }
            if width > 0 && !modes.is_set(AUTOWRAP) && column + width > columns {
                self.write(format!("\x1b[{}G", columns - width + 1).as_bytes());
            }
            if width > 0 && modes.insert && column < columns {
                self.write(format!("\x1b[{width}@").as_bytes());
            }
            self.write(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.links.iter_mut().for_each(|links| links.grid.resize(size));
        let (rows, columns) = dimensions(size);
        self.guarded(|parser| {
            // `vt100` would grow the main screen at the top, with a blank for each row that it saw scroll off.
            let alternate = parser.screen().alternate_screen();
            parser.process(b"\x1b[?47l");
            parser.screen_mut().clear_scrollback();
            if alternate {
                parser.process(b"\x1b[?47h");
            }
            parser.set_size(rows, columns);
        });
    }
}

fn is_ordinary(text: &[u8]) -> bool {
    std::str::from_utf8(text).is_ok_and(|text| !text.contains(EMOJI_SELECTOR))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_emulator_keeps_the_screen_and_later_output() {
        let mut grid = Grid::new(Size::new(120, 40));
        grid.write("\r\nkept\x1b[40;120H⚠️\x1b[39;120Hxlost".as_bytes());
        grid.write(b"\x1b[2;1Hlater");
        let text = grid.screen().contents();
        assert!(text.starts_with("kept\nlater") && !text.contains("lost"), "{text:?}");
    }
}
