//! The checkpoint after a turn, and which of the changes up to it were that turn's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_core::Millis;
use hive_protocol::Error;

use super::{Span, Underway};
use crate::base::off_the_loop;
use crate::git::comparison::Difference;
use crate::git::location::last_change;
use crate::git::snapshot::{Reach, Snapshot};
use crate::git::{Git, shown};
use crate::pane::Pane;

/// The clock that stamps files lags by up to this.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(20);

impl Underway {
    /// From its first checkpoint to the files as they are.
    pub(super) async fn span(&self, git: &Git, ended: Millis) -> Result<Span, String> {
        self.span_from(self.before.clone()?, git, ended).await.map_err(|error| error.message)
    }

    async fn span_from(&self, before: Snapshot, git: &Git, ended: Millis) -> Result<Span, Error> {
        let (after, differences) = checkpoint_after(git, &before).await?;
        let (arrivals, skipped) = (git.arrivals(&before, &after).await, &before.skipped | &after.skipped);
        let span =
            Span { before, after, files: BTreeSet::new(), unclear: BTreeSet::new(), skipped, arrivals };
        let (underway, root) = (self.clone(), git.folder.clone());
        let (mut span, mut moved) =
            off_the_loop(move || underway.sort(span, differences, &root, ended)).await?;
        if !moved.is_empty() {
            let renames = git.differences_with_renames(&span.before.tree, &span.after.tree).await?;
            for renamed in renames.iter().filter(|it| it.old_path.is_some()) {
                moved.remove(&shown(&renamed.path));
            }
            // It came from where no checkpoint looks, and may be the only copy.
            span.unclear.extend(moved);
        }
        Ok(span)
    }

    /// Also gives the new files that are older than the turn, and so were moved there.
    fn sort(
        &self,
        mut span: Span,
        differences: Vec<Difference>,
        root: &Path,
        ended: Millis,
    ) -> (Span, BTreeSet<String>) {
        let unseen: BTreeSet<PathBuf> = span.skipped.iter().chain(&self.ignored).map(PathBuf::from).collect();
        span.skipped
            .extend(self.ignored.iter().filter(|it| root.join(it).symlink_metadata().is_err()).cloned());
        let mut moved = BTreeSet::new();
        for difference in differences {
            let (name, file) = (shown(&difference.path), root.join(&difference.path).symlink_metadata().ok());
            let is_late = file.as_ref().is_some_and(|it| Millis::from(last_change(it)) > ended);
            let born =
                file.filter(|_| difference.old.is_none()).and_then(|it| it.created().ok()).map(Millis::from);
            if Path::new(&name).ancestors().any(|it| unseen.contains(it)) {
                // It only seems new, or gone.
                span.skipped.insert(name);
            } else if born.is_none_or(|at| at <= ended) {
                moved.extend(born.filter(|at| *at + FILE_CLOCK_LAG < self.began).map(|_| name.clone()));
                span.unclear.extend(is_late.then(|| name.clone()));
                span.files.insert(name);
            }
        }
        (span, moved)
    }
}

/// It has the files that the turn only made ignored, which would seem gone.
async fn checkpoint_after(git: &Git, before: &Snapshot) -> Result<(Snapshot, Vec<Difference>), Error> {
    let take = async |reach| {
        let after = git.snapshot(reach).await?.snapshot;
        git.differences(&before.tree, &after.tree).await.map(|differences| (after, differences))
    };
    let (after, differences) = take(Reach::All).await?;
    let gone = differences.iter().filter(|it| it.new.is_none() && !after.skipped.contains(&shown(&it.path)));
    let (mut gone, root) = (Vec::from_iter(gone.map(|it| it.path.clone())), git.folder.clone());
    let still_there = off_the_loop(move || {
        gone.retain(|name| is_plainly_there(&root, name));
        gone
    })
    .await?;
    if still_there.is_empty() { Ok((after, differences)) } else { take(Reach::Also(still_there)).await }
}

/// As a file, and not by way of a link.
fn is_plainly_there(root: &Path, name: &Path) -> bool {
    let file = root.join(name);
    file.is_file() && file.canonicalize().is_ok_and(|real| real == file)
}

impl Pane {
    /// What changed while two agents worked in one worktree could be either's.
    pub(super) async fn share_with_others(&self, git: &Git, own: &Underway, span: &mut Span) {
        let all = &self.context.checkpoints.underway;
        let is_beside = |it: &Underway| it.pane != own.pane && it.root == own.root && it.has_begun();
        for other in all.select(is_beside) {
            let later =
                other.before.as_ref().ok().filter(|_| other.began > own.began).unwrap_or(&span.before);
            let both = match git.differences(&later.tree, &span.after.tree).await {
                Ok(differences) => differences.iter().map(|it| shown(&it.path)).collect(),
                Err(_) => span.files.clone(),
            };
            span.unclear.extend(both.iter().cloned());
            if let Some(other) = self.context.checkpoints.of(other.pane).filter(|it| it.began == other.began)
            {
                all.note(&Underway { shared: &other.shared | &both, ..other });
            }
        }
        span.unclear.extend(self.context.checkpoints.of(own.pane).into_iter().flat_map(|it| it.shared));
    }
}
