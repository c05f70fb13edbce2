//! The parts that these screens share.

mod chooser;
mod frame;
mod page;
mod rows;

pub use chooser::{Chooser, Chose};
pub use frame::Frame;
pub use page::{Notice, Page, Reader};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
pub use rows::{Row, Rows, Touched};
use unicode_width::UnicodeWidthStr;

use crate::screen::Canvas;
use crate::text::fit;

/// Safe, and exactly `width` cells wide.
pub fn padded(text: &str, width: usize) -> String {
    let text = fit(text, width);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// `left`, and `right` at the end of `width` cells. Both are cut to fit.
pub fn spread(left: (&str, Style), right: (&str, Style), width: usize) -> Line<'static> {
    let end = fit(right.0, width.saturating_sub(left.0.width() + 1).max(width / 3));
    let start = padded(left.0, width.saturating_sub(end.width()));
    Line::from(vec![Span::styled(start, left.1), Span::styled(end, right.1)])
}

/// Draws a line after the first `columns` of `area`, and gives both sides.
pub fn side_by_side(canvas: &mut Canvas, area: Rect, columns: u16) -> (Rect, Rect) {
    let left = Rect { width: columns.min(area.width), ..area };
    for y in area.top()..area.bottom() {
        canvas.render(Span::styled("│", canvas.theme.border), Rect::new(left.right() + 1, y, 1, 1));
    }
    (left, Rect { x: left.right() + 3, width: area.width.saturating_sub(left.width + 3), ..area })
}

/// Draws a line after the first `rows` of `area`, and gives both sides.
pub fn stacked(canvas: &mut Canvas, area: Rect, rows: u16) -> (Rect, Rect) {
    let top = Rect { height: rows.min(area.height), ..area };
    let rule = Span::styled("─".repeat(area.width.into()), canvas.theme.border);
    canvas.render(rule, crate::widgets::row(area, rows.into()));
    (top, Rect { y: top.bottom() + 1, height: area.height.saturating_sub(top.height + 1), ..area })
}

/// In three digits and a unit, such as `1.25M`.
pub fn amount(count: u64) -> String {
    let units = [(999_500_000, 1e9, "B"), (999_500, 1e6, "M"), (1000, 1e3, "k")];
    let Some((_, size, unit)) = units.into_iter().find(|(least, ..)| count >= *least) else {
        return count.to_string();
    };
    let scaled = count as f64 / size;
    let digits = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
    format!("{scaled:.digits$}{unit}")
}
