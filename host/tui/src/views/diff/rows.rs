//! One file's changes as rows, with each note beneath its last line.

use hive_protocol::methods::{DiffSide, Hunk, HunkLine, HunkLineKind, NoteState, ReviewNote};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::screen::Canvas;
use crate::text::{fit, wrap};
use crate::views::code;
use crate::views::syntax::Syntax;

/// The room for a line's number and its sign.
const GUTTER: usize = 7;

pub enum Row {
    Hunk(String),
    Line(HunkLine),
    /// The old side and the new one.
    Pair(Option<HunkLine>, Option<HunkLine>),
    Note {
        id: String,
        text: String,
        is_first: bool,
        is_open: bool,
    },
}

impl Row {
    fn number_on(&self, side: DiffSide) -> Option<u32> {
        match (self, side) {
            (Row::Line(line) | Row::Pair(Some(line), _), DiffSide::Old) => line.old_line,
            (Row::Line(line) | Row::Pair(_, Some(line)), DiffSide::New) => line.new_line,
            _ => None,
        }
    }

    /// Where a note on this row goes.
    pub fn line(&self) -> Option<(DiffSide, u32)> {
        span(std::slice::from_ref(self)).map(|(side, start, _)| (side, start))
    }

    pub fn is_change(&self) -> bool {
        match self {
            Row::Line(line) | Row::Pair(Some(line), _) | Row::Pair(_, Some(line)) => {
                !matches!(line.kind, HunkLineKind::Context)
            }
            _ => false,
        }
    }

    pub fn shows(&self, (side, number): (DiffSide, u32)) -> bool {
        self.number_on(side) == Some(number)
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, column: usize, syntax: &mut Syntax) {
        let (theme, width) = (canvas.theme, usize::from(area.width));
        match self {
            Row::Hunk(header) => {
                canvas.render(Span::styled(fit(header, width), theme.accent.not_bold()), area)
            }
            Row::Line(line) => draw_line(canvas, area, line, line.new_line.or(line.old_line), column, syntax),
            Row::Pair(old, new) => {
                let half = area.width / 2;
                if let Some(old) = old {
                    draw_line(
                        canvas,
                        Rect { width: half.saturating_sub(1), ..area },
                        old,
                        old.old_line,
                        column,
                        syntax,
                    );
                }
                if let Some(new) = new {
                    draw_line(
                        canvas,
                        Rect { x: area.x + half, width: half, ..area },
                        new,
                        new.new_line,
                        column,
                        syntax,
                    );
                }
            }
            Row::Note { text, is_open, .. } => {
                let style = if *is_open { theme.warning } else { theme.muted };
                canvas.render(Span::styled(format!("{:>GUTTER$}{text}", "┃ "), style), area);
            }
        }
    }
}

fn draw_line(
    canvas: &mut Canvas,
    area: Rect,
    line: &HunkLine,
    number: Option<u32>,
    column: usize,
    syntax: &mut Syntax,
) {
    let (sign, style) = match line.kind {
        HunkLineKind::Addition => ('+', canvas.theme.good),
        HunkLineKind::Deletion => ('-', canvas.theme.error),
        HunkLineKind::Context => (' ', canvas.theme.text),
    };
    let number = format!("{:>4} ", number.unwrap_or_default());
    let text = code(&line.text, column, usize::from(area.width).saturating_sub(number.len() + 2));
    let gutter = [Span::styled(number, canvas.theme.muted), Span::styled(format!("{sign} "), style)];
    canvas.render(Line::from_iter(gutter.into_iter().chain(syntax.spans(text, style, canvas.theme))), area);
}

/// The first and last line among some rows: of the new side, unless they only show the old one.
pub fn span(rows: &[Row]) -> Option<(DiffSide, u32, u32)> {
    [DiffSide::New, DiffSide::Old].into_iter().find_map(|side| {
        let numbers = || rows.iter().filter_map(|row| row.number_on(side));
        Some((side, numbers().min()?, numbers().max()?))
    })
}

pub fn build(hunks: &[Hunk], notes: &[&ReviewNote], width: u16, is_split: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for hunk in hunks {
        rows.push(Row::Hunk(hunk.header.clone()));
        let lines = hunk.lines.as_deref().unwrap_or_default();
        rows.extend(if is_split { pairs(lines) } else { lines.iter().cloned().map(Row::Line).collect() });
    }
    for note in notes.iter().rev() {
        // One whose lines have changed would seem to be about whatever has their numbers now.
        let beneath = rows
            .iter()
            .position(|row| note.state != NoteState::Outdated && row.shows((note.side, note.end_line)));
        let at = beneath.map_or(0, |index| index + 1);
        rows.splice(at..at, note_rows(note, usize::from(width).saturating_sub(GUTTER), beneath.is_none()));
    }
    rows
}

fn pairs(lines: &[HunkLine]) -> Vec<Row> {
    let is_context = |line: &HunkLine| line.kind == HunkLineKind::Context;
    let of_run = |run: &[HunkLine]| {
        let side = |other| Vec::from_iter(run.iter().filter(|line| line.kind != other).cloned());
        let (old, new) = (side(HunkLineKind::Addition), side(HunkLineKind::Deletion));
        (0..old.len().max(new.len()))
            .map(move |index| Row::Pair(old.get(index).cloned(), new.get(index).cloned()))
    };
    lines.chunk_by(|one, other| is_context(one) == is_context(other)).flat_map(of_run).collect()
}

pub fn is_sent(note: &ReviewNote) -> bool {
    note.deliveries.iter().any(|delivery| delivery.revision == note.revision)
}

fn note_rows(note: &ReviewNote, width: usize, is_adrift: bool) -> Vec<Row> {
    let state = match note.state {
        NoteState::Open if is_sent(note) => "(sent) ",
        NoteState::Open => "",
        NoteState::Resolved => "(resolved) ",
        NoteState::Outdated | NoteState::Orphaned => "(outdated) ",
    };
    let lines = match (note.start_line, note.end_line) {
        (start, end) if start != end => format!("Lines {start}-{end}: "),
        (start, _) if is_adrift => format!("Line {start}: "),
        _ => String::new(),
    };
    let author = if note.author == "user" { String::new() } else { format!("{}: ", note.author) };
    let is_open = note.state == NoteState::Open;
    let row = |(index, text)| Row::Note { id: note.id.clone(), text, is_first: index == 0, is_open };
    wrap(&format!("{state}{lines}{author}{}", note.body), width).into_iter().enumerate().map(row).collect()
}
