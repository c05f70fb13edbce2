//! One agent's stored sessions, seen through its provider.

use std::collections::{HashMap, HashSet};

use hive_broker::{Files, Place, Stamp};
use hive_catalog::Entry;
use hive_runtime::event::{Event, EventKind};
use hive_runtime::{Fault, Provider, Sandbox, Source};

use super::cache::Cache;
use super::growth::is_settled;
use super::summaries::{self, Described, SUMMARIES};
use super::{History, HistoryError, Progress, Session};
use crate::reader::{ReadError, SessionReader, Step};

pub(crate) enum Reading {
    Event(Event),
    /// All that came before is void.
    StartedOver,
    /// Why something is left out.
    Gap(String),
}

impl From<Event> for Reading {
    fn from(event: Event) -> Reading {
        match event.kind {
            EventKind::Incomplete { reason } if !event.inherited => Reading::Gap(reason),
            _ => Reading::Event(event),
        }
    }
}

pub(crate) struct Archive<'a> {
    pub history: &'a History,
    pub agent: String,
    pub cache: Cache,
    provider: Provider,
    pub(super) files: Files,
    /// Of the files that the provider listed.
    pub(super) stamps: HashMap<Place, Stamp>,
    /// Newest first, with sub-agents.
    pub sessions: Vec<Session>,
    /// The keys that the provider failed to describe and the paths that it was kept from, each with the reason.
    pub unreadable: Vec<(String, String)>,
    ids: HashSet<String>,
}

impl<'a> Archive<'a> {
    /// None if the agent has stored nothing here, in which case its provider is not even loaded.
    pub fn open(history: &'a History, entry: &Entry) -> Result<Option<Archive<'a>>, HistoryError> {
        let agent = entry.id().to_owned();
        let Some((roots, component)) = history.roots_of(entry).zip(entry.component.as_ref()) else {
            return Err(HistoryError::Unsupported { agent });
        };
        if !roots.iter().any(|root| root.exists()) {
            return Ok(None);
        }
        let failed = |error: &dyn std::error::Error| HistoryError::unreadable(entry.id(), error);
        history.tell(Progress { agent: &agent, done: 0, total: 0 });
        let (provider, files) = history.providers.open(entry, &history.env).map_err(|it| failed(&it))?;
        let (scan, stamps) = files.noting_stamps(|| Sandbox::new(provider.clone(), files.clone()).scan());
        let stored = scan.map_err(|it| failed(&it))?.value;

        let cache = Cache::new(&history.paths.cache, &agent, roots, component.digest());
        let (sessions, unreadable, ids) = Default::default();
        let mut archive =
            Archive { history, agent, cache, provider, files, stamps, sessions, unreadable, ids };
        let described = archive.cache.with(&SUMMARIES, |it| summaries::describe(&archive, it, &stored));
        Described { sessions: archive.sessions, unreadable: archive.unreadable } =
            described.map_err(|it| failed(&it))?;
        archive.unreadable.sort();
        let passed_over = archive.files.take_passed_over().into_iter();
        archive.unreadable.extend(passed_over.map(|(place, why)| (place.path, why.to_string())));
        archive.sessions.sort_unstable_by(Session::newest_first);
        // A session that is stored in several files is listed by the newest.
        archive.sessions.retain(|session| archive.ids.insert(session.id.clone()));
        Ok(Some(archive))
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::new(self.provider.clone(), self.files.clone())
    }

    /// Whether this is a sub-agent with a session of its own, so that it is no part of its parent's.
    pub fn is_apart(&self, subagent: Option<&str>) -> bool {
        subagent.is_some_and(|id| self.has(id))
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// The sources of a session, without those of sub-agents that are apart.
    pub fn sources(&self, sandbox: &mut Sandbox, session: &Session) -> Result<Vec<Source>, Fault> {
        let mut sources = sandbox.sources(&session.id, Some(&session.key))?.value;
        sources.retain(|source| !self.is_apart(source.subagent.as_deref()));
        match sources.is_empty() {
            true => Err(Fault::Declined("it finds no records of this session".into())),
            false => Ok(sources),
        }
    }

    /// Reads to the end, a bounded batch at a time.
    pub fn read(
        &self,
        sandbox: &mut Sandbox,
        reader: &mut SessionReader,
        progress: Progress<'_>,
        mut take: impl FnMut(Reading),
    ) -> Result<(), ReadError> {
        loop {
            self.history.tell(progress);
            for step in reader.step(sandbox, &self.files)? {
                match step {
                    Step::Events(events) => events.into_iter().for_each(|event| take(event.into())),
                    Step::StartedOver => take(Reading::StartedOver),
                    Step::Skipped(fault) => take(Reading::Gap(format!("a record was skipped: {fault}"))),
                    Step::CaughtUp => return self.check_is_whole(reader),
                }
            }
        }
    }

    /// A journal that has just changed may be in the middle of a write.
    fn check_is_whole(&self, reader: &mut SessionReader) -> Result<(), ReadError> {
        let cut = reader
            .cut_short
            .take()
            .filter(|place| self.files.stat(place).is_ok_and(|it| is_settled(it.modified)));
        cut.map_or(Ok(()), |place| Err(ReadError::CutShort(place)))
    }

    /// The id is only ever compared, so it can hold anything.
    pub fn find(&self, id: &str) -> Result<Session, HistoryError> {
        let exact = self.sessions.iter().find(|session| session.id == id);
        let alike: Vec<_> =
            self.sessions.iter().filter(|it| !id.is_empty() && it.id.starts_with(id)).collect();
        match (exact, &alike[..]) {
            (Some(session), _) | (None, &[session]) => Ok(session.clone()),
            (None, []) => Err(HistoryError::not_found(&self.agent, id)),
            (None, _) => Err(HistoryError::Ambiguous {
                prefix: id.to_owned(),
                count: alike.len(),
                examples: alike.iter().take(3).map(|session| session.id.clone()).collect(),
            }),
        }
    }

    pub fn warning(&self) -> Option<String> {
        let (key, reason) = self.unreadable.first()?;
        let more = match self.unreadable.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        Some(format!("{}: left out {key}{more}: {reason}", self.agent))
    }
}
