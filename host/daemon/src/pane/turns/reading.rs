//! What a pane's turns changed.

use std::collections::BTreeSet;

use hive_protocol::{Code, Error};

use super::{Span, Turn};
use crate::base::now;
use crate::git::Git;
use crate::git::base::Work;
use crate::pane::Pane;

/// Two states of a worktree.
pub struct Comparison {
    pub git: Git,
    pub from: String,
    pub to: String,
    /// The branch that `from` is on.
    pub base: Option<String>,
    pub skipped: BTreeSet<String>,
}

impl Turn {
    pub fn checkpoints(&self) -> Result<&Span, Error> {
        self.span
            .as_ref()
            .map_err(|why| Code::GitError.error(format!("turn {} has no checkpoint: {why}", self.number)))
    }
}

impl Pane {
    /// Oldest first, without those that are too old to be kept.
    pub fn ended_turns(&self) -> Vec<Turn> {
        let (mut turns, horizon) = (Turn::all(&self.context.store, self.id), self.context.horizon());
        turns.retain(|turn| turn.began >= horizon);
        turns
    }

    pub fn has_had_turns(&self) -> bool {
        self.context.checkpoints.of(self.id).is_some() || Turn::last(&self.context.store, self.id).is_some()
    }

    /// With the one that runs, as far as it has come.
    pub async fn turns(&self) -> Result<Vec<Turn>, Error> {
        let _alone = self.hold_turns().await;
        let mut turns = self.ended_turns();
        if let Some(underway) = self.context.checkpoints.of(self.id).filter(|it| it.has_begun()) {
            let span = underway.span(&self.git_of(&underway.root), now()).await;
            let number = Turn::last(&self.context.store, self.id).map_or(1, |last| last.number + 1);
            let (pane, root, prompt, began) = (self.id, underway.root, underway.prompt, underway.began);
            turns.push(Turn {
                pane,
                number,
                number_in_agent: None,
                root,
                prompt,
                outcome: None,
                began,
                ended: None,
                span,
            });
        }
        if turns.is_empty() { self.git().map(|_| turns) } else { Ok(turns) }
    }

    /// All since its branch left its base. Where it works on the base itself, all since its first turn.
    pub async fn work(&self, git: &Git) -> Result<Work, Error> {
        let first = Turn::first(&self.context.store, self.id).map(|turn| turn.span.map(|span| span.before));
        let first = first.or_else(|| Some(self.context.checkpoints.of(self.id)?.before));
        git.work(first.and_then(|before| before.ok()?.head).as_deref()).await
    }

    /// Of one turn, or else of all its work.
    pub async fn comparison(&self, turn: Option<u32>) -> Result<Comparison, Error> {
        let Some(number) = turn else {
            let git = self.git()?;
            let Work { base, from, now } = self.work(&git).await?;
            return Ok(Comparison { git, from, to: now.snapshot.tree, base, skipped: now.snapshot.skipped });
        };
        let turns = self.turns().await?;
        let turn = turns.iter().find(|it| it.number == number).ok_or_else(|| self.no_turn(number))?;
        let Span { before, after, skipped, .. } = turn.checkpoints()?.clone();
        Ok(Comparison {
            git: self.git_of(&turn.root),
            from: before.tree,
            to: after.tree,
            base: None,
            skipped,
        })
    }

    pub fn no_turn(&self, number: u32) -> Error {
        Code::NotFound.error(format!(
            "pane {0} has no turn {number}; `hive turns {0}` lists those that are kept",
            self.id
        ))
    }
}
