//! The rounds of an observer's thread: bind, find the sources, read them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hive_broker::watch::Watch;
use hive_broker::{Files, Place};
use hive_runtime::event::{Bond, Event, EventKind, Tie};
use hive_runtime::{Fault, Hook, Moment, Sandbox, Subject};

use super::hooks::{Errand, Hooked, Listener};
use super::signals::{Due, Signals};
use crate::log::unquoted;
use crate::observation::Observation;
use crate::reader::{ReadError, SessionReader, Step};

/// Opening a file notifies nobody, so an unbound agent is asked again a few times.
const BIND_RETRIES_MS: [u64; 5] = [50, 150, 400, 1000, 2500];
/// After these, a provider that keeps failing is switched off.
const FAULT_RETRIES_MS: [u64; 5] = [250, 1000, 4000, 15_000, 60_000];
const POLL_WITHOUT_WATCHES: Duration = Duration::from_secs(1);

pub struct Worker {
    sandbox: Sandbox,
    files: Files,
    subject: Subject,
    has_process: bool,
    signals: Arc<Signals>,
    tell: Box<dyn Fn(Observation)>,
    bond: Option<Bond>,
    state: Vec<Event>,
    listener: Listener,
    reader: Option<SessionReader>,
    is_catching_up: bool,
    is_guessed: bool,
    bond_watch: Watched,
    sources_watch: Watched,
    journal_watch: Watched,
}

/// A watch that asks for its part of the work again.
struct Watched {
    watch: Watch,
    patterns: Vec<(String, String)>,
    places: Vec<Place>,
    failure: Option<String>,
}

impl Watched {
    fn new(signals: &Arc<Signals>, ask: fn(&mut Due)) -> Watched {
        let signals = signals.clone();
        Watched {
            watch: Watch::new(move || signals.raise(ask)),
            patterns: Vec::new(),
            places: Vec::new(),
            failure: None,
        }
    }

    /// Done before each look, since a change that comes before its watch would be missed.
    fn arm(&mut self, files: &Files) {
        self.failure = self.watch.set(files, &self.patterns, &self.places).err();
    }

    /// Whether these are new, so that the look has to be repeated under them.
    fn moves_to(&mut self, patterns: Vec<(String, String)>) -> bool {
        std::mem::replace(&mut self.patterns, patterns) != self.patterns
    }
}

impl Worker {
    pub fn new(
        sandbox: Sandbox,
        files: Files,
        subject: Subject,
        has_process: bool,
        signals: Arc<Signals>,
        tell: Box<dyn Fn(Observation)>,
    ) -> Worker {
        Worker {
            bond_watch: Watched::new(&signals, |due| due.bond = true),
            sources_watch: Watched::new(&signals, |due| due.sources = true),
            journal_watch: Watched::new(&signals, |due| due.journal = true),
            sandbox,
            files,
            subject,
            has_process,
            signals,
            tell,
            bond: None,
            state: Vec::new(),
            listener: Listener::default(),
            reader: None,
            is_catching_up: false,
            is_guessed: false,
        }
    }

    pub fn run(mut self) {
        let (mut due, mut bind_retries, mut faults, mut told_fault) = (Due::EVERYTHING, 0, 0, None);
        while !due.stop {
            let round = self.round(due);
            self.sandbox.take_log().into_iter().for_each(|line| (self.tell)(Observation::Log(line)));
            let fault = round.as_ref().err().map(ToString::to_string).or_else(|| self.watch_failure());
            if std::mem::replace(&mut told_fault, fault.clone()) != fault {
                (self.tell)(Observation::Fault(fault.clone()));
            }
            let after = |milliseconds: &u64| Instant::now() + Duration::from_millis(*milliseconds);
            let finish = due.finish;
            due = match round {
                Ok(true) => {
                    let due = self.signals.take(Some(Instant::now()), |_| true);
                    Due { finish: finish || due.finish, ..due }
                }
                _ if finish => return,
                Ok(false) => {
                    faults = 0;
                    bind_retries = if due.nudged { 0 } else { bind_retries };
                    let is_bound = matches!(self.bond, Some(Bond::Exact(_)));
                    let retry = BIND_RETRIES_MS.get(bind_retries).filter(|_| !is_bound).map(after);
                    let poll = fault.map(|_| Instant::now() + POLL_WITHOUT_WATCHES);
                    let due = self.signals.take(retry.or(poll), |due| *due != Due::default());
                    bind_retries += usize::from(due == Due::default());
                    if due == Due::default() { Due::EVERYTHING } else { due }
                }
                Err(error) => {
                    let is_spent = self.reader.as_ref().is_some_and(SessionReader::is_spent);
                    let Some(pause) = FAULT_RETRIES_MS.get(faults).filter(|_| !is_spent) else {
                        return (self.tell)(Observation::SwitchedOff(format!(
                            "switched off after repeated faults: {error}"
                        )));
                    };
                    faults += 1;
                    let Due { stop, finish, .. } =
                        self.signals.take(Some(after(pause)), |due| due.stop || due.finish);
                    Due { stop, finish, ..Due::EVERYTHING }
                }
            };
        }
    }

    /// Whether there is more to read.
    fn round(&mut self, due: Due) -> Result<bool, ReadError> {
        let is_new_session = self.hear_hooks()? | (due.bond && self.bind()?);
        let Some(reader) = &mut self.reader else { return Ok(false) };
        let needs_sources = due.sources || is_new_session;
        if needs_sources {
            for _ in 0..2 {
                self.sources_watch.arm(&self.files);
                let patterns = match reader.find_sources(&mut self.sandbox, None) {
                    Err(Fault::Unsupported(_)) => Vec::new(),
                    patterns => patterns?,
                };
                if !self.sources_watch.moves_to(patterns) {
                    break;
                }
            }
            self.journal_watch.places = reader.places();
            self.journal_watch.arm(&self.files);
        }
        if is_new_session
            && !self.is_guessed
            && let Some(tail) = super::tail::read(reader, &mut self.sandbox, &self.files)
        {
            (self.tell)(Observation::Tail(Box::new(tail)));
        }
        if due.journal || needs_sources {
            reader.expect_more();
        }
        for step in reader.step(&mut self.sandbox, &self.files)? {
            match step {
                Step::Events(events) if events.is_empty() => {}
                Step::Events(events) => (self.tell)(Observation::Journal(events)),
                Step::StartedOver => {
                    self.is_catching_up = true;
                    (self.tell)(Observation::Opened);
                }
                Step::Skipped(fault) => {
                    (self.tell)(Observation::Log(format!("a record was skipped: {}", unquoted(&fault))))
                }
                Step::CaughtUp => {
                    if std::mem::take(&mut self.is_catching_up) {
                        (self.tell)(Observation::CaughtUp);
                    }
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether one of them moved the agent to another session.
    fn hear_hooks(&mut self) -> Result<bool, Fault> {
        let mut is_new_session = false;
        while let Some(errand) = self.signals.next_hook() {
            let Hooked { event, payload, at, may_go_on, heard } = match errand {
                Errand::Hear(hooked) => hooked,
                Errand::Encode(hook, answer, encoded) => {
                    match self.sandbox.encode(&hook, answer) {
                        Err(Fault::Declined(why)) => (self.tell)(Observation::Log(format!(
                            "an answer was not worded: {}",
                            unquoted(&why)
                        ))),
                        output => encoded(output?.value),
                    }
                    continue;
                }
            };
            let bound =
                if let Some(Bond::Exact(tie)) = &self.bond { Some(tie.session.clone()) } else { None };
            let hook = Hook { event, payload, session: bound };
            let (hearing, announced) = match self.listener.hear(&mut self.sandbox, hook, at) {
                // A payload that makes no sense is no reason to stop reading the journal.
                Err(fault @ (Fault::Declined(_) | Fault::Unsupported(_))) => {
                    (self.tell)(Observation::Log(format!("a hook was skipped: {}", unquoted(&fault))));
                    continue;
                }
                heard => heard?,
            };
            if let Some(session) = announced.filter(|it| self.subject.announced_session.as_ref() != Some(it))
            {
                self.subject.announced_session = Some(session.clone());
                (self.tell)(Observation::Announced(session));
                is_new_session |= self.bind()?;
            }
            let is_held_back = may_go_on && hearing.moment == Moment::Stopping;
            let mut events = hearing.events.clone();
            // What was said stands, whether or not the turn goes on.
            events.retain(|event| !is_held_back || matches!(event.kind, EventKind::Message { .. }));
            if !events.is_empty() {
                (self.tell)(Observation::Hook(events));
            }
            heard(hearing);
        }
        Ok(is_new_session)
    }

    /// Whether the agent is in another session than before.
    fn bind(&mut self) -> Result<bool, Fault> {
        let (bond, state) = match self.ask_for_bond() {
            Err(Fault::Unsupported(_)) => (self.bond_by_hooks(), Vec::new()),
            answer => answer?,
        };
        if let Bond::Exact(tie) = &bond {
            self.subject.bound_session = Some(tie.session.clone());
        }
        // An agent unbinds as it leaves, and its last records are still to be read.
        let session = match &bond {
            Bond::Exact(tie) | Bond::Guess(tie) => Some(&tie.session),
            Bond::NotBound { .. } | Bond::Unavailable { .. } => None,
        };
        // What was read on a guess was not believed, so it is read again once the guess is proved.
        let is_proved = self.is_guessed && matches!(bond, Bond::Exact(_));
        let is_new =
            |session: &&String| is_proved || self.reader.as_ref().is_none_or(|it| it.session != **session);
        let new_session = session.filter(is_new).cloned();
        if session.is_some() {
            self.is_guessed = matches!(bond, Bond::Guess(_));
        }
        if let Some(session) = &new_session {
            (self.reader, self.is_catching_up) = (Some(SessionReader::new(session.clone())), true);
            (self.tell)(Observation::Opened);
        }
        if self.bond.as_ref() != Some(&bond) {
            self.bond = Some(bond.clone());
            (self.tell)(Observation::Bond(bond));
        }
        // Told again, an undated state would count as news.
        if self.state != state {
            self.state = state.clone();
            (self.tell)(Observation::State(state));
        }
        Ok(new_session.is_some())
    }

    fn ask_for_bond(&mut self) -> Result<(Bond, Vec<Event>), Fault> {
        if let Some(session) = self.subject.bound_session.clone().filter(|_| !self.has_process) {
            return Ok((Bond::Exact(Tie { session, evidence: "before it fell asleep".into() }), Vec::new()));
        }
        // One that was sent before this worker started is in its subject already.
        self.subject.last_prompt = self.signals.last_prompt().or(self.subject.last_prompt.take());
        self.bond_watch.arm(&self.files);
        let mut answer = self.sandbox.bind(&self.subject)?;
        if self.bond_watch.moves_to(answer.watches) {
            self.bond_watch.arm(&self.files);
            answer = self.sandbox.bind(&self.subject)?;
        }
        Ok((answer.value, answer.events))
    }

    /// For a provider that has no binding of its own.
    fn bond_by_hooks(&self) -> Bond {
        match self.subject.announced_session.clone() {
            Some(session) => Bond::Exact(Tie { session, evidence: "a hook".into() }),
            None => Bond::NotBound { reason: "no hook has named its session".into() },
        }
    }

    fn watch_failure(&self) -> Option<String> {
        let failure = [&self.bond_watch, &self.sources_watch, &self.journal_watch]
            .into_iter()
            .find_map(|it| it.failure.as_ref());
        failure.map(|reason| {
            format!("its files are checked once a second, since they cannot be watched: {reason}")
        })
    }
}
