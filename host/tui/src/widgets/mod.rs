//! The parts that screens are made of.

mod field;
mod picker;
mod question;

pub use field::Field;
pub use picker::{Item, Picked, Picker};
pub use question::{Confirm, Prompt};
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};

use crate::screen::Canvas;
use crate::text::fit;
use crate::theme::Theme;

/// Draws an empty, centred box of at most this size, with keys and what they do on its lower edge.
/// Returns the area within.
pub fn dialog(canvas: &mut Canvas, title: &str, (width, height): (u16, u16), keys: &[(&str, &str)]) -> Rect {
    let area = canvas.area.centered(Constraint::Length(width), Constraint::Length(height));
    let title = format!(" {} ", fit(title, usize::from(area.width.saturating_sub(4))));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(canvas.theme.accent.not_bold())
        .padding(Padding::horizontal(1))
        .title(Span::styled(title, canvas.theme.accent))
        .title_bottom(hints(canvas.theme, keys));
    let inner = block.inner(area);
    canvas.render(Clear, area);
    canvas.render(block, area);
    inner
}

/// Keys and what they do, on one line.
pub fn hints(theme: &Theme, keys: &[(&str, &str)]) -> Line<'static> {
    // On a dialog's edge the words would take its colour, which is hard to read when it is dimmed.
    let muted = Style::new().fg(Color::Reset).patch(theme.muted);
    let pair = |(key, what): &(&str, &str)| {
        [Span::styled(format!(" {key} "), theme.accent), Span::styled(format!("{what} "), muted)]
    };
    keys.iter().flat_map(pair).collect()
}

/// The row of `area` at `index`, which is empty beyond the last.
pub fn row(area: Rect, index: usize) -> Rect {
    let y = area.y.saturating_add(index.try_into().unwrap_or(u16::MAX));
    Rect { y: y.min(area.bottom()), height: u16::from(y < area.bottom()), ..area }
}

/// Draws a note, if there is one, on the last row of `area`. Returns what is left.
pub fn footnote(canvas: &mut Canvas, area: Rect, note: Option<&str>) -> Rect {
    let Some(note) = note else { return area };
    let height = area.height.saturating_sub(1);
    let text = Span::styled(fit(note, area.width.into()), canvas.theme.muted);
    canvas.render(text, row(area, height.into()));
    Rect { height, ..area }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{render, sample_model};

    #[test]
    fn what_a_key_does_is_not_in_the_colour_of_the_edge() {
        render(&sample_model(), &Theme::default(), (20, 3), |canvas| {
            dialog(canvas, "Title", (20, 3), &[("q", "leave")]);
            let cell = &canvas.buffer[(4, 2)];
            assert_eq!((cell.symbol(), cell.fg), ("l", Color::Reset));
        });
    }
}
