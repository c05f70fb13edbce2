//! A workflow's workers: each is a new agent that has one turn. Progress goes to standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use hive_protocol::client::ClientError;
use hive_protocol::methods::{
    AgentReply, AgentSpawn, AgentStatus, AgentUntil, Cause, Launched, PaneClose, Trouble, TurnOutcome,
    TurnReply,
};
use hive_protocol::{Code, PaneId};
use serde::Serialize;

use super::brake::{self, Brake};
use crate::ctl::talk::countdown;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{printable, shorten};
use crate::work::when;

const MOST_LOSSES: u32 = 5;
/// How long to wait for a worker to go on before asking again: once its time is known, and until then.
const LONG_LOOK_MS: u64 = 15 * 60 * 1000;
const SHORT_LOOK_MS: u64 = 1000;

pub struct Crew<'a> {
    host: &'a Host,
    /// What all workers have in common.
    spawn: AgentSpawn,
    timeout: u64,
    closes: bool,
    total: usize,
    done: AtomicUsize,
    failed: AtomicUsize,
    late: AtomicUsize,
    brake: Brake,
}

pub struct Role {
    pub agent: String,
    pub model: Option<String>,
}

pub struct Job<'a> {
    pub item: String,
    pub prompt: String,
    pub role: &'a Role,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    pub item: String,
    tile_id: Option<PaneId>,
    pub status: Status,
    pub text: Option<String>,
    agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Turn,
    Timeout,
    Error,
}

impl<'a> Crew<'a> {
    pub fn new(host: &'a Host, spawn: AgentSpawn, timeout: u64, closes: bool, total: usize) -> Crew<'a> {
        let [done, failed, late] = [0; 3].map(AtomicUsize::new);
        Crew { host, spawn, timeout, closes, total, done, failed, late, brake: Brake::default() }
    }

    /// A signal during `work` closes every worker whose turn has not ended, and lets no other start.
    pub fn until_signal<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        self.brake.during(|pane| self.close(pane), work)
    }

    /// Why the workflow is no success, with its exit code.
    pub fn shortfall(&self) -> Option<(Failure, u8)> {
        if let Some(signal) = self.brake.signal() {
            return Some((stopped(), brake::exit_code(signal)));
        }
        let [failed, late] = [&self.failed, &self.late].map(|count| count.load(Ordering::Relaxed));
        let message = format!("of {} turns, {failed} failed and {late} timed out", self.total);
        let failure = Failure::new(if failed > 0 { "WORKFLOW_FAILED" } else { "TIMEOUT" }, message);
        let exit_code = failure.exit_code();
        (failed + late > 0).then_some((failure, exit_code))
    }

    /// In the order of `jobs`.
    pub fn work_all(&self, jobs: &[Job<'_>], at_once: usize) -> Vec<Work> {
        let next = AtomicUsize::new(0);
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some((index, self.work(jobs.get(index)?)))
        };
        let mut works: Vec<(usize, Work)> = thread::scope(|scope| {
            let lane = |_| scope.spawn(|| std::iter::from_fn(take).collect::<Vec<_>>());
            let lanes: Vec<_> = (0..at_once.min(jobs.len())).map(lane).collect();
            lanes.into_iter().flat_map(|lane| lane.join().expect("a worker's thread panicked")).collect()
        });
        works.sort_by_key(|(index, _)| *index);
        works.into_iter().map(|(_, work)| work).collect()
    }

    pub fn work(&self, job: &Job<'_>) -> Work {
        let started = self.start(job);
        let pane = started.as_ref().ok().map(|launched| launched.pane);
        let reply = started.and_then(|launched| self.await_reply(job, launched));
        let cause = reply.as_ref().ok().and_then(|reply| reply.trouble.cause);
        let (status, text, note) = match reply {
            Ok(TurnReply { outcome: Some(TurnOutcome::Finished), text, note, .. }) => {
                (Status::Turn, text, note)
            }
            Ok(TurnReply { outcome: None, note, trouble, .. }) if !trouble.held => {
                (Status::Timeout, None, note)
            }
            Ok(TurnReply { note, trouble, .. }) => (Status::Error, None, why_failed(&trouble).or(note)),
            Err(_) if self.brake.signal().is_some() => (Status::Error, None, Some(stopped().message)),
            Err(failure) => (Status::Error, None, Some(failure.message)),
        };
        self.failed.fetch_add(usize::from(status == Status::Error), Ordering::Relaxed);
        self.late.fetch_add(usize::from(status == Status::Timeout), Ordering::Relaxed);
        self.done.fetch_add(1, Ordering::Relaxed);
        let why = note.as_deref().unwrap_or_default();
        match status {
            Status::Turn => self.tell(job, "finished"),
            Status::Timeout => self.tell(job, &format!("timed out: {why}")),
            Status::Error if pane.is_none() && self.brake.signal().is_some() => {}
            Status::Error => self.tell(job, &format!("failed: {why}")),
        }
        if let Some(pane) = pane.filter(|_| self.closes && status == Status::Turn) {
            self.close(pane);
        }
        let (item, agent) = (job.item.clone(), job.role.agent.clone());
        Work {
            item,
            tile_id: pane,
            status,
            text,
            agent,
            note,
            cause: cause.filter(|_| status == Status::Error),
        }
    }

    fn close(&self, pane: PaneId) {
        let closed = self.host.call_across_crashes(|| PaneClose { pane: Some(pane.into()) });
        if let Some(failure) = closed.err().filter(|failure| failure.code != "TILE_NOT_FOUND") {
            let _ = writeln!(io::stderr(), "pane {pane} was not closed: {}", printable(&failure.message));
        }
    }

    /// A rate limit or a crash of the daemon slows a workflow down, and neither costs nor repeats an item.
    fn start(&self, job: &Job<'_>) -> Result<Launched, Failure> {
        let request = AgentSpawn {
            agent: Some(job.role.agent.clone()),
            prompt: Some(job.prompt.clone()),
            options: job.role.model.iter().map(|model| ("model".to_owned(), model.clone())).collect(),
            idempotency_key: Some(hive_daemon::random::hex()),
            ..self.spawn.clone()
        };
        let (left, mut losses) = (countdown(self.timeout), 0);
        // After a loss the worker may run already, and only its id lets a signal stop it.
        while self.brake.signal().is_none() || losses > 0 {
            match self.host.open(&request) {
                Err(ClientError::Lost(_)) if losses < MOST_LOSSES && self.host.crashed() => losses += 1,
                Err(ClientError::Refused(error)) if error.code == Code::RateLimited => {
                    let wait = error.details.get("retry_after_ms").and_then(|wait| wait.as_u64());
                    let Some(wait) = wait.filter(|wait| *wait < left()) else { return Err(error.into()) };
                    self.tell(job, &format!("waits: {error}"));
                    losses = 0;
                    self.brake.sleep(Duration::from_millis(wait));
                }
                other => return Ok(other?.0),
            }
        }
        Err(stopped())
    }

    fn await_reply(&self, job: &Job<'_>, launched: Launched) -> Result<TurnReply, Failure> {
        let Launched { pane, prompt_id, .. } = launched;
        if !self.brake.enlist(pane) {
            self.close(pane);
            return Err(stopped());
        }
        self.tell(job, &format!("started {} in pane {pane}", job.role.agent));
        let reply = self.await_work(job, pane, prompt_id.as_deref())?;
        if reply.outcome.is_some() {
            self.brake.release(pane);
        }
        Ok(reply)
    }

    /// Also through each reset and retry, whose waits do not count against the time limit.
    fn await_work(&self, job: &Job<'_>, pane: PaneId, prompt_id: Option<&str>) -> Result<TurnReply, Failure> {
        let ask = |through_reset, timeout: &dyn Fn() -> u64| {
            self.host.call_across_crashes(|| AgentReply {
                through_reset,
                pane: pane.into(),
                timeout_ms: timeout(),
                prompt_id: prompt_id.map(str::to_owned),
            })
        };
        let (mut time_left, mut told) = (self.timeout, None);
        loop {
            let left = countdown(time_left);
            self.await_rest(job, pane, &left);
            let reply = ask(false, &left)?;
            if reply.outcome != Some(TurnOutcome::Failed) {
                return Ok(reply);
            }
            // This has no outcome for as long as the work goes on by itself.
            let reply = ask(true, &|| 0)?;
            time_left = left();
            let resumes_at = reply.trouble.resumes_at_ms;
            if reply.outcome.is_some() {
                return Ok(reply);
            } else if time_left == 0 && resumes_at.is_none() {
                let note = Some("the turn that continued its work has not ended".to_owned());
                return Ok(TurnReply { note, trouble: Trouble::default(), ..reply });
            }
            if let Some(at) = resumes_at.filter(|at| told.replace(*at) != Some(*at)) {
                let why = why_failed(&reply.trouble).unwrap_or_default();
                self.tell(job, &format!("waits until {} in pane {pane}: {why}", when::local_millis(at)));
            }
            self.host.call_across_crashes(|| AgentUntil {
                through_reset: true,
                pane: pane.into(),
                statuses: vec![AgentStatus::Working, AgentStatus::Blocked, AgentStatus::Idle],
                timeout_ms: if resumes_at.is_some() { LONG_LOOK_MS } else { SHORT_LOOK_MS },
            })?;
        }
    }

    fn await_rest(&self, job: &Job<'_>, pane: PaneId, left: &impl Fn() -> u64) {
        let until = |status| {
            let statuses = vec![status, AgentStatus::Idle];
            let wait = || AgentUntil {
                through_reset: false,
                pane: pane.into(),
                statuses: statuses.clone(),
                timeout_ms: left(),
            };
            self.host.call_across_crashes(wait).ok().filter(|waited| waited.matched)?.status
        };
        // Whoever waits for the workflow would not know that a dialog holds it up.
        while until(AgentStatus::Blocked) == Some(AgentStatus::Blocked) {
            self.tell(job, &format!("is blocked on a dialog in pane {pane}"));
            if until(AgentStatus::Working).is_none() {
                break;
            }
        }
    }

    fn tell(&self, job: &Job<'_>, news: &str) {
        let (done, item) = (self.done.load(Ordering::Relaxed), shorten(&job.item, 40));
        let line = format!("[{done}/{}] {item}: {}", self.total, shorten(news, 300));
        let _ = writeln!(io::stderr(), "{}", printable(&line));
    }
}

fn why_failed(trouble: &Trouble) -> Option<String> {
    Some(trouble.cause?.with_detail(trouble.detail.as_deref()))
}

fn stopped() -> Failure {
    Failure::new("INTERRUPTED", "the workflow was stopped by a signal")
}
