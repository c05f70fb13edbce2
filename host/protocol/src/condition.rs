//! How an agent's status and its trouble read to a person, so that all clients say the same.

use std::time::SystemTime;

use hive_core::Millis;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::methods::{AgentStatus, ContextFill, PaneSummary, Trouble, WorkTally};

/// On the wire, an agent whose turn failed is `done` or `idle`. A person must not read that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Failed,
    /// Its queue waits after a turn that was interrupted.
    Held,
    /// It is idle, and has no process.
    Asleep,
    Plain(AgentStatus),
}

/// Most urgent first. Working and idle rank the same, so that rows do not jump about at every turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Urgency {
    Stuck,
    Waiting,
    Calm,
}

impl Condition {
    pub fn of(status: AgentStatus, trouble: &Trouble) -> Condition {
        match status {
            AgentStatus::Working | AgentStatus::Blocked => Condition::Plain(status),
            _ if trouble.cause.is_some() => Condition::Failed,
            _ if trouble.held => Condition::Held,
            _ => Condition::Plain(status),
        }
    }

    /// What needs a person shows, whether or not the agent sleeps.
    #[must_use]
    pub fn or_asleep(self, is_asleep: bool) -> Condition {
        if is_asleep && self == Condition::Plain(AgentStatus::Idle) { Condition::Asleep } else { self }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Condition::Failed => "failed",
            Condition::Held => "held",
            Condition::Asleep => "asleep",
            Condition::Plain(status) => status.as_str(),
        }
    }
}

impl Urgency {
    /// A failure ranks with a dialog until it has been seen and holds nothing up.
    pub fn of(status: Option<AgentStatus>, trouble: &Trouble) -> Urgency {
        match status.map(|status| Condition::of(status, trouble)) {
            Some(Condition::Plain(AgentStatus::Blocked)) => Urgency::Stuck,
            Some(Condition::Failed) if trouble.held || status == Some(AgentStatus::Done) => Urgency::Stuck,
            Some(Condition::Held | Condition::Plain(AgentStatus::Done)) => Urgency::Waiting,
            _ => Urgency::Calm,
        }
    }
}

impl PaneSummary {
    /// None without a running agent.
    pub fn condition(&self) -> Option<Condition> {
        self.status.map(|status| Condition::of(status, &self.trouble).or_asleep(self.asleep))
    }

    pub fn memory_in_words(&self) -> Option<String> {
        memory_in_words(self.memory, self.asleep)
    }

    pub fn urgency(&self) -> Urgency {
        Urgency::of(self.status, &self.trouble)
    }
}

impl Trouble {
    /// Such as "usage limit, goes on at 14:05". It has none of the agent's own words.
    pub fn in_words(&self, now_ms: u64) -> Option<String> {
        let cause = self.cause.map(|cause| cause.in_words().to_owned());
        let resumes = self.resumes_at_ms.map(|at| format!("goes on at {}", time_in_words(at, now_ms)));
        let next = resumes.or_else(|| self.held.then(|| "queue held".to_owned()));
        cause.into_iter().chain(next).reduce(|cause, next| format!("{cause}, {next}"))
    }
}

impl WorkTally {
    /// Such as "+12 -3". None if no file has changed.
    pub fn lines(&self) -> Option<String> {
        (self.files > 0).then(|| format!("+{} -{}", self.added, self.removed))
    }
}

impl ContextFill {
    pub fn percent(self) -> u8 {
        (100.0 * self.used as f64 / self.size.max(1) as f64).round().min(100.0) as u8
    }

    pub fn is_nearly_full(self) -> bool {
        self.percent() >= 80
    }
}

/// Such as "712M" or "1.4G".
pub fn memory_in_words(bytes: Option<u64>, is_asleep: bool) -> Option<String> {
    let mebibytes = bytes.or(is_asleep.then_some(0))?.div_ceil(1 << 20);
    Some(if mebibytes < 1000 {
        format!("{mebibytes}M")
    } else {
        format!("{:.1}G", mebibytes as f64 / 1024.0)
    })
}

/// In Unix milliseconds.
pub fn now_ms() -> u64 {
    Millis::from(SystemTime::now()).0
}

/// In local time, with the date unless that is today's.
pub fn time_in_words(at_ms: u64, now_ms: u64) -> String {
    let local = |ms: u64| {
        let time = Timestamp::from_millisecond(ms.try_into().ok()?).ok()?;
        Some(time.to_zoned_datetime(TimeZone::system()))
    };
    let Some((time, today)) = local(at_ms).zip(local(now_ms)) else { return "an unknown time".to_owned() };
    time.strftime(if time.date() == today.date() { "%H:%M" } else { "%b %-d, %H:%M" }).to_string()
}
