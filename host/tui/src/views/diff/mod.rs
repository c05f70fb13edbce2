//! The changes of a workspace or of a pane, file by file.

mod notes;
mod rows;

use std::path::Path;

use hive_protocol::Event;
use hive_protocol::PaneId;
use hive_protocol::methods::{
    DiffFile, DiffGet, DiffLayer, DiffList, DiffMove, DiffNoteList, DiffStatus, DiffView, FileDiff,
    ReviewNote, ViewRequest, WhichDiff,
};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use rows::Row;
use unicode_width::UnicodeWidthStr;

use super::list::List;
use super::syntax::Syntax;
use super::{Place, columns, explain, frame, give_way};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;
use crate::widgets::{Picker, row};

/// From this width on, the files are beside the changes and not above them.
const WIDE: u16 = 110;
const WIDE_ENOUGH_TO_SPLIT: u16 = 130;
const SIDEWAYS: usize = 8;

pub struct Changes {
    place: Place,
    /// Whose work it shows, and which turn of that.
    pane: Option<PaneId>,
    turn: Option<u32>,
    syntax: Syntax,
    files: Vec<DiffFile>,
    file_list: List,
    /// The file whose changes show, or are on their way.
    current: Option<(String, DiffLayer)>,
    diff: Option<FileDiff>,
    notes: Vec<ReviewNote>,
    /// Why there are no rows.
    reason: String,
    /// The rows of the current file have yet to come.
    awaits_rows: bool,
    /// The notes have yet to come, at first or after a change.
    awaits_notes: bool,
    rows: Vec<Row>,
    list: List,
    view: DiffView,
    width: u16,
    column: usize,
    /// The row at which a selection began.
    anchor: Option<usize>,
    draft: Option<notes::Draft>,
    recipients: Option<Picker<PaneId>>,
}

impl Changes {
    pub(super) fn new(place: Place, request: ViewRequest) -> Changes {
        let (files, file_list, diff, notes, rows, list, column, anchor, draft, recipients) =
            Default::default();
        let (current, view, reason) =
            (request.path.zip(request.layer), request.diff_view, "Reading…".to_owned());
        let width = 76;
        Changes {
            place,
            pane: None,
            turn: None,
            syntax: Syntax::of(""),
            files,
            file_list,
            current,
            diff,
            notes,
            reason,
            awaits_rows: true,
            awaits_notes: true,
            rows,
            list,
            view,
            width,
            column,
            anchor,
            draft,
            recipients,
        }
    }

    pub(super) fn of_pane(self, pane: PaneId, turn: Option<u32>) -> Changes {
        Changes { pane: Some(pane), turn, ..self }
    }

    fn which(&self) -> WhichDiff {
        WhichDiff { workspace: self.place.which(), pane: self.pane.map(Into::into), turn: self.turn }
    }

    /// Asks for the changes of the selected file.
    fn show_file(&mut self, context: &mut Context) {
        self.file_list.step(0, self.files.len());
        let wanted = self.files.get(self.file_list.cursor).map(|file| (file.path.clone(), file.layer));
        if wanted != self.current || wanted.is_none() {
            self.reason = if wanted.is_some() { "Reading…" } else { "Nothing has changed" }.to_owned();
            (self.diff, self.list.cursor, self.column, self.anchor) = (None, 0, 0, None);
            self.awaits_rows = wanted.is_some();
            self.current.clone_from(&wanted);
            self.lay_out();
        }
        let Some((path, layer)) = wanted.clone() else { return };
        let get = DiffGet { which: self.which(), path, layer: Some(layer), include_patch: true };
        context.call(get, move |this: &mut Changes, reply, _| {
            if this.current == wanted {
                this.reason = match &reply {
                    Ok(diff) if diff.file.binary => "This is a binary file".to_owned(),
                    Ok(_) => "No line has changed".to_owned(),
                    Err(error) => error.to_string(),
                };
                this.syntax = Syntax::of(reply.as_ref().map_or("", |diff| &diff.file.path));
                (this.diff, this.awaits_rows) = (reply.ok(), false);
                this.lay_out();
            }
        });
    }

    fn is_split(&self) -> bool {
        self.view == DiffView::Split || (self.view == DiffView::Auto && self.width >= WIDE_ENOUGH_TO_SPLIT)
    }

    /// The cursor stays on its line.
    fn lay_out(&mut self) {
        let line = self.rows.get(self.list.cursor).and_then(Row::line);
        self.rows = self.diff.as_ref().map_or_else(Vec::new, |FileDiff { file, hunks, truncated }| {
            let notes = self.notes.iter().filter(|note| note.path == file.path && note.layer == file.layer);
            let mut rows = rows::build(hunks, &Vec::from_iter(notes), self.width, self.is_split());
            rows.extend(truncated.then(|| Row::Hunk("… the rest is too large to show".to_owned())));
            rows
        });
        let found = line.and_then(|line| self.rows.iter().position(|row| row.shows(line)));
        self.list.cursor = found.unwrap_or(self.list.cursor);
        self.list.step(0, self.rows.len());
    }

    fn navigate(&mut self, action: DiffMove, context: &mut Context) {
        let is_hunk = |row: &Row| matches!(row, Row::Hunk(_));
        let is_note = |row: &Row| matches!(row, Row::Note { is_first: true, .. });
        let (cursor, count) = (self.list.cursor, self.rows.len());
        let next = |is_it: fn(&Row) -> bool| (cursor + 1..count).find(|index| is_it(&self.rows[*index]));
        let previous = |is_it: fn(&Row) -> bool| self.rows.iter().take(cursor).rposition(is_it);
        let (row, files) = match action {
            DiffMove::Next | DiffMove::NextLine => (next(|_| true), 0),
            DiffMove::Previous | DiffMove::PreviousLine => (cursor.checked_sub(1), 0),
            DiffMove::NextHunk => (next(is_hunk), 1),
            DiffMove::PreviousHunk => (previous(is_hunk), -1),
            DiffMove::NextNote => (next(is_note), 0),
            DiffMove::PreviousNote => (previous(is_note), 0),
            DiffMove::NextFile => (None, 1),
            DiffMove::PreviousFile => (None, -1),
            DiffMove::Top => (Some(0), 0),
            DiffMove::Bottom => (count.checked_sub(1), 0),
        };
        self.list.cursor = row.unwrap_or(cursor);
        if row.is_none() && files != 0 {
            self.file_list.step(files, self.files.len());
            self.show_file(context);
        }
    }

    fn draw_files(&mut self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        for index in self.file_list.fit(area, self.files.len()) {
            let file = &self.files[index];
            let letter = match file.status {
                DiffStatus::Added | DiffStatus::Copied => "A ",
                DiffStatus::Deleted => "D ",
                DiffStatus::Renamed => "R ",
                DiffStatus::Modified | DiffStatus::TypeChanged if file.layer == DiffLayer::Staged => "S ",
                DiffStatus::Modified | DiffStatus::TypeChanged => "M ",
                DiffStatus::Untracked => "? ",
                DiffStatus::Conflict => "! ",
            };
            let layer = match file.layer {
                DiffLayer::Staged => Span::styled(letter, theme.good),
                DiffLayer::Worktree | DiffLayer::Work => Span::styled(letter, theme.warning),
                DiffLayer::Untracked => Span::styled(letter, theme.muted),
                DiffLayer::Conflict => Span::styled(letter, theme.error),
            };
            let count = |sign: char, count: Option<u64>, style| {
                Span::styled(
                    count.filter(|it| *it > 0).map(|it| format!(" {sign}{it}")).unwrap_or_default(),
                    style,
                )
            };
            let counts = Line::from(vec![
                count('✎', Some(file.notes as u64), theme.warning),
                count('+', file.additions, theme.good),
                count('-', file.deletions, theme.error),
            ]);
            let room = usize::from(area.width).saturating_sub(counts.width() + 2);
            // The end of a path tells the most.
            let ends = file.path.match_indices('/').map(|(at, _)| format!("…{}", &file.path[at..]));
            let paths = Vec::from_iter([file.path.clone()].into_iter().chain(ends));
            let path = paths.iter().find(|path| path.width() <= room).or(paths.last()).unwrap_or(&file.path);
            let line = Line::from(vec![layer, Span::styled(fit(path, room), theme.text)]);
            canvas.render(line, self.file_list.row(index));
            canvas.render(counts.right_aligned(), self.file_list.row(index));
        }
        self.file_list.highlight(canvas);
    }

    fn selection(&self) -> std::ops::RangeInclusive<usize> {
        let other = self.anchor.unwrap_or(self.list.cursor);
        other.min(self.list.cursor)..=other.max(self.list.cursor)
    }
}

impl Screen for Changes {
    fn load(&mut self, context: &mut Context) {
        let which = self.which();
        context.call(DiffList { which: which.clone(), layer: None }, |this: &mut Changes, reply, context| {
            match reply {
                Ok(list) => {
                    let found =
                        list.files.iter().position(|it| this.current == Some((it.path.clone(), it.layer)));
                    (this.files, this.file_list.cursor) =
                        (list.files, found.unwrap_or(this.file_list.cursor));
                    this.show_file(context);
                }
                Err(error) => {
                    (this.files, this.reason, this.awaits_rows) = (Vec::new(), error.to_string(), false)
                }
            }
        });
        context.call(DiffNoteList { which, file: None, state: None }, |this: &mut Changes, reply, _| {
            this.notes = reply.map(|list| list.notes).unwrap_or_default();
            this.awaits_notes = false;
            this.lay_out();
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let place = format!(" · {}/{}", self.file_list.cursor + 1, self.files.len());
        let name =
            self.pane.and_then(|pane| canvas.model.summary(pane)).map_or(&self.place.name, |it| &it.label);
        let turn = self.turn.map(|turn| format!(" · turn {turn}")).unwrap_or_default();
        let title = format!("Changes · {name}{turn}{}", if self.files.is_empty() { "" } else { &place });
        let keys: &[_] = match self.rows.get(self.list.cursor) {
            Some(Row::Note { .. }) => {
                &[("Enter", "edit"), ("R", "resolve"), ("x", "delete"), ("s", "send"), ("Esc", "close")]
            }
            _ if self.pane.is_some() => &[
                ("Tab", "file"),
                ("c", "note"),
                ("s", "send"),
                ("U", "turns"),
                ("L", "land"),
                ("Esc", "close"),
            ],
            _ => &[
                ("Tab", "file"),
                ("n", "hunk"),
                ("v", "select"),
                ("c", "note"),
                ("s", "send"),
                ("t", "split"),
                ("Esc", "close"),
            ],
        };
        let area = frame(canvas, &title, keys);
        if self.files.is_empty() {
            explain(canvas, area, &self.reason);
            return self.draw_question(canvas);
        }
        let (files, lines) = if area.width >= WIDE {
            columns(canvas, area)
        } else {
            let height = (area.height / 5).max(1).min(self.files.len() as u16);
            canvas.render(
                Span::styled("─".repeat(area.width.into()), canvas.theme.border),
                row(area, height.into()),
            );
            (
                Rect { height, ..area },
                Rect { y: area.y + height + 1, height: area.height.saturating_sub(height + 1), ..area },
            )
        };
        self.draw_files(canvas, files);
        if std::mem::replace(&mut self.width, lines.width) != lines.width {
            self.lay_out();
        }
        if self.rows.is_empty() {
            explain(canvas, lines, &self.reason);
        }
        for index in self.list.fit(lines, self.rows.len()) {
            self.rows[index].draw(canvas, self.list.row(index), self.column, &mut self.syntax);
            if self.selection().contains(&index) {
                canvas.buffer.set_style(self.list.row(index), canvas.theme.selected);
            }
        }
        self.draw_question(canvas);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        if self.question_key(key, context) || self.note_key(key, context) {
            return;
        }
        match key {
            Key::Esc if self.anchor.is_some() => self.anchor = None,
            Key::Esc | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Tab | Key::Char('J') => self.navigate(DiffMove::NextFile, context),
            Key::BackTab | Key::Char('K') => self.navigate(DiffMove::PreviousFile, context),
            Key::Char('n') => self.navigate(DiffMove::NextHunk, context),
            Key::Char('p') => self.navigate(DiffMove::PreviousHunk, context),
            Key::Char(']') => self.navigate(DiffMove::NextNote, context),
            Key::Char('[') => self.navigate(DiffMove::PreviousNote, context),
            Key::Left | Key::Char('h') => self.column = self.column.saturating_sub(SIDEWAYS),
            Key::Right | Key::Char('l') => self.column += SIDEWAYS,
            Key::Char('v') => self.anchor = self.anchor.xor(Some(self.list.cursor)),
            Key::Char('r') => self.load(context),
            Key::Char('U') => self.pane.into_iter().for_each(|pane| super::open_turns(context, pane)),
            Key::Char('L') => self.pane.into_iter().for_each(|pane| context.open(super::Landing::of(pane))),
            Key::Char('t') => {
                (self.view, self.anchor) =
                    (if self.is_split() { DiffView::Stack } else { DiffView::Split }, None);
                self.lay_out();
            }
            Key::Char('e') => {
                let workspace = context.model.overview.iter().find(|it| it.workspace_id == self.place.id);
                let root = workspace.and_then(|it| it.repo.as_ref());
                // A pane that stands beside another worktree's has its own.
                let own = self.pane.and_then(|pane| context.model.summary(pane)).map(|it| &it.cwd);
                let own = own.filter(|cwd| root.is_none_or(|root| !Path::new(cwd).starts_with(root)));
                if let Some((root, (path, _))) = own.or(root).zip(self.current.as_ref()) {
                    self.place.edit(context, &Path::new(root).join(path));
                }
            }
            _ => _ = self.list.key(key, self.rows.len()),
        }
    }

    /// Taken as commands, the letters of a note would close the view and go on to the pane beneath.
    fn is_early(&self, key: Key) -> bool {
        match (&self.draft, key) {
            (Some(draft), _) => draft.is_on_its_way,
            (None, Key::Esc) => false,
            (None, Key::Tab | Key::BackTab) => self.awaits_rows && self.files.is_empty(),
            (None, _) => self.awaits_rows || self.awaits_notes,
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.question_paste(text);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        if self.question_mouse(mouse, context) || self.list.mouse(mouse, self.rows.len()) {
            return;
        }
        if self.file_list.mouse(mouse, self.files.len()) {
            self.show_file(context);
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        match event {
            Event::UiNavigate { action } => self.navigate(*action, context),
            // Rows that moved under a selection would put the note on other lines.
            Event::PaneAgentStatusChanged(_) if self.anchor.is_none() && self.draft.is_none() => {
                self.load(context)
            }
            _ if self.draft.is_none() => give_way(event, context),
            _ => {}
        }
    }
}
