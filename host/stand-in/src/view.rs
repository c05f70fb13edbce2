//! The screen as a function of the conversation and the window's size.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::agent::{Agent, SPINNER_STEP};
use crate::store::{Outcome, Record};
use crate::turn::{Dialog, Phase, Task, Work};

const PLAIN: &str = "";
const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const ACCENT: &str = "1;33";
const CYAN: &str = "36";
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

#[derive(Default, PartialEq)]
pub struct Frame {
    pub rows: Vec<String>,
    /// Row and column from 0; hidden if there is none.
    cursor: Option<(usize, usize)>,
}

impl Frame {
    pub fn write_changes(&self, shown: &Self, out: &mut String) {
        if self == shown {
            return;
        }
        for index in 0..self.rows.len().max(shown.rows.len()) {
            if self.rows.get(index) != shown.rows.get(index) {
                let row = self.rows.get(index).map_or("", String::as_str);
                out.push_str(&format!("\x1b[{}H\x1b[K{row}", index + 1));
            }
        }
        match self.cursor {
            Some((row, column)) => out.push_str(&format!("\x1b[{};{}H\x1b[?25h", row + 1, column + 1)),
            None => out.push_str("\x1b[?25l"),
        }
    }
}

struct Page {
    rows: Vec<String>,
    columns: usize,
}

fn paint(style: &str, text: &str) -> String {
    if style.is_empty() { text.into() } else { format!("\x1b[{style}m{text}\x1b[m") }
}

/// Rows of at most `width` columns, without control characters.
fn wrap(text: &str, width: usize, at_spaces: bool) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.replace('\t', " ").split('\n') {
        let (mut row, mut used) = (String::new(), 0);
        for (character, columns) in line.chars().filter_map(|c| Some((c, c.width()?))) {
            if used + columns > width {
                let breaks_here = at_spaces && character == ' ';
                let space = row.rfind(' ').filter(|_| at_spaces && !breaks_here);
                let rest = row.split_off(space.map_or(row.len(), |space| space + 1));
                used = rest.width();
                rows.push(std::mem::replace(&mut row, rest));
                if breaks_here {
                    continue;
                }
            }
            row.push(character);
            used += columns;
        }
        rows.push(row);
    }
    rows
}

impl Page {
    fn line(&mut self, style: &str, text: &str) {
        self.rows.extend(wrap(text, self.columns, true).iter().map(|row| paint(style, row)));
    }

    /// Text after a one-column mark, with a hanging indent.
    fn marked(&mut self, mark: &str, rows: &[String], style: &str) {
        for (index, row) in rows.iter().enumerate() {
            self.rows.push(format!("{} {}", if index == 0 { mark } else { " " }, paint(style, row)));
        }
    }

    fn entry(&mut self, (mark_style, mark): (&str, &str), style: &str, text: &str) {
        self.marked(&paint(mark_style, mark), &wrap(text, self.columns - 2, true), style);
        self.rows.push(String::new());
    }

    fn rule(&mut self) {
        self.line(DIM, &"─".repeat(self.columns));
    }

    fn record(&mut self, record: &Record) {
        match record {
            Record::Prompt { text, .. } => self.entry((CYAN, ">"), BOLD, text),
            Record::Reply { text, .. } => self.entry((GREEN, "●"), PLAIN, text),
            Record::Tool { command, .. } => self.entry((ACCENT, "$"), PLAIN, command),
            Record::Result { output, .. } if !output.trim().is_empty() => {
                self.entry((DIM, "└"), DIM, output.trim_end())
            }
            Record::End { outcome: Outcome::Interrupted, .. } => self.entry((RED, "■"), DIM, "Interrupted"),
            Record::End { outcome: Outcome::Failed, .. } => {
                self.entry((RED, "✗"), RED, "API error: scripted failure")
            }
            _ => {}
        }
    }

    fn dialog(&mut self, dialog: &Dialog, yes_selected: bool) {
        let (title, detail) = dialog.wording();
        self.rule();
        self.line(BOLD, title);
        if !detail.is_empty() {
            self.line(CYAN, detail);
        }
        for (option, selected) in [("1. Yes", yes_selected), ("2. No", !yes_selected)] {
            let (style, mark) = if selected { (ACCENT, '❯') } else { (PLAIN, ' ') };
            self.line(style, &format!("{mark} {option}"));
        }
        self.line(DIM, "Enter to choose · Esc to cancel");
    }

    /// Shows at most `max_rows` of the draft, around the insertion point, and returns where that is.
    fn input(&mut self, agent: &Agent, max_rows: usize) -> (usize, usize) {
        let (draft, width) = (&agent.draft, self.columns - 3);
        let before = wrap(&draft.before, width, false);
        let hidden = before.len().saturating_sub(max_rows);
        let (text, style) = if draft.is_empty() {
            ("Type a prompt".into(), DIM)
        } else {
            (draft.before.clone() + &draft.after, PLAIN)
        };
        let rows: Vec<String> = wrap(&text, width, false).into_iter().skip(hidden).take(max_rows).collect();
        self.rule();
        let cursor =
            (self.rows.len() + before.len() - 1 - hidden, 2 + before.last().map_or(0, |row| row.width()));
        self.marked(&paint(ACCENT, "❯"), &rows, style);
        self.rule();
        cursor
    }
}

pub fn draw(agent: &Agent, columns: usize, height: usize) -> Frame {
    let mut page = Page { rows: Vec::new(), columns };
    page.entry((ACCENT, "◆"), BOLD, &format!("acme {} · {}", env!("CARGO_PKG_VERSION"), agent.store.model));
    let mut cursor = None;
    if matches!(agent.phase, Phase::Splash(_)) {
        page.line(DIM, "Starting…");
    } else {
        // At least every other record takes two rows, so older ones are out of sight.
        agent.store.entries.iter().rev().take(height + 1).rev().for_each(|entry| page.record(&entry.record));
        if let Phase::Working(Work { task: Task::Reply { text, over }, since }) = &agent.phase {
            let share = if over.is_zero() { 0.0 } else { since.elapsed().div_duration_f64(*over) };
            let shown: String = text.chars().take((text.chars().count() as f64 * share) as usize).collect();
            if !shown.is_empty() {
                page.entry((GREEN, "●"), PLAIN, &shown);
            }
        }
        agent.queue.iter().for_each(|prompt| page.entry((DIM, "↳"), DIM, &format!("Queued: {prompt}")));
    }
    match &agent.phase {
        Phase::Splash(_) => {}
        Phase::Asking(dialog) => page.dialog(dialog, agent.yes_selected),
        Phase::Working(work) if agent.knobs.spinner => {
            let step = (work.since.elapsed().as_millis() / SPINNER_STEP.as_millis()) as usize;
            page.line(CYAN, &format!("{} Working… (esc to interrupt)", SPINNER[step % SPINNER.len()]));
            cursor = Some(page.input(agent, height.div_ceil(3)));
            page.line(DIM, "acme · busy");
        }
        Phase::Working(_) => cursor = Some(page.input(agent, height.div_ceil(3))),
        Phase::Ready(_) => {
            cursor = Some(page.input(agent, height.div_ceil(3)));
            page.line(DIM, "acme · ready");
        }
    }
    let hidden = page.rows.len().saturating_sub(height);
    let cursor = cursor.and_then(|(row, column)| Some((row.checked_sub(hidden)?, column)));
    Frame { rows: page.rows.split_off(hidden), cursor }
}
