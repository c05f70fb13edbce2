//! One stored session, read whole.

use hive_catalog::Entry;
use hive_runtime::conversation::{Body, Conversation, Item, Turn};
use hive_runtime::event::{Event, EventKind, Role};

use super::{History, HistoryError, Progress, Reading, Session};
use crate::prices::Prices;
use crate::reader::SessionReader;
use crate::tally::{NO_COUNTERS, Tally};

/// Limit on history: bytes of a stored session that are shown. Its start is left out, and its tokens still
/// count.
const KEPT_BYTES: usize = 32 << 20;
/// Agents repeat a request soon after it, so older ones can be added up and forgotten.
const KEPT_REQUESTS: usize = 50_000;

pub struct Transcript {
    pub session: Session,
    pub model: Option<String>,
    pub forked_from: Option<String>,
    /// The last 32 MiB of its own thread, in which a fork's inherited part is marked.
    pub items: Vec<Item>,
    pub last_turn: Option<Turn>,
    /// Whether earlier items were left out.
    pub is_cut: bool,
    /// The ids of those that are sessions of their own.
    pub subagents: Vec<String>,
    /// Without what a fork inherited, and without sub-agents that are sessions of their own.
    pub usage: Tally,
    /// Why the records may not be all there is.
    pub gap: Option<String>,
}

impl Transcript {
    /// Why `usage` may be too low.
    pub fn missing_usage(&self) -> Option<&str> {
        let is_reply = |item: &Item| {
            !item.inherited
                && matches!(item.body, Body::Message { role: Role::Assistant, .. } | Body::Tool { .. })
        };
        let is_uncounted = self.usage.requests == 0 && self.items.iter().any(is_reply);
        self.gap.as_deref().or(is_uncounted.then_some(NO_COUNTERS))
    }
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Reasoning => "reasoning",
        Role::Notice => "notice",
    }
}

/// As [`role_name`], or `tool`, or `interrupted` for a reply that was broken off.
pub fn role_of(body: &Body) -> &'static str {
    match body {
        Body::Message { role: Role::Assistant, cut: true, .. } => "interrupted",
        Body::Message { role, .. } => role_name(*role),
        Body::Tool { .. } => "tool",
    }
}

#[derive(Default)]
struct Fold {
    conversation: Conversation,
    is_cut: bool,
    usage: Tally,
    gap: Option<String>,
}

impl History {
    /// Takes an id as [`History::find`] does.
    pub fn show(&self, agent: &Entry, id: &str) -> Result<Transcript, HistoryError> {
        self.show_with_cost(agent, id, &Prices::default())
    }

    pub fn show_with_cost(
        &self,
        agent: &Entry,
        id: &str,
        prices: &Prices,
    ) -> Result<Transcript, HistoryError> {
        let archive = self.archive_with(agent, id)?;
        let sandbox = &mut archive.sandbox();
        let mut session = archive.find(id)?;
        let children = archive.sessions.iter().rev().filter(|it| it.parent.as_ref() == Some(&session.id));
        let subagents = children.map(|child| child.id.clone()).collect();
        let sources =
            archive.sources(sandbox, &session).map_err(|it| HistoryError::unreadable(agent.id(), it))?;
        let mut reader = SessionReader::over(session.id.clone(), sources);

        let mut fold = Fold::default();
        let progress = Progress { agent: agent.id(), done: 0, total: 1 };
        let read = archive.read(sandbox, &mut reader, progress, |reading| match reading {
            Reading::Event(event) if archive.is_apart(event.subagent.as_deref()) => {}
            Reading::Event(event) => fold.take(event, &session, prices),
            Reading::StartedOver => fold = Fold::default(),
            Reading::Gap(reason) => fold.gap = Some(reason),
        });
        fold.settle(0, prices);
        let Fold { conversation, is_cut, usage, gap } = fold;
        let gap = read.err().map(|error| error.to_string()).or(conversation.unreadable).or(gap);
        let last_turn = conversation.main.turns().next_back().cloned();
        let items: Vec<Item> = conversation.main.into_items().collect();
        if let Some(reason) = gap.as_ref().filter(|_| items.is_empty()) {
            return Err(HistoryError::unreadable(agent.id(), format!("{}: {reason}", session.id)));
        }
        session.cwd = session.cwd.or(conversation.cwd);
        session.title = conversation.title.or(session.title);
        let (model, forked_from) = (conversation.model, conversation.forked_from);
        Ok(Transcript { session, model, forked_from, items, last_turn, is_cut, subagents, usage, gap })
    }
}

impl Fold {
    fn take(&mut self, mut event: Event, session: &Session, prices: &Prices) {
        if let (EventKind::Usage { model: model @ None, .. }, None) = (&mut event.kind, &event.subagent) {
            model.clone_from(&self.conversation.model);
        }
        let is_wanted = match event.kind {
            EventKind::Usage { .. } => !event.inherited,
            EventKind::Unreadable { .. } => true,
            EventKind::SubagentStarted { .. } | EventKind::SubagentEnded { .. } => false,
            _ => event.subagent.is_none(),
        };
        if is_wanted {
            self.conversation.apply(event, session.updated);
        }
        if self.conversation.main.bytes() > KEPT_BYTES {
            self.is_cut = true;
            self.conversation.main.keep_recent(KEPT_BYTES - KEPT_BYTES / 32);
        }
        if self.conversation.requests.len() > 2 * KEPT_REQUESTS {
            self.settle(KEPT_REQUESTS, prices);
        }
    }

    /// Adds up all but the latest requests.
    fn settle(&mut self, keep: usize, prices: &Prices) {
        let mut requests: Vec<_> = std::mem::take(&mut self.conversation.requests).into_iter().collect();
        requests.sort_by_key(|(_, request)| std::cmp::Reverse(request.at));
        requests
            .drain(keep..)
            .for_each(|(_, request)| self.usage.count(request.tokens, prices.cost(&request)));
        self.conversation.requests = requests.into_iter().collect();
    }
}
