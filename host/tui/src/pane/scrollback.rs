//! Scrolling back in a pane, searching and copying. The text stands still meanwhile.

use std::ops::Range;

use hive_protocol::PaneId;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;

use super::history::{self, Row, Spot};
use super::{Mirror, style_of};
use crate::key::{Clicks, Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::counted;
use crate::widgets::{Field, hints, row};

const WHEEL_ROWS: isize = 3;

/// What opened it.
#[derive(Clone, Copy)]
pub enum Start {
    Key,
    Search,
    Wheel,
    /// From this cell of the user's terminal.
    Drag(Position),
    /// A double click on this one. The button is still down.
    Word(Position),
}

pub struct Scrollback {
    pub pane: PaneId,
    pub area: Rect,
    rows: Vec<Row>,
    top: usize,
    cursor: Spot,
    anchor: Option<Spot>,
    selects_lines: bool,
    /// The selection is a word that a double click chose.
    has_word: bool,
    clicks: Clicks,
    /// The mouse opened it, so it closes by itself when the live screen shows again.
    is_casual: bool,
    query: Field,
    is_searching: bool,
    matches: Vec<Range<Spot>>,
}

impl Scrollback {
    pub fn new(mirror: &Mirror, text: &str, start: Start) -> Scrollback {
        let (area, size) = (mirror.area, mirror.terminal.size());
        let mut rows = history::rows(text, size.columns.min(area.width).into());
        // The daemon leaves out the blank rows at the end, without which the text would jump.
        let is_blank = |row: &u16| mirror.terminal.cells(*row).all(|(text, ..)| text.trim().is_empty());
        let blank = (0..size.rows).rev().take_while(is_blank).count();
        rows.resize_with((rows.len() + blank).max(area.height.into()).max(1), Row::default);
        let top = rows.len() - usize::from(area.height.max(1));
        let (row, column) = mirror.terminal.look().cursor;
        let mut view = Scrollback {
            pane: mirror.id,
            area,
            rows,
            top,
            cursor: (top + usize::from(row), column.into()),
            anchor: None,
            selects_lines: false,
            has_word: false,
            clicks: Clicks::default(),
            is_casual: matches!(start, Start::Wheel | Start::Drag(_) | Start::Word(_)),
            query: Field::default(),
            is_searching: matches!(start, Start::Search),
            matches: Vec::new(),
        };
        view.scroll(if matches!(start, Start::Wheel) { -WHEEL_ROWS } else { 0 });
        if let Start::Drag(position) = start {
            view.cursor = view.spot_at(position);
            view.anchor = Some(view.cursor);
        }
        if let Start::Word(position) = start {
            view.select_word(position);
        }
        view
    }

    fn select_word(&mut self, position: Position) {
        if let Some((first, last)) = history::word_at(&self.rows, self.spot_at(position)) {
            self.go(last);
            (self.anchor, self.selects_lines, self.has_word) = (Some(first), false, true);
        }
    }

    fn height(&self) -> usize {
        self.area.height.max(1).into()
    }

    fn last_top(&self) -> usize {
        self.rows.len() - self.height()
    }

    fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
        self.cursor.0 = self.cursor.0.clamp(self.top, self.top + self.height() - 1);
    }

    fn go(&mut self, (row, column): Spot) {
        self.cursor = (row.min(self.rows.len() - 1), column.min(usize::from(self.area.width.max(1)) - 1));
        self.top = self.top.clamp((self.cursor.0 + 1).saturating_sub(self.height()), self.cursor.0);
    }

    /// Above or below the pane, it is the next row out of sight, so that a drag scrolls.
    fn spot_at(&self, position: Position) -> Spot {
        let row = (position.y as isize - self.area.y as isize).clamp(-1, self.height() as isize);
        (self.top.saturating_add_signed(row), position.x.saturating_sub(self.area.x).into())
    }

    fn selection(&self) -> Option<(Spot, Spot)> {
        let (first, last) = (self.anchor?.min(self.cursor), self.anchor?.max(self.cursor));
        Some(if self.selects_lines { ((first.0, 0), (last.0, usize::MAX)) } else { (first, last) })
    }

    /// The selection, or else the cursor's row.
    fn copy(&mut self, context: &mut Context) {
        let (first, last) = self.selection().unwrap_or(((self.cursor.0, 0), (self.cursor.0, usize::MAX)));
        let text = history::text_between(&self.rows, first, last);
        if !text.trim().is_empty() {
            context.copy(&text);
            context.toast(format!("Copied {}", counted(text.chars().count(), "character")));
        }
        self.anchor = None;
    }

    fn go_to_match(&mut self, is_upwards: bool, context: &mut Context) {
        let mut starts = self.matches.iter().map(|found| found.start);
        let next = match is_upwards {
            true => starts.clone().rfind(|start| *start < self.cursor).or(starts.next_back()),
            false => starts.clone().find(|start| *start > self.cursor).or(starts.next()),
        };
        let Some(spot) = next else {
            return context.toast(format!("Nothing matches {:?}", self.query.text()));
        };
        if !(self.top..self.top + self.height()).contains(&spot.0) {
            self.top = spot.0.saturating_sub(self.height() / 2).min(self.last_top());
        }
        self.go(spot);
    }

    fn search_key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Enter => {
                self.is_searching = false;
                self.matches = history::find(&self.rows, self.query.text());
                self.go_to_match(true, context);
            }
            Key::Esc | Key::Ctrl('c') => self.is_searching = false,
            _ => _ = self.query.key(key),
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, index: usize, area: Rect) {
        let (row, selection) = (&self.rows[index], self.selection());
        for (cells, bytes) in row.glyphs() {
            let spot = (index, cells.start);
            let found = self.matches.get(self.matches.partition_point(|found| found.end <= spot));
            let style = if selection.is_some_and(|(first, last)| (index, cells.end) > first && spot <= last) {
                Style::new().reversed()
            } else if found.is_some_and(|found| found.contains(&spot)) {
                canvas.theme.warning.reversed()
            } else {
                style_of(row.pen_at(bytes.start))
            };
            let place = Rect { x: area.x + cells.start as u16, width: cells.len() as u16, ..area };
            canvas.render(Span::styled(&row.text[bytes], style), place.intersection(area));
        }
    }
}

impl Screen for Scrollback {
    fn is_in_pane(&self) -> bool {
        true
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        canvas.render(Clear, self.area);
        for index in 0..self.height() {
            self.draw_row(canvas, self.top + index, row(self.area, index));
        }
        let (theme, bar) = (canvas.theme, row(canvas.area, usize::from(canvas.area.height.max(1)) - 1));
        canvas.render(Clear, bar);
        if self.is_searching {
            canvas.render(Span::styled(" Search upwards:", theme.accent), bar);
            return self.query.draw(canvas, Rect { x: bar.x + 17, ..bar }.intersection(bar), "", true);
        }
        let here = self.matches.iter().position(|found| found.start == self.cursor);
        let place = match here {
            Some(index) => format!(" match {} of {} ", index + 1, self.matches.len()),
            None => format!(" {} of {} back ", self.last_top() - self.top, self.last_top()),
        };
        let keys = [("/", "search"), ("n N", "next"), ("v V", "select"), ("y", "copy"), ("q", "leave")];
        canvas.render(hints(theme, &keys), bar);
        canvas.render(Line::from(Span::styled(place, theme.accent.reversed())).right_aligned(), bar);
        let cursor = Position::new(
            self.area.x + self.cursor.1 as u16,
            self.area.y + (self.cursor.0 - self.top) as u16,
        );
        canvas.cursor = self.area.contains(cursor).then_some(cursor);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        if self.is_searching {
            return self.search_key(key, context);
        }
        let ((row, column), page) = (self.cursor, self.height() as isize);
        self.is_casual = false;
        match key {
            Key::Up | Key::Char('k') => self.go((row.saturating_sub(1), column)),
            Key::Down | Key::Char('j') => self.go((row + 1, column)),
            Key::Left | Key::Char('h') => self.go((row, column.saturating_sub(1))),
            Key::Right | Key::Char('l') => self.go((row, column + 1)),
            Key::Home | Key::Char('0') => self.go((row, 0)),
            Key::End | Key::Char('$') => self.go((row, self.rows[row].last_column())),
            Key::Char('g') => self.go((0, 0)),
            Key::Char('G') => self.go((usize::MAX, 0)),
            Key::PageUp | Key::Ctrl('b') => self.scroll(-page),
            Key::PageDown | Key::Ctrl('f') => self.scroll(page),
            Key::Ctrl('u') => self.scroll(-page / 2),
            Key::Ctrl('d') => self.scroll(page / 2),
            Key::Char('/' | '?') => (self.is_searching, self.query) = (true, Field::default()),
            Key::Char(letter @ ('n' | 'N')) => self.go_to_match(letter == 'n', context),
            Key::Char(letter @ ('v' | 'V' | ' ')) => {
                (self.anchor, self.selects_lines) = (self.anchor.xor(Some(self.cursor)), letter == 'V');
            }
            Key::Char('y') | Key::Enter => {
                self.copy(context);
                context.close();
            }
            Key::Esc if self.anchor.is_some() => self.anchor = None,
            Key::Esc | Key::Char('q') | Key::Ctrl('c') => context.close(),
            _ => {}
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        if self.is_searching {
            self.query.paste(text);
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        match mouse.kind {
            MouseKind::WheelUp => self.scroll(-WHEEL_ROWS),
            MouseKind::WheelDown => self.scroll(WHEEL_ROWS),
            MouseKind::Press => {
                self.go(self.spot_at(mouse.position));
                (self.anchor, self.selects_lines, self.has_word) = (Some(self.cursor), false, false);
                if self.clicks.is_double(mouse.position) {
                    self.select_word(mouse.position);
                }
            }
            MouseKind::Drag => self.go(self.spot_at(mouse.position)),
            MouseKind::Release
                if self.anchor.is_some_and(|anchor| anchor != self.cursor || self.has_word) =>
            {
                self.copy(context)
            }
            MouseKind::Release => self.anchor = None,
            MouseKind::Other => {}
        }
        if self.is_casual && self.anchor.is_none() && self.top == self.last_top() {
            context.close();
        }
    }
}
