//! A table that follows the daemon, with all about the selected row beneath it.

use hive_protocol::{Event, Method};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::list::List;
use super::{explain, frame, give_way};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::{fit, wrap};
use crate::widgets::row;

/// Of each column but the last.
const WIDEST_COLUMN: usize = 28;

/// What a ledger is of.
pub trait Subject: Sized + 'static {
    type Row: Clone;
    const HEADINGS: &[&str];
    const KEYS: &[(&str, &str)];
    const WHEN_EMPTY: &str;

    fn title(&self, canvas: &Canvas) -> String;
    /// Has [`Ledger::fill`] get the rows.
    fn ask(&self, context: &mut Context);
    fn is_news(event: &Event) -> bool;
    /// By this the cursor stays on its row when others come and go.
    fn id(row: &Self::Row) -> String;
    /// The style is that of the first two cells.
    fn cells(row: &Self::Row, canvas: &Canvas) -> (Vec<String>, Style);
    fn details(row: &Self::Row) -> String;
    fn key(&self, key: Key, row: Option<&Self::Row>, context: &mut Context);
}

pub struct Ledger<S: Subject> {
    subject: S,
    rows: Option<Result<Vec<S::Row>, String>>,
    list: List,
}

impl<S: Subject> Ledger<S> {
    pub fn of(subject: S) -> Ledger<S> {
        Ledger { subject, rows: None, list: List::default() }
    }

    pub fn fill<M: Method>(
        context: &mut Context,
        request: M,
        rows_of: impl FnOnce(M::Reply) -> Vec<S::Row> + 'static,
    ) {
        context.call(request, |this: &mut Ledger<S>, reply, _| {
            let selected = this.selected().map(S::id);
            this.rows = Some(reply.map(rows_of).map_err(|error| error.to_string()));
            this.list.cursor =
                this.rows().iter().position(|row| Some(S::id(row)) == selected).unwrap_or(this.list.cursor);
            this.list.step(0, this.rows().len());
        });
    }

    fn rows(&self) -> &[S::Row] {
        self.rows.iter().flatten().next().map_or(&[], Vec::as_slice)
    }

    fn selected(&self) -> Option<&S::Row> {
        self.rows().get(self.list.cursor)
    }

    fn draw_table(&mut self, canvas: &mut Canvas, area: Rect) {
        let body = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        let shown = self.list.fit(body, self.rows().len());
        let heading = (S::HEADINGS.iter().map(|it| (*it).to_owned()).collect(), canvas.theme.muted);
        let lines = Vec::from_iter(
            [heading].into_iter().chain(self.rows()[shown].iter().map(|it| S::cells(it, canvas))),
        );
        let mut x = area.x;
        for column in 0..S::HEADINGS.len() {
            let widest =
                lines.iter().map(|(cells, _)| cells[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN);
            let room = area.right().saturating_sub(x);
            let width = if column + 1 == S::HEADINGS.len() { room } else { room.min(widest as u16) };
            for (index, (cells, style)) in lines.iter().enumerate() {
                let style = if column < 2 || index == 0 { *style } else { canvas.theme.text };
                canvas.render(
                    Span::styled(fit(&cells[column], width.into()), style),
                    row(Rect { x, width, ..area }, index),
                );
            }
            x += width + 2;
        }
        self.list.highlight(canvas);
    }
}

impl<S: Subject> Screen for Ledger<S> {
    fn load(&mut self, context: &mut Context) {
        self.subject.ask(context);
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let area = frame(canvas, &self.subject.title(canvas), &[S::KEYS, &[("Esc", "close")]].concat());
        let Some(details) = self.selected().map(S::details) else {
            let why = self
                .rows
                .as_ref()
                .map_or("Reading…", |rows| rows.as_ref().err().map_or(S::WHEN_EMPTY, String::as_str));
            return explain(canvas, area, why);
        };
        let height = (self.rows().len() + 1).min(usize::from(area.height) * 3 / 5);
        self.draw_table(canvas, Rect { height: height as u16, ..area });
        canvas.render(Span::styled("─".repeat(area.width.into()), canvas.theme.border), row(area, height));
        for (index, line) in wrap(&details, area.width.into()).into_iter().enumerate() {
            canvas.render(Span::styled(line, canvas.theme.text), row(area, height + 1 + index));
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Char('r') => self.load(context),
            _ if self.list.key(key, self.rows().len()) => {}
            _ => self.subject.key(key, self.selected(), context),
        }
    }

    fn is_early(&self, key: Key) -> bool {
        self.rows.is_none() && key != Key::Esc
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut Context) {
        self.list.mouse(mouse, self.rows().len());
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        give_way(event, context);
        if S::is_news(event) {
            self.load(context);
        }
    }
}

/// A line for each fact that has a value.
pub fn facts<const N: usize>(all: [(&str, Option<&str>); N]) -> String {
    let line = |(name, value): (&str, Option<&str>)| {
        Some(format!("{name}: {}\n", value.filter(|it| !it.is_empty())?))
    };
    all.into_iter().filter_map(line).collect()
}
