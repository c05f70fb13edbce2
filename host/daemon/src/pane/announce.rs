//! The `terminal.*` events.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::event::{NoDetail, TerminalEvent, TerminalLabel};
use hive_protocol::methods::TerminalIdentity;
use hive_protocol::{Error, Event};

use tokio::time::{Instant, sleep_until};

use super::{Pane, PaneState};

/// A key's echo and the program's answer to it come as two screens, and clients expect one event for both.
const BEFORE_FIRST_OUTPUT: Duration = Duration::from_millis(50);
/// Limit on terminals over UHP: the least time between two `terminal.output_ready` of one pane. The last
/// change is always announced.
const BETWEEN_OUTPUTS_OF_ONE_PANE: Duration = Duration::from_millis(100);
/// Limit on terminals over UHP: the least time between two `terminal.output_ready` of any panes. Waits and
/// streams are not delayed.
///
/// However many panes print, the replay window then spans seconds, and a subscriber's queue does too.
const BETWEEN_OUTPUTS: Duration = Duration::from_millis(20);

/// Gives all panes their turns to publish `terminal.output_ready`.
#[derive(Default)]
pub struct OutputTurns(Cell<Option<Instant>>);

/// What subscribers last heard.
#[derive(Default)]
pub struct Announced {
    stage: Stage,
    revision: u64,
    next_output: Option<Instant>,
    awaits_turn: bool,
    was_closed_running: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    Starting,
    Running,
    Exited,
    Closed,
}

impl OutputTurns {
    fn take(&self) -> Instant {
        let turn = self.0.get().map_or_else(Instant::now, |next| next.max(Instant::now()));
        self.0.set(Some(turn + BETWEEN_OUTPUTS));
        turn
    }
}

impl Pane {
    pub fn terminal_identity(&self) -> TerminalIdentity {
        self.terminal_event(&self.state(), ()).identity
    }

    fn terminal_event<T>(&self, state: &PaneState, detail: T) -> TerminalEvent<T> {
        let (workspace, tab) = self.host.position(self.id).unzip();
        let (server_generation, terminal_id) =
            (self.context.generation.clone(), state.record.terminal_id.clone());
        let identity = TerminalIdentity { server_generation, terminal_id, pane_id: self.id };
        TerminalEvent { identity, content_revision: state.screen_revision, workspace, tab, detail }
    }

    pub fn announce(&self, state: &PaneState, event: fn(TerminalEvent) -> Event) {
        self.context.events.publish(event(self.terminal_event(state, NoDetail {})));
    }

    pub fn set_title(self: &Rc<Self>, title: Option<String>) -> Result<(), Error> {
        self.relabel(|record| record.title.clone_from(&title))?;
        let event = self.terminal_event(&self.state(), TerminalLabel { label: title });
        self.context.events.publish(Event::TerminalMetadataChanged(event));
        Ok(())
    }

    /// The event that told of its end.
    pub fn terminal_ending(&self) -> Option<Event> {
        let state = self.state();
        let event = self.terminal_event(&state, NoDetail {});
        match state.exit.filter(|_| !state.announced.was_closed_running) {
            Some(_) => Some(Event::TerminalExited(event)),
            None => state.closed.then_some(Event::TerminalClosed(event)),
        }
    }

    pub(super) fn announce_changes(self: &Rc<Self>, state: &mut PaneState) {
        if state.announced.stage == Stage::Starting && state.greeted && state.root.is_some() {
            (state.announced.stage, state.announced.revision) = (Stage::Running, state.screen_revision);
            self.announce(state, Event::TerminalCreated);
            // What it printed before anyone could know of it is news too.
            if state.screen.rows.iter().any(|row| !row.text.is_empty()) {
                state.announced.revision = 0;
            }
        }
        if state.announced.stage == Stage::Running && state.exit.is_some() {
            self.announce_output(state);
            state.announced.stage = Stage::Exited;
            self.announce(state, Event::TerminalExited);
        }
        if state.closed && matches!(state.announced.stage, Stage::Running | Stage::Exited) {
            state.announced.was_closed_running = state.exit.is_none();
            state.announced.stage = Stage::Closed;
            self.announce(state, Event::TerminalClosed);
        }
        if state.has_unannounced_output() && !std::mem::replace(&mut state.announced.awaits_turn, true) {
            let settled = Instant::now() + BEFORE_FIRST_OUTPUT;
            let earliest = state.announced.next_output.map_or(settled, |next| next.max(settled));
            self.spawn(self.clone().announce_output_in_turn(earliest));
        }
    }

    async fn announce_output_in_turn(self: Rc<Self>, earliest: Instant) {
        sleep_until(earliest).await;
        let turn = self.context.output_turns.take();
        // Even a sleep that is over would wake the daemon once more.
        if turn > Instant::now() {
            sleep_until(turn).await;
        }
        // Not an update: nobody waits on this, and it must cost little.
        let mut state = self.state.borrow_mut();
        state.announced.awaits_turn = false;
        self.announce_output(&mut state);
    }

    fn announce_output(&self, state: &mut PaneState) {
        if state.has_unannounced_output() {
            state.announced.revision = state.screen_revision;
            state.announced.next_output = Some(Instant::now() + BETWEEN_OUTPUTS_OF_ONE_PANE);
            self.announce(state, Event::TerminalOutputReady);
        }
    }
}

impl PaneState {
    fn has_unannounced_output(&self) -> bool {
        self.announced.stage == Stage::Running && self.announced.revision != self.screen_revision
    }
}
