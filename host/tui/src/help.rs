//! The keys, as they are bound now.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::actions::GROUPS;
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::widgets::{dialog, row};

const COLUMN: u16 = 38;

#[derive(Default)]
pub struct Help {
    top: usize,
    /// Shows the names that the settings use in place of the titles.
    shows_names: bool,
}

impl Help {
    fn lines(&self, canvas: &Canvas) -> Vec<Line<'static>> {
        let (theme, keymap) = (canvas.theme, canvas.keymap);
        let entry = |key: String, title: &'static str| {
            Line::from(vec![
                Span::styled(format!("{key:>7}  "), theme.accent),
                Span::styled(title, theme.text),
            ])
        };
        let mut lines = Vec::new();
        for (group, actions) in GROUPS {
            lines.push(Line::styled(*group, theme.heading));
            for action in *actions {
                let key = keymap.keys(action.name).next().map(|key| key.to_string());
                let title = if self.shows_names { action.name } else { action.title };
                lines.extend(key.or(self.shows_names.then(String::new)).map(|key| entry(key, title)));
            }
            lines.push(Line::default());
        }
        lines.pop();
        lines.push(entry("1 to 9".to_owned(), "Go to that tab"));
        lines.push(entry(keymap.prefix.to_string(), "Send this key to the pane"));
        let direct = crate::actions::all().filter_map(|it| Some((keymap.direct_key(it.name)?, it.title)));
        for (index, (key, title)) in direct.enumerate() {
            if index == 0 {
                lines.extend([Line::default(), Line::styled("Without the prefix", theme.heading)]);
            }
            lines.push(entry(key.to_string(), title));
        }
        lines
    }
}

impl Screen for Help {
    fn draw(&mut self, canvas: &mut Canvas) {
        let lines = self.lines(canvas);
        let columns = (canvas.area.width.saturating_sub(4) / COLUMN).clamp(1, 3);
        let length = lines.len().div_ceil(columns.into());
        let title = format!("Press {}, then a key", canvas.keymap.prefix);
        let keys = [("↑↓", "scroll"), ("Tab", "names for [keys] in the settings"), ("Esc", "close")];
        let area = dialog(canvas, &title, (columns * COLUMN + 4, length as u16 + 2), &keys);
        self.top = self.top.min(length.saturating_sub(area.height.into()));
        for (x, column) in (area.x..).step_by(COLUMN.into()).zip(lines.chunks(length)) {
            let column_area = Rect { x, width: COLUMN, ..area }.intersection(area);
            for (index, line) in column.iter().skip(self.top).enumerate() {
                canvas.render(line, row(column_area, index));
            }
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Down | Key::Char('j') => self.top += 1,
            Key::Up | Key::Char('k') => self.top = self.top.saturating_sub(1),
            Key::PageDown | Key::Char(' ') => self.top += 10,
            Key::PageUp => self.top = self.top.saturating_sub(10),
            Key::Tab => self.shows_names = !self.shows_names,
            Key::Esc | Key::Enter | Key::Char('q' | '?') | Key::Ctrl('c') => context.close(),
            _ => {}
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        match mouse.kind {
            MouseKind::WheelUp => self.key(Key::Up, context),
            MouseKind::WheelDown => self.key(Key::Down, context),
            MouseKind::Press => context.close(),
            _ => {}
        }
    }
}
