//! A list with headings, whose selection stays on its item when the rows change.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::page::scroll_bar;
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::Canvas;
use crate::widgets::row;

/// Without an item, it cannot be selected.
pub type Row<T> = (Line<'static>, Option<T>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touched {
    Moved,
    /// A click on the row that was selected already.
    Again,
}

pub struct Rows<T> {
    items: Vec<T>,
    selected: usize,
    /// The item on each line that was last drawn.
    drawn: Vec<Option<T>>,
    top: usize,
    area: Rect,
}

impl<T> Default for Rows<T> {
    fn default() -> Rows<T> {
        Rows { items: Vec::new(), selected: 0, drawn: Vec::new(), top: 0, area: Rect::ZERO }
    }
}

impl<T: Clone + PartialEq> Rows<T> {
    pub fn set_items(&mut self, items: Vec<T>) {
        let same = items.iter().position(|item| Some(item) == self.selected());
        self.selected = same.unwrap_or(self.selected).min(items.len().saturating_sub(1));
        self.items = items;
    }

    pub fn selected(&self) -> Option<&T> {
        self.items.get(self.selected)
    }

    pub fn select(&mut self, wanted: &T) {
        self.selected = self.items.iter().position(|item| item == wanted).unwrap_or(self.selected);
    }

    /// False for a key that means nothing here.
    pub fn key(&mut self, key: Key) -> bool {
        let last = self.items.len().saturating_sub(1);
        self.selected = match key {
            Key::Up | Key::Char('k') | Key::Ctrl('p') | Key::BackTab => self.selected.saturating_sub(1),
            Key::Down | Key::Char('j') | Key::Ctrl('n') | Key::Tab => last.min(self.selected + 1),
            Key::Home | Key::Char('g') => 0,
            Key::End | Key::Char('G') => last,
            _ => return false,
        };
        true
    }

    pub fn mouse(&mut self, mouse: Mouse) -> Option<Touched> {
        if !self.area.contains(mouse.position) {
            return None;
        }
        match mouse.kind {
            MouseKind::WheelUp => self.key(Key::Up).then_some(Touched::Moved),
            MouseKind::WheelDown => self.key(Key::Down).then_some(Touched::Moved),
            MouseKind::Press => {
                let item = self.drawn.get(self.top + usize::from(mouse.position.y - self.area.y))?.clone()?;
                let touched = if self.selected() == Some(&item) { Touched::Again } else { Touched::Moved };
                self.select(&item);
                Some(touched)
            }
            _ => None,
        }
    }

    /// Where an item was last drawn.
    pub fn place_of(&self, item: &T) -> Option<Rect> {
        let line = self.drawn.iter().position(|drawn| drawn.as_ref() == Some(item))?;
        Some(row(self.area, line.checked_sub(self.top)?))
    }

    /// The last column is the scroll bar's.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, rows: Vec<Row<T>>) {
        let (height, count) = (usize::from(area.height).max(1), rows.len());
        let at = rows.iter().position(|(_, item)| item.is_some() && item.as_ref() == self.selected());
        if let Some(at) = at {
            // The line above may be its heading.
            let lowest = (at + 1).saturating_sub(height);
            self.top = self.top.clamp(lowest, at.saturating_sub(1).max(lowest));
        }
        (self.area, self.top) = (area, self.top.min(count.saturating_sub(height)));
        self.drawn = rows.iter().map(|(_, item)| item.clone()).collect();
        for (index, (line, _)) in rows.into_iter().enumerate().skip(self.top).take(height) {
            let place = row(area, index - self.top).intersection(canvas.buffer.area);
            canvas.render(line, place);
            if Some(index) == at {
                canvas
                    .buffer
                    .set_style(Rect { width: place.width.saturating_sub(1), ..place }, canvas.theme.selected);
            }
        }
        scroll_bar(canvas, area, self.top, count);
    }
}
