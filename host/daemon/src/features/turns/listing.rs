//! A pane's turns, and what they changed.

use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::{self, ChangeSet, ChangedFile, FileChange, TurnChanges, TurnList, TurnRow};

use super::{Turns, tally, undo};
use crate::base::{Room, invalid};
use crate::features::Handle;
use crate::fleet::Caller;
use crate::git::comparison::Difference;
use crate::git::{Git, shown, text};
use crate::pane::turns::Comparison;

/// Of the patch in one reply. As JSON it may grow to six times that.
const PAGE_BYTES: usize = 128 * 1024;
const MOST_FILES_OF_A_TURN: usize = 5000;

impl Handle<Turns> for TurnList {
    async fn handle(self, turns: &Rc<Turns>, _: &impl Caller) -> Result<methods::Turns, Error> {
        let pane = turns.fleet.find(&self.pane)?;
        let (all, undone) = (pane.turns().await?, undo::undone(&turns.fleet, pane.id));
        let rows = all.into_iter().filter(|turn| Some(turn.number) > self.after).map(|turn| {
            let problem = turn.span.as_ref().err().cloned();
            let (files, skipped) = turn.span.map(|span| (span.files, span.skipped)).unwrap_or_default();
            let [files, skipped] =
                [files, skipped].map(|it| it.into_iter().take(MOST_FILES_OF_A_TURN).collect());
            TurnRow {
                turn: turn.number,
                prompt: turn.prompt,
                outcome: turn.outcome.map(Into::into),
                files,
                skipped,
                problem,
                undone: undone.contains(&turn.number),
                started_ms: turn.began.0,
                ended_ms: turn.ended.map(|at| at.0),
            }
        });
        Ok(methods::Turns { turns: rows.collect(), truncated: false })
    }
}

impl Handle<Turns> for TurnChanges {
    async fn handle(self, turns: &Rc<Turns>, _: &impl Caller) -> Result<ChangeSet, Error> {
        let pane = turns.fleet.find(&self.pane)?;
        if let Some(next) = &self.next {
            let is_object = |name: &str| name.bytes().all(|byte| byte.is_ascii_hexdigit());
            return match next.split(' ').collect::<Vec<_>>()[..] {
                [from, to, offset]
                    if is_object(from)
                        && is_object(to)
                        && let Ok(offset) = offset.parse() =>
                {
                    page(&pane.git()?, from, to, offset).await
                }
                _ => Err(invalid("`next` is not from an earlier reply")),
            };
        }
        let Comparison { git, from, to, base, skipped } = pane.comparison(self.turn).await?;
        let (differences, first) =
            tokio::try_join!(git.differences_with_renames(&from, &to), page(&git, &from, &to, 0))?;
        tally::count_again(turns, &git.folder);
        let mut room = Room::of_frame();
        room.admits(&first);
        let (skipped, files) = (room.keep(skipped), room.keep(differences.iter().map(changed_file)));
        Ok(ChangeSet { files, base, skipped, truncated: first.truncated || room.is_exceeded, ..first })
    }
}

async fn page(git: &Git, from: &str, to: &str, offset: usize) -> Result<ChangeSet, Error> {
    let printed = git.patch(from, to).await?;
    let whole = text(&printed.bytes);
    let (start, end) =
        (whole.floor_char_boundary(offset), whole.floor_char_boundary(offset.saturating_add(PAGE_BYTES)));
    Ok(ChangeSet {
        files: Vec::new(),
        patch: whole[start..end].to_owned(),
        base: None,
        skipped: Vec::new(),
        truncated: printed.is_cut,
        next: (end < whole.len()).then(|| format!("{from} {to} {end}")),
    })
}

fn changed_file(difference: &Difference) -> ChangedFile {
    let change = match difference.letter {
        'A' => FileChange::Added,
        'D' => FileChange::Deleted,
        'R' => FileChange::Renamed,
        _ => FileChange::Modified,
    };
    ChangedFile { path: shown(&difference.path), change, from: difference.old_path.as_deref().map(shown) }
}
