//! One pane: its holder, the evidence of its agent, its status, its prompts and its approvals.
//!
//! It knows no other pane and no feature. Others read its state, and change it only through its operations.

mod activity;
mod adopt;
mod announce;
pub mod approvals;
mod asides;
mod bridge;
mod capture;
pub mod confinement;
mod context;
mod describe;
mod ending;
mod evidence;
mod holder_process;
pub mod hooks;
mod input;
mod inspect;
mod keeper;
pub mod link;
mod model_menu;
mod moved;
pub mod name;
mod notice;
mod novelty;
mod observe;
mod options;
mod prolonging;
pub mod prompts;
mod publish;
mod recognise;
mod record;
mod reported;
mod resident;
mod resumptions;
mod revival;
mod sent;
pub mod setup;
mod sleep;
mod state;
mod status;
mod steer;
#[cfg(test)]
mod tests;
mod timeline;
pub mod turns;
mod typing;
mod waits;

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::time::Duration;

use hive_core::authority::Evidence;
use hive_holder::wire::Request;
use hive_protocol::methods::{AgentStatus, LandingState, WorkTally};
use hive_protocol::{Code, Error, PaneId};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::spawn_local;
use tokio::time::{Instant, timeout, timeout_at};

pub use self::asides::Asides;
pub use self::confinement::Confined;
pub use self::context::{Briefing, Context, Host, Later, Machine};

pub use self::holder_process::HolderProcess;
pub use self::moved::Moved;
pub use self::notice::{News, Noticed};
pub use self::options::{ChangedOptions, OptionChange};
pub use self::prompts::{Halt, MAX_KEY_BYTES, Obstacle, Offer, Policy, Prompt, Ticket, check_prompt};
pub use self::record::{Lineage, Memory, PaneRecord, Stored};
pub use self::reported::{Hold, Reported};
pub use self::resident::Resident;
pub use self::revival::Revival;
pub use self::sleep::Waking;
pub use self::state::PaneState;
pub use self::status::CATCH_UP;
pub use self::waits::{TurnWatch, Wait};
use crate::base::now;

/// Longer than a holder takes even to close, when it gives its processes a moment to leave.
const HOLDER_PATIENCE: Duration = Duration::from_secs(10);

pub struct Pane {
    pub id: PaneId,
    pub waits: waits::Waits,
    context: Rc<Context>,
    host: Rc<dyn Host>,
    state: RefCell<PaneState>,
    changed: watch::Sender<()>,
    /// Tells the keeper that its next deadline has moved.
    rescheduled: Notify,
    /// Tells the keeper that another of its tasks has panicked.
    panicked: Notify,
    requests: mpsc::UnboundedSender<Request>,
}

impl Pane {
    pub fn open(context: &Rc<Context>, host: Rc<dyn Host>, stored: Stored) -> Rc<Pane> {
        let (requests, outbox) = mpsc::unbounded_channel();
        let pane = Rc::new(Pane {
            id: stored.record.id,
            context: context.clone(),
            host,
            panicked: Notify::new(),
            waits: waits::Waits::default(),
            changed: watch::Sender::new(()),
            rescheduled: Notify::new(),
            requests,
            state: RefCell::new(PaneState::new(&context.store, stored)),
        });
        spawn_local(keeper::keep(pane.clone(), outbox));
        pane.spawn(turns::follow(pane.clone()));
        pane.touch();
        pane
    }

    pub fn state(&self) -> Ref<'_, PaneState> {
        self.state.borrow()
    }

    /// For every change that is published, stored or waited on.
    fn update<T>(self: &Rc<Self>, change: impl FnOnce(&mut PaneState) -> T) -> T {
        let mut state = self.state.borrow_mut();
        let is_news = state.greeted;
        let result = change(&mut state);
        if state.greeted && !state.closed {
            self.review_reports(&mut state, now());
            state.settle(now());
            novelty::attend(self, &mut state);
            self.publish_status(&mut state);
            self.remember(&mut state);
            self.track_revival(&mut state, is_news);
            approvals::attend(self, &mut state);
            prompts::attend(self, &mut state);
            self.attend_sleep(&mut state);
            self.release_keys(&mut state);
            self.publish_activity(&mut state);
            self.notice(&mut state);
        }
        if !state.closed {
            self.publish_facts(&mut state);
        }
        self.announce_changes(&mut state);
        let deadline = state.next_deadline();
        if std::mem::replace(&mut state.deadline, deadline) != deadline {
            self.rescheduled.notify_one();
        }
        self.changed.send_replace(());
        result
    }

    /// Has all who wait on it look again.
    pub fn touch(self: &Rc<Self>) {
        self.update(|_| ());
    }

    /// Waits until `test` gives something, or None at the deadline. Fails when the pane is closed.
    pub async fn until<T>(
        &self,
        deadline: Option<Instant>,
        mut test: impl FnMut(&PaneState) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let mut changes = self.changed.subscribe();
        let wait = async {
            loop {
                if self.state().closed {
                    return Err(Code::NotFound
                        .error(format!("pane {} was closed", self.id))
                        .with("pane", json!(self.id)));
                }
                if let Some(found) =
                    Some(self.state()).filter(|state| state.greeted).and_then(|state| test(&state))
                {
                    return Ok(Some(found));
                }
                let _ = changes.changed().await;
            }
        };
        match deadline {
            Some(deadline) => timeout_at(deadline, wait).await.unwrap_or(Ok(None)),
            None => wait.await,
        }
    }

    /// Whether `test` came to hold within `patience`.
    pub async fn within(
        &self,
        patience: Duration,
        mut test: impl FnMut(&PaneState) -> bool,
    ) -> Result<bool, Error> {
        Ok(self.until(Some(Instant::now() + patience), |state| test(state).then_some(())).await?.is_some())
    }

    pub async fn until_greeted(&self) {
        let _ = self.until(None, |_| Some(())).await;
    }

    /// Ends every process in the pane and forgets it.
    pub async fn close(self: &Rc<Self>) {
        if !self.update(|state| std::mem::replace(&mut state.closed, true)) {
            self.update(|state| state.forget(&self.context));
            self.context.forget_turns(self.id);
            self.forget_asides();
            self.host.closed(self.id);
        }
        self.retire().await;
    }

    /// Ends every process in the pane. Its place and records stay, for a successor.
    pub async fn retire(self: &Rc<Self>) {
        let _ = self.requests.send(Request::Close);
        self.update(|state| (state.closed, state.resident) = (true, None));
        let mut changes = self.changed.subscribe();
        if timeout(HOLDER_PATIENCE, changes.wait_for(|()| !self.state().connected)).await.is_err() {
            // Its connection is still open, so the pid is still the holder's.
            let holder = self.state().hello.as_ref().map(|hello| hello.holder_pid);
            for process in holder.into_iter().flat_map(hive_broker::process::family) {
                let _ = Pid::from_raw(process.pid.cast_signed()).map(|pid| kill_process(pid, Signal::KILL));
            }
        }
    }

    pub fn rename(self: &Rc<Self>, name: Option<String>) -> Result<(), Error> {
        self.relabel(|record| record.name = name)
    }

    /// For a shell that an agent takes over, and for a pane that takes over another's work.
    pub fn put_under(self: &Rc<Self>, parent: Option<PaneId>, lineage: Lineage) -> Result<(), Error> {
        self.relabel(|record| (record.parent, record.lineage) = (parent, Some(lineage)))
    }

    /// Says why it is not restored yet.
    pub fn set_note(self: &Rc<Self>, note: String) {
        self.update(|state| state.record.note = Some(note));
    }

    /// Whether closing it would cut a turn short, or lose what somebody typed.
    pub fn is_needed(&self) -> bool {
        let state = self.state();
        let has_draft = matches!(state.obstacle(), Some(Obstacle::Draft(_) | Obstacle::Keys));
        self.is_at_work() || has_draft || !state.queue().is_empty()
    }

    pub fn show_changes(self: &Rc<Self>, changes: Option<WorkTally>) {
        self.update(|state| state.activity.changes = changes);
    }

    pub fn show_landing(self: &Rc<Self>, landing: Option<LandingState>) {
        self.update(|state| state.activity.landing = landing);
    }

    /// Nothing changes unless it is stored.
    fn relabel(self: &Rc<Self>, change: impl FnOnce(&mut PaneRecord)) -> Result<(), Error> {
        let mut record = self.state().record.clone();
        change(&mut record);
        self.context.store.put(&record)?;
        self.update(|state| state.record = record);
        Ok(())
    }

    /// Counts a person among those who look at it, or no longer.
    pub fn watch(self: &Rc<Self>, is_looking: bool) {
        self.update(|state| {
            state.watchers = if is_looking { state.watchers + 1 } else { state.watchers - 1 }
        });
    }

    pub fn mark_seen(self: &Rc<Self>) {
        self.update(|state| {
            state.resident.iter_mut().for_each(|it| it.detector.evidence(Evidence::Seen, now()));
            if let Some(hold) = state.reported.hold.as_mut().filter(|hold| hold.status == AgentStatus::Done) {
                hold.status = AgentStatus::Idle;
                self.context.store.note(&state.reported);
            }
        });
    }

    fn remember(&self, state: &mut PaneState) {
        match &mut state.resident {
            Some(resident) => {
                if let Some(memory) = resident.memory_if_changed(self.id) {
                    self.context.store.note(&memory);
                    state.memory = Some(memory);
                }
            }
            // The session of an agent that has ended is still worth knowing.
            None if state.exit.is_some() => {}
            None => state.memory.take().iter().for_each(|memory| self.context.store.forget(memory)),
        }
    }
}
