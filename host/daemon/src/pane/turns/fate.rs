//! Whether the turn that hive expects has started, has ended, or is not going to come.

use std::time::Duration;

use hive_core::{Millis, Outcome};
use hive_protocol::methods::AgentStatus;

use super::{Occasion, Underway};
use crate::pane::PaneState;

/// How long a turn may take to show after a person's Enter.
const ENTER_TO_TURN: Duration = Duration::from_secs(10);
/// Timing of prompts and turns: how long the screen must be still to end a turn, where nothing tells of
/// turns.
const STILL: Duration = Duration::from_secs(3);
/// Some journals have their times in whole seconds.
const COARSEST_CLOCK: Duration = Duration::from_secs(1);

/// All that a turn's record follows.
#[derive(Clone, Copy, PartialEq)]
pub struct Pulse {
    pub turns: u64,
    pub is_in_turn: bool,
    outcome: Option<Outcome>,
    is_journalled: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// Look again by then, at the latest.
    GoesOn(Option<Millis>),
    /// As the agent's turn of this number.
    Started(u64),
    /// What was written after that time is not the agent's.
    Ended(Millis),
    Void,
}

impl Pulse {
    pub fn of(state: &PaneState) -> Pulse {
        let verdict = state.running().map(|resident| resident.verdict());
        let is_counted = verdict.is_some_and(|it| it.turns_started > it.turns_ended);
        Pulse {
            turns: verdict.map_or(0, |it| it.turns_started),
            is_in_turn: if state.hold().is_some() { state.is_busy() } else { is_counted },
            outcome: verdict.and_then(|it| it.outcome),
            is_journalled: state.running().is_some_and(|it| it.detector.state().has_journalled_outcome()),
        }
    }
}

pub(super) fn shows_turns(state: &PaneState) -> bool {
    state.can_come_to(&[AgentStatus::Idle])
}

impl Underway {
    pub(super) fn fate(&self, state: &PaneState, now: Millis) -> Fate {
        let (pulse, resident) = (Pulse::of(state), state.running());
        match self.number {
            _ if state.exit.is_some() => Fate::Ended(now),
            _ if self.occasion == Occasion::OneShot => Fate::GoesOn(None),
            Some(number) if number == pulse.turns && pulse.is_in_turn => Fate::GoesOn(None),
            // It may have ended while no daemon ran.
            Some(_) => {
                let rested = resident.filter(|_| !pulse.is_in_turn && state.hold().is_none());
                Fate::Ended(rested.map_or(now, |it| now.min(it.verdict().since + COARSEST_CLOCK)))
            }
            None if pulse.is_in_turn || pulse.turns > self.turns_before => Fate::Started(pulse.turns),
            None if state.is_catching_up() || state.is_busy() || resident.is_some_and(|it| it.starting) => {
                Fate::GoesOn(None)
            }
            None => self.fate_unseen(state, now),
        }
    }

    /// While the agent rests, and no turn has shown.
    fn fate_unseen(&self, state: &PaneState, now: Millis) -> Fate {
        let shows_turns = shows_turns(state);
        let at = |due: Millis, fate| if now < due { Fate::GoesOn(Some(due)) } else { fate };
        match &self.occasion {
            Occasion::Sent(key) if state.prompts.pending().any(|it| it.key == *key) => Fate::GoesOn(None),
            Occasion::Sent(_) if !self.was_typed(state) => Fate::Void,
            Occasion::Enter if shows_turns => at(self.began + ENTER_TO_TURN, Fate::Void),
            Occasion::Sent(_) | Occasion::Unseen if shows_turns => Fate::Ended(now),
            _ => at(self.began.max(state.screen_at) + STILL, Fate::Ended(now)),
        }
    }

    fn was_typed(&self, state: &PaneState) -> bool {
        let Occasion::Sent(key) = &self.occasion else { return true };
        state.prompts.get(key).is_some_and(|prompt| prompt.typed.is_some())
    }

    /// Whether it counts as a turn even if it changed nothing.
    pub(super) fn was_delivered(&self, state: &PaneState) -> bool {
        self.has_begun() && self.was_typed(state)
    }

    pub(super) fn has_begun(&self) -> bool {
        self.number.is_some() || self.occasion != Occasion::Enter
    }

    pub(super) fn is_about_to_start(&self) -> bool {
        self.number.is_none() && self.occasion.has_prompt()
    }
}
