//! Every running agent, with the tokens and cost of its session.

use hive_protocol::Event;
use hive_protocol::condition::{Condition, Urgency};
use hive_protocol::methods::{
    ContextFill, MissionRefresh, MissionReport, MissionScope, MissionSnapshot, Spending,
};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::list::List;
use super::{explain, frame, give_way};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;
use crate::widgets::{footnote, row};

const FIGURES_WIDTH: usize = 38;

#[derive(Default)]
pub struct Mission {
    report: Option<Result<MissionReport, String>>,
    list: List,
}

impl Mission {
    fn report(&self) -> Option<&MissionReport> {
        self.report.as_ref()?.as_ref().ok()
    }

    fn ask(context: &mut Context, may_wait: bool) {
        let snapshot = MissionSnapshot { scope: MissionScope::All, which: Default::default() };
        context.call(snapshot.clone(), move |this: &mut Mission, reply, context| {
            let mut report = reply.map_err(|error| error.to_string());
            if let Ok(report) = &mut report {
                report.rows.sort_by_key(|row| Urgency::of(Some(row.status), &row.trouble) != Urgency::Stuck);
            }
            this.report = Some(report);
            if may_wait && this.report().is_some_and(|report| report.refreshing) {
                context.call(MissionRefresh(snapshot), |_: &mut Mission, _, context| {
                    Mission::ask(context, false)
                });
            }
        });
    }
}

fn figures(context: Option<ContextFill>, spending: Spending) -> Line<'static> {
    let dollars = |cost: Option<f64>| cost.map_or("–".to_owned(), |cost| format!("${cost:.2}"));
    let tokens = spending.tokens.map_or("–".to_owned(), |tokens| match tokens {
        ..1000 => tokens.to_string(),
        1000..1_000_000 => format!("{:.1}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    });
    let (cost, burn) = (dollars(spending.cost_usd), dollars(spending.burn_usd_per_hour));
    let context = context.map(|fill| format!("{}%", fill.percent())).unwrap_or_default();
    Line::from(format!("{context:>7} {tokens:>8} {cost:>9} {burn:>10}")).right_aligned()
}

impl Screen for Mission {
    fn load(&mut self, context: &mut Context) {
        Mission::ask(context, true);
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let area = frame(canvas, "Running agents", &[("Enter", "go to"), ("r", "refresh"), ("Esc", "close")]);
        let report = match &self.report {
            Some(Ok(report)) if !report.rows.is_empty() => report,
            Some(Ok(_)) => return explain(canvas, area, "No agent is running"),
            Some(Err(why)) => return explain(canvas, area, why),
            None => return explain(canvas, area, "Reading…"),
        };
        let area = footnote(canvas, area, report.cost_note.as_deref());
        let (theme, width) = (canvas.theme, usize::from(area.width).saturating_sub(FIGURES_WIDTH + 2));
        let heading = format!("{:>7} {:>8} {:>9} {:>10}", "Context", "Tokens", "API cost", "Past hour");
        canvas.render(Line::styled(heading, theme.muted).right_aligned(), row(area, 0));
        let rows = Rect { y: area.y + 1, height: area.height.saturating_sub(2), ..area };
        for index in self.list.fit(rows, report.rows.len()) {
            let agent = &report.rows[index];
            let label = canvas.model.summary(agent.pane).map_or(&agent.agent, |summary| &summary.label);
            let place = || format!("{} · {}", agent.agent, agent.workspace_name);
            let facts = agent.trouble.in_words(canvas.now_ms).unwrap_or_else(place);
            let name = fit(&format!(" {label} · {facts}"), width);
            let mark = theme.mark_of(Some(Condition::of(agent.status, &agent.trouble)));
            canvas.render(figures(agent.context, agent.spending).style(theme.text), self.list.row(index));
            let line = Line::from(vec![mark, Span::styled(name, theme.text)]);
            canvas.render(line, self.list.row(index));
        }
        self.list.highlight(canvas);
        let last = row(area, usize::from(area.height).saturating_sub(1));
        canvas.render(figures(None, report.summary.spending).style(theme.heading), last);
        let note = report.warnings.first().map_or("In all", String::as_str);
        canvas.render(Span::styled(fit(note, width), theme.heading), last);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        let rows = self.report().map_or(&[][..], |report| &report.rows);
        let (count, selected) = (rows.len(), rows.get(self.list.cursor).map(|agent| agent.pane));
        match (key, selected) {
            (Key::Esc | Key::Char('q') | Key::Ctrl('c'), _) => context.close(),
            (Key::Char('r'), _) => self.load(context),
            (Key::Enter, Some(pane)) => super::go_to(context, pane),
            _ => _ = self.list.key(key, count),
        }
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut Context) {
        let count = self.report().map_or(0, |report| report.rows.len());
        self.list.mouse(mouse, count);
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        give_way(event, context);
        // The cause of a failure can follow the change of status.
        if matches!(
            event,
            Event::PaneAgentStatusChanged(_) | Event::PaneClosed { .. } | Event::QueueChanged { .. }
        ) {
            self.load(context);
        }
    }
}
