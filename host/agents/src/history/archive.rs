//! One agent's stored sessions, seen through its provider.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use hive_broker::Files;
use hive_catalog::Entry;
use hive_runtime::event::{Event, EventKind};
use hive_runtime::{Fault, Millis, Sandbox, Source, Stored, Summary};
use rusqlite::{Connection, params};

use super::cache::Cache;
use super::{History, HistoryError, Progress, Session};
use crate::reader::{ReadError, SessionReader, Step};

const SCHEMA: &str = "CREATE TABLE summaries
    (key TEXT PRIMARY KEY, updated INTEGER, id TEXT, cwd TEXT, title TEXT, parent TEXT) WITHOUT ROWID;";
/// A file this young can change again without getting another time.
pub(crate) const SETTLING: Duration = Duration::from_secs(2);
/// Each costs the provider's whole time limit.
const MOST_TIMEOUTS: u32 = 3;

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
    pub sandbox: Sandbox,
    pub files: Files,
    /// Newest first, with sub-agents.
    pub sessions: Vec<Session>,
    /// The keys that the provider failed to describe and the paths that it was kept from, each with the reason.
    pub unreadable: Vec<(String, String)>,
    ids: HashSet<String>,
}

impl<'a> Archive<'a> {
    /// None if the agent has stored nothing here, in which case its provider is not even loaded.
    pub fn open(history: &'a History, entry: &Entry) -> Result<Option<(Archive<'a>, Cache)>, HistoryError> {
        let agent = entry.id().to_owned();
        let Some((roots, component)) = history.roots_of(entry).zip(entry.component.as_ref()) else {
            return Err(HistoryError::Unsupported { agent });
        };
        if !roots.iter().any(|root| root.exists()) {
            return Ok(None);
        }
        let failed = |error: &dyn std::error::Error| HistoryError::unreadable(entry.id(), error);
        history.tell(Progress { agent: &agent, done: 0, total: 0 });
        let (mut sandbox, files) =
            history.providers.sandbox(entry, &history.env).map_err(|it| failed(&it))?;
        let stored = sandbox.scan().map_err(|it| failed(&it))?.value;

        let cache = Cache::new(&history.paths.cache, &agent, &roots, component.digest());
        let (sessions, unreadable, ids) = Default::default();
        let mut archive = Archive { history, agent, sandbox, files, sessions, unreadable, ids };
        cache.with("sessions", SCHEMA, |it| archive.describe(it, &stored)).map_err(|it| failed(&it))?;
        let passed_over = archive.files.take_passed_over().into_iter();
        archive.unreadable.extend(passed_over.map(|(place, why)| (place.path, why.to_string())));
        archive.sessions.sort_by(Session::newest_first);
        // A session that is stored in several files is listed by the newest.
        archive.sessions.retain(|session| archive.ids.insert(session.id.clone()));
        Ok(Some((archive, cache)))
    }

    /// Whether this is a sub-agent with a session of its own, so that it is no part of its parent's.
    pub fn is_apart(&self, subagent: Option<&str>) -> bool {
        subagent.is_some_and(|id| self.has(id))
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// The sources of a session, without those of sub-agents that are apart.
    pub fn sources(&mut self, session: &Session) -> Result<Vec<Source>, Fault> {
        let mut sources = self.sandbox.sources(&session.id, Some(&session.key))?.value;
        sources.retain(|source| !self.is_apart(source.subagent.as_deref()));
        match sources.is_empty() {
            true => Err(Fault::Declined("it finds no records of this session".into())),
            false => Ok(sources),
        }
    }

    /// Reads to the end, a bounded batch at a time.
    pub fn read(
        &mut self,
        reader: &mut SessionReader,
        progress: Progress<'_>,
        mut take: impl FnMut(&Self, Reading),
    ) -> Result<(), ReadError> {
        loop {
            self.history.tell(progress);
            for step in reader.step(&mut self.sandbox, &self.files)? {
                match step {
                    Step::Events(events) => events.into_iter().for_each(|event| take(self, event.into())),
                    Step::StartedOver => take(self, Reading::StartedOver),
                    Step::Skipped(fault) => {
                        take(self, Reading::Gap(format!("a record was skipped: {fault}")))
                    }
                    Step::CaughtUp => return self.check_is_whole(reader),
                }
            }
        }
    }

    /// A journal that has just changed may be in the middle of a write.
    fn check_is_whole(&self, reader: &mut SessionReader) -> Result<(), ReadError> {
        let is_settled =
            |file: hive_broker::Entry| Millis::from(SystemTime::now()).since(file.modified) >= SETTLING;
        let cut = reader.cut_short.take().filter(|place| self.files.stat(place).is_ok_and(is_settled));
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

    fn describe(&mut self, database: &Connection, stored: &[Stored]) -> rusqlite::Result<()> {
        (self.sessions, self.unreadable) = Default::default();
        let mut known = remembered(database)?;
        let mut remember = database.prepare("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?)")?;
        let (now, mut timeouts) = (Millis::from(SystemTime::now()), 0);
        for (done, Stored { key, updated }) in stored.iter().enumerate() {
            self.history.tell(Progress { agent: &self.agent, done, total: stored.len() });
            let stamp = updated.0.cast_signed();
            let answer = match known.remove(key) {
                Some((then, summary)) if then == stamp => Ok(summary),
                _ if timeouts == MOST_TIMEOUTS => Err(Fault::OutOfTime),
                _ => {
                    let answer = self.sandbox.describe(key).map(|answer| answer.value);
                    timeouts += u32::from(answer == Err(Fault::OutOfTime));
                    match &answer {
                        Ok(_) if now.since(*updated) < SETTLING => 0,
                        Ok(Some(it)) => {
                            remember.execute(params![key, stamp, it.id, it.cwd, it.title, it.parent])?
                        }
                        Ok(None) => remember.execute(params![key, stamp, NONE, NONE, NONE, NONE])?,
                        Err(_) => 0,
                    };
                    answer
                }
            };
            match answer {
                Ok(Some(Summary { id, cwd, title, parent })) => {
                    let (agent, key, updated) = (self.agent.clone(), key.clone(), *updated);
                    self.sessions.push(Session { agent, id, cwd, title, parent, updated, key });
                }
                Ok(None) => {}
                Err(fault) => self.unreadable.push((key.clone(), fault.to_string())),
            }
        }
        let mut forget = database.prepare("DELETE FROM summaries WHERE key = ?")?;
        known.keys().try_for_each(|key| forget.execute([key]).map(drop))
    }
}

const NONE: Option<&str> = None;

fn remembered(database: &Connection) -> rusqlite::Result<HashMap<String, (i64, Option<Summary>)>> {
    let mut all = database.prepare("SELECT key, updated, id, cwd, title, parent FROM summaries")?;
    let rows = all.query_map([], |row| {
        let (cwd, title, parent) = (row.get(3)?, row.get(4)?, row.get(5)?);
        let summary = row.get::<_, Option<String>>(2)?.map(|id| Summary { id, cwd, title, parent });
        Ok((row.get(0)?, (row.get(1)?, summary)))
    })?;
    rows.collect()
}
