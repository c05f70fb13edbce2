//! The agents that run under this user, in any terminal. No screen is seen, so only providers tell a status.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::SystemTime;

use hive_broker::Files;
use hive_broker::process::{self, Process};
use hive_catalog::{Capability, Clues, Entry, Recognizer, Registry};
pub use hive_runtime::Status;
use hive_runtime::authority::{Channel, Evidence, Source, State, Verdict, weigh};
pub use hive_runtime::event::{Bond, Tie};
use hive_runtime::event::{Event, EventKind, Failure};
use hive_runtime::gauges::{Fill, Gauges};
use hive_runtime::{Fault, Millis, Outcome, Sandbox, Subject};

use crate::Providers;
use crate::reader::{ReadError, SessionReader, Step};

/// Only the end of a journal bears on the status now.
const KEPT_EVIDENCE: usize = 256;
/// Pids that are reused while facts are gathered can form a loop.
const DEEPEST_TREE: usize = 256;
const MOST_DEADLINES: usize = 8;

#[derive(Clone, Debug)]
pub struct Running {
    pub pid: u32,
    pub agent: String,
    pub cwd: Option<PathBuf>,
    pub started: Millis,
    pub bond: Bond,
    pub status: Option<Status>,
    /// The evidence for the status, or why there is none.
    pub why: String,
    /// The processes above it, nearest first.
    pub ancestors: Vec<u32>,
    /// Why its last turn failed, and its words on that. None while a turn runs.
    pub failure: Option<(Failure, Option<String>)>,
    pub context: Option<Fill>,
}

/// What an agent's records say beside its status.
#[derive(Default)]
struct Readings {
    failure: Option<(Failure, Option<String>)>,
    gauges: Gauges,
}

impl Readings {
    fn apply(&mut self, event: &Event) {
        self.gauges.apply(event, SystemTime::now().into());
        match (&event.kind, &mut self.failure) {
            _ if event.subagent.is_some() => {}
            (EventKind::TurnEnded { outcome, detail }, last) => {
                *last = (*outcome == Outcome::Failed).then(|| (Failure::default(), detail.clone()));
            }
            (EventKind::Failure(failure), Some((known, _))) => *known = *failure,
            _ => {}
        }
    }
}

/// Oldest first. It blocks while providers are loaded and journals are read.
pub fn running(registry: &Registry, providers: &Providers) -> Vec<Running> {
    let processes = Processes(
        hive_os::process::own_pids().into_iter().filter_map(process::facts).map(|it| (it.pid, it)).collect(),
    );
    let mut all = Vec::new();
    for (agent, process) in processes.agents(registry.recognizer()) {
        let Some(entry) = registry.get(&agent) else { continue };
        let mut readings = Readings::default();
        let (bond, status) = match observe(entry, process, providers, &mut readings) {
            Ok(observed) => observed,
            Err(reason) => (Bond::NotBound { reason: reason.clone() }, Err(reason)),
        };
        let has_failed = |it: &Verdict| it.status == Status::Idle && it.outcome == Some(Outcome::Failed);
        let failure = readings.failure.filter(|_| status.as_ref().is_ok_and(has_failed));
        let context = readings.gauges.context.map(|(_, fill)| fill);
        let (status, why) =
            status.map_or_else(|why| (None, why), |verdict| (Some(verdict.status), verdict.why()));
        let (pid, cwd, started) = (process.pid, process.cwd.clone(), process.started);
        let ancestors = processes.above(process).map(|it| it.pid).collect();
        all.push(Running { pid, agent, cwd, started, bond, status, why, ancestors, failure, context });
    }
    all.sort_by_key(|it| (it.started, it.pid));
    withdraw_shared_guesses(&mut all);
    all
}

struct Processes(BTreeMap<u32, Process>);

impl Processes {
    /// Each agent's own process. What an agent starts is part of it, unless that has a terminal of its own.
    fn agents(&self, recognizer: &Recognizer) -> Vec<(String, &Process)> {
        let identify = |processes: &[Process]| recognizer.identify(Clues { processes, ..Clues::default() });
        let recognised: HashSet<u32> = self
            .0
            .values()
            .filter(|it| identify(std::slice::from_ref(it)).is_some())
            .map(|it| it.pid)
            .collect();
        let terminals: HashMap<u32, _> =
            self.0.keys().map(|pid| (*pid, hive_os::process::terminal(*pid))).collect();
        let opens_terminal = |child: &Process, parent: &Process| {
            terminals[&child.pid].is_some_and(|terminal| terminals[&parent.pid] != Some(terminal))
        };
        let mut trees: BTreeMap<u32, Vec<Process>> = BTreeMap::new();
        for process in self.0.values() {
            let line: Vec<_> = std::iter::once(process).chain(self.above(process)).collect();
            let own_terminal = line.windows(2).position(|pair| opens_terminal(pair[0], pair[1]));
            if let Some(top) = line[..own_terminal.map_or(line.len(), |at| at + 1)]
                .iter()
                .rfind(|it| recognised.contains(&it.pid))
            {
                trees.entry(top.pid).or_default().push(process.clone());
            }
        }
        let found = trees.values().filter_map(|tree| identify(tree));
        found.filter_map(|it| Some((it.agent, self.0.get(&it.pid?)?))).collect()
    }

    fn above<'a>(&'a self, process: &Process) -> impl Iterator<Item = &'a Process> + use<'a> {
        std::iter::successors(self.0.get(&process.parent), |it| self.0.get(&it.parent)).take(DEEPEST_TREE)
    }
}

fn observe(
    entry: &Entry,
    process: &Process,
    providers: &Providers,
    readings: &mut Readings,
) -> Result<(Bond, Result<Verdict, String>), String> {
    if entry.agent.provider.as_ref().is_some_and(|it| !it.capabilities.contains(&Capability::Binding)) {
        return Err(Fault::Unsupported(Capability::Binding).to_string());
    }
    let (mut sandbox, files) =
        providers.sandbox(entry, &hive_os::process::environment(process.pid)).map_err(|it| it.to_string())?;
    let answer =
        sandbox.bind(&Subject { pid: process.pid, ..Subject::default() }).map_err(|it| it.to_string())?;
    let journal = match &answer.value {
        Bond::Exact(tie) => {
            journal_evidence(&mut sandbox, &files, &tie.session, readings).map_err(|it| it.to_string())
        }
        Bond::Guess(_) => Err("its session is only a guess".to_owned()),
        Bond::NotBound { reason } | Bond::Unavailable { reason, .. } => Err(reason.clone()),
    };
    let appeared = Evidence::ProcessAppeared { pid: process.pid, started: process.started };
    let stated = answer.events.iter().filter_map(|event| Evidence::from_event(Channel::StateFile, event));
    let now = Millis::from(SystemTime::now());
    let mut state = State::default();
    for evidence in [appeared].into_iter().chain(journal.iter().flatten().cloned()).chain(stated) {
        state = weigh(state, evidence, now).0;
    }
    // There is no later look, so whatever the engine would wait out is decided at once.
    let (mut state, mut verdict, mut deadline) = weigh(state, Evidence::Tick, now);
    for _ in 0..MOST_DEADLINES {
        let Some(then) = deadline else { break };
        (state, verdict, deadline) = weigh(state, Evidence::Tick, then);
    }
    let status = match verdict.source() {
        Source::Journal | Source::StateFile => Ok(verdict),
        _ => Err(journal.err().unwrap_or_else(|| "it has recorded no turn since it started".to_owned())),
    };
    Ok((answer.value, status))
}

fn journal_evidence(
    sandbox: &mut Sandbox,
    files: &Files,
    session: &str,
    readings: &mut Readings,
) -> Result<Vec<Evidence>, ReadError> {
    let own =
        sandbox.sources(session, None)?.value.into_iter().filter(|it| !it.inherited && it.subagent.is_none());
    let mut reader = SessionReader::over(session.to_owned(), own);
    let mut evidence = Vec::new();
    loop {
        for step in reader.step(sandbox, files)? {
            match step {
                Step::Events(events) => {
                    events.iter().for_each(|event| readings.apply(event));
                    evidence
                        .extend(events.iter().filter_map(|it| Evidence::from_event(Channel::Journal, it)));
                    evidence.drain(..evidence.len().saturating_sub(KEPT_EVIDENCE));
                }
                Step::StartedOver => (evidence, *readings) = Default::default(),
                Step::Skipped(_) => {}
                Step::CaughtUp => return Ok(evidence),
            }
        }
    }
}

/// A guess never gives one session to two agents.
fn withdraw_shared_guesses(all: &mut [Running]) {
    let mut claims: HashMap<(String, String), usize> = HashMap::new();
    for running in all.iter() {
        if let Bond::Exact(tie) | Bond::Guess(tie) = &running.bond {
            *claims.entry((running.agent.clone(), tie.session.clone())).or_default() += 1;
        }
    }
    for running in all {
        if matches!(&running.bond, Bond::Guess(tie) if claims[&(running.agent.clone(), tie.session.clone())] > 1)
        {
            running.bond =
                Bond::NotBound { reason: "its likeliest session may be another agent's".to_owned() };
        }
    }
}
