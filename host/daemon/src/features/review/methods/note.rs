use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use super::diff::review;
use crate::base::{Room, invalid, now};
use crate::features::Handle;
use crate::features::review::Review;
use crate::features::review::notes::{self, Note};
use crate::fleet::{Caller, Fleet};
use crate::pane::prompts::Offer;

const KEPT_DELIVERIES: usize = 32;
const MOST_SENT: usize = 1000;

fn fitted(notes: impl IntoIterator<Item = ReviewNote>) -> ReviewNotes {
    let mut room = Room::of_frame();
    ReviewNotes { notes: room.keep(notes), truncated: room.is_exceeded }
}

/// The notes with these ids, where their diffs have them now.
async fn current(fleet: &Rc<Fleet>, call: &impl Caller, ids: &[String]) -> Result<Vec<Note>, Error> {
    let store = &fleet.store;
    let notes = Note::load_each(store, ids)?;
    let one_of_each: BTreeMap<_, _> = notes.iter().map(|note| ((&note.root, note.subject), note)).collect();
    for note in one_of_each.into_values() {
        review_of(fleet, call, note).await?.notes(store).await?;
    }
    Note::load_each(store, ids)
}

async fn review_of(fleet: &Fleet, call: &impl Caller, note: &Note) -> Result<Review, Error> {
    match note.subject {
        Some(subject) => Review::of_pane(fleet, subject).await,
        None => Review::of(&note.root, call.git_environment(None)).await,
    }
}

impl Handle<Fleet> for DiffNoteAdd {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<OneNote, Error> {
        let mut added =
            review(fleet, call, &self.which).await?.add_notes(&fleet.store, vec![self.draft]).await?;
        Ok(OneNote { note: added.remove(0) })
    }
}

impl Handle<Fleet> for DiffNoteApply {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<ReviewNotes, Error> {
        if self.notes.is_empty() {
            return Err(invalid("`notes` is empty"));
        }
        Ok(fitted(review(fleet, call, &self.which).await?.add_notes(&fleet.store, self.notes).await?))
    }
}

impl Handle<Fleet> for DiffNoteList {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<ReviewNotes, Error> {
        let review = review(fleet, call, &self.which).await?;
        let file = self.file.as_deref().map(|file| review.relative(file));
        let is_wanted = |note: &ReviewNote| {
            file.is_none_or(|file| note.path == file) && self.state.is_none_or(|state| note.state == state)
        };
        Ok(ReviewNotes {
            notes: review.notes(&fleet.store).await?.into_iter().filter(is_wanted).collect(),
            truncated: false,
        })
    }
}

impl Handle<Fleet> for DiffNoteEdit {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<OneNote, Error> {
        notes::check_body(&self.body)?;
        Ok(OneNote { note: Note::revise(&fleet.store, &self.id, |note| note.body = self.body)?.shown })
    }
}

impl Handle<Fleet> for DiffNoteResolve {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<OneNote, Error> {
        let resolved = Note::revise(&fleet.store, &self.id, |note| note.state = NoteState::Resolved)?;
        Ok(OneNote { note: resolved.shown })
    }
}

impl Handle<Fleet> for DiffNoteReopen {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<OneNote, Error> {
        let store = &fleet.store;
        let review = review_of(fleet, call, &Note::load(store, &self.id)?).await?;
        Note::revise(store, &self.id, |note| {
            if note.state == NoteState::Resolved {
                note.state = NoteState::Open;
            }
        })?;
        review.notes(store).await?;
        Ok(OneNote { note: Note::load(store, &self.id)?.shown })
    }
}

impl Handle<Fleet> for DiffNoteRemove {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        fleet.store.forget(&Note::load(&fleet.store, &self.id)?);
        Ok(Done {})
    }
}

impl Handle<Fleet> for DiffNoteSend {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<NotesSent, Error> {
        let (store, pane) = (&fleet.store, fleet.find(&self.to)?);
        let sent = match (self.ids, self.all_open) {
            (Some(mut ids), false) if (1..=MOST_SENT).contains(&ids.len()) => {
                let mut seen = BTreeSet::new();
                ids.retain(|id| seen.insert(id.clone()));
                current(fleet, call, &ids).await?
            }
            (None, true) => {
                let all = review(fleet, call, &self.which).await?.notes(store).await?.into_iter();
                let open: Vec<_> =
                    all.filter(|note| note.state == NoteState::Open).map(|note| note.id).collect();
                Note::load_each(store, &open)?
            }
            _ => {
                return Err(invalid(format!("give either 1 to {MOST_SENT} `ids` or `all_open`")));
            }
        };
        if sent.is_empty() {
            return Err(Code::NotFound.error("nothing was sent: no note is open"));
        }
        let offer = Offer::of(notes::prompt(&sent));
        let ticket = call.while_authorized(pane.submit(offer)).await?;
        let delivery = call.while_connected(ticket.delivery(&pane)).await;

        // A prompt that was accepted goes out even if the caller has left.
        if delivery.as_ref().err().is_none_or(|error| error.code == Code::Unavailable) {
            let delivered = store.all::<Note>()?.into_iter().filter_map(|mut note| {
                let revision = sent.iter().find(|it| it.shown.id == note.shown.id)?.shown.revision;
                let deliveries = &mut note.shown.deliveries;
                deliveries.push(NoteDelivery { pane: pane.id, revision, at_ms: now().0 });
                deliveries.drain(..deliveries.len().saturating_sub(KEPT_DELIVERIES));
                Some(note)
            });
            delivered.for_each(|note| store.note(&note));
        }
        Ok(NotesSent {
            pane: pane.id,
            ids: sent.into_iter().map(|note| note.shown.id).collect(),
            delivery: delivery?,
        })
    }
}
