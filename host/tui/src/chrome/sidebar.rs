//! Every pane by workspace, with whatever needs a person on top.

use hive_protocol::PaneId;
use hive_protocol::condition::{Condition, Urgency};
use hive_protocol::methods::{AgentStatus, LandingStage, PaneSummary};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Target, Targets, hosts};
use crate::model::Model;
use crate::screen::Canvas;
use crate::text::{age, counted, fit, wrap};
use crate::widgets::row;

const MAX_SUBAGENTS: usize = 4;
const MAX_CONFLICTS: usize = 2;

#[derive(Default)]
pub struct Sidebar {
    top: usize,
    /// The pane that was last scrolled into view.
    followed: Option<PaneId>,
}

pub(super) type Entry = (Option<Target>, Line<'static>);

/// In how many milliseconds the first time in a status reads differently.
pub fn next_tick(model: &Model, now_ms: u64) -> Option<u64> {
    let panes = model.panes().chain(model.hosts.iter().flat_map(|host| &host.listing.panes));
    let ages = panes.filter_map(|pane| pane.status.and(pane.since_ms)).map(|it| now_ms.saturating_sub(it));
    let left = |age: u64| {
        let unit = if age < 3_600_000 { 60_000 } else { 3_600_000 };
        unit - age % unit
    };
    ages.map(left).min()
}

impl Sidebar {
    pub fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows);
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, targets: &mut Targets) {
        let (height, focused) = (usize::from(area.height), canvas.model.focused());
        let is_focused = |target: &Option<Target>| target.is_some() && *target == focused.map(Target::Focus);
        let width = usize::from(area.width.saturating_sub(2));
        let mut lines = entries(canvas, width, false);
        if lines.len() > height {
            lines = entries(canvas, width, true);
        }
        if std::mem::replace(&mut self.followed, focused) != focused
            && let Some(first) = lines.iter().position(|(target, _)| is_focused(target))
        {
            self.top = self.top.max((first + 4).saturating_sub(height)).min(first.saturating_sub(1));
        }
        self.top = self.top.min(lines.len().saturating_sub(height));
        let below = lines.len().saturating_sub(self.top + height);
        for (index, (target, line)) in lines.iter().skip(self.top).take(height).enumerate() {
            let area = row(area, index);
            let inner = Rect { x: area.x + 1, ..area }.intersection(area);
            if index == 0 && self.top > 0 || index + 1 == height && below > 0 {
                canvas.render(
                    Span::styled(if index == 0 { "↑ more" } else { "↓ more" }, canvas.theme.muted),
                    inner,
                );
                continue;
            }
            canvas.render(line, inner);
            if is_focused(target) {
                canvas.render(Span::styled("▎", canvas.theme.accent), area);
                // Reversed, a whole entry would drown the colour of its status.
                if canvas.theme.selected.bg.is_some() {
                    canvas.buffer.set_style(area, canvas.theme.selected);
                }
            }
            targets.extend(target.clone().map(|target| (area, target)));
        }
    }
}

fn entries(canvas: &Canvas, width: usize, is_compact: bool) -> Vec<Entry> {
    let (theme, mut entries) = (canvas.theme, Vec::new());
    let (all, mut last_family) = (Vec::from_iter(canvas.model.panes()), None);
    for (workspace, panes) in canvas.model.by_urgency() {
        let family = canvas.model.family_of(workspace);
        if std::mem::replace(&mut last_family, family) != family || family.is_none() {
            entries.extend((!entries.is_empty() && !is_compact).then(|| (None, Line::default())));
            let name = family.map_or(&*workspace.name, |main| main.rsplit('/').next().unwrap_or(main));
            let branch = workspace.branch.as_deref().filter(|_| family.is_none()).unwrap_or_default();
            let branch = Span::styled(fit(branch, width / 2), theme.muted);
            entries.push((None, spread(Vec::new(), Span::styled(name, theme.heading), branch.into(), width)));
        }
        if family.is_some() {
            let branch = format!("⎇ {}", workspace.branch.as_ref().unwrap_or(&workspace.name));
            entries.push((None, Span::styled(fit(&branch, width), theme.muted).into()));
        }
        for (pane, depth) in family_order(&panes) {
            let indent = Span::raw("  ".repeat(depth));
            for mut line in lines(canvas, pane, &all, width.saturating_sub(indent.width()), is_compact) {
                line.spans.insert(0, indent.clone());
                entries.push((Some(Target::Focus(pane.pane)), line));
            }
        }
    }
    hosts::around(entries, canvas, width, is_compact)
}

/// A pane that another started follows it, unless it needs a person.
fn family_order<'a>(panes: &[&'a PaneSummary]) -> Vec<(&'a PaneSummary, usize)> {
    let parent = |pane: &PaneSummary| {
        let is_calm = pane.urgency() == Urgency::Calm;
        let is_agent_here =
            |id: &PaneId| panes.iter().any(|other| other.pane == *id && other.status.is_some());
        pane.parent.filter(|id| is_calm && *id < pane.pane && is_agent_here(id))
    };
    let children = |of| panes.iter().rev().filter(move |pane| parent(pane) == of);
    let (mut pending, mut ordered) = (Vec::from_iter(children(None).map(|pane| (*pane, 0))), Vec::new());
    while let Some((pane, depth)) = pending.pop() {
        ordered.push((pane, depth.min(2)));
        pending.extend(children(Some(pane.pane)).map(|child| (*child, depth + 1)));
    }
    ordered
}

/// `text` is cut to leave room for `end` at the right edge.
pub(super) fn spread(
    mut start: Vec<Span<'static>>,
    text: Span<'_>,
    end: Line<'static>,
    width: usize,
) -> Line<'static> {
    let room = width.saturating_sub(start.iter().map(Span::width).sum::<usize>() + end.width());
    let cut = fit(&text.content, room.saturating_sub(usize::from(end.width() > 0)));
    let gap = Span::raw(" ".repeat(room.saturating_sub(cut.width())));
    start.extend([Span::styled(cut, text.style), gap].into_iter().chain(end.spans));
    Line::from(start)
}

/// `neighbours` are the panes of its machine.
pub(super) fn lines(
    canvas: &Canvas,
    pane: &PaneSummary,
    neighbours: &[&PaneSummary],
    width: usize,
    is_compact: bool,
) -> Vec<Line<'static>> {
    let (theme, within) = (canvas.theme, width.saturating_sub(2));
    let detail = |text: &str, style| Line::from(Span::styled(format!("  {}", fit(text, within)), style));
    let mark = theme.mark_of(pane.condition());
    let is_urgent = pane.urgency() < Urgency::Calm;
    let name = Span::styled(&pane.label, if is_urgent { theme.heading } else { theme.text });
    let time = pane.status.and(pane.since_ms).map(|since| age(canvas.now_ms.saturating_sub(since)));
    let agent = pane.agent.as_deref().map(|agent| fit(agent, 10));
    let end = match pane.exit {
        Some(exit) if exit.code == Some(0) => Span::styled("ended", theme.muted),
        Some(_) => Span::styled("failed", theme.error),
        None => {
            let words = [agent.clone().filter(|_| is_compact), time];
            Span::styled(Vec::from_iter(words.into_iter().flatten()).join(" "), theme.muted)
        }
    };
    let context = pane.context.map(|fill| {
        let style = if fill.is_nearly_full() { theme.warning } else { theme.muted };
        Span::styled(format!("{}% ", fill.percent()), style)
    });
    let end = Line::from_iter(context.into_iter().chain([end]));
    let mut lines = vec![spread(vec![mark.clone(), Span::raw(" ")], name, end, width)];
    if let Some(status) = pane.condition().filter(|_| !is_compact) {
        let queued = (pane.queued > 0).then(|| format!("{} queued", pane.queued));
        let facts = Vec::from_iter(
            [agent, queued, pane.memory_in_words(), pane.branch.clone()].into_iter().flatten(),
        )
        .join(" · ");
        let mut line = detail(&facts, theme.muted);
        // The mark says it too, so the word is the first to give way.
        if line.width() + status.as_str().len() + 3 <= width {
            line.spans[0].content = format!(" · {}", fit(&facts, within)).into();
            line.spans.insert(0, Span::styled(format!("  {}", status.as_str()), mark.style.not_bold()));
        }
        lines.push(line);
    }
    // Two rows at most, and one where room is short.
    let passage = |text: &str, style: Style| {
        let mut parts = wrap(&crate::text::safe(text), within.max(1)).into_iter();
        let first = parts.by_ref().take(usize::from(!is_compact)).next();
        let rest = Some(Vec::from_iter(parts).join(" ")).filter(|rest| !rest.is_empty());
        Vec::from_iter(first.into_iter().chain(rest).map(|part| detail(&part, style)))
    };
    if let Some(question) = &pane.question {
        lines.extend(passage(question, theme.text));
    } else if matches!(pane.condition(), Some(Condition::Failed | Condition::Held)) {
        // The cause and the reset each get a row, so that a narrow sidebar cuts neither.
        let reason = pane.trouble.in_words(canvas.now_ms).unwrap_or_default();
        let rows = reason.splitn(2, ", ").flat_map(|part| wrap(part, within.max(1)));
        lines.extend(rows.map(|part| detail(&part, mark.style.not_bold())));
        lines.extend(pane.trouble.detail.iter().flat_map(|words| passage(words, theme.text)));
    } else if let Some(activity) = pane.tool.as_ref().or(pane.note.as_ref()) {
        lines.push(detail(activity, theme.muted));
    }
    lines.extend(work(canvas, pane, neighbours, within));
    let mut subagents = Vec::from_iter(pane.subagents.iter().filter(|it| it.running || !is_compact));
    subagents.sort_by_key(|subagent| !subagent.running);
    for subagent in subagents.iter().take(MAX_SUBAGENTS) {
        let mark = theme.mark(Some(if subagent.running { AgentStatus::Working } else { AgentStatus::Idle }));
        let start = vec![Span::styled("  ↳ ", theme.muted), mark, Span::raw(" ")];
        lines.push(spread(start, Span::styled(&subagent.title, theme.muted), Line::default(), width));
    }
    if subagents.len() > MAX_SUBAGENTS {
        lines.push(detail(&format!("↳ {} more", subagents.len() - MAX_SUBAGENTS), theme.muted));
    }
    lines
}

/// Its changed lines, what became of its landing, and whose work it conflicts with.
fn work(
    canvas: &Canvas,
    pane: &PaneSummary,
    neighbours: &[&PaneSummary],
    width: usize,
) -> Vec<Line<'static>> {
    let (theme, changes) = (canvas.theme, pane.changes.as_ref().filter(|changes| changes.files > 0));
    let detail = |text: &str, style| Line::from(Span::styled(format!("  {}", fit(text, width)), style));
    let counts = changes.map(|it| {
        Line::from(vec![
            Span::styled(format!("  +{}", it.added), theme.good),
            Span::styled(format!(" -{}", it.removed), theme.error),
            Span::styled(format!(" in {}", counted(it.files, "file")), theme.muted),
        ])
    });
    let conflicts = changes.into_iter().flat_map(|it| &it.conflicts).take(MAX_CONFLICTS).map(|conflict| {
        let other =
            neighbours.iter().find(|it| it.pane == conflict.pane).map_or("another", |other| &other.label);
        detail(&format!("! conflicts with {other}"), theme.warning)
    });
    let landing = pane.landing.as_ref().map(|landing| {
        let style = match landing.stage {
            LandingStage::UnderWay => theme.working,
            LandingStage::Succeeded => theme.good,
            LandingStage::Failed => theme.error,
        };
        detail(&landing.words, style)
    });
    counts.into_iter().chain(conflicts).chain(landing).collect()
}
