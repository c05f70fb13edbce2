//! Wrapped text that scrolls. Whatever goes into a page may be foreign text.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::{Frame, padded};
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::wrap;
use crate::theme::Theme;
use crate::widgets::row;

/// The scroll bar, and a gap before it.
const GUTTER: u16 = 2;
const NAME_WIDTH: usize = 10;

pub struct Page<'a> {
    pub theme: &'a Theme,
    width: usize,
    lines: Vec<Line<'static>>,
}

impl<'a> Page<'a> {
    pub fn new(theme: &'a Theme, columns: u16) -> Page<'a> {
        Page { theme, width: columns.saturating_sub(GUTTER).into(), lines: Vec::new() }
    }

    pub fn height(&self) -> u16 {
        self.lines.len().try_into().unwrap_or(u16::MAX)
    }

    pub fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.text(text, self.theme.heading);
    }

    pub fn text(&mut self, text: &str, style: Style) {
        self.after(Vec::new(), text, style);
    }

    pub fn fact(&mut self, name: &str, text: &str) {
        self.styled_fact(name, text, self.theme.text);
    }

    pub fn styled_fact(&mut self, name: &str, text: &str, style: Style) {
        self.after(vec![Span::styled(padded(name, NAME_WIDTH), self.theme.muted)], text, style);
    }

    /// Further lines are indented as far as `lead`, so that none can pass for an item of its own.
    pub fn after(&mut self, mut lead: Vec<Span<'static>>, text: &str, style: Style) {
        let indent: usize = lead.iter().map(Span::width).sum();
        let text = if text.is_empty() { " " } else { text };
        for line in wrap(text, self.width.saturating_sub(indent).max(1)) {
            let mut spans = std::mem::replace(&mut lead, vec![Span::raw(" ".repeat(indent))]);
            spans.push(Span::styled(line, style));
            self.lines.push(Line::from(spans));
        }
    }

    pub fn bullet(&mut self, text: &str, style: Style) {
        self.after(vec![Span::styled("· ", self.theme.muted)], text, style);
    }
}

/// The place that a reader has reached in a page.
#[derive(Default)]
pub struct Reader {
    top: usize,
    area: Rect,
    /// Whether more lines lay below at the last draw.
    pub has_more: bool,
}

impl Reader {
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, page: Page) {
        let (count, height) = (page.lines.len(), usize::from(area.height));
        let last_top = count.saturating_sub(height);
        (self.area, self.top) = (area, self.top.min(last_top));
        self.has_more = self.top < last_top;
        let shown: Text = page.lines.into_iter().skip(self.top).take(height).collect();
        canvas.render(shown, area);
        scroll_bar(canvas, area, self.top, count);
    }

    pub fn go_to_start(&mut self) {
        self.top = 0;
    }

    pub fn go_to_end(&mut self) {
        self.top = usize::MAX;
    }

    pub fn key(&mut self, key: Key) {
        let page = usize::from(self.area.height).saturating_sub(1).max(1);
        self.top = match key {
            Key::Up | Key::Char('k') => self.top.saturating_sub(1),
            Key::Down | Key::Char('j') => self.top.saturating_add(1),
            Key::PageUp => self.top.saturating_sub(page),
            Key::PageDown | Key::Char(' ') => self.top.saturating_add(page),
            Key::Home | Key::Char('g') => 0,
            Key::End | Key::Char('G') => usize::MAX,
            _ => self.top,
        };
    }

    /// Whether it was the wheel, over the page.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        match mouse.kind {
            _ if !self.area.contains(mouse.position) => return false,
            MouseKind::WheelUp => self.top = self.top.saturating_sub(3),
            MouseKind::WheelDown => self.top = self.top.saturating_add(3),
            _ => return false,
        }
        true
    }
}

/// In the last column of `area`, if `count` lines do not fit. It touches an end only when the text does.
pub(super) fn scroll_bar(canvas: &mut Canvas, area: Rect, top: usize, count: usize) {
    let height = usize::from(area.height);
    if count <= height || area.is_empty() {
        return;
    }
    let length = (height * height / count).max(1);
    let start = top * (height - length) / (count - height);
    for index in 0..height {
        let span = match (start..start + length).contains(&index) {
            true => Span::styled("┃", canvas.theme.accent),
            false => Span::styled("┊", canvas.theme.border),
        };
        canvas.render(span, Rect { x: area.right() - 1, width: 1, ..row(area, index) });
    }
}

/// A text of any length, such as the reason for a failure.
pub struct Notice {
    title: String,
    text: String,
    frame: Frame,
    reader: Reader,
}

impl Notice {
    pub fn new(title: &str, text: impl ToString) -> Notice {
        Notice {
            title: title.to_owned(),
            text: text.to_string(),
            frame: Frame::default(),
            reader: Reader::default(),
        }
    }
}

impl Screen for Notice {
    fn draw(&mut self, canvas: &mut Canvas) {
        let width = canvas.area.width.min(100);
        let mut page = Page::new(canvas.theme, width.saturating_sub(4));
        page.text(&self.text, canvas.theme.text);
        let keys = [(Key::Char('c'), "copy"), (Key::Esc, "close")];
        let area = self.frame.draw(canvas, &self.title, (width, page.height().saturating_add(2)), &keys);
        self.reader.draw(canvas, area, page);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Enter | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Char('c') => {
                context.copy(&self.text.lines().map(crate::text::safe).collect::<Vec<_>>().join("\n"));
                context.toast("Copied");
            }
            _ => self.reader.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        self.reader.mouse(mouse);
        self.frame.clicked(mouse).into_iter().for_each(|key| self.key(key, context));
    }
}
