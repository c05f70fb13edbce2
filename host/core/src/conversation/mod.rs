//! What was said and done in one session: the fold of a provider's events.

#[cfg(test)]
mod tests;
mod thread;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
pub use thread::{Body, Item, Thread, Turn};

use crate::event::{Event, EventKind, Tokens};
use crate::{Millis, Outcome};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub version: Version,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    pub release: Option<String>,
    pub forked_from: Option<String>,
    /// Why its records cannot be trusted to be complete.
    pub unreadable: Option<String>,
    pub main: Thread,
    pub subagents: BTreeMap<String, Subagent>,
    /// By the agent's own id of each request, since agents repeat and rewrite records.
    pub requests: BTreeMap<String, Request>,
}

/// How far one fold has come. Revisions of different folds say nothing about each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// Unique within the process, so that whoever starts a conversation afresh cannot forget to say so.
    pub fold: u64,
    pub revision: u64,
}

impl Default for Version {
    fn default() -> Version {
        static FOLDS: AtomicU64 = AtomicU64::new(1);
        Version { fold: FOLDS.fetch_add(1, Ordering::Relaxed), revision: 0 }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subagent {
    pub started: Millis,
    /// It comes before the main thread's item at this position.
    pub position: u64,
    /// The conversation's revision when its title or outcome last changed.
    pub revision: u64,
    pub title: String,
    pub outcome: Option<Outcome>,
    pub thread: Thread,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub at: Millis,
    pub model: Option<String>,
    pub tokens: Tokens,
    /// The part of `tokens.cache_write` that is kept for an hour.
    pub cached_for_an_hour: u64,
    pub cost: Option<f64>,
    pub subagent: Option<String>,
}

impl Conversation {
    /// An event without a time of its own counts as of `now`.
    pub fn apply(&mut self, Event { at, subagent, inherited, kind }: Event, now: Millis) {
        let at = at.unwrap_or(now);
        let is_own = subagent.is_none();
        let revision = self.version.revision + 1;
        if !matches!(kind, EventKind::Usage { .. } | EventKind::Quota(_) | EventKind::Context(_)) {
            self.version.revision = revision;
        }
        match kind {
            EventKind::Cwd(cwd) if is_own => self.cwd = Some(cwd),
            EventKind::Title(title) if is_own => self.title = Some(title),
            EventKind::Model(model) if is_own => self.model = Some(model),
            EventKind::Release(release) if is_own => self.release = Some(release),
            EventKind::ForkedFrom(session) if is_own && !inherited => self.forked_from = Some(session),
            EventKind::Unreadable { reason } => self.unreadable = Some(reason),
            EventKind::SubagentStarted { id, title } => {
                let subagent = self.subagent(id, at);
                (subagent.title, subagent.outcome, subagent.revision) = (title, None, revision);
            }
            EventKind::SubagentEnded { id, outcome } => {
                let subagent = self.subagent(id, at);
                (subagent.outcome, subagent.revision) = (Some(outcome), revision);
            }
            EventKind::Usage { request, model, tokens, cost, cached_for_an_hour } => {
                let cached_for_an_hour = cached_for_an_hour.unwrap_or(0);
                self.requests
                    .insert(request, Request { at, model, tokens, cached_for_an_hour, cost, subagent });
            }
            kind => match subagent {
                Some(id) => self.subagent(id, at).thread.apply(kind, at, inherited, revision),
                None => self.main.apply(kind, at, inherited, revision),
            },
        }
    }

    /// A new one is placed by time, since its own journal may be read long after the main one.
    fn subagent(&mut self, id: String, at: Millis) -> &mut Subagent {
        self.subagents.entry(id).or_insert_with(|| Subagent {
            started: at,
            position: self.main.position_after(at),
            revision: self.version.revision,
            ..Subagent::default()
        })
    }

    /// Drops the oldest part, so that about `bytes` of it remain. Token totals are then no longer whole.
    pub fn keep_recent(&mut self, bytes: usize) {
        /// Limit on conversations: sub-agents that are kept for a live pane. The oldest go.
        const MOST_SUBAGENTS: usize = 32;
        const MOST_REQUESTS: usize = 1024;
        self.main.keep_recent(bytes);
        while self.subagents.len() > MOST_SUBAGENTS {
            let age = |(_, it): &(&String, &Subagent)| {
                (it.outcome.is_none(), it.thread.items().last().map(|item| item.at))
            };
            let oldest = self.subagents.iter().min_by_key(age).map(|(id, _)| id.clone());
            self.subagents.remove(&oldest.unwrap_or_default());
        }
        self.subagents.values_mut().for_each(|subagent| subagent.thread.keep_recent(bytes / MOST_SUBAGENTS));
        if self.requests.len() > 2 * MOST_REQUESTS {
            let mut requests: Vec<_> = std::mem::take(&mut self.requests).into_iter().collect();
            requests.sort_by_key(|(_, request)| std::cmp::Reverse(request.at));
            self.requests = requests.into_iter().take(MOST_REQUESTS).collect();
        }
    }
}
