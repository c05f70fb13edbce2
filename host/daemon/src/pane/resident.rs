//! The agent that runs in a pane.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::Followed;
use hive_catalog::Entry;
use hive_core::authority::{Evidence, Verdict};
use hive_core::identity::Identified;
use hive_core::process::Process;
use hive_core::rules::Input;
use hive_core::{Millis, Status};
use hive_holder::wire::Report;
use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, SessionRef};
use hive_term::Snapshot;

use super::bridge::Bridge;
use super::novelty::Novelty;
use super::observe::{Observed, Observing};
use super::options::OptionHistory;
use super::prolonging::Prolonging;
use super::record::Announced;
use super::sent::Sent;
use super::{Memory, Pane};
use crate::base::now;
use hive_detector::Detector;

/// Where rules cannot see the input box, a still screen stands for it: soon if the agent has asked for
/// pastes, as line editors do, and otherwise only after the time that a splash screen may take.
const STILL_WITH_EDITOR: Duration = Duration::from_millis(700);
const STILL: Duration = Duration::from_secs(4);
const LONGEST_START: Duration = Duration::from_secs(30);
/// How long an agent may show its input box before it starts on a prompt among its arguments.
const FIRST_TURN: Duration = Duration::from_secs(8);

pub struct Resident {
    pub entry: Entry,
    pub(super) identity: Identified,
    pub pid: Option<u32>,
    /// When its process started.
    pub started: Millis,
    /// When its process began the first turn that used a tool, in whichever session.
    pub(super) tools_since: Option<Millis>,
    pub(super) options: OptionHistory,
    /// The foreground process group that it is tied to, if it was started by hand.
    pub(super) group: Option<u32>,
    pub(super) detector: Detector,
    /// It has yet to show that it is up.
    pub starting: bool,
    /// It has no process, and keeps the status that it had.
    pub(super) is_asleep: bool,
    /// Until when a prompt among its arguments may still start, though its input box shows.
    first_turn_due: Option<Millis>,
    pub observed: Observed,
    pub(super) observing: Option<Observing>,
    pub(super) prolonging: Option<Prolonging>,
    pub(super) novelty: Novelty,
    /// In an ACP tab, where neither its provider nor its screen rules apply.
    pub(super) bridge: Option<Bridge>,
    pub(super) announced: Option<Announced>,
    pub(super) sent: Option<Sent>,
    remembered: Option<Summary>,
}

/// The changes that are worth a write to the state file.
#[derive(PartialEq)]
struct Summary {
    status: (Status, bool, bool),
    turns: (u64, u64),
    pid: Option<u32>,
    starting: bool,
    session: Option<String>,
    announced: Option<Announced>,
    tools_since: Option<Millis>,
    options: OptionHistory,
}

impl Resident {
    pub(super) fn new(
        entry: Entry,
        identity: Identified,
        group: Option<u32>,
        memory: Option<Memory>,
    ) -> Resident {
        let starting = memory.as_ref().is_none_or(|memory| memory.starting);
        let announced = memory.as_ref().and_then(|memory| memory.announced.clone());
        let tools_since = memory.as_ref().and_then(|memory| memory.tools_since);
        let options = memory.as_ref().map(|memory| memory.options.clone()).unwrap_or_default();
        let (authority, session) =
            memory.map(|memory| (memory.authority, memory.session)).unwrap_or_default();
        Resident {
            detector: Detector::restore(entry.rules.clone(), authority, now()),
            observed: Observed::new(session.map(|session| session.id)),
            entry,
            identity,
            pid: None,
            started: now(),
            tools_since,
            options,
            group,
            starting,
            is_asleep: false,
            first_turn_due: None,
            observing: None,
            prolonging: None,
            novelty: Novelty::default(),
            bridge: None,
            announced,
            sent: None,
            remembered: None,
        }
    }

    pub(super) fn run_over_acp(&mut self, pane: &Rc<Pane>) {
        self.entry.rules = Default::default();
        self.detector.set_rules(self.entry.rules.clone(), now());
        self.bridge = Some(Bridge::connect(pane));
    }

    /// Follows the agent to its process, which changes when a launcher starts the real program.
    pub(super) fn move_to(
        &mut self,
        pane: &Rc<Pane>,
        identity: Identified,
        process: &Process,
        launch_session: Option<String>,
    ) {
        self.identity = identity;
        if self.pid.replace(process.pid) != Some(process.pid) {
            self.started = process.started;
            self.detector
                .evidence(Evidence::ProcessAppeared { pid: process.pid, started: process.started }, now());
            self.observe_anew(pane, launch_session);
        }
    }

    /// Forgets all that was observed but the session, and has its provider, if any, follow its process.
    pub(super) fn observe_anew(&mut self, pane: &Rc<Pane>, launch_session: Option<String>) {
        self.observing = None;
        self.observed = Observed::new(self.observed.exact_session().map(str::to_owned));
        let subject = self.pid.filter(|_| self.bridge.is_none()).map(|pid| self.subject(pid, launch_session));
        subject.into_iter().for_each(|subject| self.observe(pane, Followed::Process(subject)));
    }

    pub(super) fn observe(&mut self, pane: &Rc<Pane>, followed: Followed) {
        match Observing::start(pane, &self.entry, followed) {
            Some(Ok(observing)) => self.observing = Some(observing),
            Some(Err(error)) => self.observed.fault = Some(error.to_string()),
            None => {}
        }
    }

    pub(super) fn hear_report(&mut self, report: &Report) {
        if self.group.is_none_or(|group| report.foreground == Some(group)) {
            self.detector.report(&report.report, Millis(report.at_ms), now());
        }
    }

    pub(super) fn end(&mut self) {
        self.detector.evidence(Evidence::ProcessGone, now());
        if let Some(observing) = &self.observing {
            observing.observer.finish();
        }
    }

    pub fn verdict(&self) -> &Verdict {
        self.detector.verdict()
    }

    /// Whether anything that follows it could ever give it this status.
    pub fn can_show(&self, status: AgentStatus) -> bool {
        let rules = &self.entry.rules;
        let is_told = self.is_observed() || self.detector.state().is_told();
        match status {
            AgentStatus::Idle | AgentStatus::Done => is_told || rules.can_read(Status::Idle),
            // Any agent whose rest is believed may yet be reported on.
            AgentStatus::Working => self.can_show(AgentStatus::Idle) || rules.can_read(Status::Working),
            AgentStatus::Blocked => self.can_show(AgentStatus::Idle) || rules.can_read(Status::Blocked),
            AgentStatus::Unknown => rules.can_be_unknown() || self.entry.agent.verified.is_some(),
        }
    }

    pub fn has_spoken(&self) -> bool {
        self.verdict().turns_started > 0
            || self.observed.conversation.main.items().any(|item| !item.is_notice())
    }

    /// Whether a provider or a bridge follows it.
    pub fn is_observed(&self) -> bool {
        self.observing.is_some() || self.bridge.is_some()
    }

    pub(super) fn nudge(&self) {
        if let Some(observing) = &self.observing {
            observing.observer.nudge();
        }
    }

    pub fn session(&self) -> Option<SessionRef> {
        Some(SessionRef { agent: self.entry.id().to_owned(), id: self.observed.exact_session()?.to_owned() })
    }

    pub(super) fn note_readiness(
        &mut self,
        screen: &Snapshot,
        screen_at: Millis,
        has_prompt: bool,
        now: Millis,
    ) {
        if self.starting {
            let verdict = self.verdict();
            let shows_itself = match self.detector.input() {
                Input::Ready | Input::Draft(_) => true,
                Input::Unknown => !verdict.guess,
                Input::Absent => false,
            };
            let (is_busy, has_begun) =
                (verdict.menu || verdict.status == Status::Working, verdict.turns_started > 0);
            self.first_turn_due = (has_prompt && shows_itself && !has_begun)
                .then(|| self.first_turn_due.unwrap_or(now + FIRST_TURN));
            let is_up = is_busy || (shows_itself && self.first_turn_due.is_none_or(|due| due <= now));
            self.starting = !is_up && now < self.taken_as_up(screen, screen_at);
        }
    }

    fn taken_as_up(&self, screen: &Snapshot, screen_at: Millis) -> Millis {
        let latest = self.started + LONGEST_START;
        let tells_when = self.entry.rules.input.is_some() || self.bridge.is_some();
        if tells_when || screen.rows.iter().all(|row| row.text.is_empty()) {
            return latest;
        }
        latest.min(
            screen_at.max(self.started)
                + if screen.modes.bracketed_paste { STILL_WITH_EDITOR } else { STILL },
        )
    }

    pub(super) fn next_deadline(&self, screen: &Snapshot, screen_at: Millis) -> Option<Millis> {
        let up = self.starting.then(|| self.taken_as_up(screen, screen_at));
        let up = up.map(|up| self.first_turn_due.map_or(up, |due| due.min(up)));
        let prolonged = self.prolonging.as_ref().and_then(Prolonging::due);
        [self.detector.deadline(), up, self.session_expiry(), prolonged, self.novelty.due()]
            .into_iter()
            .flatten()
            .min()
    }

    pub(super) fn memory_if_changed(&mut self, pane: PaneId) -> Option<Memory> {
        let summary = Summary {
            status: (self.verdict().status, self.verdict().unknown, self.verdict().unseen),
            turns: (self.verdict().turns_started, self.verdict().turns_ended),
            pid: self.pid,
            starting: self.starting,
            session: self.observed.exact_session().map(str::to_owned),
            announced: self.announced.clone(),
            tools_since: self.tools_since,
            options: self.options.clone(),
        };
        if self.remembered.as_ref() == Some(&summary) {
            return None;
        }
        self.remembered = Some(summary);
        Some(self.memory(pane))
    }

    pub(super) fn memory(&self, pane: PaneId) -> Memory {
        Memory {
            pane,
            agent: self.entry.id().to_owned(),
            group: self.group,
            authority: self.detector.state().clone(),
            starting: self.starting,
            session: self.session(),
            announced: self.announced.clone(),
            tools_since: self.tools_since,
            options: self.options.clone(),
        }
    }
}
