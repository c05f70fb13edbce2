//! What was said and done in one session: the fold of a provider's events.

#[cfg(test)]
mod tests;
mod thread;

use std::collections::BTreeMap;

pub use thread::{Body, Item, Thread, Turn};

use crate::event::{Event, EventKind, Tokens};
use crate::{Millis, Outcome};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subagent {
    pub title: String,
    pub outcome: Option<Outcome>,
    pub thread: Thread,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub at: Millis,
    pub model: Option<String>,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    pub subagent: Option<String>,
    /// Spent by the session that this one was forked from.
    pub inherited: bool,
}

impl Conversation {
    /// An event without a time of its own counts as of `now`.
    pub fn apply(&mut self, Event { at, subagent, inherited, kind }: Event, now: Millis) {
        let at = at.unwrap_or(now);
        let is_own = subagent.is_none();
        match kind {
            EventKind::Cwd(cwd) if is_own => self.cwd = Some(cwd),
            EventKind::Title(title) if is_own => self.title = Some(title),
            EventKind::Model(model) if is_own => self.model = Some(model),
            EventKind::Release(release) if is_own => self.release = Some(release),
            EventKind::ForkedFrom(session) if is_own && !inherited => self.forked_from = Some(session),
            EventKind::Unreadable { reason } => self.unreadable = Some(reason),
            EventKind::SubagentStarted { id, title } => {
                let subagent = self.subagents.entry(id).or_default();
                (subagent.title, subagent.outcome) = (title, None);
            }
            EventKind::SubagentEnded { id, outcome } => {
                self.subagents.entry(id).or_default().outcome = Some(outcome)
            }
            EventKind::Usage { request, model, tokens, cost } => {
                self.requests.insert(request, Request { at, model, tokens, cost, subagent, inherited });
            }
            kind => match subagent {
                Some(id) => self.subagents.entry(id).or_default().thread.apply(kind, at, inherited),
                None => self.main.apply(kind, at, inherited),
            },
        }
    }

    /// What the session itself spent: neither its sub-agents nor the session that it was forked from.
    pub fn own_requests(&self) -> impl Iterator<Item = &Request> {
        self.requests.values().filter(|request| !request.inherited && request.subagent.is_none())
    }

    /// Drops the oldest part, so that about `bytes` of it remain. Token totals are then no longer whole.
    pub fn keep_recent(&mut self, bytes: usize) {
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
