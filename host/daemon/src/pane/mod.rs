//! One pane: its holder's latest word, and the agent that lives in it.

mod activity;
mod adopt;
mod announce;
mod bridge;
mod capture;
mod describe;
mod evidence;
mod inspect;
mod keeper;
pub mod link;
pub mod name;
mod notice;
mod observe;
mod publish;
mod recognise;
mod record;
mod reported;
mod resident;
mod revival;
mod timeline;
mod typing;
mod waits;

use std::cell::{Ref, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

pub use announce::OutputTurns;
use hive_core::Millis;
use hive_core::authority::Evidence;
use hive_holder::wire::{Hello, InputOutcome, Report, Request};
use hive_protocol::methods::{AgentStatus, Exit, RootProcess, SessionRef};
use hive_protocol::{Code, Error, PaneId};
use hive_term::Snapshot;
pub use notice::Noticed;
pub use record::{Memory, PaneRecord, Stored};
pub use reported::{Hold, Reported};
pub use resident::Resident;
pub use revival::Revival;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::task::spawn_local;
use tokio::time::{Instant, timeout, timeout_at};
use typing::Typing;

use crate::approvals::Approvals;
use crate::daemon::Daemon;
use crate::prompts::Prompts;
use crate::store::Record;
use crate::{now, prompts};

/// Longer than a holder takes even to close, when it gives its processes a moment to leave.
const HOLDER_PATIENCE: Duration = Duration::from_secs(10);
/// Longer than any evidence is pending.
const LONGEST_DOUBT: Duration = Duration::from_secs(3);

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

pub struct PaneState {
    pub record: PaneRecord,
    pub hello: Option<Hello>,
    pub root: Option<RootProcess>,
    /// The folder of its foreground process, when that was last looked at.
    pub cwd: String,
    /// The holder has told all that it had to tell on connecting, or is gone.
    pub greeted: bool,
    pub screen: Snapshot,
    pub screen_revision: u64,
    pub screen_at: Millis,
    pub exit: Option<Exit>,
    pub closed: bool,
    pub resident: Option<Resident>,
    pub reported: Reported,
    pub prompts: Prompts,
    pub approvals: Approvals,
    pub typing: Typing,
    /// How many people look at it.
    pub watchers: usize,
    connected: bool,
    foreground: Option<u32>,
    /// The latest of each id, since an agent may report before it is recognised.
    reports: Vec<Report>,
    scan: recognise::Schedule,
    acknowledgements: VecDeque<oneshot::Sender<InputOutcome>>,
    questions: capture::Questions,
    /// The last stored memory. Until the holder has greeted, that of the last daemon.
    memory: Option<Memory>,
    revival: Option<Revival>,
    /// When keys or a slash command last went in.
    pub last_request: Millis,
    published: publish::Published,
    activity: activity::Activity,
    noticed: Noticed,
    announced: announce::Announced,
    deadline: Option<Millis>,
}

impl Pane {
    pub fn open(daemon: &Rc<Daemon>, Stored { record, memory, revival, prompts }: Stored) -> Rc<Pane> {
        let (requests, outbox) = mpsc::unbounded_channel();
        let pane = Rc::new(Pane {
            id: record.id,
            daemon: daemon.clone(),
            waits: waits::Waits::default(),
            changed: watch::Sender::new(()),
            rescheduled: Notify::new(),
            requests,
            state: RefCell::new(PaneState {
                screen_at: record.created,
                cwd: record.cwd.clone(),
                root: None,
                activity: activity::Activity::default(),
                noticed: Noticed::load(&daemon.store, record.id),
                reported: Reported::load(&daemon.store, &record),
                approvals: Approvals::load(&daemon.store, record.id),
                record,
                hello: None,
                greeted: false,
                screen: Snapshot::default(),
                screen_revision: 0,
                exit: None,
                closed: false,
                resident: None,
                prompts: Prompts::new(prompts),
                typing: Typing::default(),
                watchers: 0,
                connected: true,
                foreground: None,
                reports: Vec::new(),
                scan: recognise::Schedule::default(),
                acknowledgements: VecDeque::new(),
                questions: capture::Questions::default(),
                memory,
                revival,
                last_request: Millis::default(),
                published: publish::Published::default(),
                announced: announce::Announced::default(),
                deadline: None,
            }),
        });
        spawn_local(keeper::keep(pane.clone(), outbox));
        spawn_local(crate::conversation::announce_changes(pane.clone()));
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
            crate::approvals::attend(self, &mut state);
            prompts::attend(self, &mut state);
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

    /// Comes before a person's keys are written: holds them while a prompt is being typed, and notes them.
    pub async fn admit_keys(self: &Rc<Self>, bytes: &[u8]) {
        let _ = self.within(HOLDER_PATIENCE, |state| !state.prompts.is_typing).await;
        self.update(|state| {
            state.last_request = now();
            state.typing.note(bytes, now());
        });
    }

    /// Writes what a client types.
    pub async fn type_in(self: &Rc<Self>, bytes: Vec<u8>) -> Result<(), Error> {
        self.admit_keys(&bytes).await;
        self.write(None, bytes).await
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

impl PaneState {
    /// The agent, while its process runs.
    pub fn running(&self) -> Option<&Resident> {
        self.resident.as_ref().filter(|_| self.exit.is_none())
    }

    pub fn agent_id(&self) -> Option<&str> {
        let bound = || Some(self.reported.session.as_ref()?.agent.as_str());
        self.hold().map(|hold| hold.agent.as_str()).or(self.detected_agent()).or_else(bound)
    }

    /// The agent that it runs, was launched as or ended with, whatever clients say.
    pub fn detected_agent(&self) -> Option<&str> {
        // A new daemon has no process to recognise in a pane that has ended.
        let last = self.exit.and(self.memory.as_ref()).map(|memory| memory.agent.as_str());
        self.resident.as_ref().map(|resident| resident.entry.id()).or(self.record.agent.as_deref()).or(last)
    }

    pub fn session(&self) -> Option<SessionRef> {
        let held = self
            .hold()
            .and_then(|hold| Some(SessionRef { agent: hold.agent.clone(), id: hold.session.clone()? }));
        let observed = || {
            self.resident.as_ref().map_or_else(|| self.memory.as_ref()?.session.clone(), Resident::session)
        };
        held.or_else(observed).or_else(|| self.reported.session.clone())
    }

    pub fn stored(&self) -> Stored {
        let (memory, revival) = (self.memory.clone(), self.revival.clone());
        Stored { record: self.record.clone(), memory, revival, prompts: self.prompts.all().to_vec() }
    }

    pub fn status(&self) -> Option<AgentStatus> {
        self.hold().map(|hold| hold.status).or_else(|| self.running().map(Resident::status))
    }

    /// Its agent is up, and no prompt has yet to start.
    pub fn is_at_rest(&self) -> bool {
        let is_up = self.hold().is_some() || self.running().is_some_and(|resident| !resident.starting);
        is_up && self.prompts.pending().next().is_none()
    }

    fn settle(&mut self, now: Millis) {
        let Some(resident) = &mut self.resident else { return };
        // Its deadline would be as far off as the clock was set back.
        if resident.detector.deadline().is_some_and(|due| due.since(now) > LONGEST_DOUBT) {
            resident.detector.tick(now);
        }
        resident.note_readiness(&self.screen, self.screen_at, now);
        resident.expire_session(now);
        if self.watchers > 0 && resident.verdict().unseen {
            resident.detector.evidence(Evidence::Seen, now);
        }
        self.typing.forget_before(resident.verdict().since);
    }

    fn next_deadline(&self) -> Option<Millis> {
        let resident =
            self.running().and_then(|resident| resident.next_deadline(&self.screen, self.screen_at));
        [resident, self.scan.due(), self.hold().map(|hold| hold.expires)]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| self.exit.is_none())
    }

    fn forget(&mut self, daemon: &Daemon) {
        tracing::info!("closed pane {}", self.record.key());
        self.resident = None;
        self.prompts.forget(&daemon.store);
        self.approvals.forget(daemon);
        self.memory.take().iter().for_each(|memory| daemon.store.forget(memory));
        self.revival.take().iter().for_each(|revival| daemon.store.forget(revival));
        daemon.store.forget(&self.reported);
        daemon.store.forget(&self.noticed);
        daemon.store.forget(&crate::conversation::Draft::empty(self.record.id));
        daemon.store.forget(&self.record);
    }
}
