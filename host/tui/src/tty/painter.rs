//! Brings the terminal from what it shows to what it should show, in few bytes.
//!
//! `ratatui::Terminal` compares whole frames. An echo cannot afford that, so this one takes a range of rows.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

/// Longer output is sent as a synchronized frame, since the terminal may read it in parts.
const WHOLE_BYTES: usize = 512;
const MODIFIERS: [(Modifier, &str); 6] = [
    (Modifier::BOLD, ";1"),
    (Modifier::DIM, ";2"),
    (Modifier::ITALIC, ";3"),
    (Modifier::UNDERLINED, ";4"),
    (Modifier::REVERSED, ";7"),
    (Modifier::CROSSED_OUT, ";9"),
];

type Links = HashMap<Position, Arc<str>>;

pub struct Painter {
    /// What is to be shown.
    pub buffer: Buffer,
    /// The cells that are part of a link, and its address.
    pub links: Links,
    shown: Buffer,
    shown_links: Links,
    open_link: Option<Arc<str>>,
    is_cleared: bool,
    pen: (Color, Color, Modifier),
    /// None when the terminal may have its own idea of it.
    at: Option<Position>,
    shows_cursor: bool,
}

impl Painter {
    pub fn new(area: Rect) -> Painter {
        let (buffer, shown) = (Buffer::empty(area), Buffer::empty(area));
        let (links, shown_links, open_link, pen) = Default::default();
        Painter {
            buffer,
            links,
            shown,
            shown_links,
            open_link,
            is_cleared: false,
            pen,
            at: None,
            shows_cursor: false,
        }
    }

    /// Adds nothing to `out` if nothing changed.
    pub fn paint(&mut self, rows: Range<u16>, cursor: Option<Position>, out: &mut String) {
        let start = out.len();
        if !std::mem::replace(&mut self.is_cleared, true) {
            out.push_str("\x1b[?25l\x1b[m\x1b[2J");
        }
        for y in rows {
            self.paint_row(y, out);
        }
        self.switch_link(None, out);
        if out.len() - start > WHOLE_BYTES {
            out.insert_str(start, "\x1b[?2026h\x1b[?25l");
            self.shows_cursor = false;
            self.place_cursor(cursor, out);
            out.push_str("\x1b[?2026l");
        }
        self.place_cursor(cursor, out);
    }

    fn place_cursor(&mut self, cursor: Option<Position>, out: &mut String) {
        cursor.into_iter().for_each(|position| self.go(position, out));
        if std::mem::replace(&mut self.shows_cursor, cursor.is_some()) != cursor.is_some() {
            out.push_str(if cursor.is_some() { "\x1b[?25h" } else { "\x1b[?25l" });
        }
    }

    fn go(&mut self, position: Position, out: &mut String) {
        if self.at.replace(position) != Some(position) {
            let _ = write!(out, "\x1b[{};{}H", position.y + 1, position.x + 1);
        }
    }

    fn switch_link(&mut self, link: Option<Arc<str>>, out: &mut String) {
        if self.open_link != link {
            let address = link.as_deref().unwrap_or_default().replace(hive_protocol::plain::steers, "");
            let _ = write!(out, "\x1b]8;;{address}\x1b\\");
            self.open_link = link;
        }
    }

    fn paint_row(&mut self, y: u16, out: &mut String) {
        let columns = self.buffer.area.width;
        let (mut x, mut stale_until) = (0, 0);
        while x < columns {
            let mut width = cells(&self.buffer[(x, y)]);
            // Something may have been drawn over its second half.
            if width == 2 && self.buffer.cell((x + 1, y)).is_none_or(|next| next.symbol() != " ") {
                self.buffer[(x, y)].set_symbol(" ");
                width = 1;
            }
            let place = Position::new(x, y);
            if x < stale_until
                || self.buffer[place] != self.shown[place]
                || self.links.get(&place) != self.shown_links.get(&place)
            {
                // Writing over half of a wide character erases the other half.
                let last = x + width - 1;
                stale_until = last + cells(&self.shown[(last, y)]);
                self.put(place, width, out);
            }
            x += width;
        }
    }

    fn put(&mut self, position: Position, width: u16, out: &mut String) {
        self.go(position, out);
        let link = self.links.get(&position).cloned();
        match &link {
            Some(address) => self.shown_links.insert(position, address.clone()),
            None => self.shown_links.remove(&position),
        };
        self.switch_link(link, out);
        let cell = &self.buffer[position];
        let pen = (cell.fg, cell.bg, cell.modifier);
        if std::mem::replace(&mut self.pen, pen) != pen {
            out.push_str("\x1b[0");
            out.extend(MODIFIERS.iter().filter(|(flag, _)| pen.2.contains(*flag)).map(|(_, code)| *code));
            write_colour(pen.0, 30, out);
            write_colour(pen.1, 40, out);
            out.push('m');
        }
        // The last guard: whatever a screen drew, nothing that steers a terminal leaves here.
        let symbol = cell.symbol();
        let drawn = symbol.replace(hive_protocol::plain::steers, "");
        out.push_str(if drawn.width() > 0 { &drawn } else { " " });
        // Terminals disagree on the width of emoji and of combined characters.
        let is_certain = width == 1 && symbol.len() <= 3 && position.x + 1 < self.buffer.area.width;
        self.at = is_certain.then_some(Position::new(position.x + 1, position.y));
        self.shown[position] = cell.clone();
        if width == 2 {
            // Equal to no cell, so that it is written once the wide one is gone.
            self.shown[(position.x + 1, position.y)].set_symbol("\0");
        }
    }
}

fn cells(cell: &Cell) -> u16 {
    if cell.symbol().len() > 1 && cell.symbol().width() > 1 { 2 } else { 1 }
}

fn write_colour(colour: Color, base: u8, out: &mut String) {
    use Color::*;
    const NAMED: [Color; 16] = [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ];
    let _ = match NAMED.iter().position(|named| *named == colour).map_or(colour, |index| Indexed(index as u8))
    {
        Indexed(index @ ..8) => write!(out, ";{}", base + index),
        Indexed(index @ ..16) => write!(out, ";{}", base + 52 + index),
        Indexed(index) => write!(out, ";{};5;{index}", base + 8),
        Rgb(red, green, blue) => write!(out, ";{};2;{red};{green};{blue}", base + 8),
        _ => Ok(()),
    };
}

#[cfg(test)]
mod tests {
    use hive_term::{Size, Terminal};
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn wide_characters_can_replace_each_other_at_any_offset() {
        let (mut painter, mut terminal) =
            (Painter::new(Rect::new(0, 0, 10, 2)), Terminal::new(Size::new(10, 2)));
        for text in ["日本語", "a日本語", "ab 本語x", "", "日 x本", "a  x", "12345678日"] {
            painter.buffer.reset();
            painter.buffer.set_string(0, 0, text, Style::new());
            let (mut first, mut second) = Default::default();
            painter.paint(0..2, None, &mut first);
            painter.paint(0..2, None, &mut second);
            terminal.feed(first.as_bytes(), 0);
            assert_eq!((terminal.snapshot().text().trim_end(), second.as_str()), (text, ""));
        }
    }

    #[test]
    fn a_control_character_in_a_cell_is_not_written() {
        let (mut painter, mut out) = (Painter::new(Rect::new(0, 0, 10, 2)), String::new());
        painter.buffer[(0, 0)].set_symbol("\x07");
        painter.paint(0..2, None, &mut out);
        assert!(!out.contains('\x07'));
    }
}
