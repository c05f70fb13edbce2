//! The daemon's themes as styles, and the list to choose one from.

use hive_protocol::methods::{ThemeList, ThemeRow, ThemeUse};
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::wrap;
use crate::theme::Theme;
use crate::widgets::{Item, Picked, Picker, dialog, row};

pub fn styles(theme: Option<&ThemeRow>) -> Theme {
    let base = Theme::default();
    let color =
        |role: &str| theme?.colors.get(role).map(|[red, green, blue]| Color::Rgb(*red, *green, *blue));
    let paint = |style: Style, role| color(role).map_or(style, |color| style.fg(color).not_dim());
    Theme {
        text: paint(base.text, "text"),
        muted: paint(base.muted, "muted"),
        heading: paint(base.heading, "text"),
        accent: paint(base.accent, "accent"),
        border: paint(base.border, "border"),
        selected: color("selection").map_or(base.selected, |color| Style::new().bg(color)),
        good: paint(base.good, "success"),
        warning: paint(base.warning, "warning"),
        error: paint(base.error, "error"),
        blocked: paint(base.blocked, "error"),
        done: paint(base.done, "success"),
        working: paint(base.working, "warning"),
        idle: paint(base.idle, "muted"),
    }
}

/// It shows the selected theme at once, and takes that back if it is cancelled.
pub struct ThemePicker {
    picker: Picker<ThemeRow>,
    active: Option<ThemeRow>,
    problems: Vec<String>,
}

impl Default for ThemePicker {
    fn default() -> ThemePicker {
        ThemePicker { picker: Picker::new(Vec::new()), active: None, problems: Vec::new() }
    }
}

impl ThemePicker {
    fn follow(&self, picked: Picked, context: &mut Context) {
        let shown = self.picker.selected().filter(|_| matches!(picked, Picked::Moved | Picked::Ignored));
        // What is chosen comes back from the daemon once it is stored.
        if let Some(theme) = shown.or(self.active.as_ref()) {
            context.set_theme(styles(Some(theme)));
        }
        if let Some(theme) = self.picker.selected().filter(|_| picked == Picked::Chosen) {
            context.send(ThemeUse { id: theme.id.clone() });
        }
        if matches!(picked, Picked::Chosen | Picked::Cancelled) {
            context.close();
        }
    }
}

impl Screen for ThemePicker {
    fn load(&mut self, context: &mut Context) {
        context.call(ThemeList {}, |this: &mut ThemePicker, reply, _| match reply {
            Ok(list) => {
                let item = |theme: ThemeRow| Item {
                    label: format!("{}{}", theme.name, if theme.active { " ✓" } else { "" }),
                    detail: format!("{} background", theme.appearance),
                    value: theme,
                };
                (this.active, this.problems) =
                    (list.themes.iter().find(|it| it.active).cloned(), list.problems);
                this.picker.set_items(list.themes.into_iter().map(item).collect());
                this.picker.select(|theme| theme.active);
            }
            Err(error) => this.problems = vec![error.to_string()],
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let problems = Vec::from_iter(self.problems.iter().flat_map(|it| wrap(it, 56)).take(6));
        let keys = [("↑↓", "try"), ("Enter", "keep"), ("Esc", "cancel")];
        let area = dialog(canvas, "Theme", (60, 14 + problems.len() as u16), &keys);
        let height = area.height.saturating_sub(problems.len() as u16);
        self.picker.draw(canvas, Rect { height, ..area }, "");
        for (index, line) in problems.into_iter().enumerate() {
            canvas.render(Span::styled(line, canvas.theme.error), row(area, usize::from(height) + index));
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        let picked = self.picker.key(key);
        self.follow(picked, context);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        let picked = self.picker.mouse(mouse);
        self.follow(picked, context);
    }
}
