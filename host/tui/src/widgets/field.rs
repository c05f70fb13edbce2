//! One line of text to edit, with a shell's keys.

use hive_protocol::plain;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::key::Key;
use crate::screen::Canvas;
use crate::text::safe;

/// Limit on the interfaces: bytes of a field in the terminal interface. The rest is cut.
const MAX_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, Default)]
pub struct Field {
    text: String,
    /// In bytes.
    cursor: usize,
    /// A paste keeps its line breaks and tabs.
    has_lines: bool,
}

impl Field {
    pub fn new(text: &str) -> Field {
        let mut field = Field::default();
        field.paste(text);
        field
    }

    /// For a name that must come back as it is, whatever characters it holds. They are only drawn safely.
    pub fn verbatim(text: &str) -> Field {
        let cursor = text.floor_char_boundary(MAX_BYTES);
        Field { text: text[..cursor].to_owned(), cursor, has_lines: false }
    }

    /// For a prompt or a note. It is still drawn on one row.
    pub fn of_lines(text: &str) -> Field {
        let mut field = Field { has_lines: true, ..Field::default() };
        field.paste(text);
        field
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// False for a key that means nothing here.
    pub fn key(&mut self, key: Key) -> bool {
        let (before, after) = self.text.split_at(self.cursor);
        let previous = self.cursor - before.chars().next_back().map_or(0, char::len_utf8);
        let next = self.cursor + after.chars().next().map_or(0, char::len_utf8);
        let word = before.trim_end_matches([' ', '/']).rfind([' ', '/']).map_or(0, |at| at + 1);
        match key {
            Key::Char(character) => self.paste(character.encode_utf8(&mut [0; 4])),
            Key::Left | Key::Ctrl('b') => self.cursor = previous,
            Key::Right | Key::Ctrl('f') => self.cursor = next,
            Key::Home | Key::Ctrl('a') => self.cursor = 0,
            Key::End | Key::Ctrl('e') => self.cursor = self.text.len(),
            Key::Backspace | Key::Ctrl('h') => self.remove(previous, self.cursor),
            Key::Delete | Key::Ctrl('d') => self.remove(self.cursor, next),
            Key::Ctrl('w') => self.remove(word, self.cursor),
            Key::Ctrl('u') => self.remove(0, self.cursor),
            Key::Ctrl('k') => self.text.truncate(self.cursor),
            _ => return false,
        }
        true
    }

    fn remove(&mut self, start: usize, end: usize) {
        self.text.replace_range(start..end, "");
        self.cursor = start;
    }

    pub fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = if self.has_lines { plain::lines(&text) } else { safe(text.trim_end_matches('\n')) };
        let text = &text[..text.floor_char_boundary(MAX_BYTES - self.text.len())];
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    /// `placeholder` shows while it is empty. With the focus, it has the cursor.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, placeholder: &str, has_focus: bool) {
        let starts = self.text[..self.cursor].char_indices().rev().map(|(at, _)| at);
        let cells = |from: usize| on_one_row(&self.text[from..self.cursor]).width();
        let fits = |at: &usize| cells(*at) < usize::from(area.width);
        let start = starts.take_while(fits).last().unwrap_or(self.cursor);
        let span = match self.text.is_empty() {
            true => Span::styled(safe(placeholder), canvas.theme.muted),
            false => Span::styled(on_one_row(&self.text[start..]), canvas.theme.text),
        };
        canvas.render(span, area);
        if has_focus && !area.is_empty() {
            canvas.cursor = Some(Position::new(area.x + cells(start) as u16, area.y));
        }
    }
}

fn on_one_row(text: &str) -> String {
    safe(&text.replace('\n', "⏎"))
}
