//! A list that is narrowed by typing.

use hive_protocol::plain::without_case;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Field, row};
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::Canvas;
use crate::text::fit;

/// `label` and `detail` are searched, and may be foreign text.
pub struct Item<T> {
    pub label: String,
    /// Shown on the right.
    pub detail: String,
    pub value: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picked {
    /// Enter or a click, on what [`Picker::selected`] gives.
    Chosen,
    Cancelled,
    /// The query or the selection may have changed.
    Moved,
    /// The input means nothing to a picker.
    Ignored,
}

pub struct Picker<T> {
    items: Vec<Item<T>>,
    query: Field,
    matches: Vec<usize>,
    selected: usize,
    top: usize,
    list: Rect,
}

impl<T> Picker<T> {
    pub fn new(items: Vec<Item<T>>) -> Picker<T> {
        let matches = (0..items.len()).collect();
        Picker { items, query: Field::default(), matches, selected: 0, top: 0, list: Rect::ZERO }
    }

    /// Keeps the query.
    pub fn set_items(&mut self, items: Vec<Item<T>>) {
        self.items = items;
        self.narrow();
    }

    pub fn query(&self) -> &str {
        self.query.text()
    }

    pub fn selected(&self) -> Option<&T> {
        self.matches.get(self.selected).map(|index| &self.items[*index].value)
    }

    /// Selects the first item that is wanted, if any shows.
    pub fn select(&mut self, is_wanted: impl Fn(&T) -> bool) {
        let found = self.matches.iter().position(|index| is_wanted(&self.items[*index].value));
        self.selected = found.unwrap_or(self.selected);
    }

    /// Every word must occur. Labels that start with the query come first.
    fn narrow(&mut self) {
        let query = without_case(self.query.text());
        let matches = |item: &Item<T>| {
            let text = without_case(&format!("{} {}", item.label, item.detail));
            query.split_whitespace().all(|word| text.contains(word))
        };
        self.matches = (0..self.items.len()).filter(|index| matches(&self.items[*index])).collect();
        self.matches.sort_by_cached_key(|index| !without_case(&self.items[*index].label).starts_with(&query));
        self.selected = 0;
    }

    fn step(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.matches.len().saturating_sub(1));
    }

    pub fn key(&mut self, key: Key) -> Picked {
        let page = self.list.height.max(1) as isize;
        match key {
            Key::Enter if self.selected().is_some() => return Picked::Chosen,
            Key::Esc | Key::Ctrl('c') => return Picked::Cancelled,
            Key::Up | Key::Ctrl('p') => self.step(-1),
            Key::Down | Key::Ctrl('n') => self.step(1),
            Key::PageUp => self.step(-page),
            Key::PageDown => self.step(page),
            _ if self.query.key(key) => self.narrow(),
            _ => return Picked::Ignored,
        }
        Picked::Moved
    }

    pub fn paste(&mut self, text: &str) {
        self.query.paste(text);
        self.narrow();
    }

    pub fn mouse(&mut self, mouse: Mouse) -> Picked {
        let index = self.top + usize::from(mouse.position.y.saturating_sub(self.list.y));
        match mouse.kind {
            MouseKind::WheelUp => self.step(-1),
            MouseKind::WheelDown => self.step(1),
            MouseKind::Press if self.list.contains(mouse.position) && index < self.matches.len() => {
                self.selected = index;
                return Picked::Chosen;
            }
            _ => return Picked::Ignored,
        }
        Picked::Moved
    }

    /// The query, a rule and the list. `empty` shows when there are no items at all.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, empty: &str) {
        let (theme, width) = (canvas.theme, usize::from(area.width));
        canvas.render(Span::styled("›", theme.accent), row(area, 0));
        let field = Rect { x: area.x + 2, width: area.width.saturating_sub(2), ..row(area, 0) };
        self.query.draw(canvas, field, "Type to search", true);
        canvas.render(Span::styled("─".repeat(width), theme.border), row(area, 1));
        self.list = Rect { y: area.y + 2, height: area.height.saturating_sub(2), ..area };
        if self.matches.is_empty() {
            let text = if self.items.is_empty() { empty } else { "Nothing matches" };
            canvas.render(Span::styled(fit(text, width), theme.muted), row(self.list, 0));
        }
        let height = usize::from(self.list.height).max(1);
        self.top = self.top.clamp((self.selected + 1).saturating_sub(height), self.selected);
        for (place, index) in self.matches.iter().enumerate().skip(self.top).take(height) {
            let (item, area) = (&self.items[*index], row(self.list, place - self.top));
            let detail = fit(&item.detail, width.saturating_sub(item.label.width() + 2).max(width / 3));
            let label = fit(&item.label, width.saturating_sub(detail.width() + 1));
            canvas.render(Span::styled(label, theme.text), area);
            canvas.render(Line::from(Span::styled(detail, theme.muted)).right_aligned(), area);
            if place == self.selected {
                canvas.buffer.set_style(area, theme.selected);
            }
        }
    }
}
