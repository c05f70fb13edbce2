//! Turns that a hook of the user's can prolong, by sending the model back to work after its reply.
//!
//! Some agents record the end of a turn before they run such a hook. That end is held back for as long as the
//! screen shows work, and is void if the work goes on.

use std::time::Duration;

use hive_core::authority::Channel;
use hive_core::event::{Event, EventKind};
use hive_core::{Millis, Outcome, Status};

use super::setup::{self, Site, Source};
use super::{Pane, PaneState, Resident};

/// How long a hook may take to show on the screen, and the screen may rest before the work goes on.
const LULL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Prolonging {
    held: Option<Event>,
    /// Since when an end is held and the screen shows no work.
    resting_since: Option<Millis>,
}

impl Prolonging {
    /// None unless the user has such a hook.
    pub fn of(pane: &Pane, state: &PaneState) -> Option<Prolonging> {
        let agent = &state.running().filter(|it| it.bridge.is_none())?.entry.agent;
        let hooks = Some(&agent.settings.prolonging).filter(|hooks| !hooks.is_empty())?;
        let mut sources = Site::of(state)?.settings_of(agent);
        let own = &pane.context.places.paths.state;
        sources.retain(|source| !matches!(source, Source::File(path) if path.starts_with(own)));
        setup::find(hooks, &sources).pop().map(|_| Prolonging::default())
    }

    /// Whether the event counts at once.
    pub fn admits(&mut self, channel: Channel, event: &Event) -> bool {
        let is_journal = channel == Channel::Journal;
        match event.kind {
            _ if event.subagent.is_some() => true,
            EventKind::TurnEnded { outcome: Outcome::Finished, .. } => {
                if is_journal {
                    (self.held, self.resting_since) = (Some(event.clone()), None);
                }
                false
            }
            EventKind::TurnStarted { .. } if is_journal => self.held.take().is_none(),
            EventKind::TurnStarted { .. } => self.held.is_none(),
            EventKind::TurnEnded { .. } | EventKind::ToolStarted { .. } if is_journal => {
                self.held = None;
                true
            }
            _ => true,
        }
    }

    pub fn due(&self) -> Option<Millis> {
        self.resting_since.filter(|_| self.held.is_some()).map(|since| since + LULL)
    }
}

impl Resident {
    pub(super) fn end_prolonged_turn(&mut self, now: Millis) {
        let Some(prolonging) = self.prolonging.as_mut().filter(|it| it.held.is_some()) else { return };
        let is_resting = self.detector.reading().is_none_or(|reading| reading.status == Status::Idle);
        prolonging.resting_since = is_resting.then(|| prolonging.resting_since.unwrap_or(now));
        if prolonging.due().is_some_and(|due| due <= now) {
            let end = prolonging.held.take().map(|end| Event { at: Some(now), ..end });
            self.take_in_journal(end.into_iter().collect());
        }
    }
}
