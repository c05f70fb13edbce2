//! Each agent's added and removed lines, and whose work would conflict with whose.
//!
//! They are counted when the agent shows signs of having done something. No file is watched.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{WorkConflict, WorkTally};
use hive_protocol::{Error, PaneId};
use tokio::sync::Mutex;
use tokio::task::spawn_local;

use super::Turns;
use crate::git::Repository;
use crate::git::merge::Merged;
use crate::pane::{Pane, PaneState};

const BETWEEN_COUNTS: Duration = Duration::from_secs(10);
const NAMED_FILES: usize = 10;

#[derive(Default)]
pub struct Tallies {
    counts: RefCell<BTreeMap<PaneId, Rc<Count>>>,
    /// Each pair is in it both ways round.
    conflicts: RefCell<BTreeMap<(PaneId, PaneId), Vec<String>>>,
    /// One at a time, so that thirty agents do not start thirty Gits.
    counting: Mutex<()>,
}

struct Count {
    main: PathBuf,
    root: PathBuf,
    commit: String,
    /// With the folders above them, where a file and a folder can meet.
    paths: BTreeSet<PathBuf>,
    tally: WorkTally,
}

/// Runs for as long as the pane is open.
pub async fn follow(turns: Rc<Turns>, pane: Rc<Pane>) {
    let signs = |state: &PaneState| {
        let resident = state.resident();
        let journal = resident.filter(|_| state.is_busy()).map(|it| it.observed.conversation.version);
        (
            state.agent_id().is_some(),
            state.is_busy(),
            state.exit().is_some(),
            resident.map(|it| it.verdict().turns_ended),
            journal,
        )
    };
    let mut known = None;
    while pane.until(None, |state| (known != Some(signs(state))).then_some(())).await.is_ok() {
        let _ = pane.within(BETWEEN_COUNTS, |state| !state.is_busy()).await;
        known = Some(signs(&pane.state()));
        count(&turns, &pane).await;
    }
}

pub fn count_again(turns: &Rc<Turns>, root: &Path) {
    for pane in turns.fleet.panes_in(root) {
        let turns = turns.clone();
        spawn_local(async move { count(&turns, &pane).await });
    }
}

async fn count(turns: &Turns, pane: &Pane) {
    let is_counted = pane.state().agent_id().is_some() || pane.has_had_turns();
    let Some(git) = is_counted.then(|| pane.git().ok()).flatten() else { return forget(turns, pane.id) };
    let tallies = &turns.tallies;
    let _alone = tallies.counting.lock().await;
    let counted = async {
        let work = pane.work(&git).await?;
        let (tally, differences) = tokio::try_join!(
            git.tally(&work.from, &work.now.commit),
            git.differences(&work.from, &work.now.commit)
        )?;
        let paths = differences.iter().flat_map(|it| it.path.ancestors()).filter(|it| it.parent().is_some());
        let main = Repository::around(&git.folder).map(|it| it.main).unwrap_or_default();
        let paths = paths.map(Path::to_owned).collect();
        Ok::<_, Error>(Count { main, root: git.folder.clone(), commit: work.now.commit, paths, tally })
    };
    let Ok(own) = counted.await else { return forget(turns, pane.id) };
    let (others, mut conflicts) = (tallies.counts.borrow().clone(), Vec::new());
    for (id, other) in others.into_iter().filter(|(_, it)| it.main == own.main && it.root != own.root) {
        if !own.paths.is_disjoint(&other.paths)
            && let Ok(Merged::Conflicts(mut files)) = git.merge(&own.commit, &other.commit).await
        {
            files.truncate(NAMED_FILES);
            conflicts.extend([((pane.id, id), files.clone()), ((id, pane.id), files)]);
        }
    }
    let is_open = |id: &PaneId| turns.fleet.pane(*id).is_some();
    tallies.conflicts.borrow_mut().retain(|(one, other), _| *one != pane.id && *other != pane.id);
    tallies
        .conflicts
        .borrow_mut()
        .extend(conflicts.into_iter().filter(|((one, other), _)| is_open(one) && is_open(other)));
    if is_open(&pane.id) {
        tallies.counts.borrow_mut().insert(pane.id, Rc::new(own));
    }
    show_all(turns);
}

pub fn forget(turns: &Turns, pane: PaneId) {
    if turns.tallies.counts.borrow_mut().remove(&pane).is_some() {
        turns.tallies.conflicts.borrow_mut().retain(|(one, other), _| *one != pane && *other != pane);
        turns.fleet.pane(pane).inspect(|pane| pane.show_changes(None));
        show_all(turns);
    }
}

fn show_all(turns: &Turns) {
    let (counts, conflicts) = (turns.tallies.counts.borrow(), turns.tallies.conflicts.borrow());
    for (id, count) in counts.iter() {
        let own = conflicts.iter().filter(|((one, _), _)| one == id);
        let conflicts =
            own.map(|((_, pane), files)| WorkConflict { pane: *pane, files: files.clone() }).collect();
        turns.fleet.pane(*id).inspect(|pane| pane.show_changes(Some(WorkTally { conflicts, ..count.tally })));
    }
}
