//! A cursor in rows that scroll.

use std::ops::Range;

use ratatui::layout::Rect;

use crate::key::{Key, Mouse, MouseKind};
use crate::screen::Canvas;
use crate::widgets::row;

#[derive(Default)]
pub struct List {
    pub cursor: usize,
    top: usize,
    area: Rect,
}

impl List {
    pub fn step(&mut self, rows: isize, count: usize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(count.saturating_sub(1));
    }

    /// False for a key that does not move.
    pub fn key(&mut self, key: Key, count: usize) -> bool {
        let page = self.area.height.max(1) as isize;
        let rows = match key {
            Key::Up | Key::Char('k') => -1,
            Key::Down | Key::Char('j') => 1,
            Key::PageUp | Key::Ctrl('u') => -page,
            Key::PageDown | Key::Ctrl('d') => page,
            Key::Home | Key::Char('g') => isize::MIN,
            Key::End | Key::Char('G') => isize::MAX,
            _ => return false,
        };
        self.step(rows, count);
        true
    }

    /// False if the mouse did nothing to this list.
    pub fn mouse(&mut self, mouse: Mouse, count: usize) -> bool {
        let index = self.top + usize::from(mouse.position.y.saturating_sub(self.area.y));
        match mouse.kind {
            _ if !self.area.contains(mouse.position) => return false,
            MouseKind::WheelUp => self.step(-3, count),
            MouseKind::WheelDown => self.step(3, count),
            MouseKind::Press if index < count => self.cursor = index,
            _ => return false,
        }
        true
    }

    /// Scrolls so that the cursor shows with some rows around it, and gives the rows that show.
    pub fn fit(&mut self, area: Rect, count: usize) -> Range<usize> {
        self.step(0, count);
        let height = usize::from(area.height).max(1);
        let margin = (height / 4).min(3);
        let lowest = (self.cursor + margin + 1).saturating_sub(height);
        self.top =
            self.top.clamp(lowest, self.cursor.saturating_sub(margin)).min(count.saturating_sub(height));
        self.area = area;
        self.top..count.min(self.top + height)
    }

    /// Where a row that shows is drawn.
    pub fn row(&self, index: usize) -> Rect {
        row(self.area, index.checked_sub(self.top).unwrap_or(usize::MAX))
    }

    pub fn highlight(&self, canvas: &mut Canvas) {
        canvas.buffer.set_style(self.row(self.cursor), canvas.theme.selected);
    }
}
