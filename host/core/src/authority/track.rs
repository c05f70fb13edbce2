//! What each source has last said.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::turns::{ECHO, Turns};
use super::{Reported, Signal, Source, TerminalReport};
use crate::rules::{Dialog, Reading};
use crate::{Millis, Outcome, Status, WaitKind};

/// Ids and signals come from outside, so what is kept of them is bounded.
const MOST_KEPT: usize = 256;

/// One source's word on the status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub source: Source,
    pub at: Millis,
    pub status: Status,
    pub dialog: Option<Dialog>,
    /// What happened, for a person.
    pub what: String,
    /// It may be an echo, and counts only if it still stands at this time.
    pub not_before: Option<Millis>,
}

impl Claim {
    pub fn new(source: Source, at: Millis, status: Status, what: impl Into<String>) -> Claim {
        Claim { source, at, status, dialog: None, what: what.into(), not_before: None }
    }

    fn blocked(source: Source, at: Millis, dialog: Dialog) -> Claim {
        let what = match dialog.kind {
            WaitKind::Permission => "waits for permission",
            WaitKind::Question => "waits for an answer",
            WaitKind::Other => "waits for input",
        };
        Claim { dialog: Some(dialog), ..Claim::new(source, at, Status::Blocked, what) }
    }
}

/// A sub-agent or a start-up dialog. Ended ones are kept, so that a start that arrives late is known as old.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Child {
    at: Millis,
    running: bool,
    pub blocked: Option<Claim>,
}

/// An exact source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Track {
    pub claim: Option<Claim>,
    /// A wait of no known kind. Agents say that of a reminder or of a menu as well as of a dialog.
    pub vague_wait: Option<Claim>,
    ending: Option<(Millis, Outcome)>,
    pub tool_ended: Option<Millis>,
    pub children: BTreeMap<String, Child>,
    tasks: (Millis, u32),
    /// The number of the last turn that this source has told of.
    pub told: u64,
    /// The time of the newest word on status, and the signals that bore it, so that none counts twice.
    newest: Millis,
    heard: Vec<Signal>,
}

impl Track {
    pub fn newest(&self) -> Millis {
        self.newest
    }

    /// Every time that it holds.
    pub fn moments(&mut self) -> Vec<&mut Millis> {
        let mut moments = vec![&mut self.newest, &mut self.tasks.0];
        moments.extend(self.ending.iter_mut().map(|(at, _)| at).chain(&mut self.tool_ended));
        let mut claims: Vec<&mut Claim> = self.claim.iter_mut().chain(&mut self.vague_wait).collect();
        for child in self.children.values_mut() {
            moments.push(&mut child.at);
            claims.extend(&mut child.blocked);
        }
        for claim in claims {
            moments.push(&mut claim.at);
            moments.extend(&mut claim.not_before);
        }
        moments
    }

    pub fn running_children(&self) -> u32 {
        self.children.values().map(|child| u32::from(child.running)).sum()
    }

    pub fn background(&self) -> u32 {
        self.running_children().max(self.tasks.1)
    }

    /// How this source says that the last turn ended. A source that trails may have dated its start later.
    pub fn outcome(&self, turns: &Turns) -> Option<Outcome> {
        let (at, outcome) = self.ending?;
        let told_of_it = self.told == turns.started && self.status() == Some(Status::Idle);
        (at >= turns.started_at || (told_of_it && at + ECHO >= turns.started_at)).then_some(outcome)
    }

    fn status(&self) -> Option<Status> {
        self.claim.as_ref().map(|claim| claim.status)
    }

    /// Forgets what a process that started at `started` cannot have said.
    pub fn forget_before(&mut self, started: Millis) {
        self.claim.take_if(|claim| claim.at < started);
        self.vague_wait.take_if(|claim| claim.at < started);
        self.ending.take_if(|(at, _)| *at < started);
        self.children.retain(|_, child| child.at >= started);
        if self.tasks.0 < started {
            self.tasks.1 = 0;
        }
    }

    pub fn hear_signal(&mut self, source: Source, at: Millis, signal: Signal, turns: &mut Turns) {
        let claim = |status, what: &str| Claim::new(source, at, status, what);
        let claim = match &signal {
            Signal::SubagentStarted { id } => {
                return self.child(id, Child { at, running: true, blocked: None });
            }
            Signal::SubagentEnded { id } => {
                return self.child(id, Child { at, running: false, blocked: None });
            }
            Signal::Background { tasks } if at >= self.tasks.0 => return self.tasks = (at, *tasks),
            Signal::ToolEnded => return self.tool_ended = self.tool_ended.max(Some(at)),
            // Tools are recorded after an interrupt too, so one never reopens a turn.
            Signal::ToolStarted if self.claim.is_none() => claim(Status::Working, "a tool started"),
            Signal::WaitEnded if self.status() == Some(Status::Blocked) => {
                claim(Status::Working, "the wait ended")
            }
            Signal::WaitEnded if at >= self.newest => return self.vague_wait = None,
            Signal::Background { .. } | Signal::ToolStarted | Signal::WaitEnded => return,
            Signal::TurnStarted { .. } => claim(Status::Working, "a turn started"),
            Signal::TurnEnded(outcome) => claim(Status::Idle, ending(*outcome)),
            Signal::WaitStarted(dialog) => Claim::blocked(source, at, dialog.clone()),
            Signal::Idle => claim(Status::Idle, "the agent says so"),
            Signal::Working => claim(Status::Working, "the agent says so"),
        };
        if let Signal::TurnEnded(outcome) = signal {
            self.end(at, outcome);
        }
        if !self.is_news(at) || (source.misses_dialogs() && self.heard.contains(&signal)) {
            return;
        }
        if self.heard.len() < MOST_KEPT {
            self.heard.push(signal);
        }
        if claim.dialog.as_ref().is_some_and(|dialog| dialog.kind == WaitKind::Other) {
            self.vague_wait = Some(claim);
        } else {
            self.hear(claim, turns);
        }
    }

    pub fn hear_report(&mut self, at: Millis, report: TerminalReport, turns: &mut Turns) {
        let claim = |status, what: &str| Claim::new(Source::Terminal, at, status, what);
        let (claim, outcome) = match report.state {
            Reported::Clear => return self.clear(at, report.id.as_deref()),
            Reported::Working => (claim(Status::Working, "the agent says so"), None),
            Reported::Blocked(kind) => {
                let dialog = Dialog { kind, text: report.message, choices: Vec::new() };
                (Claim::blocked(Source::Terminal, at, dialog), None)
            }
            Reported::Done => (claim(Status::Idle, ending(Outcome::Finished)), Some(Outcome::Finished)),
            Reported::Error => (claim(Status::Idle, ending(Outcome::Failed)), Some(Outcome::Failed)),
            // A turn that ran its course would have been `done` or `error`.
            Reported::Idle if self.status().is_some_and(|status| status != Status::Idle) => {
                (claim(Status::Idle, ending(Outcome::Interrupted)), Some(Outcome::Interrupted))
            }
            Reported::Idle => (claim(Status::Idle, "the agent says so"), None),
        };
        if let Some(id) = report.id {
            let running = claim.status != Status::Idle && !id.starts_with("startup/");
            let blocked = (claim.status == Status::Blocked).then_some(claim);
            return self.child(&id, Child { at, running, blocked });
        }
        if self.is_news(at) {
            if let Some(outcome) = outcome {
                self.end(at, outcome);
            }
            self.hear(claim, turns);
        }
    }

    fn is_news(&mut self, at: Millis) -> bool {
        if at > self.newest {
            self.newest = at;
            self.heard.clear();
        }
        at == self.newest
    }

    fn hear(&mut self, mut claim: Claim, turns: &mut Turns) {
        let in_turn = self.status().is_some_and(|status| status != Status::Idle);
        let earlier_doubt = self.claim.as_ref().filter(|_| in_turn).and_then(|last| last.not_before);
        claim.not_before = match claim.status {
            Status::Working if !in_turn => turns.hear_start(&mut self.told, claim.at),
            Status::Working => turns.doubts_work(claim.at).or(earlier_doubt),
            Status::Blocked => earlier_doubt,
            Status::Idle => {
                turns.hear_end(&mut self.told, claim.at);
                None
            }
        };
        self.claim = Some(claim);
        self.vague_wait = None;
    }

    fn end(&mut self, at: Millis, outcome: Outcome) {
        if self.ending.is_none_or(|(last, _)| last <= at) {
            self.ending = Some((at, outcome));
        }
    }

    fn child(&mut self, id: &str, child: Child) {
        if self.children.len() >= MOST_KEPT {
            self.children.retain(|_, child| child.running || child.blocked.is_some());
        }
        let known = self.children.get(id);
        if known.map_or(self.children.len() < MOST_KEPT, |known| known.at <= child.at) {
            self.children.insert(id.to_owned(), child);
        }
    }

    fn clear(&mut self, at: Millis, id: Option<&str>) {
        let ended = Child { at, running: false, blocked: None };
        let below = |known: &str, id| known.strip_prefix(id).is_some_and(|rest: &str| rest.starts_with('/'));
        for (known, child) in &mut self.children {
            if child.at <= at && id.is_none_or(|id| below(known, id)) {
                *child = ended.clone();
            }
        }
        match id {
            Some(id) => self.child(id, ended),
            None if self.is_news(at) => self.claim = None,
            None => {}
        }
    }
}

fn ending(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Finished => "the turn finished",
        Outcome::Interrupted => "the turn was interrupted",
        Outcome::Failed => "the turn failed",
    }
}

/// The screen, and how long it has looked as it does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sight {
    pub reading: Reading,
    pub since: Millis,
    /// While it reads idle: the last reading that did not, and when that gave way.
    pub before: Option<(Reading, Millis)>,
    pub dialog_closed: Option<Millis>,
}

impl Sight {
    pub fn new(reading: Reading, now: Millis) -> Sight {
        Sight { reading, since: now, before: None, dialog_closed: None }
    }

    pub fn see(&mut self, reading: Reading, now: Millis) {
        let old = std::mem::replace(&mut self.reading, reading);
        let new = &self.reading;
        if (old.status, is_firm(&old)) != (new.status, is_firm(new)) {
            self.since = now;
        }
        if old.status == Status::Blocked && new.status != Status::Blocked {
            self.dialog_closed = Some(now);
        }
        if new.status != Status::Idle {
            self.before = None;
        } else if old.status != Status::Idle {
            self.before = Some((old, now));
        }
    }
}

/// Whether a reading can contradict exact evidence. A menu hides the state, and a plain title proves nothing.
pub(super) fn is_firm(reading: &Reading) -> bool {
    let is_plain_title = reading.title && reading.status == Status::Idle;
    !(reading.is_default() || reading.menu || reading.unknown || is_plain_title)
}
