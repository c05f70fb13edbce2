//! Writing notes on changed lines, and sending them to an agent.

use hive_protocol::methods::{
    Delivery, DiffNoteAdd, DiffNoteEdit, DiffNoteRemove, DiffNoteReopen, DiffNoteResolve, DiffNoteSend,
    DiffSide, NoteDraft, NoteState, ReviewNote,
};
use hive_protocol::{Method, PaneId};

use super::Changes;
use super::rows::{self, Row};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Reply, Screen};
use crate::text::counted;
use crate::widgets::{Field, Item, Picked, Picker, dialog};

/// It stays until the daemon has taken it, so that a refusal loses no text.
pub struct Draft {
    field: Field,
    title: String,
    subject: Subject,
    pub is_on_its_way: bool,
}

enum Subject {
    Lines(NoteDraft),
    Note(String),
}

impl Changes {
    fn note(&self) -> Option<&ReviewNote> {
        let Row::Note { id, .. } = self.rows.get(self.list.cursor)? else { return None };
        self.notes.iter().find(|note| note.id == *id)
    }

    /// False for a key that has nothing to do with notes.
    pub(super) fn note_key(&mut self, key: Key, context: &mut Context) -> bool {
        match (key, self.note().cloned()) {
            (Key::Enter | Key::Char('c'), Some(note)) if self.anchor.is_none() => {
                let (field, title) = (Field::of_lines(&note.body), "Edit the note".to_owned());
                self.draft =
                    Some(Draft { field, title, subject: Subject::Note(note.id), is_on_its_way: false });
            }
            (Key::Enter | Key::Char('c'), _) => self.begin_note(context),
            (Key::Char('x') | Key::Delete, Some(note)) => change(context, DiffNoteRemove { id: note.id }),
            (Key::Char('R'), Some(ReviewNote { id, state: NoteState::Resolved, .. })) => {
                change(context, DiffNoteReopen { id });
            }
            (Key::Char('R'), Some(note)) => change(context, DiffNoteResolve { id: note.id }),
            (Key::Char('s'), _) => self.offer_recipients(context),
            _ => return false,
        }
        true
    }

    fn begin_note(&mut self, context: &mut Context) {
        // The cursor begins on a hunk's header, which stands for its first change.
        if self.anchor.is_none() && matches!(self.rows.get(self.list.cursor), Some(Row::Hunk(_))) {
            self.list.cursor += self.rows[self.list.cursor..].iter().position(Row::is_change).unwrap_or(0);
        }
        let span = self.rows.get(self.selection()).and_then(rows::span);
        let Some(((side, start, end), (file, layer))) = span.zip(self.current.clone()) else {
            return context.toast("Move to a line first");
        };
        let title = if start == end {
            format!("Note on line {start}")
        } else {
            format!("Note on lines {start}-{end}")
        };
        let lines = NoteDraft {
            file,
            layer: Some(layer),
            old_line: (side == DiffSide::Old).then_some(start),
            new_line: (side == DiffSide::New).then_some(start),
            end_line: Some(end),
            body: String::new(),
            kind: None,
            author: None,
        };
        self.draft = Some(Draft {
            field: Field::of_lines(""),
            title,
            subject: Subject::Lines(lines),
            is_on_its_way: false,
        });
    }

    fn save_note(&mut self, context: &mut Context) {
        let which = self.which();
        let Some(draft) = self.draft.as_mut().filter(|draft| !draft.is_on_its_way) else { return };
        let body = draft.field.text().trim().to_owned();
        draft.is_on_its_way = true;
        match &draft.subject {
            Subject::Note(id) => context.call(DiffNoteEdit { id: id.clone(), body }, Changes::after_saving),
            Subject::Lines(lines) => {
                let add = DiffNoteAdd { which, draft: NoteDraft { body, ..lines.clone() } };
                context.call(add, Changes::after_saving);
            }
        }
    }

    fn after_saving<T>(&mut self, reply: Reply<T>, context: &mut Context) {
        self.draft.iter_mut().for_each(|draft| draft.is_on_its_way = false);
        if reply.is_ok() {
            (self.draft, self.anchor) = (None, None);
        }
        self.after_change(reply, context);
    }

    fn after_change<T>(&mut self, reply: Reply<T>, context: &mut Context) {
        match reply {
            Ok(_) => {
                self.awaits_notes = true;
                self.load(context);
            }
            Err(error) => context.fail(error),
        }
    }

    /// The open notes that no agent has had. If there is none, all that are open.
    fn to_send(&self) -> Vec<String> {
        let open = || self.notes.iter().filter(|note| note.state == NoteState::Open);
        let has_news = open().any(|note| !rows::is_sent(note));
        open().filter(|note| !has_news || !rows::is_sent(note)).map(|note| note.id.clone()).collect()
    }

    fn offer_recipients(&mut self, context: &mut Context) {
        if self.to_send().is_empty() {
            return context.toast("No note is open; c writes one");
        }
        let mut workspaces = Vec::from_iter(&context.model.overview);
        workspaces.sort_by_key(|workspace| workspace.workspace_id != self.place.id);
        let agents = workspaces.into_iter().flat_map(|workspace| {
            workspace.panes.iter().filter_map(|pane| {
                let detail = format!("{} · {}", pane.status?.as_str(), workspace.name);
                Some(Item { label: pane.label.clone(), detail, value: pane.pane })
            })
        });
        let mut picker = Picker::new(agents.collect());
        let is_here = context.model.workspace().is_some_and(|active| active.workspace_id == self.place.id);
        picker.select(|pane| Some(*pane) == self.pane.or(context.model.focused().filter(|_| is_here)));
        self.recipients = Some(picker);
    }

    fn follow(&mut self, picked: Picked, context: &mut Context) {
        let picker = self.recipients.take_if(|_| matches!(picked, Picked::Chosen | Picked::Cancelled));
        if let Some(pane) = picker.as_ref().and_then(Picker::selected).filter(|_| picked == Picked::Chosen) {
            self.send(*pane, context);
        }
    }

    fn send(&self, pane: PaneId, context: &mut Context) {
        let send =
            DiffNoteSend { which: self.which(), to: pane.into(), ids: Some(self.to_send()), all_open: false };
        context.call(send, move |this: &mut Changes, reply, context| {
            if let Ok(sent) = &reply {
                let verb = if sent.delivery == Delivery::Queued { "Queued" } else { "Sent" };
                let label = context.model.label(pane);
                context.toast(format!("{verb} {} to {label}", counted(sent.ids.len(), "note")));
            }
            this.after_change(reply, context);
        });
    }

    /// False if nothing is being asked.
    pub(super) fn question_key(&mut self, key: Key, context: &mut Context) -> bool {
        match (&mut self.draft, &mut self.recipients, key) {
            (Some(_), _, Key::Enter) => self.save_note(context),
            (Some(_), _, Key::Esc | Key::Ctrl('c')) => self.draft = None,
            (Some(draft), ..) => _ = draft.field.key(key),
            (_, Some(picker), _) => {
                let picked = picker.key(key);
                self.follow(picked, context);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn question_paste(&mut self, text: &str) {
        self.draft.iter_mut().for_each(|draft| draft.field.paste(text));
        self.recipients.iter_mut().for_each(|picker| picker.paste(text));
    }

    pub(super) fn question_mouse(&mut self, mouse: Mouse, context: &mut Context) -> bool {
        let Some(picked) = self.recipients.as_mut().map(|picker| picker.mouse(mouse)) else {
            return self.draft.is_some();
        };
        self.follow(picked, context);
        true
    }

    pub(super) fn draw_question(&mut self, canvas: &mut Canvas) {
        if let Some(draft) = &self.draft {
            // At the bottom, where it hides none of the lines that it is about.
            let whole = canvas.area;
            (canvas.area.y, canvas.area.height) = (whole.bottom().saturating_sub(3), whole.height.min(3));
            let area =
                dialog(canvas, &draft.title, (whole.width, 3), &[("Enter", "save"), ("Esc", "cancel")]);
            draft.field.draw(canvas, area, "What should the agent change?", true);
            canvas.area = whole;
        }
        let title = format!("Send {} to", counted(self.to_send().len(), "note"));
        if let Some(picker) = &mut self.recipients {
            let area = dialog(canvas, &title, (56, 12), &[("Enter", "send"), ("Esc", "cancel")]);
            picker.draw(canvas, area, "No agent is running");
        }
    }
}

fn change<M: Method<Reply: 'static>>(context: &mut Context, request: M) {
    context.call(request, Changes::after_change);
}
