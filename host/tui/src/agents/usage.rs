//! Tokens for each day as a chart, above a row for each agent that chooses what the chart shows.

use hive_protocol::methods::{DailyUsage, TokenUsage, UsageReport};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts::{Frame, Notice, Page, Reader, Row, Rows, amount, padded, stacked};
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::{counted, fit, safe};
use crate::theme::Theme;
use crate::widgets::{footnote, row};

const SPANS: [u16; 3] = [14, 30, 7];
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const AXIS_WIDTH: u16 = 7;
const NAME_WIDTH: usize = 12;

#[derive(Default)]
pub struct Usage {
    /// An index into [`SPANS`].
    span: usize,
    usage: Option<Result<DailyUsage, String>>,
    /// The selected day, counted back from today.
    days_ago: usize,
    /// Where each day's bar was drawn, from today backwards.
    bars: Vec<Rect>,
    /// An agent's id, or none for all.
    rows: Rows<Option<String>>,
    reader: Reader,
    frame: Frame,
}

/// One agent's days, or the sum of all.
fn series(usage: &DailyUsage, agent: Option<&str>) -> Vec<TokenUsage> {
    let mut sums = vec![TokenUsage::default(); usage.days.len()];
    for own in usage.agents.iter().filter(|it| agent.is_none_or(|id| id == it.agent)) {
        for (sum, day) in sums.iter_mut().zip(&own.days) {
            *sum = TokenUsage {
                tokens: sum.tokens.saturating_add(day.tokens),
                input: sum.input.saturating_add(day.input),
                cached: sum.cached.saturating_add(day.cached),
                cache_write: sum.cache_write.saturating_add(day.cache_write),
                output: sum.output.saturating_add(day.output),
                requests: sum.requests + day.requests,
                cost_usd: sum.cost_usd.into_iter().chain(day.cost_usd).reduce(|sum, cost| sum + cost),
                unpriced: sum.unpriced + day.unpriced,
            };
        }
    }
    sums
}

/// `count` on a scale whose top is `most`. Anything above nothing shows.
fn scaled(count: u64, most: u64, steps: usize) -> usize {
    (u128::from(count) * steps as u128).div_ceil(u128::from(most.max(1))) as usize
}

/// A `+` marks a cost that leaves out requests with no price.
fn cost(usage: &TokenUsage) -> String {
    let mark = if usage.unpriced > 0 { "+" } else { "" };
    usage.cost_usd.map_or_else(|| "-".to_owned(), |dollars| format!("${dollars:.2}{mark}"))
}

/// Gives the place of each bar, from today backwards.
fn draw_chart(
    canvas: &mut Canvas,
    area: Rect,
    dates: &[String],
    days: &[TokenUsage],
    days_ago: usize,
) -> Vec<Rect> {
    let (theme, height, room) =
        (canvas.theme, area.height.saturating_sub(2), area.width.saturating_sub(AXIS_WIDTH));
    let pitch = (room / days.len().max(1) as u16).clamp(1, 8);
    let (count, most) =
        (days.len().min((room / pitch).into()), days.iter().map(|it| it.tokens).max().unwrap_or(0));
    for line in 0..height {
        let label = (line == 0 || (line * 2 == height && most > 1))
            .then(|| amount(if line == 0 { most } else { most / 2 }));
        let text = label.map_or_else(|| "      │".to_owned(), |label| format!("{label:>5} ┤"));
        canvas.render(Span::styled(text, theme.muted), row(area, line.into()));
    }
    let base = format!("    0 └{}", "─".repeat(count * usize::from(pitch)));
    canvas.render(Span::styled(base, theme.muted), row(area, height.into()));
    let mut bars = Vec::new();
    for (ago, (date, day)) in dates.iter().zip(days).rev().take(count).enumerate() {
        let x = area.x + AXIS_WIDTH + (count - 1 - ago) as u16 * pitch;
        let bar = Rect { x, width: (pitch - 1).max(1), ..area };
        let (eighths, is_selected) = (scaled(day.tokens, most, usize::from(height) * 8), ago == days_ago);
        let style = if is_selected { theme.warning } else { theme.accent.not_bold() };
        for line in 0..usize::from(height) {
            let cell = EIGHTHS[eighths.saturating_sub((usize::from(height) - 1 - line) * 8).min(8)];
            canvas.render(Span::styled(cell.repeat(bar.width.into()), style), row(bar, line));
        }
        if is_selected {
            canvas.render(Line::styled("▲", theme.warning.not_dim()).centered(), row(bar, height.into()));
        }
        if ago % usize::from(3_u16.div_ceil(pitch)) == 0 {
            let label = Line::styled(safe(date.get(8..).unwrap_or_default()), theme.muted).centered();
            canvas.render(label, row(Rect { width: bar.width.max(2), ..bar }, usize::from(height) + 1));
        }
        bars.push(Rect { width: pitch, ..bar });
    }
    bars
}

fn table(usage: &DailyUsage, theme: &Theme, width: usize) -> Vec<Row<Option<String>>> {
    let room = width.saturating_sub(NAME_WIDTH + 43).min(40);
    let cells = |cells: [String; 5]| {
        format!("{:>7}{:>7}{:>7}{:>7}{:>11}  ", cells[0], cells[1], cells[2], cells[3], cells[4])
    };
    let line = |name: &str, total: &TokenUsage| {
        let input = total.input.saturating_add(total.cache_write);
        let figures = cells([
            amount(total.tokens),
            amount(input),
            amount(total.cached),
            amount(total.output),
            cost(total),
        ]);
        let share = "■".repeat(scaled(total.tokens, usage.total.tokens, room));
        let name = Span::styled(padded(name, NAME_WIDTH), theme.text);
        Line::from(vec![name, Span::styled(figures, theme.text), Span::styled(share, theme.accent)])
    };
    let head =
        padded("", NAME_WIDTH) + &cells(["tokens", "input", "cached", "output", "cost"].map(String::from));
    let mut rows =
        vec![(Line::styled(head, theme.muted), None), (line("all agents", &usage.total), Some(None))];
    rows.extend(usage.agents.iter().map(|it| (line(&it.agent, &it.total), Some(Some(it.agent.clone())))));
    rows
}

impl Usage {
    fn warnings(&self) -> &[String] {
        self.usage.as_ref().and_then(|usage| usage.as_ref().ok()).map_or(&[], |usage| &usage.warnings)
    }
}

impl Screen for Usage {
    fn load(&mut self, context: &mut Context) {
        let (span, env) = (self.span, context.model.client.env.clone());
        context.call(UsageReport { days: Some(SPANS[span]), env }, move |screen: &mut Usage, reply, _| {
            if span == screen.span {
                let agents = reply.iter().flat_map(|it| &it.agents).map(|it| Some(it.agent.clone()));
                screen.rows.set_items([None].into_iter().chain(agents).collect());
                screen.usage = Some(reply.map_err(|error| error.to_string()));
            }
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let next = format!("{} days", SPANS[(self.span + 1) % SPANS.len()]);
        let mut keys = vec![(Key::Left, "day"), (Key::Down, "agent"), (Key::Tab, next.as_str())];
        keys.extend(self.warnings().first().map(|_| (Key::Char('w'), "what is missing")));
        keys.push((Key::Esc, "close"));
        let (theme, title) = (canvas.theme, format!("Usage: tokens in the last {} days", SPANS[self.span]));
        let area = self.frame.draw(canvas, &title, (110, 32), &keys);
        let mut page = Page::new(theme, area.width);
        match &self.usage {
            Some(Ok(usage)) if !usage.agents.is_empty() => {
                let area = footnote(canvas, area, usage.cost_note.as_deref());
                let rows = table(usage, theme, area.width.into());
                let listed = rows.len().min(usize::from(area.height / 3).max(3)) as u16;
                let (top, below) = stacked(canvas, area, area.height.saturating_sub(listed + 1));
                let agent = self.rows.selected().and_then(Option::as_deref);
                let days = series(usage, agent);
                if let Some((date, day)) = usage.days.iter().zip(&days).nth_back(self.days_ago) {
                    let (name, tokens, requests) = (
                        agent.unwrap_or("All agents"),
                        counted(amount(day.tokens), "token"),
                        counted(day.requests, "request"),
                    );
                    let cost = day.cost_usd.map(|_| format!(" · {}", cost(day))).unwrap_or_default();
                    let text = format!("{name} on {date}: {tokens} · {requests}{cost}");
                    canvas.render(Span::styled(fit(&text, top.width.into()), theme.heading), row(top, 0));
                }
                let chart = Rect { y: top.y + 2, height: top.height.saturating_sub(2), ..top };
                self.bars = draw_chart(canvas, chart, &usage.days, &days, self.days_ago);
                return self.rows.draw(canvas, below, rows);
            }
            Some(Ok(_)) => page.text("No agent has recorded any tokens in these days.", theme.muted),
            Some(Err(reason)) => page.text(reason, theme.error),
            None => page.text("Adding up the agents' records…", theme.muted),
        }
        self.reader.draw(canvas, area, page);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Left | Key::Char('h') => {
                self.days_ago = (self.days_ago + 1).min(usize::from(SPANS[self.span]) - 1)
            }
            Key::Right | Key::Char('l') => self.days_ago = self.days_ago.saturating_sub(1),
            Key::Tab => {
                (self.span, self.days_ago, self.usage) = ((self.span + 1) % SPANS.len(), 0, None);
                self.load(context);
            }
            Key::Char('r') => self.load(context),
            Key::Char('w') if !self.warnings().is_empty() => {
                context.open(Notice::new("What the figures leave out", self.warnings().join("\n\n")));
            }
            _ if self.rows.key(key) => {}
            _ => self.reader.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        self.rows.mouse(mouse);
        self.reader.mouse(mouse);
        if matches!(mouse.kind, MouseKind::Press | MouseKind::Drag) {
            self.days_ago =
                self.bars.iter().position(|bar| bar.contains(mouse.position)).unwrap_or(self.days_ago);
        }
        self.frame.clicked(mouse).into_iter().for_each(|key| self.key(key, context));
    }
}
