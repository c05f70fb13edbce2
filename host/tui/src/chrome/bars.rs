//! The tabs above the panes, a pane's title, and the bottom line.

use hive_protocol::PaneId;
use hive_protocol::condition::Condition;
use hive_protocol::methods::{AgentStatus, TabSnapshot};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Target, Targets};
use crate::model::focus_of;
use crate::screen::Canvas;
use crate::text::{fit, wrap};
use crate::widgets::{hints, row};

/// What the bottom line has to say.
pub enum Notice {
    Nothing,
    Prefix,
    Toast { text: String, is_error: bool },
    Disconnected,
}

/// Draws `line` at the left of `room`, which it shortens, and says where.
fn take(canvas: &mut Canvas, room: &mut Rect, line: Line) -> Rect {
    let area = Rect { width: room.width.min(line.width().try_into().unwrap_or(u16::MAX)), ..*room };
    canvas.render(line, area);
    (room.x, room.width) = (area.right(), room.width - area.width);
    area
}

fn tab_label(canvas: &Canvas, tab: &TabSnapshot, longest: usize) -> Line<'static> {
    let (theme, model) = (canvas.theme, canvas.model);
    let summaries = tab.panes.iter().filter_map(|pane| model.summary(pane.facts.pane_id));
    let conditions = summaries.filter_map(|pane| Some((pane.urgency(), pane.condition()?)));
    let first = conditions.min_by_key(|(urgency, it)| {
        (*urgency, matches!(it, Condition::Plain(AgentStatus::Idle) | Condition::Asleep))
    });
    let focused = focus_of(tab).and_then(|pane| model.summary(pane)).map(|pane| &pane.label);
    let name = fit(tab.name.as_ref().or(focused).map_or("", String::as_str), longest);
    let style = if tab.active { theme.heading } else { theme.muted };
    let mut spans =
        vec![Span::styled(format!(" {} ", tab.index), if tab.active { theme.accent } else { style })];
    spans.extend(first.into_iter().flat_map(|(_, it)| [theme.mark_of(Some(it)), Span::raw(" ")]));
    spans.push(Span::styled(name + " ", style));
    spans.extend((tab.zoomed && tab.panes.len() > 1).then(|| Span::styled("zoomed ", theme.warning)));
    Line::from(spans)
}

pub fn draw_tabs(canvas: &mut Canvas, targets: &mut Targets) {
    let (mut room, theme) = (canvas.places.tab_room, canvas.theme);
    let Some(workspace) = canvas.model.workspace() else { return };
    if canvas.places.sidebar.is_empty() {
        let name = Line::styled(format!(" {} ", fit(&workspace.name, 16)), theme.heading);
        targets.push((take(canvas, &mut room, name), Target::Action("sidebar")));
    }
    let width = usize::from(room.width.saturating_sub(4));
    let longest = (width / workspace.tabs.len().max(1)).saturating_sub(6).clamp(8, 28);
    let labels = Vec::from_iter(workspace.tabs.iter().map(|tab| tab_label(canvas, tab, longest)));
    let active = workspace.tabs.iter().position(|tab| tab.active).unwrap_or(0);
    let fits = |first: &usize| labels[*first..=active].iter().map(Line::width).sum::<usize>() <= width;
    let first = (0..active).find(fits).unwrap_or(active);
    if first > 0 {
        targets
            .push((take(canvas, &mut room, Line::styled("‹", theme.muted)), Target::Action("previous-tab")));
    }
    let mut end = (" + ", "new-tab");
    for (tab, label) in workspace.tabs.iter().zip(labels).skip(first) {
        if !tab.active && label.width() + 3 > room.width.into() {
            end = (" › ", "next-tab");
            break;
        }
        let area = take(canvas, &mut room, label);
        if tab.active {
            canvas.buffer.set_style(area, theme.selected);
        }
        targets.extend(focus_of(tab).map(|pane| (area, Target::Focus(pane))));
    }
    targets.push((take(canvas, &mut room, Line::styled(end.0, theme.muted)), Target::Action(end.1)));
    canvas.places.tab_room = room;
}

pub fn draw_title(canvas: &mut Canvas, pane: PaneId, area: Rect) {
    let (theme, Some(summary)) = (canvas.theme, canvas.model.summary(pane)) else { return };
    let has_focus = canvas.model.focused() == Some(pane);
    let (rule, style) = if has_focus { ("━", theme.accent) } else { ("─", theme.border) };
    canvas.render(Span::styled(rule.repeat(area.width.into()), style.not_bold()), area);
    let ending = summary.exit.map(|exit| format!(" {exit}")).unwrap_or_default();
    let label = fit(&format!("{}{ending}", summary.label), usize::from(area.width.saturating_sub(6)));
    let label = Span::styled(format!(" {label} "), if has_focus { theme.accent } else { theme.muted });
    let inner = Rect { x: area.x + 1, ..area }.intersection(area);
    let line = Line::from(vec![Span::raw(" "), theme.mark_of(summary.condition()), label]);
    canvas.render(ratatui::widgets::Clear, Rect { width: line.width() as u16, ..inner }.intersection(inner));
    canvas.render(line, inner);
}

pub fn draw_status(canvas: &mut Canvas, notice: &Notice, targets: &mut Targets) {
    let (theme, model, keymap) = (canvas.theme, canvas.model, canvas.keymap);
    let mut room = row(canvas.area, usize::from(canvas.area.height.max(1)) - 1);
    let focused = model.focused().and_then(|pane| model.summary(pane));
    let ended = focused.and_then(|pane| pane.exit);
    let mut actions: &[_] = &[
        ("next-waiting", "who needs you"),
        ("help", "keys"),
        ("new-agent", "new agent"),
        ("palette", "commands"),
    ];
    let mut lead = Line::styled(format!(" {} then", keymap.prefix), theme.muted);
    match (notice, ended) {
        (Notice::Toast { .. }, _) => return,
        (Notice::Disconnected, _) => {
            take(canvas, &mut room, Line::styled(" The daemon is gone; waiting for it. ", theme.error));
            take(canvas, &mut room, hints(theme, &[("Enter", "start it"), ("q", "leave")]));
            return;
        }
        (Notice::Prefix, _) => {
            lead = Line::styled(format!(" {} ", keymap.prefix), theme.accent.reversed());
            actions = &[
                ("help", "keys"),
                ("next-waiting", "who needs you"),
                ("new-agent", "agent"),
                ("new-tab", "shell"),
                ("go-to", "go to"),
                ("quit", "leave"),
                ("split-right", "split"),
                ("zoom", "zoom"),
                ("scrollback", "scroll"),
                ("why", "why"),
                ("settings", "settings"),
                ("palette", "commands"),
            ];
        }
        (Notice::Nothing, _) if model.tab().is_none() => return,
        (Notice::Nothing, Some(exit)) => {
            take(canvas, &mut room, Line::styled(format!(" It {exit}."), theme.warning));
            actions = &[("restart-pane", "restart"), ("close-pane", "close")];
        }
        (Notice::Nothing, None) => {
            let counts = counts(canvas);
            let width = room.width.min(counts.width() as u16);
            room.width -= width;
            let area = Rect { x: room.right(), width, ..room };
            canvas.render(counts, area);
            targets.push((area, Target::Action("next-waiting")));
            match focused.and_then(|pane| Some((pane.condition()?, pane.trouble.held))) {
                Some((Condition::Failed | Condition::Held, true)) => {
                    actions = &[("resume-queue", "resume"), ("hand-over", "hand over"), ("why", "why")];
                }
                Some((Condition::Failed, false)) => {
                    actions = &[("hand-over", "hand over"), ("why", "why"), ("help", "keys")];
                }
                _ => {}
            }
        }
    }
    take(canvas, &mut room, lead);
    for (name, what) in actions {
        let Some(key) = keymap.keys(name).next() else { continue };
        let hint = hints(theme, &[(&key.to_string(), what)]);
        if hint.width() <= room.width.into() {
            targets.push((take(canvas, &mut room, hint), Target::Action(name)));
        }
    }
    canvas.places.status_room = room;
}

/// Over everything else. A long one grows upwards, so that a reason is not cut short.
impl Notice {
    pub fn draw_toast(&self, canvas: &mut Canvas) {
        let Notice::Toast { text, is_error } = self else { return };
        let style = if *is_error { canvas.theme.error } else { canvas.theme.accent };
        let lines = wrap(text, usize::from(canvas.area.width.max(3)) - 2);
        let lines = &lines[..lines.len().min(6)];
        for (index, line) in (usize::from(canvas.area.height).saturating_sub(lines.len())..).zip(lines) {
            canvas.render(ratatui::widgets::Clear, row(canvas.area, index));
            canvas.render(Span::styled(format!(" {line}"), style), row(canvas.area, index));
        }
    }
}

fn counts(canvas: &Canvas) -> Line<'static> {
    let (theme, model, mut line) = (canvas.theme, canvas.model, Line::default());
    let [blocked, done, working, unknown] =
        [AgentStatus::Blocked, AgentStatus::Done, AgentStatus::Working, AgentStatus::Unknown]
            .map(Condition::Plain);
    for condition in [blocked, Condition::Failed, Condition::Held, done, working, unknown] {
        let count = model.panes().filter(|pane| pane.condition() == Some(condition)).count();
        let mark = theme.mark_of(Some(condition));
        let word = if canvas.area.width >= 110 { format!(" {}", condition.as_str()) } else { String::new() };
        if count > 0 {
            line.push_span(Span::styled(format!(" {mark} {count}{word} "), mark.style));
        }
    }
    if model.session != "default" {
        line.push_span(Span::styled(format!(" {} ", fit(&model.session, 16)), theme.muted));
    }
    line
}
