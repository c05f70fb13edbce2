//! A workflow's workers: each is a new agent that has one turn. Progress goes to standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use hive_protocol::client::ClientError;
use hive_protocol::methods::{
    AgentReply, AgentSpawn, AgentStatus, AgentUntil, PaneClose, TurnOutcome, TurnReply,
};
use hive_protocol::{Code, PaneId};
use serde::Serialize;

use crate::ctl::talk::countdown;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{printable, shorten};

pub struct Crew<'a> {
    host: &'a Host,
    /// What all workers have in common.
    spawn: AgentSpawn,
    timeout: u64,
    closes: bool,
    total: usize,
    done: AtomicUsize,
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
        Crew { host, spawn, timeout, closes, total, done: AtomicUsize::new(0) }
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
        let pane = started.as_ref().ok().copied();
        let (status, text, note) = match started.and_then(|pane| self.await_reply(job, pane)) {
            Ok(TurnReply { outcome: Some(TurnOutcome::Finished), text, note, .. }) => {
                (Status::Turn, text, note)
            }
            Ok(TurnReply { outcome: None, note, .. }) => (Status::Timeout, None, note),
            Ok(TurnReply { note, .. }) => (Status::Error, None, note),
            Err(failure) => (Status::Error, None, Some(failure.message)),
        };
        self.done.fetch_add(1, Ordering::Relaxed);
        let why = note.as_deref().unwrap_or_default();
        match status {
            Status::Turn => self.tell(job, "finished"),
            Status::Timeout => self.tell(job, &format!("timed out: {why}")),
            Status::Error => self.tell(job, &format!("failed: {why}")),
        }
        if let Some(pane) = pane.filter(|_| self.closes && status == Status::Turn)
            && let Err(failure) = self.host.call(&PaneClose { pane: Some(pane.into()) })
        {
            self.tell(job, &format!("was not closed: {}", failure.message));
        }
        Work { item: job.item.clone(), tile_id: pane, status, text, agent: job.role.agent.clone(), note }
    }

    /// A rate limit slows a workflow down, and costs it no item.
    fn start(&self, job: &Job<'_>) -> Result<PaneId, Failure> {
        let request = AgentSpawn {
            agent: Some(job.role.agent.clone()),
            prompt: Some(job.prompt.clone()),
            options: job.role.model.iter().map(|model| ("model".to_owned(), model.clone())).collect(),
            ..self.spawn.clone()
        };
        let left = countdown(self.timeout);
        loop {
            match self.host.open(&request) {
                Err(ClientError::Refused(error)) if error.code == Code::RateLimited => {
                    let wait = error.details.get("retry_after_ms").and_then(|wait| wait.as_u64());
                    let Some(wait) = wait.filter(|wait| *wait < left()) else { return Err(error.into()) };
                    self.tell(job, &format!("waits: {error}"));
                    thread::sleep(Duration::from_millis(wait));
                }
                other => return Ok(other?.0.pane),
            }
        }
    }

    fn await_reply(&self, job: &Job<'_>, pane: PaneId) -> Result<TurnReply, Failure> {
        self.tell(job, &format!("started {} in pane {pane}", job.role.agent));
        let left = countdown(self.timeout);
        let until = |status| {
            let statuses = vec![status, AgentStatus::Idle];
            let wait = || AgentUntil { pane: pane.into(), statuses: statuses.clone(), timeout_ms: left() };
            self.host.call_across_crashes(wait).ok().filter(|waited| waited.matched)?.status
        };
        // Whoever waits for the workflow would not know that a dialog holds it up.
        while until(AgentStatus::Blocked) == Some(AgentStatus::Blocked) {
            self.tell(job, &format!("is blocked on a dialog in pane {pane}"));
            if until(AgentStatus::Working).is_none() {
                break;
            }
        }
        self.host.call_across_crashes(|| AgentReply {
            pane: pane.into(),
            timeout_ms: left(),
            prompt_id: None,
        })
    }

    fn tell(&self, job: &Job<'_>, news: &str) {
        let (done, item) = (self.done.load(Ordering::Relaxed), shorten(&job.item, 40));
        let line = format!("[{done}/{}] {item}: {}", self.total, shorten(news, 300));
        let _ = writeln!(io::stderr(), "{}", printable(&line));
    }
}
