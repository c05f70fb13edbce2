//! A dialog whose keys can be clicked.

use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::key::{Key, Mouse, MouseKind};
use crate::screen::Canvas;
use crate::widgets::dialog;

#[derive(Default)]
pub struct Frame {
    buttons: Vec<(Rect, Key)>,
}

impl Frame {
    /// Returns the area within.
    pub fn draw(&mut self, canvas: &mut Canvas, title: &str, size: (u16, u16), keys: &[(Key, &str)]) -> Rect {
        let names: Vec<String> = keys.iter().map(|(key, _)| key.to_string()).collect();
        let hints: Vec<_> = names.iter().zip(keys).map(|(name, (_, what))| (name.as_str(), *what)).collect();
        // What lies beneath recedes, and gives up the cursor.
        canvas.buffer.set_style(canvas.area, Style::new().not_bold().dim());
        canvas.cursor = None;
        let inner = dialog(canvas, title, size, &hints);
        let mut x = inner.x.saturating_sub(1);
        let mut place = |(name, what): &(&str, &str)| {
            let width = (name.width() + what.width() + 3) as u16;
            x += width;
            Rect::new(x - width, inner.bottom(), width, 1)
        };
        self.buttons = hints.iter().zip(keys).map(|(hint, (key, _))| (place(hint), *key)).collect();
        inner
    }

    /// The key whose hint was clicked.
    pub fn clicked(&self, mouse: Mouse) -> Option<Key> {
        let under = self.buttons.iter().find(|(area, _)| area.contains(mouse.position));
        under.filter(|_| mouse.kind == MouseKind::Press).map(|(_, key)| *key)
    }
}
