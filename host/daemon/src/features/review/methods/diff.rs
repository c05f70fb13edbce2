use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::*;

use crate::base::{Room, invalid};
use crate::features::Handle;
use crate::features::review::{Review, Subject};
use crate::fleet::{Caller, Fleet};

pub async fn review(fleet: &Rc<Fleet>, call: &impl Caller, which: &WhichDiff) -> Result<Review, Error> {
    match (&which.pane, which.turn) {
        (Some(pane), turn) => Review::of_pane(fleet, Subject { pane: fleet.find(pane)?.id, turn }).await,
        (None, Some(_)) => Err(invalid("`turn` needs `pane`")),
        (None, None) => Review::of(fleet.folder_of(&which.workspace)?, call.git_environment(None)).await,
    }
}

fn with_notes(file: DiffFile, notes: &[ReviewNote]) -> DiffFile {
    let is_on_it = |note: &&ReviewNote| note.path == file.path && note.layer == file.layer;
    DiffFile {
        notes: notes.iter().filter(is_on_it).filter(|it| it.state != NoteState::Resolved).count(),
        ..file
    }
}

impl Handle<Fleet> for DiffRefresh {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<DiffRefreshed, Error> {
        review(fleet, call, &self.which).await?.notes(&fleet.store).await?;
        Ok(DiffRefreshed { refresh: "complete".to_owned(), generation: fleet.store.next("diff", 0)? })
    }
}

impl Handle<Fleet> for DiffList {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<DiffFiles, Error> {
        let review = review(fleet, call, &self.which).await?;
        let wanted = review.changes.iter().filter(|it| self.layer.is_none_or(|layer| it.layer == layer));
        let wanted: Vec<_> = wanted.cloned().collect();
        let total = wanted.len();
        let (files, notes) = tokio::try_join!(review.files(wanted), review.notes(&fleet.store))?;
        let files = Vec::from_iter(files.into_iter().map(|file| with_notes(file, &notes)));
        Ok(DiffFiles { truncated: review.is_cut || files.len() < total, files, refreshing: false })
    }
}

impl Handle<Fleet> for DiffGet {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<FileDiff, Error> {
        let review = review(fleet, call, &self.which).await?;
        let change = review.find(&self.path, self.layer)?;
        let (mut files, patch, notes) = tokio::try_join!(
            review.files(vec![change.clone()]),
            review.patch(change),
            review.notes(&fleet.store)
        )?;
        let mut room = Room::of_frame();
        let fitted = patch.hunks.into_iter().map_while(|mut hunk| {
            let lines = hunk.lines.take().filter(|_| self.include_patch);
            room.admits(&hunk).then(|| Hunk { lines: lines.map(|lines| room.keep(lines)), ..hunk })
        });
        let hunks = fitted.collect();
        Ok(FileDiff {
            file: with_notes(files.remove(0), &notes),
            hunks,
            truncated: patch.is_cut || room.is_exceeded,
        })
    }
}
