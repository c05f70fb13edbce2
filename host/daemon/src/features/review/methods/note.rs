use std::collections::BTreeSet;

use hive_protocol::methods::{
    DiffNoteAdd, DiffNoteApply, DiffNoteEdit, DiffNoteList, DiffNoteRemove, DiffNoteReopen, DiffNoteResolve,
    DiffNoteSend, Done, NoteDelivery, NoteState, NotesSent, OneNote, ReviewNote, ReviewNotes,
};
use hive_protocol::{Code, Error};

use super::diff::review;
use crate::base::fit::Room;
use crate::features::review::Review;
use crate::features::review::notes::{self, Note};
use crate::now;
use crate::pane::prompts::{Offer, submit};
use crate::server::connection::Call;
use crate::server::methods::Serve;

const KEPT_DELIVERIES: usize = 32;
const MOST_SENT: usize = 1000;

fn fitted(notes: impl IntoIterator<Item = ReviewNote>) -> ReviewNotes {
    let mut room = Room::of_frame();
    ReviewNotes { notes: room.keep(notes), truncated: room.is_exceeded }
}

/// The notes with these ids, where their diffs have them now.
async fn current(call: &Call<'_>, ids: &[String]) -> Result<Vec<Note>, Error> {
    let store = &call.daemon.store;
    let roots: BTreeSet<_> = Note::load_each(store, ids)?.into_iter().map(|note| note.root).collect();
    for root in roots {
        Review::of(root, call.git_environment(None)).await?.notes(store).await?;
    }
    Note::load_each(store, ids)
}

impl Serve for DiffNoteAdd {
    async fn serve(self, call: &Call<'_>) -> Result<OneNote, Error> {
        let mut added =
            review(call, &self.which).await?.add_notes(&call.daemon.store, vec![self.draft]).await?;
        Ok(OneNote { note: added.remove(0) })
    }
}

impl Serve for DiffNoteApply {
    async fn serve(self, call: &Call<'_>) -> Result<ReviewNotes, Error> {
        if self.notes.is_empty() {
            return Err(Code::InvalidRequest.error("`notes` is empty"));
        }
        Ok(fitted(review(call, &self.which).await?.add_notes(&call.daemon.store, self.notes).await?))
    }
}

impl Serve for DiffNoteList {
    async fn serve(self, call: &Call<'_>) -> Result<ReviewNotes, Error> {
        let review = review(call, &self.which).await?;
        let file = self.file.as_deref().map(|file| review.relative(file));
        let is_wanted = |note: &ReviewNote| {
            file.is_none_or(|file| note.path == file) && self.state.is_none_or(|state| note.state == state)
        };
        Ok(fitted(review.notes(&call.daemon.store).await?.into_iter().filter(is_wanted)))
    }
}

impl Serve for DiffNoteEdit {
    async fn serve(self, call: &Call<'_>) -> Result<OneNote, Error> {
        notes::check_body(&self.body)?;
        Ok(OneNote { note: Note::revise(&call.daemon.store, &self.id, |note| note.body = self.body)?.shown })
    }
}

impl Serve for DiffNoteResolve {
    async fn serve(self, call: &Call<'_>) -> Result<OneNote, Error> {
        let resolved = Note::revise(&call.daemon.store, &self.id, |note| note.state = NoteState::Resolved)?;
        Ok(OneNote { note: resolved.shown })
    }
}

impl Serve for DiffNoteReopen {
    async fn serve(self, call: &Call<'_>) -> Result<OneNote, Error> {
        let store = &call.daemon.store;
        let review = Review::of(Note::load(store, &self.id)?.root, call.git_environment(None)).await?;
        Note::revise(store, &self.id, |note| {
            if note.state == NoteState::Resolved {
                note.state = NoteState::Open;
            }
        })?;
        review.notes(store).await?;
        Ok(OneNote { note: Note::load(store, &self.id)?.shown })
    }
}

impl Serve for DiffNoteRemove {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.daemon.store.forget(&Note::load(&call.daemon.store, &self.id)?);
        Ok(Done {})
    }
}

impl Serve for DiffNoteSend {
    async fn serve(self, call: &Call<'_>) -> Result<NotesSent, Error> {
        let (store, pane) = (&call.daemon.store, call.daemon.find(&self.to)?);
        let sent = match (self.ids, self.all_open) {
            (Some(mut ids), false) if (1..=MOST_SENT).contains(&ids.len()) => {
                let mut seen = BTreeSet::new();
                ids.retain(|id| seen.insert(id.clone()));
                current(call, &ids).await?
            }
            (None, true) => {
                let all = review(call, &self.which).await?.notes(store).await?.into_iter();
                let open: Vec<_> =
                    all.filter(|note| note.state == NoteState::Open).map(|note| note.id).collect();
                Note::load_each(store, &open)?
            }
            _ => {
                return Err(
                    Code::InvalidRequest.error(format!("give either 1 to {MOST_SENT} `ids` or `all_open`"))
                );
            }
        };
        if sent.is_empty() {
            return Err(Code::NotFound.error("nothing was sent: no note is open"));
        }
        let offer = Offer { text: notes::prompt(&sent), ..Offer::default() };
        let ticket = call.while_authorized(submit(&pane, offer)).await?;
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
