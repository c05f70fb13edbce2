//! How an agent's last turn ended, and from when on that is believed.

use std::time::Duration;

use hive_core::conversation::Turn;
use hive_core::event::Failure;
use hive_core::{Millis, Outcome, Status};
use serde::{Deserialize, Serialize};

use super::{PaneState, Resident};
use crate::base::now;

/// How long the journal may trail the other signs of a turn's end. Only it may know that the turn failed.
const JOURNAL_LAG: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    pub outcome: Outcome,
    /// Both only if it failed, and a provider has said more.
    pub failure: Option<Failure>,
    pub detail: Option<String>,
}

impl TurnEnd {
    /// A new daemon knows less of a turn than the last one did, until it has read the journal.
    pub(super) fn corrects(&self, known: &TurnEnd) -> bool {
        self != known && (self.outcome != known.outcome || self.failure.is_some() || self.detail.is_some())
    }
}

impl Resident {
    /// Whether it has had a turn, and that has ended.
    pub(super) fn is_between_turns(&self) -> bool {
        let verdict = self.verdict();
        verdict.status == Status::Idle
            && verdict.turns_ended == verdict.turns_started
            && verdict.turns_ended > 0
    }

    /// None while a turn runs, and if no source has said.
    pub(super) fn last_ending(&self) -> Option<TurnEnd> {
        let outcome = self.verdict().outcome.filter(|_| self.is_between_turns())?;
        if outcome != Outcome::Failed {
            return Some(TurnEnd { outcome, failure: None, detail: None });
        }
        let (turn, (failure, detail)) = (self.journalled_turn(), &self.observed.told_failure);
        // On a busy machine, a late sign of work can count one turn twice. The same words show that it is one.
        let last = self.observed.conversation.main.turns().next_back();
        let turn = turn.or(last.filter(|last| detail.is_some() && last.detail == *detail));
        let failure = turn.and_then(|turn| turn.failure).or(*failure);
        let detail = turn.and_then(|turn| turn.detail.as_ref()).or(detail.as_ref());
        Some(TurnEnd { outcome, failure, detail: detail.map(|it| Failure::detail(it)) })
    }

    /// The last turn that ended, once the journal has its end.
    pub(super) fn journalled_turn(&self) -> Option<&Turn> {
        let turn = self.observed.conversation.main.turns().rfind(|turn| turn.outcome.is_some());
        turn.filter(|_| self.detector.state().has_journalled_outcome())
    }

    /// Until when the journal is waited for.
    pub(super) fn ending_doubted_until(&self) -> Option<Millis> {
        let may_differ = self.verdict().outcome != Some(Outcome::Interrupted)
            && self.is_observed()
            && self.observed.exact_session().is_some()
            && !self.detector.state().has_journalled_outcome();
        let (until, now) = (self.verdict().since + JOURNAL_LAG, now());
        (may_differ && self.is_between_turns() && now < until && until <= now + JOURNAL_LAG).then_some(until)
    }
}

impl PaneState {
    /// A turn has ended, and it may yet turn out that it failed.
    pub fn is_ending_in_doubt(&self) -> bool {
        self.running().is_some_and(|resident| {
            resident.ending_doubted_until().is_some()
                || (resident.is_between_turns() && self.is_catching_up())
        })
    }
}
