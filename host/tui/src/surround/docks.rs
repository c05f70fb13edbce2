//! Docks: beneath the agents on the left, and in a column of their own on the right.

use hive_protocol::methods::{Click, Dock, DockRow, DockSide, DockSpan, ModuleActionInvoke, Surroundings};
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::{Button, invocation, offer, style_of};
use crate::key::{Mouse, MouseKind};
use crate::screen::{Canvas, Run};
use crate::text::{fit, safe};
use crate::widgets::{Item, row};

const RIGHT_WIDTH: u16 = 26;
/// With less left for the sidebar and the panes, the right docks join the left ones.
const LEAST_REST: u16 = 80;

#[derive(Default)]
pub struct Docks {
    left: Column,
    right: Column,
}

#[derive(Default)]
struct Column {
    area: Rect,
    top: usize,
}

/// A heading has no index of a row.
type DockLine<'a> = (&'a Dock, Option<usize>);

impl Docks {
    fn lines<'a>(&self, state: &'a Surroundings, side: DockSide) -> Vec<DockLine<'a>> {
        let is_here = |dock: &&Dock| match dock.side {
            DockSide::Right if state.right.visible == Some(false) => false,
            DockSide::Right if self.right.area.is_empty() => side == DockSide::Left,
            other => other == side,
        };
        let lines = |dock: &'a Dock| {
            [None].into_iter().chain((0..dock.rows.len()).map(Some)).map(move |it| (dock, it))
        };
        state.docks.iter().filter(is_here).flat_map(lines).collect()
    }

    pub fn reserve_right(&mut self, state: &Surroundings, area: Rect) -> Rect {
        let width = state.right.width.unwrap_or(RIGHT_WIDTH);
        let is_wanted =
            state.right.visible != Some(false) && state.docks.iter().any(|it| it.side == DockSide::Right);
        let width = if is_wanted && area.width >= width + LEAST_REST { width } else { 0 };
        self.right.area = Rect { x: area.right() - width, width, ..area };
        Rect { width: area.width - width, ..area }
    }

    /// The agents keep half of the sidebar at least.
    pub fn reserve_left(&mut self, state: &Surroundings, area: Rect) -> Rect {
        let height = self.lines(state, DockSide::Left).len().min((area.height / 2).into()) as u16;
        self.left.area = Rect { y: area.bottom() - height, height, ..area };
        Rect { height: area.height - height, ..area }
    }

    pub fn covers(&self, position: Position) -> bool {
        self.left.area.contains(position) || self.right.area.contains(position)
    }

    pub fn scroll(&mut self, mouse: Mouse) {
        let column = if self.left.area.contains(mouse.position) { &mut self.left } else { &mut self.right };
        match mouse.kind {
            MouseKind::WheelUp => column.top = column.top.saturating_sub(2),
            MouseKind::WheelDown => column.top += 2,
            _ => {}
        }
    }

    pub(super) fn draw(&mut self, state: &Surroundings, canvas: &mut Canvas) -> Vec<Button> {
        let (left, right) = (self.lines(state, DockSide::Left), self.lines(state, DockSide::Right));
        for index in 0..self.right.area.height.into() {
            canvas.render(Span::styled("│", canvas.theme.border), row(self.right.area, index));
        }
        let mut buttons = self.left.draw(canvas, &left, 1);
        buttons.extend(self.right.draw(canvas, &right, 2));
        buttons
    }
}

impl Column {
    fn draw(&mut self, canvas: &mut Canvas, lines: &[DockLine], indent: u16) -> Vec<Button> {
        let area =
            Rect { x: self.area.x + indent, width: self.area.width.saturating_sub(indent + 1), ..self.area };
        let (theme, height, mut buttons) = (canvas.theme, usize::from(area.height), Vec::new());
        self.top = self.top.min(lines.len().saturating_sub(height));
        let below = lines.len().saturating_sub(self.top + height);
        for (place, (dock, index)) in lines.iter().skip(self.top).take(height).enumerate() {
            let area = row(area, place);
            match index {
                _ if below > 0 && place + 1 == height => {
                    canvas.render(Span::styled(format!("… {} more", below + 1), theme.muted), area);
                }
                None => canvas.render(Span::styled(fit(&dock.title, area.width.into()), theme.heading), area),
                Some(index) => {
                    let shown = &dock.rows[*index];
                    draw_row(canvas, area, shown);
                    let action = click(dock, *index, shown.action.as_ref(), None);
                    buttons.extend(action.map(|action| Button { area, action }));
                }
            }
        }
        buttons
    }
}

fn draw_row(canvas: &mut Canvas, area: Rect, shown: &DockRow) {
    let theme = canvas.theme;
    let mut line = Line::from_iter(shown.dot.into_iter().flat_map(|dot| [theme.mark(Some(dot)), " ".into()]));
    let whole = [DockSpan { text: shown.text.clone(), tone: None }];
    for span in if shown.spans.is_empty() { &whole[..] } else { &shown.spans } {
        let text = fit(&span.text, usize::from(area.width).saturating_sub(line.width()));
        line.push_span(Span::styled(text, style_of(theme, span.tone.or(shown.tone).unwrap_or_default())));
    }
    canvas.render(line, area);
}

fn click(
    dock: &Dock,
    index: usize,
    action: Option<&String>,
    value: Option<&String>,
) -> Option<ModuleActionInvoke> {
    let shown = &dock.rows[index];
    let value = value.or(shown.value.as_ref()).cloned();
    invocation(
        dock.owner.as_ref(),
        action,
        Click::Dock { id: dock.id.clone(), row: index, text: shown.text.clone(), value },
    )
}

/// What a click on each row does, and each row's menu, for those without a mouse.
pub fn commands(dock: &Dock) -> Vec<Item<Run>> {
    let mut items = Vec::new();
    for (index, shown) in dock.rows.iter().enumerate() {
        let own = click(dock, index, shown.action.as_ref(), None);
        items.extend(own.map(|action| offer(safe(&shown.text), &dock.title, action)));
        for item in &shown.menu {
            let label = format!(
                "{}: {}{}",
                shown.text,
                item.title,
                if item.destructive { " (destructive)" } else { "" }
            );
            let action = click(dock, index, Some(&item.action), item.value.as_ref());
            items.extend(action.map(|action| offer(label, &dock.title, action)));
        }
    }
    items
}
