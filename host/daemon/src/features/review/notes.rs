//! Review notes: stored with a memory of their lines, and moved as the diff moves.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::path::PathBuf;
use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::{DiffLayer, DiffSide, NoteDraft, NoteState, ReviewNote};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::anchor::{Anchor, Lines};
use super::{Review, Subject, digest};
use crate::base::record;
use crate::base::{Record, Store, invalid, now, off_the_loop, random};
use crate::fleet::{Attendant, Fleet};
use crate::git::shown;
use crate::git::status::Change;

/// Limit on Git: bytes of a review note. A longer one is refused.
const LONGEST_BODY: usize = 8 * 1024;
const LONGEST_AUTHOR: usize = 64;
/// Limit on Git: lines that a review note covers. More are refused.
const MOST_LINES: u32 = 1000;
/// Limit on Git: review notes of a worktree. More are refused.
const MOST_NOTES: usize = 1000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The top of its worktree.
    pub root: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    pub shown: ReviewNote,
    anchor: Anchor,
}

/// The old and new lines of the files that have been read.
type Read = HashMap<(DiffLayer, PathBuf), [Lines; 2]>;

record!(Note, "note", |it| it.shown.id);

impl Note {
    pub fn load(store: &Store, id: &str) -> Result<Note, Error> {
        Ok(Note::load_each(store, &[id.to_owned()])?.remove(0))
    }

    pub fn load_each(store: &Store, ids: &[String]) -> Result<Vec<Note>, Error> {
        let all: HashMap<_, _> = store.all::<Note>()?.into_iter().map(|note| (note.key(), note)).collect();
        let unknown = |id: &str| {
            Code::NotFound.error(format!("no note has the id {:?}", &id[..id.floor_char_boundary(100)]))
        };
        ids.iter().map(|id| all.get(id).cloned().ok_or_else(|| unknown(id))).collect()
    }

    /// Stores a person's change to it.
    pub fn revise(store: &Store, id: &str, change: impl FnOnce(&mut ReviewNote)) -> Result<Note, Error> {
        let mut note = Note::load(store, id)?;
        let before = note.shown.clone();
        change(&mut note.shown);
        if note.shown != before {
            (note.shown.revision, note.shown.updated_at_ms) = (before.revision + 1, now().0);
            store.put(&note)?;
        }
        Ok(note)
    }

    fn is_about(&self, change: &Change) -> bool {
        change.old_path.iter().chain([&change.path]).any(|path| shown(path) == self.shown.path)
    }
}

impl Review {
    /// Adds all of the notes or none.
    pub async fn add_notes(&self, store: &Store, drafts: Vec<NoteDraft>) -> Result<Vec<ReviewNote>, Error> {
        let too_many = || Code::LimitExceeded.error(format!("a worktree has up to {MOST_NOTES} notes"));
        if drafts.len() > MOST_NOTES {
            return Err(too_many());
        }
        let (mut read, mut notes, is_batch) = (Read::new(), Vec::new(), drafts.len() > 1);
        for (index, draft) in drafts.into_iter().enumerate() {
            notes.push(self.note_from(draft, &mut read).await.map_err(|error| match is_batch {
                true => Error { message: format!("notes[{index}]: {error}; none was added"), ..error },
                false => error,
            })?);
        }
        if self.stored_notes(store)?.len() + notes.len() > MOST_NOTES {
            return Err(too_many());
        }
        store.put_all(&notes)?;
        Ok(notes.into_iter().map(|note| note.shown).collect())
    }

    /// Its notes, brought up to date with the diff.
    pub async fn notes(&self, store: &Store) -> Result<Vec<ReviewNote>, Error> {
        let mut places = HashMap::new();
        let mut read = Read::new();
        for note in self.stored_notes(store)?.iter().filter(|note| note.shown.state != NoteState::Resolved) {
            places.insert(note.key(), self.place_of(note, &mut read).await?);
        }
        // Loaded again, since a note may have been edited while Git ran.
        let (mut notes, mut moved) = (self.stored_notes(store)?, Vec::new());
        for note in notes.iter_mut().filter(|note| note.shown.state != NoteState::Resolved) {
            let Some(place) = places.remove(&note.key()) else { continue };
            let (before, shown) = (note.shown.clone(), &mut note.shown);
            (shown.state, shown.path, shown.layer) = (place.state, place.path, place.layer);
            (shown.start_line, shown.end_line) =
                (place.start_line, place.start_line + (before.end_line - before.start_line));
            if *shown != before {
                moved.push(note.clone());
            }
        }
        store.put_all(&moved)?;
        Ok(notes.into_iter().map(|note| note.shown).collect())
    }

    fn stored_notes(&self, store: &Store) -> Result<Vec<Note>, Error> {
        let root = self.root();
        Ok(store
            .all::<Note>()?
            .into_iter()
            .filter(|note| note.root == root && note.subject == self.subject())
            .collect())
    }

    /// It follows its lines into another layer, and its file through a rename.
    async fn place_of(&self, note: &Note, read: &mut Read) -> Result<Place, Error> {
        let ReviewNote { layer, side, start_line, .. } = note.shown;
        let mut candidates: Vec<_> = self.changes.iter().filter(|change| note.is_about(change)).collect();
        candidates.sort_by_key(|change| change.layer != layer);
        let place = |state, change: &Change, start_line| Place {
            state,
            path: shown(&change.path),
            layer: change.layer,
            start_line,
        };
        for change in &candidates {
            if let Some(start) = self.lines(change, side, read).await?.locate(&note.anchor, start_line) {
                return Ok(place(NoteState::Open, change, start));
            }
        }
        let orphaned = Place { state: NoteState::Orphaned, path: note.shown.path.clone(), layer, start_line };
        Ok(candidates.first().map_or(orphaned, |change| place(NoteState::Outdated, change, start_line)))
    }

    async fn note_from(&self, draft: NoteDraft, read: &mut Read) -> Result<Note, Error> {
        let refuse = |why: String| invalid(why);
        check_body(&draft.body)?;
        let author = draft.author.unwrap_or_else(|| "user".to_owned());
        if author.is_empty() || author.len() > LONGEST_AUTHOR || author.contains(plain::steers) {
            return Err(refuse(format!(
                "an author has 1 to {LONGEST_AUTHOR} bytes, and no control character"
            )));
        }
        let (side, start_line) = match (draft.old_line, draft.new_line) {
            (Some(line), None) => (DiffSide::Old, line),
            (None, Some(line)) => (DiffSide::New, line),
            _ => return Err(refuse("give exactly one of `old_line` and `new_line`".into())),
        };
        let end_line = draft.end_line.unwrap_or(start_line);
        if end_line.checked_sub(start_line).is_none_or(|more| more >= MOST_LINES) {
            return Err(refuse(format!("`end_line` must make a range of 1 to {MOST_LINES} lines")));
        }
        let change = self.find(&draft.file, draft.layer)?;
        let (root, path) = (self.root(), shown(&change.path));
        let anchor = self.lines(change, side, read).await?.anchor(start_line, end_line).ok_or_else(|| {
            refuse(format!("the diff of {path:?} does not show {}", range(side, start_line, end_line)))
        })?;
        let at = now().0;
        let shown = ReviewNote {
            id: format!("note_{}", random::hex()),
            review: format!("review_{:016x}", digest(&root)),
            author,
            kind: draft.kind.unwrap_or_default(),
            body: draft.body,
            state: NoteState::Open,
            path,
            layer: change.layer,
            side,
            start_line,
            end_line,
            revision: 1,
            deliveries: Vec::new(),
            created_at_ms: at,
            updated_at_ms: at,
        };
        Ok(Note { root, subject: self.subject(), shown, anchor })
    }

    async fn lines<'a>(
        &self,
        change: &Change,
        side: DiffSide,
        read: &'a mut Read,
    ) -> Result<&'a Lines, Error> {
        let sides = match read.entry((change.layer, change.path.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let patch = self.patch(change).await?;
                place.insert(
                    off_the_loop(move || [DiffSide::Old, DiffSide::New].map(|it| Lines::of(&patch, it)))
                        .await?,
                )
            }
        };
        Ok(&sides[usize::from(side == DiffSide::New)])
    }
}

struct Place {
    state: NoteState,
    path: String,
    layer: DiffLayer,
    start_line: u32,
}

pub fn check_body(body: &str) -> Result<(), Error> {
    if body.trim().is_empty() || body.len() > LONGEST_BODY {
        return Err(invalid(format!("a note has some text, and {LONGEST_BODY} bytes at most")));
    }
    Ok(())
}

/// What an agent is told.
pub fn prompt(notes: &[Note]) -> String {
    let mut text = "Please address these review notes.".to_owned();
    for (index, Note { root, shown, .. }) in notes.iter().enumerate() {
        if index == 0 || notes[index - 1].root != *root {
            let _ = write!(text, "\n\nIn {root:?}:");
        }
        let words = [json!(shown.kind), json!(shown.layer), json!(shown.state)];
        let words: Vec<_> =
            words.iter().filter_map(|word| word.as_str()).filter(|it| *it != "work").collect();
        let lines = range(shown.side, shown.start_line, shown.end_line);
        let _ = write!(
            text,
            "\n\n{}. {:?}, {lines} ({})\n{}",
            index + 1,
            shown.path,
            words.join(", "),
            shown.body.trim()
        );
    }
    text
}

fn range(side: DiffSide, start: u32, end: u32) -> String {
    let side = if side == DiffSide::Old { "old" } else { "new" };
    if start == end { format!("{side} line {start}") } else { format!("{side} lines {start}-{end}") }
}

/// Forgets the notes on a pane's work when the pane closes, since nothing could show them again.
pub struct NoteKeeper(pub Rc<Fleet>);

impl Attendant for NoteKeeper {
    fn closed(&self, pane: PaneId) {
        let all = self.0.store.all::<Note>().unwrap_or_default();
        all.iter()
            .filter(|note| note.subject.is_some_and(|it| it.pane == pane))
            .for_each(|it| self.0.store.forget(it));
    }
}
