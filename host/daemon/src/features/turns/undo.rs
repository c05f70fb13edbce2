//! Taking turns back, and taking that back.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use hive_protocol::methods::{Rewound, TurnRedo, TurnUndo};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

use super::{Turns, tally};
use crate::base::record;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};
use crate::git::rewind::{Claim, Rewind};
use crate::git::snapshot::{Reach, Snapshot};
use crate::git::{Git, named, shown};
use crate::pane::Pane;
use crate::pane::turns::Turn;

/// The undos of a pane that stand, oldest first.
#[derive(Serialize, Deserialize)]
pub struct Undos {
    pane: PaneId,
    all: Vec<Undo>,
}

#[derive(Serialize, Deserialize)]
struct Undo {
    turns: Vec<u32>,
    root: String,
    files: BTreeSet<String>,
    before: Snapshot,
    /// None until the files are written.
    after: Option<Snapshot>,
    /// Of what the agent is told.
    aside: Option<u32>,
}

record!(Undos, "undos", |it| it.pane);

impl Undos {
    fn of(fleet: &Fleet, pane: PaneId) -> Undos {
        fleet.store.get(&pane.to_string()).unwrap_or(Undos { pane, all: Vec::new() })
    }
}

pub fn undone(fleet: &Fleet, pane: PaneId) -> Vec<u32> {
    Undos::of(fleet, pane).all.into_iter().flat_map(|undo| undo.turns).collect()
}

pub fn forget(fleet: &Fleet, pane: PaneId) {
    fleet.store.forget(&Undos::of(fleet, pane));
}

impl Handle<Turns> for TurnUndo {
    async fn handle(self, feature: &Rc<Turns>, _: &impl Caller) -> Result<Rewound, Error> {
        let (fleet, pane) = (&feature.fleet, feature.fleet.find(&self.pane)?);
        let _alone = pane.hold_turns().await;
        let (mut turns, undone) = (pane.ended_turns(), undone(fleet, pane.id));
        let git = turns.last().map_or_else(|| pane.git(), |last| Ok(pane.git_of(&last.root)))?;
        let _still = fleet.hold_still(&git.folder, None)?;
        if let Some(number) = self.turn.filter(|number| turns.iter().all(|turn| turn.number != *number)) {
            return Err(pane.no_turn(number));
        }
        turns.retain(|turn| !undone.contains(&turn.number));
        let first = self.turn.or(turns.last().map(|turn| turn.number));
        turns.retain(|turn| Some(turn.number) >= first);
        if turns.is_empty() {
            return Err(Code::NotFound.error(format!("pane {} has no turn left to undo", pane.id)));
        }
        let (rewind, files) = conclude(plan(&git, &turns, |_| true).await?, self.partial, "undone").await?;
        let left_out = turns.iter().flat_map(|turn| &turn.span).flat_map(|span| &span.skipped);
        let skipped = BTreeSet::from_iter(left_out.chain(&rewind.clashes).cloned());
        let undo = Undo {
            turns: turns.iter().map(|turn| turn.number).collect(),
            root: shown(&git.folder),
            files: files.iter().map(|it| shown(it)).collect(),
            before: checkpoint(&git, &files).await?,
            after: None,
            aside: None,
        };
        let rewound = Rewound {
            turns: undo.turns.clone(),
            files: undo.files.iter().cloned().collect(),
            skipped: skipped.into_iter().collect(),
        };
        let mut undos = Undos::of(fleet, pane.id);
        undos.all.push(undo);
        fleet.store.put(&undos)?;
        let written = rewind.write().await;
        record_end(feature, &pane, &git, &files).await.and(written).map(|()| rewound)
    }
}

/// Sees an undo through that a crash cut short.
pub async fn resume(feature: &Rc<Turns>, pane: &Pane) -> Result<(), Error> {
    let fleet = &feature.fleet;
    let unfinished = || Undos::of(fleet, pane.id).all.pop().filter(|undo| undo.after.is_none());
    if unfinished().is_none() {
        return Ok(());
    }
    let _alone = pane.hold_turns().await;
    let Some(undo) = unfinished() else { return Ok(()) };
    let (git, mut turns) = (pane.git_of(&undo.root), pane.ended_turns());
    turns.retain(|turn| undo.turns.contains(&turn.number));
    let written = async {
        let _still = fleet.hold_still(&git.folder, None)?;
        plan(&git, &turns, |name| undo.files.contains(name)).await?.conclude().await?.0.write().await
    };
    let (written, files) = (written.await, Vec::from_iter(undo.files.iter().map(PathBuf::from)));
    record_end(feature, pane, &git, &files).await.and(written)
}

async fn plan(git: &Git, turns: &[Turn], is_wanted: impl Fn(&str) -> bool) -> Result<Rewind, Error> {
    let mut rewind = Rewind::new(git.clone());
    for turn in turns.iter().rev() {
        if turn.root != shown(&git.folder) {
            return Err(
                Code::Conflict.error(format!("turn {} was in another worktree, {}", turn.number, turn.root))
            );
        }
        let span = turn.checkpoints()?;
        let claim =
            |name: &str| match (span.files.contains(name) && is_wanted(name), span.unclear.contains(name)) {
                (false, _) => Claim::NotOurs,
                (true, true) => Claim::Unclear,
                (true, false) => Claim::Ours,
            };
        rewind.step(&span.after, &span.before, claim).await?;
        if let Some([had, has]) = &span.arrivals {
            rewind.step(had, has, claim).await?;
        }
    }
    Ok(rewind)
}

/// Of the pane's last undo, as far as it came. One that could write nothing is forgotten.
async fn record_end(feature: &Rc<Turns>, pane: &Pane, git: &Git, files: &[PathBuf]) -> Result<(), Error> {
    let (after, mut undos) = (checkpoint(git, files).await?, Undos::of(&feature.fleet, pane.id));
    if let Some(undo) = undos.all.pop().filter(|undo| files.is_empty() || undo.before != after) {
        let which = match undo.turns.len() {
            1 => "one".to_owned(),
            count => count.to_string(),
        };
        let news = format!(
            "The user has undone the changes of {which} of your turns in {}. Read those files again before you rely on them.",
            named(&undo.files)
        );
        let aside = (!files.is_empty()).then(|| pane.add_aside(&news)).transpose()?;
        undos.all.push(Undo { after: Some(after), aside, ..undo });
    }
    tally::count_again(feature, &git.folder);
    Ok(feature.fleet.store.put(&undos)?)
}

impl Handle<Turns> for TurnRedo {
    async fn handle(self, feature: &Rc<Turns>, _: &impl Caller) -> Result<Rewound, Error> {
        let (fleet, pane) = (&feature.fleet, feature.fleet.find(&self.pane)?);
        let _alone = pane.hold_turns().await;
        let (mut undos, kept) = (Undos::of(fleet, pane.id), pane.ended_turns());
        let is_kept = |undo: &Undo| kept.iter().any(|turn| undo.turns.contains(&turn.number));
        let Some(ref undo @ Undo { after: Some(ref after), .. }) = undos.all.pop().filter(is_kept) else {
            return Err(pane.git().err().unwrap_or_else(|| {
                Code::NotFound.error(format!("pane {} has no undo to take back", pane.id))
            }));
        };
        let git = pane.git_of(&undo.root);
        let _still = fleet.hold_still(&git.folder, None)?;
        let mut rewind = Rewind::new(git.clone());
        let claim = |name: &str| if undo.files.contains(name) { Claim::Ours } else { Claim::NotOurs };
        rewind.step(after, &undo.before, claim).await?;
        let (rewind, files) = conclude(rewind, self.partial, "redone").await?;
        let skipped = rewind.clashes.iter().cloned().collect();
        checkpoint(&git, &files).await?;
        rewind.write().await?;
        fleet.store.put(&undos)?;

        let files: Vec<_> = files.iter().map(|it| shown(it)).collect();
        if undo.aside.is_some_and(|key| !pane.take_aside_back(key)) && !files.is_empty() {
            pane.add_aside(&format!(
                "The user has brought back your changes in {}, which had been undone.",
                named(&files)
            ))?;
        }
        tally::count_again(feature, &git.folder);
        Ok(Rewound { turns: undo.turns.clone(), files, skipped })
    }
}

async fn conclude(rewind: Rewind, is_partial: bool, done: &str) -> Result<(Rewind, Vec<PathBuf>), Error> {
    let (rewind, files) = rewind.conclude().await?;
    if rewind.clashes.is_empty() || is_partial {
        return Ok((rewind, files));
    }
    let message = format!(
        "nothing was {done}: what is not the turn's own cannot be told apart or kept in {}; --partial leaves such files as they are",
        named(&rewind.clashes)
    );
    Err(Code::Conflict.error(message).with("files", Vec::from_iter(rewind.clashes.into_iter().take(1000))))
}

async fn checkpoint(git: &Git, files: &[PathBuf]) -> Result<Snapshot, Error> {
    let snapshot = git.snapshot(Reach::Also(files.to_vec())).await?.snapshot;
    git.keep(&snapshot).await.map(|_| snapshot)
}
