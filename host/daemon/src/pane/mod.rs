//! One pane: its holder's latest word, and the agent that lives in it.

mod activity;
mod adopt;
mod announce;
pub mod approvals;
mod bridge;
mod capture;
pub mod confinement;
mod describe;
pub mod detector;
mod evidence;
pub mod hooks;
mod inspect;
mod keeper;
pub mod link;
pub mod name;
mod notice;
mod observe;
pub mod prompts;
mod publish;
mod recognise;
mod record;
pub mod replay;
mod reported;
mod resident;
mod revival;
mod state;
mod timeline;
mod typing;
mod waits;

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::time::Duration;

use hive_core::authority::Evidence;
use hive_holder::wire::{InputOutcome, Request};
use hive_protocol::methods::AgentStatus;
use hive_protocol::{Code, Error, PaneId};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::task::spawn_local;
use tokio::time::{Instant, timeout, timeout_at};

pub use self::announce::OutputTurns;
pub use self::notice::Noticed;
use self::prompts;
pub use self::record::{Memory, PaneRecord, Stored};
pub use self::reported::{Hold, Reported};
pub use self::resident::Resident;
pub use self::revival::Revival;
pub use self::state::PaneState;
use crate::now;
use crate::server::daemon::Daemon;

/// Longer than a holder takes even to close, when it gives its processes a moment to leave.
const HOLDER_PATIENCE: Duration = Duration::from_secs(10);
const KEYS_PATIENCE: Duration = Duration::from_secs(5);

pub struct Pane {
    pub id: PaneId,
    pub daemon: Rc<Daemon>,
    pub waits: waits::Waits,
    state: RefCell<PaneState>,
    changed: watch::Sender<()>,
    /// Tells the keeper that its next deadline has moved.
    rescheduled: Notify,
    requests: mpsc::UnboundedSender<Request>,
}

impl Pane {
    pub fn open(daemon: &Rc<Daemon>, stored: Stored) -> Rc<Pane> {
        let (requests, outbox) = mpsc::unbounded_channel();
        let pane = Rc::new(Pane {
            id: stored.record.id,
            daemon: daemon.clone(),
            waits: waits::Waits::default(),
            changed: watch::Sender::new(()),
            rescheduled: Notify::new(),
            requests,
            state: RefCell::new(PaneState::new(&daemon.store, stored)),
        });
        spawn_local(keeper::keep(pane.clone(), outbox));
        spawn_local(crate::features::conversation::announce_changes(pane.clone()));
        pane
    }

    pub fn state(&self) -> Ref<'_, PaneState> {
        self.state.borrow()
    }

    /// The only way to change a pane, so that every change is published, stored and waited on.
    pub fn update<T>(self: &Rc<Self>, change: impl FnOnce(&mut PaneState) -> T) -> T {
        let mut state = self.state.borrow_mut();
        let is_news = state.greeted;
        let result = change(&mut state);
        if state.greeted && !state.closed {
            self.review_reports(&mut state, now());
            state.settle(now());
            self.publish_status(&mut state);
            self.remember(&mut state);
            self.track_revival(&mut state, is_news);
            crate::pane::approvals::attend(self, &mut state);
            prompts::attend(self, &mut state);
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

    /// Writes to the terminal. Input that repeats a token is not written again.
    pub async fn write(&self, token: Option<String>, bytes: Vec<u8>) -> Result<(), Error> {
        // A script can answer a dialog sooner than the agent listens.
        let is_too_soon = |it: &Resident| it.verdict().dialog.is_some() && it.verdict().settling;
        if self.state().running().is_some_and(is_too_soon) {
            self.until(None, |state| (!state.running().is_some_and(is_too_soon)).then_some(())).await?;
        }
        self.state().check_is_passed_on_whole(&bytes)?;
        // Input for a holder that is stuck would pile up without limit.
        if self.state().acknowledgements.front().is_some_and(oneshot::Sender::is_closed) {
            return Err(
                Code::SendFailed.error("nothing was sent: the pane's holder has yet to take earlier input")
            );
        }
        let (acknowledge, acknowledgement) = oneshot::channel();
        if self.state().connected && self.requests.send(Request::Input { token, bytes }).is_ok() {
            self.state.borrow_mut().acknowledgements.push_back(acknowledge);
        } else {
            drop(acknowledge);
        }
        match timeout(HOLDER_PATIENCE, acknowledgement).await {
            Ok(Ok(InputOutcome::Accepted | InputOutcome::Repeated)) => Ok(()),
            Ok(Ok(InputOutcome::QueueFull)) => {
                Err(Code::SendFailed.error("the program is not reading its input"))
            }
            Ok(Ok(InputOutcome::Exited) | Err(_)) => Err(self.state().not_running()),
            Err(_) => Err(Code::SendFailed.error("the pane's holder does not answer")),
        }
    }

    /// Comes before a person's keys are written, and holds them while a prompt is being typed. False if that takes
    /// so long that the pane keeps them, to write them itself afterwards.
    pub async fn admit_keys(self: &Rc<Self>, bytes: &[u8]) -> bool {
        if self.within(KEYS_PATIENCE, |state| !state.prompts.is_typing).await == Ok(false)
            && self.state().prompts.is_typing
        {
            self.update(|state| state.typing.held.extend(bytes));
            return false;
        }
        self.note_keys(bytes);
        true
    }

    pub fn note_keys(self: &Rc<Self>, bytes: &[u8]) {
        self.update(|state| state.note_keys(bytes));
    }

    fn release_keys(self: &Rc<Self>, state: &mut PaneState) {
        if !state.prompts.is_typing && !state.typing.held.is_empty() {
            let (pane, bytes) = (self.clone(), std::mem::take(&mut state.typing.held));
            state.note_keys(&bytes);
            spawn_local(async move { pane.write(None, bytes).await });
        }
    }

    /// Writes what a client types.
    pub async fn type_in(self: &Rc<Self>, bytes: Vec<u8>) -> Result<(), Error> {
        if self.admit_keys(&bytes).await { self.write(None, bytes).await } else { Ok(()) }
    }

    /// Ends every process in the pane and forgets it.
    pub async fn close(self: &Rc<Self>) {
        if !self.update(|state| std::mem::replace(&mut state.closed, true)) {
            self.update(|state| state.forget(&self.daemon));
            self.daemon.unlist(self.id);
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

    pub fn mark_seen(self: &Rc<Self>) {
        self.update(|state| {
            state.resident.iter_mut().for_each(|it| it.detector.evidence(Evidence::Seen, now()));
            if let Some(hold) = state.reported.hold.as_mut().filter(|hold| hold.status == AgentStatus::Done) {
                hold.status = AgentStatus::Idle;
                self.daemon.store.note(&state.reported);
            }
        });
    }

    pub fn is_focused(&self) -> bool {
        self.daemon.layout.borrow().focused() == Some(self.id)
    }

    fn remember(&self, state: &mut PaneState) {
        match &mut state.resident {
            Some(resident) => {
                if let Some(memory) = resident.memory_if_changed(self.id) {
                    self.daemon.store.note(&memory);
                    state.memory = Some(memory);
                }
            }
            // The session of an agent that has ended is still worth knowing.
            None if state.exit.is_some() => {}
            None => state.memory.take().iter().for_each(|memory| self.daemon.store.forget(memory)),
        }
    }
}
