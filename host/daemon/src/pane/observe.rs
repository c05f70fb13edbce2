//! What a pane learns from its agent's provider.

use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::{Errand, Followed, Observation, Subject};
use hive_catalog::{Capability, Entry};
use hive_core::Millis;
use hive_core::authority::{Channel, Evidence};
use hive_core::conversation::Conversation;
use hive_core::event::{Bond, Event, EventKind, Failure};
use hive_core::gauges::Gauges;
use tokio::sync::mpsc;

use super::context::Provider;
use super::record::Announced;
use super::{Pane, Resident};
use crate::base::{Chore, now};

/// A long journal is read no faster than it is taken in.
const QUEUED_OBSERVATIONS: usize = 4;
/// Limit on conversations: bytes that are kept for a live pane. The oldest messages go, and `hive history
/// show` still has them.
const KEPT_CONVERSATION_BYTES: usize = 2 << 20;
/// Only the end of a journal bears on the status now.
const KEPT_BACKLOG: usize = 256;
/// Timing of restoring: how long an agent may run on unbound. Then it is in another session, and its old one
/// is not restored.
const TIME_TO_LEAVE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Observed {
    pub bond: Option<Bond>,
    pub conversation: Conversation,
    /// The end of a long journal, to show while all of it is read.
    pub tail: Option<Conversation>,
    pub fault: Option<String>,
    pub gauges: Gauges,
    /// What a hook or a state file last said of a failure, for a journal that is silent on it.
    pub(super) told_failure: (Option<Failure>, Option<String>),
    /// It outlasts the bond, since agents unbind as they leave.
    exact_session: Option<String>,
    unbound_since: Option<Millis>,
    /// Evidence from a journal's past. It is weighed at once at the end, so the past is never published.
    backlog: Option<VecDeque<Evidence>>,
}

/// Stops when dropped.
pub struct Observing {
    pub observer: Box<dyn Provider>,
    _listener: Chore,
}

impl Observed {
    pub fn new(exact_session: Option<String>) -> Observed {
        Observed { exact_session, ..Observed::default() }
    }

    pub fn exact_session(&self) -> Option<&str> {
        self.exact_session.as_deref()
    }

    fn set_bond(&mut self, bond: Bond, now: Millis) {
        if matches!((&bond, &self.exact_session), (Bond::Exact(tie), Some(last)) if tie.session != *last) {
            self.gauges.context = None;
        }
        match &bond {
            Bond::Exact(tie) => (self.exact_session, self.unbound_since) = (Some(tie.session.clone()), None),
            Bond::Guess(_) => (self.exact_session, self.unbound_since) = (None, None),
            Bond::NotBound { .. } => self.unbound_since = self.unbound_since.or(Some(now)),
            // That a provider cannot look says nothing about the session.
            Bond::Unavailable { .. } => {}
        }
        self.bond = Some(bond);
    }

    /// Whether `conversation` is still on its way through a journal's past.
    pub fn is_behind(&self) -> bool {
        self.backlog.is_some() && self.fault.is_none()
    }

    /// The provider has answered, and its journal has been read to the end.
    pub fn is_current(&self) -> bool {
        (self.bond.is_some() && self.backlog.is_none()) || self.fault.is_some()
    }
}

impl Observing {
    pub fn start(pane: &Rc<Pane>, entry: &Entry, followed: Followed) -> Option<io::Result<Observing>> {
        let (tell, mut observations) = mpsc::channel(QUEUED_OBSERVATIONS);
        let (observer, pane) = (pane.context.outside.observe(pane, entry, followed, tell)?, pane.clone());
        let listener = Chore(pane.clone().spawn(async move {
            while let Some(observation) = observations.recv().await {
                pane.update(|state| {
                    state.resident.as_mut().map(|resident| {
                        resident.take_in(observation);
                        resident.note_use_of_tools();
                    })
                });
                // This lets other panes have their turn, and an abort take effect.
                tokio::task::yield_now().await;
            }
        }));
        Some(observer.map(|observer| Observing { observer, _listener: listener }))
    }
}

impl Resident {
    pub(super) fn subject(&self, pid: u32, launch_session: Option<String>) -> Subject {
        let announced = self.announced.clone().filter(|announced| announced.pid == pid);
        let announced_session = announced.map(|announced| announced.session);
        let bound_session = self.observed.exact_session.clone();
        let last_prompt = self.sent.as_ref().map(|sent| sent.prompt.clone());
        Subject { pid, launch_session, announced_session, bound_session, last_prompt }
    }

    /// When its session stops counting, unless it is bound again or gone by then. One that is starting may
    /// have yet to open the session that it resumes.
    pub(super) fn session_expiry(&self) -> Option<Millis> {
        let is_at_stake = self.observed.exact_session.is_some() && !self.starting;
        self.observed.unbound_since.filter(|_| is_at_stake).map(|since| since + TIME_TO_LEAVE)
    }

    pub(super) fn expire_session(&mut self, now: Millis) {
        if self.session_expiry().is_some_and(|expiry| expiry <= now) {
            self.observed.unbound_since = None;
            if self.pid.and_then(hive_broker::process::facts).is_some() {
                self.observed.exact_session = None;
            }
        }
    }

    pub(super) fn hear_hook(&self, hook: Errand) {
        if let Some(observing) = &self.observing {
            observing.observer.hear(hook);
        }
    }

    /// How its session is known, or why it is not.
    pub fn binding(&self) -> String {
        match &self.observed.bond {
            Some(Bond::Exact(tie)) => format!("known from {}", tie.evidence),
            Some(Bond::Guess(tie)) => format!("not bound; {} is a guess, from {}", tie.session, tie.evidence),
            Some(Bond::NotBound { reason } | Bond::Unavailable { reason, .. }) => {
                format!("not bound: {reason}")
            }
            None if self.bridge.is_some() => "not bound yet: its ACP session is opening".to_owned(),
            None if self.entry.component.is_none() => {
                format!("not bound: {} has no provider", self.entry.id())
            }
            None if self.observed.fault.is_some() => "not bound: its provider failed".to_owned(),
            None => "not bound yet: its provider is starting".to_owned(),
        }
    }

    pub(super) fn take_in(&mut self, mut observation: Observation) {
        match (&mut self.prolonging, &mut observation) {
            (Some(turn), Observation::Hook(events)) => events.retain(|it| turn.admits(Channel::Hook, it)),
            (Some(turn), Observation::Journal(events)) if self.observed.backlog.is_none() => {
                events.retain(|it| turn.admits(Channel::Journal, it));
            }
            _ => {}
        }
        let observed = &mut self.observed;
        match observation {
            Observation::Bond(bond) => observed.set_bond(bond, now()),
            Observation::State(events) => self.take_in_word(Channel::StateFile, events),
            Observation::Announced(session) => {
                self.announced = self.pid.map(|pid| Announced { pid, session })
            }
            Observation::Hook(events) => {
                self.converse_by_hooks(&events);
                self.take_in_word(Channel::Hook, events);
            }
            Observation::Opened => {
                (observed.conversation, observed.backlog) = (Conversation::default(), Some(VecDeque::new()));
                observed.tail = None;
            }
            Observation::Tail(tail) => observed.tail = Some(*tail),
            Observation::Journal(events) => self.take_in_journal(events),
            Observation::CaughtUp => {
                observed.tail = None;
                observed
                    .backlog
                    .take()
                    .into_iter()
                    .flatten()
                    .for_each(|evidence| self.detector.evidence(evidence, now()));
            }
            Observation::Fault(fault) => observed.fault = fault,
            Observation::SwitchedOff(reason) => {
                tracing::warn!(
                    "the provider of {}: {}",
                    self.entry.id(),
                    hive_agents::log::unquoted(&reason)
                );
                observed.fault = Some(reason);
                self.observing = None;
            }
            Observation::Log(_) => {}
        }
    }

    /// An agent that has no journal tells what is said only through its hooks.
    fn converse_by_hooks(&mut self, events: &[Event]) {
        let provider = self.entry.agent.provider.as_ref();
        if provider.is_some_and(|it| !it.capabilities.contains(&Capability::Journal)) {
            let conversation = &mut self.observed.conversation;
            events.iter().for_each(|event| conversation.apply(event.clone(), now()));
            conversation.keep_recent(KEPT_CONVERSATION_BYTES);
        }
    }

    fn take_in_word(&mut self, channel: Channel, events: Vec<Event>) {
        for event in events {
            self.detector.event(channel, &event, now());
            self.observed.gauges.apply(&event, now());
            match event.kind {
                _ if event.subagent.is_some() => {}
                EventKind::TurnStarted { .. } => self.observed.told_failure = (None, None),
                EventKind::TurnEnded { detail, .. } => self.observed.told_failure = (None, detail),
                EventKind::Release(release) => self.note_release(&release),
                EventKind::Failure(failure) => self.observed.told_failure.0 = Some(failure),
                _ => {}
            }
        }
    }

    pub(super) fn take_in_journal(&mut self, events: Vec<Event>) {
        let (observed, now) = (&mut self.observed, now());
        // A guessed journal may be another pane's, so it has no say in this one's status or replies.
        if matches!(observed.bond, Some(Bond::Guess(_))) {
            return;
        }
        for mut event in events {
            let is_ahead = event.at.is_some_and(|at| at.is_ahead_of(now));
            if is_ahead && observed.backlog.is_none() {
                event.at = Some(now);
            }
            match (Evidence::from_event(Channel::Journal, &event), &mut observed.backlog) {
                // It is what the agent knew already, or else another process's.
                _ if self.is_asleep => {}
                // It dates from before the clock was set back, and would count as the latest news.
                (Some(_), Some(_)) if is_ahead => {}
                (Some(evidence), Some(backlog)) => {
                    backlog.drain(..(backlog.len() + 1).saturating_sub(KEPT_BACKLOG));
                    backlog.push_back(evidence);
                }
                (Some(evidence), None) => self.detector.evidence(evidence, now),
                (None, _) => {}
            }
            observed.gauges.apply(&event, now);
            observed.conversation.apply(event, now);
        }
        observed.conversation.keep_recent(KEPT_CONVERSATION_BYTES);
    }
}

#[cfg(test)]
mod tests {
    use hive_core::event::Tie;

    use super::*;

    #[test]
    fn a_guess_ends_the_exact_session_at_once_and_unbinding_does_not() {
        let tie = |session: &str| Tie { session: session.into(), evidence: "a file".into() };
        let mut observed = Observed::default();
        observed.set_bond(Bond::Exact(tie("old")), Millis(1));
        observed.set_bond(Bond::NotBound { reason: "no file".into() }, Millis(2));
        assert_eq!(observed.exact_session(), Some("old"));
        observed.set_bond(Bond::Guess(tie("new")), Millis(3));
        assert_eq!(observed.exact_session(), None);
    }
}
